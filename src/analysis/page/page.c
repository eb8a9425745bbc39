// share/viewer/data.js describes the data that this writes.
#include "analysis/page/page.h"

#include "analysis/page/timeline.h"
#include "analysis/report/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const unsigned char viewer[] = {
#include "analysis/page/viewer.inc"
};

enum { LONGEST_NAME = 300, MOST_NOTES = 200, MOST_SITES_OF_SUMS = 2000 };

// Only the definitions that items use go into the page, each under its index.
struct names {
    struct trace *trace;
    json_t *regions, *sites, *contexts, *communicators, *reasons;
};

static json_t *short_text(const char *text)
{
    return json_stringn_nocheck(text, bytes_of_characters(text, LONGEST_NAME));
}

// Returns the new array for the index, or NULL if it has one already.
static json_t *add_entry(json_t *entries, uint64_t index)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, index);
    if (json_object_get(entries, key))
        return NULL;
    put(entries, key, json_array());
    return json_object_get(entries, key);
}

static void name_region(struct names *names, uint64_t index)
{
    const struct region *region = &names->trace->regions.items[index];
    json_t *entry = add_entry(names->regions, index);
    if (entry) {
        append(entry, short_text(region->name));
        append(entry, json_string(region_kind_names[region->kind]));
    }
}

static void fill_place(struct names *names, json_t *entry, uint32_t region, uint32_t caller,
                       struct source_line line)
{
    name_region(names, region);
    append(entry, json_integer(region));
    append(entry, short_text(context_function(names->trace, caller)));
    append(entry, short_text(line.file));
    append(entry, json_integer(line.line));
}

static void name_site(struct names *names, uint64_t index)
{
    json_t *entry = (uint32_t)index == NONE ? NULL : add_entry(names->sites, index);
    if (entry)
        fill_place(names, entry, names->trace->sites.items[index].region,
                   names->trace->sites.items[index].context,
                   site_line(names->trace, (uint32_t)index));
}

static void name_context(struct names *names, uint64_t index)
{
    const struct context *context = &names->trace->contexts.items[index];
    json_t *entry = add_entry(names->contexts, index);
    if (entry)
        fill_place(names, entry, context->region, context->parent,
                   context_line(names->trace, (uint32_t)index));
}

static void name_text(json_t *entries, uint64_t index, const char *text)
{
    json_t *entry = add_entry(entries, index);
    if (entry)
        append(entry, short_text(text));
}

static void put_names(json_t *data, struct timeline *timeline)
{
    struct trace *trace = timeline->trace;
    struct items *lists = timeline->lists;
    struct names names = {trace,         json_object(), json_object(),
                          json_object(), json_object(), json_object()};
    bool *has_site = allocate(trace->sites.count, sizeof *has_site);
    bool *has_region = allocate(trace->regions.count + 1, sizeof *has_region);
    has_site[timeline->idle_site] = has_site[timeline->paused_site] = true;
    ARRAY_EACH (call, lists[LIST_CALLS].list)
        has_site[call->details[0]] = has_region[call->details[1]] = true;
    ARRAY_EACH (sum, lists[LIST_SUMS].list)
        has_region[sum->details[0] + 1] = has_region[sum->details[1]] = true;
    // Sums name no sites, so those of their regions come along for the search and for hovering.
    for (uint32_t i = 0, spare = MOST_SITES_OF_SUMS; i < trace->sites.count; i++)
        if (has_site[i] || (spare && has_region[trace->sites.items[i].region + 1] && spare--))
            name_site(&names, i);
    for (uint32_t i = 0; i < trace->regions.count; i++)
        if (has_region[i + 1])
            name_region(&names, i);
    ARRAY_EACH (message, lists[LIST_MESSAGES].list) {
        name_site(&names, message->details[1] - 1);
        name_text(names.communicators, message->lane,
                  trace->communicators.items[message->lane].name);
    }
    ARRAY_EACH (wait, lists[LIST_WAITS].list)
        name_site(&names, wait->details[1] - 1);
    ARRAY_EACH (sample, lists[LIST_SAMPLES].list)
        name_context(&names, sample->details[0]);
    ARRAY_EACH (mark, lists[LIST_MARKS].list)
        if (mark->lane)
            name_text(names.reasons, mark->details[0], trace->strings.items[mark->details[0]]);
    free(has_site);
    free(has_region);
    put(data, "regions", names.regions);
    put(data, "sites", names.sites);
    put(data, "contexts", names.contexts);
    put(data, "communicators", names.communicators);
    put(data, "reasons", names.reasons);
    put(data, "absentSites",
        json_pack("[II]", (json_int_t)timeline->idle_site, (json_int_t)timeline->paused_site));
}

static json_t *rows_json(struct trace *trace, const struct selection *selection)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < trace->locations.count; i++) {
        uint32_t index = trace->order[i];
        const struct location *location = &trace->locations.items[index];
        const struct process *process = location_process(trace, index);
        if (!selection->has_location[index])
            continue;
        uint64_t first = MIN(MAX(location->first_time, selection->from), selection->to);
        uint64_t last = MAX(MIN(location->last_time, selection->to), first);
        append(rows,
               json_pack("[I I i s o s s f f]", (json_int_t)index, (json_int_t)process->number,
                         location->thread == NONE ? -1 : (int)location->thread,
                         process->rank == NONE ? process->label : "", short_text(location->name),
                         process->host, process->end ? process_end_names[process->end] : "",
                         (double)(first - selection->from), (double)(last - selection->from)));
    }
    return rows;
}

