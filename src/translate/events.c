#include "translate/events.h"

#include "common/trace_names.h"
#include "translate/calls.h"
#include "translate/definitions.h"
#include "translate/locations.h"
#include "translate/metrics.h"
#include "translate/mpi/mpi.h"
#include "translate/symbols.h"
#include "translate/threads/threads.h"

#include <stdlib.h>

// The merge needs only enough samples to follow the wall clock's drift.
enum { CLOCK_SAMPLES_MAX = 256 };

#define LOST_REASON "part of the journal was overwritten or is damaged"
#define PAUSE_REASON "the program paused recording"

struct pass {
    struct translator *translator;
    struct reader reader;
    struct location **lane_locations;
    uint64_t sample_spacing;
    struct clock_sample last_sample;
};

static void keep_clock_sample(struct pass *pass, struct clock_sample sample)
{
    struct identity *identity = &pass->translator->identity;
    if (sample.ticks > pass->last_sample.ticks)
        pass->last_sample = sample;
    uint64_t latest = identity->clock.items[identity->clock.count - 1].ticks;
    if (sample.ticks <= latest || sample.ticks - latest < pass->sample_spacing)
        return;
    ARRAY_ADD(identity->clock, sample);
    if (identity->clock.count < CLOCK_SAMPLES_MAX)
        return;
    identity->clock.count /= 2;
    for (size_t i = 1; i < identity->clock.count; i++)
        identity->clock.items[i] = identity->clock.items[2 * i];
    pass->sample_spacing = (sample.ticks - identity->clock.items[0].ticks) / identity->clock.count;
}

static void break_off(struct location *location, uint64_t time)
{
    calls_cut_short(location, time);
    threads_break_off(location, time);
}

static void take_pause(struct translator *translator, const struct record *record)
{
    bool paused = record->words && record->payload[0];
    if (paused == translator->paused)
        return;
    ARRAY_EACH (entry, translator->locations) {
        struct location *location = *entry;
        if (location->call_pending)
            mpi_settle(location);
        if (paused)
            location_begin_gap(location, record->time, PAUSE_REASON);
        else
            location_end_gap(location, record->time);
    }
    translator->paused = paused;
}

static void take_fact(struct pass *pass, struct location *location, const struct record *record)
{
    struct translator *translator = pass->translator;
    struct epoch_record epoch;
    switch (record->kind) {
    case RECORD_LOST:
        mark_partial(translator, LOST_REASON);
        break;
    case RECORD_EPOCH:
        record_read(record, 0, &epoch, sizeof epoch);
        keep_clock_sample(pass, epoch.sample);
        if (location && !translator->paused)
            location_end_gap(location, record->time);
        break;
    case RECORD_REGION:
        calls_define_region(translator, record);
        break;
    case RECORD_MODULE:
        symbols_take_module(translator, record);
        break;
    case RECORD_DIAGNOSTIC:
        define_diagnostic(translator, record_text(record, 0));
        break;
    case RECORD_PAUSE:
        take_pause(translator, record);
        break;
    default:
        if (record->kind >= RECORD_FIRST_THREAD)
            threads_take(translator, location, record);
        else if (record->kind >= RECORD_FIRST_COUNTER)
            metrics_take(translator, location, record);
        else if (record->kind >= RECORD_FIRST_MPI)
            mpi_take(translator, location, record);
    }
}

// Whether the record shows that the pending call got under way, or must follow its first events.
static bool settles_call(uint32_t kind)
{
    return kind == RECORD_ENTER || kind == RECORD_POLLS || kind == RECORD_FLUSH ||
           kind >= RECORD_FIRST_THREAD;
}

static void take(struct pass *pass, struct location *location, const struct record *record)
{
    if (unlikely(location->call_pending && settles_call(record->kind)))
        mpi_settle(location);
    switch (record->kind) {
    case RECORD_ENTER:
        calls_take_enter(location, record);
        break;
    case RECORD_LEAVE:
    case RECORD_FAILED:
        calls_take_leave(location, record);
        break;
    case RECORD_POLLS:
        calls_take_polls(location, record);
        break;
    case RECORD_FLUSH:
        if (record->words && record->payload[0] >= location_time(location, record->time))
            OTF2_EvtWriter_BufferFlush(location->writer, NULL, location->last_time,
                                       record->payload[0]);
        break;
    case RECORD_LOST:
        break_off(location, record->time);
        location_begin_gap(location, record->time, LOST_REASON);
        mpi_forget_requests(pass->translator);
        break;
    case RECORD_DETACH:
        calls_cut_short(location, record->time);
        // fall through
    case RECORD_ATTACH:
        threads_take(pass->translator, location, record);
        break;
    default:
        take_fact(pass, location, record);
    }
}

static int by_location(const void *first, const void *second)
{
    const struct cursor *const *one = first, *const *other = second;
    uint32_t left = (*one)->record.location, right = (*other)->record.location;
    return compare_numbers(left, right);
}

