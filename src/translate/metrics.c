#include "translate/metrics.h"

#include "common/trace_names.h"
#include "translate/definitions.h"
#include "translate/locations.h"
#include "translate/metric_shapes.h"
#include "translate/mpi/mpi.h"

#include <stdlib.h>

struct series {
    OTF2_MetricValue carried; // the totals of the threads that had this location before
    OTF2_MetricValue written;
};

struct location_metrics {
    const struct shape *shape;        // NULL while nothing counts
    ARRAY(OTF2_MetricValue) latest;   // by the shape's counters
    ARRAY(OTF2_MetricValue) outgoing; // likewise
    ARRAY(struct series) series;      // by the shapes' numbers for them
    uint64_t read_at;                 // if the clocks among the latest values run on, else 0
    uint32_t set;                     // whose turn was last announced
};

static OTF2_MetricValue sum(uint32_t flags, OTF2_MetricValue first, OTF2_MetricValue second)
{
    if (flags & COUNTER_IS_DOUBLE)
        first.floating_point += second.floating_point;
    else
        first.unsigned_int += second.unsigned_int;
    return first;
}

static bool has_fallen(uint32_t flags, OTF2_MetricValue value, OTF2_MetricValue before)
{
    if (flags & COUNTER_IS_GAUGE)
        return false;
    return flags & COUNTER_IS_DOUBLE   ? !(value.floating_point >= before.floating_point)
           : flags & COUNTER_IS_SIGNED ? value.signed_int < before.signed_int
                                       : value.unsigned_int < before.unsigned_int;
}

static void announce_turn(struct location *location, uint64_t time)
{
    struct location_metrics *metrics = location->metrics;
    metrics->set = metrics->shape->set;
    OTF2_EvtWriter_ParameterUnsignedInt(
        location->writer, NULL, time,
        define_parameter(location->translator, PARAMETER_COUNTER_SET, OTF2_PARAMETER_TYPE_UINT64),
        metrics->set);
}

void metrics_write(struct location *location, uint64_t time)
{
    struct location_metrics *metrics = location->metrics;
    const struct shape *shape = metrics->shape;
    if (!shape)
        return;
    if (unlikely(shape->set != metrics->set && shape->set_count > 1))
        announce_turn(location, time);
    uint64_t elapsed = 0;
    if (metrics->read_at && time > metrics->read_at) {
        double nanoseconds = (double)(time - metrics->read_at) * shape->ns_per_tick;
        elapsed = nanoseconds < COUNTS_LIFE_NS ? (uint64_t)nanoseconds : COUNTS_LIFE_NS;
    }
    OTF2_MetricValue *values = metrics->outgoing.items;
    for (size_t i = 0; i < shape->members.count; i++) {
        OTF2_MetricValue *written = &metrics->series.items[shape->series.items[i]].written;
        OTF2_MetricValue value = metrics->latest.items[i];
        if (shape->flags.items[i] & COUNTER_FOLLOWS_TIME)
            value.unsigned_int += elapsed;
        if (!has_fallen(shape->flags.items[i], value, *written))
            *written = value;
        values[i] = *written;
    }
    for (size_t i = 0; i < shape->metrics.count; i++) {
        size_t first = i * CLASS_MEMBERS_MAX;
        OTF2_EvtWriter_Metric(location->writer, NULL, time, shape->metrics.items[i],
                              class_size(shape, first), shape->types.items + first, values + first);
    }
}

void metrics_hold(struct location *location)
{
    struct location_metrics *metrics = location->metrics;
    if (!metrics || !metrics->shape)
        return;
    const struct shape *shape = metrics->shape;
    metrics->read_at = 0;
    for (size_t i = 0; i < shape->members.count; i++) {
        OTF2_MetricValue written = metrics->series.items[shape->series.items[i]].written;
        if (has_fallen(shape->flags.items[i], metrics->latest.items[i], written))
            metrics->latest.items[i] = written;
    }
}

