// A lock that sleeps. The tracer would take a pthread mutex for one of the program's.
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOCK_FREE, LOCK_HELD, LOCK_AWAITED };

static inline void hwc_lock(atomic_int *lock)
{
    if (!atomic_compare_exchange_strong(lock, &(int){LOCK_FREE}, LOCK_HELD))
        while (atomic_exchange(lock, LOCK_AWAITED) != LOCK_FREE)
            syscall(SYS_futex, lock, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, NULL);
}

static inline void hwc_unlock(atomic_int *lock)
{
    if (atomic_exchange(lock, LOCK_FREE) == LOCK_AWAITED)
        syscall(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
}
