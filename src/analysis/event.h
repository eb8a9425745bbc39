// An OTF2 record, decoded.
#pragma once

#include <stdint.h>

// The comments name the fields that an event uses, besides its time.
enum event_kind {
    // These concern one location alone.
    EVENT_ENTER,        // subject: region; other: context; size: calls
    EVENT_LEAVE,        // subject: region; detail: LEAVE_ flags
    EVENT_METRIC,       // subject: slot; size: the value's bits
    EVENT_COUNTER_TURN, // size: the set
    EVENT_SAMPLE,       // subject: context
    EVENT_FLUSH,        // size: when it ended
    EVENT_RECORDING,    // detail: on or off
    EVENT_GAP,          // subject: the reason, a string
    EVENT_WAITS_FOR,    // subject: communicator; other: peer; tag; size; id: the kind, a string
    EVENT_FAULT,        // found in decoding. detail: its kind; subject: a reference; other: to what
    EVENT_COLLECTIVE_BEGIN,
    EVENT_TEAM_END, // subject: communicator
    // These concern others too. They start something,
    EVENT_SEND,               // subject: communicator; other: peer; tag; size
    EVENT_ISEND,              // the same, and id: request
    EVENT_IRECV_REQUEST,      // id
    EVENT_COLLECTIVE_REQUEST, // id
    EVENT_THREAD_CREATE,      // subject: communicator; id: sequence number
    EVENT_THREAD_END,         // the same
    EVENT_FORK,
    EVENT_RELEASE_LOCK, // detail: paradigm; subject: lock; other: order
    // and these may end it. Of events at the same time they go last, THREAD_BEGIN first of them.
    EVENT_THREAD_BEGIN,        // as EVENT_THREAD_CREATE
    EVENT_RECEIVE,             // as EVENT_SEND
    EVENT_IRECV,               // as EVENT_ISEND
    EVENT_ISEND_COMPLETE,      // id
    EVENT_CANCELLED,           // id
    EVENT_COLLECTIVE_END,      // detail: operation; subject: communicator; other: root; size: sent
                               // less received
    EVENT_COLLECTIVE_COMPLETE, // the same, and id
    EVENT_THREAD_WAIT,         // as EVENT_THREAD_CREATE
    EVENT_TEAM_BEGIN,          // subject: communicator
    EVENT_TEAM_BARRIER,        // made up, before the LEAVE of an OpenMP barrier
    EVENT_ACQUIRE_LOCK,        // as EVENT_RELEASE_LOCK

    FIRST_ORDERED_EVENT = EVENT_SEND,
    FIRST_ENDING_EVENT = EVENT_THREAD_BEGIN
};

enum { LEAVE_CUT_SHORT = 1, LEAVE_FAILED = 2 };

struct event {
    uint64_t time;
    uint8_t kind, detail;
    uint32_t subject, other, tag;
    uint64_t size, id;
};
