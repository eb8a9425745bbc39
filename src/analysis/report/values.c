// Building and reading the document, and putting its parts into words.
#include "analysis/report/parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value))
        out_of_memory();
}

void put_integer(json_t *object, const char *key, uint64_t value)
{
    put(object, key, json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value));
}

void put_real(json_t *object, const char *key, double value)
{
    put(object, key, isfinite(value) ? json_real(value) : json_null());
}

void put_text(json_t *object, const char *key, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    char *valid = as_utf8(text);
    put(object, key, json_string_nocheck(valid));
    free(valid);
    free(text);
}

json_t *append(json_t *array, json_t *object)
{
    object = object ? object : json_object();
    if (json_array_append_new(array, object))
        out_of_memory();
    return object;
}

json_t *at(json_t *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)(dot - path), path);
        object = json_is_array(object) ? json_array_get(object, 0) : json_object_get(object, key);
    }
    json_t *found = json_object_get(object, path);
    return json_is_null(found) ? NULL : found;
}

double real_at(json_t *object, const char *path)
{
    return json_number_value(at(object, path));
}

uint64_t integer_at(json_t *object, const char *path)
{
    return (uint64_t)json_integer_value(at(object, path));
}

const char *text_at(json_t *object, const char *path)
{
    const char *text = json_string_value(at(object, path));
    return text ? text : "";
}

struct sortable {
    double number;
    size_t index;
    json_t *object;
};

static int largest_first(const void *first, const void *second)
{
    const struct sortable *a = first, *b = second;
    if (a->number != b->number)
        return a->number < b->number ? 1 : -1;
    return a->index < b->index ? -1 : 1;
}

void sort_by(json_t *array, const char *key, size_t most)
{
    size_t count = json_array_size(array), i;
    struct sortable *rows = allocate(count + 1, sizeof *rows);
    json_t *row;
    json_array_foreach (array, i, row)
        rows[i] = (struct sortable){fabs(real_at(row, key)), i, json_incref(row)};
    qsort(rows, count, sizeof *rows, largest_first);
    json_array_clear(array);
    for (i = 0; i < count; i++)
        if (i < most)
            append(array, rows[i].object);
        else
            json_decref(rows[i].object);
    free(rows);
}

json_t *site_json(struct trace *trace, uint32_t site)
{
    if (site == NONE)
        return json_null();
    struct source_line line = site_line(trace, site);
    return json_pack("{ss ss ss ss sI}", "function", site_region(trace, site)->name, "kind",
                     region_kind_names[site_region(trace, site)->kind], "caller",
                     context_function(trace, trace->sites.items[site].context), "file", line.file,
                     "line", (json_int_t)line.line);
}

json_t *location_json(struct trace *trace, uint32_t location)
{
    uint32_t thread = trace->locations.items[location].thread;
    return json_pack("{sI sI ss}", "rank", (json_int_t)location_process(trace, location)->number,
                     "thread", (json_int_t)(thread == NONE ? 0 : thread), "label",
                     location_label(trace, location));
}

json_t *place_json(struct trace *trace, uint32_t location, uint64_t start, uint64_t ticks)
{
    json_t *place = location_json(trace, location);
    put_real(place, "start", trace_time(trace, start));
    put_real(place, "seconds", trace_seconds(trace, ticks));
    return place;
}

