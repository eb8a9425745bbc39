// From a handle, which the program may free and MPI may give out again, to what it stands for now.
#pragma once

#include "common/memory.h"

#include <stdint.h>

struct handle_entry;

struct handles {
    struct handle_entry *table;
    struct handle_entry *recent[16];
};

union meaning {
    void *object;
    uint64_t number;
};

// Zeroed if the handle is new. The place lasts until the handle is removed.
union meaning *handles_place(struct handles *handles, uint64_t handle);
// Zero if the handle is unknown.
union meaning handles_get(struct handles *handles, uint64_t handle);
void handles_remove(struct handles *handles, uint64_t handle);
size_t handles_count(const struct handles *handles);
void handles_visit(const struct handles *handles, void (*visit)(union meaning, void *), void *data);
void handles_clear(struct handles *handles);
