#include "tracer/filter.h"

#include "common/filter.h"
#include "common/thread_records.h"
#include "tracer/facts.h"

#include <stdio.h>

static struct filter the_filter(void)
{
    return (struct filter){tracer.settings.of[SETTING_INCLUDE].text,
                           tracer.settings.of[SETTING_EXCLUDE].text};
}

bool filter_keeps(const struct region *region)
{
    return filter_keeps_name(the_filter(), region->paradigm, region->family, region->name);
}

// A list may be longer than a record, so it goes in pieces that say where they belong.
static void record_list(struct thread *thread, enum filter_list list, struct span text)
{
    char piece[FILTER_PIECE_BYTES + 1];
    for (size_t at = 0; at < text.length; at += FILTER_PIECE_BYTES) {
        struct filter_record record = {list, (uint32_t)at};
        snprintf(piece, sizeof piece, "%.*s", FILTER_PIECE_BYTES, text.start + at);
        fact_append(thread, RECORD_FILTER, &record, sizeof record, piece);
    }
}

bool filter_hand_on(struct thread *thread)
{
    struct filter filter = the_filter();
    if (!filter_may_keep(filter, PARADIGM_COMPILER))
        return false;
    record_list(thread, FILTER_INCLUDE, filter.include);
    record_list(thread, FILTER_EXCLUDE, filter.exclude);
    return true;
}
