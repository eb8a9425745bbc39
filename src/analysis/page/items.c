#include "analysis/page/items.h"

#include "common/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CLASSES_PER_DOUBLING = 8, LENGTH_CLASSES = 64 * CLASSES_PER_DOUBLING, WIDEST_BIN = 62 };

static size_t class_of(uint64_t length)
{
    if (length < CLASSES_PER_DOUBLING)
        return length;
    size_t shift = (size_t)(60 - __builtin_clzll(length));
    return shift * CLASSES_PER_DOUBLING + (length >> shift);
}

static uint64_t least_of_class(size_t class)
{
    if (class < CLASSES_PER_DOUBLING)
        return class;
    return (uint64_t)(CLASSES_PER_DOUBLING + class % CLASSES_PER_DOUBLING)
           << (class / CLASSES_PER_DOUBLING - 1);
}

static bool is_spared(const struct items *items, const struct item *item)
{
    return item->is_vital && items->vital < items->budget / 4;
}

void items_keep_longest(struct items *items, const struct item *item,
                        void (*drop)(void *data, const struct item *item), void *data)
{
    items->offered++;
    if (item->end - item->start < items->level && !is_spared(items, item)) {
        if (drop)
            drop(data, item);
        return;
    }
    ARRAY_ADD(items->list, *item)->is_vital = is_spared(items, item);
    items->vital += is_spared(items, item);
    if (items->list.count <= items->budget)
        return;
    size_t counts[LENGTH_CLASSES] = {0}, class = 0, kept = 0;
    ARRAY_EACH (each, items->list)
        counts[class_of(each->end - each->start)] += !each->is_vital;
    for (size_t left = items->list.count; left > items->budget / 4 * 3;)
        left -= counts[class ++];
    items->level = least_of_class(class);
    ARRAY_EACH (each, items->list) {
        if (each->end - each->start >= items->level || each->is_vital)
            items->list.items[kept++] = *each;
        else if (drop)
            drop(data, each);
    }
    items->list.count = kept;
}

static bool is_chosen(const struct items *items, const struct item *item)
{
    uint64_t lot = hash_add(hash_add(hash_add(0, item->start), item->location), item->end);
    return !(lot & (((uint64_t)1 << items->level) - 1));
}

void items_keep_some(struct items *items, const struct item *item)
{
    items->offered++;
    if (!is_chosen(items, item) ||
        (items->level == WIDEST_BIN && items->list.count > items->budget))
        return;
    ARRAY_ADD(items->list, *item);
    while (items->list.count > items->budget && items->level < WIDEST_BIN) {
        size_t kept = 0;
        items->level++;
        ARRAY_EACH (each, items->list)
            if (is_chosen(items, each))
                items->list.items[kept++] = *each;
        items->list.count = kept;
    }
}

// Returns whether the item needs a place of its own, which must then be INDEX.
static bool add_to_bin(struct items *items, const struct item *item, size_t index)
{
    uint64_t series = hash_add(hash_add(0, pair_of(item->location, item->lane)),
                               item->details[0] << 32 | item->details[1]);
    uint64_t *known = table_at(&items->bins, series, (item->end - (item->end > 0)) >> items->level);
    if (!*known) {
        *known = index + 1;
        return true;
    }
    struct item *sum = &items->list.items[*known - 1];
    sum->start = MIN(sum->start, item->start);
    sum->end = MAX(sum->end, item->end);
    sum->details[2] += item->details[2];
    sum->details[3] = bits_of(double_of(sum->details[3]) + double_of(item->details[3]));
    return false;
}

void items_widen_bins(struct items *items)
{
    size_t kept = 0;
    items->level++;
    if (items->bins.count)
        memset(items->bins.entries, 0, items->bins.capacity * sizeof *items->bins.entries);
    items->bins.count = 0;
    ARRAY_EACH (each, items->list)
        if (add_to_bin(items, each, kept))
            items->list.items[kept++] = *each;
    items->list.count = kept;
}

void items_keep_sums(struct items *items, const struct item *item)
{
    items->offered++;
    if (add_to_bin(items, item, items->list.count))
        ARRAY_ADD(items->list, *item);
    // Once a bin holds all the time so far, wider ones would join nothing.
    while (items->list.count > items->budget && items->level < WIDEST_BIN &&
           item->end >> items->level)
        items_widen_bins(items);
}

static int by_series(const void *first, const void *second)
{
    const struct item *a = first, *b = second;
    uint64_t own = pair_of(a->location, a->lane), other = pair_of(b->location, b->lane);
    if (own != other)
        return own < other ? -1 : 1;
    return compare_numbers(a->start, b->start);
}

struct digits {
    ARRAY(char) text;
};

// Five bits to a letter of the Base64 alphabet, lowest first; the sixth says that more follow.
static void encode(struct digits *digits, uint64_t number)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number >>= 5)
        ARRAY_ADD(digits->text, alphabet[32 | (number & 31)]);
    ARRAY_ADD(digits->text, alphabet[number]);
}

json_t *items_encode(struct items *items, int details)
{
    struct item *list = items->list.items;
    size_t count = items->list.count;
    if (count)
        qsort(list, count, sizeof *list, by_series);
    struct digits digits = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && list[end].location == list[first].location &&
               list[end].lane == list[first].lane)
            end++;
        encode(&digits, list[first].location);
        encode(&digits, list[first].lane);
        encode(&digits, end - first);
        for (size_t i = first; i < end; i++) {
            encode(&digits, list[i].start - (i > first ? list[i - 1].start : 0));
            encode(&digits, list[i].end - list[i].start);
            for (int j = 0; j < details; j++)
                encode(&digits, list[i].details[j]);
        }
    }
    json_t *encoded = json_pack(
        "{sI sI sI si so}", "count", (json_int_t)count, "offered", (json_int_t)items->offered,
        "level", (json_int_t)items->level, "details", details, "digits",
        json_stringn_nocheck(count ? digits.text.items : "", digits.text.count));
    free(digits.text.items);
    return encoded;
}

void items_free(struct items *items)
{
    free(items->list.items);
    free(items->bins.entries);
}
