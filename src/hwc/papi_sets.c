// PAPI's event sets, one for each group.
#include "hwc/papi_private.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct event_set {
    struct event_set *prev, *next;
    atomic_bool is_busy; // PAPI_read is using PAPI's table of sets
    unsigned long owner; // the id of the thread that opened it
    int handle;
    bool is_running;
    struct perf_event_attr attributes; // of the perf event that was opened last
    int cpu;
    long long values[];
};

// Guarded by papi_lock.
static struct event_set *all_sets;
static size_t set_count;
static __thread size_t sets_of_thread;

void papi_forget_sets(void)
{
    all_sets = NULL;
    set_count = sets_of_thread = 0;
}

bool papi_thread_has_sets(void)
{
    return sets_of_thread > 0;
}

static void hold(struct event_set *set)
{
    while (atomic_exchange_explicit(&set->is_busy, true, memory_order_acquire))
        sched_yield();
}

static void let_go(struct event_set *set)
{
    atomic_store_explicit(&set->is_busy, false, memory_order_release);
}

// PAPI moves its table of sets each time that their number passes a power of two, while PAPI_read
// indexes it without a lock.
static int create_set(struct event_set *set)
{
    bool table_may_move = set_count >= PAPI_INIT_SLOTS && !(set_count & (set_count - 1));
    for (struct event_set *other = all_sets; table_may_move && other; other = other->next)
        hold(other);
    int status = papi.create_eventset(&set->handle);
    for (struct event_set *other = all_sets; table_may_move && other; other = other->next)
        let_go(other);
    if (status == PAPI_OK) {
        DL_APPEND(all_sets, set);
        set_count++;
    }
    return status;
}

static bool explain(const struct papi_session *session, const char *function, int status,
                    struct problem *problem)
{
    const struct hwc_event *event = session->group->events[0];
    char call[CALL_BYTES];
    papi_describe_failure(call, function, status);
    int refusal = status == PAPI_EPERM ? EACCES : session->refusal;
    bool is_core = strcmp(event->component, PERF_COMPONENT) == 0;
    if (refusal == EACCES || refusal == EPERM || refusal == EMFILE || refusal == ESRCH)
        return fail_for_perf(problem, refusal, call);
    if (status == PAPI_ENOMEM)
        return fail_for_memory(problem);
    if (status == PAPI_EISRUN)
        return fail(problem, HWC_CONFLICT,
                    "%s; a thread can run one set of a component at a time; stop the other", call);
    if (is_core && refusal && means_no_pmu(hardware_refusal()))
        return fail_for_pmu(problem, call);
    if (strstr(event->component, "uncore") && !strstr(event->name, ":cpu="))
        return fail(problem, HWC_UNSUPPORTED,
                    "%s; add :cpu=N to name a processor of the socket that it should count", call);
    return fail(problem, HWC_UNSUPPORTED, "%s", call);
}

// Returns the name of the function that failed, or NULL.
static const char *configure(struct group *group, struct event_set *set, int *status)
{
    static const int domains[] = {[HWC_USER] = PAPI_DOM_USER,
                                  [HWC_KERNEL] = PAPI_DOM_KERNEL,
                                  [HWC_ALL] = PAPI_DOM_USER | PAPI_DOM_KERNEL};
    const struct hwc_options *options = group->options;
    const struct hwc_event *first = group->events[0];
    // A domain for the one set would need a PMU, since PAPI tries it on a hardware event.
    if (strcmp(first->component, PERF_COMPONENT) == 0 &&
        (*status = papi.set_cmp_domain(domains[options->domain], first->code))) {
        if (*status == PAPI_ENOSUPP)
            *status = PAPI_EPERM;
        return "PAPI_set_cmp_domain";
    }
    if ((*status = create_set(set)))
        return "PAPI_create_eventset";
    if ((*status = papi.assign_eventset_component(set->handle, first->code)))
        return "PAPI_assign_eventset_component";
    if (first->is_estimate &&
        ((*status = papi.multiplex_init()) || (*status = papi.set_multiplex(set->handle))))
        return "PAPI_set_multiplex";
    PAPI_option_t inherit = {.inherit = {set->handle, PAPI_INHERIT_ALL}};
    if (options->children && !first->is_host && (*status = papi.set_opt(PAPI_INHERIT, &inherit)))
        return "PAPI_set_opt(PAPI_INHERIT)";
    if (options->attach && !first->is_host &&
        (*status = papi.attach(set->handle, (unsigned long)options->attach)))
        return "PAPI_attach";
    for (size_t i = 0; i < group->count; i++)
        if ((*status = papi.add_named_event(set->handle, group->events[i]->name)))
            return "PAPI_add_named_event";
    return NULL;
}

