// Waiting, the critical path, and messages.
#include "analysis/report/parts.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_BLAMED = 8, MOST_STRETCHES = 50, MOST_PAIRS = 100 };

static int by_group(const struct tally *a, const struct tally *b)
{
    int order = compare_numbers(pair_of(a->waiter_site, a->cause_site),
                                pair_of(b->waiter_site, b->cause_site));
    return order ? order : compare_numbers(a->kind, b->kind);
}

static int by_group_and_ticks(const void *first, const void *second)
{
    const struct tally *a = first, *b = second;
    int order = by_group(a, b);
    order = order ? order : compare_numbers(b->ticks, a->ticks);
    return order ? order : compare_numbers(a->location, b->location);
}

// The tallies from FIRST to END differ only in their location.
static json_t *wait_json(struct trace *trace, const struct tally *first, const struct tally *end)
{
    json_t *blamed[2] = {json_array(), json_array()};
    uint64_t ticks = 0, count = 0, locations[2] = {0};
    const struct wait *longest = &first->longest;
    for (const struct tally *tally = first; tally < end; tally++) {
        if (locations[tally->is_cause]++ < MOST_BLAMED)
            put_real(append(blamed[tally->is_cause], location_json(trace, tally->location)),
                     "seconds", trace_seconds(trace, tally->ticks));
        ticks += tally->is_cause ? tally->ticks : 0;
        count += tally->is_cause ? tally->count : 0;
        if (wait_ticks(&tally->longest) > wait_ticks(longest))
            longest = &tally->longest;
    }
    return json_pack(
        "{ss sf sI so so sI so sI so so}", "kind", wait_names[first->kind], "seconds",
        trace_seconds(trace, ticks), "count", (json_int_t)count, "site",
        site_json(trace, first->waiter_site), "cause_site", site_json(trace, first->cause_site),
        "waiter_count", (json_int_t)locations[0], "waiters", blamed[0], "cause_count",
        (json_int_t)locations[1], "causes", blamed[1], "longest",
        place_json(trace, longest->waiter.location, longest->waiter.time, wait_ticks(longest)));
}

struct words wait_key(enum wait_kind kind)
{
    struct words key;
    snprintf(key.text, sizeof key.text, "%s_seconds", wait_names[kind]);
    return key;
}

void add_waits(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        uint64_t ticks = 0;
        for (size_t i = 0; i < trace->locations.count; i++)
            ticks += profile->threads[i].waited[kind];
        put_real(report, wait_key(kind).text, trace_seconds(trace, ticks));
    }
    json_t *waits = json_array();
    struct tally *tallies = profile->tallies.items;
    size_t count = profile->tallies.count;
    if (count)
        qsort(tallies, count, sizeof *tallies, by_group_and_ticks);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_group(&tallies[first], &tallies[end]) == 0)
            end++;
        append(waits, wait_json(trace, &tallies[first], &tallies[end]));
    }
    sort_by(waits, "seconds", SIZE_MAX);
    put(report, "waits", waits);
}

struct stretch_sum {
    struct stretch longest;
    uint64_t ticks, count;
};

struct path_sums {
    ARRAY(struct stretch_sum) stretches;
    struct table indexes;
    uint64_t *of_location, ticks;
};

static void add_stretch(void *data, const struct stretch *stretch)
{
    struct path_sums *sums = data;
    uint64_t ticks = stretch->to - stretch->from;
    uint64_t *index = table_at(&sums->indexes, stretch->from_site, stretch->to_site);
    if (!*index) {
        ARRAY_ADD(sums->stretches, (struct stretch_sum){.longest = *stretch});
        *index = sums->stretches.count;
    }
    struct stretch_sum *sum = &sums->stretches.items[*index - 1];
    if (ticks > sum->longest.to - sum->longest.from)
        sum->longest = *stretch;
    sum->ticks += ticks;
    sum->count++;
    sums->of_location[stretch->location] += ticks;
    sums->ticks += ticks;
}

void add_critical_path(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    struct path_sums sums = {.of_location = allocate(trace->locations.count, sizeof(uint64_t))};
    uint64_t mpi_ticks = profile_walk_path(profile, add_stretch, &sums);
    json_t *threads = json_array(), *stretches = json_array();
    for (uint32_t i = 0; i < trace->locations.count; i++)
        if (sums.of_location[i])
            put_real(append(threads, location_json(trace, i)), "seconds",
                     trace_seconds(trace, sums.of_location[i]));
    ARRAY_EACH (sum, sums.stretches) {
        const struct stretch *longest = &sum->longest;
        append(stretches,
               json_pack("{so so sf sI so}", "from", site_json(trace, longest->from_site), "to",
                         site_json(trace, longest->to_site), "seconds",
                         trace_seconds(trace, sum->ticks), "count", (json_int_t)sum->count,
                         "longest",
                         place_json(trace, longest->location, longest->from,
                                    longest->to - longest->from)));
    }
    sort_by(threads, "seconds", SIZE_MAX);
    sort_by(stretches, "seconds", MOST_STRETCHES);
    put(report, "critical_path",
        json_pack("{sf sf so so}", "seconds", trace_seconds(trace, sums.ticks), "mpi_seconds",
                  trace_seconds(trace, mpi_ticks < sums.ticks ? mpi_ticks : sums.ticks), "threads",
                  threads, "stretches", stretches));
    free(sums.of_location);
    free(sums.stretches.items);
    free(sums.indexes.entries);
}

static int heaviest_first(const void *first, const void *second)
{
    const struct traffic *a = first, *b = second;
    int order = compare_numbers(b->bytes, a->bytes);
    return order
               ? order
               : compare_numbers(pair_of(a->sender, a->receiver), pair_of(b->sender, b->receiver));
}

static json_t *put_traffic(json_t *row, const struct traffic *traffic)
{
    put_integer(row, "count", traffic->messages);
    put_integer(row, "bytes", traffic->bytes);
    return row;
}

void add_messages(json_t *report, struct profile *profile)
{
    json_t *sizes = json_array(), *pairs = json_array();
    for (int bits = 0; bits < SIZE_CLASSES; bits++) {
        if (!profile->sizes[bits].messages)
            continue;
        uint64_t least = bits ? (uint64_t)1 << (bits - 1) : 0;
        json_t *row = append(sizes, NULL);
        put_integer(row, "least_bytes", least);
        put_integer(row, "most_bytes", least ? 2 * least - 1 : 0);
        put_traffic(row, &profile->sizes[bits]);
    }
    if (profile->traffic.count)
        qsort(profile->traffic.items, profile->traffic.count, sizeof(struct traffic),
              heaviest_first);
    for (size_t i = 0; i < profile->traffic.count && i < MOST_PAIRS; i++) {
        const struct traffic *pair = &profile->traffic.items[i];
        json_t *row = append(pairs, NULL);
        put_integer(row, "from", profile->trace->processes.items[pair->sender].number);
        put_integer(row, "to", profile->trace->processes.items[pair->receiver].number);
        put_traffic(row, pair);
    }
    json_t *messages =
        put_traffic(json_object(), &(struct traffic){.messages = profile->totals.messages,
                                                     .bytes = profile->totals.bytes});
    put(messages, "sizes", sizes);
    put(messages, "pairs", pairs);
    put(report, "messages", messages);
    put_integer(report, "collectives", profile->totals.collectives);
}
