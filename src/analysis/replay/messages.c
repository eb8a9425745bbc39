// Matches sends to receives. On a channel (communicator, sender, receiver and tag) MPI matches them
// in the order of posting. Two things hide that order for a while: a receive shows its channel only
// when it completes, and a send may yet be cancelled. Such a channel waits, at the latest until it
// has as many receives as sends: since each receive has its send behind it, no other is involved.
//
// The threads of a process race between their timestamps and MPI, so that there, and where events
// may be absent, a receive takes the first send of its own size.
#include "analysis/replay/replay.h"

#include <inttypes.h>
#include <utlist.h>

// Empty channels are kept for their next message, unless there are this many.
enum { MOST_IDLE_CHANNELS = 1 << 16, DEEPEST_SEARCH = 1 << 16 };

struct channel {
    struct operation *sends, *receives;
    int64_t surplus; // of sends
    struct process_state *sender, *receiver;
};

void operation_drop(struct replay *replay, struct operation *operation)
{
    call_release(replay, operation->call);
    call_release(replay, operation->probe);
    pool_give(&replay->operations, operation);
}

// Lets go of a send or receive that has left its channel. An open send stays with its request.
static void settle(struct replay *replay, struct operation *operation,
                   const struct operation *partner)
{
    operation->is_matched = true;
    operation->partner = partner ? partner->posted : (struct moment){0};
    if (!operation->is_complete)
        return;
    enum wait_kind kind = operation->kind == OPERATION_SEND ? WAIT_LATE_RECEIVER : WAIT_LATE_SENDER;
    call_blame(replay, operation->call, kind, &operation->partner);
    if (operation->probe && operation->partner.time <= operation->probe->end)
        call_blame(replay, operation->probe, kind, &operation->partner);
    operation_drop(replay, operation);
}

static void unlink_from(struct channel *channel, struct operation *operation)
{
    if (operation->kind == OPERATION_SEND) {
        DL_DELETE(channel->sends, operation);
        channel->surplus--;
    } else {
        DL_DELETE(channel->receives, operation);
        channel->surplus++;
    }
}

static void fault(struct replay *replay, const struct operation *operation, const char *problem)
{
    struct trace *trace = replay->trace;
    trace_fault(trace, FAULT_MESSAGE, operation->location, operation->time,
                "a message of %" PRIu64 " bytes %s %s with tag %" PRIu32 " on %s %s",
                operation->size, operation->kind == OPERATION_SEND ? "to" : "from",
                trace->processes.items[operation->peer].label, operation->tag,
                trace->communicators.items[operation->communicator].name, problem);
}

static bool is_partial(const struct replay *replay, const struct channel *channel)
{
    return may_lack_mpi(replay, channel->sender) || may_lack_mpi(replay, channel->receiver);
}

static void give_up(struct replay *replay, struct channel *channel, struct operation *operation)
{
    if (!excuse(replay, is_partial(replay, channel)))
        fault(replay, operation,
              operation->kind == OPERATION_SEND ? "is never received" : "was never sent");
    announce_leftover(
        replay,
        &(struct leftover){operation->kind == OPERATION_SEND ? LEFTOVER_SEND : LEFTOVER_RECEIVE,
                           replay->lanes[operation->location].process, operation->peer,
                           operation->communicator, operation->tag});
    unlink_from(channel, operation);
    settle(replay, operation, NULL);
}

static void pair(struct replay *replay, struct channel *channel, struct operation *send,
                 struct operation *receive)
{
    bool differs = send->size != receive->size;
    bool is_early =
        send->time > receive->time && send->time - receive->time > replay->trace->clock_uncertainty;
    if ((differs || is_early) && (channel->sender->has_holes || channel->receiver->has_holes)) {
        give_up(replay, channel, receive);
        return;
    }
    if (differs)
        fault(replay, receive, "was sent with another size");
    else if (is_early)
        fault(replay, receive, "is received before it is sent");
    struct message message = {send->time,         receive->time,     send->size,
                              send->location,     receive->location, send->posted.site,
                              send->communicator, send->tag};
    replay->totals->messages++;
    replay->totals->bytes += send->size;
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->message)
            to->message(to->self, &message);
    unlink_from(channel, send);
    unlink_from(channel, receive);
    struct operation sent;
    sent.posted = send->posted;
    settle(replay, send, receive);
    settle(replay, receive, &sent);
}

static bool is_racy(const struct channel *channel)
{
    return channel->sender->mpi_lanes > 1 || channel->receiver->mpi_lanes > 1;
}

static struct operation *first_of_size(struct operation *send, uint64_t size)
{
    for (int left = DEEPEST_SEARCH; send && left--; send = send->next)
        if (send->size == size)
            return send;
    return NULL;
}

