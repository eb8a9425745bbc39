// Counter names to per-thread event sets to values. This code lives in the user's program: it
// never exits and never prints, and it loads PAPI only when a name needs it.
#pragma once

#include "common/settings.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// The version of PAPI that this was compiled against, such as "7.0.0", or "none".
const char *hwc_built_for(void);

// The public API passes these numbers on.
enum hwc_error {
    HWC_OK,
    HWC_PAPI_MISSING,
    HWC_VERSION_MISMATCH,
    HWC_COMPONENT_DISABLED,
    HWC_UNKNOWN_NAME,
    HWC_NO_PMU,
    HWC_NOT_PERMITTED,
    HWC_WRONG_DOMAIN,
    HWC_CONFLICT,
    HWC_READ_FAILED,
    HWC_UNSUPPORTED,
    HWC_NO_RESOURCES,
};

enum hwc_domain { HWC_USER, HWC_KERNEL, HWC_ALL };
// What becomes of events that do not fit together.
enum hwc_sharing { HWC_REFUSE, HWC_TURNS, HWC_MULTIPLEX };

struct hwc_options {
    enum hwc_domain domain;
    enum hwc_sharing sharing;
    bool host_apart; // counters of a whole host get a set of their own
    bool await_sde;  // software-defined events may be registered later
    bool children;   // also count the threads that are started later
    pid_t attach;    // count this task, not the calling thread
    struct span papi_library;
    unsigned long (*thread_id)(void); // never the same on two threads, even if one has ended
    // Gets each problem as one line, on the thread that met it.
    void (*report)(enum hwc_error kind, const char *message);
};

// The options of a trace, without the two callbacks.
struct hwc_options hwc_options_from(const struct settings *settings);
// RANKTRACE_COUNTERS, or else the list that another tool's variable holds.
struct span hwc_list_from(const struct settings *settings);

enum { HWC_NAME_BYTES = 256, HWC_WORD_BYTES = 32 };

enum hwc_type { HWC_UNSIGNED, HWC_SIGNED, HWC_DOUBLE };

union hwc_value {
    uint64_t bits;
    int64_t integer;
    double real;
};

// What an event does while its thread stays on the processor and takes no page fault.
enum hwc_motion { HWC_MOVES_FREELY, HWC_STANDS_STILL, HWC_FOLLOWS_TIME };

struct hwc_event {
    char name[HWC_NAME_BYTES];
    char description[HWC_NAME_BYTES];
    char component[HWC_WORD_BYTES];
    char unit[HWC_WORD_BYTES]; // a value is so many times 10, or 2, to the exponent of these
    int exponent;
    bool binary_exponent;
    enum hwc_type type;
    enum hwc_motion motion;
    bool is_gauge; // else a total since the start
    bool is_host;
    bool is_estimate;

    // The rest is for src/hwc alone.
    const struct source *source;
    int code;      // its meaning is the source's
    uint64_t wrap; // the range of a counter that wraps, or 0
    bool starts_absolute;
    bool is_derived;     // PAPI computes it from what it reads
    bool has_attributes; // it is exactly this one perf event
    struct perf_event_attr attributes;
    bool type_is_given, mode_is_given;
    bool was_registered;
};

// The most names that a list may hold.
enum { HWC_NAMES_MAX = 1000 };

struct hwc_set {
    struct hwc_event **events;
    size_t count;
};

struct hwc_plan {
    struct hwc_options options;
    struct hwc_set *sets; // a set keeps its place even if none of its events counts
    size_t set_count;
    struct hwc_set host;
};

// Tries each counter in LIST on the calling thread, reports those that fail, and arranges the
// rest. Returns NULL only when memory runs out.
struct hwc_plan *hwc_plan_create(struct span list, const struct hwc_options *options);
// Reports the software-defined events that the program has not registered by now.
void hwc_plan_report_unregistered(const struct hwc_plan *plan);
// Whether the program has registered any.
bool hwc_has_seen_sde(void);
void hwc_plan_free(struct hwc_plan *plan);

struct hwc_counter {
    struct hwc_event *event;
    union hwc_value value; // a total advances only while its set runs, and never falls
    bool was_started, is_live;

    // The rest is for src/hwc alone.
    union hwc_value last_raw, offset;
    bool has_moved, has_fallen;
};

// One thread's instance of some sets. At most one of them runs.
struct hwc_counters {
    size_t set;
    struct hwc_counter *of; // the current set's, in its order
    size_t count;
    unsigned shape; // changes with the set, and when a counter comes to life or fails
    bool is_running;

    // The rest is for src/hwc alone.
    const struct hwc_options *options;
    struct turn *turns;
    size_t turn_count;
};

// Each of these reports a counter that fails, and goes on with the others. Only opening and
// closing allocate or free.
struct hwc_counters *hwc_open(const struct hwc_set *sets, size_t count,
                              const struct hwc_options *options);
void hwc_start(struct hwc_counters *counters);
void hwc_read(struct hwc_counters *counters);
// Leaves out of the totals what this thread has done since the last read.
void hwc_discard(struct hwc_counters *counters);
void hwc_stop(struct hwc_counters *counters);
void hwc_select(struct hwc_counters *counters, size_t set);
// Sets the current set's totals to zero, as of the last read.
void hwc_zero(struct hwc_counters *counters);
void hwc_write(struct hwc_counters *counters, size_t index, union hwc_value value);
// Asks the kernel whether the program has closed our descriptors behind libc's back. It costs a
// system call; without it, the next read could take bytes from a file of the program's.
void hwc_check_descriptors(struct hwc_counters *counters);
void hwc_close(struct hwc_counters *counters);

// Whoever uses hwc calls these around fork. In the child, plans remain valid; counters, watches
// and alarms are gone and must not be touched.
void hwc_before_fork(void);
void hwc_after_fork(bool is_child);

// For those who wrap close and dup2. All are safe in a signal handler.
bool hwc_owns_descriptor(int number);
// The lowest descriptor of ours from FIRST on, or -1.
int hwc_next_descriptor(unsigned first);
void hwc_give_up_descriptor(int number);

// A page whose mark changes when the calling thread takes a page fault or returns to a processor.
// Returns NULL unless some set of the plan is predictable: each of its events has a known motion.
const volatile struct perf_event_mmap_page *hwc_watch_open(const struct hwc_plan *plan);
void hwc_watch_close(const volatile struct perf_event_mmap_page *watch);
bool hwc_set_is_predictable(const struct hwc_set *set);

static inline uint64_t hwc_watch_mark(const volatile struct perf_event_mmap_page *watch)
{
    return watch->data_head + watch->lock;
}

// Sends SIGNAL to the calling thread after every PERIOD counts of the plan's one event, and only
// while the thread is in user mode. Reports a failure and returns NULL.
struct hwc_alarm *hwc_alarm_start(const struct hwc_plan *plan, uint64_t period, int signal);
void hwc_alarm_stop(struct hwc_alarm *alarm);

struct hwc_visitor {
    void (*library)(const char *version, const char *file);
    void (*component)(const char *name, const char *why_off); // WHY_OFF is NULL if it works
    void (*event)(const struct hwc_event *event);             // each one that really starts
    void (*group)(struct span name, struct span list);
};

// Shows what this host offers. Only a PAPI that does not load is reported as a problem.
void hwc_survey(const struct hwc_options *options, const struct hwc_visitor *visitor);
