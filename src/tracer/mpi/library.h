// The program's MPI library, which we never link to: it may be loaded late, or not at all.
#pragma once

#include "tracer/regions.h"

#define OMPI_WANT_MPI_INTERFACE_WARNING 0
#include <mpi.h>

// Each use of this looks NAME up for itself, once.
#define LOOKED_UP(type, look_up, name)                                                             \
    ((type) __extension__({                                                                        \
        static void *cache;                                                                        \
        library_cached(&cache, look_up, #name);                                                    \
    }))

// Calls a function of MPI's without passing through its wrapper.
#define REAL(function) LOOKED_UP(__typeof__(&P##function), library_function, P##function)

// Open MPI's constants are the addresses of its variables.
#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) LOOKED_UP(type, library_symbol, variable)
#endif

// Wrappers take every argument as a whole register, so that they can pass on the calls of any MPI.
typedef uintptr_t word;

enum entry_name { NAME_MPI, NAME_PMPI };

enum function_flag {
    FUNCTION_HOOKED = 1,    // its probe looks at its arguments
    FUNCTION_ESSENTIAL = 2, // translation needs it, even if it is filtered out or paused
};

struct mpi_function {
    struct region region; // it has an id only once `real` is set and the MPI is ours
    void *real[2];        // by enum entry_name
    uint8_t flags;
    bool family_left_out;
    bool bound;
    uint16_t base; // the index of its form without large counts
};

extern HIDDEN struct mpi_function mpi_functions[];
extern HIDDEN const size_t mpi_function_count;

// A function or variable of the program's MPI, or NULL.
void *library_symbol(const char *name);
// Never NULL: where there is no such function, it gives one that fails.
void *library_function(const char *name);
void library_bind(struct mpi_function *function);
// False, with one message, if the program's MPI is not the kind that we were built for.
bool library_is_ours(void);

static inline void *library_cached(void **cache, void *(*look_up)(const char *), const char *name)
{
    void *address = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!address)
        __atomic_store_n(cache, address = look_up(name), __ATOMIC_RELAXED);
    return address;
}
