// Raw readings to totals and gauges.
#include "hwc/lock.h"
#include "hwc/papi_library.h"
#include "hwc/source.h"

#include <stdlib.h>

struct turn {
    struct hwc_counter *counters;
    size_t count;
    struct group *groups;
    size_t group_count;
    struct hwc_counter **by_group; // the counters again, in the order of the groups' events
};

enum purpose { TO_COUNT, TO_DISCARD, TO_BEGIN };

static bool turn_create(struct turn *turn, const struct hwc_set *set,
                        const struct hwc_options *options)
{
    *turn = (struct turn){.counters = calloc(set->count + 1, sizeof *turn->counters),
                          .count = set->count,
                          .groups = calloc(set->count + 1, sizeof *turn->groups),
                          .by_group = calloc(set->count + 1, sizeof(struct hwc_counter *))};
    if (!turn->counters || !turn->groups || !turn->by_group)
        return false;
    size_t placed = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (turn->counters[i].event)
            continue;
        if (!group_create(&turn->groups[turn->group_count++], set->events + i, set->count - i,
                          options))
            return false;
        for (size_t j = i; j < set->count; j++) {
            if (group_belongs(set->events[i], set->events[j])) {
                turn->counters[j].event = set->events[j];
                turn->by_group[placed++] = &turn->counters[j];
            }
        }
    }
    return true;
}

static void give_up(struct hwc_counters *counters, struct group *group,
                    const struct problem *problem)
{
    char names[CAUSE_BYTES] = "";
    for (size_t i = 0; i < counters->count; i++) {
        if (group_belongs(group->events[0], counters->of[i].event)) {
            names_add(names, counters->of[i].event->name);
            counters->of[i].is_live = false;
        }
    }
    counters->shape++;
    group->has_failed = true;
    group_close(group);
    problem_report(counters->options, names, problem);
}

struct hwc_counters *hwc_open(const struct hwc_set *sets, size_t count,
                              const struct hwc_options *options)
{
    struct hwc_counters *counters = calloc(1, sizeof *counters);
    bool whole = counters && (counters->turns = calloc(count, sizeof *counters->turns));
    for (size_t i = 0; whole && i < count; i++)
        whole = turn_create(&counters->turns[counters->turn_count++], &sets[i], options);
    if (!whole) {
        problem_report_no_memory(options);
        hwc_close(counters);
        return NULL;
    }
    counters->options = options;
    // All sets open now: a later probe may be inside the program's own malloc.
    for (size_t i = 0; i < count; i++) {
        struct problem problem;
        hwc_select(counters, i);
        for (size_t j = 0; j < counters->turns[i].group_count; j++)
            if (!group_open(&counters->turns[i].groups[j], &problem))
                give_up(counters, &counters->turns[i].groups[j], &problem);
    }
    hwc_select(counters, 0);
    return counters;
}

void hwc_close(struct hwc_counters *counters)
{
    if (!counters)
        return;
    for (size_t i = 0; i < counters->turn_count; i++) {
        struct turn *turn = &counters->turns[i];
        for (size_t j = 0; j < turn->group_count; j++)
            group_destroy(&turn->groups[j]);
        free(turn->counters);
        free(turn->groups);
        free(turn->by_group);
    }
    free(counters->turns);
    free(counters);
}

static __attribute__((noinline)) void note_fall(struct hwc_counters *counters,
                                                struct hwc_counter *counter)
{
    if (counter->has_fallen)
        return;
    counter->has_fallen = true;
    struct problem problem;
    fail(&problem, HWC_READ_FAILED,
         "this total fell, and only its rises are counted; if it is a level, name it as %s/gauge",
         counter->event->name);
    problem_report(counters->options, counter->event->name, &problem);
}

static void advance_real(struct hwc_counters *counters, struct hwc_counter *counter, double raw)
{
    // Adding up differences would pile up rounding errors.
    if (raw - counter->offset.real >= counter->value.real) {
        counter->value.real = raw - counter->offset.real;
    } else if (raw < counter->last_raw.real) {
        counter->offset.real = raw - counter->value.real;
        note_fall(counters, counter);
    }
    counter->last_raw.real = raw;
}

static void advance_integer(struct hwc_counters *counters, struct hwc_counter *counter,
                            uint64_t raw)
{
    const struct hwc_event *event = counter->event;
    if (event->starts_absolute && !counter->has_moved) {
        if (raw == counter->last_raw.bits)
            return;
        counter->has_moved = true;
        counter->last_raw.bits = 0;
    }
    int64_t step = (int64_t)(raw - counter->last_raw.bits);
    if (step < 0 && event->is_estimate)
        return; // the total waits until the estimate has caught up
    if (step < 0 && event->wrap)
        step += (int64_t)event->wrap;
    else if (step < INT32_MIN && step >= -(INT64_C(1) << 32))
        step += INT64_C(1) << 32;
    if (step >= 0)
        counter->value.bits += (uint64_t)step;
    else
        note_fall(counters, counter);
    counter->last_raw.bits = raw;
}

