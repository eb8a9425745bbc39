// The document's outline, and what it says of the trace itself.
#include "analysis/report/parts.h"

#include "common/trace_names.h"

#include <stdlib.h>

static json_t *number_or_null(uint32_t number)
{
    return number == NONE ? json_null() : json_integer(number);
}

static json_t *need_json(struct trace *trace, const struct need *need)
{
    static const char *const kinds[] = {WAITS_FOR_SEND, WAITS_FOR_RECEIVE, WAITS_FOR_COLLECTIVE};
    uint32_t rank = need->peer == NONE ? need->rank : trace->processes.items[need->peer].number;
    json_t *row = json_pack(
        "{ss ss? so so so}", "kind", kinds[need->kind], "communicator",
        need->communicator == NONE ? NULL : trace->communicators.items[need->communicator].name,
        "peer", number_or_null(need->rank), "rank", number_or_null((int32_t)rank < 0 ? NONE : rank),
        "tag", number_or_null(need->tag));
    put_integer(row, "bytes", need->bytes);
    return row;
}

static json_t *stand_json(struct profile *profile, uint32_t location)
{
    struct trace *trace = profile->trace;
    struct stand *stand = &profile->stands.of_location[location];
    uint64_t end = trace->locations.items[location].last_time;
    uint64_t since = stand->site == NONE ? end : stand->since;
    json_t *row = place_json(trace, location, since, end - since), *needs = json_array();
    ARRAY_EACH (need, stand->needs)
        append(needs, need_json(trace, need));
    put(row, "inside", site_json(trace, stand->site));
    put(row, "after", site_json(trace, profile->threads[location].last_site));
    put(row, "waits_for", needs);
    return row;
}

void add_stands(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    json_t *stands = json_array(), *members = json_array();
    bool *calls_mpi = allocate(trace->locations.count, sizeof *calls_mpi);
    for (size_t i = 0; i < trace->locations.count; i++) {
        uint32_t index = trace->order[i];
        const struct location *location = &trace->locations.items[index];
        const struct thread_profile *thread = &profile->threads[index];
        struct stand *stand = &profile->stands.of_location[index];
        if (stand->site != NONE && stand->until < thread->last_leave) {
            stand->site = NONE; // a pause cut it short, and the thread went on
            stand->needs.count = 0;
        }
        bool has_ended = thread->ends_idle && location->thread != 0 && stand->site == NONE;
        calls_mpi[index] = thread->mpi_ticks && !has_ended;
        if (location_process(trace, index)->end != PROCESS_FINISHED && location->events &&
            location->thread != NONE && !has_ended)
            append(stands, stand_json(profile, index));
    }
    struct cycle cycle = find_deadlock(&profile->stands, calls_mpi, profile->totals.last);
    ARRAY_EACH (location, cycle.locations)
        append(members, stand_json(profile, *location));
    put(report, "stands", stands);
    put(report, "deadlock",
        cycle.locations.count ? json_pack("{sO sI}", "cycle", members, "stuck_ranks",
                                          (json_int_t)cycle.stuck_processes)
                              : json_null());
    json_decref(members);
    free(cycle.locations.items);
    free(calls_mpi);
}

// Lists the rank under TEXT, which has one row however many ranks share it.
static json_t *add_to_text(json_t *rows, json_t *by_text, const char *text, uint32_t rank)
{
    json_t *row = json_object_get(by_text, text);
    if (!row) {
        row = append(rows, json_pack("{ss s[]}", "text", text, "ranks"));
        put(by_text, text, json_incref(row));
    }
    json_t *ranks = at(row, "ranks"), *last = json_array_get(ranks, json_array_size(ranks) - 1);
    if (!last || json_integer_value(last) != rank)
        append(ranks, json_integer(rank));
    return row;
}

static int by_rank(const void *first, const void *second, void *trace)
{
    const struct gap *a = first, *b = second;
    uint32_t own = location_process(trace, a->location)->number;
    uint32_t other = location_process(trace, b->location)->number;
    return own != other ? compare_numbers(own, other) : compare_numbers(a->time, b->time);
}

static void add_remarks(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    json_t *diagnostics = json_array(), *partial = json_array(), *gaps = json_array();
    json_t *seen[] = {json_object(), json_object(), json_object()};
    for (size_t i = 0; i < trace->locations.count; i++) {
        const struct location *location = &trace->locations.items[trace->order[i]];
        struct process *process = &trace->processes.items[location->process];
        if (location->thread != 0)
            continue;
        ARRAY_EACH (text, process->diagnostics)
            add_to_text(diagnostics, seen[0], *text, process->number);
        if (process->partial)
            add_to_text(partial, seen[1], process->partial, process->number);
    }
    if (profile->gaps.count)
        qsort_r(profile->gaps.items, profile->gaps.count, sizeof(struct gap), by_rank, trace);
    ARRAY_EACH (gap, profile->gaps) {
        json_t *row =
            add_to_text(gaps, seen[2], gap->reason, location_process(trace, gap->location)->number);
        if (!at(row, "first"))
            put(row, "first", place_json(trace, gap->location, gap->time, 0));
    }
    put(report, "diagnostics", diagnostics);
    put(report, "partial", partial);
    put(report, "gaps", gaps);
    for (size_t i = 0; i < LENGTH_OF(seen); i++)
        json_decref(seen[i]);

    json_t *faults = json_object();
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        if (trace->faults[kind].count)
            put_integer(faults, fault_names[kind], trace->faults[kind].count);
    put(report, "faults", faults);
    put_real(report, "clock_uncertainty_seconds", trace_seconds(trace, trace->clock_uncertainty));
}

static void add_overhead(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    double probes = 0, flushes = 0;
    bool is_known = false;
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        double probe_ns = location_process(trace, i)->probe_ns;
        is_known |= probe_ns > 0;
        probes += 1e-9 * probe_ns * (double)profile->threads[i].probes;
        flushes += trace_seconds(trace, profile->threads[i].flush_ticks);
    }
    json_t *overhead = json_null();
    if (is_known || flushes > 0) {
        overhead = json_object();
        put_real(overhead, "probe_seconds", probes);
        put_real(overhead, "flush_seconds", flushes);
        put_real(overhead, "share", ratio(probes + flushes, real_at(report, "thread_seconds")));
    }
    put(report, "overhead", overhead);
}

json_t *report_make(struct profile *profile)
{
    struct trace *trace = profile->trace;
    const char *program = "";
    ARRAY_EACH (process, trace->processes)
        program = *program ? program : process->program;
    json_t *report = json_pack("{si ss}", "format", REPORT_FORMAT, "program", program);
    put_text(report, "trace", "%s", trace->anchor);
    put_real(report, "seconds", trace_seconds(trace, profile->totals.last - profile->totals.first));
    put_integer(report, "events", profile->totals.events);
    put(report, "findings", json_array());
    add_waits(report, profile);
    add_ranks(report, profile);
    add_regions(report, profile);
    add_samples(report, profile);
    add_critical_path(report, profile);
    add_messages(report, profile);
    add_counters(report, profile);
    add_stands(report, profile);
    add_remarks(report, profile);
    add_overhead(report, profile);
    add_findings(report);
    return report;
}
