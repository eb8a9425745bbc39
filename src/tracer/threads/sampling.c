// Samples call stacks, by a thread's processor time or by a counter.
//
// The handler may interrupt anything, a probe too, so it has a lane of its own and shares nothing
// that a probe could be in the middle of. Both sources raise their signal only while the thread
// runs, and the kernel holds it back until a system call is over, so none fails with EINTR.
#include "common/hash.h"
#include "common/thread_records.h"
#include "tracer/arena.h"
#include "tracer/counters.h"
#include "tracer/facts.h"
#include "tracer/modules.h"
#include "tracer/threads/hooks.h"
#include "tracer/threads/stack.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

// It is ignored by default, so a program that resets its handlers, or calls exec, does not die.
enum { SAMPLE_SIGNAL = SIGURG };
enum { MODULES_REMEMBERED = 32, NS_PER_SECOND = 1000000000 };
// So much room holds a sample and the modules that it usually brings.
enum { ROOM_WORDS = 2048 };
enum { STACK_BYTES = 1 << 16 };

struct sampler {
    struct journal_lane lane;
    bool is_on;
    int timer;
    struct hwc_alarm *alarm;
    // Each block names its own modules, since a flight recorder may drop any block.
    uint64_t generation;
    size_t module_count;
    struct {
        uint64_t start, end;
    } modules[MODULES_REMEMBERED];
    // The thread's own stack may have no room for the unwinder.
    const void *interrupted;
    ucontext_t in_handler, on_own_stack;
    char stack[STACK_BYTES];
};

static bool is_sampling, is_by_counter;
static uint64_t period_ns;
static struct loaded ours;
static struct sigaction programs_action;

static void name_module(struct sampler *sampler, uint64_t now, uint64_t address)
{
    for (size_t i = 0; i < sampler->module_count; i++)
        if (address >= sampler->modules[i].start && address < sampler->modules[i].end)
            return;
    struct loaded loaded;
    char path[PATH_MAX];
    loaded_find_in_handler(address, &loaded);
    loaded_describe_file(&loaded, path);
    lane_append_text(&sampler->lane, now, RECORD_MODULE, &loaded.record, sizeof loaded.record,
                     path);
    sampler->module_count %= MODULES_REMEMBERED;
    sampler->modules[sampler->module_count].start = loaded.record.start;
    sampler->modules[sampler->module_count++].end = loaded.record.end;
}

static void take_sample(void)
{
    struct sampler *sampler = this_thread->sampler;
    uint64_t frames[SAMPLE_FRAMES_MAX];
    uint64_t now = ticks_now(), generation = modules_generation();
    size_t found = stack_walk(sampler->interrupted, frames, SAMPLE_FRAMES_MAX), count = 1;
    // The tracer's frames are left out, unless the time was spent in it.
    for (size_t i = 1; i < found; i++)
        if (frames[i] < ours.record.start || frames[i] >= ours.record.end)
            frames[count++] = frames[i];
    if (!sampler->module_count)
        journal_set_flag(&tracer.journal, JOURNAL_HAS_CALLS);
    bool is_full = lane_used(&sampler->lane) > SLOT_WORDS - ROOM_WORDS;
    if (is_full)
        lane_flush(&sampler->lane, now);
    if (is_full || sampler->generation != generation)
        sampler->module_count = 0;
    sampler->generation = generation;
    for (size_t i = 0; i < count; i++)
        name_module(sampler, now, frames[i]);
    lane_append(&sampler->lane, now, RECORD_SAMPLE, frames, (uint32_t)count);
}

static void sample_on_own_stack(struct sampler *sampler, const void *interrupted)
{
    sampler->interrupted = interrupted;
    getcontext(&sampler->on_own_stack);
    sampler->on_own_stack.uc_stack = (stack_t){.ss_sp = sampler->stack, .ss_size = STACK_BYTES};
    sampler->on_own_stack.uc_link = &sampler->in_handler;
    makecontext(&sampler->on_own_stack, take_sample, 0);
    swapcontext(&sampler->in_handler, &sampler->on_own_stack);
}