// Makes RAW stand for the total as it is now.
static void rebase(struct hwc_counter *counter, union hwc_value raw)
{
    if (counter->event->type == HWC_DOUBLE)
        counter->offset.real = raw.real - counter->value.real;
    counter->last_raw = raw;
}

static void take(struct hwc_counters *counters, struct hwc_counter *counter,
                 const struct reading *reading, enum purpose purpose)
{
    const struct hwc_event *event = counter->event;
    if (counter->is_live == reading->is_absent) {
        counter->is_live = !reading->is_absent;
        counters->shape++;
        if (counter->is_live)
            rebase(counter, (union hwc_value){0});
    }
    if (reading->is_absent)
        return;
    if (event->is_gauge) {
        counter->value = reading->raw;
    } else if (purpose == TO_BEGIN) {
        counter->has_moved = false;
        rebase(counter, reading->raw);
    } else if (purpose == TO_DISCARD && event->source->counts_our_work && !event->is_host) {
        if (!event->is_estimate || reading->raw.integer > counter->last_raw.integer)
            rebase(counter, reading->raw);
    } else if (event->type == HWC_DOUBLE) {
        advance_real(counters, counter, reading->raw.real);
    } else {
        advance_integer(counters, counter, reading->raw.bits);
    }
}

static bool is_usable(struct group *group, struct problem *problem)
{
    return group_has_its_descriptors(group) ||
           fail(problem, HWC_READ_FAILED,
                "the program took over their descriptors; the os:: counters need none");
}

static void read_groups(struct hwc_counters *counters, enum purpose purpose)
{
    struct turn *turn = &counters->turns[counters->set];
    struct hwc_counter **next = turn->by_group;
    struct problem problem;
    for (struct group *group = turn->groups;
         counters->is_running && group < turn->groups + turn->group_count; next += group++->count) {
        if (group->has_failed)
            continue;
        if (!is_usable(group, &problem) || !group_read(group, &problem)) {
            give_up(counters, group, &problem);
            continue;
        }
        for (size_t i = 0; i < group->count; i++)
            take(counters, next[i], &group->readings[i], purpose);
    }
}

void hwc_read(struct hwc_counters *counters)
{
    read_groups(counters, TO_COUNT);
}

void hwc_discard(struct hwc_counters *counters)
{
    read_groups(counters, TO_DISCARD);
}

static void set_running(struct hwc_counters *counters, bool running)
{
    struct turn *turn = &counters->turns[counters->set];
    struct problem problem;
    for (struct group *group = turn->groups; group < turn->groups + turn->group_count; group++) {
        if (!group->has_failed &&
            !(is_usable(group, &problem) && group_run(group, running, &problem)))
            give_up(counters, group, &problem);
    }
    counters->is_running = running;
}

void hwc_start(struct hwc_counters *counters)
{
    if (counters->is_running)
        return;
    hwc_check_descriptors(counters);
    for (size_t i = 0; i < counters->count; i++)
        counters->of[i].was_started = true;
    set_running(counters, true);
    // The first reading faults in the code and the buffers that the second finds ready.
    read_groups(counters, TO_BEGIN);
    read_groups(counters, TO_BEGIN);
}

void hwc_stop(struct hwc_counters *counters)
{
    if (counters->is_running)
        set_running(counters, false);
}

void hwc_select(struct hwc_counters *counters, size_t set)
{
    bool was_running = counters->is_running;
    hwc_stop(counters);
    counters->set = set;
    counters->of = counters->turns[set].counters;
    counters->count = counters->turns[set].count;
    counters->shape++;
    if (was_running)
        hwc_start(counters);
}

void hwc_zero(struct hwc_counters *counters)
{
    for (struct hwc_counter *counter = counters->of; counter < counters->of + counters->count;
         counter++) {
        if (!counter->event->is_gauge) {
            counter->value.bits = 0;
            rebase(counter, counter->last_raw);
        }
    }
}

void hwc_write(struct hwc_counters *counters, size_t index, union hwc_value value)
{
    const struct hwc_event *event = counters->of[index].event;
    struct group *group = counters->turns[counters->set].groups;
    while (!group_belongs(group->events[0], event))
        group++;
    size_t place = 0;
    while (group->events[place] != event)
        place++;
    struct problem problem;
    if (!event->is_gauge || !group->source->write || !counters->of[index].is_live)
        fail(&problem, HWC_UNSUPPORTED, "only a level, such as a power limit, can be written");
    else if (group->source->write(group, place, value, &problem))
        return;
    problem_report(counters->options, event->name, &problem);
}

void hwc_check_descriptors(struct hwc_counters *counters)
{
    struct turn *turn = &counters->turns[counters->set];
    for (struct group *group = turn->groups; group < turn->groups + turn->group_count; group++)
        if (group->descriptor_count)
            descriptor_check(group->descriptors[0]);
}

void hwc_before_fork(void)
{
    papi_before_fork();
    hwc_lock(&sde_lock);
}

void hwc_after_fork(bool is_child)
{
    if (is_child)
        descriptors_close_all();
    hwc_unlock(&sde_lock);
    papi_after_fork(is_child);
}
