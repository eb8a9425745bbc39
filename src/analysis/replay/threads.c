// The lives of threads, and OpenMP teams.
#include "analysis/replay/replay.h"

#include <inttypes.h>

struct thread {
    struct moment created, ended;
    bool is_created, has_begun, has_ended;
};

static void fault(struct replay *replay, uint32_t location, uint64_t time, uint64_t sequence,
                  const char *problem)
{
    if (!excuse(replay, state_of(replay, location)->is_partial || replay->trace->lacks_threads))
        trace_fault(replay->trace, FAULT_THREAD, location, time, "thread number %" PRIu64 " %s",
                    sequence, problem);
}

static void announce_start(struct replay *replay, const struct lane *lane, uint64_t time,
                           const struct moment *cause)
{
    if (cause->time && cause->location != lane->location) {
        struct wait wait = {WAIT_START, moment_of_call(lane, time), *cause};
        wait.waiter.time = cause->time;
        announce_wait(replay, &wait);
    }
}

static struct thread *thread_of(struct replay *replay, const struct lane *lane,
                                const struct event *event)
{
    uint64_t *entry =
        table_at(&replay->thread_table, pair_of(lane->process, event->subject), event->id);
    if (!*entry) {
        struct thread *thread = pool_take(&replay->threads, sizeof *thread);
        *thread = (struct thread){0};
        *entry = (uintptr_t)thread;
    }
    return (struct thread *)*entry;
}

// Returns what is wrong with the event, or NULL.
static const char *follow(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct thread *thread = thread_of(replay, lane, event);
    struct thread before = *thread;
    switch (event->kind) {
    case EVENT_THREAD_CREATE:
        thread->is_created = true;
        thread->created = moment_of_call(lane, event->time);
        return before.is_created ? "is created twice" : NULL;
    case EVENT_THREAD_BEGIN:
        thread->has_begun = true;
        replay->totals->threads++;
        announce_start(replay, lane, event->time, &thread->created);
        return before.has_begun     ? "begins twice"
               : !before.is_created ? "begins before it is created"
                                    : NULL;
    case EVENT_THREAD_END:
        thread->has_ended = true;
        thread->ended = moment_of_call(lane, event->time);
        return lane->thread_sequence != event->id ? "ends where it did not begin" : NULL;
    default:;
        struct call *call = call_hold(replay, lane);
        call_blame(replay, call, WAIT_JOIN, &thread->ended);
        call_release(replay, call);
        if (before.has_ended) {
            table_take(&replay->thread_table, pair_of(lane->process, event->subject), event->id);
            pool_give(&replay->threads, thread);
        }
        return before.has_ended ? NULL : "is joined before it ends";
    }
}

static void replay_team(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct process_state *state = &replay->processes[lane->process];
    if (event->kind == EVENT_FORK) {
        lane->has_forked = true;
        state->fork = moment_of_call(lane, event->time);
    } else if (event->kind == EVENT_TEAM_BEGIN) {
        lane->is_worker |=
            !lane->has_forked && replay->trace->locations.items[lane->location].thread;
        ARRAY_ADD(lane->teams, event->subject);
        announce_start(replay, lane, event->time, &state->fork);
    } else if (lane->teams.count && lane->teams.items[lane->teams.count - 1] == event->subject) {
        lane->teams.count--;
    } else if (!excuse(replay, state->is_partial)) {
        trace_fault(replay->trace, FAULT_THREAD, lane->location, event->time,
                    "leaves a team that it is not in");
    }
}

void replay_thread(struct replay *replay, struct lane *lane, const struct event *event)
{
    if (event->kind == EVENT_FORK || event->kind == EVENT_TEAM_BEGIN ||
        event->kind == EVENT_TEAM_END) {
        replay_team(replay, lane, event);
        return;
    }
    // OTF2 gives no sequence number to a thread whose creation or join was not seen.
    const char *problem = event->id == UINT64_MAX ? NULL : follow(replay, lane, event);
    if (event->kind == EVENT_THREAD_BEGIN) {
        problem = lane->in_thread ? "begins while another runs on its location" : problem;
        lane->in_thread = true;
        lane->has_ended = lane->has_forked = lane->is_worker = false;
        lane->thread_sequence = event->id;
    } else if (event->kind == EVENT_THREAD_END) {
        problem = lane->in_thread ? problem : "ends without having begun";
        lane->in_thread = false;
        lane->has_ended = true;
    }
    if (problem)
        fault(replay, lane->location, event->time, event->id, problem);
}

void finish_threads(struct replay *replay)
{
    struct trace *trace = replay->trace;
    for (struct table_entry *entry = NULL; (entry = table_next(&replay->thread_table, entry));) {
        const struct thread *thread = (struct thread *)entry->value;
        if (thread->is_created && !thread->has_begun)
            fault(replay, thread->created.location, thread->created.time, entry->second,
                  "never begins");
    }
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        const struct lane *lane = &replay->lanes[i];
        uint64_t end = trace->locations.items[i].last_time;
        if (lane->in_thread)
            fault(replay, i, end, lane->thread_sequence, "never ends");
        if (lane->teams.count && !excuse(replay, state_of(replay, i)->is_partial))
            trace_fault(trace, FAULT_THREAD, i, end, "never leaves its team");
    }
}
