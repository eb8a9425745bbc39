// The journal: one file a process, made of equal slots. docs/format.md describes it.
//
// Slot 0 holds the header. Every other slot is a lane's window, which its thread has mapped and
// appends to, or a block, which is a copy of a window that filled.
#pragma once

#include "common/identity.h"
#include "common/message.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JOURNAL_MAGIC "rankjnl"
enum { JOURNAL_VERSION = 1, JOURNAL_SLOT_BYTES = 1 << 16 };

// Bytes of the file that are locked: by the process while it lives, and by its translator.
enum { JOURNAL_LOCK_ALIVE, JOURNAL_LOCK_TRANSLATING };

enum journal_flag {
    JOURNAL_FINISHED = 1,      // the process exited
    JOURNAL_MPI_FINALIZED = 2, // it had left MPI
    JOURNAL_HAS_CALLS = 4,     // it did more than start and end
    JOURNAL_UNLOCKED = 8,      // the file system has no locks
};

struct journal_header {
    char magic[8];
    uint32_t version;
    uint32_t slot_bytes;
    struct process_identity process;
    struct clock_sample first_sample, last_sample;
    uint32_t flags;
    uint32_t lanes;
    uint64_t probe_ticks; // what one probe cost at start-up
    uint64_t stopped_at;  // the tick at which recording had to stop, or 0
    char stop_reason[160];
};

enum { SLOT_WINDOW = 0x444e4957, SLOT_BLOCK = 0x4b434c42 };
// The location of the lane that the whole process shares.
#define NO_LOCATION UINT32_MAX

struct journal_slot {
    uint32_t magic;
    uint32_t lane;
    uint32_t location; // several lanes may feed one
    uint32_t checksum; // of a block
    // The lane's count of earlier blocks << 32 | the words in use. One store publishes both, so a
    // kill at any moment leaves them in agreement.
    uint64_t position;
    uint64_t words[];
};

enum { SLOT_WORDS = (JOURNAL_SLOT_BYTES - sizeof(struct journal_slot)) / sizeof(uint64_t) };

// A record is one word that points at its payload. That either follows it, or is a run of equal
// words earlier in the slot, so a call that repeats costs eight bytes.
enum { RECORD_WORDS_MAX = 1024 };

struct record_head {
    uint32_t kind, words, payload_at;
    uint32_t ticks; // since the slot's latest RECORD_EPOCH
};

static inline uint64_t record_head_pack(struct record_head head)
{
    return head.kind | head.words << 8 | head.payload_at << 19 | (uint64_t)head.ticks << 32;
}

static inline struct record_head record_head_unpack(uint64_t word)
{
    return (struct record_head){word & 0xff, word >> 8 & 0x7ff, word >> 19 & 0x1fff,
                                (uint32_t)(word >> 32)};
}

#define WORDS_FOR(bytes) ((uint32_t)(((bytes) + sizeof(uint64_t) - 1) / sizeof(uint64_t)))
#define WORDS_OF(object) WORDS_FOR(sizeof(object))

uint32_t journal_checksum(const struct journal_slot *slot);

// Reads and checks the header. Returns false with PROBLEM filled in.
bool journal_read_header(int descriptor, struct journal_header *header, char problem[MESSAGE_MAX]);
// Whether the journal may still grow.
bool journal_is_live(int descriptor, const struct journal_header *header);
// Both of the above, by path.
bool journal_peek(const char *path, struct journal_header *header, bool *live,
                  char problem[MESSAGE_MAX]);
// Locks one of the JOURNAL_LOCK bytes until the descriptor and its mappings are gone.
bool journal_lock(int descriptor, int byte);
