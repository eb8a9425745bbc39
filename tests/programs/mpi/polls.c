// Polls that find nothing, on one rank.
#include "cases.h"

#include <time.h>

enum { POLLS = 20000, WORK_NS = 10000 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Polls from two places by turns. Prints the seconds that it spent at work, and in all.
static void between_work(void)
{
    MPI_Request request;
    int found;
    double worked = 0, start = seconds();
    MPI_Irecv(in, 1, MPI_INT, 0, 1, WORLD, &request);
    for (int i = 0; i < POLLS; i++) {
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 2, WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Wtime();
        double before = seconds(), after;
        while ((after = seconds()) < before + WORK_NS / 1e9)
            continue;
        worked += after - before;
    }
    printf("%f %f\n", worked, seconds() - start);
    MPI_Send(out, 1, MPI_INT, 0, 1, WORLD);
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    EXPECT(found);
}

static void short_runs(void)
{
    int found;
    for (int i = 0; i < 1000; i++) {
        MPI_Iprobe(0, 2, WORLD, &found, MPI_STATUS_IGNORE);
        if (i % 20 == 0)
            MPI_Barrier(WORLD);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; i < 1000; i++)
        MPI_Wtime();
}

int main(int count, char **arguments)
{
    const struct test_case cases[] = {CASE(between_work), CASE(short_runs), {0}};
    return run_case(cases, count, arguments);
}
