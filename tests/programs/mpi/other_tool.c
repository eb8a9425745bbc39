// Another profiling tool, which the program is linked to.
#include <mpi.h>
#include <stdio.h>

int MPI_Barrier(MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    printf("the other tool saw a barrier\n");
    return PMPI_Barrier(comm) + (rank < 0);
}
