#include "translate/mpi/actions.h"

#include "common/trace_names.h"
#include "translate/definitions.h"

static void prepare_message(struct translator *translator, struct action *action,
                            enum action_kind kind, const struct record *record, uint32_t skip)
{
    struct mpi_transfer transfer;
    record_read(record, skip, &transfer, sizeof transfer);
    message_prepare(translator, action, kind, &transfer);
}

void actions_prepare(struct translator *translator, struct actions *actions, uint32_t operation,
                     const struct record *record, uint32_t skip)
{
    struct mpi_collective collective;
    struct mpi_fetch access;
    actions->first.kind = actions->second.kind = ACTION_NONE;
    switch (operation) {
    case OPERATION_SEND_RECEIVE:
        prepare_message(translator, &actions->second, ACTION_RECEIVE, record,
                        skip + WORDS_OF(struct mpi_transfer));
        // fall through
    case OPERATION_SEND:
        prepare_message(translator, &actions->first, ACTION_SEND, record, skip);
        break;
    case OPERATION_RECEIVE:
        prepare_message(translator, &actions->first, ACTION_RECEIVE, record, skip);
        break;
    case OPERATION_PROBE:
        prepare_message(translator, &actions->first, ACTION_PROBE, record, skip);
        break;
    case OPERATION_COLLECTIVE:
        record_read(record, skip, &collective, sizeof collective);
        collective_prepare(translator, &actions->first, &collective);
        break;
    case OPERATION_WINDOW_TEST:
        actions->first = (struct action){.kind = ACTION_WINDOW, .tag = WINDOW_WAIT};
        break;
    case OPERATION_WINDOW:
        record_read(record, skip, &access, sizeof access);
        actions->first = window_prepare(translator, &access);
        break;
    case OPERATION_FILE:
        record_read(record, skip, &access.transfer, sizeof access.transfer);
        actions->first = file_prepare(translator, &access.transfer);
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
