#include "tracer/mpi/fortran.h"

void *fortran_begin(struct fortran_call *call, struct fortran_entry *entry, struct origin origin)
{
    void *real = library_cached(&entry->real, library_function, entry->name);
    struct mpi_function *function = entry->function;
    struct thread *thread =
        likely(this_thread->state == THREAD_READY) ? this_thread : call_admit(origin);
    bool is_hooked = function->flags & FUNCTION_HOOKED;
    call->is_recorded = thread && !is_hooked && plain_begin(&call->call, function, origin);
    call->thread = call->is_recorded ? NULL : thread;
    if (call->thread) {
        call_open(&call->call, thread, thread->state, REGION_HIDDEN, origin);
        thread->mpi.bound_function = is_hooked ? &mpi_functions[function->base] : NULL;
        thread->mpi.bound_site = origin.site;
        thread_set_state(thread, THREAD_IN_BINDING);
    }
    return real;
}

void fortran_end(struct fortran_call *call, const struct fortran_entry *entry)
{
    if (call->is_recorded)
        plain_end(&call->call, MPI_SUCCESS);
    if (!call->thread)
        return;
    // The binding answered by itself, as for a wait on no requests.
    struct call shortcut;
    if (unlikely(call->thread->mpi.bound_function) &&
        plain_begin(&shortcut, entry->function, (struct origin){0}))
        plain_end(&shortcut, MPI_SUCCESS);
    call_end(&call->call);
}

#include "tracer/mpi/fortran.inc"
