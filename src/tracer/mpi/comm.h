// Communicators: what each process can say of one without sending a message.
#pragma once

#include "tracer/mpi/call.h"

enum { TRANSLATED_MAX = 256 };

void comm_record_predefined(struct thread *thread);
// The ranks in TO of COUNT members of FROM, from FIRST on. MPI_UNDEFINED for one that is not in it.
void group_translate(MPI_Group from, int first, int count, MPI_Group to, int ranks[TRANSLATED_MAX]);
// Stores the name that the program gave to a communicator or window.
void after_naming(struct call *call, uint32_t kind, word handle, const char *name);
