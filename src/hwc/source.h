// Where values come from. A group is the events of one set that one source reads in one go.
#pragma once

#include "hwc/descriptors.h"
#include "hwc/problem.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct reading {
    union hwc_value raw;
    bool is_absent; // the program has not registered this event, or has withdrawn it
};

struct group {
    const struct source *source;
    const struct hwc_options *options;
    size_t count;
    struct hwc_event **events;
    struct reading *readings;
    struct descriptor *descriptors; // the first is the leader
    size_t descriptor_count;
    // If set, one read of the leader gives the events' count and then their values, into this.
    uint64_t *words;
    void *state; // the source's; free() releases it
    bool is_open, has_failed;
};

// Hands over a name that the source knows. Listing stops when it returns false.
typedef bool name_visitor(const char *name, void *context);

struct source {
    // Fills in the event from its name, and mends the name's spelling.
    bool (*describe)(struct hwc_event *event, const struct hwc_options *options,
                     struct problem *problem);
    void (*list)(name_visitor *visit, void *context);
    bool (*read)(struct group *group, struct problem *problem); // unless the group is plain
    // The rest are optional. Close is also called after a failure of any other step.
    bool (*open)(struct group *group, struct problem *problem);
    bool (*run)(struct group *group, bool running, struct problem *problem);
    bool (*write)(struct group *group, size_t index, union hwc_value value,
                  struct problem *problem);
    void (*close)(struct group *group);
    bool counts_our_work; // what the tracer does on a thread shows in its totals
    bool has_few_counters;
};

extern const struct source os_source, kernel_source, sde_source, papi_source;

// Guards what registering a software-defined event changes in a struct hwc_event.
extern _Atomic int sde_lock;

// Whether the kernel source knows this name, qualifiers aside.
bool is_software_event(const char *name);
// Gives a perf event of the kernel's own its unit, description and motion. Fails if it cannot
// count in the modes that its attributes name.
bool describe_by_attributes(struct hwc_event *event, struct problem *problem);

// Fills in what PAPI's components leave unsaid: scope, unit, and gauge or total.
void traits_complete(struct hwc_event *event, const char *unit);
void traits_set_unit(struct hwc_event *event, struct span unit);

bool group_create(struct group *group, struct hwc_event *const *events, size_t count,
                  const struct hwc_options *options);
bool group_belongs(const struct hwc_event *first, const struct hwc_event *other);
// Returns false when memory runs out, and then closes the descriptor.
bool group_keep_descriptor(struct group *group, struct descriptor descriptor);
bool group_has_its_descriptors(const struct group *group);
// Declares that the group is plain perf events, in their order, in PERF_FORMAT_GROUP.
bool group_make_plain(struct group *group, struct problem *problem);
bool fail_for_read(struct problem *problem, long result);
bool group_open(struct group *group, struct problem *problem);
bool group_run(struct group *group, bool running, struct problem *problem);
// Creates, opens, starts and reads. Whatever the result, the caller destroys the group.
bool group_read_once(struct group *group, struct hwc_event *const *events, size_t count,
                     const struct hwc_options *options, struct problem *problem);
void group_close(struct group *group);
void group_destroy(struct group *group);
// Whether these events start and read together on the calling thread.
bool group_try(struct hwc_event *const *events, size_t count, const struct hwc_options *options,
               struct problem *problem);

// Returns minus the error number on failure. Unlike libc's read, it is no cancellation point. It
// is inline because every return that follows a system call is mispredicted.
static inline __attribute__((always_inline)) long read_directly(int number, void *bytes,
                                                                size_t length)
{
#ifdef __x86_64__
    long result = SYS_read;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"((long)number), "S"(bytes), "d"(length)
                     : "rcx", "r11", "memory");
    return result;
#else
    long result = syscall(SYS_read, number, bytes, length);
    return result < 0 ? -errno : result;
#endif
}

static inline __attribute__((always_inline)) bool group_read(struct group *group,
                                                             struct problem *problem)
{
    if (!group->words)
        return group->source->read(group, problem);
    size_t bytes = (group->count + 1) * sizeof *group->words;
    long result;
    do // ECHILD means that a child, which is counted too, is just starting or ending
        result = read_directly(group->descriptors[0].number, group->words, bytes);
    while (result == -ECHILD);
    if (result != (long)bytes)
        return fail_for_read(problem, result);
    for (size_t i = 0; i < group->count; i++)
        group->readings[i].raw.bits = group->words[i + 1];
    return true;
}

bool starts_with(const char *name, const char *prefix); // in any letter case
void copy_text(char *field, size_t size, const char *text);
