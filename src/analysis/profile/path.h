// The critical path: the chain of work that decided how long the run took. It is found from the end
// backwards, by following each location until it last waited, and then going over to the cause.
#pragma once

#include "analysis/pass.h"
#include "analysis/spool.h"

struct path {
    struct wait_log *logs; // by location
    size_t locations, block_size;
    struct spool spool;
};

// A stretch of the path on one location, from where it stopped waiting to where it let another go
// on.
struct stretch {
    uint32_t location, from_site, to_site; // a site may be NONE
    uint64_t from, to;
};

typedef void (*path_visitor)(void *data, const struct stretch *stretch);

struct path path_new(size_t locations);
void path_add(struct path *path, const struct wait *wait);
// START_OF gives the moment before which a location's past does not count. Returns the ticks that
// the path spends inside MPI.
uint64_t path_walk(struct path *path, struct moment end,
                   struct moment (*start_of)(void *owner, uint32_t location), void *owner,
                   path_visitor visit, void *data);
void path_free(struct path *path);
