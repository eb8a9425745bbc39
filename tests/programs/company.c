// Programs with habits that a tracer could trip over. Each makes 30,000 barriers, which is enough
// to fill several windows, and prints what it noticed.
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *habit = "";
static volatile sig_atomic_t children_seen, alarms;

static int has(const char *name)
{
    return strcmp(habit, name) == 0;
}

static void barriers(int count)
{
    for (int i = 0; i < count; i++) {
        errno = EDOM;
        MPI_Barrier(MPI_COMM_SELF);
        if (errno != EDOM)
            puts("errno changed");
    }
}

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

static void start_children(void)
{
    char line[32] = "";
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 10000; i++)
            MPI_Wtick();
        exit(1);
    }
    printf("fork %d\n", status_of(child));
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): programs do call it
    if ((child = vfork()) == 0)
        _exit(2);
    printf("vfork %d\n", status_of(child));
    printf("system %d\n", WEXITSTATUS(system("exit 3")));
    FILE *pipe = popen("echo piped", "r");
    printf("popen %s", fgets(line, sizeof line, pipe));
    pclose(pipe);
    posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", "exit 4", NULL}, environ);
    printf("spawn %d\n", status_of(child));
}

// Every number that the tracer could have held is given to a file of the program's.
static void replace_descriptors(void)
{
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    for (int i = 0; i < 250; i++)
        open("own", O_WRONLY | O_CREAT, 0644);
}

static void on_signal(int number)
{
    if (number == SIGCHLD)
        children_seen += write(STDOUT_FILENO, "a child ended\n", 14) > 0;
    else
        alarms += MPI_Wtick() > 0; // NOLINT(bugprone-signal-handler): programs do
}

__attribute__((constructor)) static void before_main(int count, char **arguments)
{
    habit = count > 1 ? arguments[1] : "";
    if (has("outside_main")) {
        MPI_Init(NULL, NULL);
        barriers(10000);
    }
}

__attribute__((destructor)) static void after_main(void)
{
    int flag;
    if (has("outside_main")) {
        barriers(10000);
        MPI_Finalize();
        MPI_Finalized(&flag);
    }
}

int main(void)
{
    struct stat own;
    if (has("outside_main")) {
        barriers(10000);
        return 0;
    }
    if (has("descriptors"))
        replace_descriptors();
    if (has("directory") && chdir("/") != 0)
        return 1;
    if (has("environment"))
        for (char **entry = environ; *entry; entry++)
            if (strncmp(*entry, "RANKTRACE_", 10) == 0)
                memset(*entry + 10, 'x', strlen(*entry) - 10);
    MPI_Init(NULL, NULL);
    barriers(10000);
    if (has("children"))
        start_children();
    if (has("signals")) {
        signal(SIGCHLD, on_signal);
        signal(SIGALRM, on_signal);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    }
    barriers(20000);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    MPI_Finalize();
    if (has("descriptors") && stat("own", &own) == 0)
        printf("own file has %lld bytes\n", (long long)own.st_size);
    printf("done\n");
    return 0;
}
