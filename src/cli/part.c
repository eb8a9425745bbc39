#include "cli/part.h"

#include "analysis/words.h"
#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/traces.h"
#include "common/settings.h"

#include <stdlib.h>
#include <string.h>

void part_declare_options(struct part_options *values, struct option_row *rows,
                          const char *output_help)
{
    rows[0] = (struct option_row){"output", 'o', "FILE", output_help, &values->output};
    rows[1] =
        (struct option_row){"from", 0, "TIME",
                            "Leave out what ends before TIME, which counts from the start of the "
                            "trace: 1.5s, 200ms, or a number of seconds.",
                            &values->from};
    rows[2] =
        (struct option_row){"to", 0, "TIME", "Leave out what starts after TIME.", &values->to};
    rows[3] = (struct option_row){"ranks", 0, "LIST", "Keep only these ranks, such as 0-3,8.",
                                  &values->ranks};
}

// Every time that we print without a unit is in seconds, so a bare number is too.
static bool parse_time(const char *option, const char *text, uint64_t *nanoseconds)
{
    if (!text || duration_parse(span_trim(span_of(text)), nanoseconds))
        return true;
    char *with_unit = format_text("%.*ss", SPAN_ARGUMENTS(span_trim(span_of(text))));
    bool is_valid = duration_parse(span_of(with_unit), nanoseconds);
    free(with_unit);
    if (!is_valid)
        say("--%s needs a time such as 1.5s or 200ms, not '%s'", option, text);
    return is_valid;
}

static uint64_t time_after(const struct trace *trace, uint64_t nanoseconds)
{
    double ticks = 1e-9 * (double)nanoseconds * (double)trace->ticks_per_second + 0.5;
    return ticks < (double)(UINT64_MAX - trace->start) / 2 ? trace->start + (uint64_t)ticks
                                                           : UINT64_MAX;
}

static bool select_part(struct trace *trace, const struct part_options *values, uint64_t from,
                        uint64_t to, struct selection *selection)
{
    *selection =
        (struct selection){time_after(trace, from), values->to ? time_after(trace, to) : UINT64_MAX,
                           allocate(trace->locations.count, sizeof(bool))};
    bool has_any = !values->ranks;
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        bool is_chosen = !values->ranks || ranges_contain(span_trim(span_of(values->ranks)),
                                                          location_process(trace, i)->number);
        selection->has_location[i] = is_chosen;
        has_any |= is_chosen;
    }
    if (!has_any)
        say("the trace has none of the ranks %s", values->ranks);
    else if (selection->from - trace->start > trace->length)
        say("--from %s is after the trace's end, at %s", values->from,
            as_seconds(trace_seconds(trace, trace->length)).text);
    else
        return true;
    return false;
}

static bool check_options(const struct part_options *values, uint64_t *from, uint64_t *to)
{
    const char *ending = strrchr(values->output, '.');
    if (!parse_time("from", values->from, from) || !parse_time("to", values->to, to))
        return false;
    if (values->to && *to <= *from)
        say("--to must be later than --from");
    else if (values->ranks && !ranges_are_valid(span_trim(span_of(values->ranks))))
        say("--ranks needs a list such as 0-3,8, not '%s'", values->ranks);
    else if (ending && strcmp(ending, ".otf2") == 0)
        say("%s is the name of a trace; give -o the file to write", values->output);
    else
        return true;
    return false;
}

int part_write(const struct part_options *values, const char *name, part_writer write)
{
    uint64_t from = 0, to = 0;
    if (!check_options(values, &from, &to))
        return EXIT_USAGE;
    struct trace *trace = open_named_trace(name);
    if (!trace)
        return EXIT_FAILURE;
    struct selection selection;
    FILE *stream =
        select_part(trace, values, from, to, &selection) ? output_file_open(values->output) : NULL;
    bool is_written = stream && output_file_close(stream, write(trace, &selection, stream));
    if (is_written && trace_fault_count(trace))
        say("the trace has %s; 'ranktrace check' lists them",
            as_count(trace_fault_count(trace), "fault").text);
    free(selection.has_location);
    trace_close(trace);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
