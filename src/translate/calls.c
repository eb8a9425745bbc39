#include "translate/calls.h"

#include "common/trace_names.h"
#include "translate/definitions.h"
#include "translate/metrics.h"
#include "translate/mpi/mpi.h"
#include "translate/symbols.h"

// Beyond these lies a damaged journal, not a program.
enum { DEPTH_MAX = 1 << 20, REGIONS_MAX = 1 << 22 };

static const OTF2_Paradigm paradigms[] = {
    [PARADIGM_MPI] = OTF2_PARADIGM_MPI,           [PARADIGM_PTHREAD] = OTF2_PARADIGM_PTHREAD,
    [PARADIGM_OPENMP] = OTF2_PARADIGM_OPENMP,     [PARADIGM_USER] = OTF2_PARADIGM_USER,
    [PARADIGM_COMPILER] = OTF2_PARADIGM_COMPILER,
};

static const OTF2_RegionRole roles[ROLE_COUNT] = {
    [ROLE_FUNCTION] = OTF2_REGION_ROLE_FUNCTION,
    [ROLE_POINT_TO_POINT] = OTF2_REGION_ROLE_POINT2POINT,
    [ROLE_BARRIER] = OTF2_REGION_ROLE_BARRIER,
    [ROLE_ONE_TO_ALL] = OTF2_REGION_ROLE_COLL_ONE2ALL,
    [ROLE_ALL_TO_ONE] = OTF2_REGION_ROLE_COLL_ALL2ONE,
    [ROLE_ALL_TO_ALL] = OTF2_REGION_ROLE_COLL_ALL2ALL,
    [ROLE_OTHER_COLLECTIVE] = OTF2_REGION_ROLE_COLL_OTHER,
    [ROLE_RMA] = OTF2_REGION_ROLE_RMA,
    [ROLE_FILE_IO] = OTF2_REGION_ROLE_FILE_IO,
    [ROLE_FILE_METADATA] = OTF2_REGION_ROLE_FILE_IO_METADATA,
    [ROLE_WRAPPER] = OTF2_REGION_ROLE_WRAPPER,
    [ROLE_THREAD_CREATE] = OTF2_REGION_ROLE_THREAD_CREATE,
    [ROLE_THREAD_WAIT] = OTF2_REGION_ROLE_THREAD_WAIT,
    [ROLE_PARALLEL] = OTF2_REGION_ROLE_PARALLEL,
    [ROLE_IMPLICIT_BARRIER] = OTF2_REGION_ROLE_IMPLICIT_BARRIER,
    [ROLE_CRITICAL] = OTF2_REGION_ROLE_CRITICAL,
    [ROLE_CRITICAL_BLOCK] = OTF2_REGION_ROLE_CRITICAL_SBLOCK,
    [ROLE_TASK] = OTF2_REGION_ROLE_TASK,
    [ROLE_TASK_CREATE] = OTF2_REGION_ROLE_TASK_CREATE,
    [ROLE_TASK_WAIT] = OTF2_REGION_ROLE_TASK_WAIT,
    [ROLE_LOOP] = OTF2_REGION_ROLE_LOOP,
    [ROLE_CODE] = OTF2_REGION_ROLE_CODE,
};

void calls_define_region(struct translator *translator, const struct record *record)
{
    struct region_record fact;
    record_read(record, 0, &fact, sizeof fact);
    if (fact.region == REGION_HIDDEN || fact.region > REGIONS_MAX ||
        fact.paradigm >= LENGTH_OF(paradigms) || fact.role >= ROLE_COUNT)
        return;
    while (translator->regions.count <= fact.region)
        ARRAY_ADD(translator->regions, OTF2_UNDEFINED_REGION);
    translator->regions.items[fact.region] = define_region(
        translator, &(struct region_definition){.name = record_text(record, sizeof fact),
                                                .role = roles[fact.role],
                                                .paradigm = paradigms[fact.paradigm]});
}

OTF2_RegionRef calls_region(struct translator *translator, uint32_t id)
{
    if (likely(id < translator->regions.count &&
               translator->regions.items[id] != OTF2_UNDEFINED_REGION))
        return translator->regions.items[id];
    if (id == REGION_HIDDEN)
        return OTF2_UNDEFINED_REGION;
    return define_region(translator, &(struct region_definition){.name = "(name lost)"});
}

