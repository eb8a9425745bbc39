// Known work between probes. Each argument is a step, and a number before it is its size.
//
// The probes are MPI_Initialized, which opens a piece of work, and MPI_Finalized, which closes it.
// Neither needs MPI to have started.
#include "known_work.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <ranktrace.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { PAGES = 50, REUSED_NUMBERS = 600 };

static pthread_barrier_t together;

static void open_work(void)
{
    MPI_Initialized(&(int){0});
}

static void close_work(void)
{
    MPI_Finalized(&(int){0});
}

static void pages(long count)
{
    open_work();
    touch_pages(count);
    close_work();
}

static void milliseconds(long count)
{
    for (long i = 0; i < 5 * count; i++) {
        open_work();
        spin(0.0002);
        close_work();
    }
}

static void calls(long count)
{
    for (long i = 0; i < count; i++)
        pages(0);
}

// Faults, work and sleep at random, but the same each time.
static void mixture(long count)
{
    unsigned seed = 1;
    for (long i = 0; i < count; i++) {
        int choice = rand_r(&seed) % 100;
        open_work();
        if (choice < 10)
            touch_pages(1 + choice);
        else if (choice < 11)
            usleep(300);
        else if (choice < 50)
            spin(0.00002);
        close_work();
    }
}

static void *work_together(void *unused)
{
    pthread_barrier_wait(&together);
    pages(PAGES);
    pthread_barrier_wait(&together);
    return unused;
}

static void threads(long count)
{
    pthread_t *all = calloc((size_t)count, sizeof *all);
    pthread_barrier_init(&together, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        expect(pthread_create(&all[i], NULL, work_together, NULL) == 0, "pthread_create");
    for (long i = 0; i < count; i++)
        pthread_join(all[i], NULL);
    free(all);
}

static void short_threads(long count)
{
    for (long i = 0; i < count; i++)
        threads(1);
}

static void polls(long count)
{
    for (long i = 0; i < count; i++) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE);
        touch_pages(i % 10 == 0);
    }
}

static void wait_for(pid_t child)
{
    int status = 1;
    waitpid(child, &status, 0);
    expect(status == 0, "the child succeeds");
}

static void children(long count)
{
    const char *no_leak = "! ls -l /proc/$$/fd | grep perf_event";
    pid_t child = fork();
    if (child == 0) {
        pages(count);
        exit(EXIT_SUCCESS);
    }
    wait_for(child);
    child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execle("/bin/sh", "sh", "-c", no_leak, NULL, (char *[]){NULL});
        _exit(EXIT_FAILURE);
    }
    wait_for(child);
    expect(system("true") == 0, "system");
    expect(pclose(popen("true", "r")) == 0, "popen");
}

// Closes everything in one of four ways, and puts a pipe with one byte in it at every number.
static void reuse_descriptors(long way)
{
    if (way == 0)
        for (int number = 3; number < 2048; number++)
            close(number);
    else if (way == 1)
        closefrom(3);
    else if (way == 2)
        close_range(3, ~0u, 0);
    else
        syscall(SYS_close_range, 3, ~0u, 0);
    int ends[2], numbers[REUSED_NUMBERS];
    expect(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "x", 1) == 1, "pipe");
    for (int i = 0; i < REUSED_NUMBERS; i++)
        expect((numbers[i] = dup(ends[0])) >= 0, "dup");
    pages(PAGES);
    for (int i = 0; i < REUSED_NUMBERS; i++)
        expect(fcntl(numbers[i], F_GETFD) == 0, "the program keeps its descriptors");
    expect(read(ends[0], &(char){0}, 1) == 1, "the program keeps its data");
}

static void overwrite_descriptors(long count)
{
    for (int number = 3; number < count; number++)
        expect(dup2(STDIN_FILENO, number) == number, "dup2");
}

static void choose_set(long set)
{
    if (ranktrace_trace_counter_set((int)set) != RANKTRACE_OK)
        puts(ranktrace_counters_message());
}

static void sleep_for(long count)
{
    usleep((useconds_t)count * 1000);
}

// Shows how many times this thread has called read.
static void show_reads(long unused)
{
    (void)unused;
    char line[64];
    FILE *file = fopen("/proc/thread-self/io", "r");
    while (fgets(line, sizeof line, file))
        fputs(line, stdout);
    fclose(file);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(long size);
    } steps[] = {{"pages", pages},
                 {"ms", milliseconds},
                 {"calls", calls},
                 {"mixture", mixture},
                 {"threads", threads},
                 {"short-threads", short_threads},
                 {"polls", polls},
                 {"children", children},
                 {"reuse", reuse_descriptors},
                 {"overwrite", overwrite_descriptors},
                 {"set", choose_set},
                 {"reads", show_reads},
                 {"sleep", sleep_for}};
    int is_mpi = count > 1 && strcmp(arguments[1], "mpi") == 0;
    if (is_mpi)
        MPI_Init(NULL, NULL);
    // The first use of any code is a page fault too.
    touch_pages(1);
    spin(0);
    usleep(0);
    for (int i = 1 + is_mpi; i < count; i++) {
        char *name;
        long size = strtol(arguments[i], &name, 10);
        if (strcmp(name, "pthread_exit") == 0)
            pthread_exit(NULL);
        if (strcmp(name, "kill") == 0)
            raise(SIGKILL);
        size_t step = 0;
        while (strcmp(name, steps[step].name) != 0)
            expect(++step < sizeof steps / sizeof *steps, "the step is known");
        steps[step].run(size);
    }
    if (is_mpi)
        MPI_Finalize();
    puts("done");
    return EXIT_SUCCESS;
}
