// Starting, testing, waiting for and freeing requests.
#include "tracer/arena.h"
#include "tracer/facts.h"
#include "tracer/mpi/status.h"

#include <sys/mman.h>

static bool has_generalized_requests;

// Sharing an earlier list is worth the search only for names that are KEPT.
ALWAYS_INLINE void name_requests(struct call *call, uint64_t now, const MPI_Request *requests,
                                 int count, bool kept)
{
    struct journal_lane *lane = &call->thread->lane;
    for (uint32_t left = requests && count > 0 ? (uint32_t)count : 0, words; left; left -= words) {
        words = left < RECORD_WORDS_MAX ? left : RECORD_WORDS_MAX;
        uint64_t *handles = lane_reserve(lane, now, words);
        if (!handles)
            return;
        for (uint32_t i = 0; i < words; i++)
            handles[i] = (word)*requests++;
        if (kept)
            lane_append(lane, now, RECORD_MPI_REQUESTS, handles, words);
        else
            lane_commit(lane, now, RECORD_MPI_REQUESTS, words);
    }
}

// What a call waits for matters only if it never returns, so the names are taken back when it does.
ALWAYS_INLINE void before_wait(struct call *call, const MPI_Request *requests, int count)
{
    uint64_t now = call_enter(call, OPERATION_COMPLETE, NULL, 0);
    call->transient.start = lane_mark(&call->thread->lane);
    name_requests(call, now, requests, count, false);
    call->transient.end = lane_mark(&call->thread->lane).position;
}

// A long list would cost more to name than the one request that the call completes.
static void before_wait_any(struct call *call, const MPI_Request *requests, int count)
{
    before_wait(call, requests, count <= RECORD_WORDS_MAX ? count : 0);
}

ALWAYS_INLINE void after_wait(struct call *call)
{
    struct journal_lane *lane = &call->thread->lane;
    if (lane_can_take_back(lane, call->transient))
        lane_publish(lane, call->transient.start.position);
}

static bool grow_scratch(struct call *call, size_t bytes)
{
    counters_exclude(call->thread, true);
    if (call->scratch.memory)
        munmap(call->scratch.memory, call->scratch.bytes);
    void *memory = arena_map(2 * bytes);
    call->scratch = (struct scratch){memory, memory ? 2 * bytes : 0};
    if (memory)
        memset(memory, 0, 2 * bytes);
    else
        journal_stop(&tracer.journal, "there is no memory for a list of requests");
    counters_exclude(call->thread, false);
    return memory;
}

// MPI overwrites the handles of the requests that it completes, so they are copied first. The
// thread's scratch memory is borrowed whole, because a callback may need some too.
ALWAYS_INLINE void keep_handles(struct call *call, int count, const MPI_Request *requests,
                                word *statuses)
{
    call->handles = NULL;
    call->scratch = call->thread->mpi.scratch;
    call->thread->mpi.scratch = (struct scratch){0};
    size_t bytes = (size_t)count * (sizeof(MPI_Status) + sizeof(word));
    if (count <= 0 || !requests || (bytes > call->scratch.bytes && !grow_scratch(call, bytes)))
        return;
    call->handles = call->scratch.memory;
    if (count <= 4)
        for (int i = 0; i < count; i++)
            call->handles[i] = ((const volatile MPI_Request *)requests)[i];
    else
        memcpy(call->handles, requests, (size_t)count * sizeof(MPI_Request));
    if (!statuses)
        return;
    if ((MPI_Status *)*statuses == MPI_STATUSES_IGNORE)
        *statuses = (word)((word *)call->scratch.memory + count);
    call->status = (MPI_Status *)*statuses;
}

ALWAYS_INLINE void return_scratch(struct call *call)
{
    struct scratch *home = &call->thread->mpi.scratch;
    if (unlikely(home->memory))
        munmap(home->memory, home->bytes);
    *home = call->scratch;
}

static void before_start(struct call *call, int count)
{
    uint64_t now = call_enter(call, OPERATION_START, NULL, 0);
    name_requests(call, now, call->handles, count, true);
}

// Open MPI swaps in a new request for a buffered send whose last message has not yet left.
static void after_start(struct call *call, int count, const MPI_Request *requests)
{
    after_call(call);
    for (int i = 0; call->handles && i < count; i++) {
        uint64_t change[] = {(word)call->handles[i], (word)requests[i]};
        if (unlikely(change[0] != change[1]))
            fact_append(call->thread, RECORD_MPI_REPLACED, change, sizeof change, NULL);
    }
    return_scratch(call);
}

ALWAYS_INLINE void keep_handle(struct call *call, const MPI_Request *request, word *status)
{
    call->own_handle = request ? *request : (MPI_Request)0;
    call_want_status(call, status);
}

ALWAYS_INLINE void complete(struct call *call, uint64_t now, uint32_t kind, MPI_Request handle,
                            const MPI_Status *status, uint64_t flags)
{
    struct mpi_result result = status_result(status);
    result.handle = (word)handle;
    result.size |= flags;
    lane_append(&call->thread->lane, now, kind, &result, WORDS_OF(result));
}

