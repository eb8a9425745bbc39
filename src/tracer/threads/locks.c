// Mutexes, read-write locks and spin locks.
#include "tracer/threads/libc.h"
#include "tracer/threads/scopes.h"

#include <errno.h>

// A hidden library's function may end in a jump to the unlock, which then seems to come from the
// program. So the locks that such a library takes are remembered.
static void remember_if_hidden(const volatile void *lock)
{
    struct thread *thread = this_thread;
    if (thread->state != THREAD_READY || process_halt() ||
        module_shows_call(thread->scopes.module, REGION(pthread_mutex_lock)))
        return;
    const volatile void **locks = thread->scopes.hidden_locks;
    for (size_t i = HIDDEN_LOCKS_MAX - 1; i > 0; i--)
        locks[i] = locks[i - 1];
    locks[0] = lock;
}

static bool forget_hidden(const volatile void *lock)
{
    const volatile void **locks = this_thread->scopes.hidden_locks;
    bool found = false;
    for (size_t i = 0; i < HIDDEN_LOCKS_MAX; i++) {
        found |= locks[i] == lock;
        if (found)
            locks[i] = i + 1 < HIDDEN_LOCKS_MAX ? locks[i + 1] : NULL;
    }
    return found;
}

ALWAYS_INLINE int took(struct runtime_call call, const volatile void *lock, enum lock_mode mode,
                       int error)
{
    if (unlikely(!call.region) && !error)
        remember_if_hidden(lock);
    return runtime_leave_locking(call,
                                 (struct lock_record){(uintptr_t)lock, mode, PARADIGM_PTHREAD},
                                 !error || error == EOWNERDEAD, error);
}

NEVER_INLINE int give_slowly(enum libc_function function, void *lock, struct caller caller)
{
    struct runtime_call call = {REGION_HIDDEN, 0};
    if (this_thread->state == THREAD_READY && !forget_hidden(lock))
        call = runtime_enter_unlocking(&libc_regions[function], caller);
    int error = ((int (*)(void *))libc_next(function))(lock);
    return runtime_leave_unlocking(
        call, (struct lock_record){(uintptr_t)lock, LOCK_EXCLUSIVE, PARADIGM_PTHREAD}, error);
}

// Unlocking never waits, so all is recorded afterwards, when nobody waits for us.
ALWAYS_INLINE int give(enum libc_function function, const volatile void *lock, struct caller caller)
{
    struct thread *thread = this_thread;
    struct runtime_call call = {__atomic_load_n(&libc_regions[function].id, __ATOMIC_ACQUIRE), 0};
    if (unlikely(thread->state != THREAD_READY || !call.region || process_halt() ||
                 !module_holds(thread->scopes.module, caller.site) ||
                 thread->scopes.module->is_tracer || thread->scopes.hidden_locks[0] == lock ||
                 !module_shows_call(thread->scopes.module, &libc_regions[function])))
        return give_slowly(function, (void *)lock, caller);
    thread_set_state(thread, THREAD_PROBING);
    call.entered = probe_stamp(thread);
    int error = ((int (*)(const volatile void *))libc_next(function))(lock);
    struct lock_record given = {(uintptr_t)lock, LOCK_EXCLUSIVE, PARADIGM_PTHREAD};
    uint64_t words[] = {given.address, payload_word(&given, 1), call.region, caller.site};
    if (likely(!error))
        lane_append(&thread->lane, call.entered, RECORD_LOCK_GIVEN, words, WORDS_OF(words));
    else
        scope_enter(thread, call.entered, SCOPE_CALL, call.region, (struct caller){caller.site, 0});
    thread->scopes.locks_held -= !error && thread->scopes.locks_held;
    scope_leave_call(thread, probe_stamp(thread), call.region, error);
    probe_end(thread);
    return error;
}

NEVER_INLINE int take_mutex(pthread_mutex_t *mutex, struct caller caller)
{
    struct runtime_call call = runtime_enter(REGION(pthread_mutex_lock), caller);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(pthread_mutex_lock)(mutex));
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return is_interpreter_lock(CALLER) ? NEXT(pthread_mutex_lock)(mutex)
                                       : take_mutex(mutex, CALLER);
}

