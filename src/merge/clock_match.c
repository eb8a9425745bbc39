// Pairs what one process received with what the others sent, and its collectives with theirs.
#include "merge/clock_bounds.h"
#include "merge/clock_map.h"
#include "merge/moments.h"
#include "merge/team.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// In a larger communicator, each rank is compared with its neighbours in a hypercube.
enum { ALL_PAIRS_MAX = 8, RELEASE_EVERY = 1 << 16 };

struct matching {
    struct clock_map map;
    uint32_t receiver, sender;
    uint32_t receiver_rank, sender_rank; // in a collective
    struct moments own, others;
    struct bounds bounds;
    size_t paired;
    int error;
};

static uint16_t segment_of(const struct clock_map *map, uint32_t clock, uint64_t elapsed)
{
    uint64_t segment = elapsed / map->clocks[clock].segment_ticks;
    return (uint16_t)(segment < map->segments ? segment : map->segments - 1);
}

static bool concerns(const struct moment *moment, uint32_t rank)
{
    return moment->kind <= MOMENT_RECEIVE || moment->concerns == EVERY_RANK ||
           moment->concerns == rank;
}

static void pair(struct matching *matching, const struct moment *sends,
                 const struct moment *receives, size_t count, bool is_doubtful)
{
    const struct clock_map *map = &matching->map;
    uint32_t from = map->processes[matching->sender].clock;
    uint32_t to = map->processes[matching->receiver].clock;
    for (size_t i = 0; i < count; i++) {
        uint64_t sent = sends[i].tick - map->clocks[from].first_tick;
        uint64_t received = receives[i].tick - map->clocks[to].first_tick;
        if (concerns(&sends[i], matching->receiver_rank) &&
            concerns(&receives[i], matching->sender_rank))
            bounds_add(&matching->bounds, (struct bound){from, to, segment_of(map, from, sent),
                                                         segment_of(map, to, received), is_doubtful,
                                                         (double)sent, (double)received});
        if (++matching->paired % RELEASE_EVERY == 0) {
            moments_release(matching->own);
            moments_release(matching->others);
        }
    }
}

static void match_channel(struct matching *matching, struct moments sends, struct moments receives)
{
    const struct mapped_process *processes = matching->map.processes;
    bool sender_finished = processes[matching->sender].is_finished;
    bool both_finished = sender_finished && processes[matching->receiver].is_finished;
    if (!moments_count(sends))
        return;
    // Until the sender's first gap, the kth receive on record is never before the kth send. But a
    // filter may have hidden sends without leaving a gap.
    struct moment key = *sends.start;
    struct moments later_sends = sends;
    key.stretch = 0;
    size_t early = moments_count(moments_take(&later_sends, key, BY_STRETCH));
    bool lacks_sends = sender_finished && moments_count(sends) < moments_count(receives);
    pair(matching, sends.start, receives.start, MIN(early, moments_count(receives)), lacks_sends);

    // After a gap, two records are taken to agree where they hold equally many, or at their end.
    while (moments_count(later_sends)) {
        struct moments stretch = moments_take(&later_sends, *later_sends.start, BY_STRETCH);
        if (!moments_count(receives))
            return;
        key = *receives.start;
        key.stretch = stretch.start->stretch;
        struct moments answers = moments_take(&receives, key, BY_STRETCH);
        size_t count = MIN(moments_count(stretch), moments_count(answers));
        bool is_last = !moments_count(later_sends) && !moments_count(receives);
        if (moments_count(stretch) == moments_count(answers) || (is_last && both_finished))
            pair(matching, stretch.end - count, answers.end - count, count, true);
    }
}

// Matches each channel of RECEIVES with the sender's moments of this kind and peer.
static void match_sender(struct matching *matching, struct moments receives, uint32_t sender,
                         enum moment_kind kind, uint32_t peer)
{
    matching->sender = sender;
    int error = moments_map(&matching->others, matching->map.staging, sender);
    matching->error = error ? error : matching->error;
    struct moments rest = matching->others;
    while (moments_count(receives)) {
        struct moment key = *receives.start;
        struct moments channel = moments_take(&receives, key, BY_CHANNEL);
        key.kind = (uint16_t)kind;
        key.peer = peer;
        match_channel(matching, moments_take(&rest, key, BY_CHANNEL), channel);
    }
    moments_unmap(matching->others);
}

static int compare_ranks(const void *first, const void *second)
{
    return compare_numbers(*(const uint32_t *)first, *(const uint32_t *)second);
}

static void match_collectives(struct matching *matching, struct moments ends, uint32_t rank)
{
    const struct clock_map *map = &matching->map;
    const struct mapped_communicator *communicator = &map->communicators[ends.start->communicator];
    const uint32_t *members = members_of(map, ends.start->communicator, 0);
    const uint32_t *traced = members + communicator->size[0];
    const uint32_t *own = bsearch(&rank, traced, communicator->traced, sizeof rank, compare_ranks);
    matching->receiver_rank = rank;
    bool takes_all = communicator->traced <= ALL_PAIRS_MAX;
    for (size_t step = 1; own && step < 2 * (size_t)communicator->traced;
         step = takes_all ? step + 1 : 2 * step) {
        size_t partner = (size_t)(own - traced) ^ step;
        if (partner >= communicator->traced)
            continue;
        matching->sender_rank = traced[partner];
        uint32_t sender = members[traced[partner]];
        if (map->processes[sender].clock != map->processes[matching->receiver].clock)
            match_sender(matching, ends, sender, MOMENT_COLLECTIVE_BEGIN, 0);
    }
}

void match_times_task(struct packet shared, struct packet question, struct packet *answer)
{
    struct matching matching = {.map = clock_map_read(shared)};
    matching.receiver = (uint32_t)packet_take_number(&question);
    struct packet packed_routes = packet_take_packet(&question);
    size_t route_count;
    const struct route *routes = packet_take(&packed_routes, sizeof *routes, &route_count);
    matching.error = moments_map(&matching.own, matching.map.staging, matching.receiver);

    struct moments rest = matching.own;
    struct moments receives = moments_take(&rest, (struct moment){.kind = MOMENT_RECEIVE}, BY_KIND);
    while (moments_count(receives)) {
        struct moments from_one = moments_take(&receives, *receives.start, BY_PEER);
        match_sender(&matching, from_one, from_one.start->peer, MOMENT_SEND, matching.receiver);
    }
    for (const struct route *route = routes; route < routes + route_count; route++) {
        struct moments all = rest;
        struct moment key = {MOMENT_COLLECTIVE_END, .communicator = route->communicator};
        struct moments ends = moments_take(&all, key, BY_COMMUNICATOR);
        if (moments_count(ends))
            match_collectives(&matching, ends, route->rank);
    }
    moments_unmap(matching.own);
    bounds_thin(&matching.bounds);
    packet_put_text(answer, matching.error ? strerror(matching.error) : NULL);
    packet_put(answer, matching.bounds.list.items,
               matching.bounds.list.count * sizeof(struct bound));
    free(matching.bounds.list.items);
}
