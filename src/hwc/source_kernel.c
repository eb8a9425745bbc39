// The kernel's software events, opened without PAPI. PAPI refuses them on a processor that libpfm
// does not know, and cannot attach or inherit them on a host without a PMU.
#include "hwc/source.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#define PREFIX "perf::"

static const struct software_event {
    const char *names; // libpfm's; the first is the usual one
    uint64_t config;
    enum hwc_motion motion;
    bool only_in_kernel;
    const char *description;
} software_events[] = {
    {"TASK-CLOCK|PERF_COUNT_SW_TASK_CLOCK", PERF_COUNT_SW_TASK_CLOCK, HWC_FOLLOWS_TIME, false,
     "Time that the thread was on a processor"},
    {"CPU-CLOCK|PERF_COUNT_SW_CPU_CLOCK", PERF_COUNT_SW_CPU_CLOCK, HWC_FOLLOWS_TIME, false,
     "Time that the thread was on a processor, by that processor's clock"},
    {"PAGE-FAULTS|FAULTS|PERF_COUNT_SW_PAGE_FAULTS", PERF_COUNT_SW_PAGE_FAULTS, HWC_STANDS_STILL,
     false, "Page faults"},
    {"MINOR-FAULTS|PERF_COUNT_SW_PAGE_FAULTS_MIN", PERF_COUNT_SW_PAGE_FAULTS_MIN, HWC_STANDS_STILL,
     false, "Page faults that needed no input"},
    {"MAJOR-FAULTS|PERF_COUNT_SW_PAGE_FAULTS_MAJ", PERF_COUNT_SW_PAGE_FAULTS_MAJ, HWC_STANDS_STILL,
     false, "Page faults that waited for input"},
    {"CONTEXT-SWITCHES|CS|PERF_COUNT_SW_CONTEXT_SWITCHES", PERF_COUNT_SW_CONTEXT_SWITCHES,
     HWC_STANDS_STILL, true, "Times that the thread left its processor"},
    {"CPU-MIGRATIONS|MIGRATIONS|PERF_COUNT_SW_CPU_MIGRATIONS", PERF_COUNT_SW_CPU_MIGRATIONS,
     HWC_STANDS_STILL, true, "Times that the thread moved to another processor"},
    // Headers before Linux 5.13 have no name for this one.
    {"CGROUP-SWITCHES|PERF_COUNT_SW_CGROUP_SWITCHES", 11, HWC_STANDS_STILL, true,
     "Context switches to a thread of another control group"},
    {0}};

static const struct software_event *find_by_name(const char *name, const char **qualifiers)
{
    char bare[HWC_NAME_BYTES];
    name += starts_with(name, PREFIX) ? strlen(PREFIX) : 0;
    *qualifiers = name + strcspn(name, ":");
    snprintf(bare, sizeof bare, "%.*s", (int)(*qualifiers - name), name);
    for (const struct software_event *known = software_events; known->names; known++)
        for (struct span names = span_of(known->names), one; span_next_item(&names, "|", &one);)
            if (span_is(one, bare))
                return known;
    return NULL;
}

static void spell(char name[HWC_NAME_BYTES], const struct software_event *known,
                  const char *qualifiers)
{
    snprintf(name, HWC_NAME_BYTES, PREFIX "%.*s%.200s", (int)strcspn(known->names, "|"),
             known->names, qualifiers);
}

bool is_software_event(const char *name)
{
    const char *qualifiers;
    return find_by_name(name, &qualifiers);
}

