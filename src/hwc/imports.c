#include "hwc/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static ElfW(Addr) dynamic_value(const struct link_map *module, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

// Where the dynamic section is read-only, the loader leaves offsets in it.
static const void *dynamic_address(const struct link_map *module, ElfW(Sxword) tag)
{
    ElfW(Addr) value = dynamic_value(module, tag);
    return (const void *)(value < module->l_addr ? value + module->l_addr : value);
}

static void redirect_in(const struct link_map *module, ElfW(Sxword) table, ElfW(Sxword) size,
                        const char *name, void *replacement)
{
    const ElfW(Sym) *symbols = dynamic_address(module, DT_SYMTAB);
    const char *names = dynamic_address(module, DT_STRTAB);
    const ElfW(Rela) *relocations = dynamic_address(module, table);
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    for (size_t i = 0; i < dynamic_value(module, size) / sizeof *relocations; i++) {
        if (strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, name) != 0)
            continue;
        uintptr_t slot = module->l_addr + relocations[i].r_offset;
        if (mprotect((void *)(slot & -page_bytes), page_bytes, PROT_READ | PROT_WRITE) == 0)
            *(void **)slot = replacement;
    }
}

void redirect_import(void *library, const char *name, void *replacement)
{
    struct link_map *module;
    if (dlinfo(library, RTLD_DI_LINKMAP, &module) != 0)
        return;
    redirect_in(module, DT_JMPREL, DT_PLTRELSZ, name, replacement);
    redirect_in(module, DT_RELA, DT_RELASZ, name, replacement);
}
