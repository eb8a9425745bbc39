// Building and reading the document.
#include "analysis/report/parts.h"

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
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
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
    struct sortable *rows = allocate(count, sizeof *rows);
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