bool describe_by_attributes(struct hwc_event *event, struct problem *problem)
{
    const struct perf_event_attr *attributes = &event->attributes;
    const struct software_event *known = software_events;
    while (known->names && known->config != attributes->config)
        known++;
    if (attributes->type != PERF_TYPE_SOFTWARE)
        known = NULL;
    if (known && known->names) {
        const char *qualifiers;
        char name[HWC_NAME_BYTES];
        if (find_by_name(event->name, &qualifiers)) {
            spell(name, known, qualifiers);
            copy_text(event->name, sizeof event->name, name);
        }
        copy_text(event->description, sizeof event->description, known->description);
        traits_set_unit(event, span_of(known->motion == HWC_FOLLOWS_TIME ? "ns" : ""));
        event->motion = event->is_host ? HWC_MOVES_FREELY : known->motion;
        if (known->only_in_kernel && attributes->exclude_kernel)
            return fail(problem, HWC_WRONG_DOMAIN,
                        "it happens only in the kernel, so it would stay 0 in user mode; set "
                        "RANKTRACE_COUNTER_DOMAIN=all, or use os::context_switches");
    }
    return !(attributes->exclude_user && attributes->exclude_kernel && attributes->exclude_hv) ||
           fail(problem, HWC_WRONG_DOMAIN, "its qualifiers leave it no mode to count in; add :u=1");
}

// As in libpfm, naming one mode turns off those that are not named.
static bool take_qualifiers(const char *text, bool *user, bool *kernel)
{
    if (*text)
        *user = *kernel = false;
    for (struct span list = span_of(text), item; span_next_item(&list, ":", &item);) {
        struct span mode = {item.start, 1}, value = {item.start + 1, item.length - 1};
        bool is_on = span_is(value, "") || span_is(value, "=1");
        if (!is_on && !span_is(value, "=0"))
            return false;
        if (span_is(mode, "u"))
            *user = is_on;
        else if (span_is(mode, "k"))
            *kernel = is_on;
        else if (!span_is(mode, "h"))
            return false;
    }
    return true;
}

static bool describe(struct hwc_event *event, const struct hwc_options *options,
                     struct problem *problem)
{
    const char *qualifiers;
    const struct software_event *known = find_by_name(event->name, &qualifiers);
    bool user = options->domain != HWC_KERNEL, kernel = options->domain != HWC_USER;
    if (!take_qualifiers(qualifiers, &user, &kernel))
        return fail(problem, HWC_UNSUPPORTED, "here it takes only the qualifiers :u and :k");
    event->attributes = (struct perf_event_attr){.size = sizeof event->attributes,
                                                 .type = PERF_TYPE_SOFTWARE,
                                                 .config = known->config,
                                                 .exclude_user = !user,
                                                 .exclude_kernel = !kernel,
                                                 .exclude_hv = 1};
    event->has_attributes = true;
    copy_text(event->component, sizeof event->component, "perf");
    return describe_by_attributes(event, problem) && group_try(&event, 1, options, problem);
}

static void list(name_visitor *visit, void *context)
{
    char name[HWC_NAME_BYTES];
    for (const struct software_event *known = software_events; known->names; known++) {
        spell(name, known, "");
        if (!visit(name, context))
            return;
    }
}

static bool open_group(struct group *group, struct problem *problem)
{
    for (size_t i = 0; i < group->count; i++) {
        struct perf_event_attr attributes = group->events[i]->attributes;
        attributes.disabled = i == 0;
        attributes.inherit = group->options->children;
        attributes.read_format = PERF_FORMAT_GROUP;
        struct descriptor descriptor;
        if (!descriptor_open(&descriptor, &attributes, group->options->attach, -1,
                             i ? group->descriptors[0].number : -1))
            return fail_for_errno(problem, "perf_event_open");
        if (!group_keep_descriptor(group, descriptor))
            return fail_for_memory(problem);
    }
    return group_make_plain(group, problem);
}

static bool run_group(struct group *group, bool running, struct problem *problem)
{
    return ioctl(group->descriptors[0].number,
                 running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0 ||
           fail(problem, HWC_READ_FAILED, "ioctl: %m; the os:: counters need no descriptor");
}

const struct source kernel_source = {.describe = describe,
                                     .list = list,
                                     .open = open_group,
                                     .run = run_group,
                                     .counts_our_work = true};
