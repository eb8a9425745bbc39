// The system tree of the merged archive: hosts, processes and their locations.
#pragma once

#include "merge/catalogue.h"
#include "merge/job.h"

// Makes each process's number its reference, in whatever order they are then defined.
void places_reserve(struct job *job);
struct definition *places_define_root(struct catalogue *catalogue, uint64_t name);
struct definition *places_define_process(struct job *job, uint32_t process, const uint64_t *fields);
// Defines the process's next location.
void places_define_location(struct job *job, uint32_t process, const uint64_t *fields);
// Gives each process that is not in the trace a location without events.
void places_define_absent(struct job *job);
