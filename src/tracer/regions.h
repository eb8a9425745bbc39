// The named things that a thread enters and leaves. Each is defined in the journal at its first
// use.
#pragma once

#include "tracer/thread.h"

struct region {
    const char *name;
    const char *family; // for filters, beside the paradigm's name
    uint8_t paradigm;   // enum paradigm
    uint8_t role;       // enum role
    bool filtered_out;
    uint32_t id; // REGION_HIDDEN until it is defined
    struct region *next_defined;
};

uint32_t region_define(struct thread *thread, struct region *region);
void regions_reset_in_child(void);

// REGION_HIDDEN if the filters leave it out. Call it inside a probe.
ALWAYS_INLINE uint32_t region_id(struct thread *thread, struct region *region)
{
    uint32_t id = __atomic_load_n(&region->id, __ATOMIC_ACQUIRE);
    return likely(id) ? id : region_define(thread, region);
}
