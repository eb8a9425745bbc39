// One-sided and file cases for two ranks.
#include "cases.h"

#define IGNORE MPI_STATUS_IGNORE

static void windows(void)
{
    MPI_Win window;
    MPI_Request request;
    MPI_Group world, other;
    int *memory, peer = !rank;
    MPI_Win_allocate(sizeof in, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_set_name(window, "shared");
    MPI_Win_fence(0, window);
    MPI_Put(out, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
    MPI_Get(in, 2, MPI_INT, peer, 10, 2, MPI_INT, window);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Accumulate(out, 3, MPI_INT, peer, 0, 3, MPI_INT, MPI_SUM, window);
    MPI_Win_flush(peer, window);
    MPI_Fetch_and_op(NULL, in, MPI_INT, peer, 0, MPI_NO_OP, window);
    MPI_Compare_and_swap(out, out + 1, in + 1, MPI_INT, peer, 20, window);
    MPI_Rput(out, 5, MPI_INT, peer, 30, 5, MPI_INT, window, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Win_unlock(peer, window);
    MPI_Barrier(WORLD);

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &peer, &other);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Put(out, 6, MPI_INT, peer, 0, 6, MPI_INT, window);
    MPI_Win_complete(window);
    for (int done = 0; rank == 0 && !done;)
        MPI_Win_test(window, &done);
    if (rank == 1)
        MPI_Win_wait(window);
    MPI_Win_free(&window);
}

static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_Offset own = (MPI_Offset)rank * 100;
    MPI_File_open(WORLD, "data.bin", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, own, out, 1, MPI_INT, IGNORE);
    MPI_File_write_at_all(file, own, out, 2, MPI_INT, IGNORE);
    MPI_File_iwrite_at(file, own, out, 3, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
    MPI_File_write_at_all_begin(file, own, out, 4, MPI_INT);
    MPI_File_write_at_all_end(file, out, IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    // Only 16 bytes lie there.
    MPI_File_read_at(file, 100, in, 50, MPI_INT, IGNORE);
    MPI_File_close(&file);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_File_delete("data.bin", MPI_INFO_NULL);
}

int main(int count, char **arguments)
{
    const struct test_case cases[] = {CASE(windows), CASE(files), {0}};
    return run_case(cases, count, arguments);
}
