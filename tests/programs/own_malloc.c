// A malloc that takes a lock, as most do, and stops the program if it is entered twice.
#include <pthread.h>
#include <stdlib.h>

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
void __libc_free(void *memory);

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void take(void)
{
    if (pthread_mutex_lock(&lock) != 0)
        abort();
}

static void *give(void *memory)
{
    pthread_mutex_unlock(&lock);
    return memory;
}

void *malloc(size_t bytes)
{
    take();
    return give(__libc_malloc(bytes));
}

void *calloc(size_t count, size_t bytes)
{
    take();
    return give(__libc_calloc(count, bytes));
}

void *realloc(void *memory, size_t bytes)
{
    take();
    return give(__libc_realloc(memory, bytes));
}

void free(void *memory)
{
    take();
    __libc_free(memory);
    give(NULL);
}