EXPORTED int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    struct runtime_call call = runtime_enter(REGION(pthread_mutex_trylock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(pthread_mutex_trylock)(mutex));
}

EXPORTED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(pthread_mutex_timedlock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(pthread_mutex_timedlock)(mutex, deadline));
}

EXPORTED int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                     const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(pthread_mutex_clocklock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(pthread_mutex_clocklock)(mutex, clock, deadline));
}

NEVER_INLINE int give_mutex(pthread_mutex_t *mutex, struct caller caller)
{
    return give(LIBC_pthread_mutex_unlock, mutex, caller);
}

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    return is_interpreter_lock(CALLER) ? NEXT(pthread_mutex_unlock)(mutex)
                                       : give_mutex(mutex, CALLER);
}

EXPORTED int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    lock_destroyed(mutex);
    return NEXT(pthread_mutex_destroy)(mutex);
}

EXPORTED int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_rdlock), CALLER);
    return took(call, lock, LOCK_SHARED, NEXT(pthread_rwlock_rdlock)(lock));
}

EXPORTED int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_tryrdlock), CALLER);
    return took(call, lock, LOCK_SHARED, NEXT(pthread_rwlock_tryrdlock)(lock));
}

EXPORTED int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_timedrdlock), CALLER);
    return took(call, lock, LOCK_SHARED, NEXT(pthread_rwlock_timedrdlock)(lock, deadline));
}

EXPORTED int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                        const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_clockrdlock), CALLER);
    return took(call, lock, LOCK_SHARED, NEXT(pthread_rwlock_clockrdlock)(lock, clock, deadline));
}

EXPORTED int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_wrlock), CALLER);
    return took(call, lock, LOCK_EXCLUSIVE, NEXT(pthread_rwlock_wrlock)(lock));
}

EXPORTED int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_trywrlock), CALLER);
    return took(call, lock, LOCK_EXCLUSIVE, NEXT(pthread_rwlock_trywrlock)(lock));
}

EXPORTED int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_timedwrlock), CALLER);
    return took(call, lock, LOCK_EXCLUSIVE, NEXT(pthread_rwlock_timedwrlock)(lock, deadline));
}

EXPORTED int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                        const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(pthread_rwlock_clockwrlock), CALLER);
    return took(call, lock, LOCK_EXCLUSIVE,
                NEXT(pthread_rwlock_clockwrlock)(lock, clock, deadline));
}

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    return give(LIBC_pthread_rwlock_unlock, lock, CALLER);
}

EXPORTED int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
    lock_destroyed(lock);
    return NEXT(pthread_rwlock_destroy)(lock);
}

EXPORTED int pthread_spin_lock(pthread_spinlock_t *lock)
{
    struct runtime_call call = runtime_enter(REGION(pthread_spin_lock), CALLER);
    return took(call, lock, LOCK_EXCLUSIVE, NEXT(pthread_spin_lock)(lock));
}

EXPORTED int pthread_spin_trylock(pthread_spinlock_t *lock)
{
    struct runtime_call call = runtime_enter(REGION(pthread_spin_trylock), CALLER);
    return took(call, lock, LOCK_EXCLUSIVE, NEXT(pthread_spin_trylock)(lock));
}

EXPORTED int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    return give(LIBC_pthread_spin_unlock, lock, CALLER);
}

EXPORTED int pthread_spin_destroy(pthread_spinlock_t *lock)
{
    lock_destroyed(lock);
    return NEXT(pthread_spin_destroy)(lock);
}

EXPORTED int mtx_lock(mtx_t *mutex)
{
    struct runtime_call call = runtime_enter(REGION(mtx_lock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(mtx_lock)(mutex));
}

EXPORTED int mtx_trylock(mtx_t *mutex)
{
    struct runtime_call call = runtime_enter(REGION(mtx_trylock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(mtx_trylock)(mutex));
}

EXPORTED int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline)
{
    struct runtime_call call = runtime_enter(REGION(mtx_timedlock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(mtx_timedlock)(mutex, deadline));
}

EXPORTED int mtx_unlock(mtx_t *mutex)
{
    return give(LIBC_mtx_unlock, mutex, CALLER);
}

EXPORTED void mtx_destroy(mtx_t *mutex)
{
    lock_destroyed(mutex);
    NEXT(mtx_destroy)(mutex);
}
