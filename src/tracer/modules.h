// The executables and libraries that calls come from. Each is recorded before its first address.
#pragma once

#include "tracer/thread.h"

struct module {
    uintptr_t start;
    uintptr_t bytes; // 0 once it is unloaded
    bool is_runtime; // part of MPI or of the tracer, and so not of the program
    struct module *next;
};

extern HIDDEN const struct module no_module;

// Never NULL. Call it inside a probe.
const struct module *module_find(struct thread *thread, uintptr_t address);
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
