// RANKTRACE_INCLUDE and RANKTRACE_EXCLUDE. Nothing here allocates or changes errno.
#pragma once

#include "common/records.h"
#include "common/text.h"

struct filter {
    struct span include, exclude;
};

// FAMILY may be NULL.
bool filter_keeps_name(struct filter filter, enum paradigm paradigm, const char *family,
                       const char *name);
// False if the filter leaves out all of a paradigm's regions, whatever their names.
bool filter_may_keep(struct filter filter, enum paradigm paradigm);
// Matches a shell pattern, in any letter case.
bool name_matches(const char *pattern, const char *name);
