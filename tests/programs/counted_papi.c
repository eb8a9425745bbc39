// A program that uses PAPI itself, and shuts it down.
#include "known_work.h"

#include <mpi.h>
#include <papi.h>

int main(void)
{
    int set = PAPI_NULL;
    long long faults = 0;
    expect(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT, "PAPI_library_init");
    expect(PAPI_create_eventset(&set) == PAPI_OK, "PAPI_create_eventset");
    expect(PAPI_add_named_event(set, "perf::PAGE-FAULTS") == PAPI_OK, "PAPI_add_named_event");
    touch_pages(1);
    MPI_Initialized(&(int){0});
    MPI_Finalized(&(int){0});
    expect(PAPI_start(set) == PAPI_OK, "PAPI_start");
    MPI_Initialized(&(int){0});
    touch_pages(300);
    MPI_Finalized(&(int){0});
    expect(PAPI_stop(set, &faults) == PAPI_OK, "PAPI_stop");
    PAPI_shutdown();
    MPI_Initialized(&(int){0});
    touch_pages(200);
    MPI_Finalized(&(int){0});
    printf("%lld\n", faults);
    return 0;
}
