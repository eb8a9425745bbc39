// instrumented MODE: for -finstrument-functions. Each mode leaves its functions in another way.
#include <pthread.h>
#include <ranktrace.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf back;

static void leaf(void)
{
}

static void descend(int levels) // the recursive function
{
    if (levels)
        descend(levels - 1);
    leaf();
}

static void plain(void)
{
    descend(1);
}

static void jump(void)
{
    siglongjmp(back, 1);
}

static void middle(void)
{
    ranktrace_region_begin("abandoned");
    jump();
}

// By its stack pointer alone, this would seem to be called by the functions that were left.
__attribute__((noinline)) static void roomy(void)
{
    volatile char room[4096];
    room[0] = 0;
}

static void jumps(void)
{
    if (!sigsetjmp(back, 1))
        middle();
    roomy();
}

static void on_alarm(int number)
{
    (void)number;
    jump();
}

static void interrupted_wait(void)
{
    static char stack[1 << 16];
    sem_t never;
    sem_init(&never, 0, 0);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK}, NULL);
    if (!sigsetjmp(back, 1)) {
        ualarm(200000, 0);
        sem_wait(&never);
    }
    roomy();
}

// Most of these signals arrive within a probe.
static void interrupted_probes(void)
{
    signal(SIGALRM, on_alarm);
    for (volatile int i = 0; i < 100; i++) {
        if (!sigsetjmp(back, 1))
            for (ualarm(50, 0);;)
                leaf();
        roomy();
    }
}

static void quit(void)
{
    pthread_exit(NULL);
}

static void *quitter(void *argument)
{
    quit();
    return argument;
}

static void exits(void)
{
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, quitter, NULL);
        pthread_join(thread, NULL);
    }
}

static void start_timer(void)
{
    ranktrace_region_begin("timed");
}

static void stop_timer(void)
{
    ranktrace_region_end("timed");
}

static void crossing(void)
{
    start_timer();
    leaf();
    stop_timer();
}

static void recurse(int level)
{
    if (level == 0)
        ranktrace_pause();
    if (level == 2)
        ranktrace_resume();
    else
        recurse(level + 1);
    leaf();
}

static void pauses(void)
{
    recurse(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"plain", plain},
                 {"jumps", jumps},
                 {"interrupted-wait", interrupted_wait},
                 {"interrupted-probes", interrupted_probes},
                 {"exits", exits},
                 {"crossing", crossing},
                 {"pauses", pauses}};
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    return 2;
}
