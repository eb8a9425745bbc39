// Decoding takes longer than everything that is done with the events, so helpers do it, one batch
// ahead for each location. The thread that takes the batches joins in rather than wait for them.
#include "analysis/read/sources.h"

#include "analysis/read/source.h"
#include "archive/archive.h"
#include "common/cores.h"
#include "common/progress.h"

#include <inttypes.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <utlist.h>

enum {
    READER_MEMORY = 160 << 20,
    BATCH_MEMORY = 32 << 20,
    SMALLEST_BATCH = 32,
    LARGEST_BATCH = 8000,
    SPARE_DESCRIPTORS = 32,
    MOST_HELPERS = 3,
    BYTES_FOR_A_HELPER = 1 << 20,
    BYTES_PER_RECORD = 30 // rarely more
};

// A feed's source belongs to whoever made it BUSY, and to the taker while it is READY.
enum feed_state { FEED_READY, FEED_QUEUED, FEED_BUSY };

struct feed {
    struct feed *prev, *next; // in the queue
    enum feed_state state;
    bool is_open, keeps_reader;
    bool is_wanted; // the taker is done with TAKEN, and waits
    struct source source;
    struct batch taken;
};

struct sources {
    struct trace *trace;
    struct store store;
    struct feed *feeds;
    const struct feed *failed;
    pthread_t helpers[MOST_HELPERS];
    size_t helper_count;

    pthread_mutex_t lock; // for what follows, and for the feeds' states
    pthread_cond_t has_work, has_result;
    struct feed *queue;
    bool is_closing;
};

// This and the next three need the lock.
static void enqueue(struct sources *sources, struct feed *feed)
{
    feed->state = FEED_QUEUED;
    DL_APPEND(sources->queue, feed);
    pthread_cond_signal(&sources->has_work);
}

// Hands over the batch that is ready, and has the next one decoded into the spent one.
static void deliver(struct sources *sources, struct feed *feed)
{
    struct source *source = &feed->source;
    struct location *location = &sources->trace->locations.items[feed - sources->feeds];
    location->has_times = source->decoder.has_records;
    location->first_time = source->decoder.first_time;
    location->last_time = source->decoder.time;
    location->events = source->records;
    struct batch spent = feed->taken;
    feed->taken = source->decoder.batch;
    source->decoder.batch = spent;
    source->decoder.batch.events.count = 0;
    feed->is_wanted = false;
    if (!source->problem && (source->reader || source->blocks_read < source->blocks.count))
        enqueue(sources, feed);
}

static void fill(struct sources *sources, struct feed *feed)
{
    DL_DELETE(sources->queue, feed);
    feed->state = FEED_BUSY;
    pthread_mutex_unlock(&sources->lock);
    if (feed->is_open)
        source_fill(&feed->source, &sources->store);
    else
        source_open(&feed->source, &sources->store, feed->keeps_reader);
    feed->is_open = true;
    pthread_mutex_lock(&sources->lock);
    feed->state = FEED_READY;
    // Delivering here lets a helper go straight on, while the taker is still waking up.
    if (feed->is_wanted)
        deliver(sources, feed);
    pthread_cond_signal(&sources->has_result);
}

static void work_or_wait(struct sources *sources, struct feed *needed)
{
    if (sources->queue)
        fill(sources, needed->state == FEED_QUEUED ? needed : sources->queue);
    else
        pthread_cond_wait(&sources->has_result, &sources->lock);
}

static void *help(void *data)
{
    struct sources *sources = data;
    pthread_mutex_lock(&sources->lock);
    while (!sources->is_closing)
        if (sources->queue)
            fill(sources, sources->queue);
        else
            pthread_cond_wait(&sources->has_work, &sources->lock);
    pthread_mutex_unlock(&sources->lock);
    return NULL;
}

size_t sources_take(struct sources *sources, uint32_t location, const struct event **events)
{
    struct feed *feed = &sources->feeds[location];
    pthread_mutex_lock(&sources->lock);
    feed->is_wanted = true;
    if (feed->state == FEED_READY)
        deliver(sources, feed);
    while (feed->is_wanted)
        work_or_wait(sources, feed);
    if (feed->state == FEED_READY && feed->source.problem)
        sources->failed = feed;
    pthread_mutex_unlock(&sources->lock);
    *events = feed->taken.events.items;
    return feed->taken.events.count;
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
    const struct feed *a = *(struct feed *const *)first, *b = *(struct feed *const *)second;
    if (a->source.file_bytes != b->source.file_bytes)
        return a->source.file_bytes < b->source.file_bytes ? 1 : -1;
    return a < b ? -1 : 1;
}

