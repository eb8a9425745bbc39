// The report's tables for a terminal.
#include "analysis/report/layout.h"
#include "analysis/report/parts.h"

#include <stdlib.h>
#include <string.h>

enum form {
    FORM_TEXT,
    FORM_SITE, // these two take an object with a function, file and line
    FORM_LINE,
    FORM_WAIT,
    FORM_INTEGER, // from here on, aligned right
    FORM_SECONDS,
    FORM_BYTES,
    FORM_TIME_SHARE,
    FORM_SAMPLE_SHARE
};

struct column {
    const char *heading;
    enum form form;
    const char *path; // NULL for the row itself
};

enum { MOST_COLUMNS = 10 };

struct listing {
    const char *path;
    size_t rows_on_screen;
    const char *sort_key;   // NULL if the rows are in order already
    const char *counts_key; // with this prefix, the rows' counters follow in the full report
    struct column columns[MOST_COLUMNS];
};

static const struct listing listings[] = {
    {"call_sites",
     5,
     NULL,
     "",
     {{"Call", FORM_TEXT, "function"},
      {"at", FORM_LINE, NULL},
      {"calls", FORM_INTEGER, "calls"},
      {"own time", FORM_SECONDS, "own_seconds"},
      {"share", FORM_TIME_SHARE, "own_seconds"},
      {"longest", FORM_SECONDS, "longest.seconds"}}},
    {"samples.lines",
     3,
     NULL,
     NULL,
     {{"Sampled function", FORM_TEXT, "function"},
      {"at", FORM_LINE, NULL},
      {"samples", FORM_INTEGER, "samples"},
      {"share", FORM_SAMPLE_SHARE, "samples"}}},
    {"waits",
     3,
     NULL,
     NULL,
     {{"Waiting", FORM_WAIT, "kind"},
      {"in", FORM_SITE, "site"},
      {"time", FORM_SECONDS, "seconds"},
      {"mostly for", FORM_TEXT, "causes.0.label"},
      {"at", FORM_LINE, "cause_site"}}},
    {"ranks",
     4,
     "compute_seconds",
     "",
     {{"Busiest ranks", FORM_TEXT, "label"},
      {"host", FORM_TEXT, "host"},
      {"computing", FORM_SECONDS, "compute_seconds"},
      {"in MPI", FORM_SECONDS, "mpi_seconds"},
      {"waited", FORM_SECONDS, "waiting_seconds"},
      {"made others wait", FORM_SECONDS, "caused_seconds"},
      {"sent", FORM_BYTES, "bytes_sent"}}},
    {"threads",
     0,
     "compute_seconds",
     "",
     {{"Busiest threads", FORM_TEXT, "label"},
      {"name", FORM_TEXT, "name"},
      {"computing", FORM_SECONDS, "compute_seconds"},
      {"in MPI", FORM_SECONDS, "mpi_seconds"},
      {"synchronising", FORM_SECONDS, "threading_seconds"},
      {"waited", FORM_SECONDS, "waiting_seconds"},
      {"made others wait", FORM_SECONDS, "caused_seconds"}}},
    {"functions",
     0,
     NULL,
     "",
     {{"Function", FORM_SITE, NULL},
      {"calls", FORM_INTEGER, "calls"},
      {"failed", FORM_INTEGER, "failed_calls"},
      {"time", FORM_SECONDS, "seconds"},
      {"own time", FORM_SECONDS, "own_seconds"},
      {"share", FORM_TIME_SHARE, "own_seconds"}}},
    {"call_sites",
     0,
     "before_seconds",
     "before_",
     {{"Computation that leads up to", FORM_SITE, NULL},
      {"time", FORM_SECONDS, "before_seconds"},
      {"share", FORM_TIME_SHARE, "before_seconds"}}},
    {"samples.functions",
     0,
     NULL,
     NULL,
     {{"Sampled function", FORM_TEXT, "function"},
      {"hottest line", FORM_LINE, NULL},
      {"own", FORM_SAMPLE_SHARE, "samples"},
      {"with callees", FORM_SAMPLE_SHARE, "samples_with_callees"}}},
    {"critical_path.stretches",
     0,
     NULL,
     NULL,
     {{"Critical path from", FORM_SITE, "from"},
      {"to", FORM_SITE, "to"},
      {"times", FORM_INTEGER, "count"},
      {"time", FORM_SECONDS, "seconds"},
      {"longest on", FORM_TEXT, "longest.label"}}},
    {"critical_path.threads",
     0,
     NULL,
     NULL,
     {{"Critical path on", FORM_TEXT, "label"}, {"time", FORM_SECONDS, "seconds"}}},
    {"messages.sizes",
     0,
     NULL,
     NULL,
     {{"Message size from", FORM_INTEGER, "least_bytes"},
      {"to", FORM_INTEGER, "most_bytes"},
      {"messages", FORM_INTEGER, "count"},
      {"in all", FORM_BYTES, "bytes"}}},
    {"messages.pairs",
     0,
     NULL,
     NULL,
     {{"Messages from rank", FORM_INTEGER, "from"},
      {"to", FORM_INTEGER, "to"},
      {"messages", FORM_INTEGER, "count"},
      {"in all", FORM_BYTES, "bytes"}}},
};

