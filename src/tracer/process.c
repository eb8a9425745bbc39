#include "tracer/process.h"

#include "common/files.h"
#include "tracer/arena.h"
#include "tracer/counters.h"
#include "tracer/facts.h"
#include "tracer/handover.h"
#include "tracer/modules.h"
#include "tracer/probe.h"
#include "tracer/regions.h"
#include "tracer/run.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum life { LIFE_UNTRIED, LIFE_STARTING, LIFE_TRACED, LIFE_UNTRACED };

struct tracer tracer;
static enum life life;
static pid_t traced_pid;
static bool is_rank; // the header says so too, but the child of a fork cannot read it

static void on_journal_stop(const char *reason)
{
    __atomic_fetch_or(&tracer.halt, HALT_STOPPED, __ATOMIC_RELAXED);
    char message[MESSAGE_MAX];
    snprintf(message, sizeof message, "recording has stopped, and the program runs on: %s", reason);
    say_once(tracer.run_folder, message);
}

static bool is_wanted_rank(int32_t rank)
{
    struct span ranks = tracer.settings.of[SETTING_RANKS].text;
    return !ranks.length || ranges_contain(ranks, (uint64_t)rank);
}

static bool is_wanted(void)
{
    return !launcher_is_named(program_invocation_short_name) &&
           (!tracer.launched || is_wanted_rank(tracer.launch.rank));
}

static bool create_journal(const char *folder)
{
    const struct setting_value *settings = tracer.settings.of;
    tracer.clock =
        settings[SETTING_CLOCK].number == CLOCK_SETTING_AUTO ? clock_choose() : CLOCK_KIND_SYSTEM;
    struct process_identity identity = {.clock_key = clock_key(tracer.clock),
                                        .rank = NO_RANK,
                                        .pid = (uint32_t)getpid(),
                                        .clock_kind = tracer.clock};
    gethostname(identity.host, sizeof identity.host - 1);
    snprintf(identity.program, sizeof identity.program, "%s", program_invocation_short_name);
    struct journal_limit limit = {settings[SETTING_MAX_SIZE].number,
                                  settings[SETTING_KEEP].number == KEEP_END};
    if (!make_folders(tracer.run_folder) || !make_folders(folder) ||
        !journal_create(&tracer.journal, folder, &identity, limit))
        return false;
    tracer.journal.on_stop = on_journal_stop;
    traced_pid = getpid();
    return true;
}

static void complain(const char *problem)
{
    diagnose("%s", problem);
}

static bool start(void)
{
    char folder[PATH_MAX] = "the output folder";
    bool joined = run_join(folder);
    if (joined && !is_wanted())
        return false;
    if (!joined || !create_journal(folder)) {
        char message[MESSAGE_MAX];
        snprintf(message, sizeof message,
                 "cannot write to %.1000s: %m. The program runs untraced; set RANKTRACE_DIR to a "
                 "folder that you can write to",
                 folder);
        say_once(tracer.run_folder, message);
        return false;
    }
    settings_load(&(struct settings){0}, complain);
    threads_start();
    counters_start_process();
    return true;
}

bool process_start(void)
{
    enum life seen = LIFE_UNTRIED;
    if (__atomic_compare_exchange_n(&life, &seen, LIFE_STARTING, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_ACQUIRE))
        __atomic_store_n(&life, start() ? LIFE_TRACED : LIFE_UNTRACED, __ATOMIC_RELEASE);
    while (__atomic_load_n(&life, __ATOMIC_ACQUIRE) == LIFE_STARTING)
        sched_yield();
    return process_is_traced();
}

bool process_is_traced(void)
{
    // A child of vfork or of a bare clone shares this memory, or a copy of it.
    return __atomic_load_n(&life, __ATOMIC_ACQUIRE) == LIFE_TRACED && getpid() == traced_pid;
}

static void stop_tracing(void)
{
    __atomic_store_n(&life, LIFE_UNTRACED, __ATOMIC_RELEASE);
    __atomic_fetch_or(&tracer.halt, HALT_STOPPED, __ATOMIC_RELAXED);
    journal_finish(&tracer.journal);
}

void process_become_rank(uint64_t world_key, int32_t rank, uint32_t world_size)
{
    struct process_identity *identity = &tracer.journal.header->process;
    identity->world_key = world_key;
    identity->world_size = world_size;
    __atomic_store_n(&identity->rank, rank, __ATOMIC_RELEASE);
    is_rank = true;
    if (is_wanted_rank(rank))
        return;
    counters_end_process();
    stop_tracing();
    unlink(tracer.journal.path);
}

static void reset_in_child(void)
{
    if (life != LIFE_TRACED) {
        life = life == LIFE_UNTRIED ? LIFE_UNTRIED : LIFE_UNTRACED;
        return;
    }
    int saved_errno = errno;
    // A trace with ranks holds nothing else. Any other child starts anew at its first probe.
    life = is_rank ? LIFE_UNTRACED : LIFE_UNTRIED;
    threads_reset_in_child();
    counters_reset_in_child();
    journal_close_descriptor(&tracer.journal);
    arena_reset_in_child();
    facts_reset_in_child();
    regions_reset_in_child();
    modules_reset_in_child();
    tracer.halt = 0;
    errno = saved_errno;
}

static void finish(int status, void *unused)
{
    (void)status, (void)unused;
    if (!process_is_traced())
        return;
    thread_detach();
    counters_end_process();
    stop_tracing();
    // Other processes wait for the merge, which drops them if the run has ranks.
    if (is_rank)
        handover_to_translator();
}

// Shells leave this way, and so do signal handlers: nothing here may wait or allocate.
EXPORTED void _exit(int status)
{
    if (process_is_traced())
        stop_tracing();
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

// AddressSanitizer stops a program in which another library comes first, unless it is told this.
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

__attribute__((constructor)) static void begin(void)
{
    int saved_errno = errno;
    pthread_atfork(NULL, NULL, reset_in_child);
    // Registered before main, and tied to no library, this runs after every destructor.
    on_exit(finish, NULL);
    struct thread *thread = probe_begin();
    run_pass_on();
    if (thread) {
        tracer.journal.header->probe_ticks = probe_measure(thread);
        probe_end(thread);
    }
    errno = saved_errno;
}
