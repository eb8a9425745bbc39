#include "analysis/export/export.h"
#include "cli/commands.h"
#include "cli/part.h"
#include "cli/traces.h"
#include "common/message.h"
#include "common/text.h"

#include <string.h>

static int export(int count, char **arguments)
{
    const char *format = NULL;
    struct part_options values = {.output = "-"};
    struct option_row options[PART_OPTIONS + 1] = {
        {"format", 'f', "chrome|csv",
         "chrome is JSON for Perfetto, and csv one table for spreadsheets and data frames. "
         "Default: by the ending of FILE, .json or .csv.",
         &format}};
    part_declare_options(&values, options + 1, "The file to write. Default: standard output.");
    const struct usage usage = {
        "[OPTIONS] TRACE",
        "Writes a trace's calls, messages, counters and samples in another format.\n\n" TRACE_HELP,
        options,
        LENGTH_OF(options),
        .fewest_operands = 1,
        .most_operands = 1};
    const char *name = arguments[options_parse(&usage, count, arguments)];
    const char *dot = strrchr(values.output, '.');
    struct span chosen = span_trim(span_of(format ? format : dot ? dot + 1 : ""));
    if (span_is(chosen, "csv"))
        return part_write(&values, name, export_csv);
    if (span_is(chosen, format ? "chrome" : "json"))
        return part_write(&values, name, export_chrome);
    if (format)
        say("--format is chrome or csv, not '%s'", format);
    else
        say("export needs --format chrome or --format csv");
    return EXIT_USAGE;
}

const struct command export_command = {"export", "Write a trace for Perfetto, or as CSV", export};
