// Parallel regions, barriers and critical sections of GCC's OpenMP runtime.
#include "tracer/threads/gomp.h"

enum { PARALLEL_CONSTRUCT = 1 };

#define AS_NAME(result, name, ...) #name,
static const char *const names[GOMP_FUNCTION_COUNT] = {
    GOMP_FUNCTIONS(AS_NAME) "omp_get_thread_num", "omp_get_num_threads", "omp_get_max_threads",
    "GOMP_cancellation_point", "__kmpc_fork_call"};
_Static_assert((int)GOMP_FUNCTION_COUNT <= (int)LATE_FUNCTIONS_MAX, "too many functions");

static struct late_library library = {names, .count = GOMP_FUNCTION_COUNT};
static PRELOADED_THREAD_LOCAL const struct late_copy *team_runtime;

__attribute__((constructor)) static void find_runtime(void)
{
    late_find_global(&library);
}

const struct late_copy *gomp_runtime(uintptr_t site)
{
    return late_find(&library, site, team_runtime);
}

bool gomp_is_ours(const struct late_copy *runtime)
{
#ifdef HAVE_OMPT
    return !late_holds(runtime, runtime->functions[INDEX_LLVM_FORK]);
#else
    return runtime;
#endif
}

static unsigned ask(const struct late_copy *runtime, enum gomp_function question)
{
    return (unsigned)((int (*)(void))runtime->functions[question])();
}

struct team {
    void *reductions; // the runtime looks for these at the start of the data
    gomp_body *body;
    void *data;
    const struct late_copy *runtime;
    uint64_t fork;
};

static void run_member(void *argument)
{
    const struct team *team = argument;
    const struct late_copy *runtime = team->runtime, *outer = team_runtime;
    uint64_t fork = team->fork;
    team_runtime = runtime;
    openmp_begin_team(fork, ask(runtime, INDEX_THREAD_NUMBER), ask(runtime, INDEX_TEAM_SIZE));
    team->body(team->data);
    // The runtime's own barrier, and the tasks that it runs, would come after we have returned.
    // Once the region is cancelled, a barrier that all members reach would never open.
    bool (*is_cancelled)(int construct) = runtime->functions[INDEX_IS_CANCELLED];
    if (fork && !is_cancelled(PARALLEL_CONSTRUCT)) {
        openmp_enter(OPENMP_IMPLICIT_BARRIER, (uintptr_t)team->body + 1, true);
        GOMP_NEXT(runtime, GOMP_barrier_cancel)();
        openmp_leave(OPENMP_IMPLICIT_BARRIER);
    }
    openmp_end_team(fork);
    team_runtime = outer;
}

// Replaces BODY and DATA with what the runtime is to be given.
static const struct late_copy *fork_team(struct team *team, gomp_body **body, void **data,
                                         unsigned threads)
{
    const struct late_copy *runtime = late_find(&library, (uintptr_t)*body, NULL);
    *team = (struct team){.body = *body, .data = *data, .runtime = runtime};
    if (gomp_is_ours(runtime)) {
        // The body starts at the directive's line, and the call may have been a tail call.
        team->fork =
            openmp_fork((uintptr_t)*body + 1, threads ? threads : ask(runtime, INDEX_MOST_THREADS));
        *body = run_member;
        *data = team;
    }
    return runtime;
}

void GOMP_parallel(TEAM_PARAMETERS, unsigned flags)
{
    struct team team;
    const struct late_copy *runtime = fork_team(&team, &body, &data, threads);
    GOMP_NEXT(runtime, GOMP_parallel)(body, data, threads, flags);
    openmp_join(team.fork);
}

unsigned GOMP_parallel_reductions(TEAM_PARAMETERS, unsigned flags)
{
    struct team team;
    const struct late_copy *runtime = fork_team(&team, &body, &data, threads);
    team.reductions = *(void **)team.data;
    unsigned size = GOMP_NEXT(runtime, GOMP_parallel_reductions)(body, data, threads, flags);
    openmp_join(team.fork);
    return size;
}

void GOMP_parallel_sections(TEAM_PARAMETERS, unsigned count, unsigned flags)
{
    struct team team;
    const struct late_copy *runtime = fork_team(&team, &body, &data, threads);
    GOMP_NEXT(runtime, GOMP_parallel_sections)(body, data, threads, count, flags);
    openmp_join(team.fork);
}

static void run_loop(enum gomp_function function, LOOP_PARAMETERS, long chunk, unsigned flags)
{
    struct team team;
    __typeof__(&GOMP_parallel_loop_static) next =
        fork_team(&team, &body, &data, threads)->functions[function];
    next(body, data, threads, start, end, step, chunk, flags);
    openmp_join(team.fork);
}

static void run_scheduled_loop(enum gomp_function function, LOOP_PARAMETERS, unsigned flags)
{
    struct team team;
    __typeof__(&GOMP_parallel_loop_runtime) next =
        fork_team(&team, &body, &data, threads)->functions[function];
    next(body, data, threads, start, end, step, flags);
    openmp_join(team.fork);
}

void GOMP_parallel_loop_static(LOOP_PARAMETERS, long chunk, unsigned flags)
{
    run_loop(INDEX_GOMP_parallel_loop_static, body, data, threads, start, end, step, chunk, flags);
}

void GOMP_parallel_loop_dynamic(LOOP_PARAMETERS, long chunk, unsigned flags)
{
    run_loop(INDEX_GOMP_parallel_loop_dynamic, body, data, threads, start, end, step, chunk, flags);
}

void GOMP_parallel_loop_guided(LOOP_PARAMETERS, long chunk, unsigned flags)
{
    run_loop(INDEX_GOMP_parallel_loop_guided, body, data, threads, start, end, step, chunk, flags);
}

