// What matters most in a report, in plain words. Each finding may name a place in the timeline.
#include "analysis/report/parts.h"

#include <stdlib.h>
#include <string.h>

// Shares of all threads' time, or of the samples, below which a thing is not worth a finding.
static const double NOTABLE_WAIT = 0.01, NOTABLE_WORK = 0.1, NOTABLE_OVERHEAD = 0.05;
static const double POOR_BALANCE = 0.9, MUCH_OF_A_WAIT = 0.4;
enum { MOST_WAITS = 3, LONGEST_CYCLE_TOLD = 4 };

// Takes TEXT.
static void find(json_t *report, const char *kind, json_t *place, char *text)
{
    json_t *finding = append(at(report, "findings"), json_pack("{ss}", "kind", kind));
    put_text(finding, "text", "%s", text);
    put(finding, "place", place ? json_incref(place) : json_null());
    free(text);
}

static json_t *first_of(json_t *report, const char *path)
{
    return json_array_get(at(report, path), 0);
}

static double share_of_time(json_t *report, double seconds)
{
    return ratio(seconds, real_at(report, "thread_seconds"));
}

static void find_deadlock_cycle(json_t *report)
{
    json_t *cycle = at(report, "deadlock.cycle"), *first = json_array_get(cycle, 0);
    size_t count = json_array_size(cycle);
    if (!count)
        return;
    char *text = format_text("The job is in a deadlock: %s", text_at(first, "label"));
    for (size_t i = 0; i < count && i < LONGEST_CYCLE_TOLD; i++) {
        char *longer = format_text("%s%s waits in %s for %s", text, i ? ", which" : "",
                                   site_phrase(at(json_array_get(cycle, i), "inside")).text,
                                   text_at(json_array_get(cycle, (i + 1) % count), "label"));
        free(text);
        text = longer;
    }
    find(report, "deadlock", first,
         count > LONGEST_CYCLE_TOLD ? format_text("%s, and so on round %zu ranks.", text, count)
                                    : format_text("%s.", text));
    free(text);
}

static void find_unfinished(json_t *report)
{
    static const char *const told[][2] = {{"cut short", "The job did not finish"},
                                          {"running", "This is a snapshot of a running job"},
                                          {"missing", "Some of the job is not in the trace"}};
    for (size_t end = 0; end < LENGTH_OF(told); end++) {
        json_t *ranks = json_array(), *rank;
        size_t i;
        json_array_foreach (at(report, "ranks"), i, rank)
            if (strcmp(text_at(rank, "end"), told[end][0]) == 0)
                append(ranks, json_incref(at(rank, "rank")));
        if (json_array_size(ranks))
            find(report, "unfinished", end < 2 ? first_of(report, "stands") : NULL,
                 format_text("%s: %s %s %s.", told[end][1], ranks_phrase(ranks, report).text,
                             json_array_size(ranks) == 1 ? "was" : "were", told[end][0]));
        json_decref(ranks);
    }
}

// Who stands behind a list of waiters or causes: one name if it has most of the time.
static char *who(json_t *wait, const char *list, const char *count_key, const char *noun)
{
    json_t *first = first_of(wait, list);
    uint64_t count = integer_at(wait, count_key);
    double share = ratio(real_at(first, "seconds"), real_at(wait, "seconds"));
    if (share > 0.95)
        return format_text("%s", text_at(first, "label"));
    if (share > 1.5 / (double)count && share >= MUCH_OF_A_WAIT)
        return format_text("%s (%s of it on %s)", as_count(count, noun).text,
                           as_percent(share).text, text_at(first, "label"));
    return format_text("%s", as_count(count, noun).text);
}

static size_t count_in_mpi(json_t *list)
{
    size_t count = 0, i;
    json_t *entry;
    json_array_foreach (list, i, entry)
        count += real_at(entry, "mpi_seconds") > 0;
    return count;
}

static void find_wait(json_t *report, json_t *wait)
{
    const char *kind = text_at(wait, "kind");
    bool are_ranks = strcmp(text_at(wait, "site.kind"), "mpi") == 0 &&
                     count_in_mpi(at(report, "threads")) <= count_in_mpi(at(report, "ranks"));
    bool is_lock = strcmp(kind, wait_names[WAIT_LOCK]) == 0;
    char *waiters = who(wait, "waiters", "waiter_count", are_ranks ? "rank" : "thread");
    char *causes = who(wait, "causes", "cause_count", are_ranks ? "rank" : "thread");
    struct phrase name = wait_phrase(kind), site = site_phrase(at(wait, "site"));
    struct phrase cause = site_phrase(at(wait, "cause_site"));
    bool is_same = strcmp(site.text, cause.text) == 0;
    if (*name.text >= 'a')
        *name.text = (char)(*name.text - 'a' + 'A');
    find(report, kind, at(wait, "longest"),
         format_text("%s: %s waited %s (%s of all time) in %s, because %s %s%s.", name.text,
                     waiters, as_seconds(real_at(wait, "seconds")).text,
                     as_percent(share_of_time(report, real_at(wait, "seconds"))).text, site.text,
                     causes,
                     is_lock   ? (is_same ? "held the lock" : "held the lock from ")
                     : is_same ? "came late"
                               : "came late to ",
                     is_same ? "" : cause.text));
    free(waiters);
    free(causes);
}

