// The tasks of GCC's OpenMP runtime. It copies a task's data, and we put a label in front of them.
#include "tracer/threads/gomp.h"

#include <alloca.h>

enum { TASK_IS_DETACHED = 1 << 13 };

struct label {
    // The runtime takes these for the start of the data. It writes a detached task's event or a
    // loop's two bounds there, and reads a loop's reductions from the third.
    uintptr_t words[3];
    size_t words_written;
    size_t data_at;
    gomp_body *body;
    gomp_copier *copier;
    void *original;
    uint64_t task;
};

// What the runtime is given in place of the compiler's arguments.
struct parcel {
    gomp_copier *copier;
    size_t bytes, alignment, data_at;
};

static void run_task(void *argument)
{
    struct label *label = argument;
    char *data = (char *)label + label->data_at;
    memcpy(data, label->words, label->words_written * sizeof *label->words);
    bool is_recorded = openmp_begin_task(label->task, (uintptr_t)label->body + 1);
    label->body(data);
    if (is_recorded)
        openmp_end_task(label->task, true);
}

static void copy_task(void *to, void *from)
{
    struct label *copy = memcpy(to, from, sizeof(struct label));
    // The copier decides where a detached task's event goes.
    if (copy->words_written == 1) {
        memcpy(copy->original, copy->words, sizeof *copy->words);
        copy->words_written = 0;
    }
    copy->copier((char *)copy + copy->data_at, copy->original);
}

static struct parcel measure(gomp_copier *copier, long bytes, long alignment)
{
    size_t strictest =
        (size_t)alignment > _Alignof(struct label) ? (size_t)alignment : _Alignof(struct label);
    size_t data_at = (sizeof(struct label) + strictest - 1) / strictest * strictest;
    // Without a copier the runtime runs many tasks from one copy, and we must not make it stop.
    return (struct parcel){copier ? copy_task : NULL, data_at + (size_t)bytes, strictest, data_at};
}

static size_t room_for(struct parcel parcel)
{
    return (parcel.copier ? sizeof(struct label) : parcel.bytes) + parcel.alignment;
}

static struct label *pack(void *room, struct parcel parcel, struct label label)
{
    uintptr_t start = ((uintptr_t)room + parcel.alignment - 1) & ~(parcel.alignment - 1);
    label.data_at = parcel.data_at;
    if (!parcel.copier && label.original)
        memcpy((char *)start + parcel.data_at, label.original, parcel.bytes - parcel.data_at);
    return memcpy((void *)start, &label, sizeof label);
}

void GOMP_task(TASK_PARAMETERS, bool deferrable, unsigned flags, void **depend, int priority,
               void *event)
{
    const struct late_copy *runtime = gomp_runtime((uintptr_t)body);
    __typeof__(&GOMP_task) next = GOMP_NEXT(runtime, GOMP_task);
    uint64_t task = gomp_is_ours(runtime) ? openmp_create_task((uintptr_t)body + 1) : 0;
    if (!task) {
        next(body, data, copier, bytes, alignment, deferrable, flags, depend, priority, event);
        return;
    }
    struct parcel parcel = measure(copier, bytes, alignment);
    struct label label = {.words_written = data && flags & TASK_IS_DETACHED,
                          .body = body,
                          .copier = copier,
                          .original = data,
                          .task = task};
    void *room = alloca(room_for(parcel));
    next(run_task, pack(room, parcel, label), parcel.copier, (long)parcel.bytes,
         (long)parcel.alignment, deferrable, flags, depend, priority, event);
}

// Both kinds of loop pass their bounds alike. The runtime makes the tasks, so they have no ids.
static void run_taskloop(enum gomp_function function, TASKLOOP_PARAMETERS, long start, long end,
                         long step)
{
    enum { LOOP_HAS_REDUCTIONS = 1 << 12 };
    const struct late_copy *runtime = gomp_runtime((uintptr_t)body);
    __typeof__(&GOMP_taskloop) next = runtime->functions[function];
    if (!gomp_is_ours(runtime) || !openmp_wants_tasks()) {
        next(body, data, copier, bytes, alignment, flags, tasks, priority, start, end, step);
        return;
    }
    struct parcel parcel = measure(copier, bytes, alignment);
    struct label label = {.words_written = 2, .body = body, .copier = copier, .original = data};
    if (flags & LOOP_HAS_REDUCTIONS)
        label.words[2] = ((uintptr_t *)data)[2];
    void *room = alloca(room_for(parcel));
    openmp_enter(OPENMP_TASKLOOP, (uintptr_t)body + 1, true);
    next(run_task, pack(room, parcel, label), parcel.copier, (long)parcel.bytes,
         (long)parcel.alignment, flags, tasks, priority, start, end, step);
    openmp_leave(OPENMP_TASKLOOP);
}

void GOMP_taskloop(TASKLOOP_PARAMETERS, long start, long end, long step)
{
    run_taskloop(INDEX_GOMP_taskloop, body, data, copier, bytes, alignment, flags, tasks, priority,
                 start, end, step);
}

void GOMP_taskloop_ull(TASKLOOP_PARAMETERS, unsigned long long start, unsigned long long end,
                       unsigned long long step)
{
    run_taskloop(INDEX_GOMP_taskloop_ull, body, data, copier, bytes, alignment, flags, tasks,
                 priority, (long)start, (long)end, (long)step);
}
