// Prints the nanoseconds of an MPI_Barrier, of two clock reads, of two PAPI_read calls for the
// events that the arguments name, and of the barrier beyond those calls. Each is a median over
// short blocks that alternate, so that all meet the same conditions.
#include "common/clock.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef HAVE_PAPI
#include <papi.h>
#endif

// A block is long enough to hold several flushes of the journal.
enum { BLOCKS = 61, CALLS = 2500, EVENTS_MAX = 8 };
enum { BARRIER, CLOCKS, READS, BEYOND, KINDS };

#ifdef HAVE_PAPI
static int set = PAPI_NULL;

static bool start_papi(int count, char **names)
{
    bool works = count > 0 && count <= EVENTS_MAX &&
                 PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                 PAPI_create_eventset(&set) == PAPI_OK;
    for (int i = 0; works && i < count; i++)
        works = PAPI_add_named_event(set, names[i]) == PAPI_OK;
    return works && PAPI_start(set) == PAPI_OK;
}

static void read_papi(void)
{
    static long long values[EVENTS_MAX];
    if (PAPI_read(set, values) != PAPI_OK)
        abort();
}
#else
static bool start_papi(int count __attribute__((unused)), char **names __attribute__((unused)))
{
    return false;
}

static void read_papi(void)
{
}
#endif

static double time_block(int kind)
{
    static volatile uint64_t sink;
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (int i = 0; kind == BARRIER && i < CALLS; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; kind == CLOCKS && i < 2 * CALLS; i++)
        sink = clock_cycles();
    for (int i = 0; kind == READS && i < 2 * CALLS; i++)
        read_papi();
    (void)sink;
    return (double)(clock_ns(CLOCK_MONOTONIC) - start) / CALLS;
}

static int by_size(const void *first, const void *second)
{
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    bool has_papi = start_papi(count - 1, arguments + 1);
    double times[KINDS][BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        times[CLOCKS][block] = time_block(CLOCKS);
        times[BARRIER][block] = time_block(BARRIER);
        times[READS][block] = has_papi ? time_block(READS) : 0;
        times[BEYOND][block] = times[BARRIER][block] - times[READS][block];
    }
    for (int kind = 0; kind < KINDS; kind++) {
        qsort(times[kind], BLOCKS, sizeof(double), by_size);
        printf("%.1f%c", times[kind][BLOCKS / 2], kind == BEYOND ? '\n' : ' ');
    }
    return MPI_Finalize();
}
