// The executables and libraries that calls come from. Each is recorded before its first address.
#pragma once

#include "tracer/thread.h"

struct module {
    uintptr_t start;
    uintptr_t bytes; // 0 once it is unloaded
    bool is_runtime; // part of MPI or of the tracer, and so not of the program
    bool is_tracer;
    bool is_support; // an OpenMP runtime, an allocator or the like, whose locks are its own affair
    bool is_interpreter; // the same, but its threads run the program
    uint64_t identity;
    struct module *next;
};

extern HIDDEN const struct module no_module;

// A library that stands in for the C library's clock, or no_module. It may take a lock to tell the
// time, so not even the time may be asked when it gives one up.
extern HIDDEN struct module clock_module;

void modules_start(void);
// Never NULL. Call it inside a probe, or with NULL on a thread that is being ignored.
const struct module *module_find(struct thread *thread, uintptr_t address);
// Changes whenever a library has been unloaded. It takes no lock.
uint64_t modules_generation(void);
void modules_reset_in_child(void);

ALWAYS_INLINE bool module_holds(const struct module *module, uintptr_t address)
{
    return address - module->start < __atomic_load_n(&module->bytes, __ATOMIC_RELAXED);
}

// Makes sure that translation can name the address.
ALWAYS_INLINE void module_note(struct thread *thread, uintptr_t address)
{
    if (unlikely(!module_holds(thread->module, address)))
        thread->module = module_find(thread, address);
}
