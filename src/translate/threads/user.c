// The program's own metrics, and the filtering of its functions.
#include "common/filter.h"
#include "translate/definitions.h"
#include "translate/symbols.h"
#include "translate/threads/parts.h"
#include "translate/threads/threads.h"

#include <stdlib.h>

enum verdict { VERDICT_OPEN, VERDICT_KEEP, VERDICT_LEAVE_OUT };

struct user_metric {
    OTF2_MetricRef metric;
    OTF2_MetricMemberRef member;
};

struct user {
    ARRAY(struct user_metric) metrics;
    size_t metrics_defined;
    ARRAY(char) lists[2];    // by enum filter_list
    ARRAY(uint8_t) verdicts; // by region
};

static struct user *user_of(struct translator *translator)
{
    if (!translator->threads->user)
        translator->threads->user = allocate(1, sizeof(struct user));
    return translator->threads->user;
}

// Several threads may each have recorded the lists.
void user_take_filter(struct translator *translator, const struct record *record)
{
    struct user *user = user_of(translator);
    struct filter_record piece;
    record_read(record, 0, &piece, sizeof piece);
    if (piece.list >= LENGTH_OF(user->lists) || piece.offset != user->lists[piece.list].count)
        return;
    for (const char *letter = record_text(record, sizeof piece); *letter; letter++)
        ARRAY_ADD(user->lists[piece.list], *letter);
}

OTF2_RegionRef user_function(struct translator *translator, uint64_t address)
{
    struct user *user = user_of(translator);
    const struct code_place *place = symbols_locate_function(translator, address);
    while (user->verdicts.count <= place->function)
        ARRAY_ADD(user->verdicts, VERDICT_OPEN);
    uint8_t *verdict = &user->verdicts.items[place->function];
    if (*verdict == VERDICT_OPEN) {
        struct filter filter = {
            {user->lists[FILTER_INCLUDE].items, user->lists[FILTER_INCLUDE].count},
            {user->lists[FILTER_EXCLUDE].items, user->lists[FILTER_EXCLUDE].count}};
        *verdict = filter_keeps_name(filter, PARADIGM_COMPILER, NULL, place->name)
                       ? VERDICT_KEEP
                       : VERDICT_LEAVE_OUT;
    }
    return *verdict == VERDICT_KEEP ? place->function : OTF2_UNDEFINED_REGION;
}

static OTF2_MetricRef define_user_metric(struct translator *translator, const char *text)
{
    OTF2_StringRef name = define_string(translator, text);
    OTF2_MetricRef metric;
    if (!definition_intern(translator, DEFINITION_METRIC, &name, sizeof name, &metric))
        return metric;
    OTF2_MetricMemberRef member = definition_next(translator, DEFINITION_METRIC_MEMBER);
    OTF2_GlobalDefWriter_WriteMetricMember(
        translator->writer, member, name, define_string(translator, "Set by the program"),
        OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0,
        define_string(translator, ""));
    struct user *user = user_of(translator);
    ARRAY_ADD(user->metrics, (struct user_metric){metric, member});
    return metric;
}

void threads_define_metrics_before(struct translator *translator, OTF2_MetricRef next)
{
    struct user *user = translator->threads ? translator->threads->user : NULL;
    while (user && user->metrics_defined < user->metrics.count &&
           user->metrics.items[user->metrics_defined].metric < next) {
        const struct user_metric *own = &user->metrics.items[user->metrics_defined++];
        OTF2_GlobalDefWriter_WriteMetricClass(translator->writer, own->metric, 1, &own->member,
                                              OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
    }
}

void user_take_metric(struct location *location, const struct record *record)
{
    struct translator *translator = location->translator;
    OTF2_MetricValue value;
    record_read(record, 0, &value, sizeof value);
    if (!translator->paused)
        OTF2_EvtWriter_Metric(location->writer, NULL, location_time(location, record->time),
                              define_user_metric(translator, record_text(record, sizeof value)), 1,
                              &(OTF2_Type){OTF2_TYPE_DOUBLE}, &value);
}

void user_finish(struct translator *translator)
{
    struct user *user = user_of(translator);
    threads_define_metrics_before(translator, OTF2_UNDEFINED_METRIC);
    free(user->metrics.items);
    free(user->lists[FILTER_INCLUDE].items);
    free(user->lists[FILTER_EXCLUDE].items);
    free(user->verdicts.items);
    free(user);
}
