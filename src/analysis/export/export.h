// Streams a trace in other formats, as the pass reads it. Both return false after a message if the
// trace cannot be read; the caller checks the stream.
#pragma once

#include "analysis/selection.h"

#include <stdio.h>

bool export_chrome(struct trace *trace, const struct selection *selection, FILE *stream);
bool export_csv(struct trace *trace, const struct selection *selection, FILE *stream);
