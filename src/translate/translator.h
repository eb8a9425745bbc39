// What the parts of translation share while one journal becomes an archive.
#pragma once

#include "archive/archive.h"
#include "common/identity.h"
#include "translate/reader.h"

enum { ROOT_NODE = 0, HOST_NODE = 1, PROCESS_GROUP = 0 };

struct frame {
    OTF2_RegionRef region; // undefined if the call is hidden
    bool has_operation;
};

struct location {
    struct translator *translator;
    OTF2_LocationRef id;
    OTF2_LocationType type;
    OTF2_EvtWriter *writer;
    char *name;
    uint64_t last_time;
    bool in_gap;       // its events have been lost, and none has followed yet
    bool call_pending; // the innermost call may yet fail, so its operation has no events so far
    ARRAY(struct frame) stack;
    size_t frames_dropped;
    // Each belongs to the part that it is named for.
    struct location_metrics *metrics;
    struct location_mpi *mpi;
    struct location_threads *threads;
};

struct translator {
    const struct journal_header *header;
    int descriptor; // of the journal
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *writer;
    OTF2_AttributeList *attributes; // for the next event, whose writing empties it
    struct identity identity;
    ARRAY(struct location *) locations; // by id
    ARRAY(OTF2_RegionRef) regions;      // by the journal's id
    const char *partial;                // why events may be missing, or NULL
    bool paused;
    // Each belongs to the part that it is named for.
    struct definitions *definitions;
    struct symbols *symbols;
    struct metrics *metrics;
    struct mpi *mpi;
    struct threads *threads;
};

// The time to give the location's next event: OTF2 refuses one that is earlier than the last.
static inline uint64_t location_time(struct location *location, uint64_t time)
{
    if (time > location->last_time)
        location->last_time = time;
    return location->last_time;
}

// Says that events may be missing. The first reason is kept.
static inline void mark_partial(struct translator *translator, const char *reason)
{
    if (!translator->partial)
        translator->partial = reason;
}