static uint64_t flag_of_error(int error)
{
    if (!error)
        return 0;
    return error_class(error) == MPI_ERR_TRUNCATE ? STATUS_TRUNCATED : STATUS_FAILED;
}

// An error that is not the request's own, such as a bad argument, leaves it as it was.
static bool ended_in_error(const struct call *call, const MPI_Request *after)
{
    return error_class(call->error) == MPI_ERR_TRUNCATE || (after && *after == MPI_REQUEST_NULL);
}

// In these, FOUND is NULL for a call that blocks, and FLAGS are for the status.
ALWAYS_INLINE void after_one(struct call *call, const MPI_Request *request, const int *found,
                             uint64_t flags)
{
    if (!call->error && found && !*found) {
        call_leave_empty(call, false);
        return;
    }
    uint64_t now = probe_stamp(call->thread);
    if (likely(!call->error)) {
        complete(call, now, RECORD_MPI_COMPLETED_LAST, call->own_handle, call->status, flags);
        return;
    }
    if (call->status && ended_in_error(call, request))
        complete(call, now, RECORD_MPI_COMPLETED, call->own_handle, call->status,
                 flags | flag_of_error(call->error));
    call_leave_at(call, now);
}

static void after_any(struct call *call, int count, const MPI_Request *requests, const int *index,
                      const int *found, uint64_t flags)
{
    bool chose = call->handles && index && *index >= 0 && *index < count;
    call->own_handle = chose ? call->handles[*index] : MPI_REQUEST_NULL;
    return_scratch(call);
    // With no active request there is nothing to find, and a test says yes.
    if (!call->error && found && !chose)
        call_leave_empty(call, false);
    else
        after_one(call, chose ? &requests[*index] : NULL, found, flags);
}

static void leave_many_slowly(struct call *call, int completed, const int *indices, uint64_t flags)
{
    bool each_has_error = call->error && error_class(call->error) == MPI_ERR_IN_STATUS;
    uint64_t now = probe_stamp(call->thread);
    for (int i = 0; call->handles && (!call->error || each_has_error) && i < completed; i++) {
        int error = each_has_error ? call->status[i].MPI_ERROR : MPI_SUCCESS;
        if (!error || error_class(error) != MPI_ERR_PENDING)
            complete(call, now, RECORD_MPI_COMPLETED, call->handles[indices ? indices[i] : i],
                     &call->status[i], flags | flag_of_error(error));
    }
    call_leave_at(call, now);
}

// INDICES is NULL where the statuses are in the order of the requests.
ALWAYS_INLINE void leave_many(struct call *call, int completed, const int *indices, uint64_t flags)
{
    const MPI_Request *handles = call->handles;
    if (unlikely(call->error || !handles || completed <= 0)) {
        leave_many_slowly(call, completed, indices, flags);
        return;
    }
    const MPI_Status *statuses = call->status;
    uint64_t now = probe_stamp(call->thread);
    int last = completed - 1;
    for (int i = 0; i < last; i++)
        complete(call, now, RECORD_MPI_COMPLETED, handles[indices ? indices[i] : i], &statuses[i],
                 flags);
    complete(call, now, RECORD_MPI_COMPLETED_LAST, handles[indices ? indices[last] : last],
             &statuses[last], flags);
}

ALWAYS_INLINE void after_all(struct call *call, int count, const int *found, uint64_t flags)
{
    if (!call->error && found && !*found)
        call_leave_empty(call, false);
    else
        leave_many(call, count, NULL, flags);
    return_scratch(call);
}

static void after_some(struct call *call, const int *completed, const int *indices, bool is_poll,
                       uint64_t flags)
{
    if (!call->error && is_poll && *completed <= 0)
        call_leave_empty(call, false);
    else
        leave_many(call, completed ? *completed : 0, indices, flags);
    return_scratch(call);
}

// This is the last chance to learn whether a receive got its message, or was cancelled. Asking
// would run a generalized request's callback, which the program could notice.
static void before_free(struct call *call, const MPI_Request *request)
{
    uint64_t now = call_enter_after_maker(call, OPERATION_COMPLETE, NULL, 0);
    if (!request || !*request || *request == MPI_REQUEST_NULL)
        return;
    MPI_Status status = {0};
    int done = 0;
    if (!__atomic_load_n(&has_generalized_requests, __ATOMIC_RELAXED))
        REAL(MPI_Request_get_status)(*request, &done, &status);
    complete(call, now, RECORD_MPI_COMPLETED, *request, &status,
             STATUS_FREED | (done ? 0 : STATUS_UNKNOWN));
}

static void before_cancel(struct call *call, const MPI_Request *request)
{
    uint64_t now = call_enter_after_maker(call, OPERATION_CANCEL, NULL, 0);
    name_requests(call, now, request, 1, true);
}

static void before_generalized(struct call *call)
{
    __atomic_store_n(&has_generalized_requests, true, __ATOMIC_RELAXED);
    before_call(call);
}

#include "tracer/mpi/request.inc"
