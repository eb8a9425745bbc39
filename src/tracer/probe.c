#include "tracer/probe.h"

#include "tracer/facts.h"

enum { ROUNDS = 4, CALLS_A_ROUND = 4 };

uint64_t probe_measure(struct thread *thread)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS && thread->lane.epoch_ticks; round++) {
        struct lane_mark mark = lane_mark(&thread->lane);
        uint64_t start = ticks_now();
        for (int i = 0; i < CALLS_A_ROUND; i++) {
            struct call_head hidden = {.region = REGION_HIDDEN};
            probe_enter(thread, &hidden, WORDS_OF(hidden));
            probe_leave(thread, NULL, 0);
        }
        uint64_t ticks = (ticks_now() - start) / (2 * CALLS_A_ROUND);
        least = ticks < least ? ticks : least;
        if (lane_can_return(&thread->lane, mark))
            lane_publish(&thread->lane, mark.position);
        counters_taken_back(thread);
    }
    return least == UINT64_MAX ? 0 : least;
}

void probe_pause(bool paused)
{
    struct thread *thread = probe_begin();
    if (!thread)
        return;
    // The record of a resume comes before any thread can record again.
    uint64_t word = paused;
    if (paused)
        __atomic_fetch_or(&tracer.halt, HALT_PAUSED, __ATOMIC_SEQ_CST);
    fact_append(thread, RECORD_PAUSE, &word, sizeof word, NULL);
    if (!paused)
        __atomic_fetch_and(&tracer.halt, ~(uint32_t)HALT_PAUSED, __ATOMIC_SEQ_CST);
    probe_end(thread);
}
