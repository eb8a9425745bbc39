#include "tracer/threads/libc.h"

#include "tracer/next.h"

#include <dlfcn.h>
#include <errno.h>

#define AS_REGION(name, family, role) {#name, family, PARADIGM_PTHREAD, role, .id = REGION_HIDDEN},
struct region libc_regions[] = {LIBC_FUNCTIONS(AS_REGION)};
void *libc_functions[LIBC_FUNCTION_COUNT];
static void *old_functions[LIBC_FUNCTION_COUNT];

static void resolve(enum libc_function function)
{
    const char *name = libc_regions[function].name;
    void *next = next_symbol(name);
#ifdef OLD_CONDITIONS
    if (function >= LIBC_pthread_cond_wait && function <= LIBC_pthread_cond_broadcast &&
        function != LIBC_pthread_cond_clockwait) {
        void *old = dlvsym(RTLD_NEXT, name, OLD_CONDITIONS);
        __atomic_store_n(&old_functions[function], old, __ATOMIC_RELAXED);
        // Before glibc 2.36 dlsym gives the oldest version.
        if (next == old)
            next = dlvsym(RTLD_NEXT, name, NEW_CONDITIONS);
    }
#endif
    __atomic_store_n(&libc_functions[function], next, __ATOMIC_RELAXED);
}

static int succeed(void)
{
    return 0;
}

// All at once: later the loader's lock may be held by a thread that waits for the caller.
void *libc_resolve(enum libc_function function)
{
    // dlsym may call the program's malloc, which may lock. No thread has been created yet.
    static PRELOADED_THREAD_LOCAL volatile bool is_resolving;
    if (is_resolving)
        return (void *)succeed;
    int saved_errno = errno;
    is_resolving = true;
    for (enum libc_function each = 0; each < LIBC_FUNCTION_COUNT; each++)
        resolve(each);
    is_resolving = false;
    errno = saved_errno;
    return __atomic_load_n(&libc_functions[function], __ATOMIC_RELAXED);
}

void *libc_old(enum libc_function function)
{
    libc_next(function);
    return __atomic_load_n(&old_functions[function], __ATOMIC_RELAXED);
}

__attribute__((constructor)) static void resolve_early(void)
{
    libc_next(LIBC_FUNCTION_COUNT - 1);
}
