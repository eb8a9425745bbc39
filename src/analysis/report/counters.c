// Counters, and the figures derived from them.
#include "analysis/report/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each side is the first of its names that was counted. Without a divisor it is per second.
static const struct {
    const char *key, *dividends[4], *divisors[4];
    double factor;
} derivations[] = {
    {"ipc", {"PAPI_TOT_INS", "INSTRUCTIONS"}, {"PAPI_TOT_CYC", "CYCLES", "CPU-CYCLES"}, 1},
    {"l1_miss_rate", {"PAPI_L1_DCM"}, {"PAPI_L1_DCA", "PAPI_LST_INS"}, 1},
    {"l2_miss_rate", {"PAPI_L2_TCM"}, {"PAPI_L2_TCA", "PAPI_L1_TCM"}, 1},
    {"l2_data_miss_rate", {"PAPI_L2_DCM"}, {"PAPI_L2_DCA", "PAPI_L1_DCM"}, 1},
    {"l3_miss_rate", {"PAPI_L3_TCM"}, {"PAPI_L3_TCA", "PAPI_L2_TCM"}, 1},
    {"cache_miss_rate", {"CACHE-MISSES"}, {"CACHE-REFERENCES"}, 1},
    {"branch_miss_rate",
     {"PAPI_BR_MSP", "BRANCH-MISSES"},
     {"PAPI_BR_CN", "PAPI_BR_INS", "BRANCHES", "BRANCH-INSTRUCTIONS"},
     1},
    {"mflops", {"PAPI_FP_OPS", "PAPI_DP_OPS", "PAPI_SP_OPS"}, {NULL}, 1e-6},
};

// Whether NAME is PLAIN, apart from a "perf::" before it and qualifiers behind it.
static bool is_named(const char *name, const char *plain)
{
    name += strncasecmp(name, "perf::", 6) == 0 ? 6 : 0;
    size_t length = strcspn(name, ":");
    return length == strlen(plain) && strncasecmp(name, plain, length) == 0;
}

static json_t *first_counted(json_t *counters, const char *const names[4])
{
    const char *name;
    json_t *value;
    for (int i = 0; i < 4 && names[i]; i++)
        json_object_foreach (counters, name, value)
            if (is_named(name, names[i]))
                return value;
    return NULL;
}

static json_t *derive(json_t *counters, double seconds)
{
    json_t *derived = json_object();
    for (size_t i = 0; i < LENGTH_OF(derivations); i++) {
        json_t *dividend = first_counted(counters, derivations[i].dividends);
        double divisor = derivations[i].divisors[0]
                             ? json_number_value(first_counted(counters, derivations[i].divisors))
                             : seconds;
        if (dividend && divisor > 0)
            put_real(derived, derivations[i].key,
                     derivations[i].factor * json_number_value(dividend) / divisor);
    }
    return derived;
}

static double scaled(struct count count, uint64_t ticks)
{
    return count.ticks && count.ticks < ticks ? count.value * (double)ticks / (double)count.ticks
                                              : count.value;
}

void put_counts(json_t *row, const char *prefix, const struct profile *profile,
                const struct count *counts, uint64_t ticks)
{
    if (!counts)
        return;
    const struct trace *trace = profile->trace;
    json_t *counters = json_object();
    for (size_t i = 0; i < trace->counters.count; i++) {
        const struct counter_profile *counter = &profile->counters[i];
        if (counter->column == NONE || !counter->readings || !trace->counters.items[i].is_total)
            continue;
        struct count count = counts[counter->column];
        if (count.ticks || count.value != 0 || !counter->takes_turns)
            put_real(counters, trace->counters.items[i].name,
                     counter->takes_turns ? scaled(count, ticks) : count.value);
    }
    char key[32];
    snprintf(key, sizeof key, "%scounters", prefix);
    put(row, key, counters);
    snprintf(key, sizeof key, "%sderived", prefix);
    put(row, key, derive(counters, trace_seconds(trace, ticks)));
}

