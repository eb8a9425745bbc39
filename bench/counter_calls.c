// Nanoseconds for one MPI_Barrier, or for what the counters of one call are measured against.
//
//   counter_calls barrier | clocks | papi EVENT...
#include "common/clock.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_PAPI
#include <papi.h>
#endif

enum { BLOCKS = 7, CALLS = 40000, EVENTS_MAX = 8 };

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void two_clock_reads(void)
{
    static volatile uint64_t sink;
    sink += clock_cycles();
    sink += clock_cycles();
}

static double best_time(void (*call)(void))
{
    uint64_t best = UINT64_MAX;
    for (int block = 0; block < BLOCKS; block++) {
        uint64_t start = clock_ns(CLOCK_MONOTONIC);
        for (int i = 0; i < CALLS; i++)
            call();
        uint64_t took = clock_ns(CLOCK_MONOTONIC) - start;
        best = took < best ? took : best;
    }
    return (double)best / CALLS;
}

#ifdef HAVE_PAPI
static int set = PAPI_NULL;

static void two_papi_reads(void)
{
    long long values[EVENTS_MAX];
    if (PAPI_read(set, values) != PAPI_OK)
        abort();
    if (PAPI_read(set, values) != PAPI_OK)
        abort();
}

static int time_papi(int count, char **names)
{
    bool works = count <= EVENTS_MAX && PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                 PAPI_create_eventset(&set) == PAPI_OK;
    for (int i = 0; works && i < count; i++)
        works = PAPI_add_named_event(set, names[i]) == PAPI_OK;
    if (!works || PAPI_start(set) != PAPI_OK)
        return EXIT_FAILURE;
    printf("%.1f\n", best_time(two_papi_reads));
    return EXIT_SUCCESS;
}
#endif

int main(int count, char **arguments)
{
    const char *what = count > 1 ? arguments[1] : "";
#ifdef HAVE_PAPI
    if (strcmp(what, "papi") == 0)
        return time_papi(count - 2, arguments + 2);
#endif
    if (strcmp(what, "clocks") == 0) {
        printf("%.1f\n", best_time(two_clock_reads));
    } else if (strcmp(what, "barrier") == 0) {
        MPI_Init(NULL, NULL);
        printf("%.1f\n", best_time(barrier));
        MPI_Finalize();
    } else {
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
