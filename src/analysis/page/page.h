// The viewer and a trace's data as one HTML file.
#pragma once

#include "analysis/selection.h"

#include <stdio.h>

// NAME is the trace as a word of a command. Returns false after a message if the trace cannot be
// read; the caller checks the stream.
bool page_write(struct trace *trace, const struct selection *selection, const char *name,
                FILE *stream);
