// Calls from Fortran. Every binding ends in a C function, where the hooks see C's handles and
// sentinels. The wrapper of a Fortran name only says which function is meant and who called it.
#pragma once

#include "tracer/mpi/call.h"

struct fortran_entry {
    const char *name;
    struct mpi_function *function;
    void *real;
};

struct fortran_call {
    struct call call;
    bool is_recorded;      // here, because the function has no hooks and may never reach C
    struct thread *thread; // set if it is in the binding
};

// Returns the real function.
void *fortran_begin(struct fortran_call *call, struct fortran_entry *entry, struct origin origin);
void fortran_end(struct fortran_call *call, const struct fortran_entry *entry);
