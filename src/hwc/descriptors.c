#include "hwc/descriptors.h"

#include "hwc/hwc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's own default limit. Only the pages of the table that are used take memory.
enum { NUMBERS = 1 << 20, SELECT_NUMBERS = 1024 };

static _Atomic uint32_t id_of[NUMBERS]; // 0 unless the number is ours
static atomic_int end_of_ours;

// libc's close is a cancellation point, and the tracer wraps it.
static void close_directly(int number)
{
    syscall(SYS_close, number);
}

static uint32_t ask_id(int number)
{
    int saved_errno = errno;
    uint64_t id = 0;
    bool is_event = ioctl(number, PERF_EVENT_IOC_ID, &id) == 0;
    errno = saved_errno;
    return is_event ? (uint32_t)id | 1u << 31 : 0;
}

// However many threads count, the program keeps the numbers below this.
static int lowest_number(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur / 4 < SELECT_NUMBERS ? (int)(limit.rlim_cur / 4) : SELECT_NUMBERS;
}

bool descriptor_open(struct descriptor *descriptor, const struct perf_event_attr *attributes,
                     pid_t task, int cpu, int leader)
{
    int low = (int)syscall(SYS_perf_event_open, attributes, task, cpu, leader,
                           (unsigned long)PERF_FLAG_FD_CLOEXEC);
    if (low < 0)
        return false;
    int number = fcntl(low, F_DUPFD_CLOEXEC, lowest_number());
    close_directly(low);
    if (number >= NUMBERS)
        close_directly(number);
    if (number < 0 || number >= NUMBERS) {
        errno = EMFILE;
        return false;
    }
    *descriptor = (struct descriptor){number, ask_id(number)};
    id_of[number] = descriptor->id;
    for (int end = end_of_ours;
         end <= number && !atomic_compare_exchange_weak(&end_of_ours, &end, number + 1);)
        continue;
    return true;
}

bool descriptor_is_kept(struct descriptor descriptor)
{
    return atomic_load_explicit(&id_of[descriptor.number], memory_order_relaxed) == descriptor.id;
}

bool descriptor_check(struct descriptor descriptor)
{
    if (descriptor_is_kept(descriptor) && ask_id(descriptor.number) != descriptor.id)
        atomic_compare_exchange_strong(&id_of[descriptor.number], &(uint32_t){descriptor.id}, 0);
    return descriptor_is_kept(descriptor);
}

void descriptor_close(struct descriptor descriptor)
{
    if (!descriptor_check(descriptor))
        return;
    id_of[descriptor.number] = 0;
    close_directly(descriptor.number);
}

void descriptors_close_all(void)
{
    for (int number = 0; number < end_of_ours; number++)
        if (id_of[number])
            descriptor_close((struct descriptor){number, id_of[number]});
}

// These two change nothing, because the child of a vfork may call them.
bool hwc_owns_descriptor(int number)
{
    return number >= 0 && number < end_of_ours && id_of[number] && ask_id(number) == id_of[number];
}

int hwc_next_descriptor(unsigned first)
{
    for (unsigned number = first; number < (unsigned)end_of_ours; number++)
        if (hwc_owns_descriptor((int)number))
            return (int)number;
    return -1;
}

void hwc_give_up_descriptor(int number)
{
    if (number >= 0 && number < end_of_ours)
        id_of[number] = 0;
}
