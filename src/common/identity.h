// What the merge must know of a process and OTF2 has no place for: who it was, how its clock ran,
// and which communicators it belonged to. The file sits beside the process's archive.
#pragma once

#include "common/array.h"
#include "common/clock.h"
#include "common/seal.h"

#include <stdbool.h>
#include <stdint.h>

enum { IDENTITY_VERSION = 1, NO_RANK = -1, HOST_NAME_BYTES = 72, PROGRAM_NAME_BYTES = 64 };

// A damaged file must not make the merge invent billions of missing ranks.
enum { WORLD_SIZE_MAX = 1 << 24 };

// A process stores all members of a group up to this size, and only the first of a larger one.
enum { LISTED_MEMBERS_MAX = 64 };

static inline uint32_t listed_members(uint32_t group_size)
{
    return group_size <= LISTED_MEMBERS_MAX ? group_size : 1;
}

enum process_end {
    PROCESS_FINISHED,  // it exited, and everything up to then is recorded
    PROCESS_CUT_SHORT, // it died
    PROCESS_RUNNING,   // this is a snapshot
    PROCESS_MISSING,   // only in a merged trace
};

// Stored in journals too.
struct process_identity {
    uint64_t world_key; // equal in the ranks of one MPI_COMM_WORLD
    uint64_t clock_key; // equal in processes whose ticks are the same
    int32_t rank;       // NO_RANK if it never started MPI
    uint32_t world_size;
    uint32_t pid;
    uint32_t clock_kind; // enum clock_kind
    char host[HOST_NAME_BYTES];
    char program[PROGRAM_NAME_BYTES];
};

struct group_identity {
    uint32_t size;
    uint32_t listed;       // how many of its first members are known: all, or one
    uint32_t first_listed; // where their world ranks start in identity.members
};

struct comm_identity {
    uint64_t key;                 // equal in all members, and unique within their world
    uint32_t reference;           // its Comm or InterComm in the process's archive
    uint32_t rank;                // of this process, in the local group
    struct group_identity local;  // the group that holds this process
    struct group_identity remote; // of size 0, except in an intercommunicator
};

struct identity {
    struct {
        struct process_identity process;
        uint64_t first_tick, last_tick; // of its events
        uint32_t end;                   // enum process_end
        uint32_t partial;               // some of its communication may be missing
        struct seal seal;               // filled in by identity_write
    } fixed;
    ARRAY(struct clock_sample) clock;  // in time order; thinned out, but the ends are kept
    ARRAY(struct comm_identity) comms; // parents first; all but MPI_COMM_SELF
    ARRAY(int32_t) members;
};

// Both take the process's folder. They return NULL, or what went wrong. The archive in it must
// be closed before the identity is written.
const char *identity_write(struct identity *identity, const char *folder);
const char *identity_read(struct identity *identity, const char *folder);
void identity_free(struct identity *identity);
