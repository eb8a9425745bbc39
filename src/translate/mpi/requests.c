#include "translate/mpi/requests.h"

#include "translate/mpi/actions.h"

#include <stdlib.h>
#include <utlist.h>

// An idle handle is likely to be given out again, so its entry stays unless there are this many.
enum { IDLE_HANDLES_MAX = 1 << 14 };
// How far the search for a handle's request goes. More than a few means a damaged journal.
enum { SEARCH_MAX = 64 };

struct request {
    struct actions actions;
    uint64_t made_at;
    bool is_persistent, is_active, may_be_cancelled;
    struct request *prev, *next; // with the same handle, the oldest first
};

static struct request **list_of(struct handles *table, uint64_t handle)
{
    return (struct request **)&handles_place(table, handle)->object;
}

static struct request *add(struct mpi *mpi, struct handles *table, uint64_t handle, uint64_t time,
                           const struct actions *actions)
{
    struct request *request = mpi->spare_requests, **list = list_of(table, handle);
    if (request)
        mpi->spare_requests = request->next;
    else
        request = allocate(1, sizeof *request);
    request->actions = *actions;
    request->made_at = time;
    request->is_persistent = request->may_be_cancelled = false;
    request->is_active = true;
    DL_APPEND(*list, request);
    return request;
}

static void discard(struct mpi *mpi, struct handles *table, uint64_t handle,
                    struct request *request)
{
    struct request **list = list_of(table, handle);
    DL_DELETE(*list, request);
    LL_PREPEND(mpi->spare_requests, request);
    if (!*list && handles_count(table) > IDLE_HANDLES_MAX)
        handles_remove(table, handle);
}

void requests_add(struct translator *translator, uint64_t handle, uint64_t time,
                  const struct actions *actions, bool is_persistent)
{
    struct request *request =
        add(translator->mpi, &translator->mpi->requests, handle, time, actions);
    request->is_persistent = is_persistent;
    request->is_active = !is_persistent;
}

// Those that are complete at birth are all alike, and are taken in the order they were made.
static bool may_share_handle(const struct request *request)
{
    return !request->is_persistent && request->actions.first.kind != ACTION_RECEIVE &&
           request->actions.second.kind == ACTION_NONE;
}

// The request that the handle stood for at the time ASKED.
static struct request *find(struct handles *table, uint64_t handle, uint64_t asked)
{
    struct request *oldest = handles_get(table, handle).object;
    if (!oldest)
        return NULL;
    struct request *newest = oldest->prev;
    for (int steps = 0; newest != oldest && newest->made_at > asked && steps < SEARCH_MAX; steps++)
        newest = newest->prev;
    if (!may_share_handle(newest))
        return newest;
    for (int steps = 0; !may_share_handle(oldest) && steps < SEARCH_MAX; steps++)
        oldest = oldest->next;
    return may_share_handle(oldest) ? oldest : newest;
}

void requests_start(struct location *location, uint64_t time, uint64_t handle)
{
    struct request *request = find(&location->translator->mpi->requests, handle, time);
    if (!request || request->is_active || !request->is_persistent)
        return;
    request->is_active = !location->translator->paused;
    struct action *action = &request->actions.first;
    action->id = 0;
    if (request->is_active && action->kind != ACTION_NONE)
        action_begin(location, time, action);
}

void requests_cancel(struct mpi *mpi, uint64_t time, uint64_t handle)
{
    struct request *request = find(&mpi->requests, handle, time);
    if (request)
        request->may_be_cancelled = true;
}

void requests_replace(struct mpi *mpi, uint64_t old_handle, uint64_t new_handle)
{
    struct request *request = find(&mpi->requests, old_handle, UINT64_MAX);
    if (!request)
        return;
    struct request **from = list_of(&mpi->requests, old_handle);
    DL_DELETE(*from, request);
    struct request **to = list_of(&mpi->requests, new_handle);
    DL_APPEND(*to, request);
}

