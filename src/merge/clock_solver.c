// Minimises a convex energy by Newton's method. Each message pushes its two clocks apart, harder
// the less time it has left, and weak springs hold each clock near its wall clock and its nominal
// rate. The push is a logarithmic barrier that turns into a parabola below a softness, so that the
// search can start where messages run backwards. The softness shrinks until none is below it.
#include "merge/clock_solver.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double usual_wall_error = 1e6, usual_drift = 1e-4;
static const double first_softness = 1e5, last_softness = 1, energy_tolerance = 1e-5;
enum { NEWTON_STEPS = 60, GRADIENT_STEPS = 400, BISECTIONS = 60, BALANCINGS = 3 };

struct solver {
    const struct clock_problem *problem;
    size_t count; // of unknowns
    double softness;
    double *shifts;
    double *weight, *slack, *stiffness, *change;  // of each constraint
    double *spring;                               // of each knot, to its wall clock
    double *diagonal, *beside;                    // the part of the Hessian within each clock
    double *descent, *step, *residual, *smoothed; // of each knot
    double *direction, *product;
};

static double push_of(const struct solver *solver, size_t index, double slack, double *stiffness)
{
    double horizon = solver->problem->constraints[index].horizon;
    if (slack >= horizon) {
        *stiffness = 0;
        return 0;
    }
    double softness = solver->softness < horizon / 2 ? solver->softness : horizon / 2;
    double inverse = 1 / (slack > softness ? slack : softness);
    *stiffness = solver->weight[index] * inverse * inverse;
    return solver->weight[index] * (inverse - 1 / horizon) +
           (slack < softness ? (softness - slack) * *stiffness : 0);
}

static void spread(const struct constraint *constraint, double force, double *sums)
{
    sums[constraint->to_knot] += force * (1 - constraint->to_weight);
    sums[constraint->to_knot + 1] += force * constraint->to_weight;
    sums[constraint->from_knot] -= force * (1 - constraint->from_weight);
    sums[constraint->from_knot + 1] -= force * constraint->from_weight;
}

static double drift_stiffness(const struct clock_problem *problem, size_t clock)
{
    double usual = usual_drift * problem->expectations[clock].span_ns;
    return (double)(problem->knots - 1) / (usual * usual);
}

// This spring's force has a limit, so a wall clock that is hours wrong pulls no harder than one
// that is a little wrong.
static double wall_stiffness(const struct clock_problem *problem, double error)
{
    return 1 / (usual_wall_error * hypot(usual_wall_error, error) * (double)problem->knots);
}

// Sets FORCES to those of the springs, with the shifts moved by so much of the step.
static void pull_springs(const struct solver *solver, double share, double *forces)
{
    const struct clock_problem *problem = solver->problem;
    for (size_t clock = 0, at = 0; clock < problem->clocks; clock++) {
        const struct expectation *expected = &problem->expectations[clock];
        double stiffness = drift_stiffness(problem, clock), previous = 0;
        for (size_t knot = 0; knot < problem->knots; knot++, at++) {
            double shift = solver->shifts[at] + share * solver->step[at];
            double error = shift - expected->shift;
            double tension = knot ? stiffness * (shift - previous - expected->step) : 0;
            forces[at] = -error * wall_stiffness(problem, error) - tension;
            if (knot)
                forces[at - 1] += tension;
            previous = shift;
        }
    }
}

static void add_to_band(struct solver *solver, size_t knot, double stiffness, double first,
                        double second)
{
    solver->diagonal[knot] += stiffness * first * first;
    solver->diagonal[knot + 1] += stiffness * second * second;
    solver->beside[knot] += stiffness * first * second;
}

