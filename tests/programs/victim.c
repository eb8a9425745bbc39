// A threaded MPI job that counts its finished calls in a file, so that the count outlives it.
//
//     victim ROUNDS ENDING [THREADS]
//
// Each round is three calls. After the last, rank 0 ends as ENDING says, and the others wait for
// it. The file "finished.RANK" holds the count of each thread, then the process id, as 64-bit
// numbers.
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS_MAX = 4 };

static volatile long *finished;
static long rounds;
static int rank, size;

static void *exchange(void *argument)
{
    int id = (int)(long)argument, out = 0, in;
    for (long round = 0; round < rounds; round++) {
        MPI_Request request;
        int tag = THREADS_MAX * (int)(round % 1000) + id;
        MPI_Irecv(&in, 1, MPI_INT, (rank + size - 1) % size, tag, MPI_COMM_WORLD, &request);
        finished[id]++;
        MPI_Send(&out, 1, MPI_INT, (rank + 1) % size, tag, MPI_COMM_WORLD);
        finished[id]++;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        finished[id]++;
    }
    return NULL;
}

static void end(const char *ending)
{
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "term") == 0)
        raise(SIGTERM);
    if (strcmp(ending, "segfault") == 0)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    if (strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (strcmp(ending, "exit") == 0)
        exit(6);
    if (strcmp(ending, "_exit") == 0)
        _exit(7);
    if (strcmp(ending, "exec") == 0)
        execl("/bin/sh", "sh", "-c", "exit 8", NULL);
}

int main(int count, char **arguments)
{
    int threads = count > 3 ? (int)strtol(arguments[3], NULL, 10) : 1, provided;
    pthread_t ids[THREADS_MAX];
    char name[32];
    MPI_Init_thread(&count, &arguments, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    rounds = strtol(arguments[1], NULL, 10);
    snprintf(name, sizeof name, "finished.%d", rank);
    int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0644);
    size_t bytes = (THREADS_MAX + 1) * sizeof *finished;
    if (ftruncate(file, (off_t)bytes) != 0)
        return 1;
    finished = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    finished[THREADS_MAX] = getpid();
    for (long id = 1; id < threads; id++)
        pthread_create(&ids[id], NULL, exchange, (void *)id);
    exchange(0);
    for (int id = 1; id < threads; id++)
        pthread_join(ids[id], NULL);

    MPI_Request never[2] = {MPI_REQUEST_NULL};
    if (strcmp(arguments[2], "deadlock") == 0 && rank == 1) {
        MPI_Irecv(&count, 1, MPI_INT, 0, 77, MPI_COMM_WORLD, &never[1]);
        MPI_Waitall(2, never, MPI_STATUSES_IGNORE);
    }
    if (strcmp(arguments[2], "deadlock") == 0)
        MPI_Recv(&count, 1, MPI_INT, (rank + 1) % size, 4242, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        end(arguments[2]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
