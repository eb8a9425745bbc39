#include "merge/clock_fit.h"

#include "merge/clock_solver.h"

#include <math.h>
#include <stdlib.h>

enum { REFINEMENT = 4, SEGMENTS_MAX = 4096, KNOTS_MAX = 1 << 18, BOUNDS_MAX = 1 << 22 };
// More than rounding to ticks can take away.
static const double enough_slack = 2;
// No clock bends within the first of these times, so bounds that need that are wrong. Once all are
// in order, segments as short as the second are tried for a better fit.
static const double shortest_segment = 1e7, shortest_optional_segment = 1e10;
// Between hosts that both send, the truth is in the middle. A host that only receives could be
// pushed without end, and is better left as near to its wall clock as is plausible.
static const double two_way_horizon = 1e6, one_way_horizon = 5e3;

struct fitting {
    const struct host_clock *clocks;
    size_t count;
    struct expectation *expectations;
    ARRAY(struct constraint) constraints;
    // How much later, and how much earlier, each clock could be against its fixed one.
    double *later, *earlier;
};

static struct clock_fit place_by_wall(const struct fitting *fitting)
{
    struct clock_fit fit = {1, allocate(2 * fitting->count, sizeof(double)), fitting->count - 1,
                            .least_slack_ns = INFINITY};
    for (size_t i = 0; i < 2 * fitting->count; i++)
        fit.shifts[i] =
            (double)(int64_t)(fitting->clocks[i / 2].wall_ns - fitting->clocks->wall_ns);
    return fit;
}

static double span_ns(const struct host_clock *clock, size_t segments)
{
    return (double)(segment_ticks(clock, segments) * segments) * tick_ns(clock);
}

static void list_constraints(struct fitting *fitting, const struct bounds *bounds, size_t segments,
                             bool takes_doubtful)
{
    fitting->constraints.count = 0;
    ARRAY_EACH (bound, bounds->list) {
        const struct host_clock *from = &fitting->clocks[bound->from];
        const struct host_clock *to = &fitting->clocks[bound->to];
        if (takes_doubtful || !bound->is_doubtful)
            ARRAY_ADD(fitting->constraints,
                      (struct constraint){
                          (uint32_t)(bound->from * (segments + 1) + bound->from_segment),
                          (uint32_t)(bound->to * (segments + 1) + bound->to_segment),
                          bound->sent / (double)segment_ticks(from, segments) - bound->from_segment,
                          bound->received / (double)segment_ticks(to, segments) - bound->to_segment,
                          bound->received * tick_ns(to) - bound->sent * tick_ns(from), 0});
    }
}

static size_t group_of(size_t *parents, size_t clock)
{
    while (parents[clock] != clock)
        clock = parents[clock] = parents[parents[clock]];
    return clock;
}

// In each group of clocks that messages connect, the first stays where its wall clock puts it.
static void choose_fixed_clocks(struct fitting *fitting, size_t knots)
{
    size_t *parents = allocate(fitting->count, sizeof *parents);
    for (size_t clock = 0; clock < fitting->count; clock++)
        parents[clock] = clock;
    ARRAY_EACH (constraint, fitting->constraints) {
        size_t one = group_of(parents, constraint->from_knot / knots);
        size_t other = group_of(parents, constraint->to_knot / knots);
        parents[one > other ? one : other] = one > other ? other : one;
    }
    for (size_t clock = 0; clock < fitting->count; clock++)
        fitting->expectations[clock].is_fixed = parents[clock] == clock;
    free(parents);
}

// Shortest paths over the slack, from and to the fixed clocks, or only the first. Without SHIFTS
// they tell only whether there is a path.
static void measure_play(struct fitting *fitting, size_t knots, const double *shifts)
{
    for (size_t clock = 0; clock < fitting->count; clock++)
        fitting->later[clock] = fitting->earlier[clock] =
            (shifts ? clock == 0 : fitting->expectations[clock].is_fixed) ? 0 : INFINITY;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        ARRAY_EACH (constraint, fitting->constraints) {
            size_t from = constraint->from_knot / knots, to = constraint->to_knot / knots;
            double slack = shifts ? fmax(0, constraint_slack(constraint, shifts)) : 0;
            double earlier = fitting->earlier[from] + slack, later = fitting->later[to] + slack;
            has_changed |= earlier < fitting->earlier[to] || later < fitting->later[from];
            fitting->earlier[to] = fmin(fitting->earlier[to], earlier);
            fitting->later[from] = fmin(fitting->later[from], later);
        }
    }
}

static bool is_bounded(const struct fitting *fitting, size_t clock)
{
    return isfinite(fitting->later[clock] + fitting->earlier[clock]);
}

static void judge(struct fitting *fitting, struct clock_fit *fit)
{
    measure_play(fitting, fit->segments + 1, fit->shifts);
    double most_later = 0, most_earlier = 0;
    for (size_t clock = 1; clock < fitting->count; clock++) {
        if (!is_bounded(fitting, clock)) {
            fit->unproven_clocks++;
            continue;
        }
        most_later = fmax(most_later, fitting->later[clock]);
        most_earlier = fmax(most_earlier, fitting->earlier[clock]);
    }
    fit->uncertainty_ns = most_later + most_earlier;
}

// Whether a fit stretches no clock beyond belief, let alone turns one backwards.
static bool is_plausible(const struct fitting *fitting, const struct clock_fit *fit)
{
    double limit = fit->least_slack_ns > 0 ? 0.9 : 0.01;
    for (size_t at = 0; at < fitting->count * (fit->segments + 1); at++) {
        const struct host_clock *clock = &fitting->clocks[at / (fit->segments + 1)];
        if (at % (fit->segments + 1) &&
            !(fabs(fit->shifts[at] - fit->shifts[at - 1]) <
              limit * span_ns(clock, fit->segments) / (double)fit->segments))
            return false;
    }
    return true;
}

