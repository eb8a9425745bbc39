#include "translate/reader.h"

#include <stdlib.h>

// Returns false at the lane's end. Where something is missing, the record is RECORD_LOST.
static bool cursor_advance(const struct slots *slots, struct cursor *cursor)
{
    bool lost = false;
    while (!lost) {
        if (cursor->at < cursor->used) {
            if (cursor_take(cursor))
                return true;
            cursor->at = cursor->used;
            lost = true;
        } else if (slots_read_next(slots, cursor->lane, cursor->block, &lost)) {
            cursor->at = 0;
            cursor->used = (uint32_t)cursor->block->position;
        } else if (!lost) {
            return false;
        }
    }
    cursor->record.kind = RECORD_LOST;
    cursor->record.words = 0;
    return true;
}

// Facts come before the events of the same tick that need them.
static bool is_earlier(const struct cursor *one, const struct cursor *other)
{
    return one->record.time < other->record.time || (one->record.time == other->record.time &&
                                                     one->record.location > other->record.location);
}

static void sift_down(struct reader *reader, size_t place)
{
    struct cursor **heap = reader->heap, *moving = heap[place];
    for (size_t child; (child = 2 * place + 1) < reader->heap_size; place = child) {
        child += child + 1 < reader->heap_size && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], moving))
            break;
        heap[place] = heap[child];
    }
    heap[place] = moving;
}

void reader_restore_order(struct reader *reader)
{
    sift_down(reader, 0);
}

void reader_advance_slowly(struct reader *reader)
{
    if (!cursor_advance(&reader->slots, reader->heap[0]))
        reader->heap[0] = reader->heap[--reader->heap_size];
}

void reader_open(struct reader *reader, int descriptor, const struct journal_header *header)
{
    *reader = (struct reader){0};
    slots_scan(&reader->slots, descriptor, header->slot_bytes);
    size_t count = reader->slots.lanes.count;
    reader->cursors = allocate(count, sizeof *reader->cursors);
    reader->heap = allocate(count, sizeof(struct cursor *));
    for (size_t i = 0; i < count; i++) {
        struct cursor *cursor = &reader->cursors[i];
        cursor->lane = &reader->slots.lanes.items[i];
        cursor->block = reallocate(NULL, 1, header->slot_bytes);
        cursor->record = (struct record){.location = cursor->lane->location, .lane = (uint32_t)i};
        if (cursor_advance(&reader->slots, cursor))
            reader->heap[reader->heap_size++] = cursor;
    }
    for (size_t place = reader->heap_size / 2; place-- > 0;)
        sift_down(reader, place);
}

void reader_close(struct reader *reader)
{
    for (size_t i = 0; i < reader->slots.lanes.count; i++)
        free(reader->cursors[i].block);
    free(reader->cursors);
    free(reader->heap);
    slots_free(&reader->slots);
}
