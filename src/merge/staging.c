// An archive is written aside and then moved into place, so that a merge that is killed, or finds
// the disk full, leaves no half-written trace.
#include "merge/job.h"

#include "common/files.h"
#include "common/layout.h"
#include "merge/file_moves.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING_PREFIX ".merge-"
#define OLD_EVENTS "old"

bool staging_create(struct job *job)
{
    struct stamp last;
    for (size_t i = 0; i < LENGTH_OF(archive_parts); i++)
        if (is_present(job->run, archive_parts[i]) && !stamp_read(&last, job->run))
            return job_fail(job, "%s is in the way, and ranktrace did not write it",
                            archive_parts[i]);
    if (is_present(job->run, MERGED_FILE) && !stamp_read(&last, job->run))
        return job_fail(job, "its file '" MERGED_FILE "' is not one that this ranktrace wrote");
    return (path_format(job->staging, "%s/" STAGING_PREFIX "XXXXXX", job->run) &&
            mkdtemp(job->staging)) ||
           job_fail(job, "%m");
}

static bool keep_fuller_trace(const struct job *job)
{
    struct stamp last;
    char earlier[PATH_MAX];
    if (job->was_split || !stamp_read(&last, job->run) || last.processes <= job->stamp.processes ||
        !is_present(job->run, ANCHOR))
        return true;
    if (!path_format(earlier, "%s/earlier-%" PRIu64, job->run, last.processes) ||
        !make_folders(earlier))
        return false;
    for (size_t i = 0; i < LENGTH_OF(archive_parts); i++)
        if (!is_present(earlier, archive_parts[i]) &&
            !move_between(job->run, earlier, archive_parts[i]) && errno != ENOENT)
            return false;
    say("the last merge had %" PRIu64 " processes, so its trace is kept in %s", last.processes,
        earlier);
    return true;
}

bool staging_publish(struct job *job)
{
    char anchor[PATH_MAX], events[PATH_MAX], old_events[PATH_MAX];
    bool published = path_format(anchor, "%s/" ANCHOR, job->run) &&
                     path_format(events, "%s/" MERGED_ARCHIVE, job->run) &&
                     path_format(old_events, "%s/" OLD_EVENTS, job->staging) &&
                     stamp_write(&job->stamp, job->staging) && keep_fuller_trace(job) &&
                     (unlink(anchor) == 0 || errno == ENOENT) &&
                     move_between(job->staging, job->run, MERGED_FILE) &&
                     (rename(events, old_events) == 0 || errno == ENOENT);
    for (size_t i = 0; published && i < LENGTH_OF(archive_parts); i++)
        published = move_between(job->staging, job->run, archive_parts[i]);
    return published || job_fail(job, "%m");
}

// What someone else had put among the old event files goes to the new ones.
static void return_foreign_files(const char *staging, const char *run)
{
    char old[PATH_MAX], new[PATH_MAX];
    DIR *listing =
        path_format(old, "%s/" OLD_EVENTS, staging) && path_format(new, "%s/" MERGED_ARCHIVE, run)
            ? opendir(old)
            : NULL;
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (!is_present(new, entry->d_name))
            move_between(old, new, entry->d_name);
    closedir(listing);
    rmdir(old);
}

static void remove_staging(const char *run, const char *name)
{
    static const char *const event_files[] = {LOCATION_FILES, NULL};
    char staging[PATH_MAX];
    struct stat status;
    if (!path_format(staging, "%s/%s", run, name) || lstat(staging, &status) != 0 ||
        !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    remove_matching(staging, MERGED_ARCHIVE, event_files);
    remove_matching(staging, OLD_EVENTS, event_files);
    return_foreign_files(staging, run);
    remove_matching(run, name,
                    (const char *[]){MERGED_ARCHIVE ".@(otf2|def)", MERGED_FILE "?(.draft-*)",
                                     "+([0-9]).times?(.runs)", NULL});
}

void staging_remove_all(const char *run)
{
    DIR *listing = opendir(run);
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(STAGING_PREFIX "??????", entry->d_name, 0) == 0)
            remove_staging(run, entry->d_name);
    closedir(listing);
}
