// The k-th collective that each member starts on a communicator is the same one. Blocking and
// non-blocking collectives never match each other, so each kind is counted apart. The barriers of
// an OpenMP team are handled as collectives too, but nothing is demanded of them.
#include "analysis/replay/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { TEAM_BARRIER = UINT8_MAX + 1, FIRST_RETIREMENT = 1024 };

struct arrival {
    struct moment start;
    uint64_t end;
    struct call *call;
};

struct collective {
    uint32_t operation;
    uint32_t root; // a process, or NONE
    uint32_t arrived;
    bool is_disputed;
    uint64_t balance;   // bytes sent less bytes received
    uint64_t first_end; // of any member's part
    struct arrival arrivals[];
};

struct sequence {
    uint32_t index, size;
    bool has_holes;
    uint64_t oldest, count; // collectives before OLDEST are finished
    uint64_t open, most_open;
    uint64_t next[]; // for each member
};

static const char *operation_name(uint32_t operation)
{
    static const char *const names[] = {"barrier",
                                        "broadcast",
                                        "gather",
                                        "gatherv",
                                        "scatter",
                                        "scatterv",
                                        "allgather",
                                        "allgatherv",
                                        "alltoall",
                                        "alltoallv",
                                        "alltoallw",
                                        "allreduce",
                                        "reduce",
                                        "reduce-scatter",
                                        "scan",
                                        "exscan",
                                        "reduce-scatter-block",
                                        "creation",
                                        "destruction",
                                        "allocation",
                                        "deallocation",
                                        "creation and allocation",
                                        "destruction and deallocation"};
    return operation < LENGTH_OF(names) ? names[operation] : "unknown collective";
}

static bool spreads_from_root(uint32_t operation)
{
    return operation == OTF2_COLLECTIVE_OP_BCAST || operation == OTF2_COLLECTIVE_OP_SCATTER ||
           operation == OTF2_COLLECTIVE_OP_SCATTERV;
}

static bool has_root(uint32_t operation)
{
    return spreads_from_root(operation) || operation == OTF2_COLLECTIVE_OP_GATHER ||
           operation == OTF2_COLLECTIVE_OP_GATHERV || operation == OTF2_COLLECTIVE_OP_REDUCE;
}

// Whether no member can end it before all have started it.
static bool synchronises(uint32_t operation)
{
    return operation == OTF2_COLLECTIVE_OP_BARRIER || operation == OTF2_COLLECTIVE_OP_ALLREDUCE ||
           operation == TEAM_BARRIER;
}

static int by_start(const void *first, const void *second)
{
    const struct arrival *a = first, *b = second;
    return compare_numbers(a->start.time, b->start.time);
}

static const struct moment *last_start_by(const struct collective *collective, uint64_t time)
{
    uint32_t low = 0, high = collective->arrived;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(collective->arrivals[middle].start.time <= time ? &low : &high) = middle;
    }
    return &collective->arrivals[low].start;
}

// A member waits for the root if data comes from there, and otherwise for the last member that
// arrived while it was inside.
static void blame(struct replay *replay, struct collective *collective)
{
    struct moment latest = collective->arrivals[0].start, root = {0};
    for (uint32_t i = 0; i < collective->arrived; i++) {
        const struct moment *start = &collective->arrivals[i].start;
        if (start->time > latest.time)
            latest = *start;
        if (replay->lanes[start->location].process == collective->root &&
            spreads_from_root(collective->operation))
            root = *start;
    }
    bool all_stayed = synchronises(collective->operation) || latest.time <= collective->first_end;
    if (!all_stayed)
        qsort(collective->arrivals, collective->arrived, sizeof(struct arrival), by_start);
    enum wait_kind kind =
        collective->operation == TEAM_BARRIER ? WAIT_TEAM_BARRIER : WAIT_COLLECTIVE;
    for (uint32_t i = 0; i < collective->arrived; i++) {
        struct call *call = collective->arrivals[i].call;
        uint64_t end = collective->arrivals[i].end;
        const struct moment *cause = call && root.time > call->start.time ? &root
                                     : all_stayed                         ? &latest
                                                  : last_start_by(collective, end);
        if (cause->time <= end + replay->trace->clock_uncertainty)
            call_blame(replay, call, kind, cause);
        call_release(replay, call);
    }
}

