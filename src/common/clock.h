// Time in ticks: the processor's cycle counter, or else nanoseconds of the monotonic clock.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum clock_kind { CLOCK_KIND_SYSTEM, CLOCK_KIND_CYCLES };

// One moment on three clocks. Two of them give the length of a tick.
struct clock_sample {
    uint64_t ticks;
    uint64_t monotonic_ns;
    uint64_t wall_ns;
};

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_cycles(void)
{
#if defined __x86_64__
    return __builtin_ia32_rdtsc();
#elif defined __aarch64__
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
    return clock_ns(CLOCK_MONOTONIC);
#endif
}

// A processor may read its cycle counter ahead of the load that brings something from another
// thread. It cannot read it ahead of this.
static inline void clock_fence(void)
{
#if defined __x86_64__
    __builtin_ia32_lfence();
#elif defined __aarch64__
    __asm__ volatile("isb" ::: "memory");
#endif
}

static inline uint64_t clock_ticks(enum clock_kind kind)
{
    return __builtin_expect(kind == CLOCK_KIND_CYCLES, 1) ? clock_cycles()
                                                          : clock_ns(CLOCK_MONOTONIC);
}

// The cycle counter if the kernel keeps its own time by it, and so trusts it across cores.
enum clock_kind clock_choose(void);
// Equal in the processes whose ticks of this kind are the same.
uint64_t clock_key(enum clock_kind kind);
struct clock_sample clock_take_sample(enum clock_kind kind);
uint64_t clock_ticks_per_second(enum clock_kind kind, struct clock_sample first,
                                struct clock_sample last);
