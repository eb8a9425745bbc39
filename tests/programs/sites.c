// Calls MPI from a function that is inlined, and from a shared library.
#include <mpi.h>

int call_from_library(void);

__attribute__((always_inline)) static inline void inlined(void)
{
    MPI_Barrier(MPI_COMM_WORLD); // the inlined call
}

int main(void)
{
    MPI_Init(NULL, NULL); // the first call
    inlined();
    call_from_library();
    return MPI_Finalize() != MPI_SUCCESS;
}
