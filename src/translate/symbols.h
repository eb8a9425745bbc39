// From the addresses in a journal to functions and source lines.
#pragma once

#include "translate/translator.h"

void symbols_begin(struct translator *translator);
void symbols_free(struct translator *translator);
void symbols_take_module(struct translator *translator, const struct record *record);

struct code_place {
    OTF2_RegionRef function;
    OTF2_CallingContextRef context; // the function and the line, with no parent
    const char *name;               // of the function
    const char *file;               // NULL if unknown
    uint32_t line;
};

// Where the instruction at ADDRESS comes from. For a return address, pass one less. The result
// lasts until the next RECORD_MODULE.
const struct code_place *symbols_locate(struct translator *translator, uint64_t address);
// The same for a function's own address, whatever was inlined at its start.
const struct code_place *symbols_locate_function(struct translator *translator, uint64_t address);
// Adds the call site's attribute to the next event.
void symbols_add_call_site(struct translator *translator, uint64_t return_address);
