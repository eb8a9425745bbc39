// Time by rank and thread, and the efficiencies that the POP centre of excellence defines.
#include "analysis/report/parts.h"

#include <stdlib.h>
#include <sys/param.h>

struct rank {
    uint32_t main;       // the location that spent most time in MPI, or NONE
    uint64_t start, end; // of its work: between MPI_Init and MPI_Finalize, where it has them
    uint64_t waited, caused, messages, bytes;
    struct count *counts;
};

struct balance {
    double sum, most;
    uint32_t count, busiest;
};

static uint64_t less(uint64_t ticks, uint64_t part)
{
    return ticks > part ? ticks - part : 0;
}

static uint64_t waited_ticks(const struct thread_profile *thread)
{
    uint64_t ticks = 0;
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        ticks += thread->waited[kind];
    return ticks;
}

static bool is_thread(const struct location *location)
{
    return location->thread != NONE && location->events;
}

static struct rank *gather_ranks(struct profile *profile)
{
    struct trace *trace = profile->trace;
    struct rank *ranks = allocate(trace->processes.count, sizeof *ranks);
    for (size_t i = 0; i < trace->processes.count; i++)
        ranks[i] = (struct rank){.main = NONE, .start = UINT64_MAX};
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        const struct location *location = &trace->locations.items[i];
        const struct thread_profile *thread = &profile->threads[i];
        struct rank *rank = &ranks[location->process];
        if (!is_thread(location))
            continue;
        if (rank->main == NONE || thread->mpi_ticks > profile->threads[rank->main].mpi_ticks)
            rank->main = i;
        rank->start = MIN(rank->start, location->first_time);
        rank->end = MAX(rank->end, location->last_time);
        rank->waited += waited_ticks(thread);
        rank->caused += thread->caused;
        if (thread->counters && !rank->counts)
            rank->counts = allocate(profile->columns, sizeof *rank->counts);
        sum_thread_counts(profile, i, rank->counts);
    }
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        const struct thread_profile *thread = &profile->threads[i];
        struct rank *rank = &ranks[trace->locations.items[i].process];
        rank->start = thread->started.time ? thread->started.time : rank->start;
        rank->end = thread->finished.time ? thread->finished.time : rank->end;
    }
    ARRAY_EACH (pair, profile->traffic) {
        ranks[pair->sender].messages += pair->messages;
        ranks[pair->sender].bytes += pair->bytes;
    }
    return ranks;
}

static uint64_t rank_computation(const struct profile *profile, const struct rank *rank)
{
    const struct thread_profile *main = &profile->threads[rank->main];
    return less(less(rank->end, rank->start), main->mpi_ticks + main->paused_ticks);
}

static uint64_t thread_computation(const struct profile *profile, const struct rank *rank,
                                   uint32_t index)
{
    const struct location *location = &profile->trace->locations.items[index];
    const struct thread_profile *thread = &profile->threads[index];
    return less(less(MIN(rank->end, location->last_time), MAX(rank->start, location->first_time)),
                thread->mpi_ticks + thread->threading_ticks + thread->idle_ticks +
                    thread->paused_ticks);
}

static void weigh(struct balance *balance, double seconds, uint32_t location)
{
    balance->sum += seconds;
    if (!balance->count++ || seconds > balance->most) {
        balance->most = seconds;
        balance->busiest = location;
    }
}

static json_t *thread_json(struct profile *profile, const struct rank *rank, uint32_t index)
{
    struct trace *trace = profile->trace;
    const struct location *location = &trace->locations.items[index];
    const struct thread_profile *thread = &profile->threads[index];
    uint64_t ticks = location->last_time - location->first_time;
    json_t *row = location_json(trace, index);
    put_text(row, "name", "%s", location->name);
    put_real(row, "seconds", trace_seconds(trace, ticks));
    put_real(row, "compute_seconds",
             trace_seconds(trace, thread_computation(profile, rank, index)));
    put_real(row, "mpi_seconds", trace_seconds(trace, thread->mpi_ticks));
    put_real(row, "threading_seconds", trace_seconds(trace, thread->threading_ticks));
    put_real(row, "idle_seconds", trace_seconds(trace, thread->idle_ticks));
    put_real(row, "paused_seconds", trace_seconds(trace, thread->paused_ticks));
    put_real(row, "waiting_seconds", trace_seconds(trace, waited_ticks(thread)));
    put_real(row, "caused_seconds", trace_seconds(trace, thread->caused));
    if (thread->counters) {
        struct count *counts = allocate(profile->columns, sizeof *counts);
        sum_thread_counts(profile, index, counts);
        put_counts(row, "", profile, counts, ticks);
        free(counts);
    }
    return row;
}

