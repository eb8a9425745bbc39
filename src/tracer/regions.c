#include "tracer/regions.h"

#include "tracer/facts.h"
#include "tracer/filter.h"

static struct region *defined;
static uint32_t last_id;

uint32_t region_define(struct thread *thread, struct region *region)
{
    if (__atomic_load_n(&region->filtered_out, __ATOMIC_RELAXED))
        return REGION_HIDDEN;
    if (!filter_keeps(region)) {
        __atomic_store_n(&region->filtered_out, true, __ATOMIC_RELAXED);
        return REGION_HIDDEN;
    }
    // Two threads may both get here. Translation joins their ids by the name.
    struct region_record record = {__atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED),
                                   region->paradigm, region->role};
    fact_append(thread, RECORD_REGION, &record, sizeof record, region->name);
    journal_set_flag(&tracer.journal, JOURNAL_HAS_CALLS);
    if (__atomic_exchange_n(&region->id, record.region, __ATOMIC_ACQ_REL) == REGION_HIDDEN) {
        region->next_defined = __atomic_load_n(&defined, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(&defined, &region->next_defined, region, true,
                                            __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
        }
    }
    return record.region;
}

void regions_reset_in_child(void)
{
    for (; defined; defined = defined->next_defined)
        defined->id = REGION_HIDDEN;
    last_id = 0;
}
