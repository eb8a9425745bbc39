// Records that later ones depend on, which a flight recorder must keep, and diagnostics.
#pragma once

#include "tracer/thread.h"

// As lane_append_text, at the present time. THREAD is the caller's, inside a probe, or NULL.
void fact_append(struct thread *thread, uint32_t kind, const void *head, size_t head_bytes,
                 const char *text);
// Tells the user, once for the whole run, and stores the message in the trace.
void diagnose(const char *format, ...) __attribute__((format(printf, 1, 2)));
void facts_reset_in_child(void);
