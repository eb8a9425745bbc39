// The output folder: which of its runs to merge, and which is the newest.
#include "merge/merge.h"

#include "common/files.h"
#include "common/layout.h"
#include "common/settings.h"
#include "merge/file_moves.h"
#include "merge/job.h"
#include "merge/merge_run.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The folder's archive is three links through this one, so that one rename changes all three.
#define NEWEST_LINK "newest"

struct run {
    char *path;
    const char *name;
    struct run_state state;
};
typedef ARRAY(struct run) run_list;

static int newest_first(const void *first, const void *second)
{
    const struct run *one = first, *other = second;
    int order = compare_numbers(other->state.started_ns, one->state.started_ns);
    return order ? order : strcmp(one->name, other->name);
}

static run_list list_runs_where(const char *folder, bool is_awaited)
{
    run_list runs = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return runs;
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, RUN_PREFIX, strlen(RUN_PREFIX)) != 0)
            continue;
        struct run run = {.path = format_text("%s/%s", folder, entry->d_name)};
        run.name = run.path + strlen(folder) + 1;
        if (is_real_folder(run.path))
            run.state = run_examine(run.path);
        if (is_awaited ? run.state.is_awaited : run.state.is_ours)
            ARRAY_ADD(runs, run);
        else
            free(run.path);
    }
    closedir(listing);
    if (runs.count)
        qsort(runs.items, runs.count, sizeof *runs.items, newest_first);
    return runs;
}

static run_list list_runs(const char *folder)
{
    return list_runs_where(folder, false);
}

static void runs_free(run_list *runs)
{
    ARRAY_EACH (run, *runs)
        free(run->path);
    free(runs->items);
}

// A run in which nothing happened never displaces another.
static const struct run *newest_merged(const run_list *runs)
{
    const struct run *idle = NULL;
    ARRAY_EACH (run, *runs) {
        if (run->state.is_merged && !run->state.is_idle)
            return run;
        if (run->state.is_merged && !idle)
            idle = run;
    }
    return idle;
}

static bool read_link(const char *folder, const char *name, char target[PATH_MAX])
{
    char path[PATH_MAX];
    ssize_t length =
        path_format(path, "%s/%s", folder, name) ? readlink(path, target, PATH_MAX - 1) : -1;
    target[length < 0 ? 0 : length] = '\0';
    return length >= 0;
}

// The name of a file that stands where one of our links belongs, or NULL.
static const char *foreign_name(const char *folder)
{
    char target[PATH_MAX], expected[PATH_MAX];
    for (size_t i = LENGTH_OF(archive_parts); i-- > 0;) {
        path_format(expected, NEWEST_LINK "/%s", archive_parts[i]);
        if (is_present(folder, archive_parts[i]) &&
            !(read_link(folder, archive_parts[i], target) && strcmp(target, expected) == 0))
            return archive_parts[i];
    }
    bool is_ours = !is_present(folder, NEWEST_LINK) ||
                   (read_link(folder, NEWEST_LINK, target) && !strchr(target, '/') &&
                    strncmp(target, RUN_PREFIX, strlen(RUN_PREFIX)) == 0);
    return is_ours ? NULL : NEWEST_LINK;
}

static bool point_at(const char *folder, const struct run *run)
{
    // The draft lies in the run's folder, which is ours, and leads there once it has moved.
    char draft[PATH_MAX], path[PATH_MAX];
    return path_format(draft, "%s/." NEWEST_LINK "-%" PRIx64, run->path,
                       clock_ns(CLOCK_REALTIME)) &&
           path_format(path, "%s/" NEWEST_LINK, folder) && symlink(run->name, draft) == 0 &&
           rename(draft, path) == 0;
}

static bool link_archive(const char *folder)
{
    char target[PATH_MAX], path[PATH_MAX];
    for (size_t i = 0; i < LENGTH_OF(archive_parts); i++)
        if (!is_present(folder, archive_parts[i]) &&
            (!path_format(target, NEWEST_LINK "/%s", archive_parts[i]) ||
             !path_format(path, "%s/%s", folder, archive_parts[i]) ||
             (symlink(target, path) != 0 && errno != EEXIST)))
            return false;
    return true;
}

// Returns the newest run's path, to be freed. It looks again after each change, because another
// merge may have made one in between.
static char *link_newest(const char *folder, enum merge_detail detail)
{
    for (;;) {
        char current[PATH_MAX];
        run_list runs = list_runs(folder);
        const struct run *newest = newest_merged(&runs);
        const char *foreign = foreign_name(folder);
        read_link(folder, NEWEST_LINK, current);
        bool moves = newest && !foreign && strcmp(current, newest->name) != 0;
        bool failed =
            newest && !foreign && ((moves && !point_at(folder, newest)) || !link_archive(folder));
        if (failed && detail != MERGE_QUIET)
            say("cannot link %s/" ANCHOR " to %s: %m", folder, newest->name);
        if (newest && foreign && detail != MERGE_QUIET)
            say("%s/%s is not a link that ranktrace made, so it is left as it is", folder, foreign);
        char *path = newest ? format_text("%s", newest->path) : NULL;
        runs_free(&runs);
        if (!moves || failed)
            return path;
        free(path);
    }
}

bool merge_is_newest(const char *folder, const char *anchor)
{
    char path[PATH_MAX];
    struct stat linked, own;
    return path_format(path, "%s/" ANCHOR, folder) && stat(path, &linked) == 0 &&
           stat(anchor, &own) == 0 && linked.st_dev == own.st_dev && linked.st_ino == own.st_ino;
}

