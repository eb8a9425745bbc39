#include "analysis/profile/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LOG_MEMORY = 64 << 20, SMALLEST_BLOCK = 32, LARGEST_BLOCK = 1 << 15, DEEPEST_INSERT = 32 };

// The end of a wait.
struct handover {
    uint64_t time;
    uint64_t mpi_difference; // the cause's ticks in MPI less the waiter's, modulo 2^64
    uint32_t cause_location, cause_site, site;
    uint32_t unused; // so that no byte in the spool is undefined
};

// A location's handovers in the order of time: the oldest in blocks of the spool, then RECENT.
// Those that became known too late to take their place are STRAGGLERS.
struct wait_log {
    uint64_t latest;
    ARRAY(off_t) blocks;
    ARRAY(struct handover) recent, stragglers;
};

// What a walk has not yet passed of a log.
struct cursor {
    const struct handover *block;
    struct handover *buffer;
    size_t left, blocks_left, stragglers_left;
};

struct path path_new(size_t locations)
{
    size_t share = LOG_MEMORY / sizeof(struct handover) / 3 / MAX(locations, 1);
    return (struct path){allocate(locations, sizeof(struct wait_log)), locations,
                         .block_size = MIN(MAX(share, SMALLEST_BLOCK), LARGEST_BLOCK)};
}

void path_add(struct path *path, const struct wait *wait)
{
    uint64_t own = wait->waiter.mpi_ticks + (wait->kind <= WAIT_COLLECTIVE ? wait_ticks(wait) : 0);
    struct handover handover = {wait->cause.time, wait->cause.mpi_ticks - own, wait->cause.location,
                                wait->cause.site, wait->waiter.site,           0};
    struct wait_log *log = &path->logs[wait->waiter.location];
    size_t count = log->recent.count, at = count;
    bool is_latest = handover.time >= log->latest;
    log->latest = MAX(log->latest, handover.time);
    if (!is_latest && count >= DEEPEST_INSERT &&
        log->recent.items[count - DEEPEST_INSERT].time > handover.time) {
        ARRAY_ADD(log->stragglers, handover);
        return;
    }
    ARRAY_ADD(log->recent, handover);
    struct handover *recent = log->recent.items;
    for (; !is_latest && at && recent[at - 1].time > handover.time; at--)
        recent[at] = recent[at - 1];
    recent[at] = handover;
    if (log->recent.count == path->block_size + DEEPEST_INSERT) {
        ARRAY_ADD(log->blocks,
                  spool_append(&path->spool, recent, path->block_size * sizeof *recent));
        memmove(recent, recent + path->block_size, DEEPEST_INSERT * sizeof *recent);
        log->recent.count = DEEPEST_INSERT;
    }
}

static int by_time(const void *first, const void *second)
{
    const struct handover *a = first, *b = second;
    return compare_numbers(a->time, b->time);
}

// Takes the location's last handover up to TIME. None is given twice, so every walk ends.
static const struct handover *take_last(struct path *path, struct wait_log *log,
                                        struct cursor *cursor, uint64_t time)
{
    for (;;) {
        while (cursor->left && cursor->block[cursor->left - 1].time > time)
            cursor->left--;
        if (cursor->left || !cursor->blocks_left)
            break;
        if (!cursor->buffer)
            cursor->block = cursor->buffer = allocate(path->block_size, sizeof *cursor->buffer);
        cursor->left = path->block_size;
        spool_read(&path->spool, log->blocks.items[--cursor->blocks_left], cursor->buffer,
                   cursor->left * sizeof *cursor->buffer);
    }
    const struct handover *stragglers = log->stragglers.items;
    while (cursor->stragglers_left && stragglers[cursor->stragglers_left - 1].time > time)
        cursor->stragglers_left--;
    if (cursor->stragglers_left && (!cursor->left || stragglers[cursor->stragglers_left - 1].time >
                                                         cursor->block[cursor->left - 1].time))
        return &stragglers[--cursor->stragglers_left];
    return cursor->left ? &cursor->block[--cursor->left] : NULL;
}

uint64_t path_walk(struct path *path, struct moment end,
                   struct moment (*start_of)(void *owner, uint32_t location), void *owner,
                   path_visitor visit, void *data)
{
    struct cursor *cursors = allocate(path->locations, sizeof *cursors);
    for (size_t i = 0; i < path->locations; i++) {
        struct wait_log *log = &path->logs[i];
        if (log->stragglers.count)
            qsort(log->stragglers.items, log->stragglers.count, sizeof(struct handover), by_time);
        cursors[i] = (struct cursor){log->recent.items, NULL, log->recent.count, log->blocks.count,
                                     log->stragglers.count};
    }
    uint64_t mpi_ticks = end.mpi_ticks;
    struct stretch stretch = {.location = end.location, .to_site = end.site, .to = end.time};
    for (;;) {
        uint32_t location = stretch.location;
        struct moment start = start_of(owner, location);
        const struct handover *last =
            take_last(path, &path->logs[location], &cursors[location], stretch.to);
        // A thread's creation comes before its first event.
        bool ends = !last || (start.site != NONE && last->time <= start.time);
        stretch.from = ends ? MIN(start.time, stretch.to) : last->time;
        stretch.from_site = ends ? start.site : last->site;
        visit(data, &stretch);
        mpi_ticks += ends ? -start.mpi_ticks : last->mpi_difference;
        if (ends)
            break;
        stretch = (struct stretch){last->cause_location, NONE, last->cause_site, 0, last->time};
    }
    for (size_t i = 0; i < path->locations; i++)
        free(cursors[i].buffer);
    free(cursors);
    return (int64_t)mpi_ticks < 0 ? 0 : mpi_ticks;
}

void path_free(struct path *path)
{
    for (size_t i = 0; i < path->locations; i++) {
        free(path->logs[i].blocks.items);
        free(path->logs[i].recent.items);
        free(path->logs[i].stragglers.items);
    }
    free(path->logs);
    spool_close(&path->spool);
}
