#include "tracer/next.h"

#include "common/array.h"

#include <dlfcn.h>

void *(*real_dlsym_function(void))(void *, const char *)
{
    // The first version that each platform's glibc gave to dlsym.
    static const char *const versions[] = {
#if defined __x86_64__
        "GLIBC_2.2.5",
#endif
        "GLIBC_2.17",
        "GLIBC_2.27",
        "GLIBC_2.34"
    };
    static void *cached;
    void *found = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    for (size_t i = 0; !found && i < LENGTH_OF(versions); i++)
        __atomic_store_n(&cached, found = dlvsym(RTLD_NEXT, "dlsym", versions[i]),
                         __ATOMIC_RELAXED);
    return found;
}

void *real_dlsym(void *handle, const char *name)
{
    void *found = real_dlsym_function()(handle, name);
    // The program's next dlerror must not report our failure.
    if (!found)
        dlerror();
    return found;
}

void *next_symbol(const char *name)
{
    return real_dlsym(RTLD_NEXT, name);
}
