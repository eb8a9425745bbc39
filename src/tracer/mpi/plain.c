// The table of all MPI functions, and the wrappers of those that have only ENTER and LEAVE.
#include "tracer/mpi/call.h"

#include "tracer/mpi/plain.inc"
