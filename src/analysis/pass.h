// The one reading pass. It replays a trace, matches what belongs together, counts the faults in
// trace->faults, and tells its observers what happened.
//
// Each location's calls reach the observers in order. A message or a wait comes once both its ends
// are known, which may be much later.
#pragma once

#include "analysis/event.h"
#include "analysis/trace.h"

// A region that a location is in.
struct frame {
    uint64_t enter;
    uint64_t resumed;     // when the last region inside it ended, or else ENTER
    uint64_t inner_ticks; // spent in the regions inside it
    uint64_t mpi_ticks;   // the location's, at ENTER
    uint64_t calls;       // more than 1 for a run of empty polls
    uint64_t regions;     // a bit for each region on the stack, modulo 64
    struct call *call;    // the replay's own
    uint32_t site, region;
    enum region_kind kind;
    bool is_recursive; // the same region is further down the stack
    bool has_released; // a lock
};

struct counter_state {
    uint64_t key;
    uint64_t bits, time; // of its last value
};

// A location during the replay.
struct lane {
    uint32_t location, process;
    ARRAY(struct frame) stack;
    uint64_t mpi_ticks; // in the MPI calls that have ended
    uint32_t mpi_depth;
    bool takes_turns; // its sets of counters do
    bool calls_mpi;
    ARRAY(uint32_t) teams; // that it is in

    // The replay's own.
    bool in_collective, in_thread, has_ended, has_forked, is_worker;
    uint64_t thread_sequence, turn_start;
    struct call *probe;
    ARRAY(struct counter_state) counters;
    size_t next_counter;
};

// A place in the trace: mostly the start of a call.
struct moment {
    uint64_t time;
    uint64_t mpi_ticks; // the location's, up to then
    uint32_t location;
    uint32_t site; // or NONE
};

enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_COLLECTIVE,
    WAIT_LOCK,
    WAIT_TEAM_BARRIER,
    WAIT_CONDITION,
    WAIT_JOIN,
    WAIT_KINDS,
    WAIT_START = WAIT_KINDS // no wait: a thread could not start before its cause
};

extern const char *const wait_names[WAIT_KINDS]; // such as "late_sender"

// WAITER could not go on from its time until the time of CAUSE.
struct wait {
    enum wait_kind kind;
    struct moment waiter, cause;
};

struct message {
    uint64_t sent, received, bytes;
    uint32_t sender, receiver; // locations
    uint32_t send_site;        // or NONE
    uint32_t communicator, tag;
};

struct reading {
    uint64_t time;
    uint32_t counter;
    double value;    // in the counter's unit
    double increase; // of a running total, over the TICKS before this reading
    uint64_t ticks;  // for which it counted since its last reading
};

enum leftover_kind {
    LEFTOVER_SEND,         // that was not received
    LEFTOVER_RECEIVE,      // that was not sent
    LEFTOVER_OPEN_RECEIVE, // a request; only the process is known
    LEFTOVER_COLLECTIVE,   // that this process ended and some other did not
};

struct leftover {
    enum leftover_kind kind;
    uint32_t process, peer, communicator, tag;
};

// Any callback may be NULL. The frame in ENTER and LEAVE is the top of the lane's stack.
struct observer {
    void *self;
    void (*enter)(void *self, const struct lane *lane, const struct frame *frame);
    void (*leave)(void *self, const struct lane *lane, const struct frame *frame,
                  const struct event *event);
    void (*reading)(void *self, const struct lane *lane, const struct reading *reading);
    // A sample, a flush, a change of recording, a gap, what a call waits for, or the beginning or
    // end of a thread or of its part in a team.
    void (*note)(void *self, const struct lane *lane, const struct event *event);
    void (*message)(void *self, const struct message *message);
    void (*wait)(void *self, const struct wait *wait);
    void (*leftover)(void *self, const struct leftover *leftover);
};

struct pass_totals {
    uint64_t events, messages, bytes, requests, collectives, threads, locks;
    uint64_t excused;     // halves that a partial trace may lack
    uint64_t first, last; // the times of events; both the trace's start if it has none
};

// Returns false after a message if the trace cannot be read. A trace can be replayed once.
bool pass_run(struct trace *trace, const struct observer *observers, size_t count,
              struct pass_totals *totals);

// The process that RANK names for PROCESS on a communicator, or NONE.
uint32_t communicator_peer(struct trace *trace, uint32_t communicator, uint32_t process,
                           uint32_t rank);
// Both groups of an intercommunicator count, one after the other.
uint32_t communicator_size(const struct trace *trace, uint32_t communicator);
// Returns a location, or NONE.
uint32_t communicator_member(const struct trace *trace, uint32_t communicator, uint32_t position);

static inline const struct frame *lane_top(const struct lane *lane)
{
    return lane->stack.count ? &lane->stack.items[lane->stack.count - 1] : NULL;
}

// Whether a location is between two threads that share it, or an OpenMP worker between teams.
static inline bool lane_is_idle(const struct lane *lane)
{
    return lane->has_ended || (lane->is_worker && !lane->teams.count);
}

static inline uint64_t wait_ticks(const struct wait *wait)
{
    return wait->cause.time - wait->waiter.time;
}

// Whether it counts as waiting. Ranks leave MPI_Init together whenever they came: nobody's fault.
static inline bool is_waiting(const struct trace *trace, const struct wait *wait)
{
    return wait->kind != WAIT_START && site_region(trace, wait->waiter.site)->role != ROLE_MPI_INIT;
}