// Finds the forces and stiffnesses at the present shifts, and factors each clock's band.
static void linearise(struct solver *solver)
{
    const struct clock_problem *problem = solver->problem;
    pull_springs(solver, 0, solver->descent);
    for (size_t at = 0; at < solver->count; at++) {
        size_t clock = at / problem->knots;
        // The last term keeps the band from being singular to rounding.
        solver->diagonal[at] = solver->spring[at] =
            wall_stiffness(problem, solver->shifts[at] - problem->expectations[clock].shift) +
            1e-13 * drift_stiffness(problem, clock);
        solver->beside[at] = 0;
        if (at % problem->knots)
            add_to_band(solver, at - 1, drift_stiffness(problem, clock), 1, -1);
    }
    for (size_t i = 0; i < problem->constraint_count; i++) {
        const struct constraint *each = &problem->constraints[i];
        double *stiffness = &solver->stiffness[i];
        solver->slack[i] = constraint_slack(each, solver->shifts);
        spread(each, push_of(solver, i, solver->slack[i], stiffness), solver->descent);
        add_to_band(solver, each->to_knot, *stiffness, 1 - each->to_weight, each->to_weight);
        add_to_band(solver, each->from_knot, *stiffness, 1 - each->from_weight, each->from_weight);
    }
    for (size_t at = 1; at < solver->count; at++) {
        solver->beside[at - 1] /= solver->diagonal[at - 1];
        double pivot = solver->diagonal[at] -
                       solver->beside[at - 1] * solver->beside[at - 1] * solver->diagonal[at - 1];
        solver->diagonal[at] = fmax(pivot, 1e-14 * solver->diagonal[at]);
    }
}

// Solves for each clock as if the others stood still.
static void precondition(const struct solver *solver, const double *forces, double *moves)
{
    const struct clock_problem *problem = solver->problem;
    for (size_t at = 0; at < solver->count; at++)
        moves[at] = forces[at] - (at ? solver->beside[at - 1] * moves[at - 1] : 0);
    for (size_t at = solver->count; at-- > 0;)
        moves[at] = moves[at] / solver->diagonal[at] -
                    (at + 1 < solver->count ? solver->beside[at] * moves[at + 1] : 0);
    for (size_t clock = 0; clock < problem->clocks; clock++)
        if (problem->expectations[clock].is_fixed)
            memset(moves + clock * problem->knots, 0, problem->knots * sizeof *moves);
}

static void apply_hessian(const struct solver *solver, const double *moves, double *forces)
{
    const struct clock_problem *problem = solver->problem;
    for (size_t clock = 0, at = 0; clock < problem->clocks; clock++) {
        double stiffness = drift_stiffness(problem, clock);
        for (size_t knot = 0; knot < problem->knots; knot++, at++) {
            double tension = knot ? stiffness * (moves[at] - moves[at - 1]) : 0;
            forces[at] = solver->spring[at] * moves[at] + tension;
            if (knot)
                forces[at - 1] -= tension;
        }
    }
    for (size_t i = 0; i < problem->constraint_count; i++)
        if (solver->stiffness[i] > 0)
            spread(&problem->constraints[i],
                   solver->stiffness[i] * constraint_change(&problem->constraints[i], moves),
                   forces);
}

static double dot(const double *one, const double *other, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += one[i] * other[i];
    return sum;
}

// Conjugate gradients.
static void find_step(struct solver *solver)
{
    size_t count = solver->count;
    memset(solver->step, 0, count * sizeof(double));
    memset(solver->direction, 0, count * sizeof(double));
    memcpy(solver->residual, solver->descent, count * sizeof(double));
    double first = 0, previous = 1;
    for (int turn = 0; turn < GRADIENT_STEPS; turn++) {
        precondition(solver, solver->residual, solver->smoothed);
        double size = dot(solver->residual, solver->smoothed, count);
        first = turn ? first : size;
        if (size <= 1e-6 * first)
            return;
        for (size_t at = 0; at < count; at++)
            solver->direction[at] = solver->smoothed[at] + size / previous * solver->direction[at];
        apply_hessian(solver, solver->direction, solver->product);
        double curvature = dot(solver->direction, solver->product, count);
        if (!(curvature > 0))
            return;
        for (size_t at = 0; at < count; at++) {
            solver->step[at] += size / curvature * solver->direction[at];
            solver->residual[at] -= size / curvature * solver->product[at];
        }
        previous = size;
    }
}

