// Mutexes, read-write locks and spin locks.
#include "tracer/threads/libc.h"
#include "tracer/threads/scopes.h"

#include <errno.h>

ALWAYS_INLINE int took(struct runtime_call call, const volatile void *lock, enum lock_mode mode,
                       int error)
{
    return runtime_leave_locking(call,
                                 (struct lock_record){(uintptr_t)lock, mode, PARADIGM_PTHREAD},
                                 !error || error == EOWNERDEAD, error);
}

ALWAYS_INLINE int gave(struct runtime_call call, const volatile void *lock, int error)
{
    return runtime_leave_unlocking(
        call, (struct lock_record){(uintptr_t)lock, LOCK_EXCLUSIVE, PARADIGM_PTHREAD}, error);
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    struct runtime_call call = runtime_enter(REGION(pthread_mutex_lock), CALLER);
    return took(call, mutex, LOCK_EXCLUSIVE, NEXT(pthread_mutex_lock)(mutex));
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

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    struct runtime_call call = runtime_enter_unlocking(REGION(pthread_mutex_unlock), CALLER);
    return gave(call, mutex, NEXT(pthread_mutex_unlock)(mutex));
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
    struct runtime_call call = runtime_enter_unlocking(REGION(pthread_rwlock_unlock), CALLER);
    return gave(call, lock, NEXT(pthread_rwlock_unlock)(lock));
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
    struct runtime_call call = runtime_enter_unlocking(REGION(pthread_spin_unlock), CALLER);
    return gave(call, lock, NEXT(pthread_spin_unlock)(lock));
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
    struct runtime_call call = runtime_enter_unlocking(REGION(mtx_unlock), CALLER);
    return gave(call, mutex, NEXT(mtx_unlock)(mutex));
}

EXPORTED void mtx_destroy(mtx_t *mutex)
{
    lock_destroyed(mutex);
    NEXT(mtx_destroy)(mutex);
}
