#include "tracer/handover.h"

#include "common/files.h"
#include "tracer/arena.h"
#include "tracer/process.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 16 };

static char *library_path_entry(void)
{
    const char prefix[] = "LD_LIBRARY_PATH=";
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, prefix, sizeof prefix - 1) == 0)
            return *entry;
    return NULL;
}

static int spawn_and_wait(void *tool)
{
    char *arguments[] = {tool, (char[]){"translate"}, tracer.journal.path, tracer.run_folder, NULL};
    char *environment[] = {library_path_entry(), NULL};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t translator;
    int error = posix_spawn(&translator, tool, NULL, &attributes, arguments, environment);
    if (!error)
        waitpid(translator, NULL, 0);
    return error;
}

// A child that has called exec always sends SIGCHLD, so a silent child starts it for us.
static bool run_unnoticed(char *tool)
{
    char *stack = arena_map(STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child =
        stack ? clone(spawn_and_wait, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, tool) : -1;
    int status = 0;
    if (child > 0 && waitpid(child, &status, (int)__WCLONE) == child)
        errno = WEXITSTATUS(status);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child > 0 && !WEXITSTATUS(status);
}

void handover_to_translator(void)
{
    // The C library would flush next. The program's output must not wait for us, or die with us.
    fcloseall();
    char tool[PATH_MAX];
    if (find_installed(tool, "bin", BINDIR, "ranktrace") && run_unnoticed(tool))
        return;
    char message[MESSAGE_MAX];
    snprintf(
        message, sizeof message,
        "cannot run %.1000s: %m. Nothing is lost: 'ranktrace merge' will translate the journals",
        tool);
    say_once(tracer.run_folder, message);
}
