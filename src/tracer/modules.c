#include "tracer/modules.h"

#include "common/filter.h"
#include "tracer/arena.h"
#include "tracer/counters.h"
#include "tracer/facts.h"
#include "tracer/lock.h"
#include "tracer/next.h"
#include "tracer/threads/loaded.h"

#include <dlfcn.h>
#include <errno.h>

// With the libraries that it loads for networks and launchers, whose constructors take locks.
static const char *const mpi_libraries[] = {
    "libmpi.so*",    "libmpi_*",    "libmpich*.so*",  "libmpifort*",
    "libmpicxx*",    "mca_*.so",    "libmca_common*", "libopen-pal*",
    "libopen-rte*",  "libpmi*",     "libompi*",       "libuc[cmpst][._]*",
    "libfabric.so*", "libibverbs*", "librdmacm*",     "libmlx5*",
    "libefa.so*",    "libpsm*",     "libnl-*",        "libhwloc*",
    "libxml2.so*",   "libevent_*",  "libhcoll*",      NULL};

static const char *const support_libraries[] = {
    "libgomp[.-]*", "libomp[.-]*",  "libiomp5*",     "libpapi*",      "libsde.so*",
    "libpfm.so*",   "libunwind*",   "libgcc_s[.-]*", "libgfortran*",  "libranktrace-api*",
    "libjemalloc*", "libtcmalloc*", "libmimalloc*",  "libtbbmalloc*", NULL};

static const char *const interpreters[] = {"libpython*", "libjvm.so", NULL};

const struct module no_module;
struct module clock_module;
static uintptr_t python_start; // which may be in the executable
// Read without a lock, so an entry that is taken out is never reused.
static struct module *known;
static struct lock removal_lock;
static uint64_t generation;

static bool is_among(const char *const *patterns, const char *path)
{
    while (path && *patterns && !name_matches(*patterns, basename(path)))
        patterns++;
    return path && *patterns;
}

void modules_start(void)
{
    python_start = (uintptr_t)real_dlsym(RTLD_DEFAULT, "Py_Initialize");
    struct loaded clock;
    if (loaded_find((uintptr_t)next_symbol("clock_gettime"), &clock) &&
        !name_matches("libc.so*", basename(clock.name)))
        clock_module = (struct module){.start = clock.record.start,
                                       .bytes = clock.record.end - clock.record.start};
}

static const struct module *add_module(struct thread *thread, uintptr_t address)
{
    struct loaded loaded;
    char path[PATH_MAX];
    loaded_find(address, &loaded);
    loaded_describe_file(&loaded, path);
    fact_append(thread, RECORD_MODULE, &loaded.record, sizeof loaded.record, path);
    struct module *module = arena_take(sizeof *module);
    if (!module)
        return &no_module;
    *module = (struct module){.start = loaded.record.start,
                              .bytes = loaded.record.end - loaded.record.start,
                              .is_support = is_among(support_libraries, loaded.name),
                              .identity = loaded.identity};
    module->is_support |= module_holds(&clock_module, address);
    module->is_interpreter =
        module_holds(module, python_start) || is_among(interpreters, loaded.name);
    module->is_tracer = module_holds(module, (uintptr_t)add_module);
    module->is_runtime = module->is_tracer || is_among(mpi_libraries, loaded.name);
    module->next = __atomic_load_n(&known, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&known, &module->next, module, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return module;
}

static struct module *follow(struct module *const *link)
{
    return __atomic_load_n(link, __ATOMIC_ACQUIRE);
}

const struct module *module_find(struct thread *thread, uintptr_t address)
{
    for (const struct module *module = follow(&known); module; module = follow(&module->next))
        if (module_holds(module, address))
            return module;
    int saved_errno = errno;
    if (thread)
        counters_exclude(thread, true);
    const struct module *module = add_module(thread, address);
    if (thread)
        counters_exclude(thread, false);
    errno = saved_errno;
    return module;
}

uint64_t modules_generation(void)
{
    return __atomic_load_n(&generation, __ATOMIC_ACQUIRE);
}

void modules_reset_in_child(void)
{
    known = NULL;
    lock_give(&removal_lock);
}

static void forget_unloaded(void)
{
    for (struct module *module = follow(&known); module; module = follow(&module->next)) {
        struct loaded loaded;
        loaded_find(module->start, &loaded);
        if (loaded.identity != module->identity)
            __atomic_store_n(&module->bytes, 0, __ATOMIC_RELAXED);
    }
    // The first entry stays, since others may be adding before it.
    lock_take(&removal_lock);
    for (struct module *module = follow(&known), *next; module && (next = follow(&module->next));) {
        if (module_holds(next, next->start))
            module = next;
        else
            __atomic_store_n(&module->next, follow(&next->next), __ATOMIC_RELEASE);
    }
    lock_give(&removal_lock);
}

// Another library may be loaded where this one was, and must not be given its lines.
EXPORTED int dlclose(void *handle)
{
    static __typeof__(dlclose) *cached;
    __typeof__(dlclose) *real = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    if (!real)
        __atomic_store_n(&cached, real = next_symbol("dlclose"), __ATOMIC_RELAXED);
    int result = real(handle);
    uint64_t unloads = loaded_count_unloads();
    if (__atomic_exchange_n(&generation, unloads, __ATOMIC_ACQ_REL) != unloads && follow(&known))
        forget_unloaded();
    return result;
}