// START is a fit of one segment. Where no message says otherwise, a clock keeps that fit's rate.
static struct clock_fit solve(struct fitting *fitting, const struct clock_fit *start,
                              size_t segments)
{
    size_t knots = segments + 1;
    struct clock_fit fit = {segments, .shifts = allocate(fitting->count * knots, sizeof(double))};
    choose_fixed_clocks(fitting, knots);
    for (size_t clock = 0; clock < fitting->count; clock++) {
        struct expectation *expected = &fitting->expectations[clock];
        const double *ends = start->shifts + 2 * clock;
        expected->span_ns = span_ns(&fitting->clocks[clock], segments);
        expected->step = (ends[1] - ends[0]) / (double)segments;
        for (size_t knot = 0; knot < knots; knot++)
            fit.shifts[clock * knots + knot] = ends[0] + (double)knot * expected->step;
    }
    measure_play(fitting, knots, NULL);
    ARRAY_EACH (constraint, fitting->constraints)
        constraint->horizon = is_bounded(fitting, constraint->from_knot / knots) &&
                                      is_bounded(fitting, constraint->to_knot / knots)
                                  ? two_way_horizon
                                  : one_way_horizon;
    fit.least_slack_ns =
        clock_solve(&(struct clock_problem){fitting->count, knots, fitting->expectations,
                                            fitting->constraints.items, fitting->constraints.count},
                    fit.shifts);
    judge(fitting, &fit);
    return fit;
}

static bool can_refine(const struct fitting *fitting, size_t segments, double shortest)
{
    double longest = 0;
    for (size_t clock = 0; clock < fitting->count; clock++)
        longest = fmax(longest, span_ns(&fitting->clocks[clock], 1));
    size_t finer = segments * REFINEMENT;
    return finer <= SEGMENTS_MAX && finer * fitting->count <= KNOTS_MAX &&
           fitting->constraints.count * REFINEMENT <= BOUNDS_MAX &&
           longest / (double)finer >= shortest;
}

static bool has_doubtful(const struct bounds *bounds)
{
    ARRAY_EACH (bound, bounds->list)
        if (bound->is_doubtful)
            return true;
    return false;
}

// More segments always gain a little slack, but they gain much only if the clocks really bend.
static bool improves(const struct clock_fit *fit, const struct clock_fit *best)
{
    if (best->least_slack_ns >= enough_slack && fit->segments > 1)
        return fit->least_slack_ns > 2 * best->least_slack_ns;
    return fit->least_slack_ns >= enough_slack || fit->least_slack_ns > best->least_slack_ns;
}

// Returns a fit that puts all bounds in order, or else the nearest to that.
static struct clock_fit refine(struct fitting *fitting, bounds_source *source, void *context,
                               bool *takes_doubtful)
{
    struct clock_fit start = place_by_wall(fitting), best = place_by_wall(fitting);
    bool is_open = true, has_doubts = false;
    for (size_t segments = 1; is_open; segments *= REFINEMENT) {
        struct bounds bounds = {0};
        if (!source(context, segments, &bounds)) {
            free(bounds.list.items);
            free(best.shifts);
            best.shifts = NULL;
            break;
        }
        bounds_thin(&bounds);
        has_doubts = has_doubtful(&bounds);
        list_constraints(fitting, &bounds, segments, *takes_doubtful);
        free(bounds.list.items);
        for (size_t i = 0; segments == 1 && i < fitting->constraints.count; i++)
            best.least_slack_ns = fmin(
                best.least_slack_ns, constraint_slack(&fitting->constraints.items[i], best.shifts));
        struct clock_fit fit = solve(fitting, &start, segments);
        bool is_better = is_plausible(fitting, &fit) && improves(&fit, &best);
        for (size_t at = 0; is_better && segments == 1 && at < 2 * fitting->count; at++)
            start.shifts[at] = fit.shifts[at];
        free(is_better ? best.shifts : fit.shifts);
        best = is_better ? fit : best;
        is_open = best.least_slack_ns < enough_slack
                      ? can_refine(fitting, segments, shortest_segment)
                      : is_better && can_refine(fitting, segments, shortest_optional_segment);
    }
    free(start.shifts);
    *takes_doubtful &= has_doubts;
    return best;
}

struct clock_fit clock_fit(const struct host_clock *clocks, size_t count, bounds_source *source,
                           void *context)
{
    struct fitting fitting = {clocks, count, allocate(count, sizeof(struct expectation)),
                              .later = allocate(count, sizeof(double)),
                              .earlier = allocate(count, sizeof(double))};
    struct clock_fit fit = place_by_wall(&fitting);
    for (size_t clock = 0; clock < count; clock++)
        fitting.expectations[clock].shift = fit.shifts[2 * clock];
    if (source) {
        bool takes_doubtful = true;
        free(fit.shifts);
        fit = refine(&fitting, source, context, &takes_doubtful);
        // A guess about a gap was wrong, then.
        if (fit.shifts && takes_doubtful && fit.least_slack_ns < enough_slack) {
            free(fit.shifts);
            fit = refine(&fitting, source, context, &(bool){false});
        }
    }
    free(fitting.expectations);
    free(fitting.constraints.items);
    free(fitting.later);
    free(fitting.earlier);
    return fit;
}
