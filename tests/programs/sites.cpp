// Calls MPI from a member of a template, and takes a lock through the C++ library.
#include <mpi.h>
#include <mutex>
#include <thread>

namespace grid
{
template <typename Cell> struct Halo {
    std::mutex mutex;

    __attribute__((noinline)) int exchange(Cell)
    {
        std::lock_guard<std::mutex> guard(mutex);          // the lock
        return MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS; // the call
    }
};
} // namespace grid

int main(int count, char **)
{
    MPI_Init(nullptr, nullptr);
    std::thread([] {}).join();
    int result = grid::Halo<double>().exchange(count);
    MPI_Finalize();
    return result;
}