void GOMP_parallel_loop_nonmonotonic_dynamic(LOOP_PARAMETERS, long chunk, unsigned flags)
{
    run_loop(INDEX_GOMP_parallel_loop_nonmonotonic_dynamic, body, data, threads, start, end, step,
             chunk, flags);
}

void GOMP_parallel_loop_nonmonotonic_guided(LOOP_PARAMETERS, long chunk, unsigned flags)
{
    run_loop(INDEX_GOMP_parallel_loop_nonmonotonic_guided, body, data, threads, start, end, step,
             chunk, flags);
}

void GOMP_parallel_loop_runtime(LOOP_PARAMETERS, unsigned flags)
{
    run_scheduled_loop(INDEX_GOMP_parallel_loop_runtime, body, data, threads, start, end, step,
                       flags);
}

void GOMP_parallel_loop_nonmonotonic_runtime(LOOP_PARAMETERS, unsigned flags)
{
    run_scheduled_loop(INDEX_GOMP_parallel_loop_nonmonotonic_runtime, body, data, threads, start,
                       end, step, flags);
}

void GOMP_parallel_loop_maybe_nonmonotonic_runtime(LOOP_PARAMETERS, unsigned flags)
{
    run_scheduled_loop(INDEX_GOMP_parallel_loop_maybe_nonmonotonic_runtime, body, data, threads,
                       start, end, step, flags);
}

// Calls a function that takes NAME or nothing. The result means something if it has one.
static bool wait_in(enum gomp_function function, enum openmp_region region, void **name,
                    struct caller caller)
{
    const struct late_copy *runtime = gomp_runtime(caller.site);
    openmp_enter(region, caller.site, gomp_is_ours(runtime));
    bool is_cancelled = ((bool (*)(void **))runtime->functions[function])(name);
    openmp_leave(region);
    return is_cancelled;
}

void GOMP_barrier(void)
{
    wait_in(INDEX_GOMP_barrier, OPENMP_BARRIER, NULL, CALLER);
}

bool GOMP_barrier_cancel(void)
{
    return wait_in(INDEX_GOMP_barrier_cancel, OPENMP_BARRIER, NULL, CALLER);
}

void GOMP_loop_end(void)
{
    wait_in(INDEX_GOMP_loop_end, OPENMP_IMPLICIT_BARRIER, NULL, CALLER);
}

bool GOMP_loop_end_cancel(void)
{
    return wait_in(INDEX_GOMP_loop_end_cancel, OPENMP_IMPLICIT_BARRIER, NULL, CALLER);
}

void GOMP_sections_end(void)
{
    wait_in(INDEX_GOMP_sections_end, OPENMP_IMPLICIT_BARRIER, NULL, CALLER);
}

bool GOMP_sections_end_cancel(void)
{
    return wait_in(INDEX_GOMP_sections_end_cancel, OPENMP_IMPLICIT_BARRIER, NULL, CALLER);
}

void GOMP_taskwait(void)
{
    wait_in(INDEX_GOMP_taskwait, OPENMP_TASKWAIT, NULL, CALLER);
}

void GOMP_taskwait_depend(void **depend)
{
    wait_in(INDEX_GOMP_taskwait_depend, OPENMP_TASKWAIT, depend, CALLER);
}

void GOMP_taskgroup_end(void)
{
    wait_in(INDEX_GOMP_taskgroup_end, OPENMP_TASKGROUP, NULL, CALLER);
}

// Each copy of the runtime has one lock for the critical sections that have no name.
static uintptr_t lock_of(const struct late_copy *runtime, enum openmp_region region, void **name)
{
    return region != OPENMP_CRITICAL ? 0 : name ? (uintptr_t)name : (uintptr_t)runtime;
}

static void begin_exclusion(enum gomp_function function, enum openmp_region region, void **name,
                            struct caller caller)
{
    const struct late_copy *runtime = gomp_runtime(caller.site);
    bool is_ours = gomp_is_ours(runtime);
    if (is_ours)
        openmp_enter(region, caller.site, true);
    ((void (*)(void **))runtime->functions[function])(name);
    if (is_ours)
        openmp_begin_block(region, lock_of(runtime, region, name));
}

static void end_exclusion(enum gomp_function function, enum openmp_region region, void **name,
                          struct caller caller)
{
    const struct late_copy *runtime = gomp_runtime(caller.site);
    bool is_ours = gomp_is_ours(runtime);
    if (is_ours)
        openmp_end_block(region, lock_of(runtime, region, name));
    ((void (*)(void **))runtime->functions[function])(name);
    if (is_ours)
        openmp_leave(region);
}

void GOMP_critical_start(void)
{
    begin_exclusion(INDEX_GOMP_critical_start, OPENMP_CRITICAL, NULL, CALLER);
}

void GOMP_critical_end(void)
{
    end_exclusion(INDEX_GOMP_critical_end, OPENMP_CRITICAL, NULL, CALLER);
}

void GOMP_critical_name_start(void **name)
{
    begin_exclusion(INDEX_GOMP_critical_name_start, OPENMP_CRITICAL, name, CALLER);
}

void GOMP_critical_name_end(void **name)
{
    end_exclusion(INDEX_GOMP_critical_name_end, OPENMP_CRITICAL, name, CALLER);
}

void GOMP_ordered_start(void)
{
    begin_exclusion(INDEX_GOMP_ordered_start, OPENMP_ORDERED, NULL, CALLER);
}

void GOMP_ordered_end(void)
{
    end_exclusion(INDEX_GOMP_ordered_end, OPENMP_ORDERED, NULL, CALLER);
}
