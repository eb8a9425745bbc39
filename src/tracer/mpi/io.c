// MPI-IO.
#include "tracer/facts.h"
#include "tracer/mpi/status.h"

static void before_transfer(struct call *call, int action, MPI_File file, MPI_Count count,
                            MPI_Datatype type)
{
    struct mpi_transfer arguments = transfer_of((word)file, 0, action, count, type);
    call_enter(call, OPERATION_FILE, &arguments, WORDS_OF(arguments));
}

static void before_file(struct call *call, int action, MPI_File file)
{
    before_transfer(call, action, file, 0, (MPI_Datatype)0);
}

static void before_close(struct call *call, const MPI_File *file)
{
    before_file(call, FILE_CLOSE, file ? *file : (MPI_File)0);
}

static uint64_t mode_of(int access)
{
    static const struct {
        int theirs;
        uint64_t ours;
    } modes[] = {{MPI_MODE_RDONLY | MPI_MODE_RDWR, FILE_MODE_READ},
                 {MPI_MODE_WRONLY | MPI_MODE_RDWR, FILE_MODE_WRITE},
                 {MPI_MODE_CREATE, FILE_MODE_CREATE},
                 {MPI_MODE_EXCL, FILE_MODE_EXCLUSIVE},
                 {MPI_MODE_APPEND, FILE_MODE_APPEND},
                 {MPI_MODE_DELETE_ON_CLOSE, FILE_MODE_DELETE_ON_CLOSE}};
    uint64_t mode = 0;
    for (size_t i = 0; i < LENGTH_OF(modes); i++)
        mode |= access & modes[i].theirs ? modes[i].ours : 0;
    return mode;
}

static void after_open(struct call *call, MPI_Comm comm, const char *name, int access,
                       const MPI_File *file)
{
    struct mpi_object_fact fact = {(word)*file, (word)comm, mode_of(access)};
    fact_append(call->thread, RECORD_MPI_FILE, &fact, sizeof fact, name);
    call_leave(call, (struct mpi_result){.handle = fact.handle}, 1);
}

static void after_delete(struct call *call, const char *name)
{
    uint64_t now = probe_stamp(call->thread);
    lane_append_text(&call->thread->lane, now, RECORD_MPI_FILE_DELETED, NULL, 0, name);
    call_leave_at(call, now);
}

#include "tracer/mpi/io.inc"
