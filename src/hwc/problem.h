// Why a counter does not count, and what to do about it.
#pragma once

#include "hwc/hwc.h"

enum { CAUSE_BYTES = 1024 };

struct problem {
    enum hwc_error kind;
    char cause[CAUSE_BYTES]; // ends with the remedy
};

// Fills in PROBLEM and returns false.
bool fail(struct problem *problem, enum hwc_error kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool fail_for_memory(struct problem *problem);
// Explains the error number with which perf_event_open refused. CALL says how that showed.
bool fail_for_perf(struct problem *problem, int error, const char *call);
// The same for our own call, which has just set errno.
bool fail_for_errno(struct problem *problem, const char *function);
bool fail_for_pmu(struct problem *problem, const char *call);
bool fail_for_lost_counters(struct problem *problem, const char *call);

// 0 if this process may open a hardware event, or else the error number.
int hardware_refusal(void);
bool means_no_pmu(int error);

// Adds NAME to a list for a message. A list that grows too long ends in "and more".
void names_add(char names[CAUSE_BYTES], const char *name);
void problem_report(const struct hwc_options *options, const char *names,
                    const struct problem *problem);
void problem_report_no_memory(const struct hwc_options *options);
