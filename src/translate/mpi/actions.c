#include "translate/mpi/actions.h"

#include "common/trace_names.h"
#include "translate/definitions.h"

void actions_prepare(struct translator *translator, struct actions *actions, uint32_t operation,
                     const uint64_t *arguments)
{
    union {
        struct mpi_transfer transfers[2];
        struct mpi_collective collective;
        struct mpi_fetch access;
    } given;
    memcpy(&given, arguments, sizeof given);
    actions->first.kind = actions->second.kind = ACTION_NONE;
    switch (operation) {
    case OPERATION_SEND_RECEIVE:
        actions->second = message_prepare(translator, ACTION_RECEIVE, &given.transfers[1]);
        // fall through
    case OPERATION_SEND:
        actions->first = message_prepare(translator, ACTION_SEND, given.transfers);
        break;
    case OPERATION_RECEIVE:
        actions->first = message_prepare(translator, ACTION_RECEIVE, given.transfers);
        break;
    case OPERATION_PROBE:
        actions->first = message_prepare(translator, ACTION_PROBE, given.transfers);
        break;
    case OPERATION_COLLECTIVE:
        actions->first = collective_prepare(translator, &given.collective);
        break;
    case OPERATION_WINDOW_TEST:
        actions->first = (struct action){.kind = ACTION_WINDOW, .tag = WINDOW_WAIT};
        break;
    case OPERATION_WINDOW:
        actions->first = window_prepare(translator, &given.access);
        break;
    case OPERATION_FILE:
        actions->first = file_prepare(translator, given.transfers);
        break;
    default:
        break;
    }
}

void action_resolve(struct translator *translator, struct action *action,
                    const struct mpi_result *result, uint32_t words)
{
    if (action->kind == ACTION_COLLECTIVE && words == WORDS_OF(*result))
        collective_resolve(translator, action, result);
    else if (action->kind == ACTION_WINDOW && !action->window)
        window_resolve(translator, action, result->handle);
    else if (action->kind == ACTION_FILE && !action->file)
        file_resolve(translator, action, result->handle);
}

void action_begin(struct location *location, uint64_t time, struct action *action)
{
    time = location_time(location, time);
    if (!action->id)
        action->id = ++location->translator->mpi->last_id;
    if (action->kind == ACTION_COLLECTIVE)
        collective_begin(location, time, action);
    else if (action->kind == ACTION_WINDOW)
        window_begin(location, time, action);
    else if (action->kind == ACTION_FILE)
        file_begin(location, time, action);
    else
        message_begin(location, time, action);
}

void action_finish(struct location *location, uint64_t time, const struct action *action,
                   const struct mpi_result *status)
{
    time = location_time(location, time);
    if (action->kind == ACTION_COLLECTIVE)
        collective_finish(location, time, action);
    else if (action->kind == ACTION_WINDOW)
        window_finish(location, time, action);
    else if (action->kind == ACTION_FILE)
        file_finish(location, time, action, status);
    else
        message_finish(location, time, action, status);
}

void action_describe(struct location *location, uint64_t time, const struct action *action)
{
    struct translator *translator = location->translator;
    const struct comm *comm =
        action->kind == ACTION_WINDOW ? window_waits_on(action) : action->comm;
    if (action->kind == ACTION_NONE || action->kind == ACTION_FILE || !comm)
        return;
    bool is_message = action->kind != ACTION_COLLECTIVE && action->kind != ACTION_WINDOW;
    bool has_peer =
        is_message || (action->kind == ACTION_COLLECTIVE && collective_has_root(action));
    add_attribute(translator, ATTRIBUTE_COMMUNICATOR, OTF2_TYPE_COMM,
                  (OTF2_AttributeValue){.commRef = comm->identity.reference});
    add_attribute(
        translator, ATTRIBUTE_PEER, OTF2_TYPE_INT64,
        (OTF2_AttributeValue){.int64 = has_peer && action->peer >= 0 ? action->peer : -1});
    add_attribute(
        translator, ATTRIBUTE_TAG, OTF2_TYPE_INT64,
        (OTF2_AttributeValue){.int64 = is_message && action->tag >= 0 ? action->tag : -1});
    add_attribute(translator, ATTRIBUTE_BYTES, OTF2_TYPE_UINT64,
                  (OTF2_AttributeValue){.uint64 = action->sent ? action->sent : action->received});
    write_text_parameter(location, time, PARAMETER_WAITS_FOR,
                         !is_message                   ? WAITS_FOR_COLLECTIVE
                         : action->kind == ACTION_SEND ? WAITS_FOR_SEND
                                                       : WAITS_FOR_RECEIVE);
}
