#include "cli/run_child.h"

#include "common/array.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
static sigset_t held, original_mask;

pid_t child_start(char **command)
{
    sigemptyset(&held);
    sigaddset(&held, SIGCHLD);
    for (size_t i = 0; i < LENGTH_OF(passed_on); i++)
        sigaddset(&held, passed_on[i]);
    sigprocmask(SIG_BLOCK, &held, &original_mask);
    // While SIGCHLD is ignored, there is no status to wait for.
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);

    // posix_spawnp will not run a script that lacks #!, as a shell does.
    int failure[2], cause = 0;
    if (pipe2(failure, O_CLOEXEC) != 0)
        return -1;
    pid_t child = fork();
    if (child == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        execvp(command[0], command);
        cause = errno;
        _exit(write(failure[1], &cause, sizeof cause) < 0);
    }
    cause = errno;
    close(failure[1]);
    if (child > 0 && read(failure[0], &cause, sizeof cause) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(failure[0]);
    errno = cause;
    return child;
}

// A terminal signals the whole process group, and mpirun takes a second Ctrl-C as an order to quit
// without cleaning up.
static bool child_has_it_too(const siginfo_t *info, pid_t child)
{
    return info->si_pid == child ||
           (info->si_code == SI_KERNEL && (info->si_signo == SIGINT || info->si_signo == SIGQUIT) &&
            getpgid(child) == getpgrp());
}

int child_wait(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(&held, &info) > 0 && info.si_signo != SIGCHLD &&
            !child_has_it_too(&info, child))
            kill(child, info.si_signo);
    }
    return status;
}

void child_release_signals(void)
{
    while (sigtimedwait(&held, NULL, &(struct timespec){0}) > 0)
        continue;
    // A closed pipe or terminal must not cost the user the merge.
    sigset_t mask = original_mask;
    sigaddset(&mask, SIGHUP);
    sigaddset(&mask, SIGPIPE);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

int child_pass_on_end(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    // Our core would overwrite the program's.
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
