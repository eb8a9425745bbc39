// A progress bar on stderr. It shows only on a terminal, and only once work has taken a moment.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *label;
    uint64_t total;
    uint64_t next_draw_ns;
    bool drawn;
};

struct progress progress_begin(const char *label, uint64_t total);
// Reads the clock: call it every few thousand items, from one thread at a time.
void progress_update(struct progress *progress, uint64_t done);
void progress_end(struct progress *progress);
