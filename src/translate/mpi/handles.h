// From a handle, which the program may free and MPI may give out again, to what it stands for now.
#pragma once

#include "common/memory.h"

#include <stdint.h>

union meaning {
    void *object;
    uint64_t number;
};

enum { RECENT_HANDLE_BITS = 4 };

struct handles {
    struct handle_entry *table;
    struct recent_handle {
        uint64_t handle;
        union meaning *meaning;
    } recent[1 << RECENT_HANDLE_BITS];
};

static inline struct recent_handle *handles_recent(struct handles *handles, uint64_t handle)
{
    return &handles->recent[handle * 0x9e3779b97f4a7c15u >> (64 - RECENT_HANDLE_BITS)];
}

union meaning *handles_search(struct handles *handles, uint64_t handle);

// NULL if the handle is unknown.
static inline union meaning *handles_find(struct handles *handles, uint64_t handle)
{
    const struct recent_handle *recent = handles_recent(handles, handle);
    return recent->handle == handle && recent->meaning ? recent->meaning
                                                       : handles_search(handles, handle);
}

// Zero if the handle is unknown.
static inline union meaning handles_get(struct handles *handles, uint64_t handle)
{
    const union meaning *meaning = handles_find(handles, handle);
    return meaning ? *meaning : (union meaning){.number = 0};
}

// Zeroed if the handle is new. The place lasts until the handle is removed.
union meaning *handles_place(struct handles *handles, uint64_t handle);
void handles_remove(struct handles *handles, uint64_t handle);
size_t handles_count(const struct handles *handles);
void handles_visit(const struct handles *handles, void (*visit)(union meaning, void *), void *data);
void handles_clear(struct handles *handles);
