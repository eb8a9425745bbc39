// The public counter API. The argument names the part to try.
#include "known_work.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <ranktrace.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { STRAY_FAULTS = 8 };

static ranktrace_counters *counters;

static void succeed(ranktrace_error error)
{
    expect(error == RANKTRACE_OK, ranktrace_counters_message());
}

static void refuse(ranktrace_error error, ranktrace_error wanted, const char *words)
{
    expect(error == wanted && strstr(ranktrace_counters_message(), words), words);
}

static double value(int index)
{
    double values[4];
    succeed(ranktrace_counters_read(counters, values, 4));
    return values[index];
}

static void expect_between(double actual, double least, double most, const char *what)
{
    if (!(actual >= least && actual <= most))
        fprintf(stderr, "%g is not between %g and %g\n", actual, least, most);
    expect(actual >= least && actual <= most, what);
}

static void start(const char *list, unsigned flags)
{
    succeed(ranktrace_counters_open(&counters, list, flags));
    succeed(ranktrace_counters_start(counters));
}

static void life(const char *faults)
{
    char list[256];
    snprintf(list, sizeof list, "%s, os::cpu_time; os::peak_memory", faults);
    start(list, 0);
    expect(ranktrace_counters_size(counters) == 2, "size");
    expect(strcmp(ranktrace_counters_name(counters, 1), "os::cpu_time") == 0, "name");
    expect(strcmp(ranktrace_counters_unit(counters, 1), "s") == 0, "unit");
    touch_pages(100);
    spin(0.01);
    expect_between(value(0), 100, 100 + STRAY_FAULTS, "read");
    expect_between(value(1), 0.01, 0.05, "time is in seconds");

    succeed(ranktrace_counters_reset(counters));
    touch_pages(30);
    succeed(ranktrace_counters_stop(counters));
    touch_pages(500);
    expect_between(value(0), 30, 30 + STRAY_FAULTS, "reset and stop");

    double sums[2] = {1000, 0};
    succeed(ranktrace_counters_start(counters));
    touch_pages(20);
    succeed(ranktrace_counters_accumulate(counters, sums, 2));
    expect_between(sums[0], 1050, 1050 + STRAY_FAULTS, "accumulate");
    expect_between(value(0), 0, STRAY_FAULTS, "accumulate resets");

    succeed(ranktrace_counters_switch(counters, 1));
    touch_pages(5000);
    expect_between(value(0), 5000.0 * getpagesize() * 0.9, 1e9, "the second set");
    succeed(ranktrace_counters_switch(counters, 0));
    expect_between(value(0), 0, STRAY_FAULTS, "a set counts only in its turn");
}

static void *read_elsewhere(void *unused)
{
    refuse(ranktrace_counters_start(counters), RANKTRACE_ERROR_MISUSE, "another thread");
    return unused;
}

static void errors(const char *unused)
{
    (void)unused;
    expect(ranktrace_counters_supported("os::cpu_time"), "supported");
    expect(!ranktrace_counters_supported("os::cpu_time,os::nothing"), "unsupported");
    refuse(ranktrace_counters_open(&counters, "os::cpu_tim", 0), RANKTRACE_ERROR_UNKNOWN_NAME,
           "the nearest is os::cpu_time");
    expect(!counters, "no handle after an error");
    refuse(ranktrace_counters_open(&counters, " , ", 0), RANKTRACE_ERROR_MISUSE, "no counter");
    refuse(ranktrace_counters_open(&counters, NULL, 0), RANKTRACE_ERROR_MISUSE, "NULL");
    refuse(ranktrace_counters_open(&counters, "os", 64), RANKTRACE_ERROR_MISUSE, "flag");
    refuse(ranktrace_counters_start(NULL), RANKTRACE_ERROR_MISUSE, "NULL");
    refuse(ranktrace_counters_attach(&counters, "os", 0, 1), RANKTRACE_ERROR_UNSUPPORTED,
           "calling thread alone");
    start("os", 0);
    refuse(ranktrace_counters_read(counters, &(double){0}, 1), RANKTRACE_ERROR_MISUSE, "room");
    refuse(ranktrace_counters_switch(counters, 1), RANKTRACE_ERROR_MISUSE, "no such set");
    refuse(ranktrace_counters_write(counters, 0, 1), RANKTRACE_ERROR_UNSUPPORTED, "written");
    pthread_t thread;
    pthread_create(&thread, NULL, read_elsewhere, NULL);
    pthread_join(thread, NULL);
    dlerror();
    succeed(ranktrace_trace_counter_set(5));
    expect(!dlerror(), "the loader has no error to report");
}

