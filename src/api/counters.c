#include "api/ranktrace/counters.h"

#include "api/counter_turns.h"
#include "hwc/hwc.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#pragma weak ranktrace_tracer_counter_set

_Static_assert((int)RANKTRACE_ERROR_NO_RESOURCES == (int)HWC_NO_RESOURCES,
               "the errors are hwc's, number for number");

enum { KNOWN_FLAGS = 2 * RANKTRACE_COUNT_MULTIPLEX - 1 };

struct ranktrace_counters {
    struct hwc_plan *plan;
    struct hwc_counters *counters;
    unsigned long thread;
    unsigned generation;
};

static __thread ranktrace_error error_of_call;
static __thread char message[MESSAGE_MAX];
static unsigned generation; // how many forks lie between the first process and this one

// The kernel's ids and pthread_t are both reused.
static unsigned long thread_id(void)
{
    static atomic_ulong issued;
    static __thread unsigned long own;
    if (!own)
        own = ++issued;
    return own;
}

static ranktrace_error note_error(ranktrace_error error, const char *text)
{
    if (!error_of_call) {
        error_of_call = error;
        snprintf(message, sizeof message, "%s", text);
    }
    return error_of_call;
}

static void report(enum hwc_error kind, const char *text)
{
    note_error((ranktrace_error)kind, text);
}

static bool require(bool holds, const char *text)
{
    if (!holds)
        note_error(RANKTRACE_ERROR_MISUSE, text);
    return holds;
}

static bool begin_call(const ranktrace_counters *handle)
{
    error_of_call = RANKTRACE_OK;
    return require(handle, "the counters are NULL") &&
           require(handle->generation == generation,
                   "the counters were opened before a fork; open them again in the child") &&
           require(handle->thread == thread_id(), "the counters belong to another thread");
}

static void in_parent(void)
{
    hwc_after_fork(false);
}

static void in_child(void)
{
    generation++;
    hwc_after_fork(true);
}

static void watch_forks(void)
{
    pthread_atfork(hwc_before_fork, in_parent, in_child);
}

const char *ranktrace_counters_message(void)
{
    return message;
}

static struct hwc_options options_from(unsigned flags, int pid)
{
    struct settings settings;
    settings_load(&settings, NULL);
    bool user = flags & RANKTRACE_COUNT_USER, kernel = flags & RANKTRACE_COUNT_KERNEL;
    return (struct hwc_options){.domain = !kernel ? HWC_USER
                                          : user  ? HWC_ALL
                                                  : HWC_KERNEL,
                                .sharing =
                                    flags & RANKTRACE_COUNT_MULTIPLEX ? HWC_MULTIPLEX : HWC_REFUSE,
                                .children = flags & RANKTRACE_COUNT_CHILDREN,
                                .attach = pid,
                                .papi_library = settings.of[SETTING_PAPI_LIBRARY].text,
                                .thread_id = thread_id,
                                .report = report};
}

static ranktrace_error open_handle(ranktrace_counters **result, const char *list, unsigned flags,
                                   int pid)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (result)
        *result = NULL;
    if (error_of_call || !require(result && list, "an argument is NULL") ||
        !require(!(flags & ~(unsigned)KNOWN_FLAGS), "a flag is unknown"))
        return error_of_call;
    pthread_once(&once, watch_forks);
    ranktrace_counters *handle = calloc(1, sizeof *handle);
    if (!handle)
        return note_error(RANKTRACE_ERROR_NO_RESOURCES, "there is no memory left");
    struct hwc_options options = options_from(flags, pid);
    struct hwc_plan *plan = hwc_plan_create(span_trim(span_of(list)), &options);
    *handle = (ranktrace_counters){plan, NULL, thread_id(), generation};
    if (!error_of_call && require(plan->sets[0].count, "the list names no counter"))
        handle->counters = hwc_open(plan->sets, plan->set_count, &plan->options);
    if (error_of_call)
        ranktrace_counters_close(handle);
    else
        *result = handle;
    return error_of_call;
}

ranktrace_error ranktrace_counters_open(ranktrace_counters **counters, const char *list,
                                        unsigned flags)
{
    error_of_call = RANKTRACE_OK;
    return open_handle(counters, list, flags, 0);
}

ranktrace_error ranktrace_counters_attach(ranktrace_counters **counters, const char *list,
                                          unsigned flags, int pid)
{
    error_of_call = RANKTRACE_OK;
    require(pid > 0, "a process id is above 0");
    return open_handle(counters, list, flags, pid);
}

int ranktrace_counters_supported(const char *list)
{
    ranktrace_counters *counters;
    ranktrace_error error = ranktrace_counters_open(&counters, list, 0);
    ranktrace_counters_close(counters);
    return error == RANKTRACE_OK;
}

