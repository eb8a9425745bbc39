// A libpapi for what a virtual machine lacks: a PMU with two counters, multiplexing, attaching,
// RAPL and powercap, and a component whose reads fail.
//
// Its processor does a fixed number of each event in every nanosecond that the thread runs, and
// its package draws 50 W. STANDIN_OFF names a component to turn off.
#include <errno.h>
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum component { CORE, RAPL, POWERCAP, FLAKY, COMPONENTS };
enum { PMU_COUNTERS = 2, SETS = 1024, SET_EVENTS = 8, READS_BEFORE_FAILING = 40 };
enum { WATTS = 50, POWERCAP_RANGE = 4000000, POWERCAP_AT_START = 3900000 };
enum kind { ON_CPU, NANOJOULES, MICROJOULES, CONSTANT, LIMIT, READS };

static const struct event {
    const char *name, *unit;
    enum component component;
    enum kind kind;
    double amount;
    int type;
} events[] = {
    {"PAPI_TOT_CYC", "", CORE, ON_CPU, 2, PAPI_DATATYPE_INT64},
    {"PAPI_TOT_INS", "", CORE, ON_CPU, 3, PAPI_DATATYPE_INT64},
    {"PAPI_DP_OPS", "", CORE, ON_CPU, 1, PAPI_DATATYPE_INT64},
    {"PAPI_L1_DCM", "", CORE, ON_CPU, 0.25, PAPI_DATATYPE_INT64},
    {"rapl:::PACKAGE_ENERGY:PACKAGE0", "nJ", RAPL, NANOJOULES, WATTS, PAPI_DATATYPE_UINT64},
    {"rapl:::DRAM_ENERGY:PACKAGE0", "nJ", RAPL, NANOJOULES, 5, PAPI_DATATYPE_UINT64},
    {"rapl:::PP0_ENERGY:PACKAGE0", "nJ", RAPL, NANOJOULES, 30, PAPI_DATATYPE_UINT64},
    {"rapl:::THERMAL_SPEC:PACKAGE0", "W", RAPL, CONSTANT, 95.5, PAPI_DATATYPE_FP64},
    {"powercap:::ENERGY_UJ:ZONE0", "", POWERCAP, MICROJOULES, WATTS, PAPI_DATATYPE_INT64},
    {"powercap:::MAX_ENERGY_RANGE_UJ:ZONE0", "", POWERCAP, CONSTANT, POWERCAP_RANGE,
     PAPI_DATATYPE_INT64},
    {"powercap:::POWER_LIMIT_A_UW:ZONE0", "", POWERCAP, LIMIT, 0, PAPI_DATATYPE_INT64},
    {"flaky:::READS", "", FLAKY, READS, 1, PAPI_DATATYPE_INT64},
};
enum { PRESETS = 4, EVENTS = sizeof events / sizeof *events };

static struct set {
    bool exists, is_multiplexed;
    int component, count;
    const struct event *events[SET_EVENTS];
    clockid_t clock;
    long long cpu_at_start, time_at_start, reads;
} sets[SETS];

static PAPI_component_info_t components[COMPONENTS] = {
    {.name = "perf_event"}, {.name = "rapl"}, {.name = "powercap"}, {.name = "flaky"}};
static long long power_limit = 120000000;
static unsigned long (*thread_id)(void);

static long long nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int code_of(int index)
{
    return (int)((unsigned)index |
                 (unsigned)(index < PRESETS ? PAPI_PRESET_MASK : PAPI_NATIVE_MASK));
}

static const struct event *event_of(int code)
{
    int index = code & 0xffff;
    return index < EVENTS && code == code_of(index) ? &events[index] : NULL;
}

