// Turns the records of sends, receives and requests into operations.
#include "analysis/replay/replay.h"

#include <inttypes.h>
#include <utlist.h>

static const char *const kind_names[] = {"send", "receive", "collective"};

static struct operation *operation_new(struct replay *replay, struct lane *lane,
                                       enum operation_kind kind, uint64_t time)
{
    struct operation *operation = pool_take(&replay->operations, sizeof *operation);
    operation->posted = moment_of_call(lane, time);
    operation->call = operation->probe = NULL;
    operation->order = replay->processes[lane->process].posts++;
    operation->kind = kind;
    operation->is_complete = operation->is_matched = false;
    return operation;
}

static void describe(struct operation *operation, const struct lane *lane,
                     const struct event *event)
{
    operation->time = event->time;
    operation->size = event->size;
    operation->location = lane->location;
    operation->communicator = event->subject;
    operation->peer = event->other;
    operation->tag = operation->kind == OPERATION_COLLECTIVE ? event->detail : event->tag;
}

static void complete(struct replay *replay, struct lane *lane, struct operation *operation)
{
    operation->call = call_hold(replay, lane);
    operation->is_complete = true;
    if (operation->kind == OPERATION_RECEIVE) {
        operation->probe = lane->probe;
        lane->probe = NULL;
    }
}

// Collectives match in the order of posting, but only a completion names the communicator.
static void join_completed_collectives(struct replay *replay, struct process_state *state)
{
    for (struct operation *first; (first = state->open_collectives) && first->is_complete;) {
        DL_DELETE(state->open_collectives, first);
        collective_join(replay, first, false);
        pool_give(&replay->operations, first);
    }
}

// Ends a request that will not be completed. A send may still be received.
static void abandon(struct replay *replay, struct operation *operation)
{
    struct process_state *state = state_of(replay, operation->posted.location);
    if (operation->kind == OPERATION_SEND) {
        message_complete_send(replay, operation);
        return;
    }
    if (operation->kind == OPERATION_RECEIVE)
        DL_DELETE(state->open_receives, operation);
    else
        DL_DELETE(state->open_collectives, operation);
    operation_drop(replay, operation);
    join_completed_collectives(replay, state);
}

static void open_request(struct replay *replay, struct lane *lane, const struct event *event,
                         struct operation *operation)
{
    uint64_t *entry = table_at(&replay->requests, lane->process, event->id);
    struct operation *earlier = (struct operation *)*entry;
    *entry = (uintptr_t)operation;
    if (!earlier)
        return;
    if (!excuse(replay, replay->trace->lacks_mpi))
        trace_fault(replay->trace, FAULT_REQUEST, lane->location, event->time,
                    "request %" PRIu64 " is started again while it is open", event->id);
    abandon(replay, earlier);
}

void replay_post(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct process_state *state = &replay->processes[lane->process];
    bool sends = event->kind == EVENT_SEND || event->kind == EVENT_ISEND;
    bool blocks = event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE;
    enum operation_kind kind = sends                                     ? OPERATION_SEND
                               : event->kind == EVENT_COLLECTIVE_REQUEST ? OPERATION_COLLECTIVE
                                                                         : OPERATION_RECEIVE;
    struct operation *operation = operation_new(replay, lane, kind, event->time);
    if (blocks)
        complete(replay, lane, operation);
    else
        open_request(replay, lane, event, operation);
    if (sends || blocks) {
        describe(operation, lane, event);
        message_add(replay, operation);
    } else if (kind == OPERATION_RECEIVE) {
        DL_APPEND(state->open_receives, operation);
    } else {
        DL_APPEND(state->open_collectives, operation);
    }
}

// Returns NULL if the request is not open, or is of another kind.
static struct operation *take_request(struct replay *replay, struct lane *lane,
                                      const struct event *event, enum operation_kind kind)
{
    struct operation *operation =
        (struct operation *)table_take(&replay->requests, lane->process, event->id);
    if (!operation) {
        if (!excuse(replay, may_lack_mpi(replay, &replay->processes[lane->process])))
            trace_fault(replay->trace, FAULT_REQUEST, lane->location, event->time,
                        "request %" PRIu64 " ends but is not open", event->id);
        return NULL;
    }
    if (operation->kind == kind || event->kind == EVENT_CANCELLED) {
        replay->totals->requests++;
        return operation;
    }
    trace_fault(replay->trace, FAULT_REQUEST, lane->location, event->time,
                "request %" PRIu64 " started as a %s and ends as a %s", event->id,
                kind_names[operation->kind], kind_names[kind]);
    abandon(replay, operation);
    return NULL;
}

void replay_completion(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct process_state *state = &replay->processes[lane->process];
    enum operation_kind kind = event->kind == EVENT_IRECV                 ? OPERATION_RECEIVE
                               : event->kind == EVENT_COLLECTIVE_COMPLETE ? OPERATION_COLLECTIVE
                                                                          : OPERATION_SEND;
    struct operation *operation = take_request(replay, lane, event, kind);
    if (kind == OPERATION_RECEIVE) {
        if (operation)
            DL_DELETE(state->open_receives, operation);
        else
            operation = operation_new(replay, lane, kind, event->time);
        describe(operation, lane, event);
        complete(replay, lane, operation);
        message_add(replay, operation);
    } else if (!operation) {
        return;
    } else if (kind == OPERATION_COLLECTIVE) {
        describe(operation, lane, event);
        complete(replay, lane, operation);
        join_completed_collectives(replay, state);
    } else if (event->kind == EVENT_ISEND_COMPLETE) {
        complete(replay, lane, operation);
        message_complete_send(replay, operation);
    } else if (operation->kind == OPERATION_SEND) {
        message_cancel_send(replay, operation);
    } else {
        abandon(replay, operation);
    }
}

void finish_requests(struct replay *replay)
{
    for (struct table_entry *entry = NULL; (entry = table_next(&replay->requests, entry));) {
        struct operation *operation = (struct operation *)entry->value;
        if (!excuse(replay, may_lack_mpi(replay, &replay->processes[entry->first])))
            trace_fault(replay->trace, FAULT_REQUEST, operation->posted.location,
                        operation->posted.time, "request %" PRIu64 ", a %s, is never completed",
                        entry->second, kind_names[operation->kind]);
        if (operation->kind == OPERATION_RECEIVE)
            announce_leftover(replay, &(struct leftover){LEFTOVER_OPEN_RECEIVE,
                                                         .process = (uint32_t)entry->first});
        abandon(replay, operation);
    }
}
