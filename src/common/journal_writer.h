// Appends to a journal. A lane has one writer at a time and needs no lock. Nothing here allocates,
// changes errno or is a cancellation point, and appending is safe in a signal handler that has a
// lane to itself.
#pragma once

#include "common/compiler.h"
#include "common/journal.h"
#include "common/records.h"

#include <limits.h>
#include <string.h>
#include <sys/types.h>

struct journal_limit {
    uint64_t bytes; // 0 for none
    bool keep_end;
};

struct journal {
    struct journal_header *header; // mapped, so whatever is stored in it is safe
    // Called once, on the thread that finds that recording cannot go on.
    void (*on_stop)(const char *reason);
    int descriptor;
    struct file_identity {
        dev_t device;
        ino_t inode;
    } file;
    uint64_t next_slot;
    uint64_t slot_limit; // 0 for none
    uint64_t ring_slots; // a flight recorder reuses slots 1 to this
    uint64_t ring_turns;
    uint32_t next_lane;
    char path[PATH_MAX];
};

enum { RECENT_PAYLOADS = 256 };

struct journal_lane {
    struct journal_slot *window;
    uint64_t epoch;
    uint64_t epoch_ticks; // how long the epoch lasts; 0 sends every append to the slow path
    struct journal *journal;
    uint64_t window_slot;
    bool holds_facts; // a flight recorder must not overwrite its blocks
    // If set, called with true before a block is written and with false after.
    void (*around_flush)(struct journal_lane *lane, bool before);
    uint16_t recent[RECENT_PAYLOADS]; // where payloads with each digest were last put
};

// Creates a new file in FOLDER, which must exist. On failure errno has the cause.
bool journal_create(struct journal *journal, const char *folder,
                    const struct process_identity *process, struct journal_limit limit);
// Marks the place and the reason. Every lane then drops what it is given.
void journal_stop(struct journal *journal, const char *reason);
void journal_set_flag(struct journal *journal, enum journal_flag flag);
void journal_clear_flag(struct journal *journal, enum journal_flag flag);
// Marks the process as exited.
void journal_finish(struct journal *journal);
// Lets go of the file, once every lane is released.
void journal_close(struct journal *journal);
// The part of that which the child of a fork must do; it inherits no mappings.
void journal_close_descriptor(struct journal *journal);

// Maps the lane's window: a new one for a zeroed lane, else the one that it released.
bool lane_acquire(struct journal_lane *lane, struct journal *journal, uint32_t location);
void lane_release(struct journal_lane *lane);
// Touches every page of the window, so that appending causes no page fault.
void lane_prefault(struct journal_lane *lane);
// Writes the window out as a block, and empties it.
bool lane_flush(struct journal_lane *lane, uint64_t now);
bool lane_make_room(struct journal_lane *lane, uint64_t now, uint32_t words);

ALWAYS_INLINE uint32_t lane_used(const struct journal_lane *lane)
{
    return (uint32_t)lane->window->position;
}

ALWAYS_INLINE void lane_publish(struct journal_lane *lane, uint64_t position)
{
    __atomic_store_n(&lane->window->position, position, __ATOMIC_RELEASE);
}

// A place that a lane can be taken back to, with lane_publish.
struct lane_mark {
    uint64_t position, epoch;
};

ALWAYS_INLINE struct lane_mark lane_mark(const struct journal_lane *lane)
{
    return (struct lane_mark){lane->epoch_ticks ? lane->window->position : 0, lane->epoch};
}

// True while only plain records have followed the mark: no flush, and no new epoch.
ALWAYS_INLINE bool lane_can_return(const struct journal_lane *lane, struct lane_mark mark)
{
    return lane->epoch_ticks && lane->epoch == mark.epoch && mark.position &&
           lane->window->position >> 32 == mark.position >> 32;
}

// Records that may prove not to be needed.
struct lane_stretch {
    struct lane_mark start;
    uint64_t end; // the lane's position
};

ALWAYS_INLINE bool lane_can_take_back(const struct journal_lane *lane, struct lane_stretch stretch)
{
    return lane_can_return(lane, stretch.start) && lane->window->position == stretch.end;
}

ALWAYS_INLINE bool lane_has_room(struct journal_lane *lane, uint64_t now, uint32_t words)
{
    return (likely(now - lane->epoch < lane->epoch_ticks) &&
            likely(lane_used(lane) < SLOT_WORDS - words)) ||
           lane_make_room(lane, now, words);
}

// Returns where to put a payload of up to WORDS words, or NULL if recording has stopped.
ALWAYS_INLINE uint64_t *lane_reserve(struct journal_lane *lane, uint64_t now, uint32_t words)
{
    return lane_has_room(lane, now, words) ? lane->window->words + lane_used(lane) + 1 : NULL;
}

// Publishes the record whose payload was just reserved and filled.
ALWAYS_INLINE void lane_commit(struct journal_lane *lane, uint64_t now, uint32_t kind,
                               uint32_t words)
{
    uint64_t position = lane->window->position;
    uint32_t used = (uint32_t)position;
    lane->window->words[used] = record_head_pack(
        (struct record_head){kind, words, words ? used + 1 : 0, (uint32_t)(now - lane->epoch)});
    lane_publish(lane, position + 1 + words);
}

ALWAYS_INLINE uint64_t payload_word(const void *payload, uint32_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)payload + index * sizeof word, sizeof word);
    return word;
}

// Sets two neighbouring 32-bit fields of a payload. Stored one by one, they would stall the
// processor when they are loaded as a word.
ALWAYS_INLINE void payload_set_pair(void *first, uint32_t low, uint32_t high)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half must come first");
    uint64_t word = low | (uint64_t)high << 32;
    memcpy(first, &word, sizeof word);
}

ALWAYS_INLINE bool payload_equals(const uint64_t *stored, const void *payload, uint32_t words)
{
#pragma GCC unroll 10
    for (uint32_t i = 0; i < words; i++)
        if (unlikely(stored[i] != payload_word(payload, i)))
            return false;
    return true;
}

// Appends a record, and shares its payload with an earlier one where it can. With a constant
// WORDS the payload never leaves the registers.
ALWAYS_INLINE void lane_append(struct journal_lane *lane, uint64_t now, uint32_t kind,
                               const void *payload, uint32_t words)
{
    if (unlikely(!lane_has_room(lane, now, words)))
        return;
    struct journal_slot *window = lane->window;
    uint64_t position = window->position, digest = 0;
    size_t used = (uint32_t)position, at = 0;
    if (words) {
#pragma GCC unroll 10
        for (uint32_t i = 0; i < words; i++)
            digest += payload_word(payload, i) << i % 4;
        uint16_t *recent = &lane->recent[digest * 0x9e3779b97f4a7c15u >> 56];
        at = *recent;
        if (unlikely(at + words > used || !payload_equals(window->words + at, payload, words))) {
            at = used + 1;
            *recent = (uint16_t)at;
#pragma GCC unroll 10
            for (uint32_t i = 0; i < words; i++)
                window->words[at + i] = payload_word(payload, i);
            position += words;
        }
    }
    window->words[used] = record_head_pack(
        (struct record_head){kind, words, (uint32_t)at, (uint32_t)(now - lane->epoch)});
    lane_publish(lane, position + 1);
}

// Appends a record whose payload is HEAD, a whole number of words, and then TEXT, if given. Text
// too long for a record is cut.
void lane_append_text(struct journal_lane *lane, uint64_t now, uint32_t kind, const void *head,
                      size_t head_bytes, const char *text);
