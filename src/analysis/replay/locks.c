// Locks: who holds them, and who had to wait. OTF2 does not say which locks can be shared, so the
// name of the call that takes one decides.
#include "analysis/replay/replay.h"

#include <inttypes.h>

struct lock {
    struct moment released; // the time of the last release, and the site that had taken the lock
    struct moment taken;
    uint32_t order;
    uint32_t depth; // of the exclusive holder, who is TAKEN's location
    uint32_t sharers;
    bool has_order;
};

static struct lock *lock_of(struct replay *replay, const struct lane *lane,
                            const struct event *event)
{
    uint64_t *entry =
        table_at(&replay->lock_table, lane->process, pair_of(event->detail, event->subject));
    if (!*entry) {
        struct lock *lock = pool_take(&replay->locks, sizeof *lock);
        *lock = (struct lock){0};
        *entry = (uintptr_t)lock;
    }
    return (struct lock *)*entry;
}

static const char *acquire(struct replay *replay, struct lane *lane, const struct event *event,
                           struct lock *lock)
{
    const struct frame *top = lane_top(lane);
    bool shares = top && replay->trace->regions.items[top->region].role == ROLE_SHARED_LOCK;
    bool is_taken = lock->depth && lock->taken.location != lane->location;
    bool is_again = lock->depth && !is_taken;
    // Orders wrap around.
    bool is_in_order = !lock->has_order || (int32_t)(event->other - lock->order) > 0 || shares ||
                       (is_again && event->other == lock->order);
    replay->totals->locks++;
    struct call *call =
        lock->released.time > (top ? top->enter : 0) ? call_hold(replay, lane) : NULL;
    if (call) {
        call_blame(replay, call, top && top->has_released ? WAIT_CONDITION : WAIT_LOCK,
                   &lock->released);
        call_release(replay, call);
    }
    if (!is_again)
        lock->taken = moment_of_call(lane, event->time);
    lock->depth = shares ? 0 : is_again ? lock->depth + 1 : 1;
    lock->sharers += shares;
    lock->order = shares && lock->has_order ? lock->order : event->other;
    lock->has_order = true;
    if (is_taken)
        return "is taken while another thread holds it";
    if (!shares && lock->sharers) {
        lock->sharers = 0;
        return "is taken while other threads share it";
    }
    return is_in_order ? NULL : "is taken out of order";
}

static const char *release(struct lane *lane, const struct event *event, struct lock *lock)
{
    struct frame *top = (struct frame *)lane_top(lane);
    if (top)
        top->has_released = true;
    bool holds = lock->depth || lock->sharers;
    bool is_known = !lock->depth || (int32_t)(event->other - lock->order) <= 0;
    lock->released = moment_of_call(lane, event->time);
    lock->released.time = event->time;
    if (holds && lock->taken.location == lane->location)
        lock->released.site = lock->taken.site;
    if (holds)
        --*(lock->depth ? &lock->depth : &lock->sharers);
    return !holds ? "is released but not held" : is_known ? NULL : "is released out of order";
}

void replay_lock(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct lock *lock = lock_of(replay, lane, event);
    const char *problem = event->kind == EVENT_ACQUIRE_LOCK ? acquire(replay, lane, event, lock)
                                                            : release(lane, event, lock);
    if (problem &&
        !excuse(replay, replay->processes[lane->process].is_partial || replay->trace->lacks_locks))
        trace_fault(replay->trace, FAULT_LOCK, lane->location, event->time, "lock %" PRIu32 " %s",
                    event->subject, problem);
}
