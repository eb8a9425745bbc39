// One location's files. OTF2's global reader needs a descriptor and two chunks for every location
// at once. Here only the largest locations keep a reader, and the rest are decoded one after
// another into the spool.
#pragma once

#include "analysis/read/read.h"
#include "analysis/spool.h"

#include <pthread.h>

// What all sources share.
struct store {
    const struct trace *trace;
    OTF2_EvtReaderCallbacks *callbacks;
    size_t batch_records;
    struct spool spool;
    pthread_mutex_t spool_lock;
};

struct block {
    off_t offset;
    size_t length;
};

// One thread at a time may use a source.
struct source {
    struct decoder decoder; // its batch is the newest
    uint64_t id, records;
    uint64_t file_bytes;    // 0 if unknown
    OTF2_EvtReader *reader; // NULL once everything is decoded
    bool has_offsets;       // of its clock; without any, OTF2 is spared looking for them
    ARRAY(struct block) blocks;
    size_t blocks_read;
    const char *part, *problem; // such as "events" and "are damaged", or NULL
    char *library_error;        // or NULL
};

// Returns whether there is a file to open. One that should be there and is not is a problem.
bool source_find(struct source *source, const struct trace *trace, uint32_t location);
// Decodes the first batch.
void source_open(struct source *source, struct store *store, bool keeps_reader);
// Replaces the batch with the next one, which is empty at the end and after a problem.
void source_fill(struct source *source, struct store *store);
void source_free(struct source *source);