static json_t *rank_json(struct profile *profile, const struct process *process,
                         const struct rank *rank)
{
    struct trace *trace = profile->trace;
    json_t *row =
        json_pack("{sI ss ss ss ss? sI}", "rank", (json_int_t)process->number, "label",
                  process->label, "host", process->host, "end", process_end_names[process->end],
                  "partial", process->partial, "threads", (json_int_t)process->threads);
    bool ran = rank->main != NONE;
    put_real(row, "seconds", trace_seconds(trace, less(rank->end, rank->start)));
    put_real(row, "compute_seconds",
             ran ? trace_seconds(trace, rank_computation(profile, rank)) : 0);
    put_real(row, "mpi_seconds",
             ran ? trace_seconds(trace, profile->threads[rank->main].mpi_ticks) : 0);
    put_real(row, "waiting_seconds", trace_seconds(trace, rank->waited));
    put_real(row, "caused_seconds", trace_seconds(trace, rank->caused));
    put_integer(row, "messages_sent", rank->messages);
    put_integer(row, "bytes_sent", rank->bytes);
    put_counts(row, "", profile, rank->counts, less(rank->end, rank->start));
    return row;
}

static json_t *efficiency_json(struct trace *trace, const struct balance *ranks,
                               const struct balance *threads, bool uses_mpi, double runtime)
{
    const struct balance *balance = uses_mpi ? ranks : threads;
    if (!balance->count || balance->most <= 0 || runtime <= 0)
        return json_null();
    double mean = balance->sum / balance->count;
    json_t *row = json_pack("{ss so}", "of", uses_mpi ? "ranks" : "threads", "busiest",
                            location_json(trace, balance->busiest));
    put_real(row, "runtime_seconds", runtime);
    put_real(row, "mean_compute_seconds", mean);
    put_real(row, "most_compute_seconds", balance->most);
    put_real(row, "load_balance", mean / balance->most);
    put_real(row, "communication_efficiency", balance->most / runtime);
    put_real(row, "parallel_efficiency", mean / runtime);
    if (uses_mpi && threads->count > ranks->count) {
        put_real(row, "hybrid_efficiency", threads->sum / threads->count / runtime);
        put_real(row, "thread_efficiency", threads->sum / threads->count / mean);
    }
    return row;
}

void add_ranks(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    struct rank *ranks = gather_ranks(profile);
    struct balance of_ranks = {0}, of_threads = {0};
    uint64_t start = UINT64_MAX, end = 0, paused = UINT64_MAX;
    double thread_seconds = 0;
    bool uses_mpi = false;
    json_t *rank_rows = json_array(), *thread_rows = json_array();
    for (size_t i = 0; i < trace->locations.count; i++) {
        uint32_t index = trace->order[i], process = trace->locations.items[index].process;
        const struct rank *rank = &ranks[process];
        if (trace->locations.items[index].thread == 0)
            append(rank_rows, rank_json(profile, &trace->processes.items[process], rank));
        if (!is_thread(&trace->locations.items[index]))
            continue;
        json_t *row = append(thread_rows, thread_json(profile, rank, index));
        thread_seconds += real_at(row, "seconds") - real_at(row, "idle_seconds");
        weigh(&of_threads, real_at(row, "compute_seconds"), index);
        if (rank->main != index)
            continue;
        weigh(&of_ranks, trace_seconds(trace, rank_computation(profile, rank)), index);
        uses_mpi |= profile->threads[index].mpi_ticks || profile->threads[index].setup_ticks;
        start = MIN(start, rank->start);
        end = MAX(end, rank->end);
        paused = MIN(paused, profile->threads[index].paused_ticks);
    }
    put_real(report, "thread_seconds", thread_seconds);
    put(report, "efficiency",
        efficiency_json(trace, &of_ranks, &of_threads, uses_mpi,
                        trace_seconds(trace, less(less(end, start), paused))));
    put(report, "ranks", rank_rows);
    put(report, "threads", thread_rows);
    for (size_t i = 0; i < trace->processes.count; i++)
        free(ranks[i].counts);
    free(ranks);
}