static void *work(void *unused)
{
    touch_pages(1000);
    spin(0.02);
    return unused;
}

// The faults, or else the cycles or operations, of one call of work.
static double least_work(const char *name)
{
    return strstr(name, "FAULTS") ? 1000 : 1e7;
}

static void children(const char *name)
{
    for (int counts_them = 0; counts_them < 2; counts_them++) {
        pthread_t thread;
        start(name, counts_them ? RANKTRACE_COUNT_CHILDREN : 0);
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
        expect((value(0) >= least_work(name)) == counts_them, "children count only if asked");
        ranktrace_counters_close(counters);
    }
    counters = NULL;
}

static void attach(const char *name)
{
    pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        work(NULL);
        raise(SIGSTOP);
        _exit(EXIT_SUCCESS);
    }
    waitpid(child, NULL, WUNTRACED);
    ranktrace_error error = ranktrace_counters_attach(&counters, name, 0, child);
    error = error ? error : ranktrace_counters_start(counters);
    kill(child, SIGCONT);
    waitpid(child, NULL, WUNTRACED);
    double counted = error ? 0 : value(0);
    kill(child, SIGKILL);
    succeed(error);
    expect_between(counted, least_work(name), 20 * least_work(name), "the other process's work");
}

static void in_fork(const char *name)
{
    start(name, 0);
    pid_t child = fork();
    if (child == 0) {
        refuse(ranktrace_counters_stop(counters), RANKTRACE_ERROR_MISUSE, "before a fork");
        ranktrace_counters_close(counters);
        start(name, 0);
        touch_pages(400);
        expect_between(value(0), 400, 450, "the child counts anew");
        _exit(EXIT_SUCCESS);
    }
    int status = 1;
    waitpid(child, &status, 0);
    expect(status == 0, "the child succeeds");
    succeed(ranktrace_counters_reset(counters));
    touch_pages(100);
    expect_between(value(0), 100, 100 + STRAY_FAULTS, "the parent counts on");
}

static void *open_and_leave(void *name)
{
    succeed(ranktrace_counters_open(&counters, name, 0));
    return NULL;
}

static void *close_and_count(void *name)
{
    ranktrace_counters_close(counters);
    start(name, 0);
    touch_pages(100);
    expect_between(value(0), 100, 100 + STRAY_FAULTS, "the second thread counts");
    ranktrace_counters_close(counters);
    counters = NULL;
    return NULL;
}

// The second thread gets the first one's stack, and so the addresses of its thread-local variables.
static void succession(const char *name)
{
    pthread_t thread;
    pthread_create(&thread, NULL, open_and_leave, (void *)name);
    pthread_join(thread, NULL);
    pthread_create(&thread, NULL, close_and_count, (void *)name);
    pthread_join(thread, NULL);
}

static void power(const char *unused)
{
    (void)unused;
    start("powercap:::POWER_LIMIT_A_UW:ZONE0, powercap:::ENERGY_UJ:ZONE0", 0);
    expect(value(0) == 120 && strcmp(ranktrace_counters_unit(counters, 0), "W") == 0, "watts");
    succeed(ranktrace_counters_write(counters, 0, 80.5));
    expect(value(0) == 80.5, "the limit is written");
    ranktrace_counters_close(counters);
    const char *three = "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_DP_OPS";
    refuse(ranktrace_counters_open(&counters, three, 0), RANKTRACE_ERROR_CONFLICT, "does not fit");
    start(three, RANKTRACE_COUNT_MULTIPLEX);
    ranktrace_counters_close(counters);
    start("flaky:::READS, os::cpu_time", 0);
    double values[2];
    ranktrace_error error;
    while (!(error = ranktrace_counters_read(counters, values, 2)))
        continue;
    refuse(error, RANKTRACE_ERROR_READ_FAILED, "Input/output error");
    expect(isnan(values[0]) && values[1] > 0, "the other counter goes on");
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(const char *counter);
    } parts[] = {
        {"life", life},    {"errors", errors}, {"children", children},    {"attach", attach},
        {"fork", in_fork}, {"power", power},   {"succession", succession}};
    size_t part = 0;
    while (count < 2 || strcmp(arguments[1], parts[part].name) != 0)
        expect(++part < sizeof parts / sizeof *parts, "the part is known");
    parts[part].run(arguments[2]);
    ranktrace_counters_close(counters);
    return EXIT_SUCCESS;
}
