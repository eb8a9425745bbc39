// Sends, receives and probes.
#include "tracer/mpi/status.h"

ALWAYS_INLINE struct mpi_transfer message(MPI_Count count, MPI_Datatype type, int peer, int tag,
                                          MPI_Comm comm)
{
    return transfer_of((word)comm, peer, tag, count, type);
}

ALWAYS_INLINE MPI_Count all_partitions(int partitions, MPI_Count count)
{
    return partitions * count;
}

ALWAYS_INLINE void before_message(struct call *call, enum mpi_operation operation,
                                  struct mpi_transfer transfer)
{
    call_enter(call, operation, &transfer, WORDS_OF(transfer));
}

ALWAYS_INLINE void before_exchange(struct call *call, struct mpi_transfer send,
                                   struct mpi_transfer receive)
{
    struct mpi_transfer both[] = {send, receive};
    call_enter(call, OPERATION_SEND_RECEIVE, both, WORDS_OF(both));
}

static void before_probe(struct call *call, int source, int tag, MPI_Comm comm)
{
    struct mpi_transfer wanted = transfer_of((word)comm, source, tag, 0, 0);
    call_enter(call, OPERATION_PROBE, &wanted, WORDS_OF(wanted));
}

// FOUND is NULL for the probe that blocks.
static void after_match(struct call *call, MPI_Comm comm, const int *found,
                        const MPI_Message *handle)
{
    if (found && !*found) {
        call_leave_empty(call, false);
        return;
    }
    struct {
        struct mpi_result result;
        uint64_t comm;
    } match = {status_result(call->status), (word)comm};
    match.result.handle = (word)*handle;
    uint64_t now = probe_stamp(call->thread);
    lane_append(&call->thread->lane, now, RECORD_MPI_MATCHED, &match, WORDS_OF(match));
    call_leave_at(call, now);
}

static void before_matched_receive(struct call *call, const MPI_Message *handle)
{
    uint64_t argument = handle ? (word)*handle : 0;
    call_enter_after_maker(call, OPERATION_MATCHED_RECEIVE, &argument, 1);
}

#include "tracer/mpi/p2p.inc"
