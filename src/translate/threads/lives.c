// The creation, names, ends and joins of threads.
#include "common/trace_names.h"
#include "translate/definitions.h"
#include "translate/locations.h"
#include "translate/symbols.h"
#include "translate/threads/parts.h"

#include <stdlib.h>
#include <uthash.h>
#include <utlist.h>

struct life {
    uint64_t sequence; // 0 if the trace has no records of it
    struct handle *handle;
    bool is_joinable;
    struct life *prev, *next;
};

// A pthread_t. The next thread may have it even before the joiner of the last has said so.
struct handle {
    uint64_t value;
    struct location *runs_on; // NULL if no thread that we know has it now
    struct life *ended;       // those still to be joined, the oldest first
    // For a thread that has yet to begin.
    char *early_name;
    bool is_disowned_early;
    UT_hash_handle hh;
};

// A thread of which only the creation, or only the beginning, has been read.
struct half {
    uint64_t sequence;
    bool is_created;
    UT_hash_handle hh;
};

struct lives {
    struct handle *handles;
    struct half *halves;
    OTF2_CommRef comm;
};

static struct lives *lives_of(struct translator *translator)
{
    if (!translator->threads->lives) {
        translator->threads->lives = allocate(1, sizeof(struct lives));
        translator->threads->lives->comm = OTF2_UNDEFINED_COMM;
    }
    return translator->threads->lives;
}

static struct handle *handle_of(struct lives *lives, uint64_t value)
{
    struct handle *handle;
    HASH_FIND(hh, lives->handles, &value, sizeof value, handle);
    if (!handle) {
        handle = allocate(1, sizeof *handle);
        handle->value = value;
        HASH_ADD(hh, lives->handles, value, sizeof value, handle);
    }
    return handle;
}

// Returns whether the creation came first, as it must for the trace to show the thread's life.
static bool meet_half(struct lives *lives, uint64_t sequence, bool is_creation)
{
    struct half *half;
    HASH_FIND(hh, lives->halves, &sequence, sizeof sequence, half);
    if (!half) {
        half = allocate(1, sizeof *half);
        *half = (struct half){.sequence = sequence, .is_created = is_creation};
        HASH_ADD(hh, lives->halves, sequence, sizeof sequence, half);
        return is_creation;
    }
    if (half->is_created == is_creation)
        return false;
    HASH_DEL(lives->halves, half);
    free(half);
    return !is_creation;
}

static void take_create(struct location *location, uint64_t time, uint64_t sequence)
{
    struct lives *lives = lives_of(location->translator);
    if (!sequence || !meet_half(lives, sequence, true))
        return;
    if (lives->comm == OTF2_UNDEFINED_COMM)
        lives->comm =
            threads_add_comm(location->translator, "Pthreads", OTF2_PARADIGM_PTHREAD, NULL, 0);
    OTF2_EvtWriter_ThreadCreate(location->writer, NULL, location_time(location, time), lives->comm,
                                sequence);
}

void lives_suggest_name(struct location *location, const char *name)
{
    if (!location->threads->name)
        location->threads->name = format_text("%s", name);
}

static void give_name(struct location *location, uint64_t time, const char *name)
{
    struct location_threads *threads = location->threads;
    if (threads->has_own_name && strcmp(threads->name, name) == 0)
        return;
    free(threads->name);
    threads->name = format_text("%s", name);
    threads->has_own_name = true;
    write_text_parameter(location, time, PARAMETER_THREAD_NAME, name);
}

static void take_begin(struct location *location, const struct record *record)
{
    struct translator *translator = location->translator;
    struct lives *lives = lives_of(translator);
    struct thread_begin_record begin;
    record_read(record, 0, &begin, sizeof begin);
    struct handle *handle = handle_of(lives, begin.handle);
    if (location->threads->life)
        lives_break_off(location, record->time);
    if (handle->runs_on)
        lives_break_off(handle->runs_on, record->time);

    struct life *life = location->threads->life = allocate(1, sizeof *life);
    life->handle = handle;
    life->is_joinable = begin.is_joinable && !handle->is_disowned_early;
    handle->runs_on = location;
    handle->is_disowned_early = false;
    if (begin.sequence && meet_half(lives, begin.sequence, false)) {
        life->sequence = begin.sequence;
        OTF2_EvtWriter_ThreadBegin(location->writer, NULL, location_time(location, record->time),
                                   lives->comm, life->sequence);
    }
    const char *start = symbols_locate_function(translator, begin.start)->name;
    bool is_cxx = strncmp(start, "libstdc++", strlen("libstdc++")) == 0 ||
                  strstr(start, "execute_native_thread_routine");
    lives_suggest_name(location, is_cxx ? "std::thread" : start);
    if (handle->early_name)
        give_name(location, record->time, handle->early_name);
    free(handle->early_name);
    handle->early_name = NULL;
}

