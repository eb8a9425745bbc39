// A lock for the tracer's rare paths. A pthread mutex would come back to us as a probe.
#pragma once

#include <sched.h>
#include <stdbool.h>

struct lock {
    bool held;
};

static inline void lock_take(struct lock *lock)
{
    while (__atomic_exchange_n(&lock->held, true, __ATOMIC_ACQUIRE))
        sched_yield();
}

static inline void lock_give(struct lock *lock)
{
    __atomic_store_n(&lock->held, false, __ATOMIC_RELEASE);
}
