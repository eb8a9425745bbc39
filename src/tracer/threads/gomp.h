// GCC's OpenMP runtime has no interface for tools, so we stand in for the functions that the
// compiler calls.
#pragma once

#include "tracer/threads/late.h"
#include "tracer/threads/openmp.h"

typedef void gomp_body(void *data);
typedef void gomp_copier(void *to, void *from);

#define TEAM_PARAMETERS gomp_body *body, void *data, unsigned threads
#define LOOP_PARAMETERS TEAM_PARAMETERS, long start, long end, long step
#define TASK_PARAMETERS gomp_body *body, void *data, gomp_copier *copier, long bytes, long alignment
#define TASKLOOP_PARAMETERS TASK_PARAMETERS, unsigned flags, unsigned long tasks, int priority

// The result, the name and the parameters.
#define GOMP_FUNCTIONS(X)                                                                          \
    X(void, GOMP_parallel, TEAM_PARAMETERS, unsigned flags)                                        \
    X(unsigned, GOMP_parallel_reductions, TEAM_PARAMETERS, unsigned flags)                         \
    X(void, GOMP_parallel_sections, TEAM_PARAMETERS, unsigned count, unsigned flags)               \
    X(void, GOMP_parallel_loop_static, LOOP_PARAMETERS, long chunk, unsigned flags)                \
    X(void, GOMP_parallel_loop_dynamic, LOOP_PARAMETERS, long chunk, unsigned flags)               \
    X(void, GOMP_parallel_loop_guided, LOOP_PARAMETERS, long chunk, unsigned flags)                \
    X(void, GOMP_parallel_loop_nonmonotonic_dynamic, LOOP_PARAMETERS, long chunk, unsigned flags)  \
    X(void, GOMP_parallel_loop_nonmonotonic_guided, LOOP_PARAMETERS, long chunk, unsigned flags)   \
    X(void, GOMP_parallel_loop_runtime, LOOP_PARAMETERS, unsigned flags)                           \
    X(void, GOMP_parallel_loop_nonmonotonic_runtime, LOOP_PARAMETERS, unsigned flags)              \
    X(void, GOMP_parallel_loop_maybe_nonmonotonic_runtime, LOOP_PARAMETERS, unsigned flags)        \
    X(void, GOMP_barrier, void)                                                                    \
    X(bool, GOMP_barrier_cancel, void)                                                             \
    X(void, GOMP_loop_end, void)                                                                   \
    X(bool, GOMP_loop_end_cancel, void)                                                            \
    X(void, GOMP_sections_end, void)                                                               \
    X(bool, GOMP_sections_end_cancel, void)                                                        \
    X(void, GOMP_critical_start, void)                                                             \
    X(void, GOMP_critical_end, void)                                                               \
    X(void, GOMP_critical_name_start, void **name)                                                 \
    X(void, GOMP_critical_name_end, void **name)                                                   \
    X(void, GOMP_ordered_start, void)                                                              \
    X(void, GOMP_ordered_end, void)                                                                \
    X(void, GOMP_task, TASK_PARAMETERS, bool deferrable, unsigned flags, void **depend,            \
      int priority, void *event)                                                                   \
    X(void, GOMP_taskloop, TASKLOOP_PARAMETERS, long start, long end, long step)                   \
    X(void, GOMP_taskloop_ull, TASKLOOP_PARAMETERS, unsigned long long start,                      \
      unsigned long long end, unsigned long long step)                                             \
    X(void, GOMP_taskwait, void)                                                                   \
    X(void, GOMP_taskwait_depend, void **depend)                                                   \
    X(void, GOMP_taskgroup_end, void)

#define AS_PROTOTYPE(result, name, ...) EXPORTED result name(__VA_ARGS__);
GOMP_FUNCTIONS(AS_PROTOTYPE)

#define AS_INDEX(result, name, ...) INDEX_##name,
enum gomp_function {
    GOMP_FUNCTIONS(AS_INDEX) INDEX_THREAD_NUMBER,
    INDEX_TEAM_SIZE,
    INDEX_MOST_THREADS,
    INDEX_IS_CANCELLED,
    INDEX_LLVM_FORK,
    GOMP_FUNCTION_COUNT
};

#define GOMP_NEXT(runtime, name) ((__typeof__(&(name)))(runtime)->functions[INDEX_##name])

// The runtime for a call from this address, which a tail call may have made misleading.
const struct late_copy *gomp_runtime(uintptr_t site);
// False for LLVM's runtime, which has these functions too, but reports its events itself.
bool gomp_is_ours(const struct late_copy *runtime);
