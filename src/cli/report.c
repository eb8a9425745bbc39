#include "analysis/report/report.h"
#include "analysis/words.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/traces.h"

#include <stdlib.h>

static void print_json(json_t *document)
{
    json_dumpf(document, stdout, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    putchar('\n');
}

static int compare(json_t *report, const char *against, bool as_json, bool all)
{
    json_t *baseline = read_report(open_named_trace(against));
    if (!baseline)
        return EXIT_FAILURE;
    json_t *comparison = report_compare(report, baseline);
    if (as_json)
        print_json(comparison);
    else
        comparison_print(comparison, all);
    json_decref(comparison);
    json_decref(baseline);
    return EXIT_SUCCESS;
}

static int report(int count, char **arguments)
{
    const char *json = NULL, *all = NULL, *against = NULL;
    const struct option_row options[] = {
        {"all", 'a', NULL, "Print every table in full, with counters.", &all},
        {"json", 0, NULL, "Print everything as JSON.", &json},
        {"against", 0, "BASELINE", "Show what changed since the trace BASELINE.", &against}};
    const struct usage usage = {
        "[OPTIONS] TRACE",
        "Says where the time went: what waited and why, the efficiency, the critical path, "
        "messages and counters. For a hung or killed job it says where each rank "
        "stands.\n\n" TRACE_HELP,
        options,
        LENGTH_OF(options),
        .fewest_operands = 1,
        .most_operands = 1};
    const char *name = arguments[options_parse(&usage, count, arguments)];
    json_t *document = read_report(open_named_trace(name));
    if (!document)
        return EXIT_FAILURE;
    int status = EXIT_SUCCESS;
    if (against) {
        status = compare(document, against, json, all);
    } else if (json) {
        print_json(document);
    } else {
        report_print(document, all);
        char *word = as_shell_word(name);
        putchar('\n');
        print_line("%sTimeline: ranktrace view %s -o trace.html",
                   all ? "" : "Every table: add --all. ", word);
        free(word);
    }
    json_decref(document);
    return status;
}

const struct command report_command = {"report", "Say where the time went", report};
