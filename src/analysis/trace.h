// An OTF2 archive's definitions. References are replaced by indexes into the arrays here, and every
// string lives until trace_close.
#pragma once

#include "analysis/table.h"
#include "common/array.h"
#include "common/identity.h"

#include <otf2/otf2.h>
#include <stdbool.h>

#define NONE UINT32_MAX

struct process {
    const char *name, *host, *program;
    const char *label;   // "rank 3", or the name of a process that has no rank
    const char *partial; // why events may be absent, or NULL
    ARRAY(const char *) diagnostics;
    enum process_end end;
    double probe_ns;  // 0 if unknown
    uint32_t rank;    // or NONE
    uint32_t number;  // what users call it: the rank, or else a number after the last rank
    uint32_t threads; // locations that are not only for metrics
};

struct location {
    uint64_t id, declared_events;
    const char *name;
    uint32_t process;
    uint32_t thread; // within the process; NONE for a location that holds only metrics
    // The pass finds these, the last two by the location's end.
    bool has_times;
    uint64_t first_time, last_time, events;
};

enum region_kind {
    REGION_USER, // the program's own code, and OpenMP constructs that hold it
    REGION_MPI,
    REGION_THREADING, // locks, barriers and other calls of a threading library
};

// What the analyses must know of a few regions.
enum region_role {
    ROLE_PLAIN,
    ROLE_MPI_INIT,
    ROLE_MPI_FINALIZE,
    ROLE_QUERY,        // asks MPI for the time or a rank, which ends no stretch of computation
    ROLE_PROBE,        // waits for a message that a later call receives
    ROLE_SHARED_LOCK,  // takes a lock that others may hold too
    ROLE_TEAM_BARRIER, // of OpenMP
};

struct region {
    const char *name, *file;
    uint32_t line;
    enum region_kind kind;
    enum region_role role;
    uint32_t plain_site; // its site without a context, or NONE until that is needed
};

// A function and a line in it.
struct context {
    uint32_t region, parent;
    const char *file; // "" if unknown
    uint32_t line;
    uint32_t last_site; // the site most recently entered from here, or NONE
};

// A region as called from one place. Sites are added during the pass.
struct site {
    uint32_t region;
    uint32_t context; // or NONE
};

struct group {
    uint32_t *members; // locations; NONE for a member that is not defined
    uint32_t size;
    bool is_self;
    bool has_positions; // its members are in the trace's table
    uint32_t ranked_by; // the group that the ranks in events index: mostly this one
    OTF2_Paradigm paradigm;
};

// An RMA window is one too, as it has members and collectives of its own.
struct communicator {
    const char *name;
    uint32_t group;
    uint32_t other_group; // of an intercommunicator, or NONE
};

// Metric members with the same name and scope are one counter.
struct counter {
    const char *name, *unit;
    const char *host; // NULL for the counter of a thread or process
    double scale;     // turns a value into UNIT
    bool is_total;    // a running total, as opposed to a gauge
    bool is_estimate;
};

// One value of a metric's records.
struct metric_slot {
    uint32_t counter, member; // a member's total runs on from one metric class to another
    OTF2_MetricMode mode;
    OTF2_Type type;
};

struct metric {
    uint32_t first_slot, slot_count;
};

enum definition_kind {
    DEFINED_STRING,
    DEFINED_ATTRIBUTE,
    DEFINED_PARAMETER,
    DEFINED_NODE,
    DEFINED_PROCESS,
    DEFINED_LOCATION,
    DEFINED_REGION,
    DEFINED_SOURCE_LINE,
    DEFINED_CONTEXT,
    DEFINED_GROUP,
    DEFINED_COMMUNICATOR,
    DEFINED_WINDOW,
    DEFINED_METRIC_MEMBER,
    DEFINED_METRIC,
    DEFINED_IO_HANDLE,
    DEFINITION_KINDS
};

// The attributes and parameters of trace_names.h that are read. They stand in for an index.
enum known_name {
    NAME_OTHER,
    NAME_CALL_SITE,
    NAME_CALLS,
    NAME_CUT_SHORT,
    NAME_ERROR,
    NAME_PEER,
    NAME_TAG,
    NAME_COMMUNICATOR,
    NAME_BYTES,
    NAME_WAITS_FOR,
    NAME_COUNTER_SET,
    NAME_GAP,
    KNOWN_NAMES
};

// Small references are looked up directly, and others by hash. Both hold the index plus 1.
struct references {
    ARRAY(uint32_t) small;
    struct table large;
};

