// LLVM's OpenMP runtime reports its events through the standard's interface for tools.
#include "tracer/threads/openmp.h"

#ifdef HAVE_OMPT
#include "common/array.h"
#include "tracer/facts.h"

#include <omp-tools.h>
#include <stdlib.h>

// An implicit task's data holds its fork's id, and an explicit task's its own id and these.
#define TASK_IS_EXPLICIT (UINT64_C(1) << 63)
#define TASK_IS_RUNNING (UINT64_C(1) << 62)
#define TASK_IS_RECORDED (UINT64_C(1) << 61)
#define TASK_IS_UNTIED (UINT64_C(1) << 60)

static uint64_t id_of(const ompt_data_t *task)
{
    return task->value & (TASK_IS_UNTIED - 1);
}

// The task that the thread is in, if that is untied and recorded.
static PRELOADED_THREAD_LOCAL uint64_t untied_task;

static uint64_t id_if_untied(const ompt_data_t *task)
{
    return task && task->value & TASK_IS_UNTIED && task->value & TASK_IS_RECORDED ? id_of(task) : 0;
}

// The end of an untied task is reported on the last thread to let go of a part of it. If another
// ran the last part, it learns of the end only by finding itself in some other task.
static void find_thread_in(const ompt_data_t *task)
{
    uint64_t id = id_if_untied(task);
    if (untied_task && untied_task != id)
        openmp_end_task(untied_task, true);
    untied_task = id;
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned threads, int flags, const void *site)
{
    (void)frame;
    find_thread_in(task);
    untied_task = 0;
    parallel->value = flags & ompt_parallel_league ? 0 : openmp_fork((uintptr_t)site, threads);
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *site)
{
    (void)flags, (void)site;
    openmp_join(parallel->value);
    untied_task = id_if_untied(task);
}

// Workers learn that a region has ended only when the next one wakes them. The join ends theirs.
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned member, int flags)
{
    if (flags & ompt_task_initial)
        return;
    if (endpoint == ompt_scope_begin)
        openmp_begin_team(task->value = parallel->value, member, size);
    else if (member == 0)
        openmp_end_team(task->value);
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *site)
{
    (void)parallel;
    enum openmp_region region = kind == ompt_sync_region_barrier_explicit ? OPENMP_BARRIER
                                : kind == ompt_sync_region_taskwait       ? OPENMP_TASKWAIT
                                : kind == ompt_sync_region_taskgroup      ? OPENMP_TASKGROUP
                                                                          : OPENMP_IMPLICIT_BARRIER;
    find_thread_in(task);
    if (endpoint == ompt_scope_begin)
        openmp_enter(region, (uintptr_t)site,
                     region != OPENMP_IMPLICIT_BARRIER || (task && task->value));
    else
        openmp_leave(region);
}

// The lock routines have probes of their own.
static bool is_construct(ompt_mutex_t kind, enum openmp_region *region)
{
    *region = kind == ompt_mutex_critical ? OPENMP_CRITICAL : OPENMP_ORDERED;
    return kind == ompt_mutex_critical || kind == ompt_mutex_ordered;
}

static void on_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                       ompt_wait_id_t lock, const void *site)
{
    (void)hint, (void)implementation, (void)lock;
    enum openmp_region region;
    if (is_construct(kind, &region))
        openmp_enter(region, (uintptr_t)site, true);
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    (void)site;
    enum openmp_region region;
    if (is_construct(kind, &region))
        openmp_begin_block(region, region == OPENMP_CRITICAL ? lock : 0);
}

static void on_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    (void)site;
    enum openmp_region region;
    if (!is_construct(kind, &region))
        return;
    openmp_end_block(region, region == OPENMP_CRITICAL ? lock : 0);
    openmp_leave(region);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *site)
{
    (void)parent, (void)frame, (void)has_dependences;
    if (flags & ompt_task_explicit)
        task->value = TASK_IS_EXPLICIT | (flags & ompt_task_untied ? TASK_IS_UNTIED : 0) |
                      openmp_create_task((uintptr_t)site);
}

// A switch either starts a task, or goes back from an untied one that will go on later.
static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    bool is_switch = status == ompt_task_switch || status == ompt_task_yield;
    bool is_over =
        status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach;
    if (is_switch && next && next->value & TASK_IS_EXPLICIT && !(next->value & TASK_IS_RUNNING)) {
        // They are the same where a task's next part is run at once.
        if (prior != next)
            find_thread_in(prior);
        bool is_recorded = id_of(next) && openmp_begin_task(id_of(next), 0);
        next->value |= TASK_IS_RUNNING | (is_recorded ? TASK_IS_RECORDED : 0);
        untied_task = id_if_untied(next);
    } else if ((is_switch || is_over) && prior->value & TASK_IS_EXPLICIT) {
        if (untied_task != id_if_untied(next))
            find_thread_in(prior);
        if (prior->value & TASK_IS_RECORDED)
            openmp_end_task(id_of(prior), is_over);
        prior->value &= ~(TASK_IS_RUNNING | TASK_IS_RECORDED);
        untied_task = id_if_untied(next);
    }
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *tool)
{
    (void)device, (void)tool;
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_wait},
        {ompt_callback_mutex_acquire, (ompt_callback_t)on_acquire},
        {ompt_callback_mutex_acquired, (ompt_callback_t)on_acquired},
        {ompt_callback_mutex_released, (ompt_callback_t)on_released},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
    };
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    for (size_t i = 0; i < LENGTH_OF(callbacks); i++)
        set(callbacks[i].event, callbacks[i].callback);
    return true;
}

static void finalize(ompt_data_t *tool)
{
    (void)tool;
}

EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    const char *other = getenv("OMP_TOOL_LIBRARIES");
    struct thread *thread = probe_begin();
    if (thread && other && *other)
        diagnose("OpenMP is not traced, because its runtime takes one tool and OMP_TOOL_LIBRARIES "
                 "names another");
    if (thread)
        probe_end(thread);
    return process_is_traced() && !(other && *other) ? &tool : NULL;
}
#endif
