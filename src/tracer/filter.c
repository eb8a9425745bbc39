#include "tracer/filter.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

static const char *const paradigm_names[] = {
    [PARADIGM_MPI] = "mpi",   [PARADIGM_PTHREAD] = "pthread",    [PARADIGM_OPENMP] = "openmp",
    [PARADIGM_USER] = "user", [PARADIGM_COMPILER] = "functions",
};

static bool item_matches(struct span item, const struct region *region)
{
    char pattern[1024];
    snprintf(pattern, sizeof pattern, "%.*s", SPAN_ARGUMENTS(item));
    return span_is(item, paradigm_names[region->paradigm]) ||
           (region->family && span_is(item, region->family)) ||
           fnmatch(pattern, region->name, FNM_CASEFOLD) == 0;
}

static bool list_matches(struct span list, const struct region *region)
{
    // A space may be part of a region's name, or stand between two names.
    for (struct span item, word; span_next_item(&list, ",;\n", &item);) {
        if (item_matches(item, region))
            return true;
        while (span_next_item(&item, " \t", &word))
            if (item_matches(word, region))
                return true;
    }
    return false;
}

bool filter_keeps(const struct region *region)
{
    int saved_errno = errno;
    struct span include = tracer.settings.of[SETTING_INCLUDE].text;
    bool kept = (!include.length || list_matches(include, region)) &&
                !list_matches(tracer.settings.of[SETTING_EXCLUDE].text, region);
    errno = saved_errno;
    return kept;
}
