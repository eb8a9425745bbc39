#include "analysis/pass.h"
#include "analysis/words.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/traces.h"
#include "common/message.h"

#include <stdlib.h>

static void print_totals(struct trace *trace, const struct pass_totals *totals)
{
    uint64_t processes = 0, partial = 0;
    ARRAY_EACH (process, trace->processes) {
        processes += process->threads > 0;
        partial += process->partial != NULL;
    }
    print_line("%s: no faults", trace->anchor);
    print_line("%s, %s, %s", as_count(processes, "process").text,
               as_count(trace->locations.count, "location").text,
               as_count(totals->events, "event").text);
    if (trace->is_one_process)
        print_line("This is one process's archive, so messages and collectives were not matched");
    else
        print_line("%s of %s, %s, %s", as_count(totals->messages, "matched message").text,
                   as_count(totals->bytes, "byte").text, as_count(totals->requests, "request").text,
                   as_count(totals->collectives, "collective").text);
    if (totals->threads || totals->locks)
        print_line("%s, %s", as_count(totals->threads, "created thread").text,
                   as_count(totals->locks, "lock acquisition").text);
    if (partial || totals->excused)
        print_line("%s, %s excused", as_count(partial, "partial process").text,
                   as_count(totals->excused, "unmatched record").text);
}

static void say_faults(const struct trace *trace)
{
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        const struct faults *faults = &trace->faults[kind];
        for (size_t i = 0; i < faults->count && i < FAULT_EXAMPLES; i++)
            say("%s: %s", fault_names[kind], faults->examples[i]);
        if (faults->count > FAULT_EXAMPLES)
            say("%s: and %s more", fault_names[kind],
                as_integer(faults->count - FAULT_EXAMPLES).text);
    }
    say("%s has %s", trace->anchor, as_count(trace_fault_count(trace), "fault").text);
}

static int check(int count, char **arguments)
{
    static const struct usage usage = {
        .operands = "TRACE",
        .description = "Checks what a trace means: nesting, time order, references, event counts, "
                       "both halves of every message and request, agreement on collectives, "
                       "threads, locks, and counters that never fall. Exits 1 on a "
                       "fault.\n\n" TRACE_HELP,
        .fewest_operands = 1,
        .most_operands = 1};
    struct trace *trace = open_named_trace(arguments[options_parse(&usage, count, arguments)]);
    if (!trace)
        return EXIT_FAILURE;
    struct pass_totals totals;
    bool is_read = pass_run(trace, NULL, 0, &totals), is_clean = !trace_fault_count(trace);
    if (is_read && is_clean)
        print_totals(trace, &totals);
    else if (is_read)
        say_faults(trace);
    trace_close(trace);
    return is_read && is_clean ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command check_command = {"check", "Check that a trace is consistent", check};
