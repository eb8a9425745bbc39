#include "cli/summary.h"

#include "analysis/trace.h"
#include "analysis/words.h"
#include "common/message.h"

void report_print_summary(const char *anchor, const char *folder)
{
    struct trace *trace = trace_open(anchor);
    if (!trace)
        return;
    uint64_t events = 0, processes = 0;
    ARRAY_EACH (location, trace->locations)
        events += location->declared_events;
    ARRAY_EACH (process, trace->processes)
        processes += process->threads > 0;
    say("traced %s for %s: %s", as_count(processes, "process").text,
        as_seconds(trace_seconds(trace, trace->length)).text, as_count(events, "event").text);
    say("next: ranktrace report %s", folder);
    trace_close(trace);
}
