// Each location's stack of regions, and how long a call waited.
#include "analysis/replay/replay.h"

#include <sys/param.h>

// A stray LEAVE closes at most so many regions above its own.
enum { DEEPEST_REPAIR = 64 };

const char *const wait_names[] = {"late_sender", "late_receiver",     "collective_wait",
                                  "lock_wait",   "team_barrier_wait", "condition_wait",
                                  "join_wait"};

void announce_wait(struct replay *replay, const struct wait *wait)
{
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->wait)
            to->wait(to->self, wait);
}

void announce_leftover(struct replay *replay, const struct leftover *leftover)
{
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->leftover)
            to->leftover(to->self, leftover);
}

struct moment moment_of_call(const struct lane *lane, uint64_t time)
{
    const struct frame *top = lane_top(lane);
    if (top && top->kind != REGION_USER)
        return (struct moment){top->enter, top->mpi_ticks, lane->location, top->site};
    return (struct moment){time, lane->mpi_ticks, lane->location, top ? top->site : NONE};
}

struct call *call_hold(struct replay *replay, struct lane *lane)
{
    struct frame *top = (struct frame *)lane_top(lane);
    if (!top || top->kind == REGION_USER)
        return NULL;
    if (!top->call) {
        struct call *call = top->call = pool_take(&replay->calls, sizeof *call);
        // A thread that runs tasks in a barrier waits only after the last of them.
        uint64_t start = top->kind == REGION_MPI ? top->enter : top->resumed;
        call->start = (struct moment){start, top->mpi_ticks, lane->location, top->site};
        call->end = UINT64_MAX;
        call->sender.time = call->other.time = 0;
        call->users = 1;
    }
    top->call->users++;
    return top->call;
}

void call_blame(struct replay *replay, struct call *call, enum wait_kind kind,
                const struct moment *cause)
{
    if (!call || cause->time <= call->start.time || cause->location == call->start.location)
        return;
    // A call that ended before its supposed cause did not need it. No message arrives before it is
    // sent, though, so there only the clocks can be wrong.
    if (cause->time > call->end && kind != WAIT_LATE_SENDER &&
        (kind == WAIT_LATE_RECEIVER || cause->time - call->end > replay->trace->clock_uncertainty))
        return;
    struct moment *latest = kind == WAIT_LATE_SENDER ? &call->sender : &call->other;
    if (cause->time <= latest->time)
        return;
    *latest = *cause;
    if (kind != WAIT_LATE_SENDER)
        call->other_kind = kind;
}

// Announces the wait from FROM to CAUSE, and moves FROM to its end.
static void wait_until(struct replay *replay, struct moment *from, const struct call *call,
                       enum wait_kind kind, const struct moment *cause)
{
    uint64_t until = MIN(cause->time, call->end);
    if (until <= from->time)
        return;
    struct wait wait = {kind, *from, *cause};
    wait.cause.time = until;
    announce_wait(replay, &wait);
    from->mpi_ticks += kind <= WAIT_COLLECTIVE ? until - from->time : 0;
    from->time = until;
}

void call_release(struct replay *replay, struct call *call)
{
    if (!call || --call->users)
        return;
    // A call that completes many operations waits once, for the last of them.
    if (call->sender.time)
        wait_until(replay, &call->start, call, WAIT_LATE_SENDER, &call->sender);
    if (call->other.time)
        wait_until(replay, &call->start, call, call->other_kind, &call->other);
    pool_give(&replay->calls, call);
}

static bool is_on_stack(const struct lane *lane, uint32_t region, size_t most)
{
    for (size_t i = lane_top(lane) ? lane->stack.count : 0; i && most; i--, most--)
        if (lane->stack.items[i - 1].region == region)
            return true;
    return false;
}

void replay_enter(struct replay *replay, struct lane *lane, const struct event *event)
{
    const struct frame *below = lane_top(lane);
    uint64_t regions = below ? below->regions : 0, bit = (uint64_t)1 << event->subject % 64;
    struct frame entered = {.enter = event->time,
                            .resumed = event->time,
                            .mpi_ticks = lane->mpi_ticks,
                            .calls = event->size,
                            .regions = regions | bit,
                            .site = trace_site(replay->trace, event->subject, event->other),
                            .region = event->subject,
                            .kind = replay->trace->regions.items[event->subject].kind,
                            .is_recursive =
                                regions & bit && is_on_stack(lane, event->subject, SIZE_MAX)};
    const struct frame *frame = ARRAY_ADD(lane->stack, entered);
    if (frame->kind == REGION_MPI) {
        lane->mpi_depth++;
        replay->processes[lane->process].mpi_lanes += !lane->calls_mpi;
        lane->calls_mpi = true;
    }
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->enter)
            to->enter(to->self, lane, frame);
}

static inline void pop(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct frame *frame = &lane->stack.items[lane->stack.count - 1];
    uint64_t ticks = event->time - frame->enter;
    if (frame->kind == REGION_MPI && !--lane->mpi_depth)
        lane->mpi_ticks += ticks;
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->leave)
            to->leave(to->self, lane, frame, event);
    if (replay->trace->regions.items[frame->region].role == ROLE_PROBE) {
        call_release(replay, lane->probe);
        lane->probe = call_hold(replay, lane);
    }
    if (frame->call) {
        frame->call->end = event->time;
        call_release(replay, frame->call);
    }
    if (--lane->stack.count) {
        frame[-1].inner_ticks += ticks;
        frame[-1].resumed = event->time;
    }
}

void replay_leave(struct replay *replay, struct lane *lane, const struct event *event)
{
    const struct frame *top = lane_top(lane);
    if (!top || top->region != event->subject) {
        const struct region *regions = replay->trace->regions.items;
        trace_fault(replay->trace, FAULT_NESTING, lane->location, event->time,
                    "leaves %s while it is in %s", regions[event->subject].name,
                    top ? regions[top->region].name : "no region");
        if (!is_on_stack(lane, event->subject, DEEPEST_REPAIR))
            return;
        while (lane->stack.items[lane->stack.count - 1].region != event->subject)
            pop(replay, lane, event);
    }
    if (event->detail)
        lane->in_collective = false;
    pop(replay, lane, event);
}

void close_frames(struct replay *replay, struct lane *lane, uint64_t time)
{
    for (const struct frame *top; (top = lane_top(lane));) {
        trace_fault(replay->trace, FAULT_NESTING, lane->location, top->enter, "%s is never left",
                    replay->trace->regions.items[top->region].name);
        pop(replay, lane, &(struct event){time, EVENT_LEAVE, .detail = LEAVE_CUT_SHORT});
    }
    call_release(replay, lane->probe);
    lane->probe = NULL;
}
