// Pairs of moments on two hosts that are known to be in order.
#pragma once

#include "common/array.h"

#include <stdint.h>

struct bound {
    uint32_t from, to; // clocks
    uint16_t from_segment, to_segment;
    uint32_t is_doubtful;  // it rests on a guess at what a gap in the record holds
    double sent, received; // in each clock's ticks since its first
};

// While both clocks run evenly, the lower convex hull of their bounds implies all the others. So a
// few for each pair of segments are kept, however many messages there are.
struct bounds {
    ARRAY(struct bound) list;
    size_t thinned_count;
};

void bounds_add(struct bounds *bounds, struct bound bound);
// Leaves only the hulls.
void bounds_thin(struct bounds *bounds);
