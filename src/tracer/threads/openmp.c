#include "tracer/threads/openmp.h"

// Workers take over each other's locations, but not those of other threads.
#define WORKER_KIND ((uintptr_t)openmp_regions)

#define OPENMP_REGION(name, family, role)                                                          \
    {                                                                                              \
        name, family, PARADIGM_OPENMP, role, .id = REGION_HIDDEN                                   \
    }

struct region openmp_regions[] = {
    [OPENMP_PARALLEL] = OPENMP_REGION("omp parallel", NULL, ROLE_PARALLEL),
    [OPENMP_BARRIER] = OPENMP_REGION("omp barrier", "barrier", ROLE_BARRIER),
    [OPENMP_IMPLICIT_BARRIER] =
        OPENMP_REGION("omp implicit barrier", "barrier", ROLE_IMPLICIT_BARRIER),
    [OPENMP_CRITICAL] = OPENMP_REGION("omp critical", "lock", ROLE_CRITICAL),
    [OPENMP_CRITICAL_BLOCK] = OPENMP_REGION("omp critical block", "lock", ROLE_CRITICAL_BLOCK),
    [OPENMP_ORDERED] = OPENMP_REGION("omp ordered", "lock", ROLE_CRITICAL),
    [OPENMP_ORDERED_BLOCK] = OPENMP_REGION("omp ordered block", "lock", ROLE_CRITICAL_BLOCK),
    [OPENMP_TASK] = OPENMP_REGION("omp task", "task", ROLE_TASK),
    [OPENMP_TASKLOOP] = OPENMP_REGION("omp taskloop", "task", ROLE_TASK_CREATE),
    [OPENMP_TASKWAIT] = OPENMP_REGION("omp taskwait", "task", ROLE_TASK_WAIT),
    [OPENMP_TASKGROUP] = OPENMP_REGION("omp taskgroup", "task", ROLE_TASK_WAIT),
    [OPENMP_SET_LOCK] = OPENMP_REGION("omp_set_lock", "lock", ROLE_WRAPPER),
    [OPENMP_TEST_LOCK] = OPENMP_REGION("omp_test_lock", "lock", ROLE_WRAPPER),
    [OPENMP_UNSET_LOCK] = OPENMP_REGION("omp_unset_lock", "lock", ROLE_WRAPPER),
    [OPENMP_SET_NEST_LOCK] = OPENMP_REGION("omp_set_nest_lock", "lock", ROLE_WRAPPER),
    [OPENMP_TEST_NEST_LOCK] = OPENMP_REGION("omp_test_nest_lock", "lock", ROLE_WRAPPER),
    [OPENMP_UNSET_NEST_LOCK] = OPENMP_REGION("omp_unset_nest_lock", "lock", ROLE_WRAPPER),
};

// Begins a probe unless the region is left out now.
static struct thread *begin_for(enum openmp_region region, uint32_t *id)
{
    struct thread *thread = process_halt() ? NULL : probe_begin();
    if (!thread || (*id = region_id(thread, &openmp_regions[region])))
        return thread;
    probe_end(thread);
    return NULL;
}

static uint64_t next_id(const struct thread *thread, uint32_t *count)
{
    if (!++*count)
        ++*count;
    return (uint64_t)thread->location << 32 | *count;
}

// The runtime's own code is not where the program called from.
static uintptr_t program_site(struct thread *thread, uintptr_t address)
{
    uintptr_t site = address ? site_of(thread, address) : 0;
    return site && !thread->scopes.module->is_support ? site : 0;
}

uint64_t openmp_fork(uintptr_t site, unsigned threads_wanted)
{
    struct fork_record record = {.threads_wanted = threads_wanted};
    struct thread *thread = begin_for(OPENMP_PARALLEL, &record.region);
    if (!thread)
        return 0;
    record.id = next_id(thread, &thread->scopes.forks);
    record.site = program_site(thread, site);
    lane_append(&thread->lane, ticks_now(), RECORD_FORK, &record, WORDS_OF(record));
    probe_end(thread);
    return record.id;
}

void openmp_begin_team(uint64_t fork, unsigned member, unsigned size)
{
    // Even where the region is not recorded, the program's code is about to run here.
    if (this_thread->state == THREAD_UNATTACHED)
        thread_attach(WORKER_KIND);
    struct thread *thread = fork ? probe_begin_attached() : NULL;
    if (!thread)
        return;
    struct team_record record = {fork, member, size};
    clock_fence(); // after the fork
    lane_append(&thread->lane, probe_stamp_enter(thread), RECORD_TEAM_BEGIN, &record,
                WORDS_OF(record));
    probe_end(thread);
}

