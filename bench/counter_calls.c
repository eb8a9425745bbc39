// Prints the nanoseconds of an MPI_Barrier, of two clock reads, and of two PAPI_read calls for the
// events that the arguments name. Short blocks of each alternate, so all meet the same conditions.
#include "common/clock.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef HAVE_PAPI
#include <papi.h>
#endif

// A block is long enough to hold several flushes of the journal.
enum { BLOCKS = 30, CALLS = 5000, EVENTS_MAX = 8 };
enum { BARRIER, CLOCKS, READS, KINDS };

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

int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    int kinds = start_papi(count - 1, arguments + 1) ? KINDS : READS;
    double best[KINDS] = {0};
    for (int block = 0; block < BLOCKS; block++) {
        for (int kind = 0; kind < kinds; kind++) {
            double took = time_block(kind);
            best[kind] = block == 0 || took < best[kind] ? took : best[kind];
        }
    }
    printf("%.1f %.1f %.1f\n", best[BARRIER], best[CLOCKS], best[READS]);
    return MPI_Finalize();
}
