// pthreads MODE [COUNT]: each mode uses one part of the threading library, and checks its results.
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

enum { ROUNDS = 1000 };

static int count;
static long total;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static void *join(pthread_t thread)
{
    void *result;
    assert(pthread_join(thread, &result) == 0);
    return result;
}

static void run_together(void *(*function)(void *))
{
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        threads[i] = start(function, (void *)i);
    for (int i = 0; i < count; i++)
        join(threads[i]);
    free(threads);
}

static void *echo(void *argument)
{
    return argument;
}

static void in_turn(void)
{
    for (long i = 0; i < count; i++)
        assert(join(start(echo, (void *)i)) == (void *)i);
}

static void *meet(void *argument)
{
    pthread_barrier_wait(&barrier);
    return argument;
}

static void at_once(void)
{
    run_together(meet);
}

static void *add(void *argument)
{
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        total++;
        pthread_mutex_unlock(&mutex);
    }
    return argument;
}

static void contend(void)
{
    run_together(add);
    assert(total == (long)count * ROUNDS);
}

static void *read_then_write(void *argument)
{
    pthread_rwlock_rdlock(&rwlock);
    pthread_barrier_wait(&barrier);
    pthread_rwlock_unlock(&rwlock);
    pthread_rwlock_wrlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
    return argument;
}

static void share(void)
{
    run_together(read_then_write);
}

static void *take_turns(void *me)
{
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < ROUNDS; i++) {
        while (total % count != (long)me)
            pthread_cond_wait(&condition, &mutex);
        total++;
        pthread_cond_broadcast(&condition);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void conditions(void)
{
    run_together(take_turns);
}

static void *consume(void *argument)
{
    for (int i = 0; i < count; i++)
        assert(sem_wait(&semaphore) == 0);
    return argument;
}

static void semaphores(void)
{
    pthread_t consumer = start(consume, NULL);
    for (int i = 0; i < count; i++)
        sem_post(&semaphore);
    join(consumer);
    assert(sem_trywait(&semaphore) == -1 && errno == EAGAIN);
}

static void *unlock(void *argument)
{
    pthread_mutex_unlock(&mutex);
    return argument;
}

static void *die_holding(void *lock)
{
    pthread_mutex_lock(lock);
    return NULL;
}

static void oddities(void)
{
    pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust;
    struct timespec past = {0};
    errno = EDOM;
    assert(!pthread_mutex_lock(&recursive) && !pthread_mutex_lock(&recursive));
    assert(!pthread_mutex_unlock(&recursive) && !pthread_mutex_unlock(&recursive));
    assert(pthread_mutex_unlock(&checked) == EPERM);
    assert(!pthread_mutex_lock(&mutex) && pthread_mutex_trylock(&mutex) == EBUSY);
    assert(pthread_mutex_timedlock(&mutex, &past) == ETIMEDOUT);
    assert(pthread_cond_timedwait(&condition, &mutex, &past) == ETIMEDOUT);
    assert(errno == EDOM);
    join(start(unlock, NULL));
    assert(!pthread_mutex_lock(&mutex) && !pthread_mutex_unlock(&mutex));

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    join(start(die_holding, &robust));
    assert(pthread_mutex_lock(&robust) == EOWNERDEAD && !pthread_mutex_consistent(&robust));
    assert(!pthread_mutex_unlock(&robust) && !pthread_mutex_destroy(&robust));
    pthread_mutex_init(&robust, NULL);
    assert(!pthread_mutex_lock(&robust) && !pthread_mutex_unlock(&robust));
}

static void unlock_at_cancel(void *argument)
{
    unlock(argument);
}

static void *wait_for_ever(void *argument)
{
    pthread_mutex_lock(&mutex);
    sem_post(&semaphore);
    pthread_cleanup_push(unlock_at_cancel, NULL);
    while (!total)
        pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(1);
    return argument;
}

static void *leave_early(void *argument)
{
    pthread_exit(argument);
}

static void *post(void *argument)
{
    sem_post(&semaphore);
    return argument;
}

static void endings(void)
{
    pthread_t waiter = start(wait_for_ever, NULL), never;
    sem_wait(&semaphore);
    assert(!pthread_cancel(waiter) && join(waiter) == PTHREAD_CANCELED);
    assert(join(start(leave_early, &count)) == &count);
    assert(!pthread_detach(start(post, NULL)));
    sem_wait(&semaphore);

    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 60);
    assert(pthread_create(&never, &impossible, echo, NULL) != 0);
    start(wait_for_ever, NULL);
    sem_wait(&semaphore);
}

static void *be_named(void *argument)
{
    sem_wait(&semaphore);
    return argument;
}

static void *name_itself(void *argument)
{
    prctl(PR_SET_NAME, "by prctl");
    return argument;
}

static void names(void)
{
    pthread_t named = start(be_named, NULL);
    pthread_setname_np(named, "by its creator");
    sem_post(&semaphore);
    join(named);
    join(start(name_itself, NULL));
    join(start(echo, NULL));
}

static int in_c11_thread(void *lock)
{
    return mtx_lock(lock) || mtx_unlock(lock);
}

static void on_timer(union sigval unused)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    sem_post(&semaphore);
}

static void unseen(void)
{
    thrd_t thread;
    mtx_t lock;
    int result;
    mtx_init(&lock, mtx_plain);
    assert(!thrd_create(&thread, in_c11_thread, &lock) && !thrd_join(thread, &result) && !result);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    assert(!timer_create(CLOCK_MONOTONIC, &event, &timer));
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&semaphore);
}

static void on_alarm(int number)
{
    (void)number;
    sem_post(&semaphore);
}

static void *churn(void *argument)
{
    while (!__atomic_load_n(&total, __ATOMIC_RELAXED))
        join(start(echo, NULL));
    return argument;
}

// Forks while other threads come and go, with a handler that makes calls of its own.
static void forks(void)
{
    signal(SIGALRM, on_alarm);
    ualarm(200, 200);
    pthread_t churner = start(churn, NULL);
    for (int i = 0, status; i < count; i++) {
        pthread_mutex_lock(&mutex);
        pid_t child = fork();
        pthread_mutex_unlock(&mutex);
        if (!child)
            _exit(join(start(echo, NULL)) != NULL);
        assert(waitpid(child, &status, 0) == child && status == 0);
    }
    ualarm(0, 0);
    __atomic_store_n(&total, 1, __ATOMIC_RELAXED);
    join(churner);
}

static void *lock_for_a_while(void *argument)
{
    for (int i = 0; i < 100 * ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    return argument;
}

static void small_stack(void)
{
    pthread_t thread;
    pthread_attr_t smallest;
    pthread_attr_init(&smallest);
    assert(!pthread_attr_setstacksize(&smallest, (size_t)PTHREAD_STACK_MIN));
    assert(!pthread_create(&thread, &smallest, lock_for_a_while, NULL));
    join(thread);
}

static void tell_time(void)
{
    struct timespec now;
    pthread_mutex_lock(&mutex);
    clock_gettime(CLOCK_MONOTONIC, &now);
    pthread_mutex_unlock(&mutex);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"in-turn", in_turn},
                 {"at-once", at_once},
                 {"contend", contend},
                 {"share", share},
                 {"conditions", conditions},
                 {"semaphores", semaphores},
                 {"oddities", oddities},
                 {"endings", endings},
                 {"names", names},
                 {"unseen", unseen},
                 {"forks", forks},
                 {"clock", tell_time},
                 {"small-stack", small_stack}};
    count = argc > 2 ? atoi(argv[2]) : 2;
    sem_init(&semaphore, 0, 0);
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    return 2;
}