static void finish_exchange(struct location *location, uint64_t time, const struct action *receive,
                            struct mpi_result status)
{
    if (!location->translator->mpi->constants.isendrecv_has_status) {
        mark_partial(location->translator, "this MPI gives no status for MPI_Isendrecv, so those "
                                           "receives have the size of their buffers");
        status.size = (status.size & ~STATUS_BYTES) | receive->received;
        if (receive->peer < 0 || receive->tag < 0)
            status.size |= STATUS_UNKNOWN;
    }
    action_finish(location, time, receive, &status);
}

void requests_complete(struct location *location, uint64_t time, uint64_t asked,
                       struct mpi_result *status)
{
    struct mpi *mpi = location->translator->mpi;
    struct request *request = find(&mpi->requests, status->handle, asked);
    if (!request)
        return;
    // Some requests, such as Open MPI's for files, leave this part of the status unset.
    if (!request->may_be_cancelled)
        status->size &= ~STATUS_CANCELLED;
    if (request->is_active && request->actions.first.kind != ACTION_NONE)
        action_finish(location, time, &request->actions.first, status);
    if (request->is_active && request->actions.second.kind != ACTION_NONE)
        finish_exchange(location, time, &request->actions.second, *status);
    request->is_active = request->may_be_cancelled = false;
    if (status->size & STATUS_FREED ||
        !(request->is_persistent || status->size & STATUS_STILL_HELD))
        discard(mpi, &mpi->requests, status->handle, request);
}

void requests_describe(struct location *location, uint64_t time, uint64_t handle)
{
    const struct request *oldest = handles_get(&location->translator->mpi->requests, handle).object;
    // Where several share the handle, they are complete and hold nothing up.
    if (!oldest || oldest->next || !oldest->is_active)
        return;
    action_describe(location, time, &oldest->actions.first);
    action_describe(location, time, &oldest->actions.second);
}

// The probe takes the message, and so has its place in the order of matching.
void requests_take_match(struct location *location, const struct record *record)
{
    struct translator *translator = location->translator;
    struct {
        struct mpi_result status;
        uint64_t comm;
    } match;
    record_read(record, 0, &match, sizeof match);
    struct mpi_transfer matched = {
        .object = match.comm, .peer = match.status.source, .tag = match.status.tag};
    struct actions actions = {0};
    message_prepare(translator, &actions.first, ACTION_RECEIVE, &matched);
    if (actions.first.kind == ACTION_NONE)
        return;
    actions.first.is_immediate = true;
    actions.first.received = match.status.size & STATUS_BYTES;
    action_begin(location, record->time, &actions.first);
    add(translator->mpi, &translator->mpi->messages, match.status.handle, record->time, &actions);
}

struct action requests_claim_match(struct translator *translator, uint64_t handle)
{
    struct mpi *mpi = translator->mpi;
    struct request *match = find(&mpi->messages, handle, UINT64_MAX);
    if (!match)
        return (struct action){.kind = ACTION_NONE};
    struct action receive = match->actions.first;
    discard(mpi, &mpi->messages, handle, match);
    return receive;
}

static bool free_list(struct request *request)
{
    bool any_active = false;
    for (struct request *next; request; request = next) {
        next = request->next;
        any_active |= request->is_active && request->actions.first.kind != ACTION_NONE;
        free(request);
    }
    return any_active;
}

static void release(union meaning list, void *any_active)
{
    *(bool *)any_active |= free_list(list.object);
}

bool requests_clear(struct mpi *mpi)
{
    bool any_active = false;
    handles_visit(&mpi->requests, release, &any_active);
    handles_visit(&mpi->messages, release, &any_active);
    handles_clear(&mpi->requests);
    handles_clear(&mpi->messages);
    free_list(mpi->spare_requests);
    mpi->spare_requests = NULL;
    return any_active;
}
