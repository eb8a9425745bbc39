// A program with a malloc of its own, which takes a lock and must never be entered twice. Built
// with -DEARLY it is a library whose constructor runs a thread before the tracer's has run.
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

void run_threads(void);

#ifdef EARLY
static int allocate(void *argument)
{
    void *volatile memory = malloc(100);
    free(memory);
    return argument != NULL;
}

static void *early_thread(void *argument)
{
    allocate(argument);
    return argument;
}

__attribute__((constructor)) void run_threads(void)
{
    pthread_t thread;
    thrd_t unseen;
    pthread_create(&thread, NULL, early_thread, NULL);
    pthread_join(thread, NULL);
    thrd_create(&unseen, allocate, NULL);
    thrd_join(unseen, NULL);
}
#else
void *__libc_malloc(size_t size), *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static pthread_mutex_t heap = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

void *realloc(void *memory, size_t size)
{
    if (pthread_mutex_lock(&heap))
        abort();
    memory = memory ? __libc_realloc(memory, size) : __libc_malloc(size);
    if (pthread_mutex_unlock(&heap))
        abort();
    return memory;
}

void *malloc(size_t size)
{
    void *volatile none = NULL;
    return realloc(none, size);
}

void *calloc(size_t count, size_t size)
{
    void *volatile none = NULL, *memory = realloc(none, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void free(void *memory)
{
    if (pthread_mutex_lock(&heap))
        abort();
    __libc_free(memory);
    pthread_mutex_unlock(&heap);
}

int main(void)
{
    setlocale(LC_ALL, "C.UTF-8");
    run_threads();
    return 0;
}
#endif
