// A journal's records, from all its lanes, in the order of their times.
#pragma once

#include "common/compiler.h"
#include "common/records.h"
#include "translate/slots.h"

#include <string.h>

struct record {
    uint64_t time;
    const uint64_t *payload; // valid until the next record is read
    uint32_t kind, words;
    uint32_t location; // as the journal numbers it, or NO_LOCATION
    uint32_t lane;     // counted from 0
};

struct cursor {
    struct record record;
    struct stored_lane *lane;
    struct journal_slot *block;
    uint32_t at, used;
    uint64_t epoch;
};

struct reader {
    struct slots slots;
    struct cursor *cursors;
    struct cursor **heap; // the earliest first
    size_t heap_size;
};

void reader_open(struct reader *reader, int descriptor, const struct journal_header *header);
void reader_close(struct reader *reader);
// Moves the earliest lane past the end of a block, or a fault.
void reader_advance_slowly(struct reader *reader);
void reader_restore_order(struct reader *reader);

// NULL at the end.
static inline const struct record *reader_current(const struct reader *reader)
{
    return reader->heap_size ? &reader->heap[0]->record : NULL;
}

// Takes the record at the cursor, unless it is malformed.
static inline bool cursor_take(struct cursor *cursor)
{
    struct record_head head = record_head_unpack(cursor->block->words[cursor->at]);
    uint32_t next = cursor->at + 1 + (head.payload_at == cursor->at + 1 ? head.words : 0);
    if (unlikely(head.kind == RECORD_LOST) || unlikely(next > cursor->used) ||
        unlikely(head.payload_at + head.words > next))
        return false;
    const uint64_t *payload = cursor->block->words + head.payload_at;
    if (unlikely(head.kind == RECORD_EPOCH) && head.words)
        cursor->epoch = payload[0];
    cursor->record.time = cursor->epoch + head.ticks;
    cursor->record.payload = payload;
    cursor->record.kind = head.kind;
    cursor->record.words = head.words;
    cursor->at = next;
    return true;
}

static inline void reader_advance(struct reader *reader)
{
    struct cursor *cursor = reader->heap[0];
    if (cursor->at >= cursor->used || !cursor_take(cursor))
        reader_advance_slowly(reader);
    if (reader->heap_size > 1)
        reader_restore_order(reader);
}

// Copies the payload from word SKIP on, and zeroes whatever part of INTO it does not reach.
static inline void record_read(const struct record *record, uint32_t skip, void *into, size_t bytes)
{
    if (skip + bytes / sizeof(uint64_t) <= record->words) {
        memcpy(into, record->payload + skip, bytes);
        return;
    }
    memset(into, 0, bytes);
    size_t words = record->words > skip ? record->words - skip : 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
        if (i == words)
            break;
        memcpy((uint64_t *)into + i, record->payload + skip + i, sizeof(uint64_t));
    }
}

// The text that follows HEAD_BYTES in the payload, or "" if there is none or it has no end.
static inline const char *record_text(const struct record *record, size_t head_bytes)
{
    const char *text = (const char *)record->payload + head_bytes;
    size_t bytes = record->words * sizeof(uint64_t);
    return bytes > head_bytes && memchr(text, '\0', bytes - head_bytes) ? text : "";
}
