// The probes that this folder shares: entering and leaving scopes, and taking and giving locks.
#pragma once

#include "common/thread_records.h"
#include "tracer/modules.h"
#include "tracer/probe.h"
#include "tracer/regions.h"

struct caller {
    uintptr_t site;  // the return address
    uintptr_t frame; // its stack pointer
};

// Of the function in which this stands.
#define CALLER                                                                                     \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

// A call of a threading library, between its probes.
struct runtime_call {
    uint32_t region; // REGION_HIDDEN if it is not recorded
    uint64_t entered;
};

// As probe_begin, but gives no location to a thread that has none.
ALWAYS_INLINE struct thread *probe_begin_attached(void)
{
    struct thread *thread = this_thread;
    if (unlikely(thread->state != THREAD_READY))
        return NULL;
    thread_set_state(thread, THREAD_PROBING);
    return thread;
}

// Whether the locks and threads of this module are to be recorded.
ALWAYS_INLINE bool module_is_shown(const struct module *module)
{
    // A call that seems to come from the tracer is the tail call of a function that it started.
    return likely(!module->is_runtime && !module->is_support) || module->is_tracer ||
           (!module->is_support &&
            tracer.settings.of[SETTING_MPI_THREADS].number == MPI_THREADS_SHOW);
}

ALWAYS_INLINE bool module_shows_call(const struct module *module, const struct region *region)
{
    return region->paradigm != PARADIGM_PTHREAD ||
           (module_is_shown(module) && !(module->is_interpreter && region->role == ROLE_WRAPPER));
}

// Python gives up its interpreter's lock around every MPI call, and takes it back, in eight calls.
// Those can pass straight through while the thread holds no lock of the program's.
ALWAYS_INLINE bool is_interpreter_lock(struct caller caller)
{
    const struct thread *thread = this_thread;
    return likely(thread->state == THREAD_READY) &&
           unlikely(thread->scopes.module->is_interpreter) &&
           module_holds(thread->scopes.module, caller.site) && !thread->scopes.locks_held;
}

// Also makes sure that translation can name the address.
ALWAYS_INLINE const struct module *module_of(struct thread *thread, uintptr_t address)
{
    if (unlikely(!module_holds(thread->scopes.module, address)))
        thread->scopes.module = module_find(thread, address);
    return thread->scopes.module;
}

// The site to record for a return address.
ALWAYS_INLINE uintptr_t site_of(struct thread *thread, uintptr_t address)
{
    return module_of(thread, address)->is_tracer ? 0 : address;
}

ALWAYS_INLINE void append_word(struct thread *thread, uint64_t now, uint32_t kind, uint64_t word)
{
    lane_append(&thread->lane, now, kind, &word, 1);
}

ALWAYS_INLINE void scope_enter(struct thread *thread, uint64_t now, enum scope_kind kind,
                               uint32_t region, struct caller caller)
{
    struct scope_enter_record record = {region, kind, caller.site, caller.frame};
    // Passed as a struct, it would be stored in halves and loaded whole, which stalls.
    uint64_t words[] = {payload_word(&record, 0), record.site, record.frame};
    lane_append(&thread->lane, now, RECORD_SCOPE_ENTER, words, WORDS_OF(words));
}

ALWAYS_INLINE void scope_leave_call(struct thread *thread, uint64_t now, uint32_t region, int error)
{
    struct call_end_record record = {region, error};
    append_word(thread, now, RECORD_CALL_END, payload_word(&record, 0));
}

// A whole probe that records one word, if the thread has a location.
void note_word(uint64_t time, uint32_t kind, uint64_t word);

// For a function or a user's region: false if its start falls in a pause and is only counted.
bool scope_admit_slowly(struct thread *thread, enum scope_kind kind);

ALWAYS_INLINE bool scope_admit(struct thread *thread, enum scope_kind kind)
{
    return likely(!(process_halt() | thread->scopes.unseen[kind])) ||
           scope_admit_slowly(thread, kind);
}

// False if the scope that ends is one of those that were only counted.
ALWAYS_INLINE bool scope_was_admitted(struct thread *thread, enum scope_kind kind)
{
    if (likely(!thread->scopes.unseen[kind]))
        return true;
    thread->scopes.unseen[kind]--;
    return false;
}

// Tells translation of the scopes that were only counted.
void scopes_report_unseen(struct thread *thread, enum scope_kind kind);

// Gives the calling thread a location if the call is the program's. It never starts the process's
// tracing, for the caller may be a malloc.
struct thread *runtime_attach(const struct region *region, uintptr_t site);

