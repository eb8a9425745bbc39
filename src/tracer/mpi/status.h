// Statuses. The program may ignore one, but the trace needs what it says.
#pragma once

#include "tracer/mpi/call.h"

// ARGUMENT is the wrapper's own, and is pointed at a status of ours if need be.
ALWAYS_INLINE void call_want_status(struct call *call, word *argument)
{
    if ((MPI_Status *)*argument == MPI_STATUS_IGNORE) {
        call->own_status = (MPI_Status){0};
        *argument = (word)&call->own_status;
    }
    call->status = (MPI_Status *)*argument;
}

// The hidden fields are part of each MPI's binary interface, and far cheaper than two more calls.
ALWAYS_INLINE struct mpi_result status_result(const MPI_Status *status)
{
#ifdef OPEN_MPI
    uint64_t bytes = status->_ucount;
    bool cancelled = status->_cancelled;
#else
    uint64_t high = (unsigned)status->count_hi_and_cancelled;
    uint64_t bytes = high >> 1 << 32 | (unsigned)status->count_lo;
    bool cancelled = high & 1;
#endif
    struct mpi_result result = {.size =
                                    (bytes & STATUS_BYTES) | (cancelled ? STATUS_CANCELLED : 0)};
    // MPI has just stored these one by one, so they must not be loaded as one word.
    const volatile MPI_Status *fresh = status;
    payload_set_pair(&result.source, (uint32_t)fresh->MPI_SOURCE, (uint32_t)fresh->MPI_TAG);
    return result;
}

static inline int error_class(int error)
{
    int class = MPI_ERR_OTHER;
    REAL(MPI_Error_class)(error, &class);
    return class;
}

// The hook of a call that gives a status if it blocks, and a request if not.
static inline void after_status(struct call *call)
{
    // A receive that fails because its buffer is too small has still taken the message.
    if (call->head.form != FORM_BLOCKING ||
        unlikely(call->error && error_class(call->error) != MPI_ERR_TRUNCATE)) {
        after_call(call);
        return;
    }
    struct mpi_result result = status_result(call->status);
    result.size = (result.size & STATUS_BYTES) | (call->error ? STATUS_TRUNCATED : 0);
    call_leave(call, result, WORDS_OF(result));
}
