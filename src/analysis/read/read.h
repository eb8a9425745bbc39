// Turns an archive's files into definitions, and into each location's events in batches.
#pragma once

#include "analysis/event.h"
#include "analysis/spool.h"
#include "analysis/trace.h"

// One location's events.
struct source {
    const struct event *next, *end; // what is left of the batch
    ARRAY(struct event) batch;
    struct trace *trace;
    uint32_t location;
    bool has_events;
    uint64_t time;            // of the newest decoded event
    uint64_t file_bytes;      // 0 if unknown
    OTF2_EvtReader *reader;   // NULL once everything is decoded
    off_t spooled, spool_end; // decoded events that wait in the spool
};

struct sources {
    struct trace *trace;
    struct source *of_location;
    struct spool spool;
    size_t batch_events;
    uint64_t events_taken; // so far, about
    bool failed;           // and said so
};

// Fills every location's first batch. Call sources_close even if this fails.
bool sources_open(struct sources *sources, struct trace *trace);
// Replaces a spent batch. Returns false at the end of the events, and on failure.
bool source_refill(struct sources *sources, struct source *source);
void sources_close(struct sources *sources);

bool read_definitions(struct trace *trace);
// Callbacks that append to the batch of the source that is their user data.
OTF2_EvtReaderCallbacks *event_decoders(void);

// Says that the trace cannot be read, with OTF2's own error if there is one. Returns false.
bool say_unreadable(const struct trace *trace, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

enum file_state { FILE_WHOLE, FILE_ABSENT, FILE_CUT };
// Looks at the file whose path is the anchor's with ENDING in place of ".otf2". OTF2 reads an
// unfinished file for ever, so this must come first. BYTES is 0 if the archive has no such files.
enum file_state inspect_file(const struct trace *trace, const char *ending, uint64_t *bytes);