int PAPI_library_init(int version)
{
    const char *off = getenv("STANDIN_OFF");
    for (int i = 0; i < COMPONENTS; i++) {
        components[i].disabled = off && strcmp(off, components[i].name) == 0;
        strcpy(components[i].disabled_reason, "Can't open fd for cpu0");
    }
    return version;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (int i = 0; i < EVENTS; i++) {
        if (strcmp(name, events[i].name) == 0 && !components[events[i].component].disabled) {
            *code = code_of(i);
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_event_code_to_name(int code, char *name)
{
    if (!event_of(code))
        return PAPI_ENOEVNT;
    snprintf(name, PAPI_MAX_STR_LEN, "%s", event_of(code)->name);
    return PAPI_OK;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    for (int i = modifier == PAPI_ENUM_FIRST ? PRESETS : (*code & 0xffff) + 1; i < EVENTS; i++) {
        if ((int)events[i].component == component) {
            *code = code_of(i);
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    const struct event *event = event_of(code);
    *info = (PAPI_event_info_t){
        .component_index = (int)event->component, .data_type = event->type, .count = 1};
    snprintf(info->symbol, sizeof info->symbol, "%s", event->name);
    snprintf(info->units, sizeof info->units, "%s", event->unit);
    snprintf(info->long_descr, sizeof info->long_descr, "A stand-in");
    return PAPI_OK;
}

int PAPI_create_eventset(int *handle)
{
    for (*handle = 0; sets[*handle].exists; ++*handle)
        continue;
    sets[*handle] = (struct set){.exists = true, .clock = CLOCK_THREAD_CPUTIME_ID};
    return PAPI_OK;
}

int PAPI_destroy_eventset(int *handle)
{
    sets[*handle].exists = false;
    *handle = PAPI_NULL;
    return PAPI_OK;
}

int PAPI_add_named_event(int handle, const char *name)
{
    struct set *set = &sets[handle];
    int code;
    if (PAPI_event_name_to_code(name, &code) || (int)event_of(code)->component != set->component)
        return PAPI_EINVAL;
    if (set->component == CORE && !set->is_multiplexed && set->count == PMU_COUNTERS)
        return PAPI_ECNFLCT;
    set->events[set->count++] = event_of(code);
    return PAPI_OK;
}

int PAPI_start(int handle)
{
    sets[handle].cpu_at_start = nanoseconds(sets[handle].clock);
    sets[handle].time_at_start = nanoseconds(CLOCK_MONOTONIC);
    return PAPI_OK;
}

static long long value_of(const struct set *set, const struct event *event)
{
    double elapsed = (double)(nanoseconds(CLOCK_MONOTONIC) - set->time_at_start);
    long long value = (long long)event->amount;
    switch (event->kind) {
    case ON_CPU:
        value = (long long)(event->amount * (double)(nanoseconds(set->clock) - set->cpu_at_start));
        // An estimate is sometimes lower than the one before it.
        return set->is_multiplexed && set->reads % 2 ? value - value / 50 : value;
    case NANOJOULES:
        return (long long)(event->amount * elapsed);
    case MICROJOULES:
        // It moves once a millisecond, and shows its raw value until it first does.
        value = (long long)(elapsed / 1e6) * WATTS * 1000 % POWERCAP_RANGE;
        return elapsed < 1e6 ? POWERCAP_AT_START : value;
    case CONSTANT:
        if (event->type == PAPI_DATATYPE_FP64)
            memcpy(&value, &event->amount, sizeof value);
        return value;
    case LIMIT:
        return power_limit;
    default:
        return set->reads;
    }
}

int PAPI_read(int handle, long long *values)
{
    struct set *set = &sets[handle];
    if (++set->reads > READS_BEFORE_FAILING && set->component == FLAKY) {
        errno = EIO;
        return PAPI_ESYS;
    }
    for (int i = 0; i < set->count; i++)
        values[i] = value_of(set, set->events[i]);
    return PAPI_OK;
}

int PAPI_write(int handle, long long *values)
{
    for (int i = 0; i < sets[handle].count; i++)
        if (sets[handle].events[i]->kind == LIMIT)
            power_limit = values[i];
    return PAPI_OK;
}

int PAPI_attach(int handle, unsigned long task)
{
    errno = clock_getcpuclockid((pid_t)task, &sets[handle].clock);
    return errno ? PAPI_ESYS : PAPI_OK;
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_INHERIT)
        return PAPI_EINVAL;
    sets[value->inherit.eventset].clock = CLOCK_PROCESS_CPUTIME_ID;
    return PAPI_OK;
}

int PAPI_assign_eventset_component(int handle, int component)
{
    sets[handle].component = component;
    return PAPI_OK;
}

int PAPI_set_multiplex(int handle)
{
    sets[handle].is_multiplexed = true;
    return PAPI_OK;
}

int PAPI_thread_init(unsigned long (*function)(void))
{
    thread_id = function;
    return function && function() ? PAPI_OK : PAPI_EINVAL;
}

int PAPI_register_thread(void)
{
    return thread_id() ? PAPI_OK : PAPI_EINVAL;
}

char *PAPI_strerror(int status)
{
    return (char *)(status == PAPI_ECNFLCT ? "Event exists, but cannot be counted due to "
                                             "hardware resource limitations"
                    : status == PAPI_ESYS  ? "A System/C library call failed"
                                           : "Event does not exist");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

const PAPI_component_info_t *PAPI_get_component_info(int index)
{
    return &components[index];
}

int PAPI_num_components(void)
{
    return COMPONENTS;
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    return PAPI_VERSION;
}

int PAPI_stop(int handle, long long *values)
{
    return PAPI_OK;
}

int PAPI_cleanup_eventset(int handle)
{
    return PAPI_OK;
}

int PAPI_multiplex_init(void)
{
    return PAPI_OK;
}

int PAPI_set_cmp_domain(int domain, int component)
{
    return PAPI_OK;
}

int PAPI_unregister_thread(void)
{
    return PAPI_OK;
}