void sum_thread_counts(const struct profile *profile, uint32_t location, struct count *sums)
{
    const struct thread_profile *thread = &profile->threads[location];
    for (size_t i = 0; thread->counters && i < profile->trace->counters.count; i++) {
        uint32_t column = profile->counters[i].column;
        if (column == NONE)
            continue;
        struct count count = thread->counters[column].total;
        sums[column].value += profile->counters[i].takes_turns && thread->takes_turns
                                  ? scaled(count, thread->counted_ticks)
                                  : count.value;
        // These are whole now, so that nothing scales them again.
        sums[column].ticks = count.ticks ? UINT64_MAX : sums[column].ticks;
    }
}

// How many of BASE, a unit without a prefix, one UNIT is; 0 if it is something else.
static double size_in(const char *unit, const char *base, const char *spelled)
{
    static const struct {
        const char *prefix;
        double size;
    } prefixes[] = {{"", 1}, {"k", 1e3}, {"m", 1e-3}, {"u", 1e-6}, {"\u00b5", 1e-6}, {"n", 1e-9}};
    for (size_t i = 0; i < LENGTH_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);
        if (strncmp(unit, prefixes[i].prefix, length) == 0 &&
            (strcmp(unit + length, base) == 0 ||
             strncasecmp(unit + length, spelled, strlen(spelled)) == 0))
            return prefixes[i].size;
    }
    return 0;
}

static json_t *counter_json(struct profile *profile, uint32_t index, const struct count *totals)
{
    const struct counter *counter = &profile->trace->counters.items[index];
    const struct counter_profile *sums = &profile->counters[index];
    double seconds = trace_seconds(profile->trace, sums->total.ticks);
    json_t *row = json_pack("{ss ss sb}", "name", counter->name, "unit", counter->unit, "estimate",
                            counter->is_estimate || sums->takes_turns);
    double mean = sums->total.ticks ? sums->total.value / (double)sums->total.ticks : sums->most;
    if (counter->host)
        put_text(row, "host", "%s", counter->host);
    if (counter->is_total) {
        put_real(row, "total", counter->host ? sums->total.value : totals[sums->column].value);
    } else {
        put_real(row, "least", sums->least);
        put_real(row, "mean", mean);
        put_real(row, "most", sums->most);
    }
    double joules = counter->is_total ? size_in(counter->unit, "J", "joule") * sums->total.value
                                      : size_in(counter->unit, "W", "watt") * mean * seconds;
    if (joules > 0 && seconds > 0) {
        put_real(row, "joules", joules);
        put_real(row, "watts", joules / seconds);
    }
    return row;
}

// Domains such as a package and its cores overlap, so only counters of one name are summed.
static json_t *sum_energy(json_t *host_counters)
{
    json_t *by_name = json_object(), *energy = json_array(), *row;
    size_t i;
    json_array_foreach (host_counters, i, row) {
        if (!at(row, "joules"))
            continue;
        json_t *sum = json_object_get(by_name, text_at(row, "name"));
        if (!sum) {
            sum = append(energy, json_pack("{sO}", "name", at(row, "name")));
            put(by_name, text_at(row, "name"), json_incref(sum));
        }
        put_integer(sum, "hosts", integer_at(sum, "hosts") + 1);
        put_real(sum, "joules", real_at(sum, "joules") + real_at(row, "joules"));
        put_real(sum, "watts", real_at(sum, "watts") + real_at(row, "watts"));
    }
    json_decref(by_name);
    sort_by(energy, "joules", SIZE_MAX);
    return energy;
}

void add_counters(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    struct count *totals = allocate(profile->columns, sizeof *totals);
    for (uint32_t i = 0; i < trace->locations.count; i++)
        sum_thread_counts(profile, i, totals);
    json_t *counters = json_array(), *host_counters = json_array(), *sums = json_object();
    for (uint32_t i = 0; i < trace->counters.count; i++)
        if (profile->counters[i].readings)
            append(trace->counters.items[i].host ? host_counters : counters,
                   counter_json(profile, i, totals));
    put_counts(sums, "", profile, totals, profile->totals.last - profile->totals.first);
    put(report, "counters", counters);
    put(report, "derived", json_incref(at(sums, "derived")));
    put(report, "host_counters", host_counters);
    put(report, "energy", sum_energy(host_counters));
    json_decref(sums);
    free(totals);
}
