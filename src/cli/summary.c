#include "cli/summary.h"

#include "analysis/report/report.h"
#include "analysis/words.h"
#include "cli/traces.h"
#include "common/message.h"

#include <stdlib.h>

// What can be read in about a tenth of a second.
enum { MOST_EVENTS = 2000000, MOST_LOCATIONS = 512, MOST_FINDINGS = 3 };

static void say_findings(json_t *report)
{
    char *headline = report_headline(report);
    json_t *efficiency =
        json_object_get(json_object_get(report, "efficiency"), "parallel_efficiency");
    if (efficiency && !json_is_object(json_object_get(report, "deadlock")) &&
        json_array_size(json_object_get(report, "threads")) > 1)
        say("%s, parallel efficiency %s", headline, as_percent(json_number_value(efficiency)).text);
    else
        say("%s", headline);
    free(headline);
    json_t *finding;
    size_t i;
    json_array_foreach (json_object_get(report, "findings"), i, finding)
        if (i < MOST_FINDINGS)
            say("%s", json_string_value(json_object_get(finding, "text")));
}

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
    if (events > MOST_EVENTS || trace->locations.count > MOST_LOCATIONS) {
        say("%s, %s, %s", as_count(processes, trace->ranks ? "rank" : "process").text,
            as_seconds(trace_seconds(trace, trace->length)).text, as_count(events, "event").text);
        trace_close(trace);
    } else {
        json_t *report = read_report(trace);
        if (report)
            say_findings(report);
        json_decref(report);
    }
    char *word = as_shell_word(folder);
    say("next: ranktrace report %s", word);
    free(word);
}
