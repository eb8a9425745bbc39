// Finds where each host's clock stands in the trace's, given moments that are known to be in order.
#pragma once

#include "merge/clock_bounds.h"
#include "merge/job.h"

// Each clock's span is cut into equal segments. At the knots between them it has a shift: the
// trace's time there less the clock's own, both in nanoseconds since their first ticks.
struct clock_fit {
    size_t segments;
    double *shifts; // segments + 1 for each clock
    size_t unproven_clocks;
    double uncertainty_ns;
    double least_slack_ns; // how long the fastest message took
};

static inline double tick_ns(const struct host_clock *clock)
{
    return 1e9 / (double)clock->ticks_per_second;
}

static inline uint64_t segment_ticks(const struct host_clock *clock, size_t segments)
{
    uint64_t span = clock->last_tick - clock->first_tick;
    return span > segments && segments ? (span + segments - 1) / segments : 1;
}

// Gives the bounds for clocks that are cut into so many segments.
typedef bool bounds_source(void *context, size_t segments, struct bounds *bounds);

// Uses as few segments as will put all bounds in order. Without a SOURCE it goes by the wall
// clocks. The shifts are to be freed, and are NULL if the source failed.
struct clock_fit clock_fit(const struct host_clock *clocks, size_t count, bounds_source *source,
                           void *context);
