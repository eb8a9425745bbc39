// The life of the traced process: its settings, its journal, its forks and its exit.
#pragma once

#include "common/journal_writer.h"
#include "common/launcher.h"
#include "common/settings.h"

enum halt { HALT_PAUSED = 1, HALT_STOPPED = 2 };

struct tracer {
    uint32_t halt; // enum halt; every probe reads it
    enum clock_kind clock;
    uint64_t after_facts;     // the first tick after the latest fact of any thread
    struct settings settings; // their text ends in a NUL and lasts for ever
    struct launch launch;
    bool launched; // as a rank, or by one
    char run_folder[PATH_MAX];
    struct journal journal;
};

extern HIDDEN struct tracer tracer;

// Starts tracing unless that has been tried. False if this process is not traced.
bool process_start(void);
// Whether that has succeeded. Probes that a malloc may call ask this first.
bool process_is_traced(void);
// Ends tracing, and removes the journal, if RANKTRACE_RANKS leaves this rank out.
void process_become_rank(uint64_t world_key, int32_t rank, uint32_t world_size);

ALWAYS_INLINE uint32_t process_halt(void)
{
    return __atomic_load_n(&tracer.halt, __ATOMIC_RELAXED);
}

// Translation takes records in the order of their times. The bound keeps the use of a handle or an
// id after its fact, even one from another thread, at far less than the cost of clock_fence.
ALWAYS_INLINE uint64_t ticks_now(void)
{
    uint64_t now = clock_ticks(tracer.clock);
    uint64_t earliest = __atomic_load_n(&tracer.after_facts, __ATOMIC_RELAXED);
    return __builtin_expect_with_probability(now >= earliest, true, 1) ? now : earliest;
}