// How fast the energy falls at this share of the step.
static double fall_at(struct solver *solver, double share)
{
    pull_springs(solver, share, solver->product);
    double fall = dot(solver->product, solver->step, solver->count), stiffness;
    for (size_t i = 0; i < solver->problem->constraint_count; i++)
        fall += solver->change[i] *
                push_of(solver, i, solver->slack[i] + share * solver->change[i], &stiffness);
    return fall;
}

static double search_line(struct solver *solver, double first_fall)
{
    for (size_t i = 0; i < solver->problem->constraint_count; i++)
        solver->change[i] = constraint_change(&solver->problem->constraints[i], solver->step);
    double low = 0, high = INFINITY, share = 1;
    for (int turn = 0; turn < BISECTIONS; turn++) {
        double fall = fall_at(solver, share);
        if (fabs(fall) < 0.1 * first_fall)
            return share;
        *(fall > 0 ? &low : &high) = share;
        share = isinf(high) ? 2 * share : (low + high) / 2;
    }
    return low;
}

static void minimise(struct solver *solver)
{
    for (int turn = 0; turn < NEWTON_STEPS; turn++) {
        linearise(solver);
        find_step(solver);
        double fall = dot(solver->descent, solver->step, solver->count);
        if (!(fall > energy_tolerance))
            return;
        double share = search_line(solver, fall);
        for (size_t at = 0; at < solver->count; at++)
            solver->shifts[at] += share * solver->step[at];
    }
}

// Returns the least slack.
static double harden(struct solver *solver)
{
    for (;; solver->softness /= 10) {
        minimise(solver);
        double least = INFINITY;
        for (size_t i = 0; i < solver->problem->constraint_count; i++)
            least = fmin(least, constraint_slack(&solver->problem->constraints[i], solver->shifts));
        // Clear of the parabola, this is the answer. Far inside it, no hardening will help.
        if (least > solver->softness || least < -1000 * solver->softness ||
            solver->softness <= last_softness)
            return least;
    }
}

// Weighs the messages between two segments so that together they push as the fastest would alone.
// Otherwise the direction with more of them would win.
static void balance(struct solver *solver)
{
    const struct constraint *all = solver->problem->constraints;
    size_t count = solver->problem->constraint_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double strongest = 0, total = 0;
        for (; end < count && all[end].from_knot == all[first].from_knot &&
               all[end].to_knot == all[first].to_knot;
             end++) {
            double push = 1 / constraint_slack(&all[end], solver->shifts);
            strongest = fmax(strongest, push);
            total += push;
        }
        for (size_t i = first; i < end; i++)
            solver->weight[i] = strongest / total;
    }
}

double clock_solve(const struct clock_problem *problem, double *shifts)
{
    size_t count = problem->clocks * problem->knots, constraints = problem->constraint_count;
    struct solver solver = {problem, count, first_softness, .shifts = shifts};
    double **of_knots[] = {&solver.spring,   &solver.diagonal,  &solver.beside,
                           &solver.descent,  &solver.step,      &solver.residual,
                           &solver.smoothed, &solver.direction, &solver.product};
    enum { KNOT_ARRAYS = sizeof of_knots / sizeof(double **) };
    double *memory = allocate(4 * constraints + KNOT_ARRAYS * count, sizeof *memory);
    solver.slack = memory;
    solver.stiffness = memory + constraints;
    solver.change = memory + 2 * constraints;
    solver.weight = memory + 3 * constraints;
    for (size_t i = 0; i < constraints; i++)
        solver.weight[i] = 1;
    for (size_t i = 0; i < KNOT_ARRAYS; i++)
        *of_knots[i] = memory + 4 * constraints + i * count;

    double least = harden(&solver);
    for (int turn = 0; turn < BALANCINGS && least > solver.softness; turn++) {
        balance(&solver);
        least = harden(&solver);
    }
    free(memory);
    return least;
}
