// Stands in for clock_gettime, under a lock, as libfaketime does.
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    if (pthread_mutex_lock(&mutex))
        abort();
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    pthread_mutex_unlock(&mutex);
    return result;
}
