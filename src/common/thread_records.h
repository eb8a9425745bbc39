// The records of threads, locks, OpenMP, the program's own code and samples. These numbers and
// layouts are stored: add to them, but never change one.
#pragma once

#include "common/records.h"

enum thread_record_kind {
    RECORD_THREAD_CREATE = RECORD_FIRST_THREAD, // the new thread's sequence number
    RECORD_THREAD_BEGIN,                        // struct thread_begin_record
    RECORD_THREAD_JOINED,                       // a pthread_t
    RECORD_THREAD_DISOWNED,                     // a pthread_t that nobody will join
    RECORD_THREAD_NAME,                         // a pthread_t or 0 for itself, then the name

    RECORD_SCOPE_ENTER = RECORD_FIRST_THREAD + 8, // struct scope_enter_record
    RECORD_CALL_END,                              // struct call_end_record
    RECORD_REGION_END,                            // struct region_end_record
    RECORD_FUNCTION_ENTER,                        // its address, then its stack pointer
    RECORD_FUNCTION_LEAVE,                        // its address
    RECORD_SCOPES_UNSEEN,                         // struct unseen_record
    RECORD_UNWIND,                                // struct unwind_record
    RECORD_FILTER,                                // fact: struct filter_record, then text
    RECORD_USER_METRIC,                           // a double, then its name

    RECORD_LOCK_ACQUIRE = RECORD_FIRST_THREAD + 24, // struct lock_record
    RECORD_LOCK_RELEASE,                            // struct lock_record
    RECORD_LOCK_DESTROY,                            // its address
    RECORD_LOCK_TAKEN, // struct lock_call_record: an acquisition, and the end of its call
    RECORD_LOCK_GIVEN, // the same: the start of a call, and its release

    RECORD_FORK = RECORD_FIRST_THREAD + 32, // struct fork_record
    RECORD_JOIN,                            // the fork's id
    RECORD_TEAM_BEGIN,                      // struct team_record
    RECORD_TEAM_END,                        // the fork's id
    RECORD_TASK_CREATE,                     // struct task_record
    RECORD_TASK_BEGIN,                      // struct task_record
    RECORD_TASK_END,                        // the task's id, then 1 if it is complete

    RECORD_SAMPLE_SOURCE = RECORD_FIRST_THREAD + 48, // fact: struct sample_source_record
    RECORD_SAMPLE, // an address within each frame's instruction, the innermost first
};

struct thread_begin_record {
    uint64_t sequence; // from 1; 0 if its creation is not recorded
    uint64_t handle;
    uint64_t start; // the function
    uint64_t is_joinable;
};

// A scope is something that a thread enters and must leave. Unlike a call to MPI it may be jumped
// out of, so its end says which scope it is.
enum scope_kind {
    SCOPE_FUNCTION,
    SCOPE_USER,
    SCOPE_CALL, // of a threading library
    SCOPE_FORK,
    SCOPE_TEAM,
    SCOPE_TASK,
};

struct scope_enter_record {
    uint32_t region, kind;
    uint64_t site;
    uint64_t frame; // it is over once the stack pointer is above this
};

struct call_end_record {
    uint32_t region;
    int32_t error; // or SCOPE_CANCELLED
};

struct region_end_record {
    uint64_t region;
    uint64_t frame; // the stack pointer of the code that ends it
};

enum { SCOPE_CANCELLED = -1 };

// So many scopes were entered during a pause, and are still open.
struct unseen_record {
    uint32_t kind, count;
};

// A longjmp or an exception has moved the stack pointer. FROM is above TO if it left a signal
// stack.
struct unwind_record {
    uint64_t from, to;
    uint64_t site; // where the exception was caught, or 0
};

enum filter_list { FILTER_INCLUDE, FILTER_EXCLUDE };
enum { FILTER_PIECE_BYTES = 512 };

struct filter_record {
    uint32_t list, offset;
};

enum lock_mode {
    LOCK_EXCLUSIVE,
    LOCK_SHARED,
    LOCK_SEMAPHORE,
    LOCK_AFTER_WAIT, // taken back, if the release before it ended a hold
};

struct lock_record {
    uint64_t address;
    uint32_t mode, paradigm;
};

// Two records in one, for the calls that programs make most.
struct lock_call_record {
    struct lock_record lock;
    uint64_t region;
    uint64_t site; // only where a call starts
};

// Forks and tasks have ids: the location that made one << 32 | its count of them, from 1.
struct fork_record {
    uint64_t id;
    uint64_t site;
    uint32_t region, threads_wanted;
};

struct team_record {
    uint64_t fork;
    uint32_t member, size;
};

struct task_record {
    uint64_t id; // 0 if its creation is not recorded
    uint64_t site;
    uint64_t region;
};

struct sample_source_record {
    uint64_t period; // in nanoseconds if the name is empty
    char counter[];
};

enum { SAMPLE_FRAMES_MAX = 128 };