// Location ids are made dense. The main thread has the first, even if it recorded nothing.
static void add_locations(struct pass *pass)
{
    size_t count = pass->reader.slots.lanes.count;
    pass->lane_locations = allocate(count, sizeof(struct location *));
    struct cursor **sorted = allocate(count, sizeof(struct cursor *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &pass->reader.cursors[i];
    qsort(sorted, count, sizeof(struct cursor *), by_location);
    struct location *location = location_add(pass->translator);
    uint32_t number = 0;
    for (size_t i = 0; i < count && sorted[i]->record.location != NO_LOCATION; i++) {
        if (sorted[i]->record.location != number)
            location = location_add(pass->translator);
        number = sorted[i]->record.location;
        pass->lane_locations[sorted[i]->record.lane] = location;
    }
    free(sorted);
    if (count < pass->translator->header->lanes)
        mark_partial(pass->translator, LOST_REASON);
}

static void take_all(struct pass *pass)
{
    struct translator *translator = pass->translator;
    uint64_t stop = translator->header->stopped_at ? translator->header->stopped_at : UINT64_MAX;
    uint64_t latest = 0;
    for (const struct record *record;
         (record = reader_current(&pass->reader)) && record->time <= stop;
         reader_advance(&pass->reader)) {
        struct location *location = pass->lane_locations[record->lane];
        if (likely(location))
            take(pass, location, record);
        else
            take_fact(pass, NULL, record);
        latest = record->time > latest ? record->time : latest;
    }
    if (latest > translator->identity.fixed.last_tick)
        translator->identity.fixed.last_tick = latest;
}

// When the record ends: what was still open is known to have lasted until then.
static uint64_t end_time(const struct translator *translator)
{
    const struct journal_header *header = translator->header;
    uint64_t end = header->stopped_at ? header->stopped_at : header->last_sample.ticks;
    if (!header->stopped_at && translator->identity.fixed.end == PROCESS_RUNNING &&
        header->process.clock_key == clock_key(header->process.clock_kind))
        end = clock_ticks(header->process.clock_kind);
    return end > translator->identity.fixed.last_tick ? end : translator->identity.fixed.last_tick;
}

static void end_locations(struct translator *translator)
{
    const struct journal_header *header = translator->header;
    uint64_t end = end_time(translator);
    ARRAY_EACH (location, translator->locations)
        break_off(*location, end);
    ARRAY_EACH (location, translator->locations) {
        if (header->stopped_at)
            location_begin_gap(*location, end, header->stop_reason);
        end = (*location)->last_time > end ? (*location)->last_time : end;
    }
    if (header->stopped_at)
        define_diagnostic(translator, header->stop_reason);
    struct location *main_thread = translator->locations.items[0];
    OTF2_EvtWriter_ProgramEnd(main_thread->writer, NULL, location_time(main_thread, end),
                              OTF2_UNDEFINED_INT64);
    translator->identity.fixed.last_tick = end;
}

static void describe_process(struct pass *pass)
{
    static const char *const ends[] = {[PROCESS_FINISHED] = END_FINISHED,
                                       [PROCESS_CUT_SHORT] = END_CUT_SHORT,
                                       [PROCESS_RUNNING] = END_RUNNING};
    struct translator *translator = pass->translator;
    struct identity *identity = &translator->identity;
    const struct journal_header *header = translator->header;
    pass->sample_spacing = 0;
    keep_clock_sample(pass, header->last_sample);
    keep_clock_sample(pass, pass->last_sample);
    uint64_t rate =
        clock_ticks_per_second(header->process.clock_kind, header->first_sample, pass->last_sample);
    OTF2_GlobalDefWriter_WriteClockProperties(
        translator->writer, rate, identity->fixed.first_tick,
        identity->fixed.last_tick - identity->fixed.first_tick, header->first_sample.wall_ns);

    identity->fixed.partial = translator->partial != NULL;
    define_process_property(translator, PROCESS_PROPERTY_END, ends[identity->fixed.end]);
    define_process_property(translator, PROCESS_PROPERTY_PROGRAM, header->process.program);
    if (translator->partial)
        define_process_property(translator, PROCESS_PROPERTY_PARTIAL, translator->partial);
    OTF2_AttributeValue cost = {.float64 = 1e9 * (double)header->probe_ticks / (double)rate};
    OTF2_GlobalDefWriter_WriteLocationGroupProperty(
        translator->writer, PROCESS_GROUP, define_string(translator, PROCESS_PROPERTY_PROBE_NS),
        OTF2_TYPE_DOUBLE, cost);
}

void events_translate(struct translator *translator)
{
    const struct journal_header *header = translator->header;
    struct pass pass = {.translator = translator, .last_sample = header->first_sample};
    translator->identity.fixed.first_tick = header->first_sample.ticks;
    translator->identity.fixed.last_tick = header->first_sample.ticks;
    ARRAY_ADD(translator->identity.clock, header->first_sample);
    translator->attributes = OTF2_AttributeList_New();
    reader_open(&pass.reader, translator->descriptor, header);
    definitions_begin(translator);
    symbols_begin(translator);
    mpi_begin(translator);
    add_locations(&pass);
    OTF2_EvtWriter_ProgramBegin(translator->locations.items[0]->writer, NULL,
                                header->first_sample.ticks,
                                define_string(translator, header->process.program), 0, NULL);

    take_all(&pass);

    end_locations(translator);
    locations_define(translator);
    metrics_finish(translator);
    mpi_finish(translator);
    threads_finish(translator);
    describe_process(&pass);

    symbols_free(translator);
    definitions_free(translator);
    locations_free(translator);
    free(translator->regions.items);
    free(pass.lane_locations);
    reader_close(&pass.reader);
    OTF2_AttributeList_Delete(translator->attributes);
}
