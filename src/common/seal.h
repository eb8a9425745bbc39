// Digests of a process's archive, taken when it is finished. OTF2 has none, and its readers crash
// or loop on a damaged file.
#pragma once

#include <stdint.h>

struct seal {
    uint64_t definitions; // the anchor and the definitions, whole
    uint64_t event_ends;  // the name, size, start and end of each event file
    uint64_t events;      // each event file, whole
};

// Both take the process's folder. They return NULL, or what went wrong.
const char *seal_take(struct seal *seal, const char *folder);
// Reads an event file whole only if it was written to after the identity file.
const char *seal_check(const struct seal *seal, const char *folder);
