#include "hwc/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool starts_with(const char *name, const char *prefix)
{
    return span_is((struct span){name, strnlen(name, strlen(prefix))}, prefix);
}

void copy_text(char *field, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    memmove(field, text, length);
    field[length] = '\0';
}

bool group_belongs(const struct hwc_event *first, const struct hwc_event *other)
{
    return first->source == other->source && strcmp(first->component, other->component) == 0;
}

// Takes the first event, and those after it that belong with it.
bool group_create(struct group *group, struct hwc_event *const *events, size_t count,
                  const struct hwc_options *options)
{
    *group = (struct group){.source = events[0]->source,
                            .options = options,
                            .events = calloc(count, sizeof(struct hwc_event *)),
                            .readings = calloc(count, sizeof *group->readings)};
    if (!group->events || !group->readings)
        return false;
    for (size_t i = 0; i < count; i++)
        if (group_belongs(events[0], events[i]))
            group->events[group->count++] = events[i];
    return true;
}

bool group_keep_descriptor(struct group *group, struct descriptor descriptor)
{
    struct descriptor *grown =
        reallocarray(group->descriptors, group->descriptor_count + 1, sizeof *grown);
    if (!grown) {
        descriptor_close(descriptor);
        return false;
    }
    group->descriptors = grown;
    grown[group->descriptor_count++] = descriptor;
    return true;
}

bool group_has_its_descriptors(const struct group *group)
{
    for (size_t i = 0; i < group->descriptor_count; i++)
        if (!descriptor_is_kept(group->descriptors[i]))
            return false;
    return true;
}

bool group_make_plain(struct group *group, struct problem *problem)
{
    group->words = calloc(group->count + 1, sizeof *group->words);
    return group->words || fail_for_memory(problem);
}

bool fail_for_read(struct problem *problem, long result)
{
    char call[128];
    snprintf(call, sizeof call, "read: %s",
             result < 0 ? strerror((int)-result) : "the kernel has dropped the events");
    return fail_for_lost_counters(problem, call);
}

bool group_open(struct group *group, struct problem *problem)
{
    group->is_open = true;
    return !group->source->open || group->source->open(group, problem);
}

bool group_run(struct group *group, bool running, struct problem *problem)
{
    return !group->source->run || group->source->run(group, running, problem);
}

bool group_read_once(struct group *group, struct hwc_event *const *events, size_t count,
                     const struct hwc_options *options, struct problem *problem)
{
    if (!group_create(group, events, count, options))
        return fail_for_memory(problem);
    return group_open(group, problem) && group_run(group, true, problem) &&
           group_read(group, problem);
}

void group_close(struct group *group)
{
    for (size_t i = 0; i < group->descriptor_count; i++)
        descriptor_check(group->descriptors[i]);
    if (group->is_open && group->source->close)
        group->source->close(group);
    while (group->descriptor_count)
        descriptor_close(group->descriptors[--group->descriptor_count]);
    group->is_open = false;
}

void group_destroy(struct group *group)
{
    group_close(group);
    free(group->state);
    free(group->words);
    free(group->descriptors);
    free(group->readings);
    free(group->events);
}

bool group_try(struct hwc_event *const *events, size_t count, const struct hwc_options *options,
               struct problem *problem)
{
    struct group group;
    bool works = group_read_once(&group, events, count, options, problem);
    group_destroy(&group);
    return works;
}
