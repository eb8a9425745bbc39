// Collectives, among them those that make and free communicators. Bytes are summed over the peers;
// the process itself is one, unless its block stays in place.
#include "translate/mpi/actions.h"

static const OTF2_CollectiveOp operations[COLLECTIVE_KINDS] = {
    [COLLECTIVE_BARRIER] = OTF2_COLLECTIVE_OP_BARRIER,
    [COLLECTIVE_BCAST] = OTF2_COLLECTIVE_OP_BCAST,
    [COLLECTIVE_GATHER] = OTF2_COLLECTIVE_OP_GATHER,
    [COLLECTIVE_GATHERV] = OTF2_COLLECTIVE_OP_GATHERV,
    [COLLECTIVE_SCATTER] = OTF2_COLLECTIVE_OP_SCATTER,
    [COLLECTIVE_SCATTERV] = OTF2_COLLECTIVE_OP_SCATTERV,
    [COLLECTIVE_ALLGATHER] = OTF2_COLLECTIVE_OP_ALLGATHER,
    [COLLECTIVE_ALLGATHERV] = OTF2_COLLECTIVE_OP_ALLGATHERV,
    [COLLECTIVE_ALLTOALL] = OTF2_COLLECTIVE_OP_ALLTOALL,
    [COLLECTIVE_ALLTOALLV] = OTF2_COLLECTIVE_OP_ALLTOALLV,
    [COLLECTIVE_ALLTOALLW] = OTF2_COLLECTIVE_OP_ALLTOALLW,
    [COLLECTIVE_ALLREDUCE] = OTF2_COLLECTIVE_OP_ALLREDUCE,
    [COLLECTIVE_REDUCE] = OTF2_COLLECTIVE_OP_REDUCE,
    [COLLECTIVE_REDUCE_SCATTER] = OTF2_COLLECTIVE_OP_REDUCE_SCATTER,
    [COLLECTIVE_SCAN] = OTF2_COLLECTIVE_OP_SCAN,
    [COLLECTIVE_EXSCAN] = OTF2_COLLECTIVE_OP_EXSCAN,
    [COLLECTIVE_REDUCE_SCATTER_BLOCK] = OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
    [COLLECTIVE_CREATE_COMM] = OTF2_COLLECTIVE_OP_CREATE_HANDLE,
    [COLLECTIVE_JOIN_COMM] = OTF2_COLLECTIVE_OP_CREATE_HANDLE,
    [COLLECTIVE_FREE_COMM] = OTF2_COLLECTIVE_OP_DESTROY_HANDLE,
};

bool collective_has_root(const struct action *action)
{
    return (action->tag >= COLLECTIVE_BCAST && action->tag <= COLLECTIVE_SCATTERV) ||
           action->tag == COLLECTIVE_REDUCE;
}

static void count_bytes(struct mpi *mpi, struct action *action, const struct mpi_collective *given)
{
    const struct comm *comm = action->comm;
    uint64_t out = bytes_of(mpi, given->send_count, given->send_type);
    uint64_t in = bytes_of(mpi, given->receive_count, given->receive_type);
    uint64_t rank = comm->identity.rank, own = !given->in_place, peers = comm_peers(comm) - !own;
    bool is_root = given->root == (comm_is_inter(comm) ? mpi->constants.root : (int32_t)rank);
    uint64_t as_root = is_root ? peers : 0;
    uint64_t as_leaf = comm_is_inter(comm) ? given->root >= 0 : own;
    uint64_t blocks_out = 0, blocks_in = 0;
    switch (given->kind) {
    case COLLECTIVE_BCAST:
        in = out;
        // fall through
    case COLLECTIVE_SCATTER:
        blocks_out = as_root, blocks_in = as_leaf;
        break;
    case COLLECTIVE_REDUCE:
        in = out;
        // fall through
    case COLLECTIVE_GATHER:
        blocks_out = as_leaf, blocks_in = as_root;
        break;
    case COLLECTIVE_ALLGATHER:
    case COLLECTIVE_ALLTOALL:
        out = own ? out : in, blocks_out = blocks_in = peers;
        break;
    case COLLECTIVE_ALLREDUCE:
        in = out, blocks_out = blocks_in = peers;
        break;
    case COLLECTIVE_REDUCE_SCATTER_BLOCK:
        in = out, blocks_out = comm->identity.local.size - !own, blocks_in = peers;
        break;
    case COLLECTIVE_EXSCAN:
        own = 0;
        // fall through
    case COLLECTIVE_SCAN:
        in = out, blocks_out = comm->identity.local.size - rank - 1 + own, blocks_in = rank + own;
        break;
    default:
        break;
    }
    action->sent = out * blocks_out;
    action->received = in * blocks_in;
}

void collective_prepare(struct translator *translator, struct action *action,
                        const struct mpi_collective *collective)
{
    *action = (struct action){
        .kind = ACTION_COLLECTIVE, .peer = collective->root, .tag = collective->kind};
    if (collective->kind == COLLECTIVE_JOIN_COMM)
        return;
    action->comm = comm_of(translator, collective->comm);
    if (!action->comm || collective->kind >= COLLECTIVE_KINDS)
        action->kind = ACTION_NONE;
    else if (collective->kind != COLLECTIVE_BARRIER)
        count_bytes(translator->mpi, action, collective);
}

void collective_resolve(struct translator *translator, struct action *action,
                        const struct mpi_result *result)
{
    if (action->tag == COLLECTIVE_JOIN_COMM) {
        action->new_comm = action->comm = comm_of(translator, result->new_comm);
    } else if (action->tag == COLLECTIVE_CREATE_COMM) {
        action->new_comm = comm_of(translator, result->new_comm);
    } else {
        action->sent = result->sent;
        action->received = result->received;
    }
}

void collective_begin(struct location *location, uint64_t time, const struct action *action)
{
    if (action->is_immediate)
        OTF2_EvtWriter_NonBlockingCollectiveRequest(location->writer, NULL, time, action->id);
    else
        OTF2_EvtWriter_MpiCollectiveBegin(location->writer, NULL, time);
}

static uint32_t root_of(const struct mpi *mpi, const struct action *action)
{
    if (!collective_has_root(action))
        return OTF2_COLLECTIVE_ROOT_NONE;
    if (action->peer == mpi->constants.root)
        return OTF2_COLLECTIVE_ROOT_SELF;
    return action->peer < 0 ? OTF2_COLLECTIVE_ROOT_THIS_GROUP : (uint32_t)action->peer;
}

void collective_finish(struct location *location, uint64_t time, const struct action *action)
{
    OTF2_CommRef comm = action->comm->identity.reference;
    uint32_t root = root_of(location->translator->mpi, action);
    if (action->new_comm)
        OTF2_EvtWriter_CommCreate(location->writer, NULL, time,
                                  action->new_comm->identity.reference);
    if (action->tag == COLLECTIVE_FREE_COMM)
        OTF2_EvtWriter_CommDestroy(location->writer, NULL, time, comm);
    if (action->is_immediate)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(location->writer, NULL, time,
                                                     operations[action->tag], comm, root,
                                                     action->sent, action->received, action->id);
    else
        OTF2_EvtWriter_MpiCollectiveEnd(location->writer, NULL, time, operations[action->tag], comm,
                                        root, action->sent, action->received);
}
