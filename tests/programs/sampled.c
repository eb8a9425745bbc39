// sampled MODE: each mode keeps the processor busy for a known time in a way that sampling could
// upset, and fails if it does.
#undef NDEBUG
#include <assert.h>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds_run(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((noinline)) static void hot(void)
{
    for (volatile int i = 0; i < 200000; i++) { // the hot loop
    }
}

static void *heat(void *argument)
{
    while (seconds_run() < 0.3)
        hot();
    return argument;
}

static void threads(void)
{
    sigset_t all;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_create(&thread, NULL, heat, NULL);
    pthread_join(thread, NULL);
}

// These two are never restarted after a handler.
static void system_calls(void)
{
    // With slack, every sleep would end at a tick, and no tick would find the thread running.
    prctl(PR_SET_TIMERSLACK, 1);
    while (seconds_run() < 0.2) {
        for (volatile int i = 0; i < 50000; i++) {
        }
        assert(nanosleep(&(struct timespec){.tv_nsec = 1}, NULL) == 0);
        assert(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1}, NULL) == 0);
    }
}

static void *load_and_unload(void *argument)
{
    while (seconds_run() < 0.2) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        assert(library && dlclose(library) == 0);
    }
    return argument;
}

// The samples land in probes, in the loader and in malloc.
static void hazards(void)
{
    pthread_t loader;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_create(&loader, NULL, load_and_unload, NULL);
    for (int i = 0; i < 50000; i++) {
        pthread_mutex_lock(&mutex);
        void *volatile memory = malloc(2000);
        free(memory);
        pthread_mutex_unlock(&mutex);
    }
    pthread_join(loader, NULL);
    int status;
    if (!fork())
        execlp("true", "true", NULL);
    assert(wait(&status) > 0 && status == 0);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    while (seconds_run() < 0.05)
        hot();
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "threads") == 0)
        threads();
    else if (strcmp(mode, "system-calls") == 0)
        system_calls();
    else if (strcmp(mode, "hazards") == 0)
        hazards();
    else
        return 2;
    return 0;
}
