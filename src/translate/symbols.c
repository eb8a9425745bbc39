#include "translate/symbols.h"

#include "common/trace_names.h"
#include "translate/debug_info.h"
#include "translate/definitions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uthash.h>

enum { RECENT_BITS = 10 };

// No program's code lies so high, so this bit of an address asks for symbols_locate_function.
#define WHOLE_FUNCTION (UINT64_C(1) << 63)

struct place {
    uint64_t address;
    struct code_place code;
    UT_hash_handle hh;
    char text[]; // the name, then the file
};

struct module {
    struct module_record *record;
    struct debug_info *debug; // NULL if the file is gone or is another
    bool opened;
};

struct symbols {
    ARRAY(struct module) modules;
    struct place *places;
    struct place *recent[1 << RECENT_BITS];
    OTF2_AttributeRef call_site;
};

void symbols_begin(struct translator *translator)
{
    translator->symbols = allocate(1, sizeof *translator->symbols);
    translator->symbols->call_site = OTF2_UNDEFINED_ATTRIBUTE;
}

static void close_module(struct module *module)
{
    debug_info_close(module->debug);
    free(module->record);
}

void symbols_free(struct translator *translator)
{
    struct symbols *symbols = translator->symbols;
    ARRAY_EACH (module, symbols->modules)
        close_module(module);
    free(symbols->modules.items);
    TABLE_FREE(symbols->places);
    free(symbols);
}

void symbols_take_module(struct translator *translator, const struct record *record)
{
    struct symbols *symbols = translator->symbols;
    const char *path = record_text(record, sizeof(struct module_record));
    struct module_record *added = allocate(1, sizeof *added + strlen(path) + 1);
    record_read(record, 0, added, sizeof *added);
    memcpy(added->path, path, strlen(path));
    // Samples name their modules again and again.
    ARRAY_EACH (old, symbols->modules)
        if (memcmp(old->record, added, sizeof *added) == 0 &&
            strcmp(old->record->path, path) == 0) {
            free(added);
            return;
        }
    // It takes the place of whatever was unloaded from there.
    for (size_t i = symbols->modules.count; i-- > 0;) {
        struct module *old = &symbols->modules.items[i];
        if (old->record->start >= added->end || added->start >= old->record->end)
            continue;
        close_module(old);
        *old = symbols->modules.items[--symbols->modules.count];
        TABLE_FREE(symbols->places);
        memset(symbols->recent, 0, sizeof symbols->recent);
    }
    ARRAY_ADD(symbols->modules, (struct module){.record = added});
}

static struct source_place look_up(struct symbols *symbols, uint64_t key)
{
    uint64_t address = key & ~WHOLE_FUNCTION;
    ARRAY_EACH (module, symbols->modules) {
        const struct module_record *record = module->record;
        if (address < record->start || address >= record->end || !*record->path)
            continue;
        if (!module->opened)
            module->debug = debug_info_open(record);
        module->opened = true;
        struct source_place place = {0};
        if (module->debug)
            place = debug_info_locate(module->debug, address - record->bias, key & WHOLE_FUNCTION);
        if (!place.name)
            place.name =
                format_text("%s+0x%" PRIx64, basename(record->path), address - record->bias);
        return place;
    }
    return (struct source_place){.name = format_text("0x%" PRIx64, address)};
}

static struct place *add_place(struct translator *translator, uint64_t address)
{
    struct source_place found = look_up(translator->symbols, address);
    struct place *place =
        allocate(1, sizeof *place + strlen(found.name) + (found.file ? strlen(found.file) : 0) + 2);
    struct code_place *code = &place->code;
    place->address = address;
    code->name = place->text;
    char *file = stpcpy(place->text, found.name) + 1;
    code->file = found.file ? memcpy(file, found.file, strlen(found.file)) : NULL;
    code->line = found.line;
    code->function =
        define_region(translator, &(struct region_definition){.name = found.name,
                                                              .symbol = found.symbol,
                                                              .file = found.function_file,
                                                              .line = found.function_line,
                                                              .role = OTF2_REGION_ROLE_FUNCTION,
                                                              .paradigm = OTF2_PARADIGM_COMPILER});
    code->context = define_calling_context(translator, code->function, code->file, code->line,
                                           OTF2_UNDEFINED_CALLING_CONTEXT);
    free(found.name);
    HASH_ADD(hh, translator->symbols->places, address, sizeof address, place);
    return place;
}

NEVER_INLINE struct place *find_place(struct translator *translator, uint64_t address)
{
    struct place *place;
    HASH_FIND(hh, translator->symbols->places, &address, sizeof address, place);
    return place ? place : add_place(translator, address);
}

const struct code_place *symbols_locate(struct translator *translator, uint64_t address)
{
    struct symbols *symbols = translator->symbols;
    struct place **recent = &symbols->recent[address * 0x9e3779b97f4a7c15u >> (64 - RECENT_BITS)];
    if (unlikely(!*recent || (*recent)->address != address))
        *recent = find_place(translator, address);
    return &(*recent)->code;
}

const struct code_place *symbols_locate_function(struct translator *translator, uint64_t address)
{
    return symbols_locate(translator, address | WHOLE_FUNCTION);
}

void symbols_add_call_site(struct translator *translator, uint64_t return_address)
{
    struct symbols *symbols = translator->symbols;
    if (unlikely(symbols->call_site == OTF2_UNDEFINED_ATTRIBUTE))
        symbols->call_site =
            define_attribute(translator, ATTRIBUTE_CALL_SITE, OTF2_TYPE_CALLING_CONTEXT);
    OTF2_AttributeValue value = {.callingContextRef =
                                     symbols_locate(translator, return_address - 1)->context};
    OTF2_AttributeList_AddAttribute(translator->attributes, symbols->call_site,
                                    OTF2_TYPE_CALLING_CONTEXT, value);
}
