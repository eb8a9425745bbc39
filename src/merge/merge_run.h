#pragma once

#include "merge/merge.h"

// Merges the folder of one run, or says why it cannot.
bool merge_run(const char *run, enum merge_detail detail, bool only_if_needed);