// A location is named after its first thread.
static void name_location(struct location *location)
{
    struct location_threads *threads = location->threads;
    if (threads->name && !threads->first_name) {
        threads->first_name = format_text("%s", threads->name);
        location_rename(location, threads->name);
    } else if (threads->name && !threads->is_shared &&
               strcmp(threads->name, threads->first_name) != 0) {
        char *name = format_text("%s and others", threads->first_name);
        location_rename(location, name);
        free(name);
        threads->is_shared = true;
    }
    free(threads->name);
    threads->name = NULL;
    threads->has_own_name = false;
}

void lives_break_off(struct location *location, uint64_t time)
{
    struct life *life = location->threads->life;
    name_location(location);
    if (!life)
        return;
    location->threads->life = NULL;
    life->handle->runs_on = NULL;
    if (life->sequence)
        OTF2_EvtWriter_ThreadEnd(location->writer, NULL, location_time(location, time),
                                 location->translator->threads->lives->comm, life->sequence);
    if (life->is_joinable)
        DL_APPEND(life->handle->ended, life);
    else
        free(life);
}

// Returns the thread's sequence number.
static uint64_t forget_ended(struct handle *handle, struct life *life)
{
    uint64_t sequence = life->sequence;
    DL_DELETE(handle->ended, life);
    free(life);
    return sequence;
}

static void take_joined(struct location *location, uint64_t time, struct handle *handle)
{
    // Its end was not recorded, but it has one.
    if (!handle->ended && handle->runs_on && handle->runs_on != location)
        lives_break_off(handle->runs_on, time);
    uint64_t sequence = handle->ended ? forget_ended(handle, handle->ended) : 0;
    if (sequence)
        OTF2_EvtWriter_ThreadWait(location->writer, NULL, location_time(location, time),
                                  location->translator->threads->lives->comm, sequence);
}

static void take_disowned(struct handle *handle)
{
    if (handle->runs_on)
        handle->runs_on->threads->life->is_joinable = false;
    else if (handle->ended)
        forget_ended(handle, handle->ended->prev);
    else
        handle->is_disowned_early = true;
}

static void take_name(struct location *location, const struct record *record)
{
    const char *name = record_text(record, sizeof(uint64_t));
    uint64_t value = first_word(record);
    struct handle *handle = value ? handle_of(lives_of(location->translator), value) : NULL;
    if (!handle || handle->runs_on) {
        give_name(handle ? handle->runs_on : location, record->time, name);
    } else if (!handle->ended) {
        free(handle->early_name);
        handle->early_name = format_text("%s", name);
    }
}

void lives_take(struct location *location, const struct record *record)
{
    struct lives *lives = lives_of(location->translator);
    switch (record->kind) {
    case RECORD_THREAD_CREATE:
        take_create(location, record->time, first_word(record));
        break;
    case RECORD_THREAD_BEGIN:
        take_begin(location, record);
        break;
    case RECORD_THREAD_JOINED:
        take_joined(location, record->time, handle_of(lives, first_word(record)));
        break;
    case RECORD_THREAD_DISOWNED:
        take_disowned(handle_of(lives, first_word(record)));
        break;
    case RECORD_THREAD_NAME:
        take_name(location, record);
        break;
    default:
        break;
    }
}

void lives_finish(struct translator *translator)
{
    struct lives *lives = lives_of(translator);
    for (const struct half *half = lives->halves; half; half = half->hh.next)
        if (half->is_created)
            mark_partial(translator, "it ended while a thread was starting");
    for (struct handle *handle = lives->handles; handle; handle = handle->hh.next) {
        while (handle->ended)
            forget_ended(handle, handle->ended);
        free(handle->early_name);
    }
    TABLE_FREE(lives->handles);
    TABLE_FREE(lives->halves);
    free(lives);
}
