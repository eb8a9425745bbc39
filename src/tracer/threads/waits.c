// Condition variables, barriers and semaphores. A thread may be cancelled while it waits.
#include "tracer/threads/libc.h"
#include "tracer/threads/scopes.h"

#include <errno.h>

enum wait_form { UNTIMED, TIMED, CLOCKED };

struct wait {
    struct runtime_call call;
    void *next;
    enum libc_function function;
    enum wait_form form;
    void *object;
    void *mutex;
    clockid_t clock;
    const struct timespec *deadline;
};

static struct lock_record lock_of(const void *lock, enum lock_mode mode)
{
    return (struct lock_record){(uintptr_t)lock, mode, PARADIGM_PTHREAD};
}

static void end_condition_wait(const struct wait *wait, int error)
{
    struct thread *thread = probe_begin_attached();
    if (!thread)
        return;
    uint64_t now = stamp_after_acquiring(thread);
    struct lock_record lock = lock_of(wait->mutex, LOCK_AFTER_WAIT);
    lane_append(&thread->lane, now, RECORD_LOCK_ACQUIRE, &lock, WORDS_OF(lock));
    if (wait->call.region)
        runtime_leave_in(thread, now, wait->call, error);
    probe_end(thread);
}

static void cancel_condition_wait(void *wait)
{
    end_condition_wait(wait, SCOPE_CANCELLED);
}

static int call_condition_wait(void *argument)
{
    const struct wait *wait = argument;
    void *next = wait->next;
    if (wait->form == UNTIMED)
        return ((__typeof__(&pthread_cond_wait))next)(wait->object, wait->mutex);
    if (wait->form == TIMED)
        return ((__typeof__(&pthread_cond_timedwait))next)(wait->object, wait->mutex,
                                                           wait->deadline);
    return ((__typeof__(&pthread_cond_clockwait))next)(wait->object, wait->mutex, wait->clock,
                                                       wait->deadline);
}

static int wait_for_condition(struct wait wait, void *next, struct caller caller)
{
    wait.next = next;
    wait.call = runtime_enter_unlocking(&libc_regions[wait.function], caller);
    struct thread *thread = wait.call.entered ? probe_begin_attached() : NULL;
    if (!thread)
        return call_condition_wait(&wait);
    lock_released(thread, wait.call.entered, lock_of(wait.mutex, LOCK_EXCLUSIVE));
    probe_end(thread);
    int error = call_cancellably(call_condition_wait, cancel_condition_wait, &wait);
    end_condition_wait(&wait, error);
    return error;
}

static int wake(enum libc_function function, void *next, void *condition, struct caller caller)
{
    // The mutex may well be held, so this is no time to attach the thread or to flush.
    struct runtime_call call = runtime_enter_unlocking(&libc_regions[function], caller);
    return runtime_leave(call, ((__typeof__(&pthread_cond_signal))next)(condition));
}

static struct wait untimed(enum libc_function function, void *object, void *mutex)
{
    return (struct wait){.function = function, UNTIMED, object, .mutex = mutex};
}

static struct wait timed(enum libc_function function, void *object, void *mutex,
                         const struct timespec *deadline)
{
    return (struct wait){.function = function, TIMED, object, mutex, .deadline = deadline};
}

static struct wait clocked(enum libc_function function, void *object, void *mutex, clockid_t clock,
                           const struct timespec *deadline)
{
    return (struct wait){.function = function, CLOCKED, object, mutex, clock, .deadline = deadline};
}

static int wait_as_usual(struct wait wait, struct caller caller)
{
    return wait_for_condition(wait, libc_next(wait.function), caller);
}

EXPORTED int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_as_usual(untimed(LIBC_pthread_cond_wait, condition, mutex), CALLER);
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    const struct timespec *deadline)
{
    return wait_as_usual(timed(LIBC_pthread_cond_timedwait, condition, mutex, deadline), CALLER);
}

EXPORTED int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    clockid_t clock, const struct timespec *deadline)
{
    return wait_as_usual(clocked(LIBC_pthread_cond_clockwait, condition, mutex, clock, deadline),
                         CALLER);
}

EXPORTED int pthread_cond_signal(pthread_cond_t *condition)
{
    if (is_interpreter_lock(CALLER))
        return NEXT(pthread_cond_signal)(condition);
    return wake(LIBC_pthread_cond_signal, NEXT(pthread_cond_signal), condition, CALLER);
}

EXPORTED int pthread_cond_broadcast(pthread_cond_t *condition)
{
    return wake(LIBC_pthread_cond_broadcast, NEXT(pthread_cond_broadcast), condition, CALLER);
}

