#include "analysis/read/source.h"

#include "archive/archive.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool fail(struct source *source, const char *part, const char *problem)
{
    const char *error = archive_error();
    source->part = part;
    source->problem = problem;
    source->library_error = error ? format_text("%s", error) : NULL;
    source->decoder.batch.events.count = 0;
    return false;
}

static enum file_state inspect(const struct source *source, const char *suffix, uint64_t *bytes)
{
    char ending[32];
    snprintf(ending, sizeof ending, "/%" PRIu64 ".%s", source->id, suffix);
    return inspect_file(source->decoder.trace, ending, bytes);
}

bool source_find(struct source *source, const struct trace *trace, uint32_t location)
{
    *source = (struct source){.decoder.trace = trace, .id = trace->locations.items[location].id};
    enum file_state state = inspect(source, "evt", &source->file_bytes);
    if (state == FILE_CUT ||
        (state == FILE_ABSENT && trace->locations.items[location].declared_events))
        fail(source, "events", state == FILE_CUT ? "are cut short" : "are missing");
    return state == FILE_WHOLE;
}

static OTF2_CallbackCode note_offset(void *source, OTF2_TimeStamp time, int64_t offset,
                                     double deviation)
{
    (void)time, (void)deviation;
    ((struct source *)source)->has_offsets |= offset != 0;
    return OTF2_CALLBACK_SUCCESS;
}

// These hold the mapping tables and clock offsets, which OTF2 keeps and applies.
static bool read_local_definitions(struct source *source)
{
    OTF2_Reader *archive = source->decoder.trace->reader;
    uint64_t bytes, count = 0;
    enum file_state state = inspect(source, "def", &bytes);
    if (state != FILE_WHOLE)
        return state == FILE_ABSENT || fail(source, "definitions", "are cut short");
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(archive, source->id);
    if (!reader && !bytes)
        return true;
    uint64_t most = bytes ? bytes : UINT64_MAX;
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();
    bool is_read = reader &&
                   !OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, note_offset) &&
                   !OTF2_DefReader_SetCallbacks(reader, callbacks, source) &&
                   !OTF2_Reader_ReadLocalDefinitions(archive, reader, most, &count) && count < most;
    OTF2_DefReaderCallbacks_Delete(callbacks);
    if (!is_read)
        return fail(source, "definitions", "are damaged");
    OTF2_Reader_CloseDefReader(archive, reader);
    return true;
}

static bool decode_batch(struct source *source, struct store *store)
{
    // On the stack, the decoder shares no cache line with what another thread writes.
    struct decoder decoder = source->decoder;
    bool is_damaged = false;
    decoder.batch.events.count = 0;
    guard_reading(store->trace);
    while (source->reader && !decoder.batch.events.count && !is_damaged) {
        uint64_t count = 0;
        is_damaged = OTF2_EvtReader_SetCallbacks(source->reader, store->callbacks, &decoder) ||
                     OTF2_EvtReader_ReadEvents(source->reader, store->batch_records, &count);
        source->records += count;
        is_damaged |= source->file_bytes && source->records > source->file_bytes;
        if (count < store->batch_records || is_damaged) {
            OTF2_Reader_CloseEvtReader(store->trace->reader, source->reader);
            source->reader = NULL;
        }
    }
    unguard_reading();
    source->decoder = decoder;
    return is_damaged ? fail(source, "events", "are damaged") : decoder.batch.events.count;
}

void source_fill(struct source *source, struct store *store)
{
    if (source->blocks_read == source->blocks.count || source->problem) {
        decode_batch(source, store);
        return;
    }
    struct block block = source->blocks.items[source->blocks_read++];
    unsigned char *bytes = reallocate(NULL, block.length, 1);
    spool_read(&store->spool, block.offset, bytes, block.length);
    batch_unpack(&source->decoder.batch, bytes, block.length);
    free(bytes);
}

// Batches go to the spool many at a time, as a small write costs as much as a large one.
static void spool_events(struct source *source, struct store *store)
{
    enum { WRITE_BYTES = 1 << 18 };
    const struct batch *batch = &source->decoder.batch;
    unsigned char *bytes = NULL;
    size_t capacity = 0, length = 0, written = 0;
    for (bool has_more = true; has_more;) {
        if (capacity < WRITE_BYTES + batch->events.count * PACKED_EVENT_MAX) {
            capacity = WRITE_BYTES + 2 * batch->events.count * PACKED_EVENT_MAX;
            bytes = reallocate(bytes, capacity, 1);
        }
        struct block block = {(off_t)length, batch_pack(batch, bytes + length)};
        length += ARRAY_ADD(source->blocks, block)->length;
        has_more = decode_batch(source, store);
        if (has_more && length < WRITE_BYTES)
            continue;
        pthread_mutex_lock(&store->spool_lock);
        off_t offset = spool_append(&store->spool, bytes, length);
        pthread_mutex_unlock(&store->spool_lock);
        for (length = 0; written < source->blocks.count; written++)
            source->blocks.items[written].offset += offset;
    }
    free(bytes);
}

void source_open(struct source *source, struct store *store, bool keeps_reader)
{
    archive_error();
    guard_reading(store->trace);
    if (read_local_definitions(source) &&
        !(source->reader = OTF2_Reader_GetEvtReader(store->trace->reader, source->id)))
        fail(source, "events", "cannot be opened");
    if (source->reader)
        OTF2_EvtReader_ApplyClockOffsets(source->reader, source->has_offsets);
    if (decode_batch(source, store) && source->reader && !keeps_reader) {
        spool_events(source, store);
        source_fill(source, store);
    }
}

void source_free(struct source *source)
{
    free(source->decoder.batch.events.items);
    free(source->blocks.items);
    free(source->library_error);
}