// Returns a member that is absent without excuse, or NONE.
static uint32_t truant(struct replay *replay, const struct sequence *sequence, uint64_t number)
{
    for (uint32_t i = 0; i < sequence->size && !sequence->has_holes; i++) {
        uint32_t location = communicator_member(replay->trace, sequence->index / 2, i);
        if (sequence->next[i] <= number && location != NONE &&
            !may_lack_mpi(replay, state_of(replay, location)))
            return location;
    }
    return NONE;
}

static void judge(struct replay *replay, const struct sequence *sequence, uint64_t number,
                  const struct collective *collective)
{
    struct trace *trace = replay->trace;
    const char *name = operation_name(collective->operation);
    const char *communicator = trace->communicators.items[sequence->index / 2].name;
    const struct moment *first = &collective->arrivals[0].start;
    if (collective->arrived < sequence->size) {
        for (uint32_t i = 0; i < collective->arrived; i++) {
            uint32_t process = replay->lanes[collective->arrivals[i].start.location].process;
            announce_leftover(replay, &(struct leftover){LEFTOVER_COLLECTIVE, process,
                                                         .communicator = sequence->index / 2});
        }
        uint32_t absent = truant(replay, sequence, number);
        if (!excuse(replay, absent == NONE))
            trace_fault(trace, FAULT_COLLECTIVE, first->location, first->time,
                        "%s never joins this %s on %s", location_process(trace, absent)->label,
                        name, communicator);
        return;
    }
    replay->totals->collectives++;
    // OTF2 leaves open how the bytes are counted, so only our own way can be checked.
    if (collective->balance && trace->is_ours && !collective->is_disputed && !sequence->has_holes)
        trace_fault(trace, FAULT_COLLECTIVE, first->location, first->time,
                    "the bytes sent and received in this %s on %s differ by %" PRId64, name,
                    communicator, (int64_t)collective->balance);
}

static void finish(struct replay *replay, struct sequence *sequence, uint64_t number)
{
    struct collective *collective =
        (struct collective *)table_take(&replay->collectives, sequence->index, number);
    if (!collective)
        return;
    if (collective->operation != TEAM_BARRIER)
        judge(replay, sequence, number, collective);
    blame(replay, collective);
    sequence->open--;
    free(collective);
}

// Finishes the collectives that no member can join any more.
static void retire(struct replay *replay, struct sequence *sequence)
{
    uint64_t needed = sequence->count;
    for (uint32_t i = 0; i < sequence->size; i++) {
        uint32_t location = communicator_member(replay->trace, sequence->index / 2, i);
        if (location != NONE && state_of(replay, location)->live_lanes)
            needed = MIN(needed, sequence->next[i]);
    }
    for (; sequence->open && sequence->oldest < needed; sequence->oldest++)
        finish(replay, sequence, sequence->oldest);
    sequence->most_open = 2 * sequence->open + FIRST_RETIREMENT;
}

static struct sequence *sequence_of(struct replay *replay, uint32_t communicator, bool is_blocking)
{
    uint32_t index = 2 * communicator + is_blocking;
    if (!replay->sequences[index]) {
        uint32_t size = communicator_size(replay->trace, communicator);
        replay->sequences[index] = allocate(1, sizeof(struct sequence) + size * sizeof(uint64_t));
        *replay->sequences[index] = (struct sequence){index, size, .most_open = FIRST_RETIREMENT};
    }
    return replay->sequences[index];
}

