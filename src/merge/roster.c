// Which processes a run has, which of them are sound, and the number that each gets.
#include "merge/job.h"

#include "common/files.h"
#include "merge/file_moves.h"
#include "merge/team.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void inspect_task(struct packet shared, struct packet question, struct packet *answer)
{
    char folder[PATH_MAX];
    struct identity identity;
    const char *run = packet_take_text(&shared);
    const char *problem = path_format(folder, "%s/%s", run, packet_take_text(&question))
                              ? identity_read(&identity, folder)
                              : "its path is too long";
    struct process process = {0};
    if (!problem) {
        process = (struct process){.is_known = true,
                                   .who = identity.fixed.process,
                                   .first_tick = identity.fixed.first_tick,
                                   .last_tick = identity.fixed.last_tick,
                                   .end = identity.fixed.end,
                                   .is_partial = identity.fixed.partial};
        if (identity.clock.count) {
            process.first_sample = identity.clock.items[0];
            process.last_sample = identity.clock.items[identity.clock.count - 1];
        }
        problem = seal_check(&identity.fixed.seal, folder);
        identity_free(&identity);
    }
    packet_put(answer, &process, sizeof process);
    packet_put_text(answer, problem);
}

struct inspection {
    entry_list entries;
    process_list *found;
};

static void ask(void *context, size_t item, struct packet *question)
{
    const struct entry *entry = &((struct inspection *)context)->entries.items[item];
    if (entry->kind != ENTRY_JOURNAL)
        packet_put_text(question, entry->name);
}

static void hear(void *context, size_t item, struct packet answer)
{
    struct inspection *inspection = context;
    const struct entry *entry = &inspection->entries.items[item];
    struct process process = *(const struct process *)packet_take(&answer, 1, NULL);
    const char *problem = packet_take_text(&answer);
    process.name = format_text("%s", entry->name);
    process.problem = *problem ? format_text("%s", problem) : NULL;
    process.is_present = !*problem;
    process.started_ns = entry->started_ns;
    ARRAY_ADD(*inspection->found, process);
}

static void remove_outdated_snapshots(const char *run, entry_list *entries)
{
    size_t kept = 0;
    ARRAY_EACH (entry, *entries) {
        if (entry->kind == ENTRY_SNAPSHOT && kept &&
            entries_share_process(&entries->items[kept - 1], entry)) {
            run_remove_process(run, entry->name);
            free(entry->name);
        } else {
            entries->items[kept++] = *entry;
        }
    }
    entries->count = kept;
}

static bool is_rank(const struct process *process)
{
    return process->is_known && process->who.rank >= 0 &&
           (uint32_t)process->who.rank < process->who.world_size;
}

// Ranks by world, then the others by their start. Of two copies of a process, the sound one leads.
static int compare_processes(const void *first, const void *second)
{
    const struct process *one = first, *other = second;
    int order = is_rank(other) - is_rank(one);
    if (!order && is_rank(one))
        order = compare_numbers(one->who.world_key, other->who.world_key);
    if (!order && is_rank(one))
        order = one->who.rank - other->who.rank;
    if (!order)
        order = compare_numbers(one->started_ns, other->started_ns);
    return order ? order : other->is_present - one->is_present;
}

void roster_inspect(struct job *job, process_list *found)
{
    struct inspection inspection = {run_list_entries(job->run), found};
    remove_outdated_snapshots(job->run, &inspection.entries);
    job->stamp = stamp_of_entries(&inspection.entries);
    struct work work = {inspect_task, "checking",   inspection.entries.count,
                        .ask = ask,   .hear = hear, .context = &inspection};
    packet_put_text(&work.shared, job->run);
    team_do(&work);
    free(work.shared.bytes);
    entries_free(&inspection.entries);
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, compare_processes);
    job->has_ranks = found->count && is_rank(found->items);
}

static bool is_same_rank(const struct process *one, const struct process *other)
{
    return is_rank(one) && is_rank(other) && one->who.world_key == other->who.world_key &&
           one->who.rank == other->who.rank;
}

static int compare_times(const void *first, const void *second)
{
    return compare_numbers(*(const uint64_t *)first, *(const uint64_t *)second);
}

