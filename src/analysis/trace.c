#include "analysis/trace.h"

#include "analysis/read/read.h"
#include "analysis/words.h"
#include "archive/archive.h"
#include "common/message.h"
#include "common/trace_names.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const definition_names[] = {
    "string",       "attribute", "parameter",     "system tree node", "location group",
    "location",     "region",    "source line",   "calling context",  "group",
    "communicator", "window",    "metric member", "metric",           "I/O handle"};
const char *const fault_names[] = {"definitions", "references", "event counts", "time order",
                                   "nesting",     "messages",   "requests",     "collectives",
                                   "counters",    "threads",    "locks"};
const char *const region_kind_names[] = {"user", "mpi", "threading"};
const char *const process_end_names[] = {END_FINISHED, END_CUT_SHORT, END_RUNNING, END_MISSING};

const char *trace_text(struct trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    return *ARRAY_ADD(trace->strings, text);
}

const char *location_label(struct trace *trace, uint32_t index)
{
    const struct location *location = &trace->locations.items[index];
    const struct process *process = location_process(trace, index);
    if (location->thread == NONE)
        return location->name;
    if (process->threads == 1)
        return process->label;
    return trace_text(trace, "%s, thread %" PRIu32, process->label, location->thread);
}

void trace_fault(struct trace *trace, enum fault_kind kind, uint32_t location, uint64_t time,
                 const char *format, ...)
{
    struct faults *faults = &trace->faults[kind];
    if (faults->count++ >= FAULT_EXAMPLES)
        return;
    char text[MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    faults->examples[faults->count - 1] =
        location == NONE ? trace_text(trace, "%s", text)
                         : trace_text(trace, "%s at %.9f s: %s", location_label(trace, location),
                                      trace_time(trace, time), text);
}

uint64_t trace_fault_count(const struct trace *trace)
{
    uint64_t count = 0;
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        count += trace->faults[kind].count;
    return count;
}

uint32_t trace_find_site(struct trace *trace, uint32_t region, uint32_t context)
{
    uint64_t *index = table_at(&trace->site_indexes, region, context);
    if (!*index) {
        ARRAY_ADD(trace->sites, (struct site){region, context});
        *index = trace->sites.count;
    }
    return (uint32_t)*index - 1;
}

// Returns "" if the anchor file lacks the property.
static const char *property(struct trace *trace, const char *name)
{
    char *value;
    if (OTF2_Reader_GetProperty(trace->reader, name, &value) == OTF2_SUCCESS)
        return *ARRAY_ADD(trace->strings, value);
    archive_error();
    return "";
}

static bool is_incomplete(struct trace *trace, const char *name)
{
    // Our own archives say more exactly which processes are.
    return !trace->is_ours && strcasecmp(property(trace, name), "false") == 0;
}

static uint64_t order_of(const struct trace *trace, const void *index)
{
    uint32_t location = *(const uint32_t *)index, thread = trace->locations.items[location].thread;
    return thread == NONE ? pair_of(NONE, location)
                          : pair_of(location_process(trace, location)->number, thread);
}

static int by_order(const void *first, const void *second, void *trace)
{
    uint64_t a = order_of(trace, first), b = order_of(trace, second);
    return compare_numbers(a, b);
}

static bool read_archive(struct trace *trace)
{
    if (!(trace->reader = archive_open(trace->anchor)))
        return say_unreadable(trace, "it is not an OTF2 anchor file");
    const char *format = property(trace, ANCHOR_FORMAT);
    if (strtol(format, NULL, 10) > strtol(TRACE_FORMAT_VERSION, NULL, 10)) {
        say("%s has format version %s, and this release reads up to version " TRACE_FORMAT_VERSION,
            trace->anchor, format);
        return false;
    }
    trace->is_ours = *format;
    trace->is_one_process = *property(trace, ANCHOR_ONE_PROCESS);
    trace->lacks_mpi = is_incomplete(trace, ANCHOR_MPI_COMPLETE);
    trace->lacks_threads = is_incomplete(trace, ANCHOR_THREADS_COMPLETE);
    trace->lacks_locks = is_incomplete(trace, ANCHOR_LOCKS_COMPLETE);
    if (!read_definitions(trace))
        return false;
    trace->order = allocate(trace->locations.count, sizeof *trace->order);
    for (uint32_t i = 0; i < trace->locations.count; i++)
        trace->order[i] = i;
    qsort_r(trace->order, trace->locations.count, sizeof *trace->order, by_order, trace);
    double ticks = strtod(property(trace, ANCHOR_CLOCK_UNCERTAINTY), NULL) * 1e-9 *
                   (double)trace->ticks_per_second;
    trace->clock_uncertainty = ticks > 0 && ticks < 1e18 ? (uint64_t)ticks + 1 : 0;
    return true;
}

struct trace *trace_open(const char *anchor)
{
    struct trace *trace = allocate(1, sizeof *trace);
    trace->anchor = trace_text(trace, "%s", anchor);
    archive_error();
    guard_reading(trace);
    bool is_read = read_archive(trace);
    unguard_reading();
    if (is_read)
        return trace;
    trace_close(trace);
    return NULL;
}

void trace_close(struct trace *trace)
{
    if (trace->reader)
        OTF2_Reader_Close(trace->reader);
    ARRAY_EACH (text, trace->strings)
        free(*text);
    ARRAY_EACH (process, trace->processes)
        free(process->diagnostics.items);
    ARRAY_EACH (group, trace->groups)
        free(group->members);
    for (int kind = 0; kind < DEFINITION_KINDS; kind++) {
        free(trace->references[kind].small.items);
        free(trace->references[kind].large.entries);
    }
    free(trace->order);
    free(trace->strings.items);
    free(trace->processes.items);
    free(trace->locations.items);
    free(trace->regions.items);
    free(trace->contexts.items);
    free(trace->sites.items);
    free(trace->groups.items);
    free(trace->communicators.items);
    free(trace->counters.items);
    free(trace->slots.items);
    free(trace->metrics.items);
    free(trace->site_indexes.entries);
    free(trace->positions.entries);
    free(trace);
}