static bool has_entries(const char *run)
{
    entry_list entries = run_list_entries(run);
    bool has = entries.count > 0;
    entries_free(&entries);
    return has;
}

static bool may_hold_calls(const struct run *run)
{
    return !run->state.is_idle || (run->state.needs_merge && run_has_calls(run->path));
}

// Fails if the newest real run cannot be merged: an older trace must not pass for it.
static bool merge_runs(const struct merge_request *request, const run_list *runs)
{
    const struct run *newest = runs->items;
    while (newest < runs->items + runs->count && !may_hold_calls(newest))
        newest++;
    bool all_are_idle = newest == runs->items + runs->count;
    newest = all_are_idle ? runs->items : newest;
    bool merged =
        !(request->only_if_needed ? newest->state.needs_merge : has_entries(newest->path)) ||
        merge_run(newest->path, request->detail, request->only_if_needed);
    ARRAY_EACH (run, *runs)
        if (!request->only_if_needed && run != newest && run->state.needs_merge &&
            may_hold_calls(run))
            merge_run(run->path, MERGE_QUIET, true);
    return merged;
}

static void mention_later_run(const char *folder, const struct run *newest)
{
    run_list awaited = list_runs_where(folder, true);
    if (awaited.count && awaited.items->state.started_ns > newest->state.started_ns)
        say("the last run, %s, has no process there yet, so this is an earlier one",
            awaited.items->path);
    runs_free(&awaited);
}

static char *anchor_of(char *run)
{
    char *anchor = run ? format_text("%s/" ANCHOR, run) : NULL;
    free(run);
    return anchor;
}

static char *merge_named_run(const struct merge_request *request)
{
    char *run = format_text("%s/" RUN_PREFIX "%s", request->folder, request->run);
    bool has_processes = has_entries(run);
    if (!has_processes)
        say("no process has left a trace in %s; a static or setuid program cannot be traced, and "
            "all hosts must see that folder",
            request->folder);
    if (!has_processes || !merge_run(run, request->detail, false)) {
        free(run);
        return NULL;
    }
    free(link_newest(request->folder, request->detail));
    return anchor_of(run);
}

char *merge_folder(const struct merge_request *request)
{
    const char *folder = request->folder;
    if (request->run)
        return merge_named_run(request);
    DIR *listing = opendir(folder);
    if (!listing) {
        say("cannot open %s: %m", folder);
        return NULL;
    }
    closedir(listing);
    run_list runs = list_runs(folder);
    char *run = NULL;
    if (runs.count) {
        mention_later_run(folder, runs.items);
        if (merge_runs(request, &runs) && !(run = link_newest(folder, request->detail)))
            say("the runs in %s changed during the merge; try again", folder);
    } else if (has_entries(folder)) {
        if ((request->only_if_needed && !run_examine(folder).needs_merge) ||
            merge_run(folder, request->detail, request->only_if_needed))
            run = format_text("%s", folder);
    } else if (is_present(folder, ANCHOR) &&
               (request->only_if_needed || run_examine(folder).is_merged)) {
        run = format_text("%s", folder);
    } else {
        say("%s holds no trace: no traced process has written to it", folder);
    }
    runs_free(&runs);
    return anchor_of(run);
}

static void gather_run(const char *folder, const struct run *source)
{
    char *run = format_text("%s/%s", folder, source->name);
    char *from = realpath(source->path, NULL);
    char *to = from && make_folders(run) && is_real_folder(run) ? realpath(run, NULL) : NULL;
    process_list failures = {0};
    if (!to)
        say("cannot gather %s into %s: %m", source->path, run);
    else if (strcmp(from, to) != 0)
        failures = recover_processes(from, to);
    if (failures.count)
        say("cannot gather %zu of the processes in %s: %s, for one, because %s", failures.count,
            source->path, failures.items->name, failures.items->problem);

    processes_free(&failures);
    free(run);
    free(from);
    free(to);
}

bool merge_gather(const char *folder, const char *source, const char *name)
{
    run_list runs = list_runs(source);
    bool has_runs = runs.count > 0;
    ARRAY_EACH (run, runs)
        if (!name || (*name ? strcmp(run->name + strlen(RUN_PREFIX), name) == 0
                            : is_present(folder, run->name)))
            gather_run(folder, run);
    runs_free(&runs);
    return has_runs;
}

void merge_gather_journals(const char *folder, const char *run)
{
    struct settings settings;
    settings_load(&settings, NULL);
    char *journals = format_text("%.*s", SPAN_ARGUMENTS(settings.of[SETTING_JOURNAL_DIR].text));
    if (*journals)
        merge_gather(folder, journals, run ? run : "");
    free(journals);
}

char *merge_find_trace(const char *trace)
{
    struct stat status;
    if (stat(trace, &status) != 0) {
        say("cannot open %s: %m", trace);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode))
        return format_text("%s", trace);
    merge_gather_journals(trace, NULL);
    char *folder = merge_folder_name(trace);
    char *anchor = merge_folder(
        &(struct merge_request){folder, .detail = MERGE_QUIET, .only_if_needed = true});
    free(folder);
    return anchor;
}

char *merge_folder_name(const char *typed)
{
    size_t length = strlen(typed);
    while (length > 1 && typed[length - 1] == '/')
        length--;
    return format_text("%.*s", (int)length, typed);
}
