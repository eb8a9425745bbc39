#include "tracer/threads/scopes.h"

#include <pthread.h>

bool has_recorded_locks;

void note_word(uint64_t time, uint32_t kind, uint64_t word)
{
    struct thread *thread = probe_begin_attached();
    if (!thread)
        return;
    append_word(thread, time, kind, word);
    probe_end(thread);
}

void scopes_report_unseen(struct thread *thread, enum scope_kind kind)
{
    struct unseen_record record = {kind, thread->scopes.unseen[kind]};
    if (record.count)
        lane_append(&thread->lane, ticks_now(), RECORD_SCOPES_UNSEEN, &record, WORDS_OF(record));
    thread->scopes.unseen[kind] = 0;
}

bool scope_admit_slowly(struct thread *thread, enum scope_kind kind)
{
    if (process_halt()) {
        thread->scopes.unseen[kind]++;
        return false;
    }
    scopes_report_unseen(thread, kind);
    return true;
}

struct thread *runtime_attach(const struct region *region, uintptr_t site)
{
    if (process_halt() || !process_is_traced())
        return NULL;
    struct thread *unattached = this_thread;
    thread_ignore();
    bool is_shown = module_shows_call(module_find(NULL, site), region);
    this_thread = unattached;
    return is_shown ? thread_attach(0) : NULL;
}

int runtime_leave(struct runtime_call call, int error)
{
    struct thread *thread = call.region ? probe_begin_attached() : NULL;
    if (thread) {
        runtime_leave_in(thread, probe_stamp(thread), call, error);
        probe_end(thread);
    }
    return error;
}

int call_cancellably(int (*call)(void *), void (*on_cancel)(void *), void *argument)
{
    int result;
    pthread_cleanup_push(on_cancel, argument);
    result = call(argument);
    pthread_cleanup_pop(false);
    return result;
}

void runtime_cancel(void *call)
{
    runtime_leave(*(struct runtime_call *)call, SCOPE_CANCELLED);
}

void lock_destroyed(const volatile void *lock)
{
    if (!process_halt() && __atomic_load_n(&has_recorded_locks, __ATOMIC_RELAXED))
        note_word(ticks_now(), RECORD_LOCK_DESTROY, (uintptr_t)lock);
}
