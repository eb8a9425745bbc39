// Finds where each host's clock stands in the trace's, given moments that are known to be in order.
#pragma once

#include "merge/job.h"

// Each clock's span is cut into equal segments. At the knots between them it has a shift: the
// trace's time there less the clock's own, both in nanoseconds since their first ticks.
struct clock_fit {
    size_t segments;
    double *shifts; // segments + 1 for each clock
    size_t unproven_clocks;
    double uncertainty_ns, disorder_ns;
};

static inline double tick_ns(const struct host_clock *clock)
{
    return 1e9 / (double)clock->ticks_per_second;
}

static inline uint64_t segment_ticks(const struct host_clock *clock, size_t segments)
{
    uint64_t span = clock->last_tick - clock->first_tick;
    return span ? (span + segments - 1) / segments : 1;
}

struct clock_fit clock_fit_by_wall(const struct host_clock *clocks, size_t count);