static void find_waits(json_t *report)
{
    json_t *wait;
    size_t i, found = 0;
    json_array_foreach (at(report, "waits"), i, wait) {
        if (share_of_time(report, real_at(wait, "seconds")) < NOTABLE_WAIT || found == MOST_WAITS)
            break;
        // A thread that sleeps until it is needed is mostly meant to.
        const char *kind = text_at(wait, "kind");
        if (strcmp(kind, wait_names[WAIT_JOIN]) == 0 ||
            strcmp(kind, wait_names[WAIT_CONDITION]) == 0)
            continue;
        find_wait(report, wait);
        found++;
    }
}

static void find_imbalance(json_t *report)
{
    json_t *efficiency = at(report, "efficiency");
    if (!efficiency || real_at(efficiency, "load_balance") >= POOR_BALANCE ||
        strcmp(text_at(efficiency, "of"), "ranks") != 0)
        return;
    double most = real_at(efficiency, "most_compute_seconds");
    double mean = real_at(efficiency, "mean_compute_seconds");
    if (most - mean < NOTABLE_WAIT * real_at(report, "seconds"))
        return;
    json_t *place = json_copy(at(efficiency, "busiest"));
    put_real(place, "start", 0);
    put_real(place, "seconds", real_at(report, "seconds"));
    find(report, "imbalance", place,
         format_text("Uneven work: %s computes for %s and the average rank for %s. Even shares "
                     "would save up to %s.",
                     text_at(place, "label"), as_seconds(most).text, as_seconds(mean).text,
                     as_seconds(most - mean).text));
    json_decref(place);
}

static json_t *largest(json_t *rows, const char *key, const char *kind)
{
    json_t *row, *best = NULL;
    size_t i;
    json_array_foreach (rows, i, row)
        if (strcmp(text_at(row, "kind"), kind) == 0 && real_at(row, key) > real_at(best, key))
            best = row;
    return best;
}

static void find_hot_code(json_t *report)
{
    json_t *sampled = first_of(report, "samples.functions");
    json_t *user = largest(at(report, "functions"), "own_seconds", "user");
    if (!integer_at(user, "line"))
        user = largest(at(report, "call_sites"), "own_seconds", "user");
    json_t *before = largest(at(report, "call_sites"), "before_seconds", "mpi");
    double of_samples = ratio(real_at(sampled, "samples"), real_at(report, "samples.count"));
    double of_user = share_of_time(report, real_at(user, "own_seconds"));
    double of_before = share_of_time(report, real_at(before, "before_seconds"));
    if (of_samples >= NOTABLE_WORK)
        find(report, "hot_samples", NULL,
             format_text("Hottest code: %s of the samples are in %s.", as_percent(of_samples).text,
                         site_phrase(sampled).text));
    if (of_user >= NOTABLE_WORK)
        find(report, "hot_region", at(user, "longest"),
             format_text("Costliest region: %s takes %s (%s of all time) in %s.",
                         site_phrase(user).text, as_seconds(real_at(user, "own_seconds")).text,
                         as_percent(of_user).text,
                         as_count(integer_at(user, "calls"), "call").text));
    else if (of_before >= NOTABLE_WORK && of_samples < NOTABLE_WORK)
        find(
            report, "hot_computation", at(before, "longest_before"),
            format_text("Most computation: %s (%s of all time) is in the code that leads up to %s.",
                        as_seconds(real_at(before, "before_seconds")).text,
                        as_percent(of_before).text, site_phrase(before).text));
}

static void find_cautions(json_t *report)
{
    uint64_t faults = 0;
    const char *kind;
    json_t *count;
    json_object_foreach (at(report, "faults"), kind, count)
        faults += (uint64_t)json_integer_value(count);
    if (faults)
        find(report, "faults", NULL,
             format_text("The trace has %s, so figures may be off; 'ranktrace check' lists them.",
                         as_count(faults, "fault").text));
    if (real_at(report, "overhead.share") >= NOTABLE_OVERHEAD)
        find(report, "overhead", NULL,
             format_text("Tracing itself took about %s of all time; excluding the most frequent "
                         "calls would lower that.",
                         as_percent(real_at(report, "overhead.share")).text));
}

void add_findings(json_t *report)
{
    find_deadlock_cycle(report);
    find_unfinished(report);
    if (at(report, "deadlock"))
        return; // nothing else matters yet
    find_waits(report);
    find_imbalance(report);
    if (!json_array_size(at(report, "findings")) && !json_object_size(at(report, "faults")) &&
        (integer_at(report, "messages.count") || integer_at(report, "collectives")))
        find(report, "no_waiting", NULL,
             format_text("No one call loses as much as %g%% of all time to waiting.",
                         100 * NOTABLE_WAIT));
    find_hot_code(report);
    find_cautions(report);
}
