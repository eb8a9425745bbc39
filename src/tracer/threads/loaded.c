#include "tracer/threads/loaded.h"

#include "common/files.h"
#include "common/hash.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

struct search {
    uintptr_t address;
    struct loaded *loaded;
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
    struct loaded *loaded = search->loaded;
    loaded->record = (struct module_record){.start = low, .end = high, .bias = object->dlpi_addr};
    loaded->name = object->dlpi_name;
    for (const ElfW(Phdr) *segment = first; segment < end; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start == low)
            loaded->first_end = start + segment->p_filesz;
        else if (segment->p_type == PT_NOTE)
            read_build_id(&loaded->record, (const char *)start, segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4);
        else if (segment->p_type == PT_GNU_EH_FRAME)
            loaded->unwind_table = start;
    }
    loaded->identity = hash_bytes(hash_text(loaded->name), &loaded->record, sizeof loaded->record);
    return 1;
}

static struct search begin_search(uintptr_t address, struct loaded *loaded)
{
    uintptr_t page = address / PAGE_BYTES * PAGE_BYTES;
    *loaded = (struct loaded){.record = {.start = page, .end = page + PAGE_BYTES}};
    return (struct search){address, loaded};
}

bool loaded_find(uintptr_t address, struct loaded *loaded)
{
    struct search search = begin_search(address, loaded);
    return dl_iterate_phdr(examine, &search);
}

bool loaded_find_in_handler(uintptr_t address, struct loaded *loaded)
{
#ifdef DLFO_EH_SEGMENT_TYPE
    struct search search = begin_search(address, loaded);
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    struct dl_phdr_info object = {.dlpi_addr = found.dlfo_link_map->l_addr,
                                  .dlpi_name = found.dlfo_link_map->l_name};
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    // The executable may be mapped in pieces, of which this need not be the first.
    if (!*object.dlpi_name) {
        object.dlpi_phdr = (const void *)getauxval(AT_PHDR);
        object.dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
        object.dlpi_phdr = (const void *)((const char *)header + header->e_phoff);
        object.dlpi_phnum = header->e_phnum;
    }
    return examine(&object, sizeof object, &search);
#else
    return loaded_find(address, loaded);
#endif
}

// The program may have changed its folder since it loaded a library by a relative path.
static bool ask_the_kernel(const struct loaded *loaded, char path[PATH_MAX])
{
    char link[64];
    uintptr_t page = (uintptr_t)getpagesize();
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR,
             (uintptr_t)loaded->record.start / page * page,
             (loaded->first_end + page - 1) / page * page);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

void loaded_describe_file(struct loaded *loaded, char path[PATH_MAX])
{
    *path = '\0';
    if (!loaded->name)
        return;
    const char *file = *loaded->name ? loaded->name : "/proc/self/exe";
    bool is_resolved = *file != '/' && ask_the_kernel(loaded, path);
    struct stat status;
    if (stat(is_resolved ? path : file, &status) == 0) {
        loaded->record.file_bytes = (uint64_t)status.st_size;
        loaded->record.file_changed_ns = changed_ns(&status);
    }
    if (!is_resolved && !realpath(file, path))
        *stpncpy(path, *loaded->name ? loaded->name : program_invocation_name, PATH_MAX - 1) = '\0';
}

struct walk {
    size_t left;
    const char *name;
    uint64_t unloads;
};

static int step(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct walk *walk = data;
    walk->name = object->dlpi_name;
    walk->unloads = object->dlpi_subs;
    return !walk->left--;
}

const char *loaded_name(size_t index)
{
    struct walk walk = {.left = index};
    return dl_iterate_phdr(step, &walk) ? walk.name : NULL;
}

uint64_t loaded_count_unloads(void)
{
    struct walk walk = {0};
    dl_iterate_phdr(step, &walk);
    return walk.unloads;
}
