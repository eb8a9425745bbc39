/* Counters for a program's own use, with or without the tracer. Nothing here prints or exits.
 *
 * A list is written as for RANKTRACE_COUNTERS. A handle counts the thread that opened it, and only
 * that thread may use it. Values are doubles in base units (seconds, joules, watts, bytes), so
 * counts are exact up to 2^53. */
#ifndef RANKTRACE_COUNTERS_H
#define RANKTRACE_COUNTERS_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ranktrace_counters ranktrace_counters;

typedef enum ranktrace_error {
    RANKTRACE_OK = 0,
    RANKTRACE_ERROR_PAPI_MISSING = 1,
    RANKTRACE_ERROR_VERSION_MISMATCH = 2,
    RANKTRACE_ERROR_COMPONENT_DISABLED = 3,
    RANKTRACE_ERROR_UNKNOWN_NAME = 4,
    RANKTRACE_ERROR_NO_PMU = 5,
    RANKTRACE_ERROR_NOT_PERMITTED = 6,
    RANKTRACE_ERROR_WRONG_DOMAIN = 7,
    RANKTRACE_ERROR_CONFLICT = 8,
    RANKTRACE_ERROR_READ_FAILED = 9,
    RANKTRACE_ERROR_UNSUPPORTED = 10,
    RANKTRACE_ERROR_NO_RESOURCES = 11,
    RANKTRACE_ERROR_MISUSE = 12 /* a bad argument, or a handle of another thread or process */
} ranktrace_error;

/* Flags. With neither of the first two, counters count in user mode. */
enum {
    RANKTRACE_COUNT_USER = 1,
    RANKTRACE_COUNT_KERNEL = 2,
    RANKTRACE_COUNT_CHILDREN = 4, /* also the threads and processes that start after opening */
    RANKTRACE_COUNT_MULTIPLEX = 8 /* estimate counters that do not fit together */
};

/* The cause of the calling thread's latest error, with a remedy. */
const char *ranktrace_counters_message(void);

/* Whether every counter in the list really starts here. */
int ranktrace_counters_supported(const char *list);

/* Opens all of the list or nothing. The counters are stopped, in set 0. */
ranktrace_error ranktrace_counters_open(ranktrace_counters **counters, const char *list,
                                        unsigned flags);
/* The same, to count the process or thread with this id. */
ranktrace_error ranktrace_counters_attach(ranktrace_counters **counters, const char *list,
                                          unsigned flags, int pid);
/* Any thread may close a handle that is no longer in use. NULL is allowed. */
void ranktrace_counters_close(ranktrace_counters *counters);

/* How many counters the current set has, and each one's name and unit ("" for a count). */
int ranktrace_counters_size(const ranktrace_counters *counters);
const char *ranktrace_counters_name(const ranktrace_counters *counters, int index);
const char *ranktrace_counters_unit(const ranktrace_counters *counters, int index);

/* Totals advance between start and stop. Starting again goes on from where they stood. */
ranktrace_error ranktrace_counters_start(ranktrace_counters *counters);
ranktrace_error ranktrace_counters_stop(ranktrace_counters *counters);
ranktrace_error ranktrace_counters_reset(ranktrace_counters *counters);
/* Stores the current set's values. VALUES has room for CAPACITY. One that failed is NaN. */
ranktrace_error ranktrace_counters_read(ranktrace_counters *counters, double *values, int capacity);
/* Adds the totals to VALUES and resets them, losing nothing in between. Gauges are stored. */
ranktrace_error ranktrace_counters_accumulate(ranktrace_counters *counters, double *values,
                                              int capacity);
/* Changes to another of the list's sets, which ';' separates. Each keeps its own totals. */
ranktrace_error ranktrace_counters_switch(ranktrace_counters *counters, int set);
/* Sets a gauge that can be written, such as a power limit. The counters must be running. */
ranktrace_error ranktrace_counters_write(ranktrace_counters *counters, int index, double value);

/* Gives the turn to this set of RANKTRACE_COUNTERS, on all threads of the traced process, from
 * their next probes. Without the tracer it does nothing. */
ranktrace_error ranktrace_trace_counter_set(int set);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
