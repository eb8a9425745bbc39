#include "analysis/page/page.h"
#include "cli/commands.h"
#include "cli/part.h"
#include "cli/traces.h"
#include "common/message.h"

#include <stdlib.h>
#include <string.h>

static const char *trace_name;

static bool write_page(struct trace *trace, const struct selection *selection, FILE *stream)
{
    char *word = as_shell_word(trace_name);
    bool is_read = page_write(trace, selection, word, stream);
    free(word);
    return is_read;
}

static int view(int count, char **arguments)
{
    struct part_options values = {.output = "trace.html"};
    struct option_row options[PART_OPTIONS];
    part_declare_options(&values, options, "The page to write. Default: trace.html.");
    const struct usage usage = {
        "[OPTIONS] TRACE",
        "Writes one HTML page that needs no network: a timeline, a summary of functions, a "
        "communication matrix and the findings. The short calls of a large trace are summed; "
        "choose a part of it to see them all.\n\n" TRACE_HELP,
        options,
        LENGTH_OF(options),
        .fewest_operands = 1,
        .most_operands = 1};
    trace_name = arguments[options_parse(&usage, count, arguments)];
    int status = part_write(&values, trace_name, write_page);
    if (status == EXIT_SUCCESS && strcmp(values.output, "-") != 0)
        say("wrote %s; open it in any browser", values.output);
    return status;
}

const struct command view_command = {"view", "Write a page with the trace's timeline", view};
