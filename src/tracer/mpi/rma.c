// One-sided communication.
#include "tracer/facts.h"
#include "tracer/mpi/comm.h"

static void before_window(struct call *call, enum mpi_window_action action, MPI_Win window,
                          int peer)
{
    struct mpi_transfer arguments = transfer_of((word)window, peer, (int)action, 0, 0);
    call_enter(call, OPERATION_WINDOW, &arguments, 2);
}

static void before_access(struct call *call, enum mpi_window_action action, MPI_Win window,
                          int peer, MPI_Count count, MPI_Datatype type)
{
    struct mpi_transfer arguments = transfer_of((word)window, peer, (int)action, count, type);
    call_enter(call, OPERATION_WINDOW, &arguments, WORDS_OF(arguments));
}

static void before_fetch(struct call *call, MPI_Win window, int peer, MPI_Op operation,
                         MPI_Count count, MPI_Datatype type, MPI_Count fetched_count,
                         MPI_Datatype fetched_type)
{
    struct mpi_fetch arguments = {transfer_of((word)window, peer, WINDOW_FETCH_AND_ACCUMULATE,
                                              operation == MPI_NO_OP ? 0 : count, type),
                                  fetched_count, (word)fetched_type};
    call_enter(call, OPERATION_WINDOW, &arguments, WORDS_OF(arguments));
}

static void before_lock(struct call *call, int kind, int peer, MPI_Win window)
{
    before_window(call, kind == MPI_LOCK_EXCLUSIVE ? WINDOW_LOCK_EXCLUSIVE : WINDOW_LOCK_SHARED,
                  window, peer);
}

static void before_window_free(struct call *call, const MPI_Win *window)
{
    before_window(call, WINDOW_FREE, window ? *window : MPI_WIN_NULL, 0);
}

static void after_window(struct call *call, enum mpi_window_action action, MPI_Comm comm,
                         const MPI_Win *window)
{
    struct mpi_object_fact fact = {(word)*window, (word)comm, action};
    fact_append(call->thread, RECORD_MPI_WINDOW, &fact, sizeof fact, NULL);
    call_leave(call, (struct mpi_result){.handle = fact.handle}, 1);
}

static void after_epoch(struct call *call, MPI_Group peers, MPI_Win window)
{
    uint64_t now = probe_stamp(call->thread);
    MPI_Group all;
    int size = 0, ranks[TRANSLATED_MAX];
    if (REAL(MPI_Win_get_group)(window, &all) == MPI_SUCCESS) {
        REAL(MPI_Group_size)(peers, &size);
        for (int first = 0; first < size; first += TRANSLATED_MAX) {
            int count = size - first < TRANSLATED_MAX ? size - first : TRANSLATED_MAX;
            group_translate(peers, first, count, all, ranks);
            for (int i = 0; i < count; i++)
                lane_append(&call->thread->lane, now, RECORD_MPI_PEER, &(int64_t){ranks[i]}, 1);
        }
        REAL(MPI_Group_free)(&all);
    }
    call_leave_at(call, now);
}

// A test that succeeds ends the epoch as a wait does, which its ENTER could not know.
static void after_window_test(struct call *call, MPI_Win window, const int *found)
{
    if (*found)
        call_leave(call, (struct mpi_result){.handle = (word)window}, 1);
    else
        call_leave_empty(call, false);
}

#include "tracer/mpi/rma.inc"
