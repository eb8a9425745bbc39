// Puts each MPI communicator together from what its members know of it.
#pragma once

#include "merge/catalogue.h"
#include "merge/job.h"

// The definition of a process's communicator in the merged archive, with FIELDS if it is new.
struct definition *communicator_define(struct job *job, uint32_t process, enum kind kind,
                                       const uint64_t *fields, size_t count,
                                       const struct comm_identity *identity,
                                       const int32_t *listed_members, struct route *route);

// Gives every communicator its groups. Members that no process accounts for are added to the job.
void communicators_complete(struct job *job);
