// Many processes' archives to one trace.
#pragma once

// TRACE is an output folder, which is merged first if need be, or an anchor file. Returns the
// anchor's path, to be freed, or NULL after one message.
char *merge_find_trace(const char *trace);
