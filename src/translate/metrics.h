// Counters, from the journal's records to OTF2 metrics.
#pragma once

#include "translate/translator.h"

// A record from RECORD_FIRST_COUNTER on. LOCATION is NULL for a fact in the shared lane.
void metrics_take(struct translator *translator, struct location *location,
                  const struct record *record);
// Writes the latest values, for the ENTER or LEAVE that follows. Called only if location->metrics
// is set. It must leave translator->attributes alone.
void metrics_write(struct location *location, uint64_t time);
// Keeps the values as they were last written, for events that no probe has counted up to.
void metrics_hold(struct location *location);
// Advances the latest values by what was counted inside folded polls.
void metrics_add_polls(struct location *location, const uint64_t *sums, uint32_t words);
// After the locations are defined: writes any definitions that refer to them, and frees all.
void metrics_finish(struct translator *translator);
