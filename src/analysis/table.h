// A hash table for the path that every event takes, where uthash's allocation for each entry and
// its chains cost more than decoding the event. Keys are pairs of integers; a zeroed table is
// empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct table_entry {
    uint64_t first, second;
    uint64_t value; // 0 if the entry is free
};

struct table {
    struct table_entry *entries;
    size_t capacity, count;
};

// The entry that holds the key, or the free one where it belongs. The table must not be zeroed.
static inline struct table_entry *table_probe(const struct table *table, uint64_t first,
                                              uint64_t second)
{
    uint64_t hash = (first * 0x9e3779b97f4a7c15u + (second ^ second >> 32) + (first >> 32)) *
                    0xd6e8feb86659fd93u;
    for (size_t at = hash >> 32;; at++) {
        struct table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

// Returns 0 if the key is absent.
static inline uint64_t table_get(const struct table *table, uint64_t first, uint64_t second)
{
    return table->count ? table_probe(table, first, second)->value : 0;
}

void table_grow(struct table *table);

// Finds or adds the key. The caller must give a new key a value other than 0 at once.
static inline uint64_t *table_at(struct table *table, uint64_t first, uint64_t second)
{
    if (2 * table->count >= table->capacity)
        table_grow(table);
    struct table_entry *entry = table_probe(table, first, second);
    table->count += !entry->value;
    entry->first = first;
    entry->second = second;
    return &entry->value;
}

// Removes the key. Returns its value, or 0.
uint64_t table_take(struct table *table, uint64_t first, uint64_t second);
// For loops: the entry after PREVIOUS, the first one after NULL, and NULL after the last.
struct table_entry *table_next(const struct table *table, struct table_entry *previous);

static inline uint64_t pair_of(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}
