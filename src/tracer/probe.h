// The fast path. A probe runs between probe_begin and probe_end, and appends to its thread's lane.
#pragma once

#include "tracer/counters.h"
#include "tracer/thread.h"

// A window this full is flushed before a call, so that the call's own time rarely holds a flush.
enum { FLUSH_AT_WORDS = SLOT_WORDS - 256 };

ALWAYS_INLINE void thread_set_state(struct thread *thread, enum thread_state state)
{
    // A signal handler must see the state change before, and after, the record.
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->state = state;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

// Returns NULL if this thread must record nothing now. It does not look at process_halt.
ALWAYS_INLINE struct thread *probe_begin(void)
{
    struct thread *thread = this_thread;
    if (unlikely(thread->state != THREAD_READY))
        thread = thread->state == THREAD_UNATTACHED ? thread_attach(0) : NULL;
    if (thread)
        thread_set_state(thread, THREAD_PROBING);
    return thread;
}

ALWAYS_INLINE void probe_end(struct thread *thread)
{
    thread_set_state(thread, THREAD_READY);
}

// Reads the clock and the counters, for the ENTER or LEAVE that follows.
ALWAYS_INLINE uint64_t probe_stamp(struct thread *thread)
{
    return counters_record(thread, ticks_now());
}

// The same for an ENTER. A window that is nearly full is written first, outside the region.
ALWAYS_INLINE uint64_t probe_stamp_enter(struct thread *thread)
{
    if (likely(thread->lane.epoch_ticks) && unlikely(lane_used(&thread->lane) > FLUSH_AT_WORDS))
        lane_flush(&thread->lane, ticks_now());
    return probe_stamp(thread);
}

// CALL starts with a struct call_head. Returns the time.
ALWAYS_INLINE uint64_t probe_enter(struct thread *thread, const void *call, uint32_t words)
{
    uint64_t now = probe_stamp_enter(thread);
    lane_append(&thread->lane, now, RECORD_ENTER, call, words);
    return now;
}

ALWAYS_INLINE void probe_leave(struct thread *thread, const void *results, uint32_t words)
{
    lane_append(&thread->lane, probe_stamp(thread), RECORD_LEAVE, results, words);
}

// What one probe costs here, in ticks.
uint64_t probe_measure(struct thread *thread);
// Pauses or resumes recording in all threads. It is a probe of its own.
void probe_pause(bool paused);
