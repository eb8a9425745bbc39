// Two ranks exchange a message and meet, before, during and after a pause.
#include <mpi.h>

static void step(int rank)
{
    int token = 0;
    MPI_Request request;
    MPI_Irecv(&token, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    step(rank);
    if (argc > 1)
        MPI_Pcontrol(0);
    step(rank);
    if (argc > 1)
        MPI_Pcontrol(1);
    step(rank);
    return MPI_Finalize();
}
