#include "tracer/mpi/call.h"

#include "tracer/facts.h"
#include "tracer/filter.h"

// An error handler left the outer call by longjmp or an exception.
static void abandon_outer_call(struct thread *thread)
{
    bool had_entered = thread->state == THREAD_IN_MPI;
    thread_set_state(thread, THREAD_PROBING);
    if (had_entered)
        lane_append(&thread->lane, probe_stamp(thread), RECORD_FAILED, NULL, 0);
    thread_set_state(thread, THREAD_READY);
}

struct thread *call_admit(struct origin origin)
{
    struct thread *thread = this_thread;
    enum thread_state state = thread->state;
    if (state == THREAD_UNATTACHED)
        return thread_attach(0);
    if (state != THREAD_IN_MPI && state != THREAD_IN_BINDING)
        return state == THREAD_READY ? thread : NULL;
    // Within MPI, only the program's callbacks make calls of the program's.
    thread_set_state(thread, THREAD_PROBING);
    bool is_runtime = module_find(thread, origin.site)->is_runtime;
    thread_set_state(thread, state);
    if (is_runtime)
        return NULL;
    if (origin.frame >= thread->mpi.frame)
        abandon_outer_call(thread);
    return thread;
}

static bool is_family_left_out(const char *family)
{
    // These say what the handles in the other families' calls stand for.
    static const char *const needed[] = {"request", "comm", "datatype", "environment"};
    for (size_t i = 0; i < LENGTH_OF(needed); i++)
        if (strcmp(family, needed[i]) == 0)
            return false;
    for (size_t i = 0; i < mpi_function_count; i++)
        if (strcmp(mpi_functions[i].region.family, family) == 0 &&
            filter_keeps(&mpi_functions[i].region))
            return false;
    return true;
}

// Another tool that wraps this function makes its PMPI calls on MPI's behalf.
static void hide_other_tool(struct thread *thread, const struct mpi_function *function)
{
    if (function->real[NAME_MPI] != function->real[NAME_PMPI])
        ((struct module *)module_find(thread, (uintptr_t)function->real[NAME_MPI]))->is_runtime =
            true;
}

static uint32_t define(struct thread *thread, struct mpi_function *function)
{
    struct region *region = &function->region;
    if (__atomic_load_n(&region->id, __ATOMIC_ACQUIRE) ||
        __atomic_load_n(&region->filtered_out, __ATOMIC_RELAXED))
        return region_id(thread, region);
    counters_exclude(thread, true);
    hide_other_tool(thread, function);
    if (!filter_keeps(region))
        function->family_left_out = is_family_left_out(region->family);
    uint32_t id = region_define(thread, region);
    counters_exclude(thread, false);
    return id;
}

// A filter that leaves out one function only hides it, or its messages would lose their halves.
static bool must_record(const struct mpi_function *function, bool is_the_programs)
{
    if (function->family_left_out)
        return false;
    if (function->flags & FUNCTION_ESSENTIAL)
        return true;
    return is_the_programs && !process_halt() &&
           (function->flags & FUNCTION_HOOKED || !function->region.filtered_out);
}

static void bind_once(struct mpi_function *function)
{
    if (likely(__atomic_load_n(&function->bound, __ATOMIC_ACQUIRE)))
        return;
    struct thread *thread = this_thread->state == THREAD_READY ? probe_begin() : NULL;
    if (thread)
        counters_exclude(thread, true);
    library_bind(function);
    if (thread) {
        counters_exclude(thread, false);
        probe_end(thread);
    }
}

NEVER_INLINE bool begin_checked(struct call *call, struct mpi_function *function,
                                struct origin origin, bool is_the_programs)
{
    bind_once(function);
    struct thread *thread = this_thread;
    if (thread->state != THREAD_IN_BINDING)
        thread = call_admit(origin);
    else if (!is_the_programs && !(function->flags & FUNCTION_ESSENTIAL))
        return false;
    if (!thread || !function->bound || process_halt() & HALT_STOPPED)
        return false;
    enum thread_state state = thread->state;
    thread_set_state(thread, THREAD_PROBING);
    bool is_ours = library_is_ours();
    uint32_t region = is_ours && is_the_programs ? define(thread, function) : REGION_HIDDEN;
    if (!is_ours || !must_record(function, is_the_programs)) {
        thread_set_state(thread, state);
        return false;
    }
    module_note(thread, origin.site);
    call_open(call, thread, state, process_halt() ? REGION_HIDDEN : region, origin);
    return true;
}

bool call_begin_slowly(struct call *call, struct mpi_function *function, struct origin origin)
{
    struct thread *thread = this_thread;
    bool in_binding = thread->state == THREAD_IN_BINDING;
    // A binding makes calls of its own, such as one that makes a type for an array section.
    if (!in_binding || thread->mpi.bound_function != &mpi_functions[function->base])
        return begin_checked(call, function, origin, !in_binding);
    origin.site = thread->mpi.bound_site;
    thread->mpi.bound_function = NULL;
    uint32_t region = call_region(thread, function, origin);
    if (!region)
        return begin_checked(call, function, origin, true);
    thread_set_state(thread, THREAD_PROBING);
    call_open(call, thread, THREAD_IN_BINDING, region, origin);
    return true;
}

static void leave_failed(struct call *call, uint64_t now, const struct mpi_result *result)
{
    struct {
        int64_t error;
        struct mpi_result result;
    } failure = {.error = call->error};
    if (result)
        failure.result = *result;
    lane_append(&call->thread->lane, now, RECORD_FAILED, &failure, result ? WORDS_OF(failure) : 1);
}

void call_leave_at(struct call *call, uint64_t now)
{
    if (unlikely(call->error))
        leave_failed(call, now, NULL);
    else
        lane_append(&call->thread->lane, now, RECORD_LEAVE, NULL, 0);
}

void call_leave_specially(struct call *call, const struct mpi_result *result)
{
    if (call->error) {
        leave_failed(call, probe_stamp(call->thread), result);
        return;
    }
    if (result)
        call->persistent.result = *result;
    call->persistent.result.handle = (word)*call->request;
    fact_append(call->thread, RECORD_MPI_PERSISTENT, &call->persistent, sizeof call->persistent,
                NULL);
    probe_leave(call->thread, NULL, 0);
}

void before_call(struct call *call)
{
    call_enter(call, OPERATION_NONE, NULL, 0);
}

void after_call(struct call *call)
{
    call_leave(call, (struct mpi_result){0}, 0);
}

void before_poll(struct call *call, uint32_t operation)
{
    struct journal_lane *lane = &call->thread->lane;
    call->poll.enter.start = lane_mark(lane);
    call->poll.entered = call_enter(call, operation, NULL, 0);
    call->poll.enter.end = lane_mark(lane).position;
}

void call_leave_empty(struct call *call, bool bystander)
{
    call->poll.head = (struct call_head){.region = call->head.region, .site = call->head.site};
    poll_leave_empty(call->thread, &call->poll, bystander);
}

void after_poll(struct call *call, const int *found)
{
    if (*found)
        after_call(call);
    else
        call_leave_empty(call, false);
}

bool plain_begin(struct call *call, struct mpi_function *function, struct origin origin)
{
    if (!call_begin(call, function, origin))
        return false;
    call_set_form(call, FORM_BLOCKING, NULL);
    call_enter(call, OPERATION_NONE, NULL, 0);
    call_proceed(call);
    return true;
}

void plain_end(struct call *call, int error)
{
    call_returned(call, error);
    call_leave_at(call, probe_stamp(call->thread));
    call_end(call);
}
