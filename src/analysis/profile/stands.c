// A job that is killed at a random moment often has ranks inside calls that name each other. That
// is a deadlock only if nothing under way could end any of those calls, so each doubt counts as a
// way out.
#include "analysis/profile/stands.h"

#include "common/trace_names.h"

#include <stdlib.h>
#include <string.h>

// MPI libraries send at least this much without waiting for the receiver.
enum { EAGER_BYTES = 256 };

enum mark {
    MARK_OFFERED,      // a send is under way; also under any sender and any tag
    MARK_DELIVERED,    // a receive ended whose send is not in the trace
    MARK_AWAITED,      // a call waits to receive
    MARK_OPEN_RECEIVE, // of unknown source and tag
    MARK_COLLECTIVES,  // how many a process has started, beyond those that all have ended
    MARK_WAITS_IN,     // the collective that a process is inside, as its region plus 1
    MARKS
};

struct search {
    struct stands *stands;
    struct trace *trace;
    uint64_t end;
    bool *is_stuck;       // by process
    struct table answers; // of this round, for needs that many share
};

static uint64_t *mark(struct stands *stands, enum mark kind, uint32_t receiver, uint32_t sender,
                      uint32_t communicator, uint32_t tag)
{
    return table_at(&stands->marks, pair_of(receiver * MARKS + kind, sender),
                    pair_of(communicator, tag));
}

static uint64_t marked(const struct stands *stands, enum mark kind, uint32_t receiver,
                       uint32_t sender, uint32_t communicator, uint32_t tag)
{
    return table_get(&stands->marks, pair_of(receiver * MARKS + kind, sender),
                     pair_of(communicator, tag));
}

static void offer(struct stands *stands, uint32_t receiver, uint32_t sender, uint32_t communicator,
                  uint32_t tag)
{
    for (int any = 0; any < 4; any++)
        *mark(stands, MARK_OFFERED, receiver, any & 1 ? NONE : sender, communicator,
              any & 2 ? NONE : tag) = 1;
}

struct stands stands_new(struct trace *trace)
{
    struct stands stands = {trace,
                            .of_location = allocate(trace->locations.count, sizeof(struct stand))};
    for (size_t i = 0; i < trace->locations.count; i++)
        stands.of_location[i].site = NONE;
    return stands;
}

// A location can hold several threads, and a pause can cut calls short: only the last ones count.
static struct stand *stand_at(struct stands *stands, const struct lane *lane, uint64_t time)
{
    struct stand *stand = &stands->of_location[lane->location];
    if (stand->site != NONE && stand->until != time) {
        stand->site = NONE;
        stand->needs.count = 0;
    }
    return stand;
}

void stands_add_need(struct stands *stands, const struct lane *lane, const struct event *event)
{
    const char *name = stands->trace->strings.items[event->id];
    struct need need = {strcmp(name, WAITS_FOR_SEND) == 0      ? NEED_SEND
                        : strcmp(name, WAITS_FOR_RECEIVE) == 0 ? NEED_RECEIVE
                                                               : NEED_COLLECTIVE,
                        event->subject,
                        event->other,
                        event->tag,
                        NONE,
                        event->size};
    if (need.communicator != NONE && !stands->trace->is_one_process)
        need.peer = communicator_peer(stands->trace, need.communicator, lane->process, need.rank);
    struct stand *stand = stand_at(stands, lane, event->time);
    ARRAY_ADD(stand->needs, need);
}

void stands_add_cut(struct stands *stands, const struct lane *lane, const struct frame *frame,
                    uint64_t time)
{
    struct stand *stand = stand_at(stands, lane, time);
    if (stand->site != NONE)
        return;
    stand->site = frame->site;
    stand->since = frame->enter;
    stand->until = time;
    stand->has_records =
        frame->call || strstr(site_region(stands->trace, frame->site)->name, "Wait");
}

void stands_add_leftover(struct stands *stands, const struct leftover *left)
{
    if (left->kind == LEFTOVER_SEND)
        offer(stands, left->peer, left->process, left->communicator, left->tag);
    else if (left->kind == LEFTOVER_RECEIVE)
        *mark(stands, MARK_DELIVERED, left->process, left->peer, left->communicator, left->tag) = 1;
    else if (left->kind == LEFTOVER_OPEN_RECEIVE)
        ++*mark(stands, MARK_OPEN_RECEIVE, left->process, 0, 0, 0);
    else
        ++*mark(stands, MARK_COLLECTIVES, left->process, 0, left->communicator, 0);
}

