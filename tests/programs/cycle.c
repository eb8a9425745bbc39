// Ranks 0 to 2 each wait for the next, and any others wait for them in a barrier. Each rank leaves
// a file with its process id before it does.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    int rank, data = 0;
    char name[32];
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof name, "pid.%d", rank);
    FILE *file = fopen(name, "w");
    if (!file || fprintf(file, "%d\n", (int)getpid()) < 0 || fclose(file))
        return 1;
    if (rank == 2)
        MPI_Ssend(&data, 1, MPI_INT, 0, 8, MPI_COMM_WORLD); // sends
    else if (rank < 2)
        MPI_Recv(&data, 1, MPI_INT, rank + 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // receives
    MPI_Barrier(MPI_COMM_WORLD);                                                     // gathers
    MPI_Finalize();
    return 0;
}
