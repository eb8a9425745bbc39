// The os:: counters, which need neither PAPI nor perf.
#include "common/clock.h"
#include "common/files.h"
#include "hwc/source.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { FAULTS_BETWEEN_ASKING = 16, NS_BETWEEN_ASKING = 10000000 };

enum {
    CPU_TIME,
    PAGE_FAULTS,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    SWITCHES,
    VOLUNTARY_SWITCHES,
    INVOLUNTARY_SWITCHES,
    PEAK_MEMORY,
    OS_EVENTS
};

static const struct {
    const char *name, *unit, *description;
} os_events[OS_EVENTS] = {
    [CPU_TIME] = {"os::cpu_time", "ns", "Processor time of the thread"},
    [PAGE_FAULTS] = {"os::page_faults", "", "Page faults of the thread"},
    [MINOR_FAULTS] = {"os::minor_faults", "", "Page faults that needed no input"},
    [MAJOR_FAULTS] = {"os::major_faults", "", "Page faults that waited for input"},
    [SWITCHES] = {"os::context_switches", "", "Times that the thread left its processor"},
    [VOLUNTARY_SWITCHES] = {"os::voluntary_switches", "", "Times that the thread slept"},
    [INVOLUNTARY_SWITCHES] = {"os::involuntary_switches", "",
                              "Times that the thread was preempted"},
    [PEAK_MEMORY] = {"os::peak_memory", "B", "Most resident memory of the process so far"},
};

static bool describe(struct hwc_event *event, const struct hwc_options *options,
                     struct problem *problem)
{
    while (event->code < OS_EVENTS && !span_is(span_of(event->name), os_events[event->code].name))
        event->code++;
    if (event->code == OS_EVENTS)
        return fail(problem, HWC_UNKNOWN_NAME, "there is no such os:: counter");
    copy_text(event->name, sizeof event->name, os_events[event->code].name);
    copy_text(event->description, sizeof event->description, os_events[event->code].description);
    copy_text(event->component, sizeof event->component, "os");
    traits_set_unit(event, span_of(os_events[event->code].unit));
    event->is_gauge = event->code == PEAK_MEMORY;
    return !(options->attach || options->children) ||
           fail(problem, HWC_UNSUPPORTED,
                "os:: counters follow the calling thread alone; use perf::TASK-CLOCK, "
                "perf::PAGE-FAULTS and the like");
}

static void list(name_visitor *visit, void *context)
{
    for (size_t i = 0; i < OS_EVENTS && visit(os_events[i].name, context); i++)
        continue;
}

// getrusage also counts the peak of the program that this process ran before exec. Until ours
// passes that, the answer has to come from /proc, which is too slow to ask at every read.
struct own_peak {
    long inherited_kb; // or 0
    long kb, faults;
    uint64_t asked_ns;
};

static long ask_own_peak(void)
{
    static const char field[] = "\nVmHWM:";
    char status[4096];
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    read_small_file("/proc/self/status", status, sizeof status);
    pthread_setcancelstate(cancel_state, NULL);
    const char *found = strstr(status, field);
    return found ? strtol(found + strlen(field), NULL, 10) : 0;
}

static long peak_kb(struct own_peak *peak, const struct rusage *usage)
{
    if (!peak || usage->ru_maxrss > peak->inherited_kb)
        return usage->ru_maxrss;
    uint64_t now = clock_ns(CLOCK_MONOTONIC_COARSE);
    if (usage->ru_minflt - peak->faults >= FAULTS_BETWEEN_ASKING ||
        now - peak->asked_ns >= NS_BETWEEN_ASKING) {
        long kb = ask_own_peak();
        *peak = (struct own_peak){peak->inherited_kb, kb > peak->kb ? kb : peak->kb,
                                  usage->ru_minflt, now};
    }
    return peak->kb;
}

static bool open_group(struct group *group, struct problem *problem)
{
    for (size_t i = 0; i < group->count && !group->state; i++) {
        struct rusage usage = {0};
        if (group->events[i]->code != PEAK_MEMORY || getrusage(RUSAGE_THREAD, &usage) != 0)
            continue;
        long kb = ask_own_peak();
        struct own_peak *peak = group->state = malloc(sizeof *peak);
        if (!peak)
            return fail_for_memory(problem);
        *peak = (struct own_peak){kb && kb < usage.ru_maxrss ? usage.ru_maxrss : 0, kb, 0, 0};
    }
    return true;
}

static bool read_group(struct group *group, struct problem *problem)
{
    struct rusage usage = {0};
    bool needs_usage = group->count > 1 || group->events[0]->code != CPU_TIME;
    if (needs_usage && getrusage(RUSAGE_THREAD, &usage) != 0)
        return fail(problem, HWC_READ_FAILED, "getrusage: %m");
    const long values[OS_EVENTS] = {[PAGE_FAULTS] = usage.ru_minflt + usage.ru_majflt,
                                    [MINOR_FAULTS] = usage.ru_minflt,
                                    [MAJOR_FAULTS] = usage.ru_majflt,
                                    [SWITCHES] = usage.ru_nvcsw + usage.ru_nivcsw,
                                    [VOLUNTARY_SWITCHES] = usage.ru_nvcsw,
                                    [INVOLUNTARY_SWITCHES] = usage.ru_nivcsw,
                                    [PEAK_MEMORY] = peak_kb(group->state, &usage) * 1024};
    for (size_t i = 0; i < group->count; i++) {
        int code = group->events[i]->code;
        group->readings[i].raw.bits =
            code == CPU_TIME ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : (uint64_t)values[code];
    }
    return true;
}

const struct source os_source = {.describe = describe,
                                 .list = list,
                                 .open = open_group,
                                 .read = read_group,
                                 .counts_our_work = true};
