// Translates the journals of processes that died or still run, and gathers node-local output.
#include "merge/job.h"

#include "common/files.h"
#include "common/journal.h"
#include "common/layout.h"
#include "merge/file_moves.h"
#include "merge/team.h"
#include "translate/translate.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPYING_SUFFIX ".copying"
enum { DESCRIPTORS_MAX = 1024, DESCRIPTORS_BESIDE_LANES = 4 };

// A file that the original lacks is left for the merge to report.
static bool copy_file(const char *from_folder, const char *to_folder, const char *name)
{
    char from[PATH_MAX], to[PATH_MAX];
    return path_format(from, "%s/%s", from_folder, name) &&
           path_format(to, "%s/%s", to_folder, name) && (link_or_copy(from, to) || errno == ENOENT);
}

static bool copy_events(const char *from_folder, const char *to_folder)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (!path_format(from, "%s/" PROCESS_ARCHIVE, from_folder) ||
        !path_format(to, "%s/" PROCESS_ARCHIVE, to_folder) || mkdir(to, 0777) != 0)
        return false;
    DIR *listing = opendir(from);
    if (!listing)
        return errno == ENOENT;
    bool copied = true;
    for (struct dirent *entry; copied && (entry = readdir(listing));)
        copied = fnmatch(LOCATION_FILES, entry->d_name, FNM_EXTMATCH) != 0 ||
                 copy_file(from, to, entry->d_name);
    closedir(listing);
    return copied;
}

static const char *copy_process(const char *original, const char *run, const char *name)
{
    char draft_name[PATH_MAX], draft[PATH_MAX], copy[PATH_MAX];
    if (!path_format(draft_name, "%s" COPYING_SUFFIX, name) ||
        !path_format(draft, "%s/%s", run, draft_name) || !path_format(copy, "%s/%s", run, name))
        return strerror(errno);
    // Under a launcher, several merges of one host may come for the same process.
    int lock = open(original, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return strerror(errno);
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    run_remove_process(run, draft_name);
    bool copied = is_present(run, name) ||
                  (mkdir(draft, 0777) == 0 && copy_events(original, draft) &&
                   copy_file(original, draft, PROCESS_ARCHIVE ".otf2") &&
                   copy_file(original, draft, PROCESS_ARCHIVE ".def") &&
                   copy_file(original, draft, IDENTITY_FILE) && rename(draft, copy) == 0);
    const char *problem = copied || is_present(run, name) ? NULL : strerror(errno);
    run_remove_process(run, draft_name);
    close(lock);
    return problem;
}

static pthread_mutex_t budget_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static uint64_t in_use;

// A translation holds a descriptor and a buffer for each lane, so only so many run at once.
static enum translation translate_within_budget(const char *journal, const char *run,
                                                uint32_t lanes, char problem[MESSAGE_MAX])
{
    long limit = sysconf(_SC_OPEN_MAX);
    uint64_t budget = limit > 0 && limit < DESCRIPTORS_MAX ? (uint64_t)limit : DESCRIPTORS_MAX;
    uint64_t wanted = (uint64_t)lanes + DESCRIPTORS_BESIDE_LANES;
    pthread_mutex_lock(&budget_lock);
    while (in_use && in_use + wanted > budget * 3 / 4)
        pthread_cond_wait(&freed, &budget_lock);
    in_use += wanted;
    pthread_mutex_unlock(&budget_lock);
    enum translation result = translate_journal(journal, run, problem);
    pthread_mutex_lock(&budget_lock);
    in_use -= wanted;
    pthread_cond_broadcast(&freed);
    pthread_mutex_unlock(&budget_lock);
    return result;
}

void recover_task(struct packet shared, struct packet question, struct packet *answer)
{
    const char *source = packet_take_text(&shared), *run = packet_take_text(&shared);
    bool has_ranks = packet_take_number(&shared);
    const char *name = packet_take_text(&question);
    char path[PATH_MAX], problem[MESSAGE_MAX];
    if (!path_format(path, "%s/%s", source, name)) {
        packet_put_text(answer, strerror(errno));
        return;
    }
    if (packet_take_number(&question) == ENTRY_TRANSLATED) {
        const char *cause = copy_process(path, run, name);
        if (cause)
            packet_put_text(answer, cause);
        return;
    }
    struct journal_header header;
    bool live, is_readable = journal_peek(path, &header, &live, problem);
    if (is_readable && has_ranks && header.process.rank == NO_RANK) {
        if (!live)
            unlink(path);
        return;
    }
    // A journal that has vanished was translated by its own process.
    if ((is_readable &&
         translate_within_budget(path, run, header.lanes, problem) != TRANSLATION_FAILED) ||
        !is_present(source, name))
        return;
    packet_put_text(answer, problem);
    if (is_readable)
        packet_put(answer, &header.process, sizeof header.process);
}

struct recovery {
    entry_list entries;
    bool gathers;
    size_t first; // merges that share a source start at different places in it
    process_list failures;
};

static const struct entry *entry_at(const struct recovery *recovery, size_t item)
{
    return &recovery->entries.items[(recovery->first + item) % recovery->entries.count];
}

static void ask(void *context, size_t item, struct packet *question)
{
    const struct recovery *recovery = context;
    const struct entry *entry = entry_at(recovery, item);
    if (entry->kind == ENTRY_JOURNAL || (entry->kind == ENTRY_TRANSLATED && recovery->gathers)) {
        packet_put_text(question, entry->name);
        packet_put_number(question, entry->kind);
    }
}

static void hear(void *context, size_t item, struct packet answer)
{
    struct recovery *recovery = context;
    const struct entry *entry = entry_at(recovery, item);
    struct process process = {.name = format_text("%s", entry->name),
                              .problem = format_text("%s", packet_take_text(&answer)),
                              .started_ns = entry->started_ns};
    process.is_known = answer.taken < answer.length;
    if (process.is_known)
        process.who = *(const struct process_identity *)packet_take(&answer, 1, NULL);
    ARRAY_ADD(recovery->failures, process);
}

process_list recover_processes(const char *source, const char *run)
{
    struct recovery recovery = {run_list_entries(source), .gathers = strcmp(source, run) != 0};
    if (recovery.gathers)
        recovery.first = (size_t)getpid() * 7919;
    struct work work = {recover_task, "recovering", recovery.entries.count,
                        .ask = ask,   .hear = hear, .context = &recovery};
    packet_put_text(&work.shared, source);
    packet_put_text(&work.shared, run);
    packet_put_number(&work.shared, run_has_rank(source) || run_has_rank(run));
    team_do(&work);
    free(work.shared.bytes);
    entries_free(&recovery.entries);
    return recovery.failures;
}
