// A library whose static destructor ends MPI. It runs after the tracer's own destructors would.
#include <mpi.h>

static struct LastWord {
    ~LastWord()
    {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
} last_word;

extern "C" int main()
{
    return MPI_Init(nullptr, nullptr);
}
