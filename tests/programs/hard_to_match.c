// Communication from which a careless matcher would draw false bounds on the clocks. Each trap has
// a delay that is far longer than a message takes.
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { DELAY_US = 20000, ROUNDS = 200 };
static int rank, size;

static void exchange_with_all(int tag, int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (int step = 1; step < size; step++)
            MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, (rank + step) % size, tag,
                                 (rank + size - step) % size, tag, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
}

static void *exchange_on_thread(void *unused)
{
    exchange_with_all(1, ROUNDS / 4);
    return unused;
}

// Rank 0 is done with each of these long before the last rank begins it.
static void use_collectives_that_do_not_wait(void)
{
    MPI_Comm line;
    int sent[2] = {0}, received[2];
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){0}, 0, &line);
    if (rank == size - 1)
        usleep(DELAY_US);
    MPI_Bcast(sent, 1, MPI_INT, 0, line);
    MPI_Bcast(sent, 0, MPI_INT, size - 1, line);
    MPI_Reduce(sent, received, 1, MPI_INT, MPI_SUM, size - 1, line);
    MPI_Allreduce(sent, received, 0, MPI_INT, MPI_SUM, line);
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, line);
    MPI_Barrier(line);
    MPI_Comm_free(&line);
}

// Rank 0 alone leaves its first send out of the record.
static void pause_one_side(void)
{
    for (int turn = 0; turn < 3; turn++) {
        if (rank == 0) {
            MPI_Pcontrol(turn > 0);
            MPI_Send(&turn, 1, MPI_INT, 1, 2, MPI_COMM_WORLD);
            usleep(DELAY_US);
        } else if (rank == 1) {
            MPI_Recv(&(int){0}, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    int provided;
    pthread_t thread;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    // Only what lies between two pauses is recorded.
    if (strcmp(mode, "paused") == 0) {
        MPI_Pcontrol(0);
        exchange_with_all(0, 3);
        MPI_Pcontrol(1);
        exchange_with_all(0, ROUNDS);
        MPI_Pcontrol(0);
    } else {
        pthread_create(&thread, NULL, exchange_on_thread, NULL);
        exchange_on_thread(NULL);
        pthread_join(thread, NULL);
        use_collectives_that_do_not_wait();
        pause_one_side();
    }
    exchange_with_all(0, ROUNDS);
    MPI_Finalize();
    return 0;
}
