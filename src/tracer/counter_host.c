#include "tracer/counter_host.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/layout.h"
#include "tracer/counter_journal.h"
#include "tracer/next.h"
#include "tracer/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum phase { STARTING, READING, STOPPING };
enum { SHORTEST_INTERVAL_NS = 1000000 };
enum { THREADS_FIELD = 20 }; // of /proc/self/stat

static struct reader {
    const struct hwc_plan *plan; // NULL unless this process reads
    bool as_rank;
    void *claim;
    pthread_t thread;
    atomic_int phase;
    atomic_bool main_has_ended;
    struct journal_lane lane;
} reader;

static void set_phase(enum phase phase)
{
    reader.phase = phase;
    syscall(SYS_futex, &reader.phase, FUTEX_WAKE_PRIVATE, INT_MAX);
}

// Returns at the deadline, if given, or when the phase is another.
static void wait_in_phase(enum phase phase, const struct timespec *deadline)
{
    while (reader.phase == (int)phase &&
           (syscall(SYS_futex, &reader.phase, FUTEX_WAIT_BITSET_PRIVATE, phase, deadline, NULL,
                    FUTEX_BITSET_MATCH_ANY) == 0 ||
            errno != ETIMEDOUT))
        continue;
}

// A mapping holds the lock, so that it ends with the program, even at exec, and needs no
// descriptor. Where there are no locks, whoever made the file has the claim.
static bool claim_host(bool as_rank)
{
    char path[PATH_MAX];
    uint64_t digest = hash_add(hash_text(tracer.journal.header->process.host), as_rank);
    if (!path_format(path, "%s/" SAID_PREFIX "%016" PRIx64, tracer.run_folder, digest))
        return false;
    int made = open(path, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    int descriptor = made >= 0 ? made : open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool is_ours = flock(descriptor, LOCK_EX | LOCK_NB) == 0 || (errno != EWOULDBLOCK && made >= 0);
    reader.claim = is_ours ? mmap(NULL, 1, PROT_NONE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (reader.claim != MAP_FAILED)
        madvise(reader.claim, 1, MADV_DONTFORK);
    close(descriptor);
    return is_ours;
}

// A main thread that has called pthread_exit is still counted.
static bool is_last_thread(void)
{
    char status[1024];
    if (!reader.main_has_ended || read_small_file("/proc/self/stat", status, sizeof status) <= 0)
        return false;
    const char *field = strrchr(status, ')');
    bool main_is_gone = field && field[2] == 'Z';
    for (int i = 2; field && i < THREADS_FIELD; i++)
        field = strchr(field + 1, ' ');
    return main_is_gone && field && atoi(field) <= 2;
}

static void record(struct hwc_counters *counters, struct shape_cache *shape, uint16_t flags)
{
    if (shape->version != counters->shape)
        shape_update(shape, counters, true);
    counts_append(&reader.lane, ticks_now(), shape, counters,
                  flags | COUNTS_STAND_ALONE | (reader.as_rank ? COUNTS_OF_RANK : 0), 0);
}

static void *read_on_timer(void *unused)
{
    thread_ignore();
    prctl(PR_SET_NAME, "ranktrace-host");
    uint64_t interval = tracer.settings.of[SETTING_HOST_INTERVAL].number;
    struct shape_cache shape = {0};
    struct hwc_counters *counters = hwc_open(&reader.plan->host, 1, &reader.plan->options);
    if (counters) {
        hwc_start(counters);
        record(counters, &shape, COUNTS_BEGIN);
    }
    set_phase(READING);
    for (bool goes_on = counters; goes_on;) {
        uint64_t next = clock_ns(CLOCK_MONOTONIC) + (interval ? interval : SHORTEST_INTERVAL_NS);
        wait_in_phase(READING,
                      &(struct timespec){(time_t)(next / 1000000000), (long)(next % 1000000000)});
        goes_on = reader.phase == READING && !is_last_thread();
        hwc_check_descriptors(counters);
        hwc_read(counters);
        record(counters, &shape, 0);
    }
    hwc_close(counters);
    return unused;
}

static void release_claim(void)
{
    if (reader.claim != MAP_FAILED)
        munmap(reader.claim, 1);
    reader.plan = NULL;
}

void host_counters_start(const struct hwc_plan *plan, bool as_rank)
{
    if (reader.plan && reader.as_rank)
        return;
    host_counters_stop();
    if (!plan->host.count || !claim_host(as_rank))
        return;
    reader.plan = plan;
    reader.as_rank = as_rank;
    reader.phase = STARTING;
    if (!reader.lane.window && !lane_acquire(&reader.lane, &tracer.journal, NO_LOCATION)) {
        release_claim();
        return;
    }
    // The program's signals must not be delivered to this thread.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    __typeof__(pthread_create) *create = next_symbol("pthread_create");
    errno = create ? create(&reader.thread, NULL, read_on_timer, NULL) : ENOSYS;
    int error = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) {
        wait_in_phase(STARTING, NULL);
        return;
    }
    char message[MESSAGE_MAX];
    snprintf(message, sizeof message,
             "cannot count the host's counters: out of resources: pthread_create: %s; raise "
             "'ulimit -u'",
             strerror(error));
    release_claim();
    plan->options.report(HWC_NO_RESOURCES, message);
}

void host_counters_stop(void)
{
    if (!reader.plan)
        return;
    set_phase(STOPPING);
    // If it was the last thread, it is the one that runs the exit handlers.
    __typeof__(pthread_join) *join = next_symbol("pthread_join");
    if (!pthread_equal(reader.thread, pthread_self()))
        join(reader.thread, NULL);
    release_claim();
}

void host_counters_note_main_ended(void)
{
    reader.main_has_ended = true;
}

void host_counters_reset_in_child(void)
{
    reader = (struct reader){0};
}
