// What the parts of the report share.
#pragma once

#include "analysis/report/report.h"
#include "analysis/words.h"

// Each adds its keys to the report.
void add_regions(json_t *report, struct profile *profile);
void add_samples(json_t *report, struct profile *profile);
void add_ranks(json_t *report, struct profile *profile);
void add_waits(json_t *report, struct profile *profile);
void add_critical_path(json_t *report, struct profile *profile);
void add_messages(json_t *report, struct profile *profile);
void add_counters(json_t *report, struct profile *profile);
void add_stands(json_t *report, struct profile *profile);
void add_findings(json_t *report);

// The key of all waiting of one kind: "late_sender_seconds".
struct words wait_key(enum wait_kind kind);

// Adds "counters" and "derived" to ROW, with a PREFIX if it is not "", for COUNTS by column that
// cover TICKS in all. A set that took turns is scaled to those ticks.
void put_counts(json_t *row, const char *prefix, const struct profile *profile,
                const struct count *counts, uint64_t ticks);
// Adds a thread's counts to SUMS, by column, scaled to its whole time.
void sum_thread_counts(const struct profile *profile, uint32_t location, struct count *sums);

// The region's name as "function", and "caller", "file" and "line". Null for NONE.
json_t *site_json(struct trace *trace, uint32_t site);
// "rank", "thread" and "label".
json_t *location_json(struct trace *trace, uint32_t location);
// The same, and "start" and "seconds": a place in the timeline.
json_t *place_json(struct trace *trace, uint32_t location, uint64_t start, uint64_t ticks);

void put(json_t *object, const char *key, json_t *value); // takes the value
void put_integer(json_t *object, const char *key, uint64_t value);
void put_real(json_t *object, const char *key, double value); // null if it is not finite
void put_text(json_t *object, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Appends a new object, or the given one, and returns it.
json_t *append(json_t *array, json_t *object);

// These take a path such as "efficiency.load_balance", or "waits.0.seconds" for an array's first
// item, and give NULL, 0 or "" where there is nothing.
json_t *at(json_t *object, const char *path);
double real_at(json_t *object, const char *path);
uint64_t integer_at(json_t *object, const char *path);
const char *text_at(json_t *object, const char *path);

// Sorts objects by a number, largest first and otherwise stably, and keeps at most MOST.
void sort_by(json_t *array, const char *key, size_t most);

struct phrase {
    char text[400];
};

// "solver.c:12", or the caller's name, or "".
struct phrase line_phrase(json_t *site);
// "MPI_Recv at solver.c:12", as far as that is known.
struct phrase site_phrase(json_t *site);
// "rank 3", "ranks 0-3, 8" or "all ranks", from a sorted array of numbers.
struct phrase ranks_phrase(json_t *ranks, json_t *report);
// "to receive from rank 1 with tag 5 on MPI_COMM_WORLD".
struct phrase need_phrase(json_t *need);
// "in MPI_Recv at solver.c:12, waiting to receive from ...". To be freed.
char *describe_stand(json_t *stand);
// "late sender"
struct phrase wait_phrase(const char *kind);
// A counter's value with its unit.
struct phrase quantity_phrase(double value, const char *unit);

struct words derived_words(const char *key, double value);

void print_tables(json_t *report, bool all);

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}
