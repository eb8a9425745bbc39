// Each location's events, in batches that other threads decode ahead of their use.
#pragma once

#include "analysis/event.h"
#include "analysis/trace.h"

struct sources;

struct sources *sources_open(struct trace *trace);
// Gives the location's next events, which last until the next call for it. Returns 0 at their end,
// and after a failure.
size_t sources_take(struct sources *sources, uint32_t location, const struct event **events);
uint64_t sources_expected_events(const struct sources *sources);
bool sources_failed(const struct sources *sources);
// Returns false, after a message, if anything failed.
bool sources_close(struct sources *sources);
