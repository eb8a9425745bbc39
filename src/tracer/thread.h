// A traced thread, and the location in the trace that it writes to.
#pragma once

#include "tracer/polls.h"
#include "tracer/process.h"

// What a thread is doing. A probe records only when it is READY, which keeps out the calls that
// the tracer or MPI make, and those of a signal handler that interrupts a probe.
enum thread_state {
    THREAD_UNATTACHED, // zero, so that a thread that fork has wiped is in this state
    THREAD_READY,
    THREAD_PROBING,
    THREAD_IN_MPI,
    THREAD_IN_BINDING, // in MPI's Fortran layer, on the way to C
    THREAD_UNTRACED,
};

enum { HIDDEN_LOCKS_MAX = 4 };

struct scratch {
    void *memory;
    size_t bytes;
};

struct thread {
    enum thread_state state;
    uint32_t location;
    const struct module *module;      // of the latest call site
    struct thread_counters *counters; // NULL if it has none
    struct {
        uintptr_t frame; // of the call in progress; the stack grows down
        const struct mpi_function *bound_function;
        uintptr_t bound_site;
        struct scratch scratch;
    } mpi;
    struct {
        const struct module *module; // as above; MPI is often called from another
        uint32_t open;               // calls and functions that a jump could leave; never too few
        uint32_t unseen[2];    // functions and user's regions entered in a pause, by scope kind
        uint32_t locks_held;   // with a record; never too few
        uint64_t constructs;   // a stack of bits: whether each open one of OpenMP's has a record
        uint32_t forks, tasks; // made on this location so far
        const volatile void *hidden_locks[HIDDEN_LOCKS_MAX]; // held, the latest first
    } scopes;
    struct journal_lane lane;
    struct poll_run polls;
    struct sampler *sampler; // NULL if it has never been sampled
    char first_name[16];     // which it has from its creator
    uintptr_t kind;
    struct thread *next_idle;
};

// Never NULL: a thread with no location of its own points at a shared one that is not READY.
extern HIDDEN PRELOADED_THREAD_LOCAL struct thread *this_thread;

// Gives the calling thread a location, and starts the process's tracing if need be. It may get
// that of an ended thread of the same KIND, such as its start function. Returns NULL if the thread
// is not to be traced, and else leaves it READY.
struct thread *thread_attach(uintptr_t kind);
// The thread has jumped out of a signal handler, or been cancelled, perhaps from within a probe.
void thread_abandon_probe(void);
// Happens by itself after the thread's last destructor.
void thread_detach(void);
// Keeps the calling thread, which must have no location, out of the trace for good.
void thread_ignore(void);
// A number for a location that no thread will be given.
uint32_t threads_new_location(void);

void threads_start(void);
void threads_reset_in_child(void);
