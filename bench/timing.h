// How the benchmark programs take time.
#pragma once

#include "../src/common/clock.h"

// A loop is run in this many blocks, and the fastest counts.
enum { BLOCKS = 5 };

static inline double nanoseconds(void)
{
    return (double)clock_ns(CLOCK_MONOTONIC);
}

// The least that any tracer can add to a call.
static inline void read_clock_twice(void)
{
    __asm__ volatile("" : : "r"(clock_cycles()));
    __asm__ volatile("" : : "r"(clock_cycles()));
}
