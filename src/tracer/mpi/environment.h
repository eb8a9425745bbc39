// The start and end of MPI, in the world model and in sessions.
#pragma once

#include "tracer/mpi/call.h"

// The processes that were launched with this one. The caller frees the group.
bool environment_world_group(MPI_Group *world);
