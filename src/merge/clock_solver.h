// The arithmetic of fitting clocks. All times are in nanoseconds.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How long a message took must be positive. It depends on two neighbouring knots of each clock.
struct constraint {
    uint32_t from_knot, to_knot;
    double from_weight, to_weight; // of the later knot
    double unshifted;              // how long it took with no shifts
    double horizon;                // a message that took longer than this pushes no further
};

struct expectation {
    bool is_fixed;
    double shift;   // by the wall clock
    double step;    // how much the shift grows from one knot to the next
    double span_ns; // of all segments
};

struct clock_problem {
    size_t clocks, knots; // knots of each clock
    const struct expectation *expectations;
    const struct constraint *constraints; // those with the same knots are neighbours
    size_t constraint_count;
};

static inline double constraint_change(const struct constraint *constraint, const double *shifts)
{
    const double *from = shifts + constraint->from_knot, *to = shifts + constraint->to_knot;
    return to[0] - from[0] + constraint->to_weight * (to[1] - to[0]) -
           constraint->from_weight * (from[1] - from[0]);
}

static inline double constraint_slack(const struct constraint *constraint, const double *shifts)
{
    return constraint->unshifted + constraint_change(constraint, shifts);
}

// Moves SHIFTS to the middle of what the constraints allow, or if they conflict to a compromise.
// Returns the least slack.
double clock_solve(const struct clock_problem *problem, double *shifts);
