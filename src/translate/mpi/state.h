// What the parts of MPI's translation share.
#pragma once

#include "common/mpi_records.h"
#include "translate/mpi/handles.h"
#include "translate/translator.h"

struct comm {
    struct comm_identity identity;
    bool is_predefined, is_self;
    uint64_t children;
    const struct comm *parent;
    const struct grid *grid;
    char *name;
};

enum action_kind {
    ACTION_NONE,
    ACTION_SEND,
    ACTION_RECEIVE,
    ACTION_PROBE,
    ACTION_COLLECTIVE,
    ACTION_WINDOW,
    ACTION_FILE,
};

// What a call does, with its handles resolved while they were still valid. A blocking call begins
// and finishes it; any other leaves it to a request.
struct action {
    enum action_kind kind;
    int32_t peer; // or the root
    int32_t tag;  // or the kind of collective, or what is done to the window or file
    bool is_immediate;
    union {
        struct comm *comm;
        struct window *window;
        struct file *file;
    };
    uint64_t sent, received;
    uint64_t id;
    const struct comm *new_comm;
};

// A call that sends and receives has two actions.
struct actions {
    struct action first, second;
};

struct mpi {
    struct mpi_constants constants;
    struct handles type_sizes, comm_handles, group_counts, window_handles, file_handles;
    struct handles requests, messages;
    ARRAY(struct comm *) comms;
    ARRAY(struct grid *) grids;
    ARRAY(struct window *) windows;
    ARRAY(struct file *) files;
    struct request *spare_requests;
    uint64_t last_id;
};

// NULL if it is unknown, or reaches beyond this world.
static inline struct comm *comm_of(struct translator *translator, uint64_t handle)
{
    return handles_get(&translator->mpi->comm_handles, handle).object;
}

static inline uint64_t bytes_of(struct mpi *mpi, int64_t count, uint64_t type)
{
    return count > 0 ? (uint64_t)count * handles_get(&mpi->type_sizes, type).number : 0;
}

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->identity.remote.size;
}

// How many ranks a peer or a root may name.
static inline uint32_t comm_peers(const struct comm *comm)
{
    return comm_is_inter(comm) ? comm->identity.remote.size : comm->identity.local.size;
}
