// The filters, as the traced process has them.
#pragma once

#include "tracer/regions.h"

bool filter_keeps(const struct region *region);
// Functions have no names until translation, so the filters are recorded for it. False if they
// keep no function anyway. Call it inside a probe.
bool filter_hand_on(struct thread *thread);
