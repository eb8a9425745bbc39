// What the formats share. A record is written piece by piece, because printf would take several
// times as long as reading the trace.
#pragma once

#include "analysis/export/export.h"
#include "analysis/pass.h"

// Text that is made once for each index.
struct texts {
    ARRAY(char *) of_index;
};

struct writer {
    struct trace *trace;
    const struct selection *selection;
    FILE *stream;
    double nanoseconds_per_tick;
    struct texts locations, sites, contexts, counters, communicators;
    uint64_t records;
};

struct writer writer_new(struct trace *trace, const struct selection *selection, FILE *stream);
// Runs the pass with OBSERVER, whose SELF is the writer, and frees the writer.
bool writer_run(struct writer *writer, struct observer observer);

// Writes what MAKE returns for the index, which it keeps and frees.
void write_made(struct writer *writer, struct texts *texts, uint32_t index,
                char *(*make)(struct trace *trace, uint32_t index));
void write_integer(struct writer *writer, uint64_t number);
// Writes NANOSECONDS with so many DECIMALS: 3 for microseconds, 9 for seconds.
void write_fixed(struct writer *writer, int64_t nanoseconds, int decimals);

static inline void write_text(struct writer *writer, const char *text)
{
    fputs_unlocked(text, writer->stream);
}

static inline int64_t nanoseconds_at(const struct writer *writer, uint64_t time)
{
    double exact = (double)(int64_t)(time - writer->trace->start) * writer->nanoseconds_per_tick;
    return exact > -9e18 && exact < 9e18 ? (int64_t)(exact + (exact < 0 ? -0.5 : 0.5)) : 0;
}

// The name of a flush, a change of recording or a gap; NULL for any other note.
const char *mark_name(const struct event *event);
