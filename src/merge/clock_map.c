#include "merge/clock_map.h"

#include "merge/clock_fit.h"

#include <stdlib.h>

typedef ARRAY(uint32_t) number_list;

static struct mapped_communicator map_communicator(const struct job *job,
                                                   const struct communicator *communicator,
                                                   number_list *numbers)
{
    struct mapped_communicator mapped = {{communicator->size[0], communicator->size[1]},
                                         .first = numbers->count};
    for (int side = 0; side < 2; side++)
        for (uint32_t rank = 0; rank < communicator->size[side]; rank++)
            ARRAY_ADD(*numbers, communicator->members[side][rank]);
    for (uint32_t rank = 0; rank < communicator->size[0] && !communicator->size[1]; rank++) {
        uint32_t member = communicator->members[0][rank];
        if (member != NO_PROCESS && job->processes.items[member].is_present) {
            ARRAY_ADD(*numbers, rank);
            mapped.traced++;
        }
    }
    return mapped;
}

struct packet clock_map_write(const struct job *job, size_t segments)
{
    ARRAY(struct mapped_process) processes = {0};
    ARRAY(struct mapped_clock) clocks = {0};
    ARRAY(struct mapped_communicator) communicators = {0};
    number_list numbers = {0};
    ARRAY_EACH (process, job->processes)
        ARRAY_ADD(processes,
                  (struct mapped_process){process->is_present ? process->clock : NO_PROCESS,
                                          process->end == PROCESS_FINISHED});
    ARRAY_EACH (clock, job->clocks)
        ARRAY_ADD(clocks, (struct mapped_clock){clock->first_tick, segment_ticks(clock, segments)});
    ARRAY_EACH (communicator, job->communicators)
        ARRAY_ADD(communicators, map_communicator(job, communicator, &numbers));

    struct packet packet = {0};
    packet_put_text(&packet, job->run);
    packet_put_text(&packet, job->staging);
    packet_put_number(&packet, segments);
    packet_put(&packet, processes.items, processes.count * sizeof *processes.items);
    packet_put(&packet, clocks.items, clocks.count * sizeof *clocks.items);
    packet_put(&packet, communicators.items, communicators.count * sizeof *communicators.items);
    packet_put(&packet, numbers.items, numbers.count * sizeof *numbers.items);
    free(processes.items);
    free(clocks.items);
    free(communicators.items);
    free(numbers.items);
    return packet;
}

struct clock_map clock_map_read(struct packet packet)
{
    struct clock_map map;
    map.run = packet_take_text(&packet);
    map.staging = packet_take_text(&packet);
    map.segments = packet_take_number(&packet);
    map.processes = packet_take(&packet, 1, NULL);
    map.clocks = packet_take(&packet, 1, NULL);
    map.communicators = packet_take(&packet, 1, NULL);
    map.numbers = packet_take(&packet, 1, NULL);
    return map;
}
