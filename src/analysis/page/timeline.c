#include "analysis/page/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// An item takes 10 to 20 letters, so that a page with every list full stays under 20 MB.
static const size_t budgets[LISTS] = {
    [LIST_CALLS] = 300000,  [LIST_SUMS] = 800000,     [LIST_MESSAGES] = 80000, [LIST_WAITS] = 60000,
    [LIST_SAMPLES] = 80000, [LIST_COUNTERS] = 120000, [LIST_MARKS] = 10000,    [LIST_PATH] = 20000};

enum { DEEPEST_LANE = 255, MOST_BINS = 1 << 14, MOST_BINS_OF_A_CALL = 4 };

// When a location became idle, and when it paused; 0 if it is not.
struct absence {
    uint64_t since[2];
};

// An item's times count from the start of the selection, to which it is cut.
static inline struct item item_of(const struct timeline *timeline, uint32_t location, uint32_t lane,
                                  uint64_t start, uint64_t end)
{
    uint64_t from = timeline->selection->from;
    start = MAX(start, from);
    return (struct item){start - from, MAX(MIN(end, timeline->selection->to), start) - from,
                         location, .lane = lane};
}

static void sum_call(void *self, const struct item *call)
{
    struct timeline *timeline = self;
    struct items *sums = &timeline->lists[LIST_SUMS];
    while ((call->end - call->start) >> sums->level > MOST_BINS_OF_A_CALL ||
           call->end >> sums->level > MOST_BINS)
        items_widen_bins(sums);
    struct item part = *call;
    part.details[0] = timeline->trace->sites.items[call->details[0]].region;
    do {
        part.end = MIN(call->end, ((part.start >> sums->level) + 1) << sums->level);
        part.details[3] = bits_of((double)(part.end - part.start));
        items_keep_sums(sums, &part);
        part.details[2] = 0;
        part.start = part.end;
    } while (part.start < call->end);
}

static void add_call(struct timeline *timeline, const struct lane *lane, size_t depth,
                     uint32_t site, uint64_t start, uint64_t end, uint64_t calls, uint8_t flags)
{
    if (!is_selected(timeline->selection, lane->location, start, end))
        return;
    struct item call =
        item_of(timeline, lane->location, (uint32_t)MIN(depth, DEEPEST_LANE), start, end);
    call.details[0] = site;
    call.details[1] = depth ? lane->stack.items[depth - 1].region + 1 : 0;
    call.details[2] = calls;
    call.details[3] = flags;
    call.is_vital = flags & LEAVE_CUT_SHORT;
    items_keep_longest(&timeline->lists[LIST_CALLS], &call, sum_call, timeline);
}

static void on_leave(void *self, const struct lane *lane, const struct frame *frame,
                     const struct event *event)
{
    add_call(self, lane, lane->stack.count - 1, frame->site, frame->enter, event->time,
             frame->calls, event->detail);
}

static void set_absent(struct timeline *timeline, const struct lane *lane, bool is_pause,
                       bool is_absent, uint64_t time)
{
    uint64_t *since = &timeline->absences[lane->location].since[is_pause];
    size_t depth = lane->stack.count;
    while (depth && lane->stack.items[depth - 1].enter > *since)
        depth--;
    if (*since && time > *since)
        add_call(timeline, lane, depth, is_pause ? timeline->paused_site : timeline->idle_site,
                 *since, time, 1, 0);
    *since = is_absent ? time : 0;
}

static void on_note(void *self, const struct lane *lane, const struct event *event)
{
    struct timeline *timeline = self;
    if (event->kind == EVENT_RECORDING) {
        set_absent(timeline, lane, true, !event->detail, event->time);
        return;
    }
    if (event->kind != EVENT_SAMPLE && event->kind != EVENT_GAP && event->kind != EVENT_FLUSH) {
        set_absent(timeline, lane, false, lane_is_idle(lane), event->time);
        return;
    }
    uint64_t end = event->kind == EVENT_FLUSH ? event->size : event->time;
    if (!is_selected(timeline->selection, lane->location, event->time, end))
        return;
    struct item item =
        item_of(timeline, lane->location, event->kind == EVENT_GAP, event->time, end);
    item.details[0] = event->subject;
    items_keep_some(&timeline->lists[event->kind == EVENT_SAMPLE ? LIST_SAMPLES : LIST_MARKS],
                    &item);
}

static void on_reading(void *self, const struct lane *lane, const struct reading *reading)
{
    struct timeline *timeline = self;
    uint64_t start = reading->time - reading->ticks;
    if (!is_selected(timeline->selection, lane->location, start, reading->time))
        return;
    struct item item = item_of(timeline, lane->location, reading->counter, start, reading->time);
    item.details[2] = reading->ticks;
    item.details[3] = bits_of(timeline->trace->counters.items[reading->counter].is_total
                                  ? reading->increase * (double)timeline->trace->ticks_per_second
                                  : reading->value * (double)reading->ticks);
    items_keep_sums(&timeline->lists[LIST_COUNTERS], &item);
}

