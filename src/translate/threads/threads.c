#include "translate/threads/threads.h"

#include "common/trace_names.h"
#include "translate/definitions.h"
#include "translate/threads/parts.h"

#include <stdlib.h>

static void take_event(struct location *location, const struct record *record)
{
    if (record->kind < RECORD_SCOPE_ENTER)
        lives_take(location, record);
    else if (record->kind == RECORD_USER_METRIC)
        user_take_metric(location, record);
    else if (record->kind < RECORD_LOCK_ACQUIRE)
        scopes_take(location, record);
    else if (record->kind < RECORD_FORK)
        locks_take(location, record);
    else if (record->kind < RECORD_SAMPLE_SOURCE)
        teams_take(location, record);
    else if (record->kind == RECORD_SAMPLE)
        samples_take(location, record);
}

void threads_take(struct translator *translator, struct location *location,
                  const struct record *record)
{
    if (!translator->threads)
        translator->threads = allocate(1, sizeof *translator->threads);
    if (location && !location->threads) {
        location->threads = allocate(1, sizeof *location->threads);
        location->threads->number = record->location;
        location->threads->seat.comm = OTF2_UNDEFINED_COMM;
        location->threads->task.creator.comm = OTF2_UNDEFINED_COMM;
    }
    if (record->kind == RECORD_FILTER)
        user_take_filter(translator, record);
    else if (record->kind == RECORD_SAMPLE_SOURCE)
        samples_take_source(translator, record);
    else if (location && record->kind == RECORD_DETACH)
        threads_break_off(location, record->time);
    else if (location)
        take_event(location, record);
}

void threads_break_off(struct location *location, uint64_t time)
{
    if (!location->threads)
        return;
    scopes_break_off(location, time);
    locks_break_off(location, time);
    lives_break_off(location, time);
}

void threads_mark_cut_short(struct translator *translator)
{
    add_attribute(translator, ATTRIBUTE_CUT_SHORT, OTF2_TYPE_UINT8,
                  (OTF2_AttributeValue){.uint8 = 1});
}

static OTF2_GroupRef define_group(struct translator *translator, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, const uint64_t *members, size_t count)
{
    OTF2_GroupRef group = definition_next(translator, DEFINITION_GROUP);
    OTF2_GlobalDefWriter_WriteGroup(translator->writer, group, define_string(translator, ""), type,
                                    paradigm, OTF2_GROUP_FLAG_NONE, (uint32_t)count, members);
    return group;
}

static void define_locations_group(struct translator *translator, OTF2_Paradigm paradigm)
{
    struct threads *threads = translator->threads;
    uint64_t *members = allocate(translator->locations.count, sizeof *members);
    size_t count = 0;
    free(threads->places);
    threads->places = allocate(translator->locations.count, sizeof *threads->places);
    ARRAY_EACH (location, translator->locations) {
        threads->places[(*location)->id] = count;
        if ((*location)->threads)
            members[count++] = (*location)->id;
    }
    define_group(translator, OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, members, count);
    threads->paradigms_grouped |= 1u << paradigm;
    free(members);
}

OTF2_CommRef threads_add_comm(struct translator *translator, const char *name,
                              OTF2_Paradigm paradigm, struct location *const *members, size_t count)
{
    OTF2_CommRef reference = definition_next(translator, DEFINITION_COMM);
    ARRAY_ADD(translator->threads->comms,
              (struct thread_comm){reference, name, paradigm, members, count});
    return reference;
}

static void define_comm(struct translator *translator, struct thread_comm comm)
{
    if (!(translator->threads->paradigms_grouped & 1u << comm.paradigm))
        define_locations_group(translator, comm.paradigm);
    if (!comm.members) {
        comm.members = translator->locations.items;
        comm.count = translator->locations.count;
    }
    ARRAY(uint64_t) places = {0};
    for (size_t i = 0; i < comm.count; i++)
        if (comm.members[i] && comm.members[i]->threads)
            ARRAY_ADD(places, translator->threads->places[comm.members[i]->id]);
    OTF2_GroupRef group = define_group(translator, OTF2_GROUP_TYPE_COMM_GROUP, comm.paradigm,
                                       places.items, places.count);
    OTF2_GlobalDefWriter_WriteComm(translator->writer, comm.reference,
                                   define_string(translator, comm.name), group, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    free(places.items);
}

void threads_define_comms_before(struct translator *translator, OTF2_CommRef next)
{
    struct threads *threads = translator->threads;
    while (threads && threads->comms_defined < threads->comms.count &&
           threads->comms.items[threads->comms_defined].reference < next)
        define_comm(translator, threads->comms.items[threads->comms_defined++]);
}

void threads_finish(struct translator *translator)
{
    if (!translator->threads)
        return;
    threads_define_comms_before(translator, OTF2_UNDEFINED_COMM);
    lives_finish(translator);
    locks_finish(translator);
    teams_finish(translator);
    user_finish(translator);
    ARRAY_EACH (location, translator->locations) {
        struct location_threads *threads = (*location)->threads;
        if (!threads)
            continue;
        free(threads->scopes.items);
        free(threads->last_sample.items);
        free(threads->first_name);
        free(threads);
    }
    free(translator->threads->comms.items);
    free(translator->threads->places);
    free(translator->threads);
}
