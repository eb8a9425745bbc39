#include "merge/findings.h"

#include <stdio.h>
#include <stdlib.h>
#include <uthash.h>

// The trace holds the rest.
enum { RANGES_MAX = 24, LINES_MAX = 40 };

struct range {
    uint32_t first, last;
};

struct finding {
    char *text;
    size_t processes;
    ARRAY(struct range) ranges;
    UT_hash_handle hh;
};

void findings_add(struct finding **findings, const char *text, uint32_t process)
{
    struct finding *finding;
    HASH_FIND_STR(*findings, text, finding);
    if (!finding) {
        finding = allocate(1, sizeof *finding);
        finding->text = format_text("%s", text);
        HASH_ADD_KEYPTR(hh, *findings, finding->text, (unsigned)strlen(text), finding);
    }
    struct range *last =
        finding->ranges.count ? &finding->ranges.items[finding->ranges.count - 1] : NULL;
    if (last && last->last == process)
        return;
    finding->processes++;
    if (last && last->last + 1 == process)
        last->last = process;
    else
        ARRAY_ADD(finding->ranges, (struct range){process, process});
}

void findings_free(struct finding **findings)
{
    struct finding *finding = *findings;
    HASH_CLEAR(hh, *findings);
    for (struct finding *next; finding; finding = next) {
        next = finding->hh.next;
        free(finding->text);
        free(finding->ranges.items);
        free(finding);
    }
}

static void tell_one(const struct job *job, const struct finding *finding)
{
    char list[RANGES_MAX * 24 + 64], *end = list;
    for (size_t i = 0; i < finding->ranges.count && i < RANGES_MAX; i++) {
        const struct range *range = &finding->ranges.items[i];
        end += sprintf(end, "%s%u", i ? "," : "", range->first);
        if (range->last != range->first)
            end += sprintf(end, "-%u", range->last);
    }
    if (finding->ranges.count > RANGES_MAX)
        sprintf(end, ",... (%zu in all)", finding->processes);
    bool is_one = finding->processes == 1;
    const char *noun =
        job->worlds.count == 1 ? (is_one ? "rank" : "ranks") : (is_one ? "process" : "processes");
    say("%s %s: %s", noun, list, finding->text);
}

static void tell_all(const struct job *job, const struct finding *findings, size_t known_if)
{
    size_t lines = 0;
    for (const struct finding *finding = findings; finding; finding = finding->hh.next)
        if (finding->processes != known_if && lines++ < LINES_MAX)
            tell_one(job, finding);
    if (lines > LINES_MAX)
        say("and %zu more, which the trace holds as properties of its processes",
            lines - LINES_MAX);
}

static void tell_about_processes(const struct job *job, enum merge_detail detail)
{
    struct finding *findings = NULL;
    for (uint32_t number = 0; number < job->processes.count; number++) {
        const struct process *process = &job->processes.items[number];
        char text[MESSAGE_MAX];
        if (process->problem) {
            snprintf(text, sizeof text, "missing, because %s", process->problem);
            findings_add(&findings, text, number);
        } else if (detail == MERGE_QUIET) {
            continue;
        } else if (!process->is_present && process->who.rank != NO_RANK) {
            findings_add(&findings, "missing: not traced, or the files are elsewhere", number);
        } else if (process->is_present && process->end == PROCESS_RUNNING) {
            findings_add(&findings, "still running; the trace is a snapshot", number);
        } else if (process->is_present && process->end == PROCESS_CUT_SHORT) {
            findings_add(&findings, "cut short; recorded up to the end", number);
        }
    }
    tell_all(job, findings, 0);
    findings_free(&findings);
    for (size_t i = 0; i < job->strays.count && i < LINES_MAX; i++)
        say("%s is left out, because %s", job->strays.items[i].name, job->strays.items[i].problem);
    if (job->strays.count > LINES_MAX)
        say("and %zu more processes are left out", job->strays.count - LINES_MAX);
}

static void tell_about_clocks(const struct job *job)
{
    const struct timeline *timeline = &job->timeline;
    if (timeline->disorder_ns > 0)
        say("no steady clocks explain the messages; some seem to arrive up to %.1f us early",
            timeline->disorder_ns / 1e3);
    else if (timeline->unproven_clocks + 1 < job->clocks.count)
        say("fitted the clocks of %zu hosts to their messages; they agree to within %.1f us",
            job->clocks.count - timeline->unproven_clocks, timeline->uncertainty_ns / 1e3);
    if (timeline->unproven_clocks)
        say("%zu of %zu hosts exchanged too few messages to prove their time, which is as good "
            "as their wall clock",
            timeline->unproven_clocks, job->clocks.count);
}

void findings_tell(const struct job *job, enum merge_detail detail)
{
    tell_about_processes(job, detail);
    if (detail == MERGE_QUIET)
        return;
    // What concerns every process was said a moment ago, while the job ran.
    tell_all(job, job->diagnostics, detail == MERGE_AFTER_RUN ? job->stamp.processes : 0);
    tell_about_clocks(job);
}
