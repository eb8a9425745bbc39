#include "tracer/modules.h"

#include "tracer/arena.h"
#include "tracer/counters.h"
#include "tracer/facts.h"
#include "tracer/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Code made at run time belongs to no file. It is remembered by the page.
enum { PAGE_BYTES = 4096 };

const struct module no_module;
static struct module *known; // only ever added to, so it is read without a lock

struct search {
    uintptr_t address;
    struct module_record *record;
    const char *name;
};

static void read_build_id(struct module_record *record, const char *notes, size_t bytes,
                          size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= bytes;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + alignment - 1) & ~(alignment - 1);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            note->n_descsz <= BUILD_ID_BYTES_MAX && memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            record->build_id_bytes = note->n_descsz;
            memcpy(record->build_id, notes + content, note->n_descsz);
        }
        at = (content + note->n_descsz + alignment - 1) & ~(alignment - 1);
    }
}

static int examine(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const ElfW(Phdr) *first = object->dlpi_phdr, *end = first + object->dlpi_phnum;
    uintptr_t low = UINTPTR_MAX, high = 0;
    for (const ElfW(Phdr) *segment = first; segment < end; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start < low)
            low = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > high)
            high = start + segment->p_memsz;
    }
    if (search->address < low || search->address >= high)
        return 0;
    *search->record = (struct module_record){.start = low, .end = high, .bias = object->dlpi_addr};
    search->name = object->dlpi_name;
    for (const ElfW(Phdr) *segment = first; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id(search->record, (const char *)(object->dlpi_addr + segment->p_vaddr),
                          segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    return 1;
}

// Returns the module's name as the loader has it, or NULL for an address in none.
static const char *describe(uintptr_t address, struct module_record *record)
{
    uintptr_t page = address / PAGE_BYTES * PAGE_BYTES;
    *record = (struct module_record){.start = page, .end = page + PAGE_BYTES};
    struct search search = {address, record, NULL};
    dl_iterate_phdr(examine, &search);
    return search.name;
}

static bool is_mpi_library(const char *path)
{
    static const char *const patterns[] = {
        "libmpi.so*",     "libmpi_*",     "libmpich*.so*", "libmpifort*", "libmpicxx*", "mca_*.so",
        "libmca_common*", "libopen-pal*", "libopen-rte*",  "libpmix*",    "libompi*"};
    for (size_t i = 0; i < LENGTH_OF(patterns); i++)
        if (fnmatch(patterns[i], basename(path), 0) == 0)
            return true;
    return false;
}

static void record_file(struct thread *thread, struct module_record *record, const char *name)
{
    char path[PATH_MAX] = "";
    const char *file = *name ? name : "/proc/self/exe";
    struct stat status;
    if (stat(file, &status) == 0) {
        record->file_bytes = (uint64_t)status.st_size;
        record->file_changed_ns =
            (uint64_t)status.st_mtim.tv_sec * 1000000000u + (uint64_t)status.st_mtim.tv_nsec;
    }
    if (!realpath(file, path))
        file = *name ? name : program_invocation_name;
    else
        file = path;
    fact_append(thread, RECORD_MODULE, record, sizeof *record, file);
}

static const struct module *add_module(struct thread *thread, uintptr_t address)
{
    struct module_record record;
    const char *name = describe(address, &record);
    if (name)
        record_file(thread, &record, name);
    else
        fact_append(thread, RECORD_MODULE, &record, sizeof record, "");
    struct module *module = arena_take(sizeof *module);
    if (!module)
        return &no_module;
    *module = (struct module){.start = record.start, .bytes = record.end - record.start};
    module->is_runtime = (name && is_mpi_library(name)) || module_holds(module, (uintptr_t)examine);
    module->next = __atomic_load_n(&known, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&known, &module->next, module, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return module;
}

const struct module *module_find(struct thread *thread, uintptr_t address)
{
    for (const struct module *module = __atomic_load_n(&known, __ATOMIC_ACQUIRE); module;
         module = module->next)
        if (module_holds(module, address))
            return module;
    int saved_errno = errno;
    counters_exclude(thread, true);
    const struct module *module = add_module(thread, address);
    counters_exclude(thread, false);
    errno = saved_errno;
    return module;
}

void modules_reset_in_child(void)
{
    known = NULL;
}

// Another library may be loaded where this one was, and must not be given its lines.
EXPORTED int dlclose(void *handle)
{
    static __typeof__(dlclose) *cached;
    __typeof__(dlclose) *real = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    if (!real)
        __atomic_store_n(&cached, real = next_symbol("dlclose"), __ATOMIC_RELAXED);
    int result = real(handle);
    for (struct module *module = __atomic_load_n(&known, __ATOMIC_ACQUIRE); module;
         module = module->next) {
        struct module_record record;
        if (module_holds(module, module->start) && !describe(module->start, &record))
            __atomic_store_n(&module->bytes, 0, __ATOMIC_RELAXED);
    }
    return result;
}
