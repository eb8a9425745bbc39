// In place of the papi_*.c files, in a build --without-papi.
#include "hwc/papi_library.h"

#define UNUSED __attribute__((unused))

const char *hwc_built_for(void)
{
    return "none";
}

bool papi_load(const struct hwc_options *options UNUSED, struct problem *problem)
{
    return fail(problem, HWC_PAPI_MISSING,
                "ranktrace was built --without-papi; use the os:: counters, or install PAPI "
                "(Debian: libpapi-dev) and build again");
}

bool papi_lacks_perf(void)
{
    return false;
}

void papi_survey(const struct hwc_visitor *visitor UNUSED)
{
}

void papi_before_fork(void)
{
}

void papi_after_fork(bool is_child UNUSED)
{
}

static bool describe(struct hwc_event *event UNUSED, const struct hwc_options *options,
                     struct problem *problem)
{
    return papi_load(options, problem);
}

static void list(name_visitor *visit UNUSED, void *context UNUSED)
{
}

const struct source papi_source = {.describe = describe, .list = list};
