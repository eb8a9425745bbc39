// One MPI call in progress. Its wrapper runs
//
//     call_begin, a "before" hook, the real function, call_returned, an "after" hook, call_end
//
// where the first hook ends in call_enter and the second in call_leave. Hooks call MPI through
// REAL.
#pragma once

#include "common/mpi_records.h"
#include "tracer/modules.h"
#include "tracer/mpi/library.h"
#include "tracer/probe.h"

struct call {
    struct thread *thread;
    struct call_head head;
    enum thread_state outer_state;
    int error;
    uintptr_t outer_frame;
    const MPI_Request *request; // where a call that is not blocking puts it
    MPI_Status *status;         // the program's, or else one of ours
    MPI_Status own_status;
    MPI_Request *handles; // as they were before the call
    MPI_Request own_handle;
    struct scratch scratch;
    struct poll poll;
    struct lane_stretch transient;
    struct mpi_persistent_fact persistent;
};

struct origin {
    uintptr_t site;  // the return address
    uintptr_t frame; // the stack pointer at the call
};
#define ORIGIN                                                                                     \
    ((struct origin){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

// The calling thread, unchanged, if a call from there is the program's own. Otherwise NULL.
struct thread *call_admit(struct origin origin);
bool call_begin_slowly(struct call *call, struct mpi_function *function, struct origin origin);

ALWAYS_INLINE void call_open(struct call *call, struct thread *thread, enum thread_state state,
                             uint32_t region, struct origin origin)
{
    call->thread = thread;
    call->head.region = region;
    call->head.site = origin.site;
    call->outer_state = state;
    call->outer_frame = thread->mpi.frame;
    thread->mpi.frame = origin.frame;
}

// The function's region if the call can be recorded with no more ado, and else 0.
ALWAYS_INLINE uint32_t call_region(const struct thread *thread, const struct mpi_function *function,
                                   struct origin origin)
{
    return unlikely(process_halt()) || unlikely(!module_holds(thread->module, origin.site))
               ? REGION_HIDDEN
               : __atomic_load_n(&function->region.id, __ATOMIC_ACQUIRE);
}

// False if the call is to pass through unrecorded. Either way, function->real is then set.
ALWAYS_INLINE bool call_begin(struct call *call, struct mpi_function *function,
                              struct origin origin)
{
    struct thread *thread = this_thread;
    uint32_t region =
        likely(thread->state == THREAD_READY) ? call_region(thread, function, origin) : 0;
    if (unlikely(!region))
        return call_begin_slowly(call, function, origin);
    thread_set_state(thread, THREAD_PROBING);
    call_open(call, thread, THREAD_READY, region, origin);
    return true;
}

ALWAYS_INLINE void call_set_form(struct call *call, enum mpi_form form, const MPI_Request *request)
{
    call->head.form = (uint16_t)form;
    call->request = request;
}

// Writes the ENTER, and returns its time. More records may follow until call_proceed.
ALWAYS_INLINE uint64_t call_enter(struct call *call, uint32_t operation, const void *arguments,
                                  uint32_t words)
{
    struct call_head head = {.site = call->head.site};
    payload_set_pair(&head.region, call->head.region, operation | (uint32_t)call->head.form << 16);
    uint64_t record[WORDS_OF(head) + CALL_ARGUMENT_WORDS_MAX];
    memcpy(record, &head, sizeof head);
#pragma GCC unroll 8
    for (uint32_t i = 0; i < words; i++)
        record[WORDS_OF(head) + i] = payload_word(arguments, i);
    if (unlikely(call->head.form == FORM_PERSISTENT)) {
        call->persistent = (struct mpi_persistent_fact){.head = head};
        for (uint32_t i = 0; i < words; i++)
            call->persistent.arguments[i] = payload_word(arguments, i);
    }
    return probe_enter(call->thread, record, WORDS_OF(head) + words);
}

// For a call whose ENTER acts on a request or a message that another thread may just have made.
ALWAYS_INLINE uint64_t call_enter_after_maker(struct call *call, uint32_t operation,
                                              const void *arguments, uint32_t words)
{
    clock_fence();
    return call_enter(call, operation, arguments, words);
}

ALWAYS_INLINE struct mpi_transfer transfer_of(word object, int peer, int tag, MPI_Count count,
                                              MPI_Datatype type)
{
    struct mpi_transfer transfer = {.object = object, .count = count, .type = (word)type};
    payload_set_pair(&transfer.peer, (uint32_t)peer, (uint32_t)tag);
    return transfer;
}

ALWAYS_INLINE void call_proceed(struct call *call)
{
    thread_set_state(call->thread, THREAD_IN_MPI);
}

ALWAYS_INLINE void call_returned(struct call *call, int error)
{
    thread_set_state(call->thread, THREAD_PROBING);
    call->error = error;
}

ALWAYS_INLINE void call_end(struct call *call)
{
    call->thread->mpi.frame = call->outer_frame;
    thread_set_state(call->thread, call->outer_state);
}

// For a call that has already appended its results at NOW, which probe_stamp gave.
void call_leave_at(struct call *call, uint64_t now);
// For a call that failed, or that made a persistent request. RESULT may be NULL.
void call_leave_specially(struct call *call, const struct mpi_result *result);

// Writes the LEAVE, with the first WORDS of RESULT and the request that the call made.
ALWAYS_INLINE void call_leave(struct call *call, struct mpi_result result, uint32_t words)
{
    if (unlikely(call->error || call->head.form == FORM_PERSISTENT)) {
        struct mpi_result copy = result;
        call_leave_specially(call, words ? &copy : NULL);
    } else if (call->head.form == FORM_IMMEDIATE) {
        result.handle = (word)*call->request;
        probe_leave(call->thread, &result, words ? words : 1);
    } else {
        probe_leave(call->thread, &result, words);
    }
}

// The hooks of a call whose arguments, or results, do not matter.
void before_call(struct call *call);
void after_call(struct call *call);

// The same for a call that may find nothing, and then be folded with others.
void before_poll(struct call *call, uint32_t operation);
void after_poll(struct call *call, const int *found);
void call_leave_empty(struct call *call, bool bystander);

// All of the above, for a function with no hooks.
bool plain_begin(struct call *call, struct mpi_function *function, struct origin origin);
void plain_end(struct call *call, int error);
