// The hooks that -finstrument-functions compiles into a program.
#include "tracer/filter.h"
#include "tracer/threads/hooks.h"
#include "tracer/threads/scopes.h"

#include <unistd.h>

enum verdict { VERDICT_OPEN, VERDICT_RECORD, VERDICT_LEAVE_OUT };
static enum verdict verdict;

void functions_reset_in_child(void)
{
    verdict = VERDICT_OPEN;
}

static enum verdict current_verdict(void)
{
    return __atomic_load_n(&verdict, __ATOMIC_ACQUIRE);
}

// Several threads may get here at once, and come to the same verdict.
NEVER_INLINE struct thread *begin_slowly(void)
{
    // An instrumented malloc may be called before the C library has its environment.
    bool is_too_early = this_thread->state == THREAD_UNATTACHED && !environ && !process_is_traced();
    struct thread *thread =
        is_too_early || current_verdict() == VERDICT_LEAVE_OUT ? NULL : probe_begin();
    if (!thread || current_verdict() == VERDICT_RECORD)
        return thread;
    bool is_kept = filter_hand_on(thread);
    __atomic_store_n(&verdict, is_kept ? VERDICT_RECORD : VERDICT_LEAVE_OUT, __ATOMIC_RELEASE);
    if (is_kept) {
        journal_set_flag(&tracer.journal, JOURNAL_HAS_CALLS);
        return thread;
    }
    probe_end(thread);
    return NULL;
}

EXPORTED void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_enter(void *function, void *site)
{
    (void)site;
    struct thread *thread =
        likely(current_verdict() == VERDICT_RECORD) ? probe_begin_attached() : NULL;
    if (unlikely(!thread) && !(thread = begin_slowly()))
        return;
    thread->scopes.open++;
    if (scope_admit(thread, SCOPE_FUNCTION)) {
        uint64_t record[] = {(uintptr_t)function, CALLER.frame};
        module_of(thread, record[0]);
        lane_append(&thread->lane, probe_stamp_enter(thread), RECORD_FUNCTION_ENTER, record,
                    WORDS_OF(record));
    }
    probe_end(thread);
}

EXPORTED void __cyg_profile_func_exit(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site)
{
    (void)site;
    struct thread *thread =
        likely(current_verdict() == VERDICT_RECORD) ? probe_begin_attached() : NULL;
    if (!thread)
        return;
    thread->scopes.open -= thread->scopes.open != 0;
    if (scope_was_admitted(thread, SCOPE_FUNCTION))
        append_word(thread, probe_stamp(thread), RECORD_FUNCTION_LEAVE, (uintptr_t)function);
    probe_end(thread);
}
