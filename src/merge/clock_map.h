// What the tasks that read and match moments need to know of the whole job.
#pragma once

#include "merge/job.h"

struct mapped_process {
    uint32_t clock; // NO_PROCESS if it is not in the trace
    uint32_t is_finished;
};

struct mapped_clock {
    uint64_t first_tick, segment_ticks;
};

struct mapped_communicator {
    uint32_t size[2];
    uint32_t traced; // how many members are; 0 if its collectives prove nothing
    uint64_t first;  // in `numbers`: each side's processes, and then the ranks that are traced
};

struct clock_map {
    const char *run, *staging;
    uint64_t segments;
    const struct mapped_process *processes;
    const struct mapped_clock *clocks;
    const struct mapped_communicator *communicators;
    const uint32_t *numbers;
};

struct packet clock_map_write(const struct job *job, size_t segments);
struct clock_map clock_map_read(struct packet packet);

static inline const uint32_t *members_of(const struct clock_map *map, uint32_t communicator,
                                         uint32_t side)
{
    const struct mapped_communicator *mapped = &map->communicators[communicator];
    return map->numbers + mapped->first + (side ? mapped->size[0] : 0);
}
