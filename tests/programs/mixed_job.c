// A little of everything that the merge has to unify. Odd and even ranks meet things in different
// orders, so that their own references differ.
//
// With "hang", it ends by waiting until the file "go" exists. With a number, that is rank 1's exit
// status. With "abort", rank 1 calls MPI_Abort. With "everything", it adds windows and a file.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *idle(void *unused)
{
    return unused;
}

static void pass_around(MPI_Comm comm, int tag)
{
    int rank, size, sent = 1, received;
    MPI_Request requests[2];
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Irecv(&received, 1, MPI_INT, (rank + size - 1) % size, tag, comm, &requests[0]);
    MPI_Isend(&sent, 1, MPI_INT, (rank + 1) % size, tag, comm, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    MPI_Allreduce(&sent, &received, 1, MPI_INT, MPI_SUM, comm);
}

static void use_communicators(int rank, int size)
{
    MPI_Comm copy, half, own, bridge, backwards, grid;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    if (rank % 2) {
        MPI_Comm_dup(half, &own);
        pass_around(own, 1);
    }
    if (rank == 2)
        MPI_Comm_set_name(half, "even ranks");
    pass_around(half, 2);
    int sent = rank, received, place;
    MPI_Comm_rank(half, &place);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 3, &bridge);
    MPI_Sendrecv(&sent, 1, MPI_INT, place, 4, &received, 1, MPI_INT, place, 4, bridge,
                 MPI_STATUS_IGNORE);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    pass_around(backwards, 5);
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, size / 2}, (int[]){0, 1}, 0, &grid);
    pass_around(grid, 6);
}

static void use_window_and_file(int rank)
{
    int *memory;
    MPI_Win window;
    MPI_File file;
    for (int turn = 0; turn < 2; turn++) {
        MPI_Win_allocate(sizeof rank, sizeof rank, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
        MPI_Win_fence(0, window);
        MPI_Put(&rank, 1, MPI_INT, rank ^ 1, 0, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
    }
    MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, rank * (MPI_Offset)sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    int rank, size, provided;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < rank % 2 + 1; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, idle, NULL);
        pthread_join(thread, NULL);
    }
    pass_around(MPI_COMM_WORLD, 0);
    use_communicators(rank, size);
    if (strcmp(mode, "everything") == 0)
        use_window_and_file(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(mode, "abort") == 0 && rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (strcmp(mode, "hang") == 0 && rank == 0) {
        fclose(fopen("hanging", "w"));
        while (access("go", F_OK) != 0)
            usleep(10000);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return rank == 1 ? (int)strtol(mode, NULL, 10) : 0;
}
