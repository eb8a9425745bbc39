// What the commands that read a trace, or name one, share.
#pragma once

#include "analysis/trace.h"

#include <jansson.h>

#define TRACE_HELP "TRACE is an output folder, or the anchor file of any OTF2 archive."

// Opens the trace that the user named. Returns NULL after a message.
struct trace *open_named_trace(const char *name);
// Reads the trace and closes it. Returns NULL, after a message, on failure or if TRACE is NULL.
json_t *read_report(struct trace *trace);

// TEXT as a shell would take it for one word. To be freed.
char *as_shell_word(const char *text);
