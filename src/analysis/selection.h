// The part of a trace that view and export are asked for.
#pragma once

#include "analysis/trace.h"

struct selection {
    uint64_t from, to;
    bool *has_location;
};

// Whether any of the time from START to END on the location is selected.
static inline bool is_selected(const struct selection *selection, uint32_t location, uint64_t start,
                               uint64_t end)
{
    return selection->has_location[location] && start <= selection->to && end >= selection->from;
}
