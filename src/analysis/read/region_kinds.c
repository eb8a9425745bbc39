// What a region is to the analyses.
#include "analysis/read/read.h"

#include <string.h>

static bool starts_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

// By the whole name, because programs have functions such as sem_solve.
static bool is_semaphore_call(const char *name)
{
    static const char *const calls[] = {
        "sem_wait", "sem_trywait", "sem_timedwait", "sem_clockwait", "sem_post",  "sem_getvalue",
        "sem_init", "sem_destroy", "sem_open",      "sem_close",     "sem_unlink"};
    for (size_t i = 0; i < LENGTH_OF(calls); i++)
        if (strcmp(name, calls[i]) == 0)
            return true;
    return false;
}

// Names count too, because some tracers give every region the same paradigm and role.
enum region_kind region_kind(const char *name, OTF2_Paradigm paradigm, OTF2_RegionRole role)
{
    static const char *const threading[] = {"pthread_", "omp_set_", "omp_unset_"};
    if (paradigm == OTF2_PARADIGM_MPI || starts_with(name, "MPI_"))
        return REGION_MPI;
    if (is_semaphore_call(name))
        return REGION_THREADING;
    for (size_t i = 0; i < LENGTH_OF(threading); i++)
        if (starts_with(name, threading[i]))
            return REGION_THREADING;
    bool waits = role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
                 role == OTF2_REGION_ROLE_CRITICAL || role == OTF2_REGION_ROLE_TASK_WAIT ||
                 role == OTF2_REGION_ROLE_THREAD_WAIT || role == OTF2_REGION_ROLE_THREAD_CREATE ||
                 role == OTF2_REGION_ROLE_WRAPPER;
    return waits && (paradigm == OTF2_PARADIGM_OPENMP || paradigm == OTF2_PARADIGM_PTHREAD)
               ? REGION_THREADING
               : REGION_USER;
}

enum region_role region_role(const char *name, OTF2_Paradigm paradigm, OTF2_RegionRole role)
{
    if (strcmp(name, "MPI_Init") == 0 || strcmp(name, "MPI_Init_thread") == 0)
        return ROLE_MPI_INIT;
    if (strcmp(name, "MPI_Finalize") == 0)
        return ROLE_MPI_FINALIZE;
    if (starts_with(name, "MPI_Wti") || strcmp(name, "MPI_Comm_rank") == 0 ||
        strcmp(name, "MPI_Comm_size") == 0)
        return ROLE_QUERY;
    if (strcmp(name, "MPI_Probe") == 0 || strcmp(name, "MPI_Mprobe") == 0)
        return ROLE_PROBE;
    if (strstr(name, "rdlock") || is_semaphore_call(name))
        return ROLE_SHARED_LOCK;
    bool barrier = role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER;
    return barrier && paradigm == OTF2_PARADIGM_OPENMP ? ROLE_TEAM_BARRIER : ROLE_PLAIN;
}
