// Time by function and call site, and samples.
#include "analysis/report/parts.h"

#include <stdlib.h>

static void add_site(const struct profile *profile, struct site_profile *sum,
                     const struct site_profile *site)
{
    sum->calls += site->calls;
    sum->failures += site->failures;
    sum->ticks += site->ticks;
    sum->own_ticks += site->own_ticks;
    if (site->longest.ticks > sum->longest.ticks)
        sum->longest = site->longest;
    if (site->inside && !sum->inside)
        sum->inside = allocate(profile->columns, sizeof *sum->inside);
    for (uint32_t column = 0; site->inside && column < profile->columns; column++)
        add_count(&sum->inside[column], site->inside[column]);
}

static json_t *longest_json(struct trace *trace, struct longest longest)
{
    return longest.ticks ? place_json(trace, longest.location, longest.start, longest.ticks)
                         : json_null();
}

static void put_times(json_t *row, struct profile *profile, const struct region *region,
                      const struct site_profile *site)
{
    struct trace *trace = profile->trace;
    put_text(row, "kind", "%s", region_kind_names[region->kind]);
    put_integer(row, "calls", site->calls);
    put_integer(row, "failed_calls", site->failures);
    put_real(row, "seconds", trace_seconds(trace, site->ticks));
    put_real(row, "own_seconds", trace_seconds(trace, site->own_ticks));
    put(row, "longest", longest_json(trace, site->longest));
    put_counts(row, "", profile, site->inside, site->own_ticks);
}

void add_regions(json_t *report, struct profile *profile)
{
    struct trace *trace = profile->trace;
    struct site_profile *sums = allocate(trace->regions.count, sizeof *sums);
    json_t *functions = json_array(), *sites = json_array();
    for (uint32_t i = 0; i < profile->sites.count; i++) {
        const struct site_profile *site = &profile->sites.items[i];
        const struct region *region = site_region(trace, i);
        if (!site->calls)
            continue;
        add_site(profile, &sums[trace->sites.items[i].region], site);
        json_t *row = append(sites, site_json(trace, i));
        put_times(row, profile, region, site);
        if (region->kind == REGION_MPI) {
            put_real(row, "before_seconds", trace_seconds(trace, site->before_ticks));
            put(row, "longest_before", longest_json(trace, site->longest_before));
            put_counts(row, "before_", profile, site->before, site->before_ticks);
        }
    }
    for (size_t i = 0; i < trace->regions.count; i++) {
        const struct region *region = &trace->regions.items[i];
        if (sums[i].calls)
            put_times(append(functions, json_pack("{ss ss sI}", "function", region->name, "file",
                                                  region->file, "line", (json_int_t)region->line)),
                      profile, region, &sums[i]);
        free(sums[i].inside);
    }
    free(sums);
    sort_by(functions, "own_seconds", SIZE_MAX);
    sort_by(sites, "own_seconds", SIZE_MAX);
    put(report, "functions", functions);
    put(report, "call_sites", sites);
}

struct sampled {
    uint64_t own, inside;
    uint32_t last_leaf; // plus 1, so that recursion counts once
    uint32_t hottest;   // the context with most of its own samples
};

// The contexts that differ only in their callers are one line.
static json_t *sampled_lines(struct profile *profile, struct sampled *functions)
{
    struct trace *trace = profile->trace;
    json_t *by_name = json_object(), *lines = json_array();
    uint64_t *most = allocate(trace->regions.count, sizeof *most);
    for (uint32_t i = 0; i < trace->contexts.count; i++) {
        const struct context *context = &trace->contexts.items[i];
        if (!profile->samples[i])
            continue;
        char *name = format_text("%u %u %s", context->region, context->line, context->file);
        json_t *row = json_object_get(by_name, name);
        if (!row) {
            row =
                append(lines, json_pack("{ss ss sI}", "function", context_function(trace, i),
                                        "file", context->file, "line", (json_int_t)context->line));
            put(by_name, name, json_incref(row));
        }
        free(name);
        uint64_t samples = integer_at(row, "samples") + profile->samples[i];
        put_integer(row, "samples", samples);
        if (samples > most[context->region]) {
            most[context->region] = samples;
            functions[context->region].hottest = i;
        }
    }
    free(most);
    json_decref(by_name);
    sort_by(lines, "samples", SIZE_MAX);
    return lines;
}

void add_samples(json_t *report, struct profile *profile)
{
    enum { DEEPEST_STACK = 4096 };
    struct trace *trace = profile->trace;
    struct sampled *sampled = allocate(trace->regions.count, sizeof *sampled);
    uint64_t total = 0;
    for (uint32_t leaf = 0; leaf < trace->contexts.count; leaf++) {
        uint64_t samples = profile->samples[leaf];
        total += samples;
        sampled[trace->contexts.items[leaf].region].own += samples;
        for (uint32_t at = leaf, depth = 0; samples && at != NONE && depth < DEEPEST_STACK;
             at = trace->contexts.items[at].parent, depth++) {
            struct sampled *function = &sampled[trace->contexts.items[at].region];
            function->inside += function->last_leaf == leaf + 1 ? 0 : samples;
            function->last_leaf = leaf + 1;
        }
    }
    json_t *lines = sampled_lines(profile, sampled), *functions = json_array();
    for (size_t i = 0; i < trace->regions.count; i++) {
        const struct region *region = &trace->regions.items[i];
        if (!sampled[i].inside)
            continue;
        const struct context *hottest = &trace->contexts.items[sampled[i].hottest];
        json_t *row = append(
            functions, json_pack("{ss ss sI}", "function", region->name, "file",
                                 sampled[i].own ? hottest->file : region->file, "line",
                                 (json_int_t)(sampled[i].own ? hottest->line : region->line)));
        put_integer(row, "samples", sampled[i].own);
        put_integer(row, "samples_with_callees", sampled[i].inside);
    }
    free(sampled);
    sort_by(functions, "samples", SIZE_MAX);
    put(report, "samples",
        json_pack("{sI so so}", "count", (json_int_t)total, "functions", functions, "lines",
                  lines));
}