static void on_message(void *self, const struct message *message)
{
    struct timeline *timeline = self;
    const struct location *locations = timeline->trace->locations.items;
    if (!is_selected(timeline->selection, message->sender, message->sent,
                     MAX(message->sent, message->received)) ||
        !timeline->selection->has_location[message->receiver])
        return;
    struct traffic *cell =
        &timeline
             ->matrix[timeline->group_of[locations[message->sender].process] * timeline->groups +
                      timeline->group_of[locations[message->receiver].process]];
    cell->messages++;
    cell->bytes += message->bytes;
    // An arrow that is cut would point the wrong way.
    if (message->sent < timeline->selection->from || message->received > timeline->selection->to)
        return;
    struct item item =
        item_of(timeline, message->sender, message->communicator, message->sent, message->received);
    item.details[0] = message->receiver;
    item.details[1] = message->send_site + 1;
    item.details[2] = message->tag;
    item.details[3] = message->bytes;
    items_keep_some(&timeline->lists[LIST_MESSAGES], &item);
}

static void on_wait(void *self, const struct wait *wait)
{
    struct timeline *timeline = self;
    if (!is_waiting(timeline->trace, wait) ||
        !is_selected(timeline->selection, wait->waiter.location, wait->waiter.time,
                     wait->cause.time))
        return;
    struct item item =
        item_of(timeline, wait->waiter.location, wait->kind, wait->waiter.time, wait->cause.time);
    item.details[0] = wait->cause.location;
    item.details[1] = wait->cause.site + 1;
    items_keep_longest(&timeline->lists[LIST_WAITS], &item, NULL, NULL);
}

static void on_stretch(void *self, const struct stretch *stretch)
{
    struct timeline *timeline = self;
    struct item item = item_of(timeline, stretch->location, 0, stretch->from, stretch->to);
    if (is_selected(timeline->selection, stretch->location, stretch->from, stretch->to))
        items_keep_longest(&timeline->lists[LIST_PATH], &item, NULL, NULL);
}

static uint32_t make_up_site(struct trace *trace, const char *name)
{
    ARRAY_ADD(trace->regions, (struct region){name, "", .plain_site = NONE});
    return trace_site(trace, (uint32_t)trace->regions.count - 1, NONE);
}

static void group_ranks(struct timeline *timeline)
{
    struct trace *trace = timeline->trace;
    uint32_t ranks = 0;
    timeline->group_of = allocate(trace->processes.count, sizeof *timeline->group_of);
    for (size_t i = 0; i < trace->locations.count; i++) {
        const struct location *location = &trace->locations.items[trace->order[i]];
        if (location->thread == 0 && timeline->selection->has_location[trace->order[i]])
            timeline->group_of[location->process] = ranks++;
    }
    timeline->ranks_per_group = MAX(howmany(ranks, MATRIX_SIDE), 1);
    timeline->groups = howmany(ranks, timeline->ranks_per_group);
    for (size_t i = 0; i < trace->processes.count; i++)
        timeline->group_of[i] /= timeline->ranks_per_group;
    timeline->matrix = allocate(timeline->groups * timeline->groups, sizeof *timeline->matrix);
}

struct timeline *timeline_new(struct trace *trace, const struct selection *selection)
{
    struct timeline *timeline = allocate(1, sizeof *timeline);
    timeline->trace = trace;
    timeline->selection = selection;
    timeline->absences = allocate(trace->locations.count, sizeof *timeline->absences);
    timeline->idle_site = make_up_site(trace, "idle");
    timeline->paused_site = make_up_site(trace, "not recorded");
    for (int list = 0; list < LISTS; list++)
        timeline->lists[list].budget = budgets[list];
    group_ranks(timeline);
    return timeline;
}

struct observer timeline_observer(struct timeline *timeline)
{
    return (struct observer){timeline,        .leave = on_leave,     .reading = on_reading,
                             .note = on_note, .message = on_message, .wait = on_wait};
}

void timeline_finish(struct timeline *timeline, struct profile *profile)
{
    for (uint32_t i = 0; i < timeline->trace->locations.count; i++)
        for (int is_pause = 0; is_pause < 2; is_pause++)
            set_absent(timeline, &(struct lane){.location = i}, is_pause, false,
                       timeline->trace->locations.items[i].last_time);
    profile_walk_path(profile, on_stretch, timeline);
    struct items *sums = &timeline->lists[LIST_SUMS];
    ARRAY_EACH (sum, sums->list) {
        sum->start = (sum->end - (sum->end > 0)) >> sums->level;
        sum->end = sum->start + 1;
        sum->details[3] = (uint64_t)double_of(sum->details[3]);
    }
    ARRAY_EACH (point, timeline->lists[LIST_COUNTERS].list) {
        double mean = double_of(point->details[3]) / (double)MAX(point->details[2], 1);
        float value = fabs(mean) < 1e38 ? (float)mean : 0;
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        point->details[0] = bits;
    }
}

void timeline_free(struct timeline *timeline)
{
    for (int list = 0; list < LISTS; list++)
        items_free(&timeline->lists[list]);
    free(timeline->absences);
    free(timeline->group_of);
    free(timeline->matrix);
    free(timeline);
}
