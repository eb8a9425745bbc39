#include "cli/run_ranks.h"

#include "common/files.h"
#include "merge/file_moves.h"
#include "merge/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEATH_WAIT_STEPS = 200, DEATH_WAIT_STEP_US = 10000 };

struct tally {
    uint32_t arrived, left;
};

// One small file counts the ranks, so that none has to list the folder.
static bool add_to_tally(const char *run_folder, const char *name, struct tally *tally)
{
    struct tally before = {0};
    int descriptor = open_locked(run_folder, name);
    if (descriptor < 0)
        return false;
    bool counted = pread(descriptor, &before, sizeof before, 0) >= 0;
    tally->arrived += before.arrived;
    tally->left += before.left;
    counted = counted && write_all_at(descriptor, tally, sizeof *tally, 0);
    close(descriptor);
    return counted;
}

// If the wrapper was killed, its command may be a moment behind.
static void wait_for_end(int pipe)
{
    pid_t command = 0;
    char nothing;
    if (read(pipe, &command, sizeof command) != sizeof command || read(pipe, &nothing, 1) == 1)
        return;
    for (int step = 0; step < DEATH_WAIT_STEPS && kill(command, 0) == 0; step++)
        usleep(DEATH_WAIT_STEP_US);
}

static bool leaves_last(const char *run_folder, const char *name, const struct launch *launch)
{
    struct tally tally = {.left = 1};
    if (!add_to_tally(run_folder, name, &tally) || tally.left != tally.arrived)
        return false;
    // Some ranks may have no wrapper, or another folder. But MPI starts only once all have come.
    char path[PATH_MAX];
    return (tally.left >= launch->size || run_has_rank(run_folder)) &&
           path_format(path, "%s/%s", run_folder, name) && unlink(path) == 0;
}

bool watcher_start(struct watcher *watcher, const char *run_folder, const struct launch *launch,
                   void (*finish)(void))
{
    char name[PATH_MAX];
    int ends[2];
    path_format(name, ".ranks-%016" PRIx64, launch->world_key);
    if (pipe2(ends, O_CLOEXEC) != 0 || (watcher->id = fork()) < 0)
        return false;
    if (watcher->id > 0) {
        close(ends[0]);
        watcher->pipe = ends[1];
        // Counted here, to be sure of it before the command starts.
        return add_to_tally(run_folder, name, &(struct tally){.arrived = 1});
    }
    setsid();
    // Slurm signals every process of a step, some seconds before it kills them.
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    dup2(ends[0], STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);
    wait_for_end(STDIN_FILENO);
    if (leaves_last(run_folder, name, launch))
        finish();
    _exit(EXIT_SUCCESS);
}

void watcher_follow(const struct watcher *watcher, pid_t command)
{
    TEMP_FAILURE_RETRY(write(watcher->pipe, &command, sizeof command));
}

void watcher_wait(const struct watcher *watcher)
{
    TEMP_FAILURE_RETRY(write(watcher->pipe, "", 1));
    close(watcher->pipe);
    waitpid(watcher->id, NULL, 0);
}
