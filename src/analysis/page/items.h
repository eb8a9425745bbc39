// The things on a page's timeline, in lists that stay within a budget however long the trace is.
#pragma once

#include "analysis/table.h"
#include "common/array.h"

#include <jansson.h>
#include <stdbool.h>

// timeline.c says what the lane and the details are in each list.
struct item {
    uint64_t start, end;
    uint32_t location, lane;
    uint64_t details[4];
    bool is_vital; // kept however short it is
};

struct items {
    ARRAY(struct item) list;
    size_t budget, vital;
    uint64_t offered;
    // By the way that the list keeps to its budget: the least length of an item, or the log2 of how
    // many are offered for one that is kept, or the log2 of the width of a bin.
    uint64_t level;
    struct table bins;
};

// Keeps the longest items. DROP, if it is not NULL, gets each of the others.
void items_keep_longest(struct items *items, const struct item *item,
                        void (*drop)(void *data, const struct item *item), void *data);
// Keeps one in so many, chosen without regard to any rhythm in them.
void items_keep_some(struct items *items, const struct item *item);
// Joins the items that end in one bin, and agree in their lane and first two details. The third, an
// integer, and the fourth, the bits of a double, are summed. Times count from 0.
void items_keep_sums(struct items *items, const struct item *item);
void items_widen_bins(struct items *items);

// Encodes the items, with their first DETAILS details, as share/viewer/data.js reads them.
json_t *items_encode(struct items *items, int details);
void items_free(struct items *items);

static inline uint64_t bits_of(double number)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline double double_of(uint64_t bits)
{
    double number;
    __builtin_memcpy(&number, &bits, sizeof number);
    return number;
}
