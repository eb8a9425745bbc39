// A hybrid job with planted faults: rank 2 has twice the work, and the threads queue for a critical
// section. The comments mark the lines that a report must name.
#include <mpi.h>
#include <ranktrace.h>
#include <stdlib.h>

enum { CELLS = 64 };

static double halo[2][CELLS], total;

__attribute__((noinline)) static double relax(long sweeps)
{
    double value = 1;
    // clang-format off
    while (sweeps--) value = value * 0.999 + 0.5; // hot line
    // clang-format on
    return value;
}

static void exchange(int rank, int size)
{
    MPI_Request request;
    ranktrace_region_begin("exchange"); // user region
    MPI_Irecv(halo[0], CELLS, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
    MPI_Send(halo[1], CELLS, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    ranktrace_region_end("exchange");
}

int main(int count, char **arguments)
{
    int rank, size, provided;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long step = strtol(arguments[1], NULL, 10); step > 0; step--) {
#pragma omp parallel num_threads(2)
        {
            double sum = relax(rank == 2 ? 4000000 : 2000000);
#pragma omp barrier
#pragma omp critical // contended
            total += sum + relax(1000000);
        }
        exchange(rank, size);
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
