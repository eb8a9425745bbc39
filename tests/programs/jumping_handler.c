// For -finstrument-functions: an error handler leaves its MPI call by longjmp.
#include <mpi.h>
#include <setjmp.h>
#include <stddef.h>

static jmp_buf back;

// NOLINTNEXTLINE(readability-non-const-parameter)
static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(back, 1);
}

static void fail(void)
{
    MPI_Send(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
}

static void recover(void)
{
}

int main(void)
{
    MPI_Errhandler handler;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(back))
        fail();
    recover();
    return MPI_Finalize();
}