void metrics_add_polls(struct location *location, const uint64_t *sums, uint32_t words)
{
    struct location_metrics *metrics = location->metrics;
    const struct shape *shape = metrics->shape;
    for (size_t i = 0; shape && words == shape->members.count && i < words; i++)
        if (!(shape->flags.items[i] & COUNTER_IS_GAUGE))
            metrics->latest.items[i] = sum(shape->flags.items[i], metrics->latest.items[i],
                                           (OTF2_MetricValue){.unsigned_int = sums[i]});
}

static void change_shape(struct location_metrics *metrics, const struct shape *shape)
{
    metrics->shape = shape;
    for (size_t i = 0; shape && i < shape->members.count; i++) {
        if (i == metrics->latest.count) {
            ARRAY_ADD(metrics->latest, (OTF2_MetricValue){0});
            ARRAY_ADD(metrics->outgoing, (OTF2_MetricValue){0});
        }
        while (metrics->series.count <= shape->series.items[i])
            ARRAY_ADD(metrics->series, (struct series){0});
    }
}

// Returns NULL if another rank was chosen to read the host.
static struct location *host_location(struct translator *translator, uint16_t flags)
{
    if (translator->header->process.rank != NO_RANK && !(flags & COUNTS_OF_RANK))
        return NULL;
    struct metrics *metrics = translator->metrics;
    if (!metrics->host) {
        metrics->host = location_add(translator);
        metrics->host->type = OTF2_LOCATION_TYPE_METRIC;
        location_rename(metrics->host, "Host counters");
    }
    return metrics->host;
}

static void take_counts(struct translator *translator, struct location *location,
                        const struct record *record)
{
    struct counts_record head;
    record_read(record, 0, &head, sizeof head);
    if (!location && !(location = host_location(translator, head.flags)))
        return;
    if (!location->metrics) {
        location->metrics = allocate(1, sizeof *location->metrics);
        location->metrics->set = UINT32_MAX;
    }
    struct location_metrics *metrics = location->metrics;
    if (head.flags & COUNTS_BEGIN) {
        ARRAY_EACH (series, metrics->series)
            series->carried = series->written;
        metrics->set = UINT32_MAX;
    }
    const struct shape *shape = shape_use(translator, head.shape);
    bool lasts = head.flags & COUNTS_LAST;
    if (shape && record->words != 1 + shape->members.count + lasts)
        shape = NULL;
    if (shape != metrics->shape)
        change_shape(metrics, shape);
    if (!shape)
        return;
    for (size_t i = 0; i < shape->members.count; i++) {
        OTF2_MetricValue value = {.unsigned_int = record->payload[1 + i]};
        if (!(shape->flags.items[i] & COUNTER_IS_GAUGE))
            value = sum(shape->flags.items[i], value,
                        metrics->series.items[shape->series.items[i]].carried);
        metrics->latest.items[i] = value;
    }
    metrics->read_at = lasts ? record->payload[record->words - 1] : 0;
    if (translator->paused || !(head.flags & COUNTS_STAND_ALONE))
        return;
    if (location->call_pending)
        mpi_settle(location);
    metrics_write(location, location_time(location, record->time));
}

void metrics_take(struct translator *translator, struct location *location,
                  const struct record *record)
{
    if (unlikely(!translator->metrics))
        translator->metrics = allocate(1, sizeof *translator->metrics);
    if (record->kind == RECORD_COUNTS)
        take_counts(translator, location, record);
    else if (record->kind == RECORD_COUNTER)
        shapes_take_counter(translator, record);
}

void metrics_finish(struct translator *translator)
{
    if (!translator->metrics)
        return;
    shapes_define_and_free(translator);
    ARRAY_EACH (location, translator->locations) {
        struct location_metrics *metrics = (*location)->metrics;
        if (!metrics)
            continue;
        free(metrics->latest.items);
        free(metrics->outgoing.items);
        free(metrics->series.items);
        free(metrics);
    }
    free(translator->metrics);
}
