// delays KIND: plants one kind of waiting on 3 ranks, where rank 2 is the cause and rank 1 waits.
// It prints how long that was by its own clock, as a busy machine may oversleep. The comments mark
// the lines that a report must name.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 4, WAITER = 1, CAUSE = 2, DELAY_NS = 40000000 };

static int rank;
static double arrived[ROUNDS][3];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int is_held;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void rest(long nanoseconds)
{
    nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}

static void *hold(void *released)
{
    pthread_mutex_lock(&mutex); // lock causes
    is_held = 1;
    rest(DELAY_NS);
    *(double *)released = now();
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void contend(double *times)
{
    pthread_t holder;
    is_held = 0;
    pthread_create(&holder, NULL, hold, &times[CAUSE]);
    while (!is_held)
        rest(100000);
    times[WAITER] = now();
    pthread_mutex_lock(&mutex); // lock waits
    pthread_mutex_unlock(&mutex);
    pthread_join(holder, NULL);
}

static void communicate(const char *kind, MPI_Comm pair)
{
    int data[2] = {0};
    MPI_Request requests[2];
    if (strcmp(kind, "collective") == 0) {
        if (rank == WAITER)
            MPI_Allreduce(&data[0], &data[1], 1, MPI_INT, MPI_SUM, pair); // collective waits
        else
            MPI_Allreduce(&rank, data, 1, MPI_INT, MPI_MAX, pair); // collective causes
    } else if (strcmp(kind, "receiver") == 0) {
        if (rank == WAITER)
            MPI_Ssend(data, 1, MPI_INT, 1, 0, pair); // receiver waits
        else
            MPI_Recv(data, 1, MPI_INT, 0, 0, pair, MPI_STATUS_IGNORE); // receiver causes
    } else if (rank == CAUSE) {
        for (int left = strcmp(kind, "waitall") == 0 ? 2 : 1; left > 0; left--)
            MPI_Send(data, 1, MPI_INT, 0, left, pair); // sender causes
    } else if (strcmp(kind, "waitall") == 0) {
        MPI_Irecv(&data[0], 1, MPI_INT, 1, 1, pair, &requests[0]);
        MPI_Irecv(&data[1], 1, MPI_INT, 1, 2, pair, &requests[1]);
        MPI_Status statuses[2];
        MPI_Waitall(2, requests, statuses); // waitall waits
    } else if (strcmp(kind, "probe") == 0) {
        MPI_Message message;
        MPI_Mprobe(1, 1, pair, &message, MPI_STATUS_IGNORE); // probe waits
        MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 1, pair, MPI_STATUS_IGNORE); // sender waits
    }
}

int main(int count, char **arguments)
{
    int provided;
    MPI_Comm pair;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &pair);
    for (int round = 0; round < ROUNDS && rank > 0; round++) {
        if (strcmp(arguments[1], "lock") == 0) {
            if (rank == WAITER)
                contend(arrived[round]);
            continue;
        }
        MPI_Barrier(pair);
        if (rank == CAUSE)
            rest(DELAY_NS);
        arrived[round][rank] = now();
        communicate(arguments[1], pair);
    }
    MPI_Allreduce(MPI_IN_PLACE, arrived, 3 * ROUNDS, MPI_DOUBLE, MPI_MAX, pair);
    double waited = 0;
    for (int round = 0; round < ROUNDS; round++)
        if (arrived[round][CAUSE] > arrived[round][WAITER])
            waited += arrived[round][CAUSE] - arrived[round][WAITER];
    if (rank == WAITER)
        printf("%.9f\n", waited);
    MPI_Finalize();
    return 0;
}