static void on_signal(int number, siginfo_t *about, void *context)
{
    bool is_ours = is_by_counter ? about->si_code >= POLL_IN && about->si_code <= POLL_HUP
                                 : about->si_code == SI_TIMER;
    struct sampler *sampler = this_thread->sampler;
    if (is_ours && sampler && sampler->is_on && !process_halt()) {
        int saved_errno = errno;
        sample_on_own_stack(sampler, context);
        errno = saved_errno;
    }
    if (is_ours || programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN)
        return;
    if (programs_action.sa_flags & SA_SIGINFO)
        programs_action.sa_sigaction(number, about, context);
    else
        programs_action.sa_handler(number);
}

// The kernel looks at processor-time timers once a tick, and a coarse clock advances as often.
static uint64_t period_for(uint64_t rate)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    uint64_t wanted = NS_PER_SECOND / rate;
    if (tick.tv_nsec <= 0 || wanted >= (uint64_t)tick.tv_nsec)
        return wanted;
    diagnose("this kernel's timers allow %ld samples a second, so that is the rate. For more, set "
             "RANKTRACE_SAMPLE_COUNTER=perf::TASK-CLOCK and RANKTRACE_SAMPLE_PERIOD=%lu",
             NS_PER_SECOND / tick.tv_nsec, (unsigned long)wanted);
    return (uint64_t)tick.tv_nsec;
}

void sampling_start_process(void)
{
    const struct setting_value *settings = tracer.settings.of;
    uint64_t rate = settings[SETTING_SAMPLE_RATE].number;
    bool has_counter = settings[SETTING_SAMPLE_COUNTER].text.length;
    if (!rate && !has_counter)
        return;
    is_by_counter = has_counter;
    const char *problem = stack_start();
    if (problem) {
        diagnose("no samples are taken: %s. Install libunwind (Debian: libunwind8)", problem);
        return;
    }
    if (rate && is_by_counter)
        diagnose("RANKTRACE_SAMPLE_RATE is not used, because RANKTRACE_SAMPLE_COUNTER is set");
    loaded_find((uintptr_t)take_sample, &ours);
    period_ns = has_counter ? 0 : period_for(rate);
    struct sample_source_record source = {is_by_counter ? settings[SETTING_SAMPLE_PERIOD].number
                                                        : period_ns};
    fact_append(NULL, RECORD_SAMPLE_SOURCE, &source, sizeof source,
                settings[SETTING_SAMPLE_COUNTER].text.start);
    // With every signal blocked, no other handler can jump out of this one.
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    if (!is_sampling)
        sigaction(SAMPLE_SIGNAL, &action, &programs_action);
    is_sampling = true;
}

// glibc's timer_create may call malloc.
static void start_timer(struct sampler *sampler)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    // Were the first period whole, threads shorter than it would never be seen.
    uint64_t first_ns = 1 + hash_add(0, ticks_now()) % period_ns;
    struct itimerspec times = {
        {(time_t)(period_ns / NS_PER_SECOND), (long)(period_ns % NS_PER_SECOND)},
        {(time_t)(first_ns / NS_PER_SECOND), (long)(first_ns % NS_PER_SECOND)}};
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer) ||
        syscall(SYS_timer_settime, sampler->timer, 0, &times, NULL))
        diagnose("a thread is not sampled: it cannot have a timer: %m. Raise ulimit -i");
}

void sampling_start_thread(struct thread *thread)
{
    if (is_sampling && !thread->sampler)
        thread->sampler = arena_take(sizeof *thread->sampler);
    struct sampler *sampler = thread->sampler;
    if (!sampler || !lane_acquire(&sampler->lane, &tracer.journal, thread->location))
        return;
    sampler->timer = -1;
    sampler->is_on = true;
    // Many programs start their threads with every signal blocked.
    sigset_t just_ours;
    sigemptyset(&just_ours);
    sigaddset(&just_ours, SAMPLE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &just_ours, NULL);
    if (is_by_counter)
        sampler->alarm = counters_start_alarm(SAMPLE_SIGNAL);
    else
        start_timer(sampler);
}

void sampling_end_thread(struct thread *thread)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler || !sampler->is_on)
        return;
    sampler->is_on = false;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (sampler->alarm)
        hwc_alarm_stop(sampler->alarm);
    if (sampler->timer >= 0)
        syscall(SYS_timer_delete, sampler->timer);
    sampler->alarm = NULL;
    lane_release(&sampler->lane);
}

void sampling_reset_in_child(void)
{
    stack_reset_in_child();
}
