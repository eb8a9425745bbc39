#include "merge/clock_fit.h"

struct clock_fit clock_fit_by_wall(const struct host_clock *clocks, size_t count)
{
    struct clock_fit fit = {1, allocate(2 * count, sizeof(double)), .unproven_clocks = count - 1};
    for (size_t i = 0; i < 2 * count; i++)
        fit.shifts[i] = (double)(int64_t)(clocks[i / 2].wall_ns - clocks->wall_ns);
    return fit;
}
