// Two uses of a sampling perf event: to learn that nothing has happened, and to be told of counts.
#include "hwc/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

struct hwc_alarm {
    struct descriptor descriptor;
};

// The control page and the smallest ring. Mapped read-only, the ring overwrites and never fills.
static size_t watch_bytes(void)
{
    return 2 * (size_t)getpagesize();
}

bool hwc_set_is_predictable(const struct hwc_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->events[i]->motion == HWC_MOVES_FREELY || set->events[i]->is_estimate)
            return false;
    return set->count > 0;
}

const volatile struct perf_event_mmap_page *hwc_watch_open(const struct hwc_plan *plan)
{
    struct perf_event_attr faults = {.size = sizeof faults,
                                     .type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_PAGE_FAULTS,
                                     .sample_period = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    bool is_useful = false;
    for (const struct hwc_set *set = plan->sets; set < plan->sets + plan->set_count; set++) {
        if (!hwc_set_is_predictable(set))
            continue;
        is_useful = true;
        for (size_t i = 0; i < set->count; i++)
            if (!set->events[i]->attributes.exclude_kernel)
                faults.exclude_kernel = 0;
    }
    struct descriptor descriptor;
    if (!is_useful || !descriptor_open(&descriptor, &faults, 0, -1, -1))
        return NULL;
    // The mapping keeps the event alive, so the watch costs no descriptor.
    void *page = mmap(NULL, watch_bytes(), PROT_READ, MAP_SHARED, descriptor.number, 0);
    descriptor_close(descriptor);
    return page == MAP_FAILED ? NULL : page;
}

void hwc_watch_close(const volatile struct perf_event_mmap_page *watch)
{
    if (watch)
        munmap((void *)watch, watch_bytes());
}

static bool arm(struct hwc_alarm *alarm, const struct hwc_event *event, uint64_t period, int signal,
                struct problem *problem)
{
    if (!event->has_attributes || event->is_host)
        return fail(problem, HWC_UNSUPPORTED,
                    "sampling needs a single perf event of the thread, such as PAPI_TOT_CYC or "
                    "perf::TASK-CLOCK");
    struct perf_event_attr attributes = event->attributes;
    attributes.sample_period = period;
    attributes.disabled = attributes.exclude_kernel = 1;
    attributes.freq = attributes.pinned = attributes.exclude_user = 0;
    attributes.read_format = 0;
    if (!descriptor_open(&alarm->descriptor, &attributes, 0, -1, -1))
        return fail_for_errno(problem, "perf_event_open, for sampling");
    int number = alarm->descriptor.number;
    if (fcntl(number, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0 &&
        fcntl(number, F_SETSIG, signal) == 0 && fcntl(number, F_SETFL, O_ASYNC) == 0 &&
        ioctl(number, PERF_EVENT_IOC_ENABLE, 0) == 0)
        return true;
    fail(problem, HWC_UNSUPPORTED, "fcntl, for sampling: %m; use RANKTRACE_SAMPLE_RATE");
    descriptor_close(alarm->descriptor);
    return false;
}

struct hwc_alarm *hwc_alarm_start(const struct hwc_plan *plan, uint64_t period, int signal)
{
    const struct hwc_set *set = plan->host.count ? &plan->host : plan->sets;
    if (!set->count)
        return NULL; // making the plan has reported why
    struct problem problem;
    struct hwc_alarm *alarm = malloc(sizeof *alarm);
    if (!alarm)
        fail_for_memory(&problem);
    else if (set->count > 1 || plan->set_count > 1)
        fail(&problem, HWC_UNSUPPORTED, "sampling takes one counter, not a list");
    else if (arm(alarm, set->events[0], period, signal, &problem))
        return alarm;
    free(alarm);
    problem_report(&plan->options, set->events[0]->name, &problem);
    return NULL;
}

void hwc_alarm_stop(struct hwc_alarm *alarm)
{
    if (!alarm)
        return;
    // A child that has not yet called exec may still hold the event open.
    if (descriptor_check(alarm->descriptor))
        ioctl(alarm->descriptor.number, PERF_EVENT_IOC_DISABLE, 0);
    descriptor_close(alarm->descriptor);
    free(alarm);
}