enum fault_kind {
    FAULT_DEFINITION,
    FAULT_REFERENCE,
    FAULT_EVENT_COUNT,
    FAULT_TIME,
    FAULT_NESTING,
    FAULT_MESSAGE,
    FAULT_REQUEST,
    FAULT_COLLECTIVE,
    FAULT_COUNTER,
    FAULT_THREAD,
    FAULT_LOCK,
    FAULT_KINDS
};

enum { FAULT_EXAMPLES = 5 };

struct faults {
    uint64_t count;
    const char *examples[FAULT_EXAMPLES];
};

struct trace {
    const char *anchor;
    OTF2_Reader *reader;
    bool is_ours, is_one_process;
    bool lacks_mpi, lacks_threads, lacks_locks; // a foreign archive says that these are incomplete
    uint64_t ticks_per_second, start, length;
    uint64_t clock_uncertainty; // in ticks

    ARRAY(char *) strings;
    ARRAY(struct process) processes;
    ARRAY(struct location) locations;
    ARRAY(struct region) regions;
    ARRAY(struct context) contexts;
    ARRAY(struct site) sites;
    ARRAY(struct group) groups;
    ARRAY(struct communicator) communicators;
    ARRAY(struct counter) counters;
    ARRAY(struct metric_slot) slots;
    ARRAY(struct metric) metrics;
    uint32_t ranks;
    uint32_t *order; // the locations by process and thread, and then those for metrics

    struct references references[DEFINITION_KINDS];
    struct table site_indexes, positions;
    struct faults faults[FAULT_KINDS];
};

// Reads the definitions. Returns NULL after a message.
struct trace *trace_open(const char *anchor);
void trace_close(struct trace *trace);

// Returns NONE if the reference is not defined.
static inline uint32_t trace_index(const struct trace *trace, enum definition_kind kind,
                                   uint64_t reference)
{
    const struct references *known = &trace->references[kind];
    if (reference < known->small.count)
        return known->small.items[reference] - 1;
    return (uint32_t)table_get(&known->large, reference, 0) - 1;
}

uint32_t trace_find_site(struct trace *trace, uint32_t region, uint32_t context);

static inline uint32_t trace_site(struct trace *trace, uint32_t region, uint32_t context)
{
    uint32_t *cached = context == NONE ? &trace->regions.items[region].plain_site
                                       : &trace->contexts.items[context].last_site;
    if (*cached == NONE || trace->sites.items[*cached].region != region)
        *cached = trace_find_site(trace, region, context);
    return *cached;
}

static inline const struct region *site_region(const struct trace *trace, uint32_t site)
{
    return &trace->regions.items[trace->sites.items[site].region];
}

struct source_line {
    const char *file; // "" if unknown
    uint32_t line;
};

static inline struct source_line context_line(const struct trace *trace, uint32_t context)
{
    return (struct source_line){trace->contexts.items[context].file,
                                trace->contexts.items[context].line};
}

// Where the site's region was called, or else where it is defined.
static inline struct source_line site_line(const struct trace *trace, uint32_t site)
{
    uint32_t context = trace->sites.items[site].context;
    if (context == NONE)
        return (struct source_line){site_region(trace, site)->file, site_region(trace, site)->line};
    return context_line(trace, context);
}

static inline const char *context_function(const struct trace *trace, uint32_t context)
{
    return context == NONE ? "" : trace->regions.items[trace->contexts.items[context].region].name;
}

static inline const struct process *location_process(const struct trace *trace, uint32_t location)
{
    return &trace->processes.items[trace->locations.items[location].process];
}

static inline double trace_seconds(const struct trace *trace, uint64_t ticks)
{
    return (double)ticks / (double)trace->ticks_per_second;
}

// Seconds since the start of the trace.
static inline double trace_time(const struct trace *trace, uint64_t time)
{
    return (double)(int64_t)(time - trace->start) / (double)trace->ticks_per_second;
}

// Formats a string that lives as long as the trace.
const char *trace_text(struct trace *trace, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
// "rank 3", or "rank 3, thread 1" where the process has several.
const char *location_label(struct trace *trace, uint32_t location);

// Counts a fault in the trace. LOCATION is NONE for one that has no place and time.
void trace_fault(struct trace *trace, enum fault_kind kind, uint32_t location, uint64_t time,
                 const char *format, ...) __attribute__((format(printf, 5, 6), cold));
uint64_t trace_fault_count(const struct trace *trace);

extern const char *const definition_names[DEFINITION_KINDS], *const fault_names[FAULT_KINDS];
extern const char *const region_kind_names[REGION_THREADING + 1];
extern const char *const process_end_names[PROCESS_MISSING + 1];
