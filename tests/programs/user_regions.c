// user_regions MODE: the region API, used well and badly.
#include <pthread.h>
#include <ranktrace.h>
#include <stdio.h>
#include <string.h>

static void visit(const char *name)
{
    ranktrace_region_begin(name); // the visit
    ranktrace_region_end(name);
}

static void nest(void)
{
    char name[16];
    ranktrace_region_begin("outer");
    for (int i = 0; i < 2; i++) {
        snprintf(name, sizeof name, "step %d", i);
        visit(name);
        ranktrace_metric("residual", 0.5 / (i + 1));
    }
    ranktrace_region_end("outer");
}

// The second set of counters is first met after all these metrics.
static void metrics(void)
{
    for (int i = 0; i < 5000; i++) {
        char name[16];
        snprintf(name, sizeof name, "level %d", i);
        ranktrace_metric(name, i);
    }
    ranktrace_trace_counter_set(1);
    visit("late");
}

static void misuse(void)
{
    static char long_name[100000];
    ranktrace_region_end("never begun");
    visit(NULL);
    ranktrace_metric(NULL, 0);
    ranktrace_region_begin("outer");
    ranktrace_region_begin("inner");
    ranktrace_region_end("outer");
    ranktrace_region_end("inner");
    visit(memset(long_name, 'x', sizeof long_name - 1));
    ranktrace_region_begin("never ended");
}

static void *visit_many(void *argument)
{
    for (int i = 0; i < 2000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        visit(name);
    }
    return argument;
}

static void on_threads(int count, void *(*function)(void *))
{
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, function, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void pauses(void)
{
    pthread_mutex_t before = PTHREAD_MUTEX_INITIALIZER, during = PTHREAD_MUTEX_INITIALIZER;
    ranktrace_region_begin("across");
    pthread_mutex_lock(&before);
    ranktrace_pause();
    pthread_mutex_unlock(&before);
    pthread_mutex_lock(&during);
    on_threads(1, visit_many);
    ranktrace_metric("unseen", 1);
    ranktrace_region_begin("across");
    ranktrace_resume();
    visit("first");
    ranktrace_region_end("across");
    pthread_mutex_unlock(&during);
    visit("second");
    ranktrace_region_end("across");
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "nest") == 0)
        nest();
    else if (strcmp(mode, "metrics") == 0)
        metrics();
    else if (strcmp(mode, "misuse") == 0)
        misuse();
    else if (strcmp(mode, "threads") == 0)
        on_threads(4, visit_many);
    else if (strcmp(mode, "pauses") == 0)
        pauses();
    else
        return 2;
    return 0;
}
