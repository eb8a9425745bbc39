// The steps of merging one run.
#include "merge/merge_run.h"

#include "merge/file_moves.h"
#include "merge/findings.h"
#include "merge/job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool list_processes(struct job *job)
{
    process_list found = recover_processes(job->run, job->run);
    roster_inspect(job, &found);
    char *earlier = roster_set_aside_earlier_job(job, &found);
    if (earlier) {
        say("an earlier job had the same identity, and is now the run %s", earlier);
        merge_run(earlier, MERGE_QUIET, false);
        free(earlier);
        job->was_split = true;
        processes_free(&found);
        roster_inspect(job, &found);
    }
    return roster_number(job, &found) && !*job->problem;
}

static bool has_something_to_merge(struct job *job)
{
    if (job->stamp.processes)
        return true;
    const struct process *unread = job->strays.count ? job->strays.items : NULL;
    ARRAY_EACH (process, job->processes)
        if (!unread && process->problem)
            unread = process;
    if (!unread)
        return job_fail(job, "no process has left anything in it");
    return job_fail(job, "no process can be read: %s, for one, because %s", unread->name,
                    unread->problem);
}

static bool merge_locked(struct job *job)
{
    staging_remove_all(job->run);
    if (!list_processes(job))
        return false;
    unify_definitions(job);
    bool merged = has_something_to_merge(job) && staging_create(job) && fit_clocks(job) &&
                  write_archive(job) && staging_publish(job);
    staging_remove_all(job->run);
    return merged;
}

bool merge_run(const char *run, enum merge_detail detail, bool only_if_needed)
{
    char *absolute = realpath(run, NULL);
    int lock = absolute ? open_locked(absolute, LOCK_FILE) : -1;
    if (lock < 0) {
        // Someone who may only read the folder is still served by its last merge.
        int cause = errno;
        bool has_trace =
            only_if_needed && (cause == EACCES || cause == EROFS) && run_examine(run).is_merged;
        say("cannot merge %s: %s%s", run, strerror(cause),
            has_trace ? "; using its last trace" : "");
        free(absolute);
        return has_trace;
    }
    struct job job = {.run = absolute};
    // Whoever held the lock may have done the work.
    bool is_needed = !only_if_needed || run_examine(absolute).needs_merge;
    bool merged = !is_needed || merge_locked(&job);
    if (!merged)
        say("cannot merge %s: %s", run, job.problem);
    else if (is_needed)
        findings_tell(&job, detail);
    job_free(&job);
    close(lock);
    free(absolute);
    return merged;
}