static uint32_t root_of(struct replay *replay, const struct operation *part)
{
    struct trace *trace = replay->trace;
    uint32_t own = replay->lanes[part->location].process;
    if (!has_root(part->tag) || part->peer == OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        return NONE;
    if (part->peer == OTF2_COLLECTIVE_ROOT_SELF)
        return own;
    uint32_t root = communicator_peer(trace, part->communicator, own, part->peer);
    if (root == NONE)
        trace_fault(trace, FAULT_REFERENCE, part->location, part->time,
                    "%s has no rank %" PRIu32 " to be the root",
                    trace->communicators.items[part->communicator].name, part->peer);
    return root;
}

static bool agrees(const struct collective *collective, uint32_t operation, uint32_t root)
{
    return collective->operation == operation &&
           (collective->root == root || collective->root == NONE || root == NONE);
}

// Finds the member's next collective. After a hole, that is the first one that can be it.
static struct collective *next_collective(struct replay *replay, struct sequence *sequence,
                                          uint64_t *next, const struct operation *part,
                                          uint32_t root)
{
    bool may_skip = state_of(replay, part->location)->has_holes;
    for (; *next < sequence->count; ++*next) {
        struct collective *open =
            (struct collective *)table_get(&replay->collectives, sequence->index, *next);
        if (!open)
            continue;
        bool is_over = synchronises(open->operation) &&
                       open->first_end + replay->trace->clock_uncertainty < part->posted.time;
        if (!may_skip || (agrees(open, part->tag, root) && !is_over))
            return open;
    }
    struct collective *collective =
        reallocate(NULL, 1, sizeof *collective + sequence->size * sizeof(struct arrival));
    *collective = (struct collective){part->tag, root, .first_end = UINT64_MAX};
    *table_at(&replay->collectives, sequence->index, sequence->count++) = (uintptr_t)collective;
    sequence->open++;
    return collective;
}

static void dispute(struct replay *replay, const struct sequence *sequence,
                    struct collective *collective, const struct operation *part)
{
    struct trace *trace = replay->trace;
    collective->is_disputed = true;
    if (!excuse(replay, sequence->has_holes))
        trace_fault(trace, FAULT_COLLECTIVE, part->location, part->time,
                    "this %s on %s meets %s's %s%s", operation_name(part->tag),
                    trace->communicators.items[part->communicator].name,
                    location_process(trace, collective->arrivals[0].start.location)->label,
                    operation_name(collective->operation),
                    collective->operation == part->tag ? " with another root" : "");
}

void collective_join(struct replay *replay, const struct operation *part, bool is_blocking)
{
    struct trace *trace = replay->trace;
    uint32_t position = communicator_position(trace, part->communicator, part->location);
    bool is_mpi = part->tag != TEAM_BARRIER;
    if (position == NONE && is_mpi)
        trace_fault(trace, FAULT_COLLECTIVE, part->location, part->time,
                    "joins a %s on %s without being a member", operation_name(part->tag),
                    trace->communicators.items[part->communicator].name);
    struct sequence *sequence = sequence_of(replay, part->communicator, is_blocking);
    if (position >= sequence->size || (trace->is_one_process && is_mpi)) {
        replay->totals->collectives += is_mpi;
        call_release(replay, part->call);
        return;
    }
    const struct process_state *state = state_of(replay, part->location);
    sequence->has_holes |= state->has_holes || (state->is_partial && !is_blocking);
    uint32_t root = root_of(replay, part);
    uint64_t *next = &sequence->next[position];
    struct collective *collective = next_collective(replay, sequence, next, part, root);
    if (!agrees(collective, part->tag, root))
        dispute(replay, sequence, collective, part);
    else if (root != NONE)
        collective->root = root;
    collective->balance += part->size;
    collective->first_end = MIN(collective->first_end, part->time);
    collective->arrivals[collective->arrived++] =
        (struct arrival){part->posted, part->time, part->call};
    uint64_t number = (*next)++;
    if (collective->arrived == sequence->size)
        finish(replay, sequence, number);
    else if (sequence->open > sequence->most_open)
        retire(replay, sequence);
}

void replay_collective(struct replay *replay, struct lane *lane, const struct event *event)
{
    bool begins = event->kind == EVENT_COLLECTIVE_BEGIN,
         in_team = event->kind == EVENT_TEAM_BARRIER;
    if (in_team && (!lane->teams.count || lane->teams.items[lane->teams.count - 1] == NONE))
        return;
    if (!in_team && lane->in_collective == begins &&
        !excuse(replay, may_lack_mpi(replay, &replay->processes[lane->process])))
        trace_fault(replay->trace, FAULT_COLLECTIVE, lane->location, event->time, "a collective %s",
                    begins ? "begins before the last has ended" : "ends without having begun");
    if (!in_team)
        lane->in_collective = begins;
    if (begins)
        return;
    struct operation part;
    part.posted = moment_of_call(lane, event->time);
    part.call = call_hold(replay, lane);
    part.time = event->time;
    part.size = event->size;
    part.location = lane->location;
    part.communicator = in_team ? lane->teams.items[lane->teams.count - 1] : event->subject;
    part.peer = event->other;
    part.tag = in_team ? TEAM_BARRIER : event->detail;
    if (part.call)
        part.posted.time = part.call->start.time;
    collective_join(replay, &part, true);
}

void finish_collectives(struct replay *replay)
{
    for (size_t i = 0; i < 2 * replay->trace->communicators.count; i++) {
        if (replay->sequences[i])
            retire(replay, replay->sequences[i]);
        free(replay->sequences[i]);
    }
}
