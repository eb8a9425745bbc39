// Collects what a page draws. Long calls are kept as they are, and the time of the rest is summed
// in bins, so that every total stays exact.
#pragma once

#include "analysis/page/items.h"
#include "analysis/profile/profile.h"
#include "analysis/selection.h"

// The lane and the details of each list's items. A reference that may be NONE is stored plus 1.
enum list {
    LIST_CALLS,    // depth; site, enclosing region + 1, calls, LEAVE_ flags
    LIST_SUMS,     // depth; region, enclosing region + 1, calls, ticks. Times are in bins
    LIST_MESSAGES, // communicator; receiver, site + 1, tag, bytes
    LIST_WAITS,    // kind; causing location, its site + 1
    LIST_SAMPLES,  // 0; context
    LIST_COUNTERS, // counter; the bits of a float: the value, or for a total its rate per second
    LIST_MARKS,    // 0 for a flush, 1 for a gap; the gap's reason
    LIST_PATH,     // 0
    LISTS
};

enum { MATRIX_SIDE = 128 };

struct timeline {
    struct trace *trace;
    const struct selection *selection;
    struct items lists[LISTS];
    struct absence *absences;        // by location
    uint32_t idle_site, paused_site; // made up, for times when a thread has no calls to show
    // Messages between groups of the selected ranks.
    uint32_t *group_of; // by process
    uint32_t groups, ranks_per_group;
    struct traffic *matrix;
};

struct timeline *timeline_new(struct trace *trace, const struct selection *selection);
struct observer timeline_observer(struct timeline *timeline);
// After the pass: adds the critical path, and gives the lists their final form.
void timeline_finish(struct timeline *timeline, struct profile *profile);
void timeline_free(struct timeline *timeline);