// NOW is UINT64_MAX once the trace has ended.
static void match(struct replay *replay, struct channel *channel, uint64_t now)
{
    for (struct operation *send, *receive;
         (send = channel->sends) && (receive = channel->receives);) {
        if (channel->surplus > 0 && send->time < channel->receiver->resumed) {
            give_up(replay, channel, send); // probably received during the pause
            continue;
        }
        if (send->size != receive->size && (is_racy(channel) || is_partial(replay, channel))) {
            struct operation *other = first_of_size(send, receive->size);
            if (!other && now - receive->time < replay->trace->clock_uncertainty)
                return;
            send = other ? other : send;
        }
        const struct operation *open = channel->receiver->open_receives;
        bool is_overtaking = open && open->order < receive->order && !is_racy(channel);
        if (channel->surplus && now != UINT64_MAX && (is_overtaking || !send->is_complete))
            return;
        pair(replay, channel, send, receive);
    }
}

static uint64_t ends_of(const struct replay *replay, const struct operation *operation)
{
    uint32_t own = replay->lanes[operation->location].process;
    return operation->kind == OPERATION_SEND ? pair_of(own, operation->peer)
                                             : pair_of(operation->peer, own);
}

static struct channel *channel_of(struct replay *replay, const struct operation *operation)
{
    uint64_t ends = ends_of(replay, operation);
    uint64_t *entry =
        table_at(&replay->channel_table, ends, pair_of(operation->communicator, operation->tag));
    if (!*entry) {
        struct channel *channel = pool_take(&replay->channels, sizeof *channel);
        *channel = (struct channel){.sender = &replay->processes[ends >> 32],
                                    .receiver = &replay->processes[(uint32_t)ends]};
        *entry = (uintptr_t)channel;
    }
    return (struct channel *)*entry;
}

static void queue_receive(struct channel *channel, struct operation *receive)
{
    struct operation *first = channel->receives, *before = first ? first->prev : NULL;
    if (first && !is_racy(channel)) {
        if (receive->order < first->order)
            before = NULL;
        while (before && before->order > receive->order)
            before = before->prev;
    }
    DL_APPEND_ELEM(channel->receives, before, receive);
    channel->surplus--;
}

// Turns the operation's peer from a rank into a process.
static bool find_peer(struct replay *replay, struct operation *operation)
{
    struct trace *trace = replay->trace;
    uint32_t rank = operation->peer, communicator = operation->communicator;
    const char *name = trace->communicators.items[communicator].name;
    operation->peer =
        communicator_peer(trace, communicator, replay->lanes[operation->location].process, rank);
    if (operation->peer == NONE)
        trace_fault(trace, FAULT_REFERENCE, operation->location, operation->time,
                    "%s has no rank %" PRIu32, name, rank);
    return operation->peer != NONE;
}

void message_add(struct replay *replay, struct operation *operation)
{
    if (replay->trace->is_one_process || !find_peer(replay, operation)) {
        settle(replay, operation, NULL);
        return;
    }
    struct channel *channel = channel_of(replay, operation);
    uint64_t ends = ends_of(replay, operation);
    uint64_t envelope = pair_of(operation->communicator, operation->tag);
    if (operation->kind == OPERATION_SEND) {
        DL_APPEND(channel->sends, operation);
        channel->surplus++;
    } else {
        queue_receive(channel, operation);
    }
    match(replay, channel, operation->time);
    // Nothing more will come from a partial process whose record has ended.
    while (channel->receives && !channel->sends && !channel->sender->live_lanes)
        give_up(replay, channel, channel->receives);
    while (channel->sends && !channel->receives && !channel->receiver->live_lanes &&
           channel->receiver->is_partial)
        give_up(replay, channel, channel->sends);
    if (!channel->sends && !channel->receives && replay->channel_table.count > MOST_IDLE_CHANNELS) {
        table_take(&replay->channel_table, ends, envelope);
        pool_give(&replay->channels, channel);
    }
}

void message_complete_send(struct replay *replay, struct operation *send)
{
    send->is_complete = true;
    if (!send->is_matched)
        return;
    call_blame(replay, send->call, WAIT_LATE_RECEIVER, &send->partner);
    operation_drop(replay, send);
}

void message_cancel_send(struct replay *replay, struct operation *send)
{
    if (!send->is_matched)
        unlink_from(channel_of(replay, send), send);
    else if (send->partner.time)
        fault(replay, send, "is received although it is cancelled");
    operation_drop(replay, send);
}

void finish_messages(struct replay *replay)
{
    for (struct table_entry *entry = NULL; (entry = table_next(&replay->channel_table, entry));) {
        struct channel *channel = (struct channel *)entry->value;
        match(replay, channel, UINT64_MAX);
        while (channel->sends || channel->receives)
            give_up(replay, channel, channel->sends ? channel->sends : channel->receives);
    }
}
