#pragma once

#include <sched.h>
#include <stddef.h>

// How many cores this thread may run on. The call fails only where there are more than it can list.
static inline size_t count_allowed_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? CPU_SETSIZE
                                                          : (size_t)CPU_COUNT(&allowed);
}
