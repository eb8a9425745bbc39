// One-sided communication.
#include "translate/definitions.h"
#include "translate/mpi/actions.h"

#include <stdlib.h>

#define SYNC_ALL (OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY)

struct window {
    OTF2_RmaWinRef reference;
    const struct comm *comm;
    bool is_allocated;
    char *name;
    // The transfers to one peer that await the same synchronisation share a matching id.
    struct handles pending_ids;
    ARRAY(uint32_t) pending_peers;
    ARRAY(uint32_t) origins, targets; // of the open exposure and access epochs
};

static struct window *window_of(struct translator *translator, uint64_t handle)
{
    return handles_get(&translator->mpi->window_handles, handle).object;
}

void windows_take_fact(struct translator *translator, const struct record *record)
{
    struct mpi_object_fact fact;
    record_read(record, 0, &fact, sizeof fact);
    const struct comm *comm = comm_of(translator, fact.comm);
    struct window *window = NULL;
    if (comm) {
        window = *ARRAY_ADD(translator->mpi->windows, allocate(1, sizeof *window));
        window->reference = definition_next(translator, DEFINITION_WINDOW);
        window->comm = comm;
        window->is_allocated = fact.mode == WINDOW_ALLOCATE;
    }
    handles_place(&translator->mpi->window_handles, fact.handle)->object = window;
}

void windows_take_name(struct translator *translator, const struct record *record)
{
    struct window *window = record->words ? window_of(translator, record->payload[0]) : NULL;
    if (!window)
        return;
    free(window->name);
    window->name = format_text("%s", record_text(record, sizeof(uint64_t)));
}

static bool is_transfer(const struct action *action)
{
    return action->tag >= WINDOW_PUT && action->tag <= WINDOW_COMPARE_AND_SWAP;
}

static bool is_collective(const struct action *action)
{
    return action->tag >= WINDOW_CREATE && action->tag <= WINDOW_FENCE;
}

struct action window_prepare(struct translator *translator, const struct mpi_fetch *access)
{
    const struct mpi_transfer *transfer = &access->transfer;
    struct action action = {.kind = ACTION_WINDOW, .peer = transfer->peer, .tag = transfer->tag};
    if (action.tag == WINDOW_CREATE || action.tag == WINDOW_ALLOCATE)
        return action;
    action.window = window_of(translator, transfer->object);
    bool is_everyone = action.peer == WINDOW_ALL_PEERS && !is_transfer(&action);
    if (!action.window || !(is_everyone || (uint32_t)action.peer < comm_peers(action.window->comm)))
        return (struct action){.kind = ACTION_NONE};
    uint64_t bytes = bytes_of(translator->mpi, transfer->count, transfer->type);
    action.sent = action.tag == WINDOW_GET ? 0 : bytes;
    action.received = bytes_of(translator->mpi, access->fetched_count, access->fetched_type);
    if (action.tag == WINDOW_GET || action.tag == WINDOW_COMPARE_AND_SWAP)
        action.received = bytes;
    if (action.tag == WINDOW_COMPARE_AND_SWAP)
        action.sent = 2 * bytes;
    return action;
}

void window_resolve(struct translator *translator, struct action *action, uint64_t handle)
{
    action->window = window_of(translator, handle);
}

const struct comm *window_waits_on(const struct action *action)
{
    return action->window && is_collective(action) ? action->window->comm : NULL;
}

void window_add_peer(const struct action *action, uint64_t peer)
{
    struct window *window = action->window;
    if (!window || peer >= comm_peers(window->comm))
        return;
    if (action->tag == WINDOW_POST)
        ARRAY_ADD(window->origins, (uint32_t)peer);
    else
        ARRAY_ADD(window->targets, (uint32_t)peer);
}

static uint32_t peer_of(const struct action *action)
{
    return action->peer == WINDOW_ALL_PEERS ? OTF2_UNDEFINED_UINT32 : (uint32_t)action->peer;
}

static void begin_transfer(struct location *location, uint64_t time, struct action *action)
{
    struct window *window = action->window;
    uint32_t peer = peer_of(action);
    if (!action->is_immediate) {
        uint64_t *shared = &handles_place(&window->pending_ids, peer)->number;
        if (!*shared) {
            *shared = action->id;
            ARRAY_ADD(window->pending_peers, peer);
        }
        action->id = *shared;
    }
    OTF2_RmaAtomicType atomic = action->tag == WINDOW_ACCUMULATE ? OTF2_RMA_ATOMIC_TYPE_ACCUMULATE
                                : action->tag == WINDOW_COMPARE_AND_SWAP
                                    ? OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                                    : OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE;
    if (action->tag == WINDOW_PUT)
        OTF2_EvtWriter_RmaPut(location->writer, NULL, time, window->reference, peer, action->sent,
                              action->id);
    else if (action->tag == WINDOW_GET)
        OTF2_EvtWriter_RmaGet(location->writer, NULL, time, window->reference, peer,
                              action->received, action->id);
    else
        OTF2_EvtWriter_RmaAtomic(location->writer, NULL, time, window->reference, peer, atomic,
                                 action->sent, action->received, action->id);
}

