#include "translate/mpi/mpi.h"

#include "translate/calls.h"
#include "translate/mpi/actions.h"
#include "translate/mpi/comms.h"
#include "translate/mpi/requests.h"

#include <stdlib.h>

// MPI calls nest only through callbacks.
enum { NESTING_MAX = 256 };

struct open_call {
    struct actions actions;
    uint32_t operation, form;
    uint64_t entered;
    size_t first_handle;
    bool has_begun;
};

struct location_mpi {
    ARRAY(struct open_call) calls;
    ARRAY(uint64_t) handles; // that the open calls start or wait for
};

static struct open_call *innermost(const struct location *location)
{
    const struct location_mpi *state = location->mpi;
    return state && state->calls.count ? &state->calls.items[state->calls.count - 1] : NULL;
}

static void pop(struct location *location)
{
    location->mpi->handles.count = innermost(location)->first_handle;
    location->mpi->calls.count--;
    location->call_pending = false;
}

bool mpi_enter(struct location *location, const struct call_head *head, const struct record *record)
{
    struct translator *translator = location->translator;
    if (!location->mpi)
        location->mpi = allocate(1, sizeof *location->mpi);
    struct location_mpi *state = location->mpi;
    // A persistent request is made by its fact, which a flight recorder keeps.
    if (head->form >= FORM_PERSISTENT || state->calls.count == NESTING_MAX)
        return false;
    state->calls.items = array_with_room(state->calls.items, state->calls.count,
                                         &state->calls.capacity, sizeof(struct open_call));
    struct open_call *call = &state->calls.items[state->calls.count++];
    call->operation = head->operation;
    call->form = head->form;
    call->entered = record->time;
    call->first_handle = state->handles.count;
    actions_prepare(translator, &call->actions,
                    translator->paused ? OPERATION_NONE : head->operation, record, WORDS_OF(*head));
    call->actions.first.is_immediate = call->actions.second.is_immediate =
        head->form == FORM_IMMEDIATE;
    call->has_begun = head->operation == OPERATION_MATCHED_RECEIVE;
    if (call->has_begun && record->words > WORDS_OF(*head))
        call->actions.first = requests_claim_match(translator, record->payload[WORDS_OF(*head)]);
    location->call_pending = !call->has_begun;
    return true;
}

// False while the action lacks the handle that its call is to make.
static bool is_ready(const struct action *action)
{
    return action->kind != ACTION_NONE && action->comm;
}

static void begin(struct location *location, struct open_call *call)
{
    struct actions *actions = &call->actions;
    call->has_begun = true;
    if (is_ready(&actions->first))
        action_begin(location, call->entered, &actions->first);
    if (is_ready(&actions->second))
        action_begin(location, call->entered, &actions->second);
    for (size_t i = call->first_handle;
         call->operation == OPERATION_START && i < location->mpi->handles.count; i++)
        requests_start(location, call->entered, location->mpi->handles.items[i]);
}

void mpi_settle(struct location *location)
{
    struct open_call *call = innermost(location);
    location->call_pending = false;
    if (call->actions.first.kind == ACTION_NONE || is_ready(&call->actions.first))
        begin(location, call);
}

static void finish(struct location *location, uint64_t time, const struct actions *actions,
                   const struct mpi_result *status)
{
    if (is_ready(&actions->first))
        action_finish(location, time, &actions->first, status);
    if (is_ready(&actions->second))
        action_finish(location, time, &actions->second, status);
}

// Closes what was begun in the belief that the call would succeed.
static void abandon(struct location *location, uint64_t time, const struct open_call *call)
{
    if (call->has_begun)
        finish(location, time, &call->actions, &(struct mpi_result){.size = STATUS_FAILED});
}

void mpi_leave(struct location *location, const struct record *record)
{
    struct open_call *call = innermost(location);
    uint32_t skip = record->kind == RECORD_FAILED;
    if (skip && record->words <= skip) {
        if (call->has_begun && call->actions.first.kind != ACTION_NONE)
            mark_partial(location->translator, "a call failed after it had begun");
        abandon(location, record->time, call);
        pop(location);
        return;
    }
    struct mpi_result result;
    record_read(record, skip, &result, sizeof result);
    if (record->words)
        action_resolve(location->translator, &call->actions.first, &result, record->words - skip);
    if (!call->has_begun)
        begin(location, call);
    if (call->form == FORM_BLOCKING) {
        finish(location, record->time, &call->actions, &result);
    } else {
        if (!is_ready(&call->actions.first))
            call->actions.first.kind = ACTION_NONE;
        requests_add(location->translator, result.handle, record->time, &call->actions, false);
    }
    pop(location);
}

