#include "tracer/arena.h"

#include "tracer/lock.h"

#include <sys/mman.h>

enum { CHUNK_BYTES = 1 << 16, ALIGNMENT = 16 };

static _Alignas(ALIGNMENT) char first_chunk[4096];
static char *next = first_chunk;
static size_t left = sizeof first_chunk;
static struct lock lock;

void *arena_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *arena_take(size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > CHUNK_BYTES / 4)
        return arena_map(bytes);
    lock_take(&lock);
    if (bytes > left) {
        next = arena_map(CHUNK_BYTES);
        left = next ? CHUNK_BYTES : 0;
    }
    char *memory = next;
    if (memory) {
        next += bytes;
        left -= bytes;
    }
    lock_give(&lock);
    return memory;
}

void arena_reset_in_child(void)
{
    // Another thread may have been half way through.
    next = NULL;
    left = 0;
    lock_give(&lock);
}
