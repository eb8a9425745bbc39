// What the parts of the pass share.
#pragma once

#include "analysis/pass.h"
#include "analysis/pool.h"

// A call that may have waited. It outlives its frame until all its causes are known.
struct call {
    struct moment start;
    uint64_t end;                // UINT64_MAX until it is left
    struct moment sender, other; // the latest causes so far; their time is 0 if there is none
    enum wait_kind other_kind;
    uint32_t users;
};

enum operation_kind { OPERATION_SEND, OPERATION_RECEIVE, OPERATION_COLLECTIVE };

// One process's part in a message or a collective.
struct operation {
    struct operation *prev, *next;
    struct moment posted;
    struct moment partner;     // where a send's receive was posted
    struct call *call, *probe; // that completed it, and that waited for it first; or NULL
    uint64_t time;             // of a send's start, or of the completion of anything else
    uint64_t size;
    uint64_t order;                   // of posting, within the process
    uint32_t location;                // of the record that has TIME
    uint32_t communicator, peer, tag; // for a collective, the last two are its root and operation
    enum operation_kind kind;
    bool is_complete, is_matched;
};

struct process_state {
    struct operation *open_receives, *open_collectives; // in the order of posting
    uint64_t posts;
    uint64_t resumed; // when recording last went on again
    struct moment fork;
    uint32_t live_lanes, mpi_lanes;
    bool is_partial;
    bool has_holes; // events may be absent from its middle, not only from its end
};

struct replay {
    struct trace *trace;
    const struct observer *observers, *observers_end;
    struct pass_totals *totals;
    struct lane *lanes;
    struct process_state *processes;
    struct pool calls, operations, channels, locks, threads;
    struct table requests, channel_table, collectives, lock_table, thread_table;
    struct sequence **sequences; // two for each communicator
};

// calls.c
void replay_enter(struct replay *replay, struct lane *lane, const struct event *event);
void replay_leave(struct replay *replay, struct lane *lane, const struct event *event);
void close_frames(struct replay *replay, struct lane *lane, uint64_t time);
// The start of the library call that the lane is in, or else TIME.
struct moment moment_of_call(const struct lane *lane, uint64_t time);
// Returns NULL outside a library call. Release each call that you hold; both take NULL.
struct call *call_hold(struct replay *replay, struct lane *lane);
void call_release(struct replay *replay, struct call *call);
void call_blame(struct replay *replay, struct call *call, enum wait_kind kind,
                const struct moment *cause);
void announce_wait(struct replay *replay, const struct wait *wait);
void announce_leftover(struct replay *replay, const struct leftover *leftover);

// requests.c
void replay_post(struct replay *replay, struct lane *lane, const struct event *event);
void replay_completion(struct replay *replay, struct lane *lane, const struct event *event);
void finish_requests(struct replay *replay);

// messages.c. The first three take over the operation.
void message_add(struct replay *replay, struct operation *operation);
void message_complete_send(struct replay *replay, struct operation *send);
void message_cancel_send(struct replay *replay, struct operation *send);
void finish_messages(struct replay *replay);
void operation_drop(struct replay *replay, struct operation *operation);

// collectives.c. The first takes over the operation's call.
void collective_join(struct replay *replay, const struct operation *operation, bool is_blocking);
void replay_collective(struct replay *replay, struct lane *lane, const struct event *event);
void finish_collectives(struct replay *replay);

// members.c: returns NONE if the location, or for MPI its process, is no member.
uint32_t communicator_position(struct trace *trace, uint32_t communicator, uint32_t location);

// threads.c and locks.c
void replay_thread(struct replay *replay, struct lane *lane, const struct event *event);
void finish_threads(struct replay *replay);
void replay_lock(struct replay *replay, struct lane *lane, const struct event *event);

// counters.c
void replay_metric(struct replay *replay, struct lane *lane, const struct event *event);

// Counts a missing half as excused if it is, and says whether it was.
static inline bool excuse(struct replay *replay, bool is_excused)
{
    replay->totals->excused += is_excused;
    return is_excused;
}

static inline struct process_state *state_of(const struct replay *replay, uint32_t location)
{
    return &replay->processes[replay->lanes[location].process];
}

static inline bool may_lack_mpi(const struct replay *replay, const struct process_state *state)
{
    return state->is_partial || replay->trace->lacks_mpi;
}
