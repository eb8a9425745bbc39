#include "hwc/problem.h"

#include "common/files.h"
#include "hwc/descriptors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const kind_names[] = {
    [HWC_PAPI_MISSING] = "PAPI missing",
    [HWC_VERSION_MISMATCH] = "PAPI version mismatch",
    [HWC_COMPONENT_DISABLED] = "component disabled",
    [HWC_UNKNOWN_NAME] = "unknown name",
    [HWC_NO_PMU] = "no PMU",
    [HWC_NOT_PERMITTED] = "not permitted",
    [HWC_WRONG_DOMAIN] = "wrong domain",
    [HWC_CONFLICT] = "events conflict",
    [HWC_READ_FAILED] = "read failed",
    [HWC_UNSUPPORTED] = "not supported",
    [HWC_NO_RESOURCES] = "out of resources",
};

bool fail(struct problem *problem, enum hwc_error kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->cause, sizeof problem->cause, format, arguments);
    va_end(arguments);
    problem->kind = kind;
    return false;
}

bool fail_for_memory(struct problem *problem)
{
    return fail(problem, HWC_NO_RESOURCES, "there is no memory left");
}

bool fail_for_pmu(struct problem *problem, const char *call)
{
    return fail(problem, HWC_NO_PMU,
                "%s; this host has no hardware counters, as is usual in a virtual machine; use "
                "perf::TASK-CLOCK, perf::PAGE-FAULTS or the os:: counters",
                call);
}

bool fail_for_perf(struct problem *problem, int error, const char *call)
{
    char level[16];
    switch (error) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        if (read_small_file("/proc/sys/kernel/perf_event_paranoid", level, sizeof level) <= 0)
            strcpy(level, "absent");
        level[strcspn(level, "\n")] = '\0';
        return fail(problem, HWC_NOT_PERMITTED,
                    "%s; kernel.perf_event_paranoid is %s, and must be at most 2 for user mode, 1 "
                    "for kernel mode and 0 for a whole host; have it lowered, let the container "
                    "call perf_event_open, or use the os:: counters",
                    call, level);
    case EMFILE:
    case ENFILE:
        return fail(problem, HWC_NO_RESOURCES,
                    "%s; each thread needs a descriptor for each perf event; raise 'ulimit -n', "
                    "or use the os:: counters",
                    call);
    case ESRCH:
        return fail(problem, HWC_UNSUPPORTED, "%s; name a process that is running", call);
    default:
        return fail(problem, HWC_UNSUPPORTED,
                    "%s; 'ranktrace counters' lists the events that start here", call);
    }
}

bool fail_for_errno(struct problem *problem, const char *function)
{
    int error = errno;
    char call[128];
    snprintf(call, sizeof call, "%s: %m", function);
    return fail_for_perf(problem, error, call);
}

bool fail_for_lost_counters(struct problem *problem, const char *call)
{
    return fail(problem, HWC_READ_FAILED,
                "%s; the values end here; see that nothing else takes over the counters, such as "
                "another profiler",
                call);
}

int hardware_refusal(void)
{
    struct perf_event_attr cycles = {.size = sizeof cycles,
                                     .type = PERF_TYPE_HARDWARE,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .disabled = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    struct descriptor descriptor;
    if (!descriptor_open(&descriptor, &cycles, 0, -1, -1))
        return errno;
    descriptor_close(descriptor);
    return 0;
}

bool means_no_pmu(int error)
{
    return error == ENOENT || error == ENODEV || error == EOPNOTSUPP;
}

void names_add(char names[CAUSE_BYTES], const char *name)
{
    static const char more[] = " and more";
    size_t length = strlen(names);
    if (strstr(names, more))
        return;
    if (length + strlen(name) + 2 + sizeof more > CAUSE_BYTES)
        memcpy(names + length, more, sizeof more);
    else
        snprintf(names + length, CAUSE_BYTES - length, "%s%s", length ? ", " : "", name);
}

void problem_report(const struct hwc_options *options, const char *names,
                    const struct problem *problem)
{
    char message[2 * CAUSE_BYTES + 64];
    snprintf(message, sizeof message, "cannot count %s: %s: %s", names, kind_names[problem->kind],
             problem->cause);
    if (options->report)
        options->report(problem->kind, message);
}

void problem_report_no_memory(const struct hwc_options *options)
{
    struct problem problem;
    fail_for_memory(&problem);
    problem_report(options, "anything", &problem);
}
