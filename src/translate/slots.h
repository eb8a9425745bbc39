// Finds a journal's lanes, and reads their blocks in order. It trusts nothing in the file.
#pragma once

#include "common/array.h"
#include "common/journal.h"

// Blocks that follow each other both in their lane and in the file. A lone thread has one run,
// however long it ran.
struct block_run {
    uint64_t first_slot;
    uint32_t first_sequence, length;
};

struct stored_lane {
    uint32_t number, location;
    struct journal_slot *window; // a copy, or NULL if it is lost
    ARRAY(struct block_run) runs;
    size_t next_run;
    uint32_t next_in_run;
    uint64_t next_sequence;
    bool ended;
};

struct slots {
    int descriptor;
    uint32_t slot_bytes;
    ARRAY(struct stored_lane) lanes;
};

void slots_scan(struct slots *slots, int descriptor, uint32_t slot_bytes);
void slots_free(struct slots *slots);

// Fills BLOCK, which holds a slot, with the lane's next block; its window comes last. Sets *LOST
// if something before it, or at the end, is missing. False at the end.
bool slots_read_next(const struct slots *slots, struct stored_lane *lane,
                     struct journal_slot *block, bool *lost);
