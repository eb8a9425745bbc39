#include "hwc/names.h"

#include "common/files.h"
#include "hwc/papi_library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SUGGESTIONS = 3, SLIP_OF_THE_HAND = 2 };

static const char *groups = "";

static void read_groups(void)
{
    char path[PATH_MAX];
    struct stat status;
    if (!find_installed(path, "share", DATADIR, "ranktrace/counter-groups") ||
        stat(path, &status) != 0)
        return;
    char *text = malloc((size_t)status.st_size + 1);
    if (!text)
        return;
    read_small_file(path, text, (size_t)status.st_size + 1);
    // Lists are shown as they are written, and a tab would be shown as '?'.
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    groups = text;
}

const char *groups_text(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_groups);
    return groups + (strncmp(groups, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

bool groups_next(struct span *text, struct span *name, struct span *list)
{
    while (span_next_item(text, "\r\n", list)) {
        const char *comment = memchr(list->start, '#', list->length);
        if (comment)
            list->length = (size_t)(comment - list->start);
        if (memchr(list->start, '=', list->length) && span_next_item(list, "=", name)) {
            *list = span_trim(*list);
            return true;
        }
    }
    return false;
}

static bool lexicon_add(const char *name, void *context)
{
    struct lexicon *lexicon = context;
    if (lexicon->count == lexicon->capacity) {
        char **grown = reallocarray(lexicon->names, 2 * lexicon->count + 64, sizeof *grown);
        if (!grown)
            return false;
        lexicon->names = grown;
        lexicon->capacity = 2 * lexicon->count + 64;
    }
    char *copy = strdup(name);
    if (copy)
        lexicon->names[lexicon->count++] = copy;
    return copy;
}

// The kernel source has listed these under their usual names.
static bool add_unless_software(const char *name, void *context)
{
    return is_software_event(name) || lexicon_add(name, context);
}

void lexicon_fill(struct lexicon *lexicon)
{
    if (!lexicon->is_filled) {
        os_source.list(lexicon_add, lexicon);
        kernel_source.list(lexicon_add, lexicon);
        sde_source.list(lexicon_add, lexicon);
    }
    size_t count = lexicon->count;
    if (!lexicon->has_papi)
        papi_source.list(add_unless_software, lexicon);
    lexicon->has_papi |= lexicon->count > count;
    lexicon->is_filled = true;
}

void lexicon_free(struct lexicon *lexicon)
{
    while (lexicon->count)
        free(lexicon->names[--lexicon->count]);
    free(lexicon->names);
}

struct nearest {
    struct span names[SUGGESTIONS];
    size_t distances[SUGGESTIONS];
    size_t count;
};

static void consider(struct nearest *nearest, struct span typed, struct span known)
{
    size_t distance = text_distance(typed, known);
    const char *colons = memmem(known.start, known.length, "::", 2);
    if (colons && !memchr(typed.start, ':', typed.length)) {
        const char *bare = colons + strspn(colons, ":");
        size_t without_prefix =
            text_distance(typed, (struct span){bare, known.length - (size_t)(bare - known.start)});
        distance = without_prefix + 1 < distance ? without_prefix + 1 : distance;
    }
    for (size_t i = 0; i < nearest->count; i++)
        if (nearest->names[i].length == known.length &&
            memcmp(nearest->names[i].start, known.start, known.length) == 0)
            return;
    size_t place = nearest->count < SUGGESTIONS ? nearest->count++ : SUGGESTIONS;
    for (; place > 0 && nearest->distances[place - 1] > distance; place--) {
        if (place < SUGGESTIONS) {
            nearest->names[place] = nearest->names[place - 1];
            nearest->distances[place] = nearest->distances[place - 1];
        }
    }
    if (place < SUGGESTIONS) {
        nearest->names[place] = known;
        nearest->distances[place] = distance;
    }
}

static struct nearest find_nearest(const char *name, struct lexicon *lexicon)
{
    struct nearest nearest = {0};
    lexicon_fill(lexicon);
    for (size_t i = 0; i < lexicon->count; i++)
        consider(&nearest, span_of(name), span_of(lexicon->names[i]));
    for (struct span text = span_of(groups_text()), group, list; groups_next(&text, &group, &list);)
        consider(&nearest, span_of(name), group);
    return nearest;
}

void suggest_names(const char *name, struct lexicon *lexicon, struct problem *problem)
{
    struct nearest nearest = find_nearest(name, lexicon);
    // A misspelt name belongs to no component, so one that is off is not the cause.
    if (problem->kind != HWC_UNKNOWN_NAME) {
        if (!nearest.distances[0] || nearest.distances[0] > SLIP_OF_THE_HAND ||
            !strstr(problem->cause, "PAPI_event_name_to_code"))
            return;
        problem->kind = HWC_UNKNOWN_NAME;
        problem->cause[strcspn(problem->cause, ";")] = '\0';
    }
    char names[CAUSE_BYTES] = "", one[HWC_NAME_BYTES];
    size_t count = 0;
    for (; count < nearest.count && nearest.distances[count] <= 1 + strlen(name) / 3 &&
           nearest.distances[count] <= nearest.distances[0] + 1;
         count++) {
        snprintf(one, sizeof one, "%.*s", SPAN_ARGUMENTS(nearest.names[count]));
        names_add(names, one);
    }
    struct problem first = *problem;
    fail(problem, first.kind, "%s; %s%s", first.cause,
         count > 1 ? "the nearest are "
         : count   ? "the nearest is "
                   : "'ranktrace counters' lists the names",
         names);
}

// Returns false if PROPERTY is none that we know, and so a part of the name.
static bool take_property(struct hwc_event *event, struct span property)
{
    static const char unit[] = "unit=";
    if (span_is(property, "gauge") || span_is(property, "total")) {
        event->is_gauge = span_is(property, "gauge");
        event->mode_is_given = true;
        if (event->is_gauge && event->type == HWC_UNSIGNED && event->source != &os_source)
            event->type = HWC_SIGNED;
    } else if (span_is(property, "double") || span_is(property, "integer")) {
        event->type = span_is(property, "double") ? HWC_DOUBLE : HWC_SIGNED;
        event->type_is_given = true;
    } else if (span_is(property, "host") || span_is(property, "thread")) {
        event->is_host = span_is(property, "host");
    } else if (property.length > strlen(unit) && starts_with(property.start, unit)) {
        traits_set_unit(
            event, (struct span){property.start + strlen(unit), property.length - strlen(unit)});
        return true;
    } else {
        return false;
    }
    event->motion = HWC_MOVES_FREELY;
    return true;
}

static struct span take_properties(struct hwc_event *event, struct span item)
{
    for (const char *slash; (slash = memrchr(item.start, '/', item.length));) {
        size_t length = (size_t)(slash - item.start);
        if (!take_property(event, (struct span){slash + 1, item.length - length - 1}))
            break;
        item.length = length;
    }
    // Score-P's way to ask for a gauge.
    if (item.length && *item.start == '!') {
        take_property(event, span_of("gauge"));
        item = (struct span){item.start + 1, item.length - 1};
    }
    return item;
}

struct span name_without_properties(struct span item)
{
    return take_properties(&(struct hwc_event){0}, item);
}

void event_take_properties(struct hwc_event *event, struct span item)
{
    take_properties(event, item);
}

static const struct source *choose_source(const char *name, const struct hwc_options *options)
{
    struct problem unused;
    if (starts_with(name, "os::"))
        return &os_source;
    if (starts_with(name, "sde:::"))
        return &sde_source;
    if (is_software_event(name) && papi_load(options, &unused) &&
        (options->attach || options->children || papi_lacks_perf()))
        return &kernel_source;
    return &papi_source;
}

static bool describe(struct hwc_event *event, const char *name, const struct hwc_options *options,
                     struct problem *problem)
{
    *event = (struct hwc_event){.source = choose_source(name, options)};
    copy_text(event->name, sizeof event->name, name);
    return event->source->describe(event, options, problem);
}

// Some of PAPI's components mind the letter case.
static const char *respell(const char *name, struct lexicon *lexicon)
{
    lexicon_fill(lexicon);
    for (size_t i = 0; i < lexicon->count; i++)
        if (span_is(span_of(name), lexicon->names[i]) && strcmp(name, lexicon->names[i]) != 0)
            return lexicon->names[i];
    return NULL;
}

struct hwc_event *event_resolve(const char *name, const struct hwc_options *options,
                                struct lexicon *lexicon, struct problem *problem)
{
    struct hwc_event *event = malloc(sizeof *event);
    if (!event) {
        fail_for_memory(problem);
        return NULL;
    }
    if (describe(event, name, options, problem))
        return event;
    const char *respelt = problem->kind == HWC_UNKNOWN_NAME ? respell(name, lexicon) : NULL;
    if (respelt && describe(event, respelt, options, problem))
        return event;
    free(event);
    return NULL;
}

void hwc_survey(const struct hwc_options *options, const struct hwc_visitor *visitor)
{
    struct problem problem;
    struct lexicon lexicon = {0};
    if (papi_load(options, &problem))
        papi_survey(visitor);
    else
        problem_report(options, "PAPI's events", &problem);
    lexicon_fill(&lexicon);
    for (size_t i = 0; i < lexicon.count; i++) {
        struct hwc_event event;
        char on_a_socket[HWC_NAME_BYTES];
        snprintf(on_a_socket, sizeof on_a_socket, "%.200s:cpu=0", lexicon.names[i]);
        if (describe(&event, lexicon.names[i], options, &problem) ||
            (strstr(event.component, "uncore") && describe(&event, on_a_socket, options, &problem)))
            visitor->event(&event);
    }
    lexicon_free(&lexicon);
    for (struct span text = span_of(groups_text()), name, list; groups_next(&text, &name, &list);)
        visitor->group(name, list);
}
