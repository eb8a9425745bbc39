// random_threads FOLDER SEED: writes the journal of a killed process, full of records of threads in
// no sensible order. Its numbers are small, so that the records refer to each other.
#include "common/array.h"
#include "common/hash.h"
#include "common/journal_writer.h"
#include "common/thread_records.h"

#include <stdlib.h>

enum { LANES = 4, RECORDS = 8000, WORDS = 4, REGIONS = 4 };

static uint64_t state;

static uint64_t below(uint64_t limit)
{
    state = hash_add(state, 1);
    return state % limit;
}

static uint64_t any_word(void)
{
    return below(20) == 0 ? state : below(4) | (below(2) ? below(4) << 32 : 0);
}

static uint32_t any_kind(void)
{
    static const uint32_t others[] = {RECORD_ENTER, RECORD_LEAVE, RECORD_DETACH, RECORD_PAUSE};
    static const uint32_t ranges[][2] = {{RECORD_THREAD_CREATE, RECORD_THREAD_NAME},
                                         {RECORD_SCOPE_ENTER, RECORD_USER_METRIC},
                                         {RECORD_LOCK_ACQUIRE, RECORD_LOCK_GIVEN},
                                         {RECORD_FORK, RECORD_TASK_END},
                                         {RECORD_SAMPLE_SOURCE, RECORD_SAMPLE + 1}};
    if (below(50) == 0)
        return others[below(LENGTH_OF(others))];
    const uint32_t *range = ranges[below(LENGTH_OF(ranges))];
    return range[0] + (uint32_t)below(range[1] - range[0] + 1);
}

int main(int count, char **arguments)
{
    static struct journal journal;
    static struct journal_lane lanes[LANES];
    struct process_identity process = {.rank = NO_RANK, .pid = 1, .host = "host", .program = "any"};
    if (count != 3 || !journal_create(&journal, arguments[1], &process, (struct journal_limit){0}))
        return EXIT_FAILURE;
    state = strtoull(arguments[2], NULL, 0);
    uint64_t now = clock_ticks(process.clock_kind);
    for (uint32_t i = 0; i < LANES; i++)
        lane_acquire(&lanes[i], &journal, i);
    for (uint32_t id = 1; id < REGIONS; id++)
        lane_append_text(lanes, now, RECORD_REGION, &(struct region_record){id, PARADIGM_USER, 0},
                         sizeof(struct region_record), &"abcd"[id]);
    for (int i = 0; i < RECORDS; i++) {
        uint64_t words[WORDS] = {any_word(), any_word(), any_word(), any_word()};
        uint32_t kind = any_kind();
        // What MPI's operations do with such words is not in question here.
        if (kind == RECORD_ENTER)
            words[0] = below(REGIONS);
        now += below(3);
        lane_append(&lanes[below(LANES)], now - (below(10) == 0), kind, words,
                    below(10) ? WORDS : (uint32_t)below(WORDS));
    }
    journal_set_flag(&journal, JOURNAL_HAS_CALLS);
    return EXIT_SUCCESS;
}
