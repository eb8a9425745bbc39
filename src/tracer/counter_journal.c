#include "tracer/counter_journal.h"

#include "tracer/arena.h"
#include "tracer/facts.h"
#include "tracer/lock.h"

#include <stdio.h>

// Long enough to know the length of a tick to a hundredth of a percent.
enum { CALIBRATION_NS = 300000 };

struct shape {
    struct shape *earlier;
    uint32_t number;
    size_t count;
    const struct hwc_event *events[]; // each belongs to one set
};

static struct lock shapes_lock;
static struct shape *latest;
static uint64_t ticks_per_second;
static uint32_t sets_in_all;

void counter_journal_start(struct clock_sample start, size_t set_count)
{
    struct clock_sample end;
    do
        end = clock_take_sample(tracer.clock);
    while (end.monotonic_ns - start.monotonic_ns < CALIBRATION_NS);
    ticks_per_second = (uint64_t)(1e9 * (double)(end.ticks - start.ticks) /
                                  (double)(end.monotonic_ns - start.monotonic_ns));
    sets_in_all = (uint32_t)set_count;
}

uint64_t counter_ticks_per_second(void)
{
    return ticks_per_second;
}

void counter_journal_reset_in_child(void)
{
    latest = NULL;
    lock_give(&shapes_lock);
}

static bool shape_fits(const struct shape *shape, const struct hwc_counters *counters)
{
    size_t live = 0;
    for (size_t i = 0; i < counters->count; i++)
        if (counters->of[i].is_live &&
            (live == shape->count || shape->events[live++] != counters->of[i].event))
            return false;
    return live == shape->count;
}

static uint32_t flags_of(const struct hwc_event *event)
{
    return (event->type == HWC_SIGNED ? COUNTER_IS_SIGNED : 0) |
           (event->type == HWC_DOUBLE ? COUNTER_IS_DOUBLE : 0) |
           (event->is_gauge ? COUNTER_IS_GAUGE : 0) |
           (event->is_estimate ? COUNTER_IS_ESTIMATE : 0) |
           (event->motion == HWC_FOLLOWS_TIME ? COUNTER_FOLLOWS_TIME : 0) |
           (event->binary_exponent ? COUNTER_HAS_BINARY_EXPONENT : 0) |
           (event->is_host ? COUNTER_IS_HOST : 0);
}

static struct shape *define_shape(const struct hwc_counters *counters, uint32_t set_count)
{
    struct shape *shape = arena_take(sizeof *shape + counters->count * sizeof(struct hwc_event *));
    if (!shape)
        return NULL;
    shape->earlier = latest;
    shape->number = latest ? latest->number + 1 : 0;
    for (size_t i = 0; i < counters->count; i++) {
        const struct hwc_event *event = counters->of[i].event;
        if (!counters->of[i].is_live)
            continue;
        shape->events[shape->count++] = event;
        struct counter_record record = {shape->number,   (uint32_t)counters->set, set_count,
                                        flags_of(event), event->exponent,         ticks_per_second};
        char text[2 * HWC_NAME_BYTES + HWC_WORD_BYTES];
        snprintf(text, sizeof text, "%s\n%s\n%s", event->name, event->unit, event->description);
        fact_append(NULL, RECORD_COUNTER, &record, sizeof record, text);
    }
    return latest = shape;
}

void shape_update(struct shape_cache *cache, const struct hwc_counters *counters, bool is_host)
{
    *cache = (struct shape_cache){.version = counters->shape, .shape = UINT32_MAX};
    bool any_lives = false;
    for (size_t i = 0; i < counters->count; i++)
        any_lives |= counters->of[i].is_live;
    if (!any_lives)
        return;
    lock_take(&shapes_lock);
    struct shape *shape = latest;
    while (shape && !shape_fits(shape, counters))
        shape = shape->earlier;
    if (shape || (shape = define_shape(counters, is_host ? 1 : sets_in_all))) {
        cache->shape = shape->number;
        cache->words = (uint32_t)shape->count;
    }
    lock_give(&shapes_lock);
}
