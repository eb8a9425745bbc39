#include "translate/debug_info.h"

#include "common/array.h"
#include "common/files.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// libdw searches from the start for every address, which is too slow for samples. So symbols,
// units and each unit's functions are put in order when they are first needed.
struct range {
    uint64_t start, end;
    uint64_t item; // a symbol's index, or an entry's offset
};

struct index {
    ARRAY(struct range) ranges;
    bool is_made;
};

struct unit {
    Dwarf_Die entry;
    struct index functions;
};

struct debug_info {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf *dwarf; // NULL if there is none
    Dwarf_Addr bias;
    struct index symbols, unit_ranges;
    ARRAY(struct unit) units;
};

enum { NESTING_MAX = 256 };

static bool is_same_file(const struct module_record *record, Dwfl_Module *module,
                         const struct stat *status)
{
    if (!record->build_id_bytes)
        return record->file_bytes == (uint64_t)status->st_size &&
               record->file_changed_ns == changed_ns(status);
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
    if (!debug)
        return;
    ARRAY_EACH (unit, debug->units)
        free(unit->functions.ranges.items);
    free(debug->units.items);
    free(debug->unit_ranges.ranges.items);
    free(debug->symbols.ranges.items);
    dwfl_end(debug->session);
    free(debug);
}

static int by_start(const void *first, const void *second)
{
    const struct range *one = first, *other = second;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return compare_numbers(one->item, other->item);
}

static void index_finish(struct index *index)
{
    if (index->ranges.count)
        qsort(index->ranges.items, index->ranges.count, sizeof *index->ranges.items, by_start);
    index->is_made = true;
}

// Of those that start at one address it takes the last: among symbols, a global one.
static const struct range *index_find(const struct index *index, uint64_t address)
{
    size_t low = 0, high = index->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < index->ranges.items[low - 1].end ? &index->ranges.items[low - 1] : NULL;
}

static void index_add_entry(struct index *index, Dwarf_Die *entry, uint64_t item)
{
    Dwarf_Addr base, start, end;
    // Code that the linker dropped is said to start at 0 or 1.
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1 && end > start)
            ARRAY_ADD(index->ranges, (struct range){start, end, item});
}

// In a stripped file the nearest symbol is often that of another function, so its size counts.
static const char *symbol_at(struct debug_info *debug, uint64_t address)
{
    GElf_Sym symbol;
    GElf_Addr start;
    GElf_Word section;
    int count = debug->symbols.is_made ? 0 : dwfl_module_getsymtab(debug->module);
    for (int i = 1; i < count; i++)
        if (dwfl_module_getsym_info(debug->module, i, &symbol, &start, &section, NULL, NULL) &&
            section != SHN_UNDEF && symbol.st_size && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            ARRAY_ADD(debug->symbols.ranges,
                      (struct range){start, start + symbol.st_size, (uint64_t)i});
    if (!debug->symbols.is_made)
        index_finish(&debug->symbols);
    const struct range *found = index_find(&debug->symbols, address);
    return found ? dwfl_module_getsym_info(debug->module, (int)found->item, &symbol, &start, NULL,
                                           NULL, NULL)
                 : NULL;
}

// Clang writes no table of address ranges, so the units' own are read.
static struct unit *unit_at(struct debug_info *debug, uint64_t address)
{
    if (!debug->unit_ranges.is_made) {
        debug->dwarf = dwfl_module_getdwarf(debug->module, &debug->bias);
        Dwarf_Die entry;
        for (Dwarf_CU *unit = NULL; debug->dwarf && dwarf_get_units(debug->dwarf, unit, &unit, NULL,
                                                                    NULL, &entry, NULL) == 0;) {
            index_add_entry(&debug->unit_ranges, &entry, debug->units.count);
            ARRAY_ADD(debug->units, (struct unit){.entry = entry});
        }
        index_finish(&debug->unit_ranges);
    }
    const struct range *found = index_find(&debug->unit_ranges, address - debug->bias);
    return found ? &debug->units.items[found->item] : NULL;
}

// dwarf_getfuncs misses those in a Fortran module or a class, and OpenMP's bodies lie in others.
static void index_functions(struct index *index, Dwarf_Die *parent, int nesting)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            index_add_entry(index, &child, dwarf_dieoffset(&child));
        if (nesting < NESTING_MAX &&
            (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
             tag == DW_TAG_module || tag == DW_TAG_class_type || tag == DW_TAG_structure_type))
            index_functions(index, &child, nesting + 1);
    }
}

