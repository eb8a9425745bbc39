// What the dynamic loader has mapped. Nothing here allocates.
#pragma once

#include "common/records.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct loaded {
    uintptr_t first_end;         // of its first mapping
    const char *name;            // as the loader has it, "" for the executable
    uintptr_t unwind_table;      // its .eh_frame_hdr, or 0
    uint64_t identity;           // tells it from another that is later loaded in its place
    struct module_record record; // but for the file's size and time
};

// False for code made at run time. LOADED then stands for the address's page.
bool loaded_find(uintptr_t address, struct loaded *loaded);
// The same for an address that the thread is running. From glibc 2.35 on it takes no lock.
bool loaded_find_in_handler(uintptr_t address, struct loaded *loaded);
// Completes the record, and gives the path by which translation will find the file.
void loaded_describe_file(struct loaded *loaded, char path[PATH_MAX]);
// The name of the INDEXth object, or NULL past the last.
const char *loaded_name(size_t index);
// How many objects have been unloaded so far.
uint64_t loaded_count_unloads(void);
