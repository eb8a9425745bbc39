// The descriptors of perf events. They close on exec, keep clear of the low numbers that programs
// use, and are known by the kernel's id, so that a number that was reused is never taken for ours.
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct descriptor {
    int number;
    uint32_t id;
};

// Takes the arguments of perf_event_open. On failure errno has the cause.
bool descriptor_open(struct descriptor *descriptor, const struct perf_event_attr *attributes,
                     pid_t task, int cpu, int leader);
// False once the program is known to have taken the number. Costs one load.
bool descriptor_is_kept(struct descriptor descriptor);
// The same, after asking the kernel.
bool descriptor_check(struct descriptor descriptor);
void descriptor_close(struct descriptor descriptor);
// For the child of a fork. It must not stop the events, which are the parent's.
void descriptors_close_all(void);
