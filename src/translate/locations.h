// The locations of a process: their making, their gaps and their end.
#pragma once

#include "translate/translator.h"

struct location *location_add(struct translator *translator);
void location_rename(struct location *location, const char *name);

// Marks the place from which events are missing, and why.
void location_begin_gap(struct location *location, uint64_t time, const char *reason);
void location_end_gap(struct location *location, uint64_t time);

// Closes every event file, and defines the locations.
void locations_define(struct translator *translator);
void locations_free(struct translator *translator);