// The later job begins after the longest lull between the two starts of one rank. 0 if no rank
// started twice.
static uint64_t start_of_last_job(const process_list *found)
{
    uint64_t earlier = 0, later = 0;
    for (size_t i = 1; i < found->count; i++) {
        const struct process *second = &found->items[i], *first = second - 1;
        if (is_same_rank(first, second) && first->started_ns < second->started_ns &&
            first->started_ns >= earlier) {
            earlier = first->started_ns;
            later = second->started_ns;
        }
    }
    ARRAY(uint64_t) starts = {0};
    ARRAY_EACH (process, *found)
        if (is_rank(process) && process->started_ns >= earlier && process->started_ns <= later)
            ARRAY_ADD(starts, process->started_ns);
    if (starts.count)
        qsort(starts.items, starts.count, sizeof *starts.items, compare_times);
    uint64_t start = 0, longest_lull = 0;
    for (size_t i = 1; i < starts.count; i++) {
        if (starts.items[i] - starts.items[i - 1] > longest_lull) {
            longest_lull = starts.items[i] - starts.items[i - 1];
            start = starts.items[i];
        }
    }
    free(starts.items);
    return start;
}

char *roster_set_aside_earlier_job(struct job *job, const process_list *found)
{
    uint64_t boundary = start_of_last_job(found);
    if (!boundary)
        return NULL;
    const char *name = strrchr(job->run, '/') + 1;
    char *earlier =
        format_text("%.*s~%" PRIx64, (int)(strchrnul(name, '~') - job->run), job->run, boundary);
    bool moved = make_folders(earlier);
    ARRAY_EACH (process, *found) {
        if (!moved || process->started_ns >= boundary)
            continue;
        if (process->end == PROCESS_RUNNING)
            run_remove_process(earlier, process->name);
        // A process that is gathered from another folder comes back with every merge.
        if (is_present(earlier, process->name))
            run_remove_process(job->run, process->name);
        moved =
            !is_present(job->run, process->name) || move_between(job->run, earlier, process->name);
    }
    if (moved)
        return earlier;
    job_fail(job, "two jobs have its name, and the earlier cannot move to %s: %m", earlier);
    free(earlier);
    return NULL;
}

// The ranks of one world, which are neighbours in the list of processes found.
struct world_range {
    struct process *start, *end;
    uint64_t started_ns;
    uint32_t size;
};

static int compare_worlds(const void *first, const void *second)
{
    const struct world_range *one = first, *other = second;
    int order = compare_numbers(one->started_ns, other->started_ns);
    return order ? order : compare_numbers(one->start->who.world_key, other->start->who.world_key);
}

static void move_process(struct process *from, struct process *to)
{
    *to = *from;
    *from = (struct process){0};
}

static void add_world(struct job *job, const struct world_range *range)
{
    uint32_t world = (uint32_t)job->worlds.count, first = (uint32_t)job->processes.count;
    ARRAY_ADD(job->worlds, (struct world){first, range->size});
    for (uint32_t rank = 0; rank < range->size; rank++)
        ARRAY_ADD(job->processes, (struct process){.who.rank = (int32_t)rank, .world = world});
    for (struct process *process = range->start; process < range->end; process++) {
        struct process *place = &job->processes.items[first + (uint32_t)process->who.rank];
        process->world = world;
        if (!place->name)
            move_process(process, place);
        else if (process->problem)
            move_process(process, ARRAY_ADD(job->strays, (struct process){0}));
    }
}

static bool number_ranks(struct job *job, process_list *found)
{
    ARRAY(struct world_range) worlds = {0};
    struct world_range *world = NULL;
    uint64_t total = 0;
    ARRAY_EACH (process, *found) {
        if (!is_rank(process))
            break;
        if (!world || world->start->who.world_key != process->who.world_key)
            world = ARRAY_ADD(worlds, (struct world_range){process, .started_ns = UINT64_MAX});
        world->end = process + 1;
        if (process->started_ns < world->started_ns)
            world->started_ns = process->started_ns;
        if (process->who.world_size > world->size) {
            total += process->who.world_size - world->size;
            world->size = process->who.world_size;
        }
    }
    if (worlds.count)
        qsort(worlds.items, worlds.count, sizeof *world, compare_worlds);
    for (size_t i = 0; i < worlds.count && total <= PROCESSES_MAX; i++)
        add_world(job, &worlds.items[i]);
    free(worlds.items);
    return total <= PROCESSES_MAX ||
           job_fail(job, "it has %" PRIu64 " ranks, and a trace holds at most %d", total,
                    PROCESSES_MAX);
}

bool roster_number(struct job *job, process_list *found)
{
    bool fits = number_ranks(job, found);
    ARRAY_EACH (process, *found) {
        if (process->name && !process->is_known)
            move_process(process, ARRAY_ADD(job->strays, (struct process){0}));
        else if (process->name && !job->has_ranks)
            move_process(process, ARRAY_ADD(job->processes, (struct process){0}));
    }
    processes_free(found);
    return fits;
}
