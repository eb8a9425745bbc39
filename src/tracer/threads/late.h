// Finds the functions of a runtime that may be loaded late, privately and more than once, as
// Python's modules load libgomp and libstdc++. Each caller gets the copy that it was linked to.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LATE_FUNCTIONS_MAX = 48 };

struct late_copy {
    void *functions[LATE_FUNCTIONS_MAX]; // NULL for one that this copy lacks
    uintptr_t start, end;                // of the library that holds the first
    struct late_copy *next;
};

struct late_library {
    const char *const *names; // every copy has the first
    size_t count;
    const struct late_copy *global; // if the program started with one, everybody has it
    struct late_copy *copies;
    struct late_caller *callers;
    uint64_t generation; // of the modules, when CALLERS was last right
};

static inline bool late_holds(const struct late_copy *copy, const void *address)
{
    return (uintptr_t)address - copy->start < copy->end - copy->start;
}

// For a constructor.
void late_find_global(struct late_library *library);
// The copy for the code at CALLER. If that is not known yet, it is LIKELY where one is given:
// finding out takes the loader's lock. With no copy anywhere it ends the process, as the loader
// would have.
const struct late_copy *late_find(struct late_library *library, uintptr_t caller,
                                  const struct late_copy *likely);
