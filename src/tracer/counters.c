#include "tracer/counters.h"

#include "api/counter_turns.h"
#include "tracer/counter_host.h"
#include "tracer/facts.h"
#include "tracer/probe.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    // A read that took longer was interrupted, so the time of its values is not known.
    READ_NS_MAX = 4000,
    // Too short for a program to close our descriptors and open enough files to reach them.
    UNCHECKED_NS = 50000,
};

// The program's latest request for a set: its count << REQUEST_SHIFT | the set.
enum { REQUEST_SHIFT = 16 };

static struct hwc_plan *plan, *sample_plan;
static size_t largest_set, sets_in_use;
static uint64_t life_ticks, read_ticks_max, unchecked_ticks, turn_ticks;
static double ns_per_tick;
static unsigned request;
// While all problems can be told before the job stops for any.
static PRELOADED_THREAD_LOCAL bool stop_is_deferred;
static bool must_stop;

static uint64_t setting(enum setting which)
{
    return tracer.settings.of[which].number;
}

// The kernel's ids come round again, and PAPI must never see one on two threads.
static unsigned long thread_id(void)
{
    static unsigned long issued;
    static PRELOADED_THREAD_LOCAL unsigned long own;
    if (!own)
        own = __atomic_add_fetch(&issued, 1, __ATOMIC_RELAXED);
    return own;
}

static void report(enum hwc_error kind __attribute__((unused)), const char *message)
{
    bool is_fatal = setting(SETTING_COUNTER_ERRORS) == COUNTER_ERRORS_FATAL;
    diagnose("%s%s", message, is_fatal ? ". The job stops: RANKTRACE_COUNTER_ERRORS is fatal" : "");
    if (is_fatal && stop_is_deferred)
        must_stop = true;
    else if (is_fatal)
        _exit(EXIT_FAILURE);
}

static uint64_t ticks_for(uint64_t nanoseconds)
{
    double ticks = (double)nanoseconds / ns_per_tick;
    return ticks < 0x1p62 ? (uint64_t)ticks : UINT64_C(1) << 62;
}

static void after_fork_in_parent(void)
{
    hwc_after_fork(false);
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;
    hwc_after_fork(true);
    errno = saved_errno;
}

static void make_plans(void)
{
    struct span list = hwc_list_from(&tracer.settings);
    struct span sampled = tracer.settings.of[SETTING_SAMPLE_COUNTER].text;
    if (!list.length && !sampled.length)
        return;
    struct clock_sample start = clock_take_sample(tracer.clock);
    struct hwc_options options = hwc_options_from(&tracer.settings);
    options.thread_id = thread_id;
    options.report = report;
    pthread_atfork(hwc_before_fork, after_fork_in_parent, after_fork_in_child);
    stop_is_deferred = true;
    plan = hwc_plan_create(list, &options);
    if (sampled.length)
        sample_plan = hwc_plan_create(sampled, &options);
    stop_is_deferred = false;
    if (must_stop)
        _exit(EXIT_FAILURE);
    if (!plan)
        return;
    for (const struct hwc_set *set = plan->sets; set < plan->sets + plan->set_count; set++) {
        largest_set = set->count > largest_set ? set->count : largest_set;
        sets_in_use += set->count > 0;
    }
    counter_journal_start(start, plan->set_count);
    ns_per_tick = 1e9 / (double)counter_ticks_per_second();
    life_ticks = ticks_for(COUNTS_LIFE_NS);
    read_ticks_max = ticks_for(READ_NS_MAX);
    unchecked_ticks = ticks_for(UNCHECKED_NS);
    turn_ticks = sets_in_use > 1 ? ticks_for(setting(SETTING_COUNTER_TURN)) : 0;
}

void counters_start_process(void)
{
    // The child of a fork keeps its parent's plans.
    if (!plan)
        make_plans();
    if (plan)
        host_counters_start(plan, false);
}

void counters_start_rank(struct thread *thread)
{
    if (!plan)
        return;
    counters_exclude(thread, true);
    host_counters_start(plan, true);
    counters_exclude(thread, false);
}

void counters_end_process(void)
{
    if (!plan)
        return;
    host_counters_stop();
    // Neither a rank that is leaving the trace early, nor a shell that only starts the program, is
    // expected to have registered its events.
    if (this_thread->state != THREAD_UNTRACED ||
        (!hwc_has_seen_sde() && !(tracer.journal.header->flags & JOURNAL_HAS_CALLS)))
        return;
    stop_is_deferred = true;
    hwc_plan_report_unregistered(plan);
    if (must_stop) {
        fflush(NULL);
        _exit(EXIT_FAILURE);
    }
}

