// Point-to-point messages.
#include "translate/mpi/actions.h"

static bool is_peer(const struct comm *comm, int32_t rank)
{
    return rank >= 0 && (uint32_t)rank < comm_peers(comm);
}

void message_prepare(struct translator *translator, struct action *action, enum action_kind kind,
                     const struct mpi_transfer *transfer)
{
    struct mpi *mpi = translator->mpi;
    struct comm *comm = comm_of(translator, transfer->object);
    bool is_wildcard = kind != ACTION_SEND && transfer->peer == mpi->constants.any_source;
    if (!comm || !(is_wildcard || is_peer(comm, transfer->peer)))
        kind = ACTION_NONE;
    uint64_t bytes = bytes_of(mpi, transfer->count, transfer->type);
    *action = (struct action){.kind = kind,
                              .peer = transfer->peer,
                              .tag = transfer->tag,
                              .comm = comm,
                              .sent = kind == ACTION_SEND ? bytes : 0,
                              .received = kind == ACTION_SEND ? 0 : bytes};
}

void message_begin(struct location *location, uint64_t time, const struct action *action)
{
    OTF2_CommRef comm = action->comm->identity.reference;
    if (action->kind == ACTION_SEND && action->is_immediate)
        OTF2_EvtWriter_MpiIsend(location->writer, NULL, time, (uint32_t)action->peer, comm,
                                (uint32_t)action->tag, action->sent, action->id);
    else if (action->kind == ACTION_SEND)
        OTF2_EvtWriter_MpiSend(location->writer, NULL, time, (uint32_t)action->peer, comm,
                               (uint32_t)action->tag, action->sent);
    else if (action->kind == ACTION_RECEIVE && action->is_immediate)
        OTF2_EvtWriter_MpiIrecvRequest(location->writer, NULL, time, action->id);
}

static void finish_receive(struct location *location, uint64_t time, const struct action *action,
                           const struct mpi_result *status)
{
    struct translator *translator = location->translator;
    int32_t source = action->peer >= 0 ? action->peer : status->source;
    int32_t tag = action->tag >= 0 ? action->tag : status->tag;
    if (status->size & STATUS_UNKNOWN || !is_peer(action->comm, source)) {
        mark_partial(translator, "a receive was freed, or ended, with no status");
        return;
    }
    if (status->size & STATUS_TRUNCATED)
        mark_partial(translator, "a message was longer than the buffer that received it");
    OTF2_CommRef comm = action->comm->identity.reference;
    uint64_t bytes = status->size & STATUS_BYTES;
    if (action->is_immediate)
        OTF2_EvtWriter_MpiIrecv(location->writer, NULL, time, (uint32_t)source, comm, (uint32_t)tag,
                                bytes, action->id);
    else
        OTF2_EvtWriter_MpiRecv(location->writer, NULL, time, (uint32_t)source, comm, (uint32_t)tag,
                               bytes);
}

void message_finish(struct location *location, uint64_t time, const struct action *action,
                    const struct mpi_result *status)
{
    if (status->size & (STATUS_CANCELLED | STATUS_FAILED)) {
        if (action->is_immediate)
            OTF2_EvtWriter_MpiRequestCancelled(location->writer, NULL, time, action->id);
    } else if (action->kind == ACTION_RECEIVE) {
        finish_receive(location, time, action, status);
    } else if (action->kind == ACTION_SEND && action->is_immediate) {
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, time, action->id);
    }
}