void window_begin(struct location *location, uint64_t time, struct action *action)
{
    if (is_collective(action))
        OTF2_EvtWriter_RmaCollectiveBegin(location->writer, NULL, time);
    else if (is_transfer(action))
        begin_transfer(location, time, action);
    else if (action->tag == WINDOW_LOCK_SHARED || action->tag == WINDOW_LOCK_EXCLUSIVE)
        OTF2_EvtWriter_RmaRequestLock(
            location->writer, NULL, time, action->window->reference, peer_of(action), 0,
            action->tag == WINDOW_LOCK_SHARED ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
}

static void complete_transfers(struct location *location, uint64_t time,
                               const struct action *action)
{
    struct window *window = action->window;
    size_t kept = 0;
    ARRAY_EACH (peer, window->pending_peers) {
        if (action->peer != WINDOW_ALL_PEERS && *peer != peer_of(action)) {
            window->pending_peers.items[kept++] = *peer;
            continue;
        }
        uint64_t *id = &handles_place(&window->pending_ids, *peer)->number;
        OTF2_EvtWriter_RmaOpCompleteBlocking(location->writer, NULL, time, window->reference, *id);
        *id = 0;
    }
    window->pending_peers.count = kept;
}

static void finish_collective(struct location *location, uint64_t time, const struct action *action)
{
    const struct window *window = action->window;
    OTF2_CollectiveOp operation = OTF2_COLLECTIVE_OP_BARRIER;
    if (action->tag == WINDOW_FENCE) {
        complete_transfers(location, time, action);
    } else if (action->tag == WINDOW_FREE) {
        OTF2_EvtWriter_RmaWinDestroy(location->writer, NULL, time, window->reference);
        operation = window->is_allocated ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE
                                         : OTF2_COLLECTIVE_OP_DESTROY_HANDLE;
    } else {
        OTF2_EvtWriter_RmaWinCreate(location->writer, NULL, time, window->reference);
        operation = window->is_allocated ? OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE
                                         : OTF2_COLLECTIVE_OP_CREATE_HANDLE;
    }
    OTF2_EvtWriter_RmaCollectiveEnd(location->writer, NULL, time, operation,
                                    action->tag == WINDOW_FENCE ? SYNC_ALL
                                                                : OTF2_RMA_SYNC_LEVEL_PROCESS,
                                    window->reference, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

// OTF2's record for a whole group would need a definition of it, which a process cannot give.
static void notify_peers(struct location *location, uint64_t time, const struct action *action)
{
    struct window *window = action->window;
    bool exposes = action->tag == WINDOW_POST || action->tag == WINDOW_WAIT;
    bool sends = action->tag == WINDOW_POST || action->tag == WINDOW_COMPLETE;
    size_t *count = exposes ? &window->origins.count : &window->targets.count;
    const uint32_t *peers = exposes ? window->origins.items : window->targets.items;
    for (size_t i = 0; i < *count; i++)
        OTF2_EvtWriter_RmaSync(location->writer, NULL, time, window->reference, peers[i],
                               sends ? OTF2_RMA_SYNC_TYPE_NOTIFY_OUT
                                     : OTF2_RMA_SYNC_TYPE_NOTIFY_IN);
    if (action->tag == WINDOW_WAIT || action->tag == WINDOW_COMPLETE)
        *count = 0;
}

void window_finish(struct location *location, uint64_t time, const struct action *action)
{
    const struct window *window = action->window;
    if (action->tag == WINDOW_UNLOCK || action->tag == WINDOW_FLUSH ||
        action->tag == WINDOW_FLUSH_LOCAL || action->tag == WINDOW_COMPLETE)
        complete_transfers(location, time, action);
    if (is_collective(action))
        finish_collective(location, time, action);
    else if (is_transfer(action) && action->is_immediate)
        OTF2_EvtWriter_RmaOpCompleteNonBlocking(location->writer, NULL, time, window->reference,
                                                action->id);
    else if (action->tag == WINDOW_UNLOCK)
        OTF2_EvtWriter_RmaReleaseLock(location->writer, NULL, time, window->reference,
                                      peer_of(action), 0);
    else if (action->tag == WINDOW_SYNC)
        OTF2_EvtWriter_RmaSync(location->writer, NULL, time, window->reference,
                               window->comm->identity.rank, OTF2_RMA_SYNC_TYPE_MEMORY);
    else if (action->tag >= WINDOW_POST && action->tag <= WINDOW_WAIT)
        notify_peers(location, time, action);
}

void windows_finish(struct translator *translator)
{
    ARRAY_EACH (entry, translator->mpi->windows) {
        struct window *window = *entry;
        OTF2_GlobalDefWriter_WriteRmaWin(
            translator->writer, window->reference,
            define_string(translator, window->name ? window->name : ""),
            window->comm->identity.reference, OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
        handles_clear(&window->pending_ids);
        free(window->pending_peers.items);
        free(window->origins.items);
        free(window->targets.items);
        free(window->name);
        free(window);
    }
    free(translator->mpi->windows.items);
    handles_clear(&translator->mpi->window_handles);
}
