// Gives locks their ids, and acquisitions their order. Every acquisition gets its release, on the
// location that made it, whoever gives the lock up and whether or not that was recorded.
#include "translate/calls.h"
#include "translate/threads/parts.h"

#include <stdlib.h>
#include <uthash.h>
#include <utlist.h>

struct hold {
    struct lock *lock;
    struct location *location;
    enum lock_mode mode;
    OTF2_Paradigm paradigm;
    uint32_t order;
    uint32_t depth;              // a lock that its holder takes again is one acquisition
    struct hold *prev, *next;    // of the location
    struct hold *before, *after; // of the lock
};

struct lock {
    uint64_t address;
    uint32_t id, next_order;
    struct hold *holds;
    UT_hash_handle hh;
};

struct locks {
    struct lock *table;
    struct hold *spare;
    uint32_t next_id;
};

static struct lock *find(struct location *location, uint64_t address, bool adds)
{
    struct threads *threads = location->translator->threads;
    struct lock *lock;
    if (!threads->locks)
        threads->locks = allocate(1, sizeof *threads->locks);
    HASH_FIND(hh, threads->locks->table, &address, sizeof address, lock);
    if (!lock && adds) {
        lock = allocate(1, sizeof *lock);
        *lock = (struct lock){.address = address, .id = threads->locks->next_id++};
        HASH_ADD(hh, threads->locks->table, address, sizeof address, lock);
    }
    return lock;
}

static struct hold *hold_of(const struct lock *lock, const struct location *location)
{
    struct hold *hold = lock->holds;
    while (hold && hold->location != location)
        hold = hold->after;
    return hold;
}

static void end_hold(struct hold *hold, uint64_t time)
{
    struct location *location = hold->location;
    struct translator *translator = location->translator;
    OTF2_EvtWriter_ThreadReleaseLock(location->writer, translator->attributes,
                                     location_time(location, time), hold->paradigm, hold->lock->id,
                                     hold->order);
    DL_DELETE(location->threads->holds, hold);
    DL_DELETE2(hold->lock->holds, hold, before, after);
    LL_PREPEND(translator->threads->locks->spare, hold);
}

static struct hold *begin_hold(struct location *location, uint64_t time, struct lock *lock,
                               const struct lock_record *record)
{
    struct locks *locks = location->translator->threads->locks;
    struct hold *hold = locks->spare ? locks->spare : allocate(1, sizeof *hold);
    locks->spare = hold->next;
    *hold = (struct hold){
        .lock = lock,
        .location = location,
        .mode = record->mode,
        .paradigm =
            record->paradigm == PARADIGM_OPENMP ? OTF2_PARADIGM_OPENMP : OTF2_PARADIGM_PTHREAD,
        .order = lock->next_order++,
        .depth = 1,
    };
    DL_APPEND(location->threads->holds, hold);
    DL_APPEND2(lock->holds, hold, before, after);
    OTF2_EvtWriter_ThreadAcquireLock(location->writer, NULL, location_time(location, time),
                                     hold->paradigm, lock->id, hold->order);
    return hold;
}

static void acquire(struct location *location, uint64_t time, struct lock_record record)
{
    if (record.mode == LOCK_AFTER_WAIT && location->threads->waits_for != record.address)
        return;
    if (record.mode != LOCK_SHARED && record.mode != LOCK_SEMAPHORE)
        record.mode = LOCK_EXCLUSIVE;
    struct lock *lock = find(location, record.address, true);
    struct hold *own = hold_of(lock, location);
    if (own && own->mode == record.mode && record.mode != LOCK_SEMAPHORE) {
        own->depth++;
        return;
    }
    // A consumer that never posts holds its semaphore from one wait to the next.
    if (own)
        end_hold(own, time);
    // Whoever stood in the way has let go by now.
    while (lock->holds && (record.mode == LOCK_EXCLUSIVE || lock->holds->mode != record.mode)) {
        lock->holds->location->threads->overtaken_at = lock->address;
        end_hold(lock->holds, time);
    }
    begin_hold(location, time, lock, &record);
}

// Returns whether it ended a hold of the location's, or a level of one.
static bool release(struct location *location, uint64_t time, struct lock_record record)
{
    struct lock *lock = find(location, record.address, record.mode == LOCK_SEMAPHORE);
    struct hold *hold = lock ? hold_of(lock, location) : NULL;
    if (lock && !hold && record.mode == LOCK_SEMAPHORE) {
        // OTF2 has no release without an acquisition, and a waiter must be able to tell who woke
        // it.
        acquire(location, time, record);
        hold = hold_of(lock, location);
    }
    bool is_late = location->threads->overtaken_at == record.address;
    location->threads->overtaken_at = 0;
    if (hold && !--hold->depth)
        end_hold(hold, time);
    // A plain mutex may be given up by another thread than took it.
    else if (!hold && !is_late && lock && lock->holds && lock->holds->mode == LOCK_EXCLUSIVE)
        end_hold(lock->holds, time);
    return hold;
}

static void destroy(struct location *location, uint64_t time, uint64_t address)
{
    struct lock *lock = find(location, address, false);
    if (!lock)
        return;
    while (lock->holds)
        end_hold(lock->holds, time);
    HASH_DEL(location->translator->threads->locks->table, lock);
    free(lock);
}

void locks_take(struct location *location, const struct record *record)
{
    struct lock_call_record call;
    record_read(record, 0, &call, sizeof call);
    struct lock_record lock = call.lock;
    OTF2_RegionRef region = record->kind >= RECORD_LOCK_TAKEN
                                ? calls_region(location->translator, (uint32_t)call.region)
                                : OTF2_UNDEFINED_REGION;
    if (record->kind == RECORD_LOCK_GIVEN)
        scope_open(location, record->time,
                   (struct scope){SCOPE_CALL, region, region, .site = call.site,
                                  .frame = ANY_JUMP_LEAVES});
    if (record->kind == RECORD_LOCK_ACQUIRE || record->kind == RECORD_LOCK_TAKEN)
        acquire(location, record->time, lock);
    else if (record->kind == RECORD_LOCK_DESTROY)
        destroy(location, record->time, lock.address);
    else if (record->kind == RECORD_LOCK_RELEASE || record->kind == RECORD_LOCK_GIVEN)
        location->threads->waits_for = release(location, record->time, lock) ? lock.address : 0;
    if (record->kind == RECORD_LOCK_TAKEN)
        scope_close(location, record->time, SCOPE_CALL, region, 0);
}

void locks_break_off(struct location *location, uint64_t time)
{
    while (location->threads->holds) {
        if (location->threads->holds->mode != LOCK_SEMAPHORE)
            threads_mark_cut_short(location->translator);
        end_hold(location->threads->holds, time);
    }
    location->threads->waits_for = 0;
}

void locks_finish(struct translator *translator)
{
    struct locks *locks = translator->threads->locks;
    if (!locks)
        return;
    for (struct hold *hold = locks->spare, *next; hold; hold = next) {
        next = hold->next;
        free(hold);
    }
    TABLE_FREE(locks->table);
    free(locks);
}