// Inside a probe. A call that RELEASES a lock does not keep others waiting for a flush.
ALWAYS_INLINE struct runtime_call runtime_enter_in(struct thread *thread, struct region *region,
                                                   struct caller caller, bool releases)
{
    struct runtime_call call = {REGION_HIDDEN, 0};
    if (unlikely(process_halt()))
        return call;
    caller.site = site_of(thread, caller.site);
    if (!module_shows_call(thread->scopes.module, region))
        return call;
    call.region = region_id(thread, region);
    if (likely(call.region)) {
        // A jump to the caller's own frame ends the call too.
        caller.frame--;
        call.entered = releases ? probe_stamp(thread) : probe_stamp_enter(thread);
        scope_enter(thread, call.entered, SCOPE_CALL, call.region, caller);
        thread->scopes.open++;
    }
    return call;
}

ALWAYS_INLINE void runtime_leave_in(struct thread *thread, uint64_t now, struct runtime_call call,
                                    int error)
{
    scope_leave_call(thread, now, call.region, error);
    thread->scopes.open--;
}

ALWAYS_INLINE struct runtime_call runtime_enter(struct region *region, struct caller caller)
{
    struct runtime_call call = {REGION_HIDDEN, 0};
    if (unlikely(this_thread->state == THREAD_UNATTACHED) && !runtime_attach(region, caller.site))
        return call;
    struct thread *thread = probe_begin_attached();
    if (thread) {
        call = runtime_enter_in(thread, region, caller, false);
        probe_end(thread);
    }
    return call;
}

// Returns ERROR.
int runtime_leave(struct runtime_call call, int error);
// Returns what CALL does, or has ON_CANCEL run if the thread is cancelled in it.
int call_cancellably(int (*call)(void *), void (*on_cancel)(void *), void *argument);
// As ON_CANCEL, leaves the struct runtime_call with which the argument starts.
void runtime_cancel(void *call);

ALWAYS_INLINE uint64_t stamp_after_acquiring(struct thread *thread)
{
    clock_fence();
    return probe_stamp(thread);
}

extern HIDDEN bool has_recorded_locks;

ALWAYS_INLINE void count_lock(struct thread *thread)
{
    if (unlikely(!__atomic_load_n(&has_recorded_locks, __ATOMIC_RELAXED)))
        __atomic_store_n(&has_recorded_locks, true, __ATOMIC_RELAXED);
    thread->scopes.locks_held++;
}

ALWAYS_INLINE void lock_acquired(struct thread *thread, uint64_t now, struct lock_record lock)
{
    lane_append(&thread->lane, now, RECORD_LOCK_ACQUIRE, &lock, WORDS_OF(lock));
    count_lock(thread);
}

// NOW must be from before the lock was given up.
ALWAYS_INLINE void lock_released(struct thread *thread, uint64_t now, struct lock_record lock)
{
    lane_append(&thread->lane, now, RECORD_LOCK_RELEASE, &lock, WORDS_OF(lock));
}

// Leaves a call that has tried to take a lock. Returns ERROR.
ALWAYS_INLINE int runtime_leave_locking(struct runtime_call call, struct lock_record lock,
                                        bool acquired, int error)
{
    struct thread *thread = call.region ? probe_begin_attached() : NULL;
    if (thread) {
        uint64_t now = stamp_after_acquiring(thread);
        if (likely(acquired && !error)) {
            uint64_t words[] = {lock.address, payload_word(&lock, 1), call.region};
            lane_append(&thread->lane, now, RECORD_LOCK_TAKEN, words, WORDS_OF(words));
            count_lock(thread);
            thread->scopes.open--;
        } else {
            if (acquired)
                lock_acquired(thread, now, lock);
            runtime_leave_in(thread, now, call, error);
        }
        probe_end(thread);
    }
    return error;
}

// Even where this call is hidden, a lock whose taking was recorded must be seen to be given up:
// call.entered is then set all the same. The thread may hold its malloc's lock, so it is not
// attached here.
ALWAYS_INLINE struct runtime_call runtime_enter_unlocking(struct region *region,
                                                          struct caller caller)
{
    struct runtime_call call = {REGION_HIDDEN, 0};
    struct thread *thread = probe_begin_attached();
    if (thread) {
        call = runtime_enter_in(thread, region, caller, true);
        if (unlikely(!call.region && thread->scopes.locks_held) &&
            !module_holds(&clock_module, caller.site))
            call.entered = ticks_now();
        probe_end(thread);
    }
    return call;
}

// Returns ERROR. Unless that is 0, the lock is still held.
ALWAYS_INLINE int runtime_leave_unlocking(struct runtime_call call, struct lock_record lock,
                                          int error)
{
    struct thread *thread = call.entered ? probe_begin_attached() : NULL;
    if (!thread)
        return error;
    if (likely(!error))
        lock_released(thread, call.entered, lock);
    if (likely(call.region)) {
        thread->scopes.locks_held -= !error && thread->scopes.locks_held;
        runtime_leave_in(thread, probe_stamp(thread), call, error);
    }
    probe_end(thread);
    return error;
}

// Another lock may be made at this address, and must get an id of its own.
void lock_destroyed(const volatile void *lock);