// Code that was linked without symbol versions gets the old functions too. Given the new ones for
// a variable that the old pthread_cond_init has made, it would hang or crash.
#ifdef OLD_CONDITIONS
EXPORTED __typeof__(pthread_cond_wait) old_cond_wait;
EXPORTED __typeof__(pthread_cond_timedwait) old_cond_timedwait;
EXPORTED __typeof__(pthread_cond_signal) old_cond_signal, old_cond_broadcast;
__asm__(".symver old_cond_wait, pthread_cond_wait@" OLD_CONDITIONS "\n"
        ".symver old_cond_timedwait, pthread_cond_timedwait@" OLD_CONDITIONS "\n"
        ".symver old_cond_signal, pthread_cond_signal@" OLD_CONDITIONS "\n"
        ".symver old_cond_broadcast, pthread_cond_broadcast@" OLD_CONDITIONS "\n"
        ".symver pthread_cond_wait, pthread_cond_wait@@@" NEW_CONDITIONS "\n"
        ".symver pthread_cond_timedwait, pthread_cond_timedwait@@@" NEW_CONDITIONS "\n"
        ".symver pthread_cond_signal, pthread_cond_signal@@@" NEW_CONDITIONS "\n"
        ".symver pthread_cond_broadcast, pthread_cond_broadcast@@@" NEW_CONDITIONS);

int old_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    struct wait wait = untimed(LIBC_pthread_cond_wait, condition, mutex);
    return wait_for_condition(wait, libc_old(wait.function), CALLER);
}

int old_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                       const struct timespec *deadline)
{
    struct wait wait = timed(LIBC_pthread_cond_timedwait, condition, mutex, deadline);
    return wait_for_condition(wait, libc_old(wait.function), CALLER);
}

int old_cond_signal(pthread_cond_t *condition)
{
    return wake(LIBC_pthread_cond_signal, libc_old(LIBC_pthread_cond_signal), condition, CALLER);
}

int old_cond_broadcast(pthread_cond_t *condition)
{
    return wake(LIBC_pthread_cond_broadcast, libc_old(LIBC_pthread_cond_broadcast), condition,
                CALLER);
}
#endif

EXPORTED int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return wait_as_usual(untimed(LIBC_cnd_wait, condition, mutex), CALLER);
}

EXPORTED int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    return wait_as_usual(timed(LIBC_cnd_timedwait, condition, mutex, deadline), CALLER);
}

EXPORTED int cnd_signal(cnd_t *condition)
{
    return wake(LIBC_cnd_signal, NEXT(cnd_signal), condition, CALLER);
}

EXPORTED int cnd_broadcast(cnd_t *condition)
{
    return wake(LIBC_cnd_broadcast, NEXT(cnd_broadcast), condition, CALLER);
}

EXPORTED int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    struct runtime_call call = runtime_enter(REGION(pthread_barrier_wait), CALLER);
    int result = NEXT(pthread_barrier_wait)(barrier);
    runtime_leave(call, result == PTHREAD_BARRIER_SERIAL_THREAD ? 0 : result);
    return result;
}

static int call_semaphore_wait(void *argument)
{
    const struct wait *wait = argument;
    void *next = libc_next(wait->function);
    if (wait->form == UNTIMED)
        return ((__typeof__(&sem_wait))next)(wait->object);
    if (wait->form == TIMED)
        return ((__typeof__(&sem_timedwait))next)(wait->object, wait->deadline);
    return ((__typeof__(&sem_clockwait))next)(wait->object, wait->clock, wait->deadline);
}

static int wait_for_semaphore(struct wait wait, struct caller caller)
{
    wait.call = runtime_enter(&libc_regions[wait.function], caller);
    int result = call_cancellably(call_semaphore_wait, runtime_cancel, &wait);
    runtime_leave_locking(wait.call, lock_of(wait.object, LOCK_SEMAPHORE), !result,
                          result ? errno : 0);
    return result;
}

EXPORTED int sem_wait(sem_t *semaphore)
{
    return wait_for_semaphore(untimed(LIBC_sem_wait, semaphore, NULL), CALLER);
}

EXPORTED int sem_trywait(sem_t *semaphore)
{
    return wait_for_semaphore(untimed(LIBC_sem_trywait, semaphore, NULL), CALLER);
}

EXPORTED int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    return wait_for_semaphore(timed(LIBC_sem_timedwait, semaphore, NULL, deadline), CALLER);
}

EXPORTED int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    return wait_for_semaphore(clocked(LIBC_sem_clockwait, semaphore, NULL, clock, deadline),
                              CALLER);
}

EXPORTED int sem_post(sem_t *semaphore)
{
    struct runtime_call call = runtime_enter_unlocking(REGION(sem_post), CALLER);
    int result = NEXT(sem_post)(semaphore);
    // A hidden post may end a hold, but must not stand in the trace by itself.
    runtime_leave_unlocking(call, lock_of(semaphore, call.region ? LOCK_SEMAPHORE : LOCK_SHARED),
                            result ? errno : 0);
    return result;
}

EXPORTED int sem_destroy(sem_t *semaphore)
{
    lock_destroyed(semaphore);
    return NEXT(sem_destroy)(semaphore);
}
