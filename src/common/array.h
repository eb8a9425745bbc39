// Typed growing arrays for the tools; utarray hides the element type behind void pointers.
// A zeroed ARRAY is empty, and free(array.items) releases it.
#pragma once

#include "common/memory.h"

#include <stdint.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *array_with_room(void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = 2 * count + 4;
    return reallocate(items, *capacity, size);
}

// Appends the value and yields a pointer to it.
#define ARRAY_ADD(array, ...)                                                                      \
    ((array).items = array_with_room((array).items, (array).count, &(array).capacity,              \
                                     sizeof(__typeof__(*(array).items))),                          \
     (array).items[(array).count] = (__VA_ARGS__), &(array).items[(array).count++])

// NOLINTBEGIN(bugprone-macro-parentheses): ITEM is a declarator
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(&*(array).items) item = (array).items;                                         \
         item && item < (array).items + (array).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// For qsort.
static inline int compare_numbers(uint64_t first, uint64_t second)
{
    return (first > second) - (first < second);
}

#define LENGTH_OF(fixed_array) (sizeof(fixed_array) / sizeof(__typeof__(*(fixed_array))))
