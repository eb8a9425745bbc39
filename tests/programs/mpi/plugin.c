// An MPI program in a shared library.
#include <mpi.h>

int exchange(void);

int exchange(void)
{
    int rank, value = 0;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, !rank, 3, !rank, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