void counters_reset_in_child(void)
{
    counter_journal_reset_in_child();
    host_counters_reset_in_child();
}

ALWAYS_INLINE void read_values(struct thread_counters *counters, uint64_t now)
{
    if (unlikely(now - counters->read_at > unchecked_ticks))
        hwc_check_descriptors(counters->hwc);
    counters->read_at = now;
    counters->journal_holds_until = counters->values_hold_until = 0;
    if (!counters->may_skip) {
        hwc_read(counters->hwc);
        return;
    }
    counters->mark = hwc_watch_mark(counters->watch);
    uint64_t before = ticks_now();
    hwc_read(counters->hwc);
    uint64_t took = ticks_now() - before;
    counters->read_at = before + took / 2;
    if (took < read_ticks_max)
        counters->values_hold_until =
            before + life_ticks < counters->turn_ends ? before + life_ticks : counters->turn_ends;
}

// Returns the time of the record.
ALWAYS_INLINE uint64_t append(struct thread *thread, uint64_t now, uint16_t flags)
{
    struct thread_counters *counters = thread->counters;
    if (unlikely(counters->shape.version != counters->hwc->shape)) {
        counters_exclude(thread, true);
        shape_update(&counters->shape, counters->hwc, false);
        counters_exclude(thread, false);
        now = counters->kept_at = ticks_now();
    }
    if (counters->values_hold_until) {
        flags |= COUNTS_LAST;
        now = now > counters->read_at ? now : counters->read_at;
    }
    // Set first, because a flush on the way must undo it.
    counters->journal_holds_until = counters->values_hold_until;
    counts_append(&thread->lane, now, &counters->shape, counters->hwc, flags, counters->read_at);
    return now;
}

static void begin_turn(struct thread *thread, size_t set, uint16_t flags)
{
    struct thread_counters *counters = thread->counters;
    hwc_select(counters->hwc, set);
    hwc_start(counters->hwc);
    shape_update(&counters->shape, counters->hwc, false);
    hwc_discard(counters->hwc);
    counters->may_skip = counters->watch && hwc_set_is_predictable(&plan->sets[set]);
    counters->values_hold_until = 0;
    counters->read_at = ticks_now();
    counters->turn_ends = turn_ticks ? counters->read_at + turn_ticks : UINT64_MAX;
    append(thread, counters->read_at, flags | COUNTS_STAND_ALONE);
}

static size_t set_in_use_from(size_t set)
{
    while (!plan->sets[set % plan->set_count].count)
        set++;
    return set % plan->set_count;
}

static size_t set_of(unsigned asked)
{
    return asked & ((1u << REQUEST_SHIFT) - 1);
}

// Returns the time after it.
NEVER_INLINE uint64_t change_turn(struct thread *thread, uint64_t now)
{
    struct thread_counters *counters = thread->counters;
    unsigned asked = __atomic_load_n(&request, __ATOMIC_RELAXED);
    size_t set =
        asked != counters->request ? set_of(asked) : set_in_use_from(counters->hwc->set + 1);
    counters->request = asked;
    if (set == counters->hwc->set) {
        counters->turn_ends = turn_ticks ? now + turn_ticks : UINT64_MAX;
        return now;
    }
    read_values(counters, now);
    append(thread, now, COUNTS_STAND_ALONE);
    begin_turn(thread, set, 0);
    return counters->kept_at = ticks_now();
}

uint64_t counters_read_and_record(struct thread *thread, uint64_t now)
{
    struct thread_counters *counters = thread->counters;
    int saved_errno = errno;
    if (unlikely(now >= counters->turn_ends ||
                 counters->request != __atomic_load_n(&request, __ATOMIC_RELAXED)))
        now = change_turn(thread, now);
    bool is_kept = counters->kept_at == now;
    if (!counters_are_known(counters, now, counters->values_hold_until))
        read_values(counters, now);
    now = append(thread, now, 0);
    if (is_kept)
        counters->kept_at = now;
    errno = saved_errno;
    return now;
}

static void around_flush(struct journal_lane *lane, bool before)
{
    // Once the kernel has written a page of the window to disk, storing to it faults again.
    if (!before)
        lane_prefault(lane);
    counters_exclude((void *)((char *)lane - offsetof(struct thread, lane)), before);
}

