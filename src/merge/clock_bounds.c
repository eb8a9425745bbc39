#include "merge/clock_bounds.h"

#include <stdbool.h>
#include <stdlib.h>

enum { THINNING_SLACK = 1 << 12 };

static int compare_cells(const struct bound *one, const struct bound *other)
{
    int order = compare_numbers((uint64_t)one->to << 32 | one->from,
                                (uint64_t)other->to << 32 | other->from);
    if (!order)
        order = (int)one->is_doubtful - (int)other->is_doubtful;
    if (!order)
        order = one->from_segment - other->from_segment;
    return order ? order : one->to_segment - other->to_segment;
}

static int compare_bounds(const void *first, const void *second)
{
    const struct bound *one = first, *other = second;
    int order = compare_cells(one, other);
    if (!order)
        order = (one->sent > other->sent) - (one->sent < other->sent);
    return order ? order : (one->received < other->received) - (one->received > other->received);
}

static bool implies(const struct bound *one, const struct bound *other)
{
    return one->sent >= other->sent && one->received <= other->received;
}

static bool lies_above(const struct bound *left, const struct bound *middle,
                       const struct bound *right)
{
    return left->sent < middle->sent && middle->sent < right->sent &&
           (middle->received - left->received) * (right->sent - left->sent) >=
               (right->received - left->received) * (middle->sent - left->sent);
}

// One step of the monotone chain. It drops only what is implied, in whatever order bounds come.
static size_t push(struct bound *items, size_t count, struct bound bound)
{
    while (count && compare_cells(&items[count - 1], &bound) == 0 &&
           (implies(&bound, &items[count - 1]) ||
            (count > 1 && compare_cells(&items[count - 2], &bound) == 0 &&
             lies_above(&items[count - 2], &items[count - 1], &bound))))
        count--;
    items[count] = bound;
    return count + 1;
}

void bounds_add(struct bounds *bounds, struct bound bound)
{
    ARRAY_ADD(bounds->list, bound);
    bounds->list.count = push(bounds->list.items, bounds->list.count - 1, bound);
    if (bounds->list.count > 2 * bounds->thinned_count + THINNING_SLACK)
        bounds_thin(bounds);
}

void bounds_thin(struct bounds *bounds)
{
    if (bounds->list.count)
        qsort(bounds->list.items, bounds->list.count, sizeof(struct bound), compare_bounds);
    size_t kept = 0;
    ARRAY_EACH (bound, bounds->list)
        kept = push(bounds->list.items, kept, *bound);
    bounds->list.count = bounds->thinned_count = kept;
}
