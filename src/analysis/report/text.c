// The report for a terminal.
#include "analysis/report/layout.h"
#include "analysis/report/parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Ranks that stand at the same place for the same thing share a line.
static void print_stands(json_t *report, bool all)
{
    enum { STANDS_ON_SCREEN = 16 };
    json_t *groups = json_object(), *stand, *ranks, *cycle = at(report, "deadlock.cycle");
    size_t i, shown = 0;
    const char *text;
    if (cycle)
        puts("\nThe cycle");
    json_array_foreach (cycle, i, stand) {
        char *description = describe_stand(stand);
        if (all || i < STANDS_ON_SCREEN)
            print_paragraph(i ? "  -> " : "     ", "%s: %s", text_at(stand, "label"), description);
        free(description);
    }
    if (cycle)
        print_line("  -> %s", text_at(cycle, "0.label"));
    json_array_foreach (at(report, "stands"), i, stand) {
        char *description = describe_stand(stand);
        uint64_t thread = integer_at(stand, "thread");
        char *key = thread ? format_text(", thread %" PRIu64 ": %s", thread, description)
                           : format_text(": %s", description);
        if (!json_object_get(groups, key))
            put(groups, key, json_array());
        append(json_object_get(groups, key), json_incref(at(stand, "rank")));
        free(key);
        free(description);
    }
    if (json_array_size(at(report, "stands")) > json_array_size(cycle)) {
        puts("\nWhere each rank stands");
        json_object_foreach (groups, text, ranks)
            if (all || shown++ < STANDS_ON_SCREEN)
                print_paragraph("  ", "%s%s", ranks_phrase(ranks, report).text, text);
        if (shown > STANDS_ON_SCREEN)
            print_line("  and %s", as_count(shown - STANDS_ON_SCREEN, "more place").text);
    }
    json_decref(groups);
}

static void print_efficiency(json_t *report)
{
    json_t *efficiency = at(report, "efficiency"), *path = at(report, "critical_path");
    if (!efficiency || at(report, "deadlock") || json_array_size(at(report, "threads")) < 2)
        return;
    print_paragraph("Efficiency     ", "parallel %s = load balance %s x communication %s%s%s",
                    as_percent(real_at(efficiency, "parallel_efficiency")).text,
                    as_percent(real_at(efficiency, "load_balance")).text,
                    as_percent(real_at(efficiency, "communication_efficiency")).text,
                    at(efficiency, "hybrid_efficiency") ? "; counting every thread, " : "",
                    at(efficiency, "hybrid_efficiency")
                        ? as_percent(real_at(efficiency, "hybrid_efficiency")).text
                        : "");
    double seconds = real_at(path, "seconds");
    if (seconds > 0)
        print_paragraph("Critical path  ", "%s, of which %s is in MPI and %s on %s",
                        as_seconds(seconds).text,
                        as_percent(real_at(path, "mpi_seconds") / seconds).text,
                        as_percent(real_at(path, "threads.0.seconds") / seconds).text,
                        text_at(path, "threads.0.label"));
}

static void print_waiting(json_t *report)
{
    char text[WAIT_KINDS * 64] = "";
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        double seconds = real_at(report, wait_key(kind).text);
        size_t length = strlen(text);
        if (seconds > 0)
            snprintf(text + length, sizeof text - length, "%s%.30s %.30s", length ? ", " : "",
                     wait_phrase(wait_names[kind]).text, as_seconds(seconds).text);
    }
    print_paragraph("Waiting        ", "%s", text);
}

static void print_messages(json_t *report)
{
    json_t *messages = at(report, "messages"), *sizes = json_copy(at(messages, "sizes"));
    sort_by(sizes, "count", 1);
    if (integer_at(messages, "count"))
        print_paragraph(
            "Messages       ",
            "%s of %s, most often %s to %s; heaviest from rank %" PRIu64 " to %" PRIu64 ", %s",
            as_integer(integer_at(messages, "count")).text,
            as_bytes(real_at(messages, "bytes")).text,
            as_bytes(real_at(sizes, "0.least_bytes")).text,
            as_bytes(real_at(sizes, "0.most_bytes")).text, integer_at(messages, "pairs.0.from"),
            integer_at(messages, "pairs.0.to"), as_bytes(real_at(messages, "pairs.0.bytes")).text);
    json_decref(sizes);
}

