// Writes the values of counters, and the facts that name them, to the journal.
#pragma once

#include "common/counter_records.h"
#include "hwc/hwc.h"
#include "tracer/process.h"

// Remembers which shape one reader's counters have. A zeroed one knows none.
struct shape_cache {
    unsigned version; // of hwc's counters
    uint32_t shape;
    uint32_t words; // how many values it has
};

// Measures the clock, over the time since START. Call it before anything else here.
void counter_journal_start(struct clock_sample start, size_t set_count);
uint64_t counter_ticks_per_second(void);
void counter_journal_reset_in_child(void);

// Defines the shape if it is new. Records must then have a later time than this call.
void shape_update(struct shape_cache *cache, const struct hwc_counters *counters, bool is_host);

// READ_AT is stored only with COUNTS_LAST.
ALWAYS_INLINE void counts_append(struct journal_lane *lane, uint64_t now,
                                 const struct shape_cache *cache,
                                 const struct hwc_counters *counters, uint16_t flags,
                                 uint64_t read_at)
{
    uint64_t *payload = lane_reserve(lane, now, cache->words + 2);
    if (unlikely(!payload))
        return;
    memcpy(payload, &(struct counts_record){cache->shape, flags, 0}, sizeof(struct counts_record));
    uint32_t words = 1;
    for (size_t i = 0; i < counters->count && words <= cache->words; i++)
        if (counters->of[i].is_live)
            payload[words++] = counters->of[i].value.bits;
    if (flags & COUNTS_LAST)
        payload[words++] = read_at;
    // Making room may have flushed, and a flush reads the counters, which may fail.
    if (likely(cache->version == counters->shape))
        lane_commit(lane, now, RECORD_COUNTS, words);
}
