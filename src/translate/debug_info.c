#include "translate/debug_info.h"

#include "common/memory.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct debug_info {
    Dwfl *session;
    Dwfl_Module *module;
};

static bool is_same_file(const struct module_record *record, Dwfl_Module *module,
                         const struct stat *status)
{
    if (!record->build_id_bytes)
        return record->file_bytes == (uint64_t)status->st_size &&
               record->file_changed_ns == (uint64_t)status->st_mtim.tv_sec * 1000000000u +
                                              (uint64_t)status->st_mtim.tv_nsec;
    const unsigned char *id;
    GElf_Addr unused;
    int bytes = dwfl_module_build_id(module, &id, &unused);
    return bytes > 0 && bytes <= BUILD_ID_BYTES_MAX && (uint64_t)bytes == record->build_id_bytes &&
           memcmp(id, record->build_id, (size_t)bytes) == 0;
}

struct debug_info *debug_info_open(const struct module_record *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;
    if (stat(module->path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    struct debug_info *debug = allocate(1, sizeof *debug);
    debug->session = dwfl_begin(&callbacks);
    debug->module = dwfl_report_elf(debug->session, module->path, module->path, -1, 0, true);
    if (debug->module && dwfl_report_end(debug->session, NULL, NULL) == 0 &&
        is_same_file(module, debug->module, &status))
        return debug;
    debug_info_close(debug);
    return NULL;
}

void debug_info_close(struct debug_info *debug)
{
    if (debug)
        dwfl_end(debug->session);
    free(debug);
}

static Dwarf_Die *unit_of(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    // Clang writes no table of address ranges.
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    return NULL;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

// dwarf_getscopes misses functions that lie in a namespace, a class or a Fortran module.
static bool find_function(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *function)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool may_hold_one = is_function || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
                            tag == DW_TAG_module || tag == DW_TAG_class_type ||
                            tag == DW_TAG_structure_type;
        if (may_hold_one && find_function(&child, address, function))
            return true;
        if (is_function && dwarf_haspc(&child, address) > 0) {
            *function = child;
            return true;
        }
    }
    return false;
}

static char *demangled(const char *symbol)
{
    return symbol ? cplus_demangle(symbol, DMGL_PARAMS | DMGL_ANSI) : NULL;
}

struct source_place debug_info_locate(struct debug_info *debug, uint64_t address)
{
    struct source_place place = {0};
    GElf_Off offset;
    GElf_Sym symbol;
    place.symbol = dwfl_module_addrinfo(debug->module, address, &offset, &symbol, NULL, NULL, NULL);
    // In a stripped file the nearest symbol is often that of another function.
    if (place.symbol && offset >= symbol.st_size)
        place.symbol = NULL;

    Dwarf_Addr bias;
    Dwarf_Die *unit = unit_of(debug->module, address, &bias), function;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0) {
        place.file = dwarf_linesrc(row, NULL, NULL);
        place.line = (uint32_t)line;
    }
    const char *plain = NULL;
    if (unit && find_function(unit, address - bias, &function)) {
        const char *linkage = text_attribute(&function, DW_AT_linkage_name);
        plain = text_attribute(&function, DW_AT_name);
        if (linkage || dwarf_tag(&function) == DW_TAG_inlined_subroutine)
            place.symbol = linkage;
        place.function_file = dwarf_decl_file(&function);
        if (dwarf_decl_line(&function, &line) == 0 && line > 0)
            place.function_line = (uint32_t)line;
    }
    place.name = demangled(place.symbol);
    if (!place.name && (plain || place.symbol))
        place.name = format_text("%s", plain ? plain : place.symbol);
    return place;
}
