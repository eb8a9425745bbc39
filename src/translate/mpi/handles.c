#include "translate/mpi/handles.h"

#include <stdlib.h>
#include <string.h>

#define HASH_FUNCTION(key, length, hash) ((hash) = digest_of(*(const uint64_t *)(key)))
#include <uthash.h>

struct handle_entry {
    uint64_t handle;
    union meaning meaning;
    UT_hash_handle hh;
};

static unsigned digest_of(uint64_t handle)
{
    return (unsigned)(handle * 0x9e3779b97f4a7c15u >> 36);
}

union meaning *handles_search(struct handles *handles, uint64_t handle)
{
    struct handle_entry *entry;
    HASH_FIND(hh, handles->table, &handle, sizeof handle, entry);
    if (!entry)
        return NULL;
    *handles_recent(handles, handle) = (struct recent_handle){handle, &entry->meaning};
    return &entry->meaning;
}

union meaning *handles_place(struct handles *handles, uint64_t handle)
{
    union meaning *meaning = handles_find(handles, handle);
    if (meaning)
        return meaning;
    struct handle_entry *entry = allocate(1, sizeof *entry);
    entry->handle = handle;
    HASH_ADD(hh, handles->table, handle, sizeof handle, entry);
    return &entry->meaning;
}

void handles_remove(struct handles *handles, uint64_t handle)
{
    struct handle_entry *entry;
    HASH_FIND(hh, handles->table, &handle, sizeof handle, entry);
    if (!entry)
        return;
    handles_recent(handles, handle)->meaning = NULL;
    HASH_DEL(handles->table, entry);
    free(entry);
}

size_t handles_count(const struct handles *handles)
{
    return HASH_COUNT(handles->table);
}

void handles_visit(const struct handles *handles, void (*visit)(union meaning, void *), void *data)
{
    for (const struct handle_entry *entry = handles->table; entry; entry = entry->hh.next)
        visit(entry->meaning, data);
}

void handles_clear(struct handles *handles)
{
    TABLE_FREE(handles->table);
    memset(handles->recent, 0, sizeof handles->recent);
}
