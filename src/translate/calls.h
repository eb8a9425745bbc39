// Entering and leaving regions, kept balanced whatever the journal holds.
#pragma once

#include "translate/translator.h"

// The region that the journal gave this id. Undefined for REGION_HIDDEN.
OTF2_RegionRef calls_region(struct translator *translator, uint32_t id);
void calls_define_region(struct translator *translator, const struct record *record);

// SITE is the return address, or 0.
void call_enter(struct location *location, uint64_t time, OTF2_RegionRef region, uint64_t site);
// Does nothing if no call is open, as after a gap.
void call_leave(struct location *location, uint64_t time);
// Closes every open call, and marks it as cut short.
void calls_cut_short(struct location *location, uint64_t time);

void calls_take_enter(struct location *location, const struct record *record);
void calls_take_leave(struct location *location, const struct record *record);
void calls_take_polls(struct location *location, const struct record *record);