void call_enter(struct location *location, uint64_t time, OTF2_RegionRef region, uint64_t site)
{
    struct translator *translator = location->translator;
    if (unlikely(location->stack.count == DEPTH_MAX)) {
        mark_partial(translator, "calls were nested more than a million deep");
        location->frames_dropped++;
        return;
    }
    if (translator->paused)
        region = OTF2_UNDEFINED_REGION;
    ARRAY_ADD(location->stack, (struct frame){.region = region});
    if (region == OTF2_UNDEFINED_REGION)
        return;
    time = location_time(location, time);
    if (location->metrics)
        metrics_write(location, time);
    if (site)
        symbols_add_call_site(translator, site);
    OTF2_EvtWriter_Enter(location->writer, translator->attributes, time, region);
}

void call_leave(struct location *location, uint64_t time)
{
    if (unlikely(location->frames_dropped)) {
        location->frames_dropped--;
        return;
    }
    OTF2_RegionRef region = location->stack.count
                                ? location->stack.items[--location->stack.count].region
                                : OTF2_UNDEFINED_REGION;
    if (region == OTF2_UNDEFINED_REGION) {
        OTF2_AttributeList_RemoveAllAttributes(location->translator->attributes);
        return;
    }
    time = location_time(location, time);
    if (location->metrics)
        metrics_write(location, time);
    OTF2_EvtWriter_Leave(location->writer, location->translator->attributes, time, region);
}

static bool innermost_has_operation(const struct location *location)
{
    return location->stack.count && !location->frames_dropped &&
           location->stack.items[location->stack.count - 1].has_operation;
}

void calls_cut_short(struct location *location, uint64_t time)
{
    location->frames_dropped = 0;
    metrics_hold(location);
    while (location->stack.count) {
        if (innermost_has_operation(location))
            mpi_cut_short(location, time);
        add_attribute(location->translator, ATTRIBUTE_CUT_SHORT, OTF2_TYPE_UINT8,
                      (OTF2_AttributeValue){.uint8 = 1});
        call_leave(location, time);
    }
}

void calls_take_enter(struct location *location, const struct record *record)
{
    struct call_head head;
    record_read(record, 0, &head, sizeof head);
    call_enter(location, record->time, calls_region(location->translator, head.region), head.site);
    if (head.operation != OPERATION_NONE && !location->frames_dropped)
        location->stack.items[location->stack.count - 1].has_operation =
            mpi_enter(location, &head, record);
}

void calls_take_leave(struct location *location, const struct record *record)
{
    if (innermost_has_operation(location))
        mpi_leave(location, record);
    if (unlikely(record->kind == RECORD_FAILED && record->words) && !location->frames_dropped)
        add_attribute(location->translator, ATTRIBUTE_ERROR, OTF2_TYPE_INT32,
                      (OTF2_AttributeValue){.int32 = (int32_t)record->payload[0]});
    call_leave(location, record->time);
}

// The polls become one region as long as their time inside MPI, so every tool sums them rightly.
void calls_take_polls(struct location *location, const struct record *record)
{
    struct translator *translator = location->translator;
    struct polls_record polls;
    record_read(record, 0, &polls, sizeof polls);
    OTF2_RegionRef region = calls_region(translator, polls.head.region);
    uint64_t span = polls.last_leave - record->time;
    if (region == OTF2_UNDEFINED_REGION || translator->paused || !polls.calls ||
        polls.last_leave < record->time || location->stack.count == DEPTH_MAX)
        return;
    add_attribute(translator, ATTRIBUTE_CALLS, OTF2_TYPE_UINT64,
                  (OTF2_AttributeValue){.uint64 = polls.calls});
    add_attribute(translator, ATTRIBUTE_SPAN, OTF2_TYPE_UINT64,
                  (OTF2_AttributeValue){.uint64 = span});
    metrics_hold(location);
    call_enter(location, record->time, region, polls.head.site);
    uint32_t skip = WORDS_OF(polls);
    if (location->metrics && record->words > skip)
        metrics_add_polls(location, record->payload + skip, record->words - skip);
    call_leave(location, location->last_time + polls.ticks_inside);
    if (polls.last_leave > translator->identity.fixed.last_tick)
        translator->identity.fixed.last_tick = polls.last_leave;
}
