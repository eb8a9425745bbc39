// A report is one JSON document, whose keys docs/analysis.md lists. The text, the comparison and
// the page are all made from it.
#pragma once

#include "analysis/profile/profile.h"

#include <jansson.h>

enum { REPORT_FORMAT = 1 };

json_t *report_make(struct profile *profile);
// "lmp: 2 ranks, 1.20 s, 17,748 events". To be freed.
char *report_headline(json_t *report);
// Prints one screen, or with ALL every table in full.
void report_print(json_t *report, bool all);

// What changed from BASELINE to REPORT.
json_t *report_compare(json_t *report, json_t *baseline);
void comparison_print(json_t *comparison, bool all);