static bool function_at(struct debug_info *debug, struct unit *unit, Dwarf_Addr address,
                        Dwarf_Die *function)
{
    if (!unit->functions.is_made) {
        index_functions(&unit->functions, &unit->entry, 0);
        index_finish(&unit->functions);
    }
    const struct range *found = index_find(&unit->functions, address);
    return found && dwarf_offdie(debug->dwarf, found->item, function);
}

// Finds the function that was inlined straight into PARENT at this address.
static bool inlined_at(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *inlined, int nesting)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
            *inlined = child;
            return true;
        }
        if (tag == DW_TAG_lexical_block && nesting < NESTING_MAX &&
            inlined_at(&child, address, inlined, nesting + 1))
            return true;
    }
    return false;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number);
    return (uint32_t)number;
}

// dwarf_decl_file refuses file 0, which in DWARF 5 is the unit's own and which Clang uses.
static const char *file_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Half version;
    if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, number, NULL, NULL);
}

static bool is_of_the_cxx_library(Dwarf_Die *function)
{
    const char *file = file_attribute(function, DW_AT_decl_file);
    return file && strstr(file, "/include/") && strstr(file, "/c++/");
}

// Moves FUNCTION to the innermost that counts. If the address lies deeper, PLACE gets the line from
// which that function calls.
static void follow_inlining(Dwarf_Die *function, Dwarf_Addr address, struct source_place *place)
{
    Dwarf_Die inner = *function, call;
    bool is_deeper = false;
    for (int i = 0; i < NESTING_MAX && inlined_at(&inner, address, &inner, 0); i++) {
        bool counts = !is_of_the_cxx_library(&inner);
        if (counts)
            *function = inner;
        else if (!is_deeper)
            call = inner;
        is_deeper = !counts;
    }
    if (is_deeper) {
        place->line = number_attribute(&call, DW_AT_call_line);
        place->file = place->line ? file_attribute(&call, DW_AT_call_file) : NULL;
    }
}

// Of the rows for a function's first address, the first has the line on which it begins.
static Dwarf_Line *first_row_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Lines *rows;
    size_t low = 0, count = 0;
    Dwarf_Addr found;
    bool ends;
    dwarf_getsrclines(unit, &rows, &count);
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Line *row = dwarf_onesrcline(rows, middle);
        if (dwarf_lineaddr(row, &found) != 0 || dwarf_lineendsequence(row, &ends) != 0)
            return NULL;
        if (found < address || (found == address && ends))
            low = middle + 1;
        else
            high = middle;
    }
    Dwarf_Line *row = low < count ? dwarf_onesrcline(rows, low) : NULL;
    // A row that is no statement may be left over from the function before.
    for (bool begins; row && dwarf_lineaddr(row, &found) == 0 && found == address;
         row = dwarf_onesrcline(rows, ++low))
        if (dwarf_linebeginstatement(row, &begins) == 0 && begins)
            return row;
    return NULL;
}

// Returns the function's name in the source, or NULL.
static const char *describe(struct debug_info *debug, struct unit *unit, Dwarf_Addr address,
                            bool ignores_inlining, struct source_place *place)
{
    Dwarf_Die function;
    Dwarf_Addr entry;
    bool has_function = function_at(debug, unit, address, &function);
    bool is_start = has_function && dwarf_entrypc(&function, &entry) == 0 && entry == address;
    Dwarf_Line *row = is_start ? first_row_at(&unit->entry, address) : NULL;
    if (!row)
        row = dwarf_getsrc_die(&unit->entry, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0) {
        place->file = dwarf_linesrc(row, NULL, NULL);
        place->line = (uint32_t)line;
    }
    if (!has_function)
        return NULL;
    if (!ignores_inlining && !is_start)
        follow_inlining(&function, address, place);
    const char *linkage = text_attribute(&function, DW_AT_linkage_name);
    if (linkage || dwarf_tag(&function) == DW_TAG_inlined_subroutine)
        place->symbol = linkage;
    place->function_file = file_attribute(&function, DW_AT_decl_file);
    place->function_line = number_attribute(&function, DW_AT_decl_line);
    return text_attribute(&function, DW_AT_name);
}

struct source_place debug_info_locate(struct debug_info *debug, uint64_t address,
                                      bool ignores_inlining)
{
    struct source_place place = {.symbol = symbol_at(debug, address)};
    struct unit *unit = unit_at(debug, address);
    const char *plain =
        unit ? describe(debug, unit, address - debug->bias, ignores_inlining, &place) : NULL;
    place.name = place.symbol ? cplus_demangle(place.symbol, DMGL_PARAMS | DMGL_ANSI) : NULL;
    if (!place.name && (plain || place.symbol))
        place.name = format_text("%s", plain ? plain : place.symbol);
    return place;
}