static void write_counter(FILE *stream, json_t *counter)
{
    const char *unit = text_at(counter, "unit");
    fprintf(stream, "%s ", text_at(counter, "name"));
    if (at(counter, "joules"))
        fprintf(stream, "%s (%s)", quantity_phrase(real_at(counter, "joules"), "J").text,
                quantity_phrase(real_at(counter, "watts"), "W").text);
    else if (at(counter, "total"))
        fputs(quantity_phrase(real_at(counter, "total"), unit).text, stream);
    else
        fprintf(stream, "%s on average, %s at most",
                quantity_phrase(real_at(counter, "mean"), unit).text,
                quantity_phrase(real_at(counter, "most"), unit).text);
    if (at(counter, "host"))
        fprintf(stream, " on %s", text_at(counter, "host"));
    fputs(json_is_true(at(counter, "estimate")) ? " (estimate); " : "; ", stream);
}

static void print_counters(const char *lead, json_t *counters, json_t *derived, size_t most)
{
    char *text;
    size_t length, i;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        out_of_memory();
    const char *key;
    json_t *value;
    json_object_foreach (derived, key, value)
        fprintf(stream, "%s %s; ", key, derived_words(key, json_number_value(value)).text);
    json_array_foreach (counters, i, value)
        if (i < most)
            write_counter(stream, value);
    if (i > most)
        fprintf(stream, "and %zu more; ", i - most);
    if (fclose(stream))
        out_of_memory();
    print_paragraph(lead, "%.*s", length ? (int)length - 2 : 0, text);
    free(text);
}

static void print_remarks(json_t *report, const char *lead, const char *key, size_t most)
{
    json_t *row;
    size_t i;
    json_array_foreach (at(report, key), i, row)
        if (i < most)
            print_paragraph(lead, "%s: %s", ranks_phrase(at(row, "ranks"), report).text,
                            text_at(row, "text"));
    if (i > most)
        print_paragraph(lead, "and %zu more", i - most);
}

static void print_figures(json_t *report, bool all)
{
    putchar('\n');
    print_efficiency(report);
    print_waiting(report);
    print_messages(report);
    print_counters("Counters       ", at(report, "counters"), at(report, "derived"),
                   all ? SIZE_MAX : 6);
    print_counters("Energy         ", at(report, "energy"), NULL, all ? SIZE_MAX : 4);
    if (all || !json_array_size(at(report, "energy")))
        print_counters("Host counters  ", at(report, "host_counters"), NULL, all ? SIZE_MAX : 3);
    double overhead = real_at(report, "overhead.share");
    if (at(report, "overhead"))
        print_paragraph("Overhead       ", "tracing took %s %s of all time",
                        overhead < 0.001 ? "under" : "about",
                        as_percent(overhead < 0.001 ? 0.001 : overhead).text);
    if (real_at(report, "clock_uncertainty_seconds") > 0)
        print_paragraph("Clocks         ", "those of two hosts may be %s apart",
                        as_seconds(real_at(report, "clock_uncertainty_seconds")).text);
    print_remarks(report, "Diagnostic     ", "diagnostics", all ? SIZE_MAX : 3);
    print_remarks(report, "Partial        ", "partial", all ? SIZE_MAX : 2);
    print_remarks(report, "Gap            ", "gaps", all ? SIZE_MAX : 2);
}

char *report_headline(json_t *report)
{
    size_t ranks = json_array_size(at(report, "ranks")),
           threads = json_array_size(at(report, "threads"));
    bool has_ranks = strncmp(text_at(report, "ranks.0.label"), "rank ", 5) == 0;
    return format_text(
        "%s: %s%s%s, %s, %s", text_at(report, *text_at(report, "program") ? "program" : "trace"),
        as_count(ranks, has_ranks ? "rank" : "process").text, threads > ranks ? ", " : "",
        threads > ranks ? as_count(threads, "thread").text : "",
        as_seconds(real_at(report, "seconds")).text,
        as_count(integer_at(report, "events"), "event").text);
}

void report_print(json_t *report, bool all)
{
    char *headline = report_headline(report);
    print_line("%s", headline);
    free(headline);
    json_t *finding;
    size_t i;
    json_array_foreach (at(report, "findings"), i, finding) {
        if (!i)
            putchar('\n');
        print_paragraph("* ", "%s", text_at(finding, "text"));
    }
    print_stands(report, all);
    print_figures(report, all);
    // For a job that did not finish, where it stands is what fills the screen.
    if (all || !json_array_size(at(report, "stands")))
        print_tables(report, all);
}
