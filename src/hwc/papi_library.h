// What the rest of hwc needs of PAPI besides its source. papi_absent.c has the same without it.
#pragma once

#include "hwc/source.h"

bool papi_load(const struct hwc_options *options, struct problem *problem);
// Whether PAPI has loaded and its perf_event component is off.
bool papi_lacks_perf(void);
// Shows the library and its components, once it has loaded.
void papi_survey(const struct hwc_visitor *visitor);
void papi_before_fork(void);
void papi_after_fork(bool is_child);
