#include "tracer/threads/late.h"

#include "tracer/arena.h"
#include "tracer/next.h"
#include "tracer/threads/loaded.h"
#include "tracer/threads/scopes.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

enum { STATUS_NO_SYMBOL = 127 };

// The lists are read without a lock, and nothing in them is ever reused.
struct late_caller {
    uintptr_t start, end;
    const struct late_copy *copy;
    struct late_caller *next;
};

static const struct late_copy *copy_in(struct late_library *library, void *handle)
{
    struct late_copy found = {0};
    for (size_t i = 0; i < library->count && (!i || found.functions[0]); i++)
        found.functions[i] = real_dlsym(handle, library->names[i]);
    struct loaded holder;
    if (!found.functions[0] || !loaded_find((uintptr_t)found.functions[0], &holder))
        return NULL;
    found.start = holder.record.start;
    found.end = holder.record.end;
    if (late_holds(&found, (void *)copy_in))
        return NULL;
    found.next = __atomic_load_n(&library->copies, __ATOMIC_ACQUIRE);
    for (const struct late_copy *copy = found.next; copy; copy = copy->next)
        if (memcmp(copy->functions, found.functions, sizeof found.functions) == 0)
            return copy;
    struct late_copy *added = arena_take(sizeof *added);
    if (added) {
        *added = found;
        __atomic_store_n(&library->copies, added, __ATOMIC_RELEASE);
    }
    return added;
}

static const struct late_copy *copy_linked_to(struct late_library *library, const char *object)
{
    void *handle = object && *object ? dlopen(object, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle) {
        dlerror();
        return NULL;
    }
    const struct late_copy *copy = copy_in(library, handle);
    dlclose(handle);
    return copy;
}

void late_find_global(struct late_library *library)
{
    int saved_errno = errno;
    __atomic_store_n(&library->global, copy_in(library, RTLD_NEXT), __ATOMIC_RELEASE);
    errno = saved_errno;
}

static const struct late_copy *search(struct late_library *library, uintptr_t address)
{
    struct loaded loaded;
    loaded_find(address, &loaded);
    const struct late_copy *copy = copy_in(library, RTLD_NEXT);
    if (!copy)
        copy = copy_linked_to(library, loaded.name);
    // After a tail call the address is not the caller's.
    const char *object;
    for (size_t i = 0; !copy && (object = loaded_name(i)); i++)
        copy = copy_linked_to(library, object);
    if (!copy) {
        say("the program calls a library that it has not loaded: nothing defines %s",
            library->names[0]);
        _exit(STATUS_NO_SYMBOL);
    }
    struct late_caller *caller = arena_take(sizeof *caller);
    if (caller) {
        *caller = (struct late_caller){loaded.record.start, loaded.record.end, copy,
                                       __atomic_load_n(&library->callers, __ATOMIC_ACQUIRE)};
        __atomic_store_n(&library->callers, caller, __ATOMIC_RELEASE);
    }
    return copy;
}

const struct late_copy *late_find(struct late_library *library, uintptr_t caller,
                                  const struct late_copy *likely)
{
    const struct late_copy *copy = __atomic_load_n(&library->global, __ATOMIC_ACQUIRE);
    if (copy)
        return copy;
    uint64_t generation = modules_generation();
    if (__atomic_load_n(&library->generation, __ATOMIC_ACQUIRE) != generation) {
        __atomic_store_n(&library->callers, NULL, __ATOMIC_RELAXED);
        __atomic_store_n(&library->generation, generation, __ATOMIC_RELEASE);
    }
    for (const struct late_caller *known = __atomic_load_n(&library->callers, __ATOMIC_ACQUIRE);
         known; known = known->next)
        if (caller >= known->start && caller < known->end)
            return known->copy;
    if (likely)
        return likely;
    int saved_errno = errno;
    // A signal handler's probe could want the arena's lock, and the loader's calls are not the
    // program's.
    struct thread *thread = probe_begin_attached();
    copy = search(library, caller);
    if (thread)
        probe_end(thread);
    errno = saved_errno;
    return copy;
}
