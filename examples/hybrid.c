// An MPI and OpenMP program with two faults to find: a hot function, and a lock that is held too
// long. Build it with `mpicc -g -O2 -fopenmp`.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

enum { STEPS = 10, TERMS = 4000000, SLOW_DISK_US = 5000 };

__attribute__((noinline)) static double integrate(int step)
{
    double sum = 0;
    for (int i = 0; i < TERMS; i++)
        sum = (sum + step) / (1.0 + i); // the hot line
    return sum;
}

int main(int argc, char **argv)
{
    int provided, rank;
    double total = 0;
    omp_lock_t log_lock;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    omp_init_lock(&log_lock);
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2) reduction(+ : total)
        {
            total += integrate(step);
#pragma omp barrier
            omp_set_lock(&log_lock); // the contended line
            usleep(SLOW_DISK_US);
            omp_unset_lock(&log_lock);
        }
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%g\n", total);
    return MPI_Finalize();
}
