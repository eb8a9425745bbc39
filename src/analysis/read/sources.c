// OTF2's global reader needs a descriptor and two chunks for every location at once. Here only the
// largest locations keep a reader, and the rest are decoded one by one into the spool.
#include "analysis/read/read.h"

#include "archive/archive.h"
#include "common/files.h"
#include "common/message.h"
#include "common/progress.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    READER_MEMORY = 192 << 20,
    BATCH_MEMORY = 48 << 20,
    SMALLEST_BATCH = 32,
    LARGEST_BATCH = 256,
    SPARE_DESCRIPTORS = 32,
    ENDING_MAX = 32
};

bool say_unreadable(const struct trace *trace, const char *format, ...)
{
    char reason[MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const char *detail = archive_error();
    say("cannot read %s: %s%s%s", trace->anchor, reason, detail ? ": " : "", detail ? detail : "");
    return false;
}

enum file_state inspect_file(const struct trace *trace, const char *ending, uint64_t *bytes)
{
    static const char end_mark[2] = {2, 1};
    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Reader_GetFileSubstrate(trace->reader, &substrate);
    *bytes = 0;
    if (substrate != OTF2_SUBSTRATE_POSIX)
        return FILE_WHOLE;
    char path[PATH_MAX], last[sizeof end_mark];
    int stem = (int)(strlen(trace->anchor) - strlen(".otf2")), descriptor = -1;
    if (!path_format(path, "%.*s%s", stem, trace->anchor, ending) ||
        (descriptor = open(path, O_RDONLY | O_NONBLOCK)) < 0)
        return FILE_ABSENT;
    off_t size = lseek(descriptor, 0, SEEK_END);
    bool whole = pread(descriptor, last, sizeof last, size - 2) == sizeof last &&
                 memcmp(last, end_mark, sizeof last) == 0;
    close(descriptor);
    *bytes = whole ? (uint64_t)size : 0;
    return whole ? FILE_WHOLE : FILE_CUT;
}

static bool fail(struct sources *sources, const struct source *source, const char *part,
                 const char *problem)
{
    struct trace *trace = sources->trace;
    sources->failed = true;
    return say_unreadable(trace, "the %s of %s (location %" PRIu64 ") %s", part,
                          location_label(trace, source->location),
                          trace->locations.items[source->location].id, problem);
}

static enum file_state inspect(const struct source *source, const char *suffix, uint64_t *bytes)
{
    char ending[ENDING_MAX];
    snprintf(ending, sizeof ending, "/%" PRIu64 ".%s",
             source->trace->locations.items[source->location].id, suffix);
    return inspect_file(source->trace, ending, bytes);
}

// These hold the mapping tables and clock offsets, which OTF2 keeps and applies.
static bool read_local_definitions(struct sources *sources, const struct source *source)
{
    OTF2_Reader *archive = sources->trace->reader;
    uint64_t bytes, count = 0;
    enum file_state state = inspect(source, "def", &bytes);
    if (state == FILE_CUT)
        return fail(sources, source, "definitions", "are cut short");
    if (state == FILE_ABSENT)
        return true;
    OTF2_DefReader *reader =
        OTF2_Reader_GetDefReader(archive, sources->trace->locations.items[source->location].id);
    if (!reader && !bytes)
        return true;
    uint64_t most = bytes ? bytes : UINT64_MAX;
    if (!reader || OTF2_Reader_ReadLocalDefinitions(archive, reader, most, &count) || count == most)
        return fail(sources, source, "definitions", "are damaged");
    OTF2_Reader_CloseDefReader(archive, reader);
    return true;
}

static bool decode_batch(struct sources *sources, struct source *source)
{
    struct location *location = &sources->trace->locations.items[source->location];
    source->batch.count = 0;
    while (source->reader && !source->batch.count) {
        uint64_t count = 0;
        OTF2_ErrorCode error =
            OTF2_EvtReader_ReadEvents(source->reader, sources->batch_events, &count);
        location->events += count;
        location->last_time = source->time;
        if (error || (source->file_bytes && location->events > source->file_bytes))
            return fail(sources, source, "events", "are damaged");
        if (count < sources->batch_events) {
            OTF2_Reader_CloseEvtReader(sources->trace->reader, source->reader);
            source->reader = NULL;
        }
    }
    return source->batch.count;
}

bool source_refill(struct sources *sources, struct source *source)
{
    if (source->spooled < source->spool_end) {
        size_t left = (size_t)(source->spool_end - source->spooled) / sizeof(struct event);
        source->batch.count = MIN(left, source->batch.capacity);
        size_t bytes = source->batch.count * sizeof(struct event);
        spool_read(&sources->spool, source->spooled, source->batch.items, bytes);
        source->spooled += (off_t)bytes;
    } else if (!decode_batch(sources, source)) {
        return false;
    }
    sources->events_taken += source->batch.count;
    source->next = source->batch.items;
    source->end = source->next + source->batch.count;
    return true;
}

static void spool_events(struct sources *sources, struct source *source)
{
    source->spooled = sources->spool.size;
    do
        spool_append(&sources->spool, source->batch.items,
                     source->batch.count * sizeof(struct event));
    while (decode_batch(sources, source));
    source->spool_end = sources->spool.size;
    source_refill(sources, source);
}

static bool open_source(struct sources *sources, struct source *source,
                        const OTF2_EvtReaderCallbacks *decoders)
{
    struct trace *trace = sources->trace;
    if (!read_local_definitions(sources, source))
        return false;
    source->reader =
        OTF2_Reader_GetEvtReader(trace->reader, trace->locations.items[source->location].id);
    if (!source->reader || OTF2_EvtReader_SetCallbacks(source->reader, decoders, source))
        return fail(sources, source, "events", "cannot be opened");
    source_refill(sources, source);
    return !sources->failed;
}

static size_t most_readers(const struct trace *trace)
{
    uint64_t event_chunk = 1, definition_chunk;
    OTF2_Reader_GetChunkSize(trace->reader, &event_chunk, &definition_chunk);
    long descriptors = MAX(sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS, 0);
    return MIN((size_t)descriptors, READER_MEMORY / 2 / MAX(event_chunk, 1));
}

static int largest_first(const void *first, const void *second)
{
    const struct source *a = *(struct source *const *)first, *b = *(struct source *const *)second;
    if (a->file_bytes != b->file_bytes)
        return a->file_bytes < b->file_bytes ? 1 : -1;
    return a < b ? -1 : 1;
}

static void open_all(struct sources *sources, struct source **present, size_t count)
{
    struct trace *trace = sources->trace;
    qsort(present, count, sizeof(struct source *), largest_first);
    OTF2_Reader_OpenDefFiles(trace->reader);
    OTF2_Reader_OpenEvtFiles(trace->reader);
    archive_error();
    OTF2_EvtReaderCallbacks *decoders = event_decoders();
    struct progress progress = progress_begin("opening", count);
    size_t readers = most_readers(trace);
    for (size_t i = 0; i < count && !sources->failed; i++) {
        if (open_source(sources, present[i], decoders) && present[i]->reader && i >= readers)
            spool_events(sources, present[i]);
        progress_update(&progress, i);
    }
    progress_end(&progress);
    OTF2_EvtReaderCallbacks_Delete(decoders);
}

bool sources_open(struct sources *sources, struct trace *trace)
{
    size_t count = trace->locations.count;
    size_t share = BATCH_MEMORY / 2 / sizeof(struct event) / MAX(count, 1);
    *sources = (struct sources){.trace = trace,
                                .of_location = allocate(count + 1, sizeof(struct source)),
                                .batch_events = MIN(MAX(share, SMALLEST_BATCH), LARGEST_BATCH)};
    ARRAY(struct source *) present = {0};
    for (uint32_t i = 0; i < count && !sources->failed; i++) {
        struct source *source = &sources->of_location[i];
        *source = (struct source){.trace = trace, .location = i};
        enum file_state state = inspect(source, "evt", &source->file_bytes);
        if (state == FILE_WHOLE) {
            OTF2_Reader_SelectLocation(trace->reader, trace->locations.items[i].id);
            ARRAY_ADD(present, source);
        } else if (state == FILE_CUT || trace->locations.items[i].declared_events) {
            fail(sources, source, "events", state == FILE_CUT ? "are cut short" : "are missing");
        }
    }
    if (present.count && !sources->failed)
        open_all(sources, present.items, present.count);
    free(present.items);
    return !sources->failed;
}

void sources_close(struct sources *sources)
{
    for (size_t i = 0; i < sources->trace->locations.count; i++)
        free(sources->of_location[i].batch.items);
    free(sources->of_location);
    spool_close(&sources->spool);
}
