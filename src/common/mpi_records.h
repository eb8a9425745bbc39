// What MPI probes put in a journal: raw handles and counts, which mean nothing until translation.
// These numbers and layouts are stored: add to them, but never change one.
#pragma once

#include "common/records.h"

enum {
    RECORD_MPI_CONSTANTS = RECORD_FIRST_MPI, // fact: struct mpi_constants
    RECORD_MPI_TYPE,                         // fact: a handle and its size
    RECORD_MPI_COMM,                         // fact: struct mpi_comm_fact
    RECORD_MPI_CARTESIAN,                    // fact: struct mpi_cartesian_fact
    RECORD_MPI_COMM_NAME,                    // fact: a handle, then text
    RECORD_MPI_WINDOW,                       // fact: struct mpi_object_fact
    RECORD_MPI_WINDOW_NAME,                  // fact: a handle, then text
    RECORD_MPI_FILE,                         // fact: struct mpi_object_fact
    RECORD_MPI_REPLACED,       // fact: a persistent request's old handle and its new one
    RECORD_MPI_PERSISTENT,     // fact: struct mpi_persistent_fact
    RECORD_MPI_REQUESTS,       // handles that this call starts, waits for or cancels
    RECORD_MPI_COMPLETED,      // struct mpi_result
    RECORD_MPI_MATCHED,        // struct mpi_result, then the communicator
    RECORD_MPI_PEER,           // a rank that this call's epoch involves
    RECORD_MPI_FILE_DELETED,   // text
    RECORD_MPI_COMPLETED_LAST, // a RECORD_MPI_COMPLETED and the LEAVE after it
};

// What follows the struct call_head. A LEAVE holds a struct mpi_result, or the start of one.
enum mpi_operation {
    OPERATION_SEND = 1,        // struct mpi_transfer
    OPERATION_RECEIVE,         // struct mpi_transfer
    OPERATION_SEND_RECEIVE,    // two of them
    OPERATION_PROBE,           // struct mpi_transfer
    OPERATION_MATCHED_RECEIVE, // the message's handle
    OPERATION_COLLECTIVE,      // struct mpi_collective, or the start of one
    OPERATION_START,
    OPERATION_COMPLETE,
    OPERATION_CANCEL,
    OPERATION_WINDOW, // struct mpi_fetch, or the start of one
    OPERATION_WINDOW_TEST,
    OPERATION_FILE, // struct mpi_transfer
};

enum mpi_form { FORM_BLOCKING, FORM_IMMEDIATE, FORM_PERSISTENT };

struct mpi_constants {
    int32_t any_source, proc_null, root;
    uint32_t isendrecv_has_status; // MPICH leaves it empty
};

struct mpi_transfer {
    uint64_t object; // a communicator, window or file
    int32_t peer;
    int32_t tag; // of a window or a file: what is done to it
    int64_t count;
    uint64_t type;
};

struct mpi_fetch {
    struct mpi_transfer transfer;
    int64_t fetched_count;
    uint64_t fetched_type;
};

enum mpi_collective_kind {
    COLLECTIVE_BARRIER,
    COLLECTIVE_BCAST,
    COLLECTIVE_GATHER,
    COLLECTIVE_GATHERV,
    COLLECTIVE_SCATTER,
    COLLECTIVE_SCATTERV,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLGATHERV,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_ALLTOALLV,
    COLLECTIVE_ALLTOALLW,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_REDUCE,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_SCAN,
    COLLECTIVE_EXSCAN,
    COLLECTIVE_REDUCE_SCATTER_BLOCK,
    COLLECTIVE_CREATE_COMM, // among the members of `comm`
    COLLECTIVE_JOIN_COMM,   // among the members of the new communicator
    COLLECTIVE_FREE_COMM,
    COLLECTIVE_KINDS
};

struct mpi_collective {
    uint64_t comm;
    int32_t root;
    uint16_t kind;
    uint16_t in_place;
    // Where sizes differ by peer these are left out, and the result has the bytes.
    int64_t send_count;
    uint64_t send_type;
    int64_t receive_count;
    uint64_t receive_type;
};

enum mpi_window_action {
    WINDOW_CREATE,
    WINDOW_ALLOCATE,
    WINDOW_FREE,
    WINDOW_FENCE,
    WINDOW_PUT,
    WINDOW_GET,
    WINDOW_ACCUMULATE,
    WINDOW_FETCH_AND_ACCUMULATE,
    WINDOW_COMPARE_AND_SWAP,
    WINDOW_LOCK_SHARED,
    WINDOW_LOCK_EXCLUSIVE,
    WINDOW_UNLOCK,
    WINDOW_FLUSH,
    WINDOW_FLUSH_LOCAL,
    WINDOW_SYNC,
    WINDOW_POST,
    WINDOW_START,
    WINDOW_COMPLETE,
    WINDOW_WAIT,
};
enum { WINDOW_ALL_PEERS = INT32_MIN };

// One action, and any of the flags.
enum mpi_file_action {
    FILE_OPEN,
    FILE_CLOSE,
    FILE_READ,
    FILE_WRITE,
    FILE_SYNC,
    FILE_END_SPLIT,
    FILE_ACTION_MASK = 15,
    FILE_COLLECTIVE = 16,
    FILE_SPLIT = 32, // collective, and finished by FILE_END_SPLIT
};

enum mpi_file_mode {
    FILE_MODE_READ = 1,
    FILE_MODE_WRITE = 2,
    FILE_MODE_CREATE = 4,
    FILE_MODE_EXCLUSIVE = 8,
    FILE_MODE_APPEND = 16,
    FILE_MODE_DELETE_ON_CLOSE = 32,
};

// The top bits of a status's size.
#define STATUS_CANCELLED (1ull << 63)
#define STATUS_FAILED (1ull << 62)
#define STATUS_STILL_HELD (1ull << 61) // complete, but a wait or a free is still to come
#define STATUS_FREED (1ull << 60)
#define STATUS_UNKNOWN (1ull << 59) // freed before it was complete
#define STATUS_TRUNCATED (1ull << 58)
#define STATUS_BYTES (STATUS_TRUNCATED - 1)

struct mpi_result {
    uint64_t handle; // of a request, or of the window or file that was made
    union {
        struct {
            int32_t source, tag;
            uint64_t size;
        };
        struct {
            uint64_t sent, received;
        };
        uint64_t new_comm;
    };
};

struct mpi_persistent_fact {
    struct mpi_result result;
    struct call_head head;
    uint64_t arguments[CALL_ARGUMENT_WORDS_MAX];
};

// How the members of a communicator can tell, with no message, that they mean the same one.
enum mpi_comm_origin {
    COMM_WORLD,
    COMM_SELF,
    COMM_COPY,     // the parent's next child, with the same members
    COMM_SUBSET,   // the parent's next child, and the one with this first member
    COMM_NONE,     // the parent's next children leave this process out
    COMM_OF_GROUP, // the next one with this digest of its members
    COMM_UNLINKED, // they cannot: it reaches beyond this world
};

struct mpi_comm_fact {
    uint64_t handle, parent;
    uint64_t digest;
    uint32_t origin;
    uint32_t rank;
    uint32_t size, remote_size;
    int32_t members[]; // the listed world ranks of the local group, then of the remote one
};

struct mpi_cartesian_fact {
    uint64_t comm;
    struct mpi_dimension {
        int32_t size, periodic, coordinate, unused;
    } dimensions[];
};

struct mpi_object_fact {
    uint64_t handle, comm;
    uint64_t mode; // enum mpi_file_mode, or the enum mpi_window_action that made it
    char name[];
};