// Where PAPI_read would only pass on what one read of the leader gives, we save its four calls.
static bool is_plain(const struct papi_session *session, const struct group *group)
{
    bool may_use_rdpmc = papi.get_component_info(group->events[0]->code)->fast_counter_read;
    for (size_t i = 0; i < group->count; i++) {
        const struct hwc_event *event = group->events[i];
        if (!event->has_attributes || event->is_derived || event->is_estimate ||
            (may_use_rdpmc && event->attributes.type != PERF_TYPE_SOFTWARE))
            return false;
    }
    return group->descriptor_count == group->count && session->leader_format == PERF_FORMAT_GROUP;
}

static bool open_group(struct group *group, struct problem *problem)
{
    struct event_set *set = calloc(1, sizeof *set + group->count * sizeof *set->values);
    if (!set)
        return fail_for_memory(problem);
    group->state = set;
    set->handle = PAPI_NULL;
    set->owner = group->options->thread_id();
    const struct papi_session *session = papi_lock(group);
    sets_of_thread++;
    int status;
    const char *failed = configure(group, set, &status);
    if (failed)
        explain(session, failed, status, problem);
    set->attributes = session->attributes;
    set->cpu = session->cpu;
    bool plain = !failed && is_plain(session, group);
    papi_unlock();
    return !failed && (!plain || group_make_plain(group, problem));
}

static bool run_group(struct group *group, bool running, struct problem *problem)
{
    struct event_set *set = group->state;
    const struct papi_session *session = papi_lock(group);
    int status = running ? papi.start(set->handle) : papi.stop(set->handle, set->values);
    if (status)
        explain(session, running ? "PAPI_start" : "PAPI_stop", status, problem);
    else
        set->is_running = running;
    papi_unlock();
    return !status;
}

static bool read_group(struct group *group, struct problem *problem)
{
    struct event_set *set = group->state;
    hold(set);
    int status = papi.read(set->handle, set->values);
    let_go(set);
    if (status) {
        char call[CALL_BYTES];
        return fail_for_lost_counters(problem, papi_describe_failure(call, "PAPI_read", status));
    }
    for (size_t i = 0; i < group->count; i++)
        group->readings[i].raw.integer = set->values[i];
    return true;
}

// PAPI writes a whole set, so the others get the values that they were just read to have.
static bool write_group(struct group *group, size_t index, union hwc_value value,
                        struct problem *problem)
{
    struct event_set *set = group->state;
    set->values[index] = value.integer;
    const struct papi_session *session = papi_lock(group);
    int status = papi.write(set->handle, set->values);
    if (status)
        explain(session, "PAPI_write", status, problem);
    papi_unlock();
    return !status;
}

static void close_group(struct group *group)
{
    struct event_set *set = group->state;
    if (!set)
        return;
    papi_lock(group);
    // PAPI would read and close numbers that are now the program's, so it is left holding them.
    bool is_safe = group_has_its_descriptors(group);
    if (set->handle != PAPI_NULL) {
        DL_DELETE(all_sets, set);
        if (is_safe && (!set->is_running || papi.stop(set->handle, set->values) == PAPI_OK) &&
            papi.cleanup_eventset(set->handle) == PAPI_OK &&
            papi.destroy_eventset(&set->handle) == PAPI_OK)
            set_count--;
    }
    if (set->handle == PAPI_NULL && set->owner == group->options->thread_id())
        sets_of_thread--;
    papi_unlock();
}

bool papi_try(struct hwc_event *event, const struct hwc_options *options, union hwc_value *value,
              struct problem *problem)
{
    struct group group;
    bool works = group_read_once(&group, &event, 1, options, problem);
    if (works)
        *value = group.readings[0].raw;
    if (works && group.descriptor_count == 1) {
        const struct event_set *set = group.state;
        event->has_attributes = true;
        event->attributes = set->attributes;
        event->is_host |= set->cpu >= 0;
    }
    group_destroy(&group);
    return works;
}

const struct source papi_source = {.describe = papi_describe,
                                   .list = papi_list,
                                   .open = open_group,
                                   .read = read_group,
                                   .run = run_group,
                                   .write = write_group,
                                   .close = close_group,
                                   .counts_our_work = true,
                                   .has_few_counters = true};
