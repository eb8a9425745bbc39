// Prints the nanoseconds that each kind of probed work takes: the best of several blocks.
#include "timing.h"

#include <pthread.h>
#include <ranktrace.h>
#include <stdio.h>

enum { CALLS = 200000 };

#define PLAIN __attribute__((no_instrument_function))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile uint64_t sink;

PLAIN static void floor_of_two_reads(void)
{
    read_clock_twice();
}

PLAIN static void lock_and_unlock(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

PLAIN static void region(void)
{
    ranktrace_region_begin("a phase of the solver");
    ranktrace_region_end("a phase of the solver");
}

static void function(void)
{
    sink = 0;
}

PLAIN static void parallel(void)
{
#pragma omp parallel num_threads(2)
    sink = 0;
}

PLAIN static void *idle(void *argument)
{
    return argument;
}

PLAIN static void thread(void)
{
    pthread_t handle;
    pthread_create(&handle, NULL, idle, NULL);
    pthread_join(handle, NULL);
}

PLAIN static void measure(const char *name, void (*volatile work)(void), int repeats, int calls)
{
    double best = 1e18;
    for (int block = 0; block < BLOCKS; block++) {
        double start = nanoseconds();
        for (int i = 0; i < repeats; i++)
            work();
        double taken = nanoseconds() - start;
        best = taken < best ? taken : best;
    }
    printf("%s %.2f\n", name, best / repeats / calls);
}

PLAIN int main(void)
{
    // Once there has been a thread, glibc's locks use atomic instructions.
    measure("thread", thread, CALLS / 500, 1);
    measure("floor", floor_of_two_reads, CALLS, 1);
    measure("lock", lock_and_unlock, CALLS, 2);
    measure("region", region, CALLS, 1);
    measure("function", function, CALLS, 1);
    measure("parallel", parallel, CALLS / 20, 1);
    return 0;
}