void mpi_cut_short(struct location *location, uint64_t time)
{
    struct open_call *call = innermost(location);
    // A message may have left. Nothing else is known to have happened.
    if (!call->has_begun &&
        (call->actions.first.kind == ACTION_SEND || call->operation == OPERATION_START))
        begin(location, call);
    else if (call->actions.first.kind > ACTION_PROBE)
        abandon(location, time, call);
    action_describe(location, time, &call->actions.first);
    action_describe(location, time, &call->actions.second);
    for (size_t i = call->first_handle;
         call->operation == OPERATION_COMPLETE && i < location->mpi->handles.count; i++)
        requests_describe(location, time, location->mpi->handles.items[i]);
    pop(location);
}

static void take_persistent(struct translator *translator, const struct record *record)
{
    struct mpi_persistent_fact fact;
    record_read(record, 0, &fact, sizeof fact);
    struct actions actions;
    actions_prepare(translator, &actions, fact.head.operation, record,
                    WORDS_FOR(offsetof(struct mpi_persistent_fact, arguments)));
    if (fact.result.sent || fact.result.received)
        action_resolve(translator, &actions.first, &fact.result, WORDS_OF(fact.result));
    if (!is_ready(&actions.first))
        actions.first.kind = ACTION_NONE;
    actions.first.is_immediate = true;
    actions.second.kind = ACTION_NONE;
    requests_add(translator, fact.result.handle, record->time, &actions, true);
}

static void take_fact(struct translator *translator, const struct record *record)
{
    struct mpi *mpi = translator->mpi;
    switch (record->kind) {
    case RECORD_MPI_CONSTANTS:
        record_read(record, 0, &mpi->constants, sizeof mpi->constants);
        break;
    case RECORD_MPI_TYPE:
        if (record->words == 2)
            handles_place(&mpi->type_sizes, record->payload[0])->number = record->payload[1];
        break;
    case RECORD_MPI_COMM:
        comms_take_fact(translator, record);
        break;
    case RECORD_MPI_CARTESIAN:
        comms_take_grid(translator, record);
        break;
    case RECORD_MPI_COMM_NAME:
        comms_take_name(translator, record);
        break;
    case RECORD_MPI_WINDOW:
        windows_take_fact(translator, record);
        break;
    case RECORD_MPI_WINDOW_NAME:
        windows_take_name(translator, record);
        break;
    case RECORD_MPI_FILE:
        files_take_fact(translator, record);
        break;
    case RECORD_MPI_REPLACED:
        if (record->words == 2)
            requests_replace(mpi, record->payload[0], record->payload[1]);
        break;
    case RECORD_MPI_PERSISTENT:
        take_persistent(translator, record);
        break;
    default:
        break;
    }
}

static void take_request(struct location *location, const struct open_call *call, uint64_t handle)
{
    if (call->operation == OPERATION_CANCEL)
        requests_cancel(location->translator->mpi, call->entered, handle);
    // A window that fills among the handles settles the call early.
    else if (call->operation == OPERATION_START && call->has_begun)
        requests_start(location, call->entered, handle);
    else
        ARRAY_ADD(location->mpi->handles, handle);
}

void mpi_take(struct translator *translator, struct location *location, const struct record *record)
{
    if (record->kind <= RECORD_MPI_PERSISTENT || !location || !record->words) {
        take_fact(translator, record);
        return;
    }
    const struct open_call *call = innermost(location);
    struct mpi_result status;
    if (record->kind == RECORD_MPI_COMPLETED || record->kind == RECORD_MPI_COMPLETED_LAST) {
        record_read(record, 0, &status, sizeof status);
        requests_complete(location, record->time, call ? call->entered : record->time, &status);
        if (record->kind == RECORD_MPI_COMPLETED_LAST)
            calls_take_leave(location,
                             &(struct record){.time = record->time, .kind = RECORD_LEAVE});
    } else if (record->kind == RECORD_MPI_REQUESTS && call) {
        for (uint32_t i = 0; i < record->words; i++)
            take_request(location, call, record->payload[i]);
    } else if (record->kind == RECORD_MPI_MATCHED) {
        requests_take_match(location, record);
    } else if (record->kind == RECORD_MPI_PEER && call &&
               call->actions.first.kind == ACTION_WINDOW) {
        window_add_peer(&call->actions.first, record->payload[0]);
    } else if (record->kind == RECORD_MPI_FILE_DELETED) {
        files_take_deletion(location, record);
    }
}

void mpi_forget_requests(struct translator *translator)
{
    requests_clear(translator->mpi);
}

void mpi_begin(struct translator *translator)
{
    translator->mpi = allocate(1, sizeof *translator->mpi);
}

void mpi_finish(struct translator *translator)
{
    struct mpi *mpi = translator->mpi;
    if (requests_clear(mpi))
        mark_partial(translator, "the program left a request unfinished");
    comms_define(translator);
    windows_finish(translator);
    files_finish(translator);
    comms_free(mpi);
    handles_clear(&mpi->type_sizes);
    free(mpi);
    ARRAY_EACH (location, translator->locations) {
        struct location_mpi *state = (*location)->mpi;
        if (state) {
            free(state->calls.items);
            free(state->handles.items);
        }
        free(state);
    }
}
