// How libranktrace-api.so reaches the tracer's counters, if the tracer is loaded.
#pragma once

#include <stdbool.h>

// Returns false if there are counters, but no such set.
__attribute__((visibility("default"))) bool ranktrace_tracer_counter_set(int set);
