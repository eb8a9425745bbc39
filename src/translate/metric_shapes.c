#include "translate/metric_shapes.h"

#include "common/trace_names.h"
#include "translate/definitions.h"
#include "translate/threads/threads.h"

#include <stdlib.h>

// Beyond these lies a damaged journal, not a program.
enum { SHAPES_MAX = 1 << 16, COUNTERS_MAX = 1 << 10, MEMBERS_MAX = 1 << 12 };

static OTF2_Type type_of(uint32_t flags)
{
    return flags & COUNTER_IS_DOUBLE   ? OTF2_TYPE_DOUBLE
           : flags & COUNTER_IS_SIGNED ? OTF2_TYPE_INT64
                                       : OTF2_TYPE_UINT64;
}

// A counter that is in several sets is a member of its own in each, since each has its own total.
static OTF2_MetricMemberRef define_member(struct translator *translator,
                                          const struct counter_record *fact, const char *text)
{
    char *copy = format_text("%s", text), *rest = copy;
    const char *name = strsep(&rest, "\n"), *unit = strsep(&rest, "\n");
    char *turn =
        fact->set_count > 1 ? format_text(", in set %u", fact->set) : format_text("%s", "");
    char *description = format_text("%s%s%s", rest ? rest : "", turn,
                                    fact->flags & COUNTER_IS_ESTIMATE ? METRIC_ESTIMATE_MARK : "");
    uint32_t key[] = {define_string(translator, name), define_string(translator, description),
                      define_string(translator, unit && *unit ? unit : "#"), fact->flags};
    OTF2_MetricMemberRef member;
    if (definition_intern(translator, DEFINITION_METRIC_MEMBER, key, sizeof key, &member))
        OTF2_GlobalDefWriter_WriteMetricMember(
            translator->writer, member, key[0], key[1],
            strncmp(name, "os::", 4) == 0 ? OTF2_METRIC_TYPE_RUSAGE : OTF2_METRIC_TYPE_PAPI,
            fact->flags & COUNTER_IS_GAUGE ? OTF2_METRIC_ABSOLUTE_POINT
                                           : OTF2_METRIC_ACCUMULATED_START,
            type_of(fact->flags),
            fact->flags & COUNTER_HAS_BINARY_EXPONENT ? OTF2_BASE_BINARY : OTF2_BASE_DECIMAL,
            fact->exponent, key[2]);
    free(description);
    free(turn);
    free(copy);
    return member;
}

void shapes_take_counter(struct translator *translator, const struct record *record)
{
    struct metrics *metrics = translator->metrics;
    struct counter_record fact;
    record_read(record, 0, &fact, sizeof fact);
    if (fact.shape >= SHAPES_MAX || !fact.ticks_per_second)
        return;
    while (metrics->shapes.count <= fact.shape)
        ARRAY_ADD(metrics->shapes, NULL);
    struct shape **place = &metrics->shapes.items[fact.shape];
    if (!*place) {
        *place = allocate(1, sizeof **place);
        **place = (struct shape){.set = fact.set,
                                 .set_count = fact.set_count,
                                 .is_host = fact.flags & COUNTER_IS_HOST,
                                 .ns_per_tick = 1e9 / (double)fact.ticks_per_second};
    }
    struct shape *shape = *place;
    if (shape->metrics.count || shape->members.count == COUNTERS_MAX)
        return;
    OTF2_MetricMemberRef member =
        define_member(translator, &fact, record_text(record, sizeof fact));
    size_t series = 0;
    while (series < metrics->members.count && metrics->members.items[series] != member)
        series++;
    if (series == MEMBERS_MAX)
        return;
    if (series == metrics->members.count)
        ARRAY_ADD(metrics->members, member);
    ARRAY_ADD(shape->members, member);
    ARRAY_ADD(shape->series, series);
    ARRAY_ADD(shape->types, type_of(fact.flags));
    ARRAY_ADD(shape->flags, fact.flags);
}

const struct shape *shape_use(struct translator *translator, uint32_t number)
{
    struct metrics *metrics = translator->metrics;
    struct shape *shape = number < metrics->shapes.count ? metrics->shapes.items[number] : NULL;
    if (!shape || shape->metrics.count || !shape->members.count)
        return shape;
    ARRAY_ADD(metrics->used, shape);
    for (size_t first = 0; first < shape->members.count; first += CLASS_MEMBERS_MAX) {
        // A host's events refer to an instance, which follows its class.
        if (shape->is_host)
            definition_next(translator, DEFINITION_METRIC);
        ARRAY_ADD(shape->metrics, definition_next(translator, DEFINITION_METRIC));
    }
    return shape;
}

static void define_classes(struct translator *translator, const struct shape *shape)
{
    const struct metrics *metrics = translator->metrics;
    size_t thread_shapes = 0;
    for (size_t i = 0; i < metrics->used.count && thread_shapes < 2; i++)
        thread_shapes += !metrics->used.items[i]->is_host;
    OTF2_MetricOccurrence occurrence = shape->is_host      ? OTF2_METRIC_ASYNCHRONOUS
                                       : thread_shapes > 1 ? OTF2_METRIC_SYNCHRONOUS
                                                           : OTF2_METRIC_SYNCHRONOUS_STRICT;
    for (size_t i = 0; i < shape->metrics.count; i++) {
        size_t first = i * CLASS_MEMBERS_MAX;
        OTF2_MetricRef metric = shape->metrics.items[i];
        threads_define_metrics_before(translator, metric);
        OTF2_GlobalDefWriter_WriteMetricClass(
            translator->writer, metric - shape->is_host, class_size(shape, first),
            shape->members.items + first, occurrence,
            shape->is_host ? OTF2_RECORDER_KIND_ABSTRACT : OTF2_RECORDER_KIND_CPU);
        if (shape->is_host)
            OTF2_GlobalDefWriter_WriteMetricInstance(translator->writer, metric, metric - 1,
                                                     metrics->host ? metrics->host->id : 0,
                                                     OTF2_SCOPE_SYSTEM_TREE_NODE, HOST_NODE);
    }
}

void shapes_define_and_free(struct translator *translator)
{
    struct metrics *metrics = translator->metrics;
    ARRAY_EACH (shape, metrics->used)
        define_classes(translator, *shape);
    ARRAY_EACH (shape, metrics->shapes) {
        if (!*shape)
            continue;
        free((*shape)->members.items);
        free((*shape)->series.items);
        free((*shape)->types.items);
        free((*shape)->flags.items);
        free((*shape)->metrics.items);
        free(*shape);
    }
    free(metrics->shapes.items);
    free(metrics->used.items);
    free(metrics->members.items);
}
