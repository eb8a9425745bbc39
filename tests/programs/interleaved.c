// Makes teams, threads and communicators by turns, from before MPI_Init.
#include <mpi.h>
#include <pthread.h>

static void *idle(void *argument)
{
    return argument;
}

static void meet(int threads)
{
#pragma omp parallel num_threads(threads)
    {
#pragma omp barrier
    }
}

int main(void)
{
    int provided;
    MPI_Comm first, second;
    pthread_t thread;
    meet(2);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &first);
    meet(3);
    MPI_Comm_dup(first, &second);
    return MPI_Finalize();
}
