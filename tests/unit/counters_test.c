// Totals from a scripted source, and signals from a real one.
#include "hwc/source.h"
#include "unit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static union hwc_value raw;
static unsigned reports;

static bool read_script(struct group *group, struct problem *problem __attribute__((unused)))
{
    group->readings[0].raw = raw;
    return true;
}

static const struct source script = {.read = read_script, .counts_our_work = true};

static void count_report(enum hwc_error kind __attribute__((unused)),
                         const char *message __attribute__((unused)))
{
    reports++;
}

static unsigned long thread_id(void)
{
    return 1;
}

static const struct hwc_options options = {.report = count_report, .thread_id = thread_id};

static struct hwc_counters *start(struct hwc_event *event, union hwc_value first)
{
    event->source = &script;
    raw = first;
    reports = 0;
    struct hwc_counters *counters = hwc_open(&(struct hwc_set){&event, 1}, 1, &options);
    hwc_start(counters);
    return counters;
}

static union hwc_value read_at(struct hwc_counters *counters, union hwc_value value)
{
    raw = value;
    hwc_read(counters);
    return counters->of[0].value;
}

// Whatever the steps, wraps and exclusions, the total is the sum of the steps that count.
TEST(totals_follow_wraps_and_leave_out_our_work)
{
    static const uint64_t ranges[] = {0, 262143328850, UINT64_C(1) << 32};
    unsigned seed = 1;
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        uint64_t range = ranges[i], device = range - 1000, total = 0;
        struct hwc_event event = {.wrap = range == UINT64_C(1) << 32 ? 0 : range};
        struct hwc_counters *counters = start(&event, (union hwc_value){device});
        for (int round = 0; round < 10000; round++) {
            uint64_t step = (uint64_t)rand_r(&seed) % (1u << 30);
            device = range ? (device + step) % range : device + step;
            raw.bits = device;
            if (rand_r(&seed) % 4 == 0) {
                hwc_discard(counters);
            } else {
                total += step;
                assert_int_equal(read_at(counters, raw).bits, total);
            }
        }
        assert_int_equal(reports, 0);
        hwc_close(counters);
    }
}

TEST(a_total_that_falls_is_reported_once_and_keeps_its_rises)
{
    struct hwc_event event = {0};
    struct hwc_counters *counters = start(&event, (union hwc_value){100});
    assert_int_equal(read_at(counters, (union hwc_value){150}).bits, 50);
    assert_int_equal(read_at(counters, (union hwc_value){120}).bits, 50);
    assert_int_equal(read_at(counters, (union hwc_value){110}).bits, 50);
    assert_int_equal(read_at(counters, (union hwc_value){115}).bits, 55);
    assert_int_equal(reports, 1);
    hwc_close(counters);
}

TEST(an_estimate_that_falls_waits_to_catch_up)
{
    struct hwc_event event = {.is_estimate = true};
    struct hwc_counters *counters = start(&event, (union hwc_value){0});
    assert_int_equal(read_at(counters, (union hwc_value){5000000000}).bits, 5000000000);
    assert_int_equal(read_at(counters, (union hwc_value){1000000000}).bits, 5000000000);
    hwc_discard(counters);
    assert_int_equal(read_at(counters, (union hwc_value){5000000007}).bits, 5000000007);
    assert_int_equal(reports, 0);
    hwc_close(counters);
}

TEST(a_real_total_gathers_no_rounding_errors)
{
    struct hwc_event event = {.type = HWC_DOUBLE};
    struct hwc_counters *counters = start(&event, (union hwc_value){.real = 0});
    for (int i = 1; i < 1000; i++)
        assert_true(read_at(counters, (union hwc_value){.real = i * 0.1}).real == i * 0.1);
    assert_true(read_at(counters, (union hwc_value){.real = 1}).real == 999 * 0.1);
    assert_int_equal(reports, 1);
    hwc_close(counters);
}

static volatile sig_atomic_t signals;

static void count_signal(int number __attribute__((unused)))
{
    signals++;
}

static void touch_pages(size_t pages)
{
    size_t page = (size_t)getpagesize();
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
}

TEST(an_alarm_signals_once_a_period_until_it_is_stopped)
{
    struct hwc_plan *plan = hwc_plan_create(span_of("perf::PAGE-FAULTS"), &options);
    if (!plan->sets[0].count) {
        hwc_plan_free(plan);
        skip();
        return;
    }
    signal(SIGUSR1, count_signal);
    struct hwc_alarm *alarm = hwc_alarm_start(plan, 100, SIGUSR1);
    touch_pages(1000);
    hwc_alarm_stop(alarm);
    touch_pages(1000);
    // A sanitizer's shadow memory faults too.
    assert_in_range(signals, 10, 12);
    hwc_plan_free(plan);
}

TEST(an_alarm_needs_a_perf_event)
{
    struct hwc_plan *plan = hwc_plan_create(span_of("os::cpu_time"), &options);
    reports = 0;
    assert_null(hwc_alarm_start(plan, 100, SIGUSR1));
    assert_int_equal(reports, 1);
    hwc_plan_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_follow_wraps_and_leave_out_our_work),
        cmocka_unit_test(a_total_that_falls_is_reported_once_and_keeps_its_rises),
        cmocka_unit_test(an_estimate_that_falls_waits_to_catch_up),
        cmocka_unit_test(a_real_total_gathers_no_rounding_errors),
        cmocka_unit_test(an_alarm_signals_once_a_period_until_it_is_stopped),
        cmocka_unit_test(an_alarm_needs_a_perf_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