static void add_cell(struct grid *grid, json_t *report, json_t *row, const struct column *column)
{
    json_t *value = column->path ? at(row, column->path) : row;
    double number = json_number_value(value);
    enum form form = column->form;
    if (!value)
        grid_add(grid, form == FORM_SITE ? "-" : "");
    else if (form == FORM_TEXT)
        grid_add(grid, json_string_value(value));
    else if (form == FORM_SITE || form == FORM_LINE)
        grid_add(grid, (form == FORM_SITE ? site_phrase : line_phrase)(value).text);
    else if (form == FORM_WAIT)
        grid_add(grid, wait_phrase(json_string_value(value)).text);
    else if (form == FORM_INTEGER)
        grid_add(grid, as_integer((uint64_t)json_integer_value(value)).text);
    else if (form == FORM_SECONDS || form == FORM_BYTES)
        grid_add(grid, (form == FORM_SECONDS ? as_seconds : as_bytes)(number).text);
    else
        grid_add(grid, as_percent(ratio(number,
                                        real_at(report, form == FORM_TIME_SHARE ? "thread_seconds"
                                                                                : "samples.count")))
                           .text);
}

// A second table for the rows that have counters, with a column for each counter and derived
// figure.
static void print_counts(json_t *report, json_t *rows, const struct listing *listing)
{
    char *counts_key = format_text("%scounters", listing->counts_key);
    char *derived_key = format_text("%sderived", listing->counts_key);
    json_t *counters = at(report, "counters"), *counter, *row, *value;
    size_t i, j, columns = 1 + json_object_size(at(report, "derived"));
    const char *key;
    json_array_foreach (counters, j, counter)
        columns += at(counter, "total") != NULL;
    char *alignments = memset(allocate(columns + 1, 1), 'r', columns);
    *alignments = 'l';
    struct grid grid = {.alignments = alignments};
    grid_add(&grid, listing->columns[0].heading);
    json_array_foreach (counters, j, counter)
        if (at(counter, "total"))
            grid_add(&grid, text_at(counter, "name"));
    json_object_foreach (at(report, "derived"), key, value)
        grid_add(&grid, key);
    json_array_foreach (rows, i, row) {
        if (!json_object_size(at(row, counts_key)))
            continue;
        grid_add(&grid, at(row, "label") ? text_at(row, "label") : site_phrase(row).text);
        json_array_foreach (counters, j, counter) {
            json_t *count = json_object_get(at(row, counts_key), text_at(counter, "name"));
            char *cell = format_text(
                "%s%s", json_is_true(at(counter, "estimate")) ? "~" : "",
                quantity_phrase(json_number_value(count), text_at(counter, "unit")).text);
            if (at(counter, "total"))
                grid_add(&grid, count ? cell : "");
            free(cell);
        }
        json_object_foreach (at(report, "derived"), key, value) {
            json_t *figure = at(at(row, derived_key), key);
            grid_add(&grid, figure ? derived_words(key, json_number_value(figure)).text : "");
        }
    }
    grid_print(&grid, true);
    free(alignments);
    free(counts_key);
    free(derived_key);
}

static void print_listing(json_t *report, const struct listing *listing, size_t most, bool all)
{
    char alignments[MOST_COLUMNS + 1] = "";
    const char *headings[MOST_COLUMNS];
    for (size_t i = 0; i < MOST_COLUMNS && listing->columns[i].heading; i++) {
        headings[i] = listing->columns[i].heading;
        alignments[i] = listing->columns[i].form >= FORM_INTEGER ? 'r' : 'l';
    }
    struct grid grid = grid_new(alignments, headings);
    json_t *rows = json_copy(at(report, listing->path)), *row;
    size_t i;
    if (listing->sort_key)
        sort_by(rows, listing->sort_key, most);
    json_array_foreach (rows, i, row)
        for (size_t j = 0;
             alignments[j] && i < most && (!listing->sort_key || at(row, listing->sort_key)); j++)
            add_cell(&grid, report, row, &listing->columns[j]);
    grid_print(&grid, all);
    if (all && listing->counts_key)
        print_counts(report, rows, listing);
    json_decref(rows);
}

void print_tables(json_t *report, bool all)
{
    size_t ranks = json_array_size(at(report, "ranks"));
    bool shows_threads = ranks == 1 && json_array_size(at(report, "threads")) > 1;
    for (const struct listing *listing = listings; listing < listings + LENGTH_OF(listings);
         listing++) {
        size_t rows = listing->rows_on_screen;
        if (strcmp(listing->path, shows_threads ? "threads" : "ranks") == 0)
            rows = 4;
        else if (strcmp(listing->path, "ranks") == 0)
            rows = 0;
        if (rows || all)
            print_listing(report, listing, all ? SIZE_MAX : rows, all);
    }
}
