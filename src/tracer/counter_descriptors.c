// Keeps the counters alive in a program that closes every descriptor. To that program ours look
// as they would untraced: not open.
#include "hwc/hwc.h"
#include "tracer/next.h"
#include "tracer/process.h"

#include <errno.h>
#include <unistd.h>

enum function { CLOSE, CLOSE_RANGE, CLOSEFROM, DUP2, DUP3, FUNCTIONS };

EXPORTED int close_range(unsigned first, unsigned last, int flags);
EXPORTED void closefrom(int first);

static void *real(enum function function)
{
    static const char *const names[] = {"close", "close_range", "closefrom", "dup2", "dup3"};
    static void *found[FUNCTIONS];
    if (unlikely(!__atomic_load_n(&found[function], __ATOMIC_RELAXED)))
        __atomic_store_n(&found[function], next_symbol(names[function]), __ATOMIC_RELAXED);
    return __atomic_load_n(&found[function], __ATOMIC_RELAXED);
}

// Signal handlers and the children of vfork call these, and must not have to look them up.
__attribute__((constructor)) static void find_real_functions(void)
{
    for (enum function function = 0; function < FUNCTIONS; function++)
        real(function);
}

EXPORTED int close(int number)
{
    if (unlikely(hwc_owns_descriptor(number))) {
        errno = EBADF;
        return -1;
    }
    return ((__typeof__(close) *)real(CLOSE))(number);
}

int close_range(unsigned first, unsigned last, int flags)
{
    __typeof__(close_range) *close_some = real(CLOSE_RANGE);
    if (!close_some) {
        errno = ENOSYS;
        return -1;
    }
    for (int ours; (ours = hwc_next_descriptor(first)) >= 0 && (unsigned)ours <= last;
         first = (unsigned)ours + 1) {
        if ((unsigned)ours > first && close_some(first, (unsigned)ours - 1, flags) != 0)
            return -1;
        if ((unsigned)ours == last)
            return 0;
    }
    return close_some(first, last, flags);
}

void closefrom(int first)
{
    for (int ours; (ours = hwc_next_descriptor(first > 0 ? (unsigned)first : 0)) >= 0; first++)
        for (; first < ours; first++)
            close(first);
    __typeof__(closefrom) *close_rest = real(CLOSEFROM);
    if (close_rest)
        close_rest(first);
}

// The program has a right to any number. The counter that had it ends, with a diagnostic.
static void make_way(int number)
{
    if (unlikely(hwc_owns_descriptor(number)) && process_is_traced())
        hwc_give_up_descriptor(number);
}

EXPORTED int dup2(int from, int to)
{
    make_way(to);
    return ((__typeof__(dup2) *)real(DUP2))(from, to);
}

EXPORTED int dup3(int from, int to, int flags)
{
    make_way(to);
    return ((__typeof__(dup3) *)real(DUP3))(from, to, flags);
}
