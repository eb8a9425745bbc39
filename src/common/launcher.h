// What the launcher has told this process, before MPI starts. Nothing here allocates.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct launch {
    uint64_t job_key;   // equal in all processes of one mpirun or srun, on every host
    uint64_t world_key; // equal in those that share MPI_COMM_WORLD
    int32_t rank;
    uint32_t size; // 0 if the launcher does not say
};

// False unless this process, or an ancestor, was started as a rank by a launcher we know.
bool launcher_describe(struct launch *launch);
// Whether a program of this name only starts or serves ranks.
bool launcher_is_named(const char *program);
