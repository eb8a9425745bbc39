// The moments at which one process dealt with other hosts. They are kept sorted in a file, so that
// a long run needs no more memory than a short one.
#pragma once

#include "common/array.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

enum moment_kind { MOMENT_SEND, MOMENT_RECEIVE, MOMENT_COLLECTIVE_BEGIN, MOMENT_COLLECTIVE_END };
enum { EVERY_RANK = UINT32_MAX - 1, NOBODY = UINT32_MAX };

// In the order of sorting.
struct moment {
    uint16_t kind;
    uint16_t stretch; // how many gaps the record had before it; sorts after the tag
    union {
        uint32_t peer; // the other process of a message
        // A collective's end follows the begin of this rank, or its begin precedes the end of this
        // rank. It plays no part in sorting.
        uint32_t concerns;
    };
    uint32_t communicator; // as the job numbers them
    uint32_t tag;
    uint64_t order; // the kth send of a channel is its kth receive
    uint64_t tick;
};

// How many fields a comparison takes in.
enum depth { BY_KIND, BY_PEER, BY_COMMUNICATOR, BY_CHANNEL, BY_STRETCH, BY_ORDER };

struct moment_writer {
    char path[PATH_MAX];
    ARRAY(struct moment) pending;
    FILE *runs; // of sorted moments, once there are too many to hold
    int error;
};

struct moment_writer moments_begin(const char *staging, uint32_t process);
void moments_add(struct moment_writer *writer, struct moment moment);
// Returns 0 or an errno value. A process with no moments gets no file.
int moments_finish(struct moment_writer *writer);
void moments_discard(struct moment_writer *writer);

struct moments {
    const struct moment *start, *end;
};

// Returns 0 or an errno value.
int moments_map(struct moments *all, const char *staging, uint32_t process);
void moments_unmap(struct moments all);
// Lets go of the pages that have been read.
void moments_release(struct moments all);
// Takes those that equal KEY off the front of REST, and drops those before them. It is quick if
// they are near the front.
struct moments moments_take(struct moments *rest, struct moment key, enum depth depth);

static inline size_t moments_count(struct moments moments)
{
    return (size_t)(moments.end - moments.start);
}
