// What PAPI knows of an event, and why it does not know one.
#include "hwc/papi_private.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fail_for_component(struct problem *problem, const char *call, struct span name,
                               const char *why_off)
{
    char detail[CAUSE_BYTES / 2];
    snprintf(detail, sizeof detail, "%.200s; PAPI's %.*s component is off: %.200s", call,
             (int)(name.length < HWC_WORD_BYTES ? name.length : HWC_WORD_BYTES), name.start,
             why_off);
    if (!span_is(name, PERF_COMPONENT))
        return fail(problem, HWC_COMPONENT_DISABLED,
                    "%s; 'ranktrace counters' lists the components that work, and PAPI's configure "
                    "adds others --with-components",
                    detail);
    int refusal = hardware_refusal();
    if (means_no_pmu(refusal))
        return fail_for_pmu(problem, detail);
    if (refusal)
        return fail_for_perf(problem, refusal, detail);
    return fail(problem, HWC_COMPONENT_DISABLED,
                "%s; use a newer PAPI, whose libpfm knows this processor, or the os:: counters",
                detail);
}

static bool explain_unknown(const char *name, int status, struct problem *problem)
{
    char call[CALL_BYTES];
    papi_describe_failure(call, "PAPI_event_name_to_code", status);
    const char *separator = strstr(name, ":::");
    struct span component =
        separator ? (struct span){name, (size_t)(separator - name)} : span_of(PERF_COMPONENT);
    const char *why_off = papi_why_off(papi_component(component));
    if (why_off && (separator || strstr(name, "::")))
        return fail_for_component(problem, call, component, why_off);
    if (why_off && !starts_with(name, "PAPI_"))
        return fail(problem, HWC_UNKNOWN_NAME,
                    "%s; PAPI knows no event of this processor, as its " PERF_COMPONENT
                    " component is off: %.200s",
                    call, why_off);
    return fail(problem, HWC_UNKNOWN_NAME, "%s", call);
}

static bool take_info(struct hwc_event *event, int code, PAPI_event_info_t *info,
                      struct problem *problem)
{
    char call[CALL_BYTES];
    int status = papi.get_event_info(code, info);
    if (status)
        return fail(problem, HWC_UNKNOWN_NAME, "%s",
                    papi_describe_failure(call, "PAPI_get_event_info", status));
    const PAPI_component_info_t *component = papi.get_component_info(info->component_index);
    bool is_preset = starts_with(info->symbol, "PAPI_");
    const char *why_off = papi_why_off(component);
    if (why_off)
        return fail_for_component(problem, "PAPI_get_component_info: disabled",
                                  span_of(component ? component->name : PERF_COMPONENT), why_off);
    if (is_preset && !info->count && means_no_pmu(hardware_refusal()))
        return fail_for_pmu(problem, "PAPI_get_event_info: the preset has no events");
    if (is_preset && !info->count)
        return fail(problem, HWC_UNSUPPORTED,
                    "PAPI_get_event_info: PAPI has no such preset for this processor; "
                    "'ranktrace counters' lists those that it has");
    if (span_is(span_of(info->symbol), event->name))
        copy_text(event->name, sizeof event->name, info->symbol);
    copy_text(event->description, sizeof event->description, info->long_descr);
    copy_text(event->component, sizeof event->component, component->name);
    event->code = info->component_index;
    event->is_derived = *info->derived && strcmp(info->derived, "NOT_DERIVED") != 0;
    event->type = info->data_type == PAPI_DATATYPE_FP64    ? HWC_DOUBLE
                  : info->data_type == PAPI_DATATYPE_INT64 ? HWC_SIGNED
                                                           : HWC_UNSIGNED;
    event->is_gauge =
        info->value_type == PAPI_VALUETYPE_ABSOLUTE || info->timescope == PAPI_TIMESCOPE_POINT;
    traits_complete(event, info->units);
    return true;
}

static bool look_up(struct hwc_event *event, struct problem *problem)
{
    // Too large for the stack of some threads.
    PAPI_event_info_t *info = calloc(1, sizeof *info);
    if (!info)
        return fail_for_memory(problem);
    int code = 0;
    papi_lock(NULL);
    int status = papi.event_name_to_code(event->name, &code);
    bool found = status ? explain_unknown(event->name, status, problem)
                        : take_info(event, code, info, problem);
    papi_unlock();
    free(info);
    return found;
}

// powercap follows a counter through one wrap only. A sister event tells where it wraps.
static uint64_t find_wrap(const struct hwc_event *event, const struct hwc_options *options)
{
    struct hwc_event range = {.source = &papi_source};
    struct problem ignored;
    union hwc_value value;
    snprintf(range.name, sizeof range.name, "powercap:::MAX_ENERGY_RANGE_UJ%.100s",
             strrchr(event->name, ':'));
    return look_up(&range, &ignored) && papi_try(&range, options, &value, &ignored) ? value.bits
                                                                                    : 0;
}

bool papi_describe(struct hwc_event *event, const struct hwc_options *options,
                   struct problem *problem)
{
    union hwc_value value;
    if (!papi_load(options, problem) || !look_up(event, problem))
        return false;
    if (!papi_try(event, options, &value, problem)) {
        size_t length = strlen(problem->cause);
        if (!strchr(problem->cause, ';'))
            copy_text(problem->cause + length, sizeof problem->cause - length,
                      "; 'ranktrace counters' lists the events that start here");
        return false;
    }
    if (event->starts_absolute)
        event->wrap = find_wrap(event, options);
    return !event->has_attributes || describe_by_attributes(event, problem);
}

// PAPI does not enumerate them while its perf_event component is off.
static bool list_presets(name_visitor *visit, void *context)
{
    char name[PAPI_HUGE_STR_LEN];
    for (unsigned index = 0; index < PAPI_MAX_PRESET_EVENTS; index++)
        if (papi.event_code_to_name((int)(index | (unsigned)PAPI_PRESET_MASK), name) == PAPI_OK &&
            !visit(name, context))
            return false;
    return true;
}

static bool list_natives(int component, name_visitor *visit, void *context)
{
    char name[PAPI_HUGE_STR_LEN];
    int code = (int)PAPI_NATIVE_MASK;
    for (int status = papi.enum_cmp_event(&code, PAPI_ENUM_FIRST, component); status == PAPI_OK;
         status = papi.enum_cmp_event(&code, PAPI_ENUM_EVENTS, component))
        if (papi.event_code_to_name(code, name) == PAPI_OK && !visit(name, context))
            return false;
    return true;
}

void papi_list(name_visitor *visit, void *context)
{
    if (!papi_is_loaded())
        return;
    papi_lock(NULL);
    bool goes_on = list_presets(visit, context);
    for (int index = 0; goes_on && index < papi.num_components(); index++) {
        const PAPI_component_info_t *component = papi.get_component_info(index);
        // One that starts only when it is asked for, such as a GPU's, is left asleep.
        if (component && !component->disabled && strcmp(component->name, "sde") != 0)
            goes_on = list_natives(index, visit, context);
    }
    papi_unlock();
}
