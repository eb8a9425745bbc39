// PAPI's components call every event a running total and say little of units, so this is what
// their sources and manuals say.
#include "hwc/source.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

// Each of these counts a whole host.
static const struct host_component {
    const char *name;
    const char *totals; // the events that are not gauges
} host_components[] = {
    {"perf_event_uncore", "*"},
    {"rapl", "*ENERGY*"},
    {"powercap", "*:::ENERGY_*"},
    {"powercap_ppc", ""},
    {"libmsr", "*ENERGY*"},
    {"coretemp", ""},
    {"lmsensors", "*energy*"},
    {"sensors_ppc", "*energy*"},
    {"micpower", ""},
    {"host_micpower", ""},
    {"emon", ""},
    {"nvml", "*@(energy|ecc_errors)*"},
    {"rocm_smi", "*@(energy|_count)*"},
    {"amd_smi", "*@(energy|_count)*"},
    {"net", "*"},
    {"infiniband", "*"},
    {"lustre", "*"},
    {"stealtime", "*"},
    {"pcp", "*"},
    {0},
};

static const struct {
    const char *pattern, *unit;
} units_in_names[] = {{"*_UJ?(:*)", "uJ"}, {"*_UW?(:*)", "uW"}, {"*_US?(:*)", "us"}, {0}};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

void traits_set_unit(struct hwc_event *event, struct span unit)
{
    static const struct {
        const char *text;
        int exponent;
    } prefixes[] = {{"n", -9}, {"u", -6}, {"µ", -6}, {"m", -3}, {"k", 3}, {"M", 6}, {"G", 9}, {0}};
    snprintf(event->unit, sizeof event->unit, "%.*s", SPAN_ARGUMENTS(unit));
    event->exponent = 0;
    event->binary_exponent = false;
    for (size_t i = 0; prefixes[i].text; i++) {
        size_t length = strlen(prefixes[i].text);
        if (strncmp(event->unit, prefixes[i].text, length) == 0 &&
            matches("@(J|W|s|V|A|Hz)", event->unit + length)) {
            copy_text(event->unit, sizeof event->unit, event->unit + length);
            event->exponent = prefixes[i].exponent;
            return;
        }
    }
}

void traits_complete(struct hwc_event *event, const char *unit)
{
    for (const struct host_component *known = host_components; known->name; known++) {
        if (strcmp(known->name, event->component) == 0) {
            event->is_host = true;
            event->is_gauge |= !matches(known->totals, event->name);
        }
    }
    bool is_powercap = strcmp(event->component, "powercap") == 0;
    for (size_t i = 0; is_powercap && !*unit && units_in_names[i].pattern; i++)
        if (matches(units_in_names[i].pattern, event->name))
            unit = units_in_names[i].unit;
    event->starts_absolute = is_powercap && !event->is_gauge;
    traits_set_unit(event, span_of(unit));
    // The kernel scales its own RAPL events alike on every processor.
    if (fnmatch("*RAPL_ENERGY_*", event->name, FNM_CASEFOLD) == 0) {
        traits_set_unit(event, span_of("J"));
        event->exponent = -32;
        event->binary_exponent = true;
    }
    if (event->type == HWC_SIGNED && !event->is_gauge)
        event->type = HWC_UNSIGNED;
}