void stands_free(struct stands *stands)
{
    for (size_t i = 0; i < stands->trace->locations.count; i++)
        free(stands->of_location[i].needs.items);
    free(stands->of_location);
    free(stands->marks.entries);
}

static void mark_needs(struct stands *stands, uint32_t location)
{
    struct stand *stand = &stands->of_location[location];
    uint32_t process = stands->trace->locations.items[location].process;
    if (stand->site == NONE)
        return;
    if (site_region(stands->trace, stand->site)->role == ROLE_MPI_FINALIZE)
        *mark(stands, MARK_WAITS_IN, process, 0, NONE, 0) = 1;
    ARRAY_EACH (need, stand->needs) {
        if (need->kind == NEED_SEND && !stand->has_records && need->peer != NONE) {
            offer(stands, need->peer, process, need->communicator, need->tag);
        } else if (need->kind == NEED_RECEIVE) {
            *mark(stands, MARK_AWAITED, process, need->peer, need->communicator, need->tag) = 1;
            if (stand->has_records)
                ++*mark(stands, MARK_OPEN_RECEIVE, process, 1, 0, 0); // one that is known after all
        } else if (need->kind == NEED_COLLECTIVE && need->communicator != NONE) {
            ++*mark(stands, MARK_COLLECTIVES, process, 0, need->communicator, 0);
            if (!stand->has_records)
                *mark(stands, MARK_WAITS_IN, process, 0, need->communicator, 0) =
                    stands->trace->sites.items[stand->site].region + 1;
        }
    }
}

static bool send_can_end(struct search *search, const struct stand *stand, uint32_t process,
                         const struct need *need)
{
    const struct stands *stands = search->stands;
    uint32_t peer = need->peer, communicator = need->communicator;
    if (marked(stands, MARK_DELIVERED, peer, process, communicator, need->tag) ||
        !marked(stands, MARK_OFFERED, peer, process, communicator, need->tag))
        return true;
    for (int any = 0; any < 4; any++)
        if (marked(stands, MARK_AWAITED, peer, any & 1 ? NONE : process, communicator,
                   any & 2 ? NONE : need->tag))
            return true;
    if (search->end - stand->since > search->trace->ticks_per_second)
        return false;
    const char *name = site_region(search->trace, stand->site)->name;
    return (need->bytes <= EAGER_BYTES && !strstr(name, "Ssend")) ||
           marked(stands, MARK_OPEN_RECEIVE, peer, 0, 0, 0) >
               marked(stands, MARK_OPEN_RECEIVE, peer, 1, 0, 0);
}

// A stuck member that has not come to this collective, or for a receive from any source, any other
// member if all are stuck.
static uint32_t blocking_member(struct search *search, uint32_t process, const struct need *need)
{
    const struct stands *stands = search->stands;
    uint32_t communicator = need->communicator, found = NONE;
    uint64_t started = marked(stands, MARK_COLLECTIVES, process, 0, communicator, 0);
    uint64_t inside = marked(stands, MARK_WAITS_IN, process, 0, communicator, 0);
    uint64_t first = pair_of(communicator, need->kind), second = started << 32 | inside;
    uint64_t known = table_get(&search->answers, first, second);
    if (known && (uint32_t)known != process)
        return (uint32_t)known;
    for (uint32_t i = communicator_size(search->trace, communicator); i--;) {
        uint32_t location = communicator_member(search->trace, communicator, i);
        uint32_t member =
            location == NONE ? process : search->trace->locations.items[location].process;
        uint64_t theirs = marked(stands, MARK_COLLECTIVES, member, 0, communicator, 0);
        uint64_t their_call = marked(stands, MARK_WAITS_IN, member, 0, communicator, 0);
        bool is_absent =
            theirs < started || (theirs == started && inside && their_call && their_call != inside);
        if (need->kind == NEED_RECEIVE && !search->is_stuck[member] &&
            search->trace->processes.items[member].end != PROCESS_FINISHED) {
            found = NONE;
            break;
        }
        if (member != process && search->is_stuck[member] &&
            (need->kind == NEED_RECEIVE || is_absent))
            found = member;
    }
    *table_at(&search->answers, first, second) = pair_of(1, found);
    return found;
}