void openmp_end_team(uint64_t fork)
{
    struct thread *thread = fork ? probe_begin_attached() : NULL;
    if (!thread)
        return;
    append_word(thread, probe_stamp(thread), RECORD_TEAM_END, fork);
    probe_end(thread);
}

void openmp_join(uint64_t fork)
{
    if (fork)
        note_word(ticks_now(), RECORD_JOIN, fork);
}

void openmp_enter(enum openmp_region region, uintptr_t site, bool is_wanted)
{
    struct thread *thread = probe_begin();
    if (!thread)
        return;
    uint32_t id = is_wanted && !process_halt() ? region_id(thread, &openmp_regions[region]) : 0;
    if (id) {
        // It has no frame, since no jump may leave a construct.
        struct caller caller = {program_site(thread, site), 0};
        scope_enter(thread, probe_stamp_enter(thread), SCOPE_CALL, id, caller);
    }
    thread->scopes.constructs = thread->scopes.constructs << 1 | (id != REGION_HIDDEN);
    probe_end(thread);
}

// Begins a probe if the innermost construct has a record.
static struct thread *begin_within(void)
{
    return this_thread->scopes.constructs & 1 ? probe_begin_attached() : NULL;
}

void openmp_leave(enum openmp_region region)
{
    struct thread *thread = probe_begin_attached();
    if (!thread)
        return;
    if (thread->scopes.constructs & 1)
        scope_leave_call(thread, probe_stamp(thread),
                         __atomic_load_n(&openmp_regions[region].id, __ATOMIC_ACQUIRE), 0);
    // What has fallen off the stack may have had a record. An end too many does no harm.
    thread->scopes.constructs = thread->scopes.constructs >> 1 | UINT64_C(1) << 63;
    probe_end(thread);
}

void openmp_begin_block(enum openmp_region region, uintptr_t lock)
{
    struct thread *thread = begin_within();
    if (!thread)
        return;
    uint32_t id = region_id(thread, &openmp_regions[region + 1]);
    uint64_t now = stamp_after_acquiring(thread);
    if (lock)
        lock_acquired(thread, now, (struct lock_record){lock, LOCK_EXCLUSIVE, PARADIGM_OPENMP});
    if (id)
        scope_enter(thread, now, SCOPE_CALL, id, (struct caller){0});
    probe_end(thread);
}

void openmp_end_block(enum openmp_region region, uintptr_t lock)
{
    struct thread *thread = begin_within();
    if (!thread)
        return;
    uint32_t id = region_id(thread, &openmp_regions[region + 1]);
    uint64_t now = probe_stamp(thread);
    if (id)
        scope_leave_call(thread, now, id, 0);
    if (lock) {
        lock_released(thread, now, (struct lock_record){lock, LOCK_EXCLUSIVE, PARADIGM_OPENMP});
        thread->scopes.locks_held -= thread->scopes.locks_held != 0;
    }
    probe_end(thread);
}

bool openmp_wants_tasks(void)
{
    uint32_t id;
    struct thread *thread = begin_for(OPENMP_TASK, &id);
    if (thread)
        probe_end(thread);
    return thread;
}

uint64_t openmp_create_task(uintptr_t site)
{
    uint32_t id;
    struct thread *thread = begin_for(OPENMP_TASK, &id);
    if (!thread)
        return 0;
    struct task_record record = {next_id(thread, &thread->scopes.tasks), program_site(thread, site),
                                 id};
    lane_append(&thread->lane, ticks_now(), RECORD_TASK_CREATE, &record, WORDS_OF(record));
    probe_end(thread);
    return record.id;
}

bool openmp_begin_task(uint64_t task, uintptr_t site)
{
    uint32_t id;
    struct thread *thread = begin_for(OPENMP_TASK, &id);
    if (!thread)
        return false;
    struct task_record record = {task, program_site(thread, site), id};
    clock_fence(); // after its creation
    lane_append(&thread->lane, probe_stamp_enter(thread), RECORD_TASK_BEGIN, &record,
                WORDS_OF(record));
    probe_end(thread);
    return true;
}

void openmp_end_task(uint64_t task, bool is_complete)
{
    struct thread *thread = probe_begin_attached();
    if (!thread)
        return;
    uint64_t record[] = {task, is_complete};
    lane_append(&thread->lane, probe_stamp(thread), RECORD_TASK_END, record, WORDS_OF(record));
    probe_end(thread);
}
