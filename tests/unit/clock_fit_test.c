// Simulated hosts, whose true time is known, against the fit of their clocks.
#include "unit.h"

#include "common/hash.h"
#include "merge/clock_fit.h"

#include <math.h>
#include <stdlib.h>

enum { HOSTS_MAX = 1000 };
static const double second = 1e9, latency = 2000;

struct message {
    uint32_t from, to;
    double sent, received; // in true time
    bool is_doubtful;
};

static struct simulation {
    size_t hosts;
    double length;
    struct host_clock clocks[HOSTS_MAX];
    double start[HOSTS_MAX], drift[HOSTS_MAX], wander[HOSTS_MAX];
    ARRAY(struct message) messages;
    uint64_t random;
} world;

static double uniform(double low, double high)
{
    world.random = hash_add(world.random, 1);
    return low + (high - low) * (double)(world.random >> 11) / 0x1p53;
}

// In ticks since the host's first.
static double ticks_at(size_t host, double time)
{
    double elapsed = time - world.start[host];
    double ns = elapsed * (1 + world.drift[host]) +
                world.wander[host] * sin(elapsed / world.length * 4 * M_PI);
    return floor(ns / tick_ns(&world.clocks[host]));
}

static void begin(uint64_t seed, size_t hosts, double length, double wall_error, double wander)
{
    free(world.messages.items);
    world = (struct simulation){hosts, length, .random = seed};
    for (size_t host = 0; host < hosts; host++) {
        struct host_clock *clock = &world.clocks[host];
        bool is_other = host > 0;
        world.start[host] = is_other * uniform(-1e7, 0);
        world.drift[host] = is_other * uniform(-1e-4, 1e-4);
        world.wander[host] = is_other * uniform(-wander, wander);
        clock->ticks_per_second = (uint64_t)uniform(1e9, 4e9);
        clock->first_tick = (uint64_t)uniform(0, 1e16);
        clock->last_tick = clock->first_tick + (uint64_t)ticks_at(host, length * 1.01 + 1e7);
        clock->wall_ns =
            UINT64_C(1800000000000000000) +
            (uint64_t)llround(world.start[host] + is_other * uniform(-wall_error, wall_error));
    }
}

// Most messages are far slower than the fastest.
static void send_many(uint32_t from, uint32_t to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double sent = uniform(0, world.length);
        double delay = latency * (1 + pow(uniform(0, 1), 4) * (i % 16 ? 10 : 1000));
        ARRAY_ADD(world.messages, (struct message){from, to, sent, sent + delay, false});
    }
}

static void exchange(uint32_t one, uint32_t other, size_t count)
{
    send_many(one, other, count);
    send_many(other, one, count);
}

static uint16_t segment_at(size_t host, double ticks, size_t segments)
{
    return (uint16_t)(ticks / (double)segment_ticks(&world.clocks[host], segments));
}

static bool give_bounds(void *context, size_t segments, struct bounds *bounds)
{
    (void)context;
    ARRAY_EACH (message, world.messages) {
        double sent = ticks_at(message->from, message->sent);
        double received = ticks_at(message->to, message->received);
        bounds_add(bounds, (struct bound){message->from, message->to,
                                          segment_at(message->from, sent, segments),
                                          segment_at(message->to, received, segments),
                                          message->is_doubtful, sent, received});
    }
    return true;
}

static double fitted(const struct clock_fit *fit, size_t host, double time)
{
    double ticks = ticks_at(host, time);
    uint16_t segment = segment_at(host, ticks, fit->segments);
    double share = ticks / (double)segment_ticks(&world.clocks[host], fit->segments) - segment;
    const double *shift = &fit->shifts[host * (fit->segments + 1) + segment];
    return ticks * tick_ns(&world.clocks[host]) + shift[0] + share * (shift[1] - shift[0]);
}

struct outcome {
    struct clock_fit fit;
    size_t backwards;
    double worst_error;
};

static struct outcome fit_and_compare(void)
{
    struct outcome outcome = {.fit = clock_fit(world.clocks, world.hosts, give_bounds, NULL)};
    ARRAY_EACH (message, world.messages)
        outcome.backwards +=
            !message->is_doubtful && fitted(&outcome.fit, message->to, message->received) <
                                         fitted(&outcome.fit, message->from, message->sent);
    for (size_t host = 0; host < world.hosts; host++) {
        for (int step = 0; step <= 100; step++) {
            double time = world.length * step / 100;
            outcome.worst_error =
                fmax(outcome.worst_error, fabs(fitted(&outcome.fit, host, time) - time));
        }
    }
    free(outcome.fit.shifts);
    return outcome;
}

