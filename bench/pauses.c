// Prints the 99.99th percentile, and the longest, of a barrier's microseconds on one rank.
#include "timing.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 2000000 };

static int ascending(const void *first, const void *second)
{
    float one = *(const float *)first, other = *(const float *)second;
    return (one > other) - (one < other);
}

int main(void)
{
    static float times[CALLS];
    MPI_Init(NULL, NULL);
    for (int i = 0; i < CALLS; i++) {
        double start = nanoseconds();
        MPI_Barrier(MPI_COMM_WORLD);
        times[i] = (float)(nanoseconds() - start) / 1000;
    }
    qsort(times, CALLS, sizeof *times, ascending);
    printf("percentile %.2f\nlongest %.2f\n", times[CALLS - CALLS / 10000], times[CALLS - 1]);
    return MPI_Finalize();
}
