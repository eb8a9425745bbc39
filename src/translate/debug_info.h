// One executable's or library's symbols and line tables. The only code that sees libdw.
#pragma once

#include "common/records.h"

#include <stdbool.h>

// The strings but NAME last as long as the debug_info. Whatever is unknown is NULL or 0.
struct source_place {
    char *name; // of the innermost function, demangled; the caller frees it
    const char *symbol;
    const char *file;
    uint32_t line;
    const char *function_file;
    uint32_t function_line;
};

// NULL unless the file is still the one that the process ran.
struct debug_info *debug_info_open(const struct module_record *module);
void debug_info_close(struct debug_info *debug);
// ADDRESS is as the file has it. Code that was inlined counts as the function's that it came from,
// unless that is of the C++ library or IGNORES_INLINING is set.
struct source_place debug_info_locate(struct debug_info *debug, uint64_t address,
                                      bool ignores_inlining);