static json_t *matrix_json(const struct timeline *timeline)
{
    json_t *cells = json_array();
    for (uint32_t i = 0; i < timeline->groups * timeline->groups; i++)
        if (timeline->matrix[i].messages)
            append(cells, json_pack("[iff]", (int)i, (double)timeline->matrix[i].messages,
                                    (double)timeline->matrix[i].bytes));
    return json_pack("{si si so}", "side", (int)timeline->groups, "ranksPerCell",
                     (int)timeline->ranks_per_group, "cells", cells);
}

static json_t *counters_json(struct trace *trace)
{
    json_t *counters = json_array();
    ARRAY_EACH (counter, trace->counters)
        append(counters, json_pack("{ss ss ss? sb}", "name", counter->name, "unit", counter->unit,
                                   "host", counter->host, "isTotal", counter->is_total));
    return counters;
}

static json_t *notes_json(json_t *report)
{
    static const char *const lists[][2] = {
        {"diagnostics", "Diagnostic"}, {"partial", "Partial"}, {"gaps", "Gap"}};
    json_t *notes = json_array(), *row;
    size_t i;
    for (size_t list = 0; list < LENGTH_OF(lists); list++)
        json_array_foreach (at(report, lists[list][0]), i, row)
            if (i < MOST_NOTES)
                put_text(append(notes, json_pack("{ss sO?}", "kind", lists[list][1], "place",
                                                 at(row, "first"))),
                         "text", "%s: %s", ranks_phrase(at(row, "ranks"), report).text,
                         text_at(row, "text"));
    return notes;
}

static json_t *stands_json(json_t *report)
{
    json_t *stands = json_array(), *stand;
    size_t i;
    json_array_foreach (at(report, "stands"), i, stand) {
        if (i == MOST_NOTES)
            break;
        char *description = describe_stand(stand);
        put_text(append(stands, json_pack("{sO sO}", "kind", at(stand, "label"), "place", stand)),
                 "text", "%s", description);
        free(description);
    }
    return stands;
}

static json_t *page_data(struct timeline *timeline, struct profile *profile, const char *name)
{
    static const struct {
        const char *name;
        int details;
    } lists[LISTS] = {{"calls", 4},   {"sums", 4},     {"messages", 4}, {"waits", 2},
                      {"samples", 1}, {"counters", 1}, {"marks", 1},    {"path", 0}};
    struct trace *trace = timeline->trace;
    const struct selection *selection = timeline->selection;
    json_t *report = report_make(profile), *encoded = json_object(), *waits = json_array();
    timeline_finish(timeline, profile);
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        append(waits, json_string(wait_phrase(wait_names[kind]).text));
    json_t *data = json_pack(
        "{si sO sO sO sO? sO so so so so so so}", "format", REPORT_FORMAT, "program",
        at(report, "program"), "seconds", at(report, "seconds"), "events", at(report, "events"),
        "efficiency", at(report, "deadlock") ? NULL : at(report, "efficiency"), "findings",
        at(report, "findings"), "notes", notes_json(report), "stands", stands_json(report), "rows",
        rows_json(trace, selection), "matrix", matrix_json(timeline), "counters",
        counters_json(trace), "waitKinds", waits);
    put_text(data, "trace", "%s", name);
    put_integer(data, "ranks", json_array_size(at(report, "ranks")));
    put_integer(data, "ticksPerSecond", trace->ticks_per_second);
    put_real(data, "origin", trace_time(trace, selection->from));
    put(data, "isPart",
        json_boolean(selection->from > profile->totals.first ||
                     selection->to < profile->totals.last ||
                     json_array_size(at(data, "rows")) < trace->locations.count));
    put_names(data, timeline);
    for (int list = 0; list < LISTS; list++)
        put(encoded, lists[list].name, items_encode(&timeline->lists[list], lists[list].details));
    put(data, "lists", encoded);
    json_decref(report);
    return data;
}

// Without '<', nothing in the data can end its script element or open a comment.
static int write_escaped(const char *text, size_t length, void *stream)
{
    for (const char *bracket; (bracket = memchr(text, '<', length)); text = bracket + 1) {
        fwrite(text, 1, (size_t)(bracket - text), stream);
        fputs("\\u003c", stream);
        length -= (size_t)(bracket + 1 - text);
    }
    fwrite(text, 1, length, stream);
    return 0;
}

bool page_write(struct trace *trace, const struct selection *selection, const char *name,
                FILE *stream)
{
    struct timeline *timeline = timeline_new(trace, selection);
    struct observer observer = timeline_observer(timeline);
    struct profile *profile = profile_read(trace, &observer);
    bool is_read = profile;
    if (is_read) {
        json_t *data = page_data(timeline, profile, name);
        fwrite(viewer, 1, sizeof viewer, stream);
        fputs("<script type=\"application/json\" id=\"data\">", stream);
        json_dump_callback(data, write_escaped, stream,
                           JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
        fputs("</script>\n", stream);
        json_decref(data);
        profile_free(profile);
    }
    timeline_free(timeline);
    return is_read;
}
