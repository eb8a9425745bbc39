// One timeline for all hosts. Each clock is placed by its wall clock, and then moved and stretched
// until no message arrives before it was sent.
#include "merge/job.h"

#include "merge/clock_fit.h"
#include "merge/clock_map.h"
#include "merge/team.h"

#include <math.h>
#include <stdlib.h>
#include <uthash.h>

struct clock_entry {
    uint64_t key;
    uint32_t number;
    const struct process *earliest, *longest;
    UT_hash_handle hh;
};

static uint64_t sampled_ticks(const struct process *process)
{
    return process->last_sample.ticks - process->first_sample.ticks;
}

// The wall clock is read only once, so that it does no harm if it is set during the run.
static void calibrate(struct host_clock *clock, const struct clock_entry *entry)
{
    const struct process *longest = entry->longest;
    clock->ticks_per_second = clock_ticks_per_second((enum clock_kind)longest->who.clock_kind,
                                                     longest->first_sample, longest->last_sample);
    struct clock_sample sample = entry->earliest->first_sample;
    double lead = (double)(int64_t)(sample.ticks - clock->first_tick) * tick_ns(clock);
    clock->wall_ns = sample.wall_ns - (uint64_t)llround(lead);
}

static void list_clocks(struct job *job)
{
    struct clock_entry *entries = allocate(job->stamp.processes, sizeof *entries), *by_key = NULL;
    ARRAY_EACH (process, job->processes) {
        if (!process->is_present)
            continue;
        struct clock_entry *entry;
        HASH_FIND(hh, by_key, &process->who.clock_key, sizeof entry->key, entry);
        if (!entry) {
            entry = &entries[job->clocks.count];
            *entry = (struct clock_entry){process->who.clock_key, (uint32_t)job->clocks.count,
                                          .earliest = process, .longest = process};
            HASH_ADD(hh, by_key, key, sizeof entry->key, entry);
            ARRAY_ADD(job->clocks, (struct host_clock){.first_tick = UINT64_MAX});
        }
        process->clock = entry->number;
        struct host_clock *clock = &job->clocks.items[entry->number];
        if (process->first_tick < clock->first_tick) {
            clock->first_tick = process->first_tick;
            entry->earliest = process;
        }
        if (process->last_tick > clock->last_tick)
            clock->last_tick = process->last_tick;
        if (sampled_ticks(process) > sampled_ticks(entry->longest))
            entry->longest = process;
    }
    for (size_t i = 0; i < job->clocks.count; i++)
        calibrate(&job->clocks.items[i], &entries[i]);
    HASH_CLEAR(hh, by_key);
    free(entries);
}

// The tick of the trace's clock, counted from that clock's first, at one knot of a clock.
static int64_t knot_in_trace(const struct job *job, const struct clock_fit *fit, size_t number,
                             size_t knot)
{
    const struct host_clock *clock = &job->clocks.items[number];
    uint64_t elapsed = knot * segment_ticks(clock, fit->segments);
    if (number == 0)
        return (int64_t)elapsed;
    double ns = (double)elapsed * tick_ns(clock) + fit->shifts[number * (fit->segments + 1) + knot];
    return llround(ns / tick_ns(job->clocks.items));
}

static void store_offsets(struct job *job, const struct clock_fit *fit)
{
    const struct host_clock *own = job->clocks.items;
    int64_t start = 0, end = 0;
    for (size_t number = 0; number < job->clocks.count; number++) {
        int64_t first = knot_in_trace(job, fit, number, 0);
        int64_t last = knot_in_trace(job, fit, number, fit->segments);
        start = first < start ? first : start;
        end = last > end ? last : end;
    }
    // A host may have begun before the trace's clock was at zero.
    uint64_t origin = own->first_tick < (uint64_t)-start ? (uint64_t)-start : own->first_tick;
    for (size_t number = origin == own->first_tick; number < job->clocks.count; number++) {
        struct host_clock *clock = &job->clocks.items[number];
        for (size_t knot = 0; knot <= fit->segments; knot++) {
            uint64_t tick = clock->first_tick + knot * segment_ticks(clock, fit->segments);
            uint64_t in_trace = origin + (uint64_t)knot_in_trace(job, fit, number, knot);
            ARRAY_ADD(clock->offsets, (struct clock_offset){tick, (int64_t)(in_trace - tick)});
        }
    }
    job->timeline =
        (struct timeline){.ticks_per_second = own->ticks_per_second,
                          .first_tick = origin + (uint64_t)start,
                          .length = (uint64_t)(end - start),
                          .wall_ns = own->wall_ns + (uint64_t)llround((double)start * tick_ns(own)),
                          .unproven_clocks = fit->unproven_clocks,
                          .uncertainty_ns = fit->uncertainty_ns,
                          .disorder_ns = fmax(0, -fit->least_slack_ns)};
}

struct evidence {
    struct job *job;
    struct bounds *bounds;
};

static void ask(void *context, size_t item, struct packet *question)
{
    const struct job *job = ((struct evidence *)context)->job;
    const struct process *process = &job->processes.items[item];
    if (!process->is_present || *job->problem)
        return;
    packet_put_number(question, item);
    packet_put(question, process->routes.bytes, process->routes.length);
    packet_put_text(question, process->name);
    packet_put_number(question, process->locations);
}

static void hear(void *context, size_t item, struct packet answer)
{
    struct evidence *evidence = context;
    const char *problem = packet_take_text(&answer);
    if (*problem) {
        job_fail(evidence->job, "%s, while matching the messages of %s", problem,
                 evidence->job->processes.items[item].name);
        return;
    }
    size_t count;
    const struct bound *bounds = packet_take(&answer, sizeof *bounds, &count);
    for (size_t i = 0; i < count; i++)
        bounds_add(evidence->bounds, bounds[i]);
}

static bool do_for_all(struct evidence evidence, task_function *task, const char *label,
                       size_t segments)
{
    struct work work = {
        task, label,    evidence.job->processes.count, clock_map_write(evidence.job, segments), ask,
        hear, &evidence};
    team_do(&work);
    free(work.shared.bytes);
    return !*evidence.job->problem;
}

static bool match_messages(void *job, size_t segments, struct bounds *bounds)
{
    return do_for_all((struct evidence){job, bounds}, match_times_task, "matching", segments);
}

bool fit_clocks(struct job *job)
{
    list_clocks(job);
    bool reads_events = job->clocks.count > 1 && job->has_ranks;
    if (reads_events && !do_for_all((struct evidence){job, NULL}, extract_times_task, "reading", 1))
        return false;
    struct clock_fit fit =
        clock_fit(job->clocks.items, job->clocks.count, reads_events ? match_messages : NULL, job);
    if (!fit.shifts)
        return false;
    store_offsets(job, &fit);
    free(fit.shifts);
    return true;
}