void counters_start_thread(struct thread *thread)
{
    if (!plan || !sets_in_use)
        return;
    struct thread_counters *counters =
        calloc(1, sizeof *counters + largest_set * sizeof *counters->before);
    if (!counters)
        report(HWC_NO_RESOURCES, "cannot count on a thread: there is no memory left");
    if (!counters || !(counters->hwc = hwc_open(plan->sets, plan->set_count, &plan->options))) {
        free(counters);
        return;
    }
    lane_prefault(&thread->lane);
    if (setting(SETTING_COUNTER_READS) == COUNTER_READS_NEEDED)
        counters->watch = hwc_watch_open(plan);
    if (counters->watch)
        counters->mark = hwc_watch_mark(counters->watch);
    thread->counters = counters;
    thread->lane.around_flush = around_flush;
    counters->request = __atomic_load_n(&request, __ATOMIC_RELAXED);
    begin_turn(thread, counters->request ? set_of(counters->request) : set_in_use_from(0),
               COUNTS_BEGIN);
}

void counters_end_thread(struct thread *thread)
{
    struct thread_counters *counters = thread->counters;
    if (thread->location == 0)
        host_counters_note_main_ended();
    if (!counters)
        return;
    uint64_t now = ticks_now();
    read_values(counters, now);
    counters->values_hold_until = 0;
    append(thread, now, COUNTS_STAND_ALONE);
    thread->counters = NULL;
    thread->lane.around_flush = NULL;
    hwc_watch_close(counters->watch);
    hwc_close(counters->hwc);
    free(counters);
}

uint32_t counters_sum_words(const struct thread *thread)
{
    return thread->counters->shape.words;
}

// What a counter stood at, at a time for which its value is known.
static union hwc_value value_at(const struct thread_counters *counters, size_t index, uint64_t time)
{
    const struct hwc_counter *counter = &counters->hwc->of[index];
    union hwc_value value = counter->value;
    if (counters->values_hold_until && counter->event->motion == HWC_FOLLOWS_TIME)
        value.integer += (int64_t)((double)(int64_t)(time - counters->read_at) * ns_per_tick);
    return value;
}

bool counters_add_poll(struct thread *thread, uint64_t entered, uint64_t now, uint64_t *sums)
{
    struct thread_counters *counters = thread->counters;
    const struct hwc_counters *hwc = counters->hwc;
    if (counters->kept_at == entered)
        return false;
    for (size_t i = 0; i < hwc->count; i++)
        counters->before[i] = value_at(counters, i, entered);
    if (!counters_are_known(counters, now, counters->values_hold_until)) {
        int saved_errno = errno;
        read_values(counters, now);
        errno = saved_errno;
    }
    if (counters->shape.version != hwc->shape || !counters->shape.words)
        return counters->shape.version == hwc->shape;
    for (size_t i = 0; i < hwc->count; i++) {
        if (!hwc->of[i].is_live)
            continue;
        union hwc_value sum = {.bits = *sums}, after = value_at(counters, i, now);
        if (hwc->of[i].event->type == HWC_DOUBLE)
            sum.real += after.real - counters->before[i].real;
        else if (after.integer > counters->before[i].integer)
            sum.integer += after.integer - counters->before[i].integer;
        *sums++ = sum.bits;
    }
    counters_taken_back(thread);
    return true;
}

void counters_exclude(struct thread *thread, bool begin)
{
    struct thread_counters *counters = thread->counters;
    if (!counters || (begin ? counters->exclusions++ : --counters->exclusions))
        return;
    int saved_errno = errno;
    if (begin)
        read_values(counters, ticks_now());
    else
        hwc_discard(counters->hwc);
    counters->journal_holds_until = counters->values_hold_until = 0;
    errno = saved_errno;
}

struct hwc_alarm *counters_start_alarm(int signal)
{
    uint64_t period = setting(SETTING_SAMPLE_PERIOD);
    return sample_plan && period ? hwc_alarm_start(sample_plan, period, signal) : NULL;
}

bool ranktrace_tracer_counter_set(int set)
{
    if (!plan || !sets_in_use)
        return true;
    if (set < 0 || (size_t)set >= plan->set_count)
        return false;
    unsigned count = __atomic_load_n(&request, __ATOMIC_RELAXED) >> REQUEST_SHIFT;
    __atomic_store_n(&request, (count % UINT16_MAX + 1) << REQUEST_SHIFT | (unsigned)set,
                     __ATOMIC_RELAXED);
    struct thread *thread = probe_begin();
    if (!thread)
        return true;
    int saved_errno = errno;
    if (thread->counters && thread->counters->request != request)
        change_turn(thread, ticks_now());
    errno = saved_errno;
    probe_end(thread);
    return true;
}
