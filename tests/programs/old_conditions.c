// Uses the condition variables of glibc before 2.3.2, as an old binary does.
#include <pthread.h>

__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5\n"
        ".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5\n"
        ".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int is_done;
// The old functions keep one pointer in the variable. The new ones would write beyond it.
static union {
    pthread_cond_t condition;
    long words[sizeof(pthread_cond_t) / sizeof(long)];
} old;

static void *finish(void *argument)
{
    pthread_mutex_lock(&mutex);
    is_done = 1;
    pthread_cond_signal(&old.condition);
    pthread_mutex_unlock(&mutex);
    return argument;
}

int main(void)
{
    pthread_t thread;
    pthread_cond_init(&old.condition, NULL);
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, finish, NULL);
    while (!is_done)
        pthread_cond_wait(&old.condition, &mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
    return old.words[1] != 0;
}
