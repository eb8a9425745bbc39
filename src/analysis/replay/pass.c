// Going from one location to another is dear, so only what needs it is put in the order of time: a
// receive, which must come after every earlier send, and all that the threads of a process do with
// others. Otherwise a location runs on alone, for as long as that leaves few things open.
#include "analysis/read/sources.h"
#include "analysis/replay/replay.h"
#include "common/progress.h"

#include <inttypes.h>
#include <sys/param.h>

enum { LONGEST_LEAD = 16 }; // in events that concern others
enum { PREFETCH_BYTES = 384 };

// A location, by its next ordered event.
struct turn {
    uint64_t time;
    uint64_t rest; // that event's precedence, and then the location
};

// What is left of a location's batch.
struct cursor {
    const struct event *next, *end;
    bool is_alone; // in its process
};

struct schedule {
    struct turn *heap;
    size_t count;
    struct sources *sources;
    struct cursor *cursors; // by location
    uint64_t events_taken;
    struct progress progress;
};

static inline struct turn turn_of(const struct event *event, uint32_t location)
{
    uint32_t precedence = event->kind < FIRST_ENDING_EVENT    ? 0
                          : event->kind == FIRST_ENDING_EVENT ? 1
                                                              : 2;
    return (struct turn){event->time, pair_of(precedence, location)};
}

static inline bool is_before(struct turn first, struct turn second)
{
    return (first.time < second.time) | ((first.time == second.time) & (first.rest < second.rest));
}

static void replace_first(struct schedule *schedule, struct turn turn)
{
    struct turn *heap = schedule->heap;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < schedule->count; at = child) {
        if (child + 1 < schedule->count)
            child += is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], turn))
            break;
        heap[at] = heap[child];
    }
    heap[at] = turn;
}

static void replay_note(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct process_state *state = &replay->processes[lane->process];
    if (event->kind == EVENT_RECORDING || event->kind == EVENT_GAP)
        state->has_holes |= state->is_partial;
    if (event->kind == EVENT_RECORDING && event->detail && state->is_partial)
        state->resumed = MAX(state->resumed, event->time);
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->note)
            to->note(to->self, lane, event);
}

static void replay_fault(struct trace *trace, const struct lane *lane, const struct event *event)
{
    if (event->detail == FAULT_TIME)
        trace_fault(trace, FAULT_TIME, lane->location, event->time, "time runs backwards");
    else
        trace_fault(trace, event->detail, lane->location, event->time, "%s %" PRIu32 " %s",
                    definition_names[event->other], event->subject,
                    event->detail == FAULT_COUNTER ? "has values that do not fit its definition"
                                                   : "is not defined");
}

static inline void replay_event(struct replay *replay, struct lane *lane, const struct event *event)
{
    switch ((enum event_kind)event->kind) {
    case EVENT_ENTER:
        replay_enter(replay, lane, event);
        break;
    case EVENT_LEAVE:
        replay_leave(replay, lane, event);
        break;
    case EVENT_METRIC:
        replay_metric(replay, lane, event);
        break;
    case EVENT_COUNTER_TURN:
        lane->takes_turns = true;
        lane->turn_start = event->time;
        break;
    case EVENT_FAULT:
        replay_fault(replay->trace, lane, event);
        break;
    case EVENT_SAMPLE:
    case EVENT_FLUSH:
    case EVENT_RECORDING:
    case EVENT_GAP:
    case EVENT_WAITS_FOR:
        replay_note(replay, lane, event);
        break;
    case EVENT_SEND:
    case EVENT_ISEND:
    case EVENT_RECEIVE:
    case EVENT_IRECV_REQUEST:
    case EVENT_COLLECTIVE_REQUEST:
        replay_post(replay, lane, event);
        break;
    case EVENT_IRECV:
    case EVENT_ISEND_COMPLETE:
    case EVENT_CANCELLED:
    case EVENT_COLLECTIVE_COMPLETE:
        replay_completion(replay, lane, event);
        break;
    case EVENT_COLLECTIVE_BEGIN:
    case EVENT_COLLECTIVE_END:
    case EVENT_TEAM_BARRIER:
        replay_collective(replay, lane, event);
        break;
    case EVENT_THREAD_CREATE:
    case EVENT_THREAD_WAIT:
    case EVENT_FORK:
        replay_thread(replay, lane, event);
        break;
    case EVENT_THREAD_BEGIN:
    case EVENT_THREAD_END:
    case EVENT_TEAM_BEGIN:
    case EVENT_TEAM_END:
        replay_thread(replay, lane, event);
        replay_note(replay, lane, event);
        break;
    case EVENT_ACQUIRE_LOCK:
    case EVENT_RELEASE_LOCK:
        replay_lock(replay, lane, event);
        break;
    }
}

