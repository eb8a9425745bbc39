// The C library's functions that this folder stands in for, each with its region.
#pragma once

#include "tracer/regions.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

// The name, the family for filters, and the role.
#define LIBC_FUNCTIONS(X)                                                                          \
    X(pthread_mutex_lock, "lock", ROLE_WRAPPER)                                                    \
    X(pthread_mutex_unlock, "lock", ROLE_WRAPPER)                                                  \
    X(pthread_mutex_trylock, "lock", ROLE_WRAPPER)                                                 \
    X(pthread_mutex_timedlock, "lock", ROLE_WRAPPER)                                               \
    X(pthread_mutex_clocklock, "lock", ROLE_WRAPPER)                                               \
    X(pthread_mutex_destroy, "lock", ROLE_WRAPPER)                                                 \
    X(pthread_rwlock_rdlock, "lock", ROLE_WRAPPER)                                                 \
    X(pthread_rwlock_tryrdlock, "lock", ROLE_WRAPPER)                                              \
    X(pthread_rwlock_timedrdlock, "lock", ROLE_WRAPPER)                                            \
    X(pthread_rwlock_clockrdlock, "lock", ROLE_WRAPPER)                                            \
    X(pthread_rwlock_wrlock, "lock", ROLE_WRAPPER)                                                 \
    X(pthread_rwlock_trywrlock, "lock", ROLE_WRAPPER)                                              \
    X(pthread_rwlock_timedwrlock, "lock", ROLE_WRAPPER)                                            \
    X(pthread_rwlock_clockwrlock, "lock", ROLE_WRAPPER)                                            \
    X(pthread_rwlock_unlock, "lock", ROLE_WRAPPER)                                                 \
    X(pthread_rwlock_destroy, "lock", ROLE_WRAPPER)                                                \
    X(pthread_spin_lock, "lock", ROLE_WRAPPER)                                                     \
    X(pthread_spin_trylock, "lock", ROLE_WRAPPER)                                                  \
    X(pthread_spin_unlock, "lock", ROLE_WRAPPER)                                                   \
    X(pthread_spin_destroy, "lock", ROLE_WRAPPER)                                                  \
    X(mtx_lock, "lock", ROLE_WRAPPER)                                                              \
    X(mtx_trylock, "lock", ROLE_WRAPPER)                                                           \
    X(mtx_timedlock, "lock", ROLE_WRAPPER)                                                         \
    X(mtx_unlock, "lock", ROLE_WRAPPER)                                                            \
    X(mtx_destroy, "lock", ROLE_WRAPPER)                                                           \
    X(pthread_cond_wait, "condition", ROLE_WRAPPER)                                                \
    X(pthread_cond_timedwait, "condition", ROLE_WRAPPER)                                           \
    X(pthread_cond_clockwait, "condition", ROLE_WRAPPER)                                           \
    X(pthread_cond_signal, "condition", ROLE_WRAPPER)                                              \
    X(pthread_cond_broadcast, "condition", ROLE_WRAPPER)                                           \
    X(cnd_wait, "condition", ROLE_WRAPPER)                                                         \
    X(cnd_timedwait, "condition", ROLE_WRAPPER)                                                    \
    X(cnd_signal, "condition", ROLE_WRAPPER)                                                       \
    X(cnd_broadcast, "condition", ROLE_WRAPPER)                                                    \
    X(pthread_barrier_wait, "barrier", ROLE_BARRIER)                                               \
    X(sem_wait, "semaphore", ROLE_WRAPPER)                                                         \
    X(sem_trywait, "semaphore", ROLE_WRAPPER)                                                      \
    X(sem_timedwait, "semaphore", ROLE_WRAPPER)                                                    \
    X(sem_clockwait, "semaphore", ROLE_WRAPPER)                                                    \
    X(sem_post, "semaphore", ROLE_WRAPPER)                                                         \
    X(sem_destroy, "semaphore", ROLE_WRAPPER)                                                      \
    X(pthread_create, "thread", ROLE_THREAD_CREATE)                                                \
    X(pthread_join, "thread", ROLE_THREAD_WAIT)                                                    \
    X(pthread_tryjoin_np, "thread", ROLE_THREAD_WAIT)                                              \
    X(pthread_timedjoin_np, "thread", ROLE_THREAD_WAIT)                                            \
    X(pthread_clockjoin_np, "thread", ROLE_THREAD_WAIT)                                            \
    X(pthread_detach, "thread", ROLE_WRAPPER)                                                      \
    X(pthread_cancel, "thread", ROLE_WRAPPER)                                                      \
    X(pthread_exit, "thread", ROLE_WRAPPER)                                                        \
    X(pthread_setname_np, "thread", ROLE_WRAPPER)                                                  \
    X(longjmp, NULL, ROLE_WRAPPER)                                                                 \
    X(_longjmp, NULL, ROLE_WRAPPER)                                                                \
    X(siglongjmp, NULL, ROLE_WRAPPER)                                                              \
    X(__longjmp_chk, NULL, ROLE_WRAPPER)

#define AS_ENUMERATOR(name, family, role) LIBC_##name,
enum libc_function { LIBC_FUNCTIONS(AS_ENUMERATOR) LIBC_FUNCTION_COUNT };

// Before 2.3.2 glibc had other condition variables, and keeps their functions under this version.
#if defined __x86_64__
#define OLD_CONDITIONS "GLIBC_2.2.5"
#define NEW_CONDITIONS "GLIBC_2.3.2"
#endif

// Not in the headers before glibc 2.31.
// NOLINTBEGIN(readability-redundant-declaration)
int pthread_mutex_clocklock(pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
int sem_clockwait(sem_t *, clockid_t, const struct timespec *);
int pthread_clockjoin_np(pthread_t, void **, clockid_t, const struct timespec *);
// NOLINTEND(readability-redundant-declaration)

extern HIDDEN struct region libc_regions[LIBC_FUNCTION_COUNT];
extern HIDDEN void *libc_functions[LIBC_FUNCTION_COUNT];

void *libc_resolve(enum libc_function function);
// The function of that name for the old condition variables.
void *libc_old(enum libc_function function);

ALWAYS_INLINE void *libc_next(enum libc_function function)
{
    void *next = __atomic_load_n(&libc_functions[function], __ATOMIC_RELAXED);
    return likely(next) ? next : libc_resolve(function);
}

#define NEXT(name) ((__typeof__(&(name)))libc_next(LIBC_##name))
#define REGION(name) (&libc_regions[LIBC_##name])
