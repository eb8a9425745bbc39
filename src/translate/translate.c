#include "translate/translate.h"

#include "common/files.h"
#include "common/layout.h"
#include "common/trace_names.h"
#include "translate/events.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(char problem[MESSAGE_MAX], const char *cause)
{
    snprintf(problem, MESSAGE_MAX, "%s", cause);
    return false;
}

static void remove_matching(int parent, const char *name, const char *pattern)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0)
            unlinkat(descriptor, entry->d_name, 0);
        else if (parent == AT_FDCWD && strcmp(entry->d_name, PROCESS_ARCHIVE) == 0)
            remove_matching(descriptor, entry->d_name, "+([0-9]).@(evt|def)");
    }
    if (folder)
        closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

// Removes only the files that translation writes.
static void remove_process_folder(const char *folder)
{
    remove_matching(AT_FDCWD, folder, "@(" PROCESS_ARCHIVE ".@(otf2|def)|" IDENTITY_FILE ")");
}

static void describe_end(struct translator *translator, bool live)
{
    const struct journal_header *header = translator->header;
    bool left_mpi = header->process.rank == NO_RANK || header->flags & JOURNAL_MPI_FINALIZED;
    uint32_t *end = &translator->identity.fixed.end;
    *end = live ? PROCESS_RUNNING : PROCESS_CUT_SHORT;
    if (live)
        mark_partial(translator, "it was still running");
    else if (!(header->flags & JOURNAL_FINISHED))
        mark_partial(translator, "it was killed, crashed or called exec");
    else if (!left_mpi)
        mark_partial(translator, "it exited without MPI_Finalize");
    else
        *end = PROCESS_FINISHED;
}

struct job {
    struct translator translator;
    const char *folder;
};

static void write_archive(void *argument)
{
    struct job *job = argument;
    struct translator *translator = &job->translator;
    translator->archive = archive_create(job->folder, PROCESS_ARCHIVE, DEFINITION_CHUNK_BYTES);
    OTF2_Archive_SetBoolProperty(translator->archive, ANCHOR_ONE_PROCESS, true, true);
    OTF2_Archive_OpenEvtFiles(translator->archive);
    translator->writer = OTF2_Archive_GetGlobalDefWriter(translator->archive);
    events_translate(translator);
    OTF2_Archive_CloseEvtFiles(translator->archive);
    OTF2_Archive_Close(translator->archive);
}

static bool write_folder(int descriptor, const struct journal_header *header, bool live,
                         const char *folder, char problem[MESSAGE_MAX])
{
    struct job job = {
        {.header = header, .descriptor = descriptor, .identity.fixed.process = header->process},
        folder};
    describe_end(&job.translator, live);
    const char *error = mkdir(folder, 0777) ? strerror(errno) : archive_guard(write_archive, &job);
    if (!error)
        error = identity_write(&job.translator.identity, folder);
    identity_free(&job.translator.identity);
    return !error || fail(problem, error);
}

struct paths {
    char finished[PATH_MAX], unfinished[PATH_MAX], snapshot[PATH_MAX];
};

static enum translation translate_locked(int descriptor, const char *journal,
                                         const struct paths *paths, char problem[MESSAGE_MAX])
{
    // Liveness comes first: a process that ends in between has then left a whole header.
    struct journal_header header;
    if (!journal_read_header(descriptor, &header, problem))
        return TRANSLATION_FAILED;
    bool live = journal_is_live(descriptor, &header);
    if (!journal_read_header(descriptor, &header, problem))
        return TRANSLATION_FAILED;

    remove_process_folder(paths->unfinished);
    bool written = write_folder(descriptor, &header, live, paths->unfinished, problem);
    if (written) {
        // An earlier translation may have died before it removed the journal.
        const char *result = live ? paths->snapshot : paths->finished;
        remove_process_folder(result);
        written = rename(paths->unfinished, result) == 0 || fail(problem, strerror(errno));
    }
    if (!written) {
        remove_process_folder(paths->unfinished);
        return TRANSLATION_FAILED;
    }
    if (live)
        return TRANSLATION_SNAPSHOT;
    unlink(journal);
    return TRANSLATION_DONE;
}

enum translation translate_journal(const char *journal, const char *run_folder,
                                   char problem[MESSAGE_MAX])
{
    const char *name = basename(journal);
    int length = (int)(strlen(name) - strlen(JOURNAL_SUFFIX));
    struct paths paths;
    if (!path_format(paths.finished, "%s/%.*s", run_folder, length, name) ||
        !path_format(paths.unfinished, "%s" UNFINISHED_SUFFIX, paths.finished) ||
        !path_format(paths.snapshot, "%s" SNAPSHOT_SUFFIX, paths.finished)) {
        fail(problem, strerror(errno));
        return TRANSLATION_FAILED;
    }
    int descriptor = open(journal, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        fail(problem, strerror(errno));
    else
        journal_lock(descriptor, JOURNAL_LOCK_TRANSLATING);

    // Whoever held the lock may have done the work.
    enum translation result = TRANSLATION_FAILED;
    if (access(journal, F_OK) != 0 && access(paths.finished, F_OK) == 0)
        result = TRANSLATION_DONE;
    else if (descriptor >= 0)
        result = translate_locked(descriptor, journal, &paths, problem);
    if (descriptor >= 0)
        close(descriptor);
    return result;
}
