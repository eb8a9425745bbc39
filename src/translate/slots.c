#include "translate/slots.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>

enum { WINDOW_ATTEMPTS = 1000 };

struct lane_index {
    uint32_t number;
    size_t place;
    UT_hash_handle hh;
};

static uint32_t sequence_of(const struct journal_slot *slot)
{
    return (uint32_t)(slot->position >> 32);
}

static size_t bytes_of(const struct journal_slot *slot)
{
    return sizeof *slot + (uint32_t)slot->position * sizeof(uint64_t);
}

static bool read_at(const struct slots *slots, uint64_t slot, size_t skip, void *into, size_t bytes)
{
    return pread(slots->descriptor, into, bytes, (off_t)(slot * slots->slot_bytes + skip)) ==
           (ssize_t)bytes;
}

static bool read_head(const struct slots *slots, uint64_t slot, struct journal_slot *head)
{
    return read_at(slots, slot, 0, head, sizeof *head) &&
           (head->magic == SLOT_WINDOW || head->magic == SLOT_BLOCK) &&
           bytes_of(head) <= slots->slot_bytes;
}

static bool read_slot(const struct slots *slots, uint64_t slot, struct journal_slot *into)
{
    return read_head(slots, slot, into) &&
           read_at(slots, slot, sizeof *into, into->words, bytes_of(into) - sizeof *into);
}

// A live thread may flush and refill its window while we copy it.
static struct journal_slot *copy_window(const struct slots *slots, uint64_t slot)
{
    struct journal_slot *copy = allocate(1, slots->slot_bytes), after;
    for (int attempt = 0; attempt < WINDOW_ATTEMPTS; attempt++) {
        if (!read_slot(slots, slot, copy) || !read_head(slots, slot, &after))
            break;
        if (sequence_of(&after) == sequence_of(copy))
            return reallocate(copy, 1, bytes_of(copy));
    }
    free(copy);
    return NULL;
}

static struct stored_lane *lane_of(struct slots *slots, struct lane_index **index,
                                   const struct journal_slot *head)
{
    struct lane_index *entry;
    HASH_FIND(hh, *index, &head->lane, sizeof head->lane, entry);
    if (!entry) {
        entry = allocate(1, sizeof *entry);
        *entry = (struct lane_index){.number = head->lane, .place = slots->lanes.count};
        HASH_ADD(hh, *index, number, sizeof entry->number, entry);
        ARRAY_ADD(slots->lanes,
                  (struct stored_lane){.number = head->lane, .location = head->location});
    }
    return &slots->lanes.items[entry->place];
}

static void add_block(struct stored_lane *lane, uint64_t slot, uint32_t sequence)
{
    struct block_run *last = lane->runs.count ? &lane->runs.items[lane->runs.count - 1] : NULL;
    if (last && slot == last->first_slot + last->length &&
        sequence == (uint64_t)last->first_sequence + last->length)
        last->length++;
    else
        ARRAY_ADD(lane->runs, (struct block_run){slot, sequence, 1});
}

static void scan_for(struct slots *slots, struct lane_index **index, uint32_t magic)
{
    struct stat status;
    uint64_t bytes = fstat(slots->descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
    for (uint64_t slot = 1; slot * slots->slot_bytes < bytes; slot++) {
        struct journal_slot head;
        if (!read_head(slots, slot, &head) || head.magic != magic)
            continue;
        struct stored_lane *lane = lane_of(slots, index, &head);
        if (magic == SLOT_BLOCK &&
            (!lane->window || sequence_of(&head) < sequence_of(lane->window)))
            add_block(lane, slot, sequence_of(&head));
        else if (magic == SLOT_WINDOW && !lane->window)
            lane->window = copy_window(slots, slot);
    }
}

static int by_sequence(const void *first, const void *second)
{
    const struct block_run *one = first, *other = second;
    return compare_numbers(one->first_sequence, other->first_sequence);
}

void slots_scan(struct slots *slots, int descriptor, uint32_t slot_bytes)
{
    *slots = (struct slots){.descriptor = descriptor, .slot_bytes = slot_bytes};
    // Windows first: in a live journal, every block older than our copy of one is then whole.
    struct lane_index *index = NULL;
    scan_for(slots, &index, SLOT_WINDOW);
    scan_for(slots, &index, SLOT_BLOCK);
    TABLE_FREE(index);
    ARRAY_EACH (lane, slots->lanes)
        if (lane->runs.count)
            qsort(lane->runs.items, lane->runs.count, sizeof *lane->runs.items, by_sequence);
}

void slots_free(struct slots *slots)
{
    ARRAY_EACH (lane, slots->lanes) {
        free(lane->window);
        free(lane->runs.items);
    }
    free(slots->lanes.items);
}

static bool read_next_block(const struct slots *slots, struct stored_lane *lane,
                            struct journal_slot *block)
{
    while (lane->next_run < lane->runs.count) {
        const struct block_run *run = &lane->runs.items[lane->next_run];
        uint32_t place = lane->next_in_run++;
        if (lane->next_in_run == run->length) {
            lane->next_run++;
            lane->next_in_run = 0;
        }
        if (read_slot(slots, run->first_slot + place, block) && block->lane == lane->number &&
            sequence_of(block) == run->first_sequence + place &&
            sequence_of(block) >= lane->next_sequence && block->checksum == journal_checksum(block))
            return true;
    }
    return false;
}

bool slots_read_next(const struct slots *slots, struct stored_lane *lane,
                     struct journal_slot *block, bool *lost)
{
    if (lane->ended)
        return false;
    if (!read_next_block(slots, lane, block)) {
        lane->ended = true;
        if (!lane->window) {
            *lost = true;
            return false;
        }
        memcpy(block, lane->window, bytes_of(lane->window));
    }
    *lost |= sequence_of(block) != lane->next_sequence;
    lane->next_sequence = (uint64_t)sequence_of(block) + 1;
    return true;
}
