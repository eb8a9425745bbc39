#include "analysis/table.h"

#include "common/memory.h"

#include <stdlib.h>

void table_grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 64;
    table->entries = allocate(table->capacity, sizeof *table->entries);
    for (struct table_entry *entry = NULL; (entry = table_next(&old, entry));)
        *table_probe(table, entry->first, entry->second) = *entry;
    free(old.entries);
}

uint64_t table_take(struct table *table, uint64_t first, uint64_t second)
{
    if (!table->count)
        return 0;
    struct table_entry *entry = table_probe(table, first, second);
    uint64_t value = entry->value;
    if (!value)
        return 0;
    entry->value = 0;
    table->count--;
    // The entries behind the hole may have been pushed past it, so each is placed anew.
    for (size_t at = (size_t)(entry - table->entries) + 1;; at++) {
        entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->value)
            return value;
        struct table_entry moved = *entry;
        entry->value = 0;
        *table_probe(table, moved.first, moved.second) = moved;
    }
}

struct table_entry *table_next(const struct table *table, struct table_entry *previous)
{
    for (size_t at = previous ? (size_t)(previous - table->entries) + 1 : 0; at < table->capacity;
         at++)
        if (table->entries[at].value)
            return &table->entries[at];
    return NULL;
}
