// What changed between two runs. Functions and counters are matched by name, because lines move.
#include "analysis/report/layout.h"
#include "analysis/report/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *change(json_t *rows, const char *name, const char *unit, double value,
                      double baseline)
{
    json_t *row = append(rows, json_pack("{ss ss}", "name", name, "unit", unit));
    put_real(row, "value", value);
    put_real(row, "baseline", baseline);
    put_real(row, "change", value - baseline);
    return row;
}

static void compare_figure(json_t *rows, json_t *const reports[2], const char *name,
                           const char *unit, const char *path)
{
    double value = real_at(reports[0], path), baseline = real_at(reports[1], path);
    if (value != 0 || baseline != 0)
        change(rows, name, unit, value, baseline);
}

// What only one run has is 0 in the other if IS_ZERO_IF_ABSENT, and else left out.
static json_t *compare_list(json_t *const reports[2], const char *list, const char *name_key,
                            const char *value_key, const char *unit, bool is_zero_if_absent)
{
    json_t *by_name = json_object(), *rows = json_array(), *row, *sums;
    size_t i;
    for (int side = 0; side < 2; side++) {
        json_array_foreach (at(reports[side], list), i, row) {
            if (!at(row, value_key))
                continue;
            if (!json_object_get(by_name, text_at(row, name_key)))
                put(by_name, text_at(row, name_key),
                    json_pack("{ss}", "unit", unit ? unit : text_at(row, "unit")));
            sums = json_object_get(by_name, text_at(row, name_key));
            const char *key = side ? "baseline" : "value";
            put_real(sums, key, real_at(sums, key) + real_at(row, value_key));
        }
    }
    const char *name;
    json_object_foreach (by_name, name, sums)
        if (is_zero_if_absent || (at(sums, "value") && at(sums, "baseline")))
            change(rows, name, text_at(sums, "unit"), real_at(sums, "value"),
                   real_at(sums, "baseline"));
    json_decref(by_name);
    if (is_zero_if_absent)
        sort_by(rows, "change", SIZE_MAX);
    return rows;
}

json_t *report_compare(json_t *report, json_t *baseline)
{
    static const char *const figures[][3] = {
        {"whole run", "s", "seconds"},
        {"between MPI_Init and MPI_Finalize", "s", "efficiency.runtime_seconds"},
        {"computation of the busiest", "s", "efficiency.most_compute_seconds"},
        {"mean computation", "s", "efficiency.mean_compute_seconds"},
        {"parallel efficiency", "share", "efficiency.parallel_efficiency"},
        {"load balance", "share", "efficiency.load_balance"},
        {"communication efficiency", "share", "efficiency.communication_efficiency"},
        {"messages", "", "messages.count"},
        {"bytes in messages", "B", "messages.bytes"}};
    json_t *const reports[2] = {report, baseline}, *rows = json_array(), *value;
    for (size_t i = 0; i < LENGTH_OF(figures); i++)
        if (i != 1 || strcmp(text_at(report, "efficiency.of"), "ranks") == 0)
            compare_figure(rows, reports, figures[i][0], figures[i][1], figures[i][2]);
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        compare_figure(rows, reports, wait_phrase(wait_names[kind]).text, "s", wait_key(kind).text);
    const char *name;
    json_object_foreach (at(report, "derived"), name, value)
        if (at(at(baseline, "derived"), name))
            change(rows, name, strstr(name, "_rate") ? "share" : "", json_number_value(value),
                   real_at(at(baseline, "derived"), name));
    return json_pack("{si sO sO so so so so so}", "format", REPORT_FORMAT, "report", report,
                     "baseline", baseline, "figures", rows, "functions",
                     compare_list(reports, "functions", "function", "own_seconds", "s", true),
                     "samples",
                     compare_list(reports, "samples.functions", "function", "samples", "", true),
                     "counters", compare_list(reports, "counters", "name", "total", NULL, false),
                     "energy", compare_list(reports, "energy", "name", "joules", "J", false));
}

static void add_quantity(struct grid *grid, double value, const char *unit, bool is_change)
{
    bool is_share = strcmp(unit, "share") == 0;
    char *text = format_text("%s%s",
                             value < 0                ? "-"
                             : is_change && value > 0 ? "+"
                                                      : "",
                             is_share ? as_percent(fabs(value)).text
                                      : quantity_phrase(fabs(value), unit).text);
    grid_add(grid, text);
    free(text);
}

static void print_changes(json_t *rows, const char *heading, size_t most, bool all)
{
    struct grid grid =
        grid_new("lrrrr", (const char *const[]){heading, "this run", "baseline", "change", ""});
    json_t *row;
    size_t i;
    json_array_foreach (rows, i, row) {
        if (i == most && !all)
            break;
        const char *unit = text_at(row, "unit");
        grid_add(&grid, text_at(row, "name"));
        add_quantity(&grid, real_at(row, "value"), unit, false);
        add_quantity(&grid, real_at(row, "baseline"), unit, false);
        add_quantity(&grid, real_at(row, "change"), unit, true);
        if (real_at(row, "baseline") > 0 && strcmp(unit, "share") != 0)
            add_quantity(&grid, real_at(row, "change") / real_at(row, "baseline"), "share", true);
        else
            grid_add(&grid, "");
    }
    grid_print(&grid, all);
}

void comparison_print(json_t *comparison, bool all)
{
    json_t *report = at(comparison, "report"), *baseline = at(comparison, "baseline");
    char *headlines[] = {report_headline(report), report_headline(baseline)};
    print_line("This run  %s", headlines[0]);
    print_line("Baseline  %s", headlines[1]);
    free(headlines[0]);
    free(headlines[1]);
    // Starting MPI takes what it takes, so the runs are compared without it where they can be.
    const char *key = at(report, "efficiency") && at(baseline, "efficiency")
                          ? "efficiency.runtime_seconds"
                          : "seconds";
    double before = real_at(baseline, key), change = real_at(report, key) - before;
    putchar('\n');
    if (change == 0 || before <= 0)
        print_paragraph("* ", "This run's work took %s, and the baseline's %s.",
                        as_seconds(real_at(report, key)).text, as_seconds(before).text);
    else
        print_paragraph("* ", "This run's work took %s (%s) %s than the baseline's.",
                        as_seconds(fabs(change)).text, as_percent(fabs(change) / before).text,
                        change > 0 ? "longer" : "less");
    print_changes(at(comparison, "figures"), "Figure", SIZE_MAX, all);
    print_changes(at(comparison, "functions"), "Own time of function", 6, all);
    print_changes(at(comparison, "samples"), "Samples in function", 4, all);
    print_changes(at(comparison, "counters"), "Counter", 6, all);
    print_changes(at(comparison, "energy"), "Energy", 4, all);
}
