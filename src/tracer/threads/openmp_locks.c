// OpenMP's lock routines, of any runtime. Fortran's names end in an underscore.
#include "tracer/threads/late.h"
#include "tracer/threads/openmp.h"

#define LOCK_FUNCTIONS(X)                                                                          \
    X(void, omp_set_lock)                                                                          \
    X(void, omp_set_lock_)                                                                         \
    X(int, omp_test_lock)                                                                          \
    X(int, omp_test_lock_)                                                                         \
    X(void, omp_unset_lock)                                                                        \
    X(void, omp_unset_lock_)                                                                       \
    X(void, omp_destroy_lock)                                                                      \
    X(void, omp_destroy_lock_)                                                                     \
    X(void, omp_set_nest_lock)                                                                     \
    X(void, omp_set_nest_lock_)                                                                    \
    X(int, omp_test_nest_lock)                                                                     \
    X(int, omp_test_nest_lock_)                                                                    \
    X(void, omp_unset_nest_lock)                                                                   \
    X(void, omp_unset_nest_lock_)                                                                  \
    X(void, omp_destroy_nest_lock)                                                                 \
    X(void, omp_destroy_nest_lock_)

#define AS_PROTOTYPE(result, name) EXPORTED result name(void *lock);
#define AS_INDEX(result, name) INDEX_##name,
#define AS_NAME(result, name) #name,

LOCK_FUNCTIONS(AS_PROTOTYPE)
enum lock_function { LOCK_FUNCTIONS(AS_INDEX) LOCK_FUNCTION_COUNT };
static const char *const names[] = {LOCK_FUNCTIONS(AS_NAME)};
static struct late_library library = {names, .count = LOCK_FUNCTION_COUNT};

__attribute__((constructor)) static void find_runtime(void)
{
    late_find_global(&library);
}

static void *next_of(enum lock_function function, struct caller caller)
{
    return late_find(&library, caller.site, NULL)->functions[function];
}

static struct lock_record record_of(void *lock)
{
    return (struct lock_record){(uintptr_t)lock, LOCK_EXCLUSIVE, PARADIGM_OPENMP};
}

static void set(enum lock_function function, enum openmp_region region, void *lock,
                struct caller caller)
{
    void (*next)(void *) = next_of(function, caller);
    struct runtime_call call = runtime_enter(&openmp_regions[region], caller);
    next(lock);
    runtime_leave_locking(call, record_of(lock), true, 0);
}

static int test(enum lock_function function, enum openmp_region region, void *lock,
                struct caller caller)
{
    int (*next)(void *) = next_of(function, caller);
    struct runtime_call call = runtime_enter(&openmp_regions[region], caller);
    int depth = next(lock);
    runtime_leave_locking(call, record_of(lock), depth != 0, 0);
    return depth;
}

static void unset(enum lock_function function, enum openmp_region region, void *lock,
                  struct caller caller)
{
    void (*next)(void *) = next_of(function, caller);
    struct runtime_call call = runtime_enter_unlocking(&openmp_regions[region], caller);
    next(lock);
    runtime_leave_unlocking(call, record_of(lock), 0);
}

static void destroy(enum lock_function function, void *lock, struct caller caller)
{
    lock_destroyed(lock);
    ((void (*)(void *))next_of(function, caller))(lock);
}

void omp_set_lock(void *lock)
{
    set(INDEX_omp_set_lock, OPENMP_SET_LOCK, lock, CALLER);
}

void omp_set_lock_(void *lock)
{
    set(INDEX_omp_set_lock_, OPENMP_SET_LOCK, lock, CALLER);
}

int omp_test_lock(void *lock)
{
    return test(INDEX_omp_test_lock, OPENMP_TEST_LOCK, lock, CALLER);
}

int omp_test_lock_(void *lock)
{
    return test(INDEX_omp_test_lock_, OPENMP_TEST_LOCK, lock, CALLER);
}

void omp_unset_lock(void *lock)
{
    unset(INDEX_omp_unset_lock, OPENMP_UNSET_LOCK, lock, CALLER);
}

void omp_unset_lock_(void *lock)
{
    unset(INDEX_omp_unset_lock_, OPENMP_UNSET_LOCK, lock, CALLER);
}

void omp_destroy_lock(void *lock)
{
    destroy(INDEX_omp_destroy_lock, lock, CALLER);
}

void omp_destroy_lock_(void *lock)
{
    destroy(INDEX_omp_destroy_lock_, lock, CALLER);
}

void omp_set_nest_lock(void *lock)
{
    set(INDEX_omp_set_nest_lock, OPENMP_SET_NEST_LOCK, lock, CALLER);
}

void omp_set_nest_lock_(void *lock)
{
    set(INDEX_omp_set_nest_lock_, OPENMP_SET_NEST_LOCK, lock, CALLER);
}

int omp_test_nest_lock(void *lock)
{
    return test(INDEX_omp_test_nest_lock, OPENMP_TEST_NEST_LOCK, lock, CALLER);
}

int omp_test_nest_lock_(void *lock)
{
    return test(INDEX_omp_test_nest_lock_, OPENMP_TEST_NEST_LOCK, lock, CALLER);
}

void omp_unset_nest_lock(void *lock)
{
    unset(INDEX_omp_unset_nest_lock, OPENMP_UNSET_NEST_LOCK, lock, CALLER);
}

void omp_unset_nest_lock_(void *lock)
{
    unset(INDEX_omp_unset_nest_lock_, OPENMP_UNSET_NEST_LOCK, lock, CALLER);
}

void omp_destroy_nest_lock(void *lock)
{
    destroy(INDEX_omp_destroy_nest_lock, lock, CALLER);
}

void omp_destroy_nest_lock_(void *lock)
{
    destroy(INDEX_omp_destroy_nest_lock_, lock, CALLER);
}