static void expect_true_timeline(struct outcome outcome)
{
    assert_int_equal(outcome.backwards, 0);
    assert_int_equal(outcome.fit.unproven_clocks, 0);
    assert_in_range(outcome.worst_error, 0, latency);
    assert_in_range(outcome.worst_error, 0, outcome.fit.uncertainty_ns);
}

TEST(offsets_of_seconds_and_drift_need_one_segment)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        begin(seed, 2 + seed % 7, pow(10, (double)(seed % 6) - 1) * second, 10 * second, 0);
        for (uint32_t host = 1; host < world.hosts; host++)
            for (uint32_t other = 0; other < host; other++)
                exchange(host, other, 200);
        struct outcome outcome = fit_and_compare();
        expect_true_timeline(outcome);
        assert_int_equal(outcome.fit.segments, 1);
    }
}

TEST(a_wall_clock_that_is_decades_wrong_does_no_harm)
{
    begin(1, 4, 5 * second, 1.7e9 * second, 0);
    for (uint32_t host = 1; host < world.hosts; host++)
        exchange(0, host, 200);
    expect_true_timeline(fit_and_compare());
}

TEST(clocks_that_wander_are_fitted_piecewise)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        begin(seed, 3, 3600 * second, second, 3e5);
        for (uint32_t host = 0; host < world.hosts; host++)
            exchange(host, (host + 1) % 3, 20000);
        struct outcome outcome = fit_and_compare();
        assert_true(outcome.fit.segments > 1);
        expect_true_timeline(outcome);
    }
}

TEST(a_thousand_hosts_in_a_hypercube)
{
    begin(1, HOSTS_MAX, 60 * second, 5 * second, 0);
    for (uint32_t host = 0; host < world.hosts; host++)
        for (uint32_t bit = 1; bit <= host; bit *= 2)
            if (host & bit)
                exchange(host, host ^ bit, 20);
    expect_true_timeline(fit_and_compare());
}

TEST(a_ring_that_sends_one_way_bounds_every_host)
{
    for (uint32_t hosts = 3; hosts <= 300; hosts *= 10) {
        begin(hosts, hosts, 10 * second, 5 * second, 0);
        for (uint32_t host = 0; host < hosts; host++)
            send_many(host, (host + 1) % hosts, 300);
        // Only the sum of the latencies is known, so the error may grow along the ring.
        struct outcome outcome = fit_and_compare();
        assert_int_equal(outcome.backwards, 0);
        assert_int_equal(outcome.fit.unproven_clocks, 0);
        assert_in_range(outcome.worst_error, 0, outcome.fit.uncertainty_ns);
        assert_in_range(outcome.fit.uncertainty_ns, 0, 2 * hosts * latency);
    }
}

TEST(a_host_that_only_receives_is_in_order_but_unproven)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        begin(seed, 3, second, 5 * second, 0);
        send_many(0, 1, 100);
        struct outcome outcome = fit_and_compare();
        assert_int_equal(outcome.backwards, 0);
        assert_int_equal(outcome.fit.unproven_clocks, 2);
    }
}

TEST(a_wrong_guess_about_a_gap_is_dropped)
{
    begin(1, 2, second, second, 0);
    exchange(0, 1, 200);
    ARRAY_ADD(world.messages, (struct message){0, 1, 0.6 * second, 0.4 * second, true});
    expect_true_timeline(fit_and_compare());
}

TEST(bounds_that_no_clock_can_meet_are_reported)
{
    begin(1, 2, second, second, 0);
    exchange(0, 1, 2000);
    ARRAY_ADD(world.messages, (struct message){0, 1, 0.5 * second, 0.5 * second - 1e6, false});
    struct outcome outcome = fit_and_compare();
    assert_true(outcome.fit.least_slack_ns < 0);
    assert_in_range(outcome.worst_error, 0, 2e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_of_seconds_and_drift_need_one_segment),
        cmocka_unit_test(a_wall_clock_that_is_decades_wrong_does_no_harm),
        cmocka_unit_test(clocks_that_wander_are_fitted_piecewise),
        cmocka_unit_test(a_thousand_hosts_in_a_hypercube),
        cmocka_unit_test(a_ring_that_sends_one_way_bounds_every_host),
        cmocka_unit_test(a_host_that_only_receives_is_in_order_but_unproven),
        cmocka_unit_test(a_wrong_guess_about_a_gap_is_dropped),
        cmocka_unit_test(bounds_that_no_clock_can_meet_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
