// What check, report, view and export share.
#pragma once

#include "analysis/trace.h"

#define TRACE_HELP "TRACE is an output folder, or the anchor file of any OTF2 archive."

// Opens the trace that the user named. Returns NULL after a message.
struct trace *open_named_trace(const char *name);