static void end_lane(struct replay *replay, struct lane *lane)
{
    struct trace *trace = replay->trace;
    const struct location *location = &trace->locations.items[lane->location];
    struct pass_totals *totals = replay->totals;
    close_frames(replay, lane, location->last_time);
    replay->processes[lane->process].live_lanes--;
    totals->events += location->events;
    if (location->events != location->declared_events)
        trace_fault(trace, FAULT_EVENT_COUNT, NONE, 0,
                    "%s has %" PRIu64 " events, but its definition says %" PRIu64,
                    location_label(trace, lane->location), location->events,
                    location->declared_events);
    if (!location->has_times)
        return;
    totals->first = MIN(totals->first, location->first_time);
    totals->last = MAX(totals->last, location->last_time);
    bool is_early = location->first_time < trace->start;
    if (is_early || location->last_time - trace->start > trace->length)
        trace_fault(trace, FAULT_TIME, lane->location,
                    is_early ? location->first_time : location->last_time, "an event lies %s",
                    is_early ? "before the trace's start" : "after the trace's end");
    if (lane->in_collective &&
        !excuse(replay, may_lack_mpi(replay, &replay->processes[lane->process])))
        trace_fault(trace, FAULT_COLLECTIVE, lane->location, location->last_time,
                    "a collective never ends");
}

// Replays the first location's events until another's turn comes, or its own events end.
static void take_turn(struct replay *replay, struct schedule *schedule)
{
    struct turn *heap = schedule->heap, limit = {UINT64_MAX, UINT64_MAX};
    if (schedule->count > 1)
        limit = heap[1 + (schedule->count > 2 && is_before(heap[2], heap[1]))];
    uint32_t location = (uint32_t)heap[0].rest;
    struct lane *lane = &replay->lanes[location];
    struct cursor *cursor = &schedule->cursors[location];
    int lead = cursor->is_alone ? LONGEST_LEAD : 0;
    for (;;) {
        for (const struct event *event = cursor->next, *end = cursor->end; event < end; event++) {
            if (event->kind >= FIRST_ORDERED_EVENT && is_before(limit, turn_of(event, location)) &&
                (event->kind == EVENT_RECEIVE || event->kind == EVENT_IRECV || !lead--)) {
                cursor->next = event;
                replace_first(schedule, turn_of(event, location));
                return;
            }
            // With many locations, the processor cannot follow all their batches.
            __builtin_prefetch((const void *)((uintptr_t)event + PREFETCH_BYTES));
            replay_event(replay, lane, event);
        }
        size_t count = sources_take(schedule->sources, location, &cursor->next);
        if (!count)
            break;
        cursor->end = cursor->next + count;
        progress_update(&schedule->progress, schedule->events_taken += count);
    }
    end_lane(replay, lane);
    replace_first(schedule, heap[--schedule->count]);
}

static void start_replay(struct replay *replay, struct schedule *schedule)
{
    struct trace *trace = replay->trace;
    replay->lanes = allocate(trace->locations.count, sizeof *replay->lanes);
    replay->processes = allocate(trace->processes.count, sizeof *replay->processes);
    replay->sequences = allocate(2 * trace->communicators.count, sizeof(struct sequence *));
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct process *process = &trace->processes.items[i];
        replay->processes[i].is_partial = process->partial;
        replay->processes[i].has_holes =
            trace->lacks_mpi || (process->partial && process->end == PROCESS_FINISHED);
    }
    schedule->heap = allocate(trace->locations.count, sizeof *schedule->heap);
    schedule->cursors = allocate(trace->locations.count, sizeof *schedule->cursors);
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        const struct location *location = &trace->locations.items[i];
        replay->lanes[i] = (struct lane){.location = i, .process = location->process};
        replay->processes[location->process].live_lanes++;
        schedule->heap[schedule->count++] = (struct turn){0, i};
        schedule->cursors[i].is_alone = location_process(trace, i)->threads <= 1;
    }
    schedule->progress = progress_begin("reading", sources_expected_events(schedule->sources));
}

static void free_replay(struct replay *replay)
{
    for (size_t i = 0; i < replay->trace->locations.count; i++) {
        free(replay->lanes[i].stack.items);
        free(replay->lanes[i].teams.items);
        free(replay->lanes[i].counters.items);
    }
    struct pool *pools[] = {&replay->calls, &replay->operations, &replay->channels, &replay->locks,
                            &replay->threads};
    for (size_t i = 0; i < LENGTH_OF(pools); i++)
        pool_free(pools[i]);
    free(replay->requests.entries);
    free(replay->channel_table.entries);
    free(replay->collectives.entries);
    free(replay->lock_table.entries);
    free(replay->thread_table.entries);
    free(replay->sequences);
    free(replay->processes);
    free(replay->lanes);
}

bool pass_run(struct trace *trace, const struct observer *observers, size_t count,
              struct pass_totals *totals)
{
    *totals = (struct pass_totals){.first = UINT64_MAX};
    struct schedule schedule = {.sources = sources_open(trace)};
    if (!sources_failed(schedule.sources)) {
        struct replay replay = {trace, observers, count ? observers + count : observers,
                                .totals = totals};
        start_replay(&replay, &schedule);
        while (schedule.count && !sources_failed(schedule.sources))
            take_turn(&replay, &schedule);
        progress_end(&schedule.progress);
        for (size_t i = 0; i < trace->processes.count; i++)
            replay.processes[i].live_lanes = 0;
        finish_requests(&replay);
        finish_messages(&replay);
        finish_collectives(&replay);
        finish_threads(&replay);
        free_replay(&replay);
        free(schedule.heap);
        free(schedule.cursors);
    }
    if (totals->first > totals->last)
        totals->first = totals->last = trace->start;
    return sources_close(schedule.sources);
}