// The stuck process that keeps this need from being met, or NONE.
static uint32_t blocker_of_need(struct search *search, const struct stand *stand, uint32_t process,
                                const struct need *need)
{
    if (need->communicator == NONE || (need->kind == NEED_SEND && need->peer == NONE))
        return NONE;
    if (need->kind == NEED_SEND
            ? send_can_end(search, stand, process, need)
            : need->kind == NEED_RECEIVE && marked(search->stands, MARK_OFFERED, process,
                                                   need->peer, need->communicator, need->tag))
        return NONE;
    if (need->kind == NEED_COLLECTIVE || need->peer == NONE)
        return blocking_member(search, process, need);
    return search->is_stuck[need->peer] ? need->peer : NONE;
}

static uint32_t blocker_of_finalize(struct search *search)
{
    uint64_t *known = table_at(&search->answers, UINT64_MAX, 0);
    for (uint32_t process = 0; !*known && process < search->trace->processes.count; process++)
        if (search->is_stuck[process] &&
            !marked(search->stands, MARK_WAITS_IN, process, 0, NONE, 0))
            *known = pair_of(1, process);
    if (!*known)
        *known = pair_of(1, NONE);
    return (uint32_t)*known;
}

static bool is_in_mpi(const struct search *search, uint32_t location)
{
    const struct stand *stand = &search->stands->of_location[location];
    return stand->site != NONE && site_region(search->trace, stand->site)->kind == REGION_MPI;
}

static uint32_t blocker_of(struct search *search, uint32_t location)
{
    struct stand *stand = &search->stands->of_location[location];
    const struct region *region = site_region(search->trace, stand->site);
    if (region->role == ROLE_MPI_FINALIZE)
        return blocker_of_finalize(search);
    if (strstr(region->name, "Test") || strstr(region->name, "_I"))
        return NONE; // returns without waiting
    bool needs_all = !strstr(region->name, "any") && !strstr(region->name, "some");
    uint32_t blocker = NONE, process = search->trace->locations.items[location].process;
    ARRAY_EACH (need, stand->needs) {
        blocker = blocker_of_need(search, stand, process, need);
        if ((blocker != NONE) == needs_all)
            break;
    }
    return blocker;
}

// Starts by taking every process that is inside MPI as stuck, and frees them one by one.
static void find_stuck(struct search *search, const bool *calls_mpi, uint32_t *location_of)
{
    struct trace *trace = search->trace;
    uint32_t count = (uint32_t)trace->locations.count;
    for (uint32_t i = 0; i < count; i++)
        if (is_in_mpi(search, i) && location_process(trace, i)->end != PROCESS_FINISHED) {
            search->is_stuck[trace->locations.items[i].process] = true;
            location_of[trace->locations.items[i].process] = i;
            mark_needs(search->stands, i);
        }
    for (uint32_t i = 0; i < count; i++)
        if (calls_mpi[i] && !is_in_mpi(search, i))
            search->is_stuck[trace->locations.items[i].process] = false;
    // Sweeps go up and down by turns, so that a long chain of ranks comes free in one of them.
    for (bool changed = true, upwards = true; changed; upwards = !upwards) {
        changed = false;
        free(search->answers.entries);
        search->answers = (struct table){0};
        for (uint32_t step = 0; step < count; step++) {
            uint32_t i = upwards ? step : count - 1 - step;
            bool *is_stuck = &search->is_stuck[trace->locations.items[i].process];
            if (*is_stuck && is_in_mpi(search, i) && blocker_of(search, i) == NONE) {
                *is_stuck = false;
                changed = true;
            }
        }
    }
}

struct cycle find_deadlock(struct stands *stands, const bool *calls_mpi, uint64_t end)
{
    size_t processes = stands->trace->processes.count;
    struct search search = {stands, stands->trace, end,
                            .is_stuck = allocate(processes, sizeof(bool))};
    uint32_t *location_of = allocate(processes, sizeof *location_of);
    bool *is_seen = allocate(processes, sizeof *is_seen);
    if (!stands->trace->is_one_process)
        find_stuck(&search, calls_mpi, location_of);
    struct cycle cycle = {0};
    uint32_t process = NONE;
    for (size_t i = processes; i--;) {
        cycle.stuck_processes += search.is_stuck[i];
        process = search.is_stuck[i] ? (uint32_t)i : process;
    }
    // Every stuck process waits for a stuck one, so following them must come round.
    for (; process != NONE && !is_seen[process];
         process = blocker_of(&search, location_of[process]))
        is_seen[process] = true;
    for (; process != NONE && is_seen[process];
         process = blocker_of(&search, location_of[process])) {
        is_seen[process] = false;
        ARRAY_ADD(cycle.locations, location_of[process]);
    }
    free(is_seen);
    free(location_of);
    free(search.is_stuck);
    free(search.answers.entries);
    return cycle;
}
