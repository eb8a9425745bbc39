#include "tracer/thread.h"

#include "common/thread_records.h"
#include "tracer/arena.h"
#include "tracer/counters.h"
#include "tracer/lock.h"
#include "tracer/modules.h"
#include "tracer/threads/hooks.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct thread unattached = {.state = THREAD_UNATTACHED};
static struct thread untraced = {.state = THREAD_UNTRACED};

PRELOADED_THREAD_LOCAL struct thread *this_thread = &unattached;

static pthread_key_t exit_key;
static bool has_exit_key;
static struct lock idle_lock;
static struct thread *idle;
static uint32_t next_location = 1; // 0 is the main thread's

uint32_t threads_new_location(void)
{
    return __atomic_fetch_add(&next_location, 1, __ATOMIC_RELAXED);
}

static struct thread *take_idle(uintptr_t kind)
{
    lock_take(&idle_lock);
    struct thread **link = &idle;
    while (*link && (*link)->kind != kind)
        link = &(*link)->next_idle;
    struct thread *thread = *link;
    if (thread)
        *link = thread->next_idle;
    lock_give(&idle_lock);
    return thread;
}

static struct thread *new_thread(uintptr_t kind, bool is_main)
{
    struct thread *thread = arena_map(sizeof *thread);
    if (!thread) {
        journal_stop(&tracer.journal, "there is no memory for another thread");
        return NULL;
    }
    // A child made without fork's handlers must not append to its parent's window.
    madvise(thread, sizeof *thread, MADV_WIPEONFORK);
    thread->kind = kind;
    thread->location = is_main ? 0 : threads_new_location();
    return thread;
}

static struct thread *attach(uintptr_t kind)
{
    uint64_t id = (uint64_t)syscall(SYS_gettid);
    bool is_main = id == (uint64_t)getpid();
    struct thread *thread = is_main ? NULL : take_idle(kind);
    if (!thread)
        thread = new_thread(kind, is_main);
    if (!thread || !lane_acquire(&thread->lane, &tracer.journal, thread->location))
        return NULL;
    thread->module = thread->scopes.module = &no_module;
    thread->polls = (struct poll_run){0};
    prctl(PR_GET_NAME, thread->first_name);
    lane_append_text(&thread->lane, ticks_now(), RECORD_ATTACH, &id, sizeof id, thread->first_name);
    pthread_setspecific(exit_key, (void *)1);
    sampling_start_thread(thread);
    counters_start_thread(thread);
    thread->state = THREAD_READY;
    return thread;
}

struct thread *thread_attach(uintptr_t kind)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    thread_ignore();
    struct thread *thread = process_start() ? attach(kind) : NULL;
    if (thread)
        this_thread = thread;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return thread;
}

void thread_abandon_probe(void)
{
    // A record that is not published yet is simply written over.
    if (this_thread->state == THREAD_PROBING)
        this_thread->state = THREAD_READY;
}

// It may have been renamed by prctl or through /proc, which we do not see.
static void record_last_name(struct thread *thread)
{
    char name[sizeof thread->first_name];
    uint64_t itself = 0;
    if (prctl(PR_GET_NAME, name) == 0 && strcmp(name, thread->first_name) != 0)
        lane_append_text(&thread->lane, ticks_now(), RECORD_THREAD_NAME, &itself, sizeof itself,
                         name);
}

void thread_detach(void)
{
    struct thread *thread = this_thread;
    thread_ignore();
    sampling_end_thread(thread);
    // A thread that leaves from a signal handler may be in the middle of a record.
    if (!thread->lane.window || thread->state == THREAD_PROBING)
        return;
    counters_end_thread(thread);
    record_last_name(thread);
    lane_append(&thread->lane, ticks_now(), RECORD_DETACH, NULL, 0);
    lane_release(&thread->lane);
    if (thread->mpi.scratch.memory)
        munmap(thread->mpi.scratch.memory, thread->mpi.scratch.bytes);
    memset(&thread->mpi, 0, sizeof thread->mpi);
    thread->scopes =
        (__typeof__(thread->scopes)){.forks = thread->scopes.forks, .tasks = thread->scopes.tasks};
    if (thread->location == 0)
        return;
    lock_take(&idle_lock);
    thread->next_idle = idle;
    idle = thread;
    lock_give(&idle_lock);
}

void thread_ignore(void)
{
    this_thread = &untraced;
}

static void end_thread(void)
{
    thread_abandon_probe();
    thread_detach();
}

// Other keys' destructors may still make calls, so this one asks for more rounds. It leaves the
// last to sanitizers and allocators, which take their threads apart in it.
static void on_thread_exit(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1)
        pthread_setspecific(exit_key, (void *)((uintptr_t)round + 1));
    else
        end_thread();
}

void threads_start(void)
{
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    modules_start();
    sampling_start_process();
}

void threads_reset_in_child(void)
{
    // A probe further up this stack may still hold the old thread, and must find it empty.
    if (this_thread->lane.window)
        *this_thread = (struct thread){0};
    this_thread = &unattached;
    idle = NULL;
    next_location = 1;
    lock_give(&idle_lock);
    sampling_reset_in_child();
    lives_reset_in_child();
    functions_reset_in_child();
}