// The work gets done without helpers too, so one that cannot start is no failure.
static void start_helpers(struct sources *sources, uint64_t bytes)
{
    size_t others = count_allowed_cores() - 1;
    size_t wanted = MIN(MIN(others, MOST_HELPERS), bytes / BYTES_FOR_A_HELPER);
    while (sources->helper_count < wanted &&
           pthread_create(&sources->helpers[sources->helper_count], NULL, help, sources) == 0)
        sources->helper_count++;
}

static void open_feeds(struct sources *sources, struct feed **feeds, size_t count)
{
    OTF2_Reader *reader = sources->trace->reader;
    size_t readers = most_readers(sources->trace);
    uint64_t bytes = 0;
    if (OTF2_Pthread_Reader_SetLockingCallbacks(reader, NULL))
        out_of_memory();
    pthread_mutex_lock(&sources->lock);
    qsort(feeds, count, sizeof(struct feed *), largest_first);
    for (size_t i = 0; i < count; i++) {
        OTF2_Reader_SelectLocation(reader, feeds[i]->source.id);
        feeds[i]->keeps_reader = i < readers;
        bytes += feeds[i]->source.file_bytes;
        enqueue(sources, feeds[i]);
    }
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    start_helpers(sources, bytes);
    struct progress progress = progress_begin("opening", count);
    for (size_t i = 0; i < count && !sources->failed; i++) {
        while (feeds[i]->state != FEED_READY)
            work_or_wait(sources, feeds[i]);
        sources->failed = feeds[i]->source.problem ? feeds[i] : NULL;
        progress_update(&progress, i);
    }
    pthread_mutex_unlock(&sources->lock);
    progress_end(&progress);
}

struct sources *sources_open(struct trace *trace)
{
    size_t count = trace->locations.count;
    size_t share = BATCH_MEMORY / 2 / sizeof(struct event) / MAX(count, 1);
    struct sources *sources = allocate(1, sizeof *sources);
    *sources = (struct sources){.trace = trace,
                                .store = {trace, event_decoders(),
                                          MIN(MAX(share, SMALLEST_BATCH), LARGEST_BATCH),
                                          .spool_lock = PTHREAD_MUTEX_INITIALIZER},
                                .feeds = allocate(count, sizeof(struct feed)),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_work = PTHREAD_COND_INITIALIZER,
                                .has_result = PTHREAD_COND_INITIALIZER};
    ARRAY(struct feed *) present = {0};
    archive_error();
    for (uint32_t i = 0; i < count && !sources->failed; i++) {
        struct feed *feed = &sources->feeds[i];
        if (source_find(&feed->source, trace, i))
            ARRAY_ADD(present, feed);
        sources->failed = feed->source.problem ? feed : NULL;
    }
    if (present.count && !sources->failed)
        open_feeds(sources, present.items, present.count);
    free(present.items);
    return sources;
}

uint64_t sources_expected_events(const struct sources *sources)
{
    uint64_t events = 0;
    // Some tracers do not count their events.
    for (size_t i = 0; i < sources->trace->locations.count; i++)
        events += MAX(sources->trace->locations.items[i].declared_events,
                      sources->feeds[i].source.file_bytes / BYTES_PER_RECORD);
    return events;
}

bool sources_failed(const struct sources *sources)
{
    return sources->failed;
}

bool sources_close(struct sources *sources)
{
    pthread_mutex_lock(&sources->lock);
    sources->is_closing = true;
    pthread_mutex_unlock(&sources->lock);
    pthread_cond_broadcast(&sources->has_work);
    for (size_t i = 0; i < sources->helper_count; i++)
        pthread_join(sources->helpers[i], NULL);
    bool is_whole = !sources->failed;
    if (!is_whole) {
        const struct source *source = &sources->failed->source;
        archive_error();
        say_unreadable(sources->trace, "the %s of %s (location %" PRIu64 ") %s%s%s", source->part,
                       location_label(sources->trace, (uint32_t)(sources->failed - sources->feeds)),
                       source->id, source->problem, source->library_error ? ": " : "",
                       source->library_error ? source->library_error : "");
    }
    for (size_t i = 0; i < sources->trace->locations.count; i++) {
        source_free(&sources->feeds[i].source);
        free(sources->feeds[i].taken.events.items);
    }
    OTF2_EvtReaderCallbacks_Delete(sources->store.callbacks);
    spool_close(&sources->store.spool);
    free(sources->feeds);
    free(sources);
    return is_whole;
}
