#include "cli/traces.h"

#include "merge/merge.h"

#include <stdlib.h>

struct trace *open_named_trace(const char *name)
{
    char *anchor = merge_find_trace(name);
    struct trace *trace = anchor ? trace_open(anchor) : NULL;
    free(anchor);
    return trace;
}
