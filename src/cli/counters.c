#include "analysis/words.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "common/array.h"
#include "common/message.h"
#include "hwc/hwc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_COLUMNS = 34 };

static unsigned problems;

static unsigned long thread_id(void)
{
    return (unsigned long)gettid();
}

static void report(enum hwc_error kind __attribute__((unused)), const char *message)
{
    problems++;
    fflush(stdout);
    say("%s", message);
}

// Prints a heading unless it is the one above.
static void begin_section(const char *heading)
{
    static const char *current;
    if (heading != current)
        printf("%s%s\n", current ? "\n" : "", heading);
    current = heading;
}

static void print_event(const struct hwc_event *event)
{
    static const char *const prefixes[] = {"n", "u", "m", "", "k", "M", "G"};
    char unit[HWC_WORD_BYTES + 16];
    if (event->binary_exponent)
        snprintf(unit, sizeof unit, "2^%d %s", event->exponent, event->unit);
    else
        snprintf(unit, sizeof unit, "%s%s", prefixes[event->exponent / 3 + 3],
                 *event->unit ? event->unit : "#");
    print_line("  %-*s %-4s %s%s%s%s", NAME_COLUMNS, event->name, unit, event->description,
               event->is_gauge ? " (gauge)" : "", event->is_host ? " (whole host)" : "",
               event->is_estimate ? " (estimate)" : "");
}

static void show_library(const char *version, const char *file)
{
    begin_section("PAPI:");
    print_line("  %s, from %s", version, file);
}

static void show_component(const char *name, const char *why_off)
{
    begin_section("Components:");
    print_line("  %-20s %s%s", name, why_off ? "off: " : "on", why_off ? why_off : "");
    if (why_off && strcmp(name, "perf_event") == 0)
        printf("  %-20s the kernel's software events are opened without it\n", "");
}

static void show_event(const struct hwc_event *event)
{
    begin_section("Events that count here:");
    print_event(event);
}

static void show_group(struct span name, struct span list)
{
    begin_section("Groups:");
    print_line("  %-10.*s %.*s", SPAN_ARGUMENTS(name), SPAN_ARGUMENTS(list));
}

static void print_set(const struct hwc_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        print_event(set->events[i]);
}

static int show_plan(struct span list, const struct hwc_options *options)
{
    struct hwc_plan *plan = hwc_plan_create(list, options);
    size_t events = plan ? plan->host.count : 0;
    for (size_t i = 0; plan && i < plan->set_count; i++) {
        if (plan->sets[i].count)
            printf("Set %zu, on each thread%s:\n", i, plan->set_count > 1 ? ", in turn" : "");
        print_set(&plan->sets[i]);
        events += plan->sets[i].count;
    }
    if (plan && plan->host.count) {
        puts("On a timer, once a host:");
        print_set(&plan->host);
    }
    hwc_plan_free(plan);
    if (!events && !problems)
        say("the list names no counter");
    return events && !problems ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int count, char **arguments)
{
    static const enum setting chosen[] = {SETTING_COUNTER_DOMAIN, SETTING_COUNTER_SHARING,
                                          SETTING_PAPI_LIBRARY};
    const char *values[LENGTH_OF(chosen)] = {0};
    struct option_row rows[LENGTH_OF(chosen)];
    for (size_t i = 0; i < LENGTH_OF(chosen); i++) {
        const struct setting_row *row = &setting_table[chosen[i]];
        rows[i] = (struct option_row){row->option, row->letter, row->form, row->help, &values[i]};
    }
    const struct usage usage = {
        .operands = "[OPTIONS] [LIST]",
        .description = "Lists PAPI's components, the events that really start on this host, and "
                       "the groups. Given a LIST, shows what a trace would record and in which "
                       "sets, says why any counter would be left out, and then exits with 1.",
        .options = rows,
        .option_count = LENGTH_OF(rows),
        .most_operands = count};
    int first = options_parse(&usage, count, arguments);

    struct settings settings;
    char problem[MESSAGE_MAX];
    settings_load(&settings, NULL);
    for (size_t i = 0; i < LENGTH_OF(chosen); i++) {
        const char *value = values[i] ? values[i] : getenv(setting_table[chosen[i]].variable);
        if (value && !setting_parse(chosen[i], value, &settings.of[chosen[i]], problem)) {
            say("%s", problem);
            return EXIT_USAGE;
        }
    }
    struct hwc_options options = hwc_options_from(&settings);
    options.thread_id = thread_id;
    options.report = report;
    if (first == count) {
        hwc_survey(&options,
                   &(struct hwc_visitor){show_library, show_component, show_event, show_group});
        return EXIT_SUCCESS;
    }
    // The shell splits a list with spaces in it.
    char *list = format_text("%s", arguments[first]);
    while (++first < count) {
        char *longer = format_text("%s %s", list, arguments[first]);
        free(list);
        list = longer;
    }
    int status = show_plan(span_trim(span_of(list)), &options);
    free(list);
    return status;
}

const struct command counters_command = {
    .name = "counters", .summary = "List what counts on this host, or try a list", .run = run};
