// RANKTRACE_INCLUDE and RANKTRACE_EXCLUDE.
#pragma once

#include "tracer/regions.h"

bool filter_keeps(const struct region *region);