__attribute__((format(printf, 2, 3))) static void extend(struct phrase *phrase, const char *format,
                                                         ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

// Names from templates can be pages long.
static void extend_with_name(struct phrase *phrase, const char *name)
{
    enum { LONGEST_NAME = 100 };
    size_t length = bytes_of_characters(name, LONGEST_NAME);
    length =
        length > sizeof phrase->text / 3 ? bytes_of_characters(name, LONGEST_NAME / 4) : length;
    extend(phrase, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

// Those of a C++ function take more room in a sentence than they are worth.
static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');
    if (!at || (at[1] && strcmp(at + 1, " const") != 0))
        return;
    for (int depth = 1; depth && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    if (at > name)
        *at = '\0';
}

struct phrase line_phrase(json_t *site)
{
    struct phrase phrase = {""};
    uint64_t line = integer_at(site, "line");
    char *name =
        format_text("%s", line ? basename(text_at(site, "file")) : text_at(site, "caller"));
    if (!line)
        drop_parameters(name);
    extend_with_name(&phrase, name);
    free(name);
    if (line)
        extend(&phrase, ":%" PRIu64, line);
    return phrase;
}

struct phrase site_phrase(json_t *site)
{
    struct phrase phrase = {""}, line = line_phrase(site);
    extend_with_name(&phrase, site ? text_at(site, "function") : "an unnamed place");
    if (*line.text)
        extend(&phrase, " %s %s", integer_at(site, "line") ? "at" : "in", line.text);
    return phrase;
}

struct phrase ranks_phrase(json_t *ranks, json_t *report)
{
    enum { MOST_RANGES = 6 };
    struct phrase phrase = {""};
    size_t count = json_array_size(ranks), ranges = 0;
    if (count > 2 && count == json_array_size(at(report, "ranks")))
        return (struct phrase){"all ranks"};
    extend(&phrase, count == 1 ? "rank" : "ranks");
    for (size_t first = 0, last; first < count; first = last + 1) {
        json_int_t number = json_integer_value(json_array_get(ranks, first));
        if (ranges++ == MOST_RANGES) {
            extend(&phrase, " and %zu more", count - first);
            break;
        }
        for (last = first; last + 1 < count; last++)
            if (json_integer_value(json_array_get(ranks, last + 1)) - number !=
                (json_int_t)(last + 1 - first))
                break;
        extend(&phrase, "%s %lld", first ? "," : "", (long long)number);
        if (last > first)
            extend(&phrase, "-%lld", (long long)number + (long long)(last - first));
    }
    return phrase;
}

struct phrase need_phrase(json_t *need)
{
    struct phrase phrase = {""};
    const char *kind = text_at(need, "kind");
    bool sends = strcmp(kind, "send") == 0, is_message = strcmp(kind, "collective") != 0;
    extend(&phrase, "%s",
           sends        ? "to send to"
           : is_message ? "to receive from"
                        : "for a collective");
    if (at(need, "rank"))
        extend(&phrase, "%s rank %" PRIu64, is_message ? "" : " rooted at",
               integer_at(need, "rank"));
    else if (is_message)
        extend(&phrase, " any rank");
    if (at(need, "tag") && is_message)
        extend(&phrase, " with tag %" PRIu64, integer_at(need, "tag"));
    else if (is_message)
        extend(&phrase, " with any tag");
    if (*text_at(need, "communicator")) {
        extend(&phrase, " on ");
        extend_with_name(&phrase, text_at(need, "communicator"));
    }
    return phrase;
}

char *describe_stand(json_t *stand)
{
    json_t *needs = at(stand, "waits_for"), *inside = at(stand, "inside"),
           *after = at(stand, "after");
    size_t count = json_array_size(needs);
    if (count)
        return format_text("in %s, waiting %s%s%s", site_phrase(inside).text,
                           need_phrase(json_array_get(needs, 0)).text,
                           count > 1 ? ", and for " : "",
                           count > 1 ? as_count(count - 1, "more operation").text : "");
    bool is_user = !inside || strcmp(text_at(inside, "kind"), "user") == 0;
    return format_text("in %s%s%s", inside ? site_phrase(inside).text : "its own code",
                       is_user && after ? ", after " : "",
                       is_user && after ? site_phrase(after).text : "");
}

struct phrase wait_phrase(const char *kind)
{
    static const char *const phrases[WAIT_KINDS] = {
        "late sender",    "late receiver", "wait at a collective", "lock contention",
        "OpenMP barrier", "condition",     "thread join"};
    struct phrase phrase = {""};
    for (int i = 0; i < WAIT_KINDS; i++)
        if (strcmp(kind, wait_names[i]) == 0)
            extend(&phrase, "%s", phrases[i]);
    return phrase;
}

struct phrase quantity_phrase(double value, const char *unit)
{
    struct phrase phrase = {""};
    bool is_plain = !*unit || strcmp(unit, "#") == 0;
    if (strcmp(unit, "s") == 0 || strcmp(unit, "ns") == 0)
        extend(&phrase, "%s", as_seconds(*unit == 's' ? value : value / 1e9).text);
    else if (strcmp(unit, "B") == 0 || strcmp(unit, "bytes") == 0)
        extend(&phrase, "%s", as_bytes(value).text);
    else
        extend(&phrase, "%s%s%.20s", as_amount(value).text,
               is_plain || (fabs(value) >= 999.5 && !unit[1]) ? "" : " ", is_plain ? "" : unit);
    return phrase;
}

struct words derived_words(const char *key, double value)
{
    return strstr(key, "_rate") ? as_percent(value) : as_amount(value);
}
