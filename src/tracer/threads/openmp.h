// The probes of OpenMP, whichever runtime calls them. Each is a whole probe.
#pragma once

#include "tracer/threads/scopes.h"

enum openmp_region {
    OPENMP_PARALLEL,
    OPENMP_BARRIER,
    OPENMP_IMPLICIT_BARRIER,
    OPENMP_CRITICAL,
    OPENMP_CRITICAL_BLOCK,
    OPENMP_ORDERED,
    OPENMP_ORDERED_BLOCK,
    OPENMP_TASK,
    OPENMP_TASKLOOP,
    OPENMP_TASKWAIT,
    OPENMP_TASKGROUP,
    OPENMP_SET_LOCK,
    OPENMP_TEST_LOCK,
    OPENMP_UNSET_LOCK,
    OPENMP_SET_NEST_LOCK,
    OPENMP_TEST_NEST_LOCK,
    OPENMP_UNSET_NEST_LOCK,
    OPENMP_REGION_COUNT
};

extern HIDDEN struct region openmp_regions[OPENMP_REGION_COUNT];

// Returns the fork's id, or 0 if the region is not recorded. The next three take that too.
uint64_t openmp_fork(uintptr_t site, unsigned threads_wanted);
void openmp_begin_team(uint64_t fork, unsigned member, unsigned size);
void openmp_end_team(uint64_t fork);
// Also ends the team on the members that have not said so.
void openmp_join(uint64_t fork);

// A construct. Every start has its end, and they nest.
void openmp_enter(enum openmp_region region, uintptr_t site, bool is_wanted);
void openmp_leave(enum openmp_region region);

// After openmp_enter of OPENMP_CRITICAL or OPENMP_ORDERED. LOCK is 0 for the latter.
void openmp_begin_block(enum openmp_region region, uintptr_t lock);
// Best called before the lock is given up. Otherwise translation takes the next holder's time.
void openmp_end_block(enum openmp_region region, uintptr_t lock);

// Whether tasks are being recorded now.
bool openmp_wants_tasks(void);
// Returns the task's id, or 0 if it is not recorded.
uint64_t openmp_create_task(uintptr_t site);
// Returns false if the task is not recorded, and must not be ended.
bool openmp_begin_task(uint64_t task, uintptr_t site);
void openmp_end_task(uint64_t task, bool is_complete);