void ranktrace_counters_close(ranktrace_counters *counters)
{
    if (!counters)
        return;
    if (counters->generation == generation)
        hwc_close(counters->counters);
    hwc_plan_free(counters->plan);
    free(counters);
}

int ranktrace_counters_size(const ranktrace_counters *counters)
{
    return counters ? (int)counters->counters->count : 0;
}

static const struct hwc_event *event_at(const ranktrace_counters *handle, int index)
{
    bool exists = index >= 0 && index < ranktrace_counters_size(handle);
    return exists ? handle->counters->of[index].event : NULL;
}

const char *ranktrace_counters_name(const ranktrace_counters *counters, int index)
{
    const struct hwc_event *event = event_at(counters, index);
    return event ? event->name : NULL;
}

const char *ranktrace_counters_unit(const ranktrace_counters *counters, int index)
{
    const struct hwc_event *event = event_at(counters, index);
    return event ? event->unit : NULL;
}

static void read_now(ranktrace_counters *handle)
{
    hwc_check_descriptors(handle->counters);
    hwc_read(handle->counters);
}

ranktrace_error ranktrace_counters_start(ranktrace_counters *counters)
{
    if (begin_call(counters))
        hwc_start(counters->counters);
    return error_of_call;
}

ranktrace_error ranktrace_counters_stop(ranktrace_counters *counters)
{
    if (begin_call(counters)) {
        read_now(counters);
        hwc_stop(counters->counters);
    }
    return error_of_call;
}

ranktrace_error ranktrace_counters_reset(ranktrace_counters *counters)
{
    if (begin_call(counters)) {
        read_now(counters);
        hwc_zero(counters->counters);
    }
    return error_of_call;
}

// Dividing by a power of ten is exact more often than multiplying by its inverse.
static double scale(double value, const struct hwc_event *event, int exponent)
{
    double factor = 1;
    for (int i = 0; i < abs(exponent); i++)
        factor *= event->binary_exponent ? 2 : 10;
    return exponent < 0 ? value / factor : value * factor;
}

static double value_of(const struct hwc_counter *counter)
{
    const struct hwc_event *event = counter->event;
    if (counter->was_started && !counter->is_live) {
        note_error(RANKTRACE_ERROR_READ_FAILED, "a counter failed earlier, or was withdrawn");
        return NAN;
    }
    double value = event->type == HWC_DOUBLE   ? counter->value.real
                   : event->type == HWC_SIGNED ? (double)counter->value.integer
                                               : (double)counter->value.bits;
    return scale(value, event, event->exponent);
}

static ranktrace_error read_values(ranktrace_counters *handle, double *values, int capacity,
                                   bool accumulate)
{
    if (!begin_call(handle) || !require(values && capacity >= ranktrace_counters_size(handle),
                                        "there is too little room for the values"))
        return error_of_call;
    read_now(handle);
    const struct hwc_counters *counters = handle->counters;
    for (size_t i = 0; i < counters->count; i++) {
        double value = value_of(&counters->of[i]);
        values[i] = accumulate && !counters->of[i].event->is_gauge ? values[i] + value : value;
    }
    if (accumulate)
        hwc_zero(handle->counters);
    return error_of_call;
}

ranktrace_error ranktrace_counters_read(ranktrace_counters *counters, double *values, int capacity)
{
    return read_values(counters, values, capacity, false);
}

ranktrace_error ranktrace_counters_accumulate(ranktrace_counters *counters, double *values,
                                              int capacity)
{
    return read_values(counters, values, capacity, true);
}

ranktrace_error ranktrace_counters_switch(ranktrace_counters *counters, int set)
{
    if (begin_call(counters) &&
        require(set >= 0 && (size_t)set < counters->plan->set_count, "the list has no such set")) {
        read_now(counters);
        hwc_select(counters->counters, (size_t)set);
    }
    return error_of_call;
}

ranktrace_error ranktrace_counters_write(ranktrace_counters *counters, int index, double value)
{
    const struct hwc_event *event = event_at(counters, index);
    if (!begin_call(counters) || !require(event, "the set has no such counter") ||
        !require(counters->counters->is_running, "start the counters before writing"))
        return error_of_call;
    union hwc_value raw = {.real = scale(value, event, -event->exponent)};
    if (event->type != HWC_DOUBLE) {
        if (!require(fabs(raw.real) < 0x1p63, "the value is out of range"))
            return error_of_call;
        raw.integer = (int64_t)(raw.real + (raw.real < 0 ? -0.5 : 0.5));
    }
    read_now(counters);
    if (!error_of_call)
        hwc_write(counters->counters, (size_t)index, raw);
    return error_of_call;
}

ranktrace_error ranktrace_trace_counter_set(int set)
{
    bool (*request)(int) = ranktrace_tracer_counter_set; // NULL unless the tracer is preloaded
    error_of_call = RANKTRACE_OK;
    require(!request || request(set), "RANKTRACE_COUNTERS has no such set");
    return error_of_call;
}
