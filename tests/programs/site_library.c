// Built twice, it has its call at one address but on two lines.
#include <mpi.h>

int call_from_library(void);

int call_from_library(void)
{
#ifndef SECOND
    return MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS; // the first library's call
#else
    return MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS; // the second library's call
#endif
}
