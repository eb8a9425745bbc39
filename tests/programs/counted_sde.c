// Software-defined events with exact values: shared totals, a level, and a count for each thread.
#include <mpi.h>
#include <pthread.h>
#include <sde_lib.h>

static long long items;
static double residual = 0.5, distance;
static __thread long long own;

static long long read_own(void *unused)
{
    (void)unused;
    return own;
}

static void *work(void *amount)
{
    MPI_Initialized(&(int){0});
    own += *(int *)amount;
    MPI_Finalized(&(int){0});
    return NULL;
}

int main(void)
{
    papi_handle_t library = papi_sde_init("Solver");
    papi_sde_register_counter(library, "items", PAPI_SDE_DELTA, PAPI_SDE_long_long, &items);
    papi_sde_register_counter(library, "distance", PAPI_SDE_DELTA, PAPI_SDE_double, &distance);
    papi_sde_register_counter(library, "residual", PAPI_SDE_INSTANT, PAPI_SDE_double, &residual);
    papi_sde_register_counter_cb(library, "own", PAPI_SDE_DELTA, PAPI_SDE_long_long, read_own,
                                 NULL);
    MPI_Initialized(&(int){0});
    items += 9007199254740993;
    distance += 1.25;
    residual = -0.125;
    pthread_t thread;
    pthread_create(&thread, NULL, work, &(int){7});
    pthread_join(thread, NULL);
    own += 3;
    MPI_Finalized(&(int){0});
    papi_sde_shutdown(library);
    return 0;
}
