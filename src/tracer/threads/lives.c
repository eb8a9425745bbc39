// The creation, naming and end of pthreads.
#include "tracer/arena.h"
#include "tracer/lock.h"
#include "tracer/threads/hooks.h"
#include "tracer/threads/libc.h"
#include "tracer/threads/scopes.h"

enum fate {
    FATE_TRACED,
    FATE_IGNORED, // it is MPI's or the tracer's
    FATE_UNSEEN,  // it gets a location if it ever runs the program's code, as OpenMP's workers do
};

struct birth {
    void *(*start)(void *);
    void *argument;
    enum fate fate;
    struct thread_begin_record record;
    struct birth *next_spare;
};

static struct lock spare_lock;
static struct birth *spare;
static uint64_t last_sequence;

// Inside a probe, unless the thread has no location to be in one.
static struct birth *take_birth(void)
{
    lock_take(&spare_lock);
    struct birth *birth = spare;
    if (birth)
        spare = birth->next_spare;
    lock_give(&spare_lock);
    return birth ? birth : arena_take(sizeof *birth);
}

static void give_birth_back(struct birth *birth)
{
    lock_take(&spare_lock);
    birth->next_spare = spare;
    spare = birth;
    lock_give(&spare_lock);
}

void lives_reset_in_child(void)
{
    spare = NULL;
    lock_give(&spare_lock);
}

static void *live(void *argument)
{
    struct birth birth = *(struct birth *)argument;
    give_birth_back(argument);
    if (birth.fate == FATE_IGNORED)
        thread_ignore();
    else if (this_thread->state == THREAD_UNATTACHED)
        thread_attach((uintptr_t)birth.start);
    struct thread *thread = probe_begin_attached();
    if (thread) {
        module_of(thread, birth.record.start);
        birth.record.handle = (uint64_t)pthread_self();
        lane_append(&thread->lane, ticks_now(), RECORD_THREAD_BEGIN, &birth.record,
                    WORDS_OF(birth.record));
        probe_end(thread);
    }
    return birth.start(birth.argument);
}

// THREAD is NULL if the creator can record nothing now.
static enum fate fate_of(struct thread *thread, uintptr_t site)
{
    enum thread_state state = this_thread->state;
    bool is_in_mpi = state == THREAD_IN_MPI || state == THREAD_IN_BINDING;
    if (!thread && !is_in_mpi)
        return process_is_traced() ? FATE_IGNORED : FATE_UNSEEN;
    thread_set_state(this_thread, THREAD_PROBING);
    const struct module *module = module_of(this_thread, site);
    thread_set_state(this_thread, state);
    // OpenMP's workers serve the program too, even if a call to MPI was the first to want them.
    if (module->is_support)
        return FATE_UNSEEN;
    bool is_mpis = is_in_mpi || !module_is_shown(module);
    return is_mpis && tracer.settings.of[SETTING_MPI_THREADS].number == MPI_THREADS_HIDE
               ? FATE_IGNORED
               : FATE_TRACED;
}

static bool is_joinable(const pthread_attr_t *attributes)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    return state == PTHREAD_CREATE_JOINABLE;
}

// Filters and pauses hide the call, but never the thread's life.
EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*start)(void *), void *argument)
{
    __typeof__(&pthread_create) create = NEXT(pthread_create);
    struct thread *thread = probe_begin();
    enum fate fate = fate_of(thread, CALLER.site);
    struct birth *birth = fate == FATE_UNSEEN ? NULL : take_birth();
    struct runtime_call call = {REGION_HIDDEN, 0};
    uint64_t sequence = 0;
    if (thread && birth && fate == FATE_TRACED) {
        sequence = __atomic_add_fetch(&last_sequence, 1, __ATOMIC_RELAXED);
        call = runtime_enter_in(thread, REGION(pthread_create), CALLER, false);
        call.entered = call.region ? call.entered : ticks_now();
    }
    if (thread)
        probe_end(thread);
    if (!birth)
        return create(handle, attributes, start, argument);

    *birth = (struct birth){
        start, argument, fate,
        .record = {sequence, .start = (uintptr_t)start, .is_joinable = is_joinable(attributes)}};
    int error = create(handle, attributes, live, birth);
    if (error)
        give_birth_back(birth);
    else if (sequence)
        note_word(call.entered, RECORD_THREAD_CREATE, sequence);
    return runtime_leave(call, error);
}

struct join {
    struct runtime_call call;
    enum libc_function function;
    pthread_t handle;
    void **result;
    clockid_t clock;
    const struct timespec *deadline;
};

static int call_join(void *argument)
{
    const struct join *join = argument;
    void *next = libc_next(join->function);
    if (join->function == LIBC_pthread_clockjoin_np)
        return ((__typeof__(&pthread_clockjoin_np))next)(join->handle, join->result, join->clock,
                                                         join->deadline);
    if (join->function == LIBC_pthread_timedjoin_np)
        return ((__typeof__(&pthread_timedjoin_np))next)(join->handle, join->result,
                                                         join->deadline);
    return ((__typeof__(&pthread_join))next)(join->handle, join->result);
}

static int wait_for_thread(struct join join, struct caller caller)
{
    join.call = runtime_enter(&libc_regions[join.function], caller);
    int error = call_cancellably(call_join, runtime_cancel, &join);
    if (!error)
        note_word(ticks_now(), RECORD_THREAD_JOINED, (uint64_t)join.handle);
    return runtime_leave(join.call, error);
}

EXPORTED int pthread_join(pthread_t handle, void **result)
{
    return wait_for_thread((struct join){.function = LIBC_pthread_join, handle, .result = result},
                           CALLER);
}

EXPORTED int pthread_tryjoin_np(pthread_t handle, void **result)
{
    return wait_for_thread(
        (struct join){.function = LIBC_pthread_tryjoin_np, handle, .result = result}, CALLER);
}

EXPORTED int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *deadline)
{
    return wait_for_thread(
        (struct join){.function = LIBC_pthread_timedjoin_np, handle, result, .deadline = deadline},
        CALLER);
}

EXPORTED int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                                  const struct timespec *deadline)
{
    return wait_for_thread(
        (struct join){.function = LIBC_pthread_clockjoin_np, handle, result, clock, deadline},
        CALLER);
}

EXPORTED int pthread_detach(pthread_t handle)
{
    struct runtime_call call = runtime_enter(REGION(pthread_detach), CALLER);
    // Afterwards the handle may be another thread's.
    note_word(ticks_now(), RECORD_THREAD_DISOWNED, (uint64_t)handle);
    return runtime_leave(call, NEXT(pthread_detach)(handle));
}

EXPORTED int pthread_cancel(pthread_t handle)
{
    struct runtime_call call = runtime_enter(REGION(pthread_cancel), CALLER);
    return runtime_leave(call, NEXT(pthread_cancel)(handle));
}

EXPORTED void pthread_exit(void *result)
{
    runtime_leave(runtime_enter(REGION(pthread_exit), CALLER), 0);
    NEXT(pthread_exit)(result);
    __builtin_unreachable();
}

EXPORTED int pthread_setname_np(pthread_t handle, const char *name)
{
    uint64_t before = ticks_now(), word = handle == pthread_self() ? 0 : (uint64_t)handle;
    int error = NEXT(pthread_setname_np)(handle, name);
    struct thread *thread = error ? NULL : probe_begin_attached();
    if (thread) {
        lane_append_text(&thread->lane, before, RECORD_THREAD_NAME, &word, sizeof word, name);
        probe_end(thread);
    }
    return error;
}
