#include "common/launcher.h"

#include "common/array.h"
#include "common/files.h"
#include "common/hash.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ANCESTORS_MAX = 16 };

// The variables of each launcher. The innermost come first: mpirun may run within a Slurm step.
static const struct {
    const char *rank, *size, *job, *world;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_MCA_orte_hnp_uri", "PMIX_NAMESPACE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", "PMIX_NAMESPACE"},
    {"PMI_RANK", "PMI_SIZE", "I_MPI_HYDRA_UUID", "I_MPI_HYDRA_UUID"},
    {"PALS_RANKID", "PMI_SIZE", "PALS_APID", "PALS_APID"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", "FLUX_JOB_ID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
    {"PMIX_RANK", "PMI_SIZE", "PMIX_NAMESPACE", "PMIX_NAMESPACE"},
};

static bool read_place(struct launch *launch, const char *rank_variable, const char *size_variable)
{
    const char *rank = getenv(rank_variable), *size = getenv(size_variable);
    if (!rank)
        return false;
    launch->rank = (int32_t)strtol(rank, NULL, 10);
    launch->size = size ? (uint32_t)strtoul(size, NULL, 10) : 0;
    return launch->rank >= 0;
}

static pid_t parent_of(pid_t process)
{
    char path[PATH_MAX], status[256];
    path_format(path, "/proc/%d/stat", process);
    read_small_file(path, status, sizeof status);
    const char *name_end = strrchr(status, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

// MPICH's launcher names the job nowhere but in the arguments of its helper on each host.
static bool describe_hydra(struct launch *launch)
{
    if (!read_place(launch, "PMI_RANK", "PMI_SIZE") && !read_place(launch, "PMI_ID", "PMI_SIZE") &&
        !(getenv("HYDI_CONTROL_FD") && read_place(launch, "PMIX_RANK", "PMI_SIZE")))
        return false;
    pid_t process = getppid();
    for (int depth = 0; depth < ANCESTORS_MAX && process > 1; depth++) {
        char path[PATH_MAX], words[2048];
        path_format(path, "/proc/%d/cmdline", process);
        ssize_t length = read_small_file(path, words, sizeof words);
        const char *port = NULL, *group = "", *previous = "";
        for (const char *word = words; word < words + length; word += strlen(word) + 1) {
            if (strcmp(previous, "--control-port") == 0)
                port = word;
            if (strcmp(previous, "--pgid") == 0)
                group = word;
            previous = word;
        }
        if (port) {
            launch->job_key = hash_text(port);
            launch->world_key = hash_add(launch->job_key, hash_text(group));
            return true;
        }
        process = parent_of(process);
    }
    return false;
}

bool launcher_describe(struct launch *launch)
{
    if (!getenv("OMPI_COMM_WORLD_RANK") && describe_hydra(launch))
        return true;
    for (size_t i = 0; i < LENGTH_OF(launchers); i++) {
        const char *job = getenv(launchers[i].job), *world = getenv(launchers[i].world);
        if (!job || !world || !read_place(launch, launchers[i].rank, launchers[i].size))
            continue;
        // Open MPI 5 numbers the worlds of a job after an '@'.
        launch->job_key = hash_bytes(0, job, strcspn(job, "@"));
        launch->world_key = hash_add(launch->job_key, hash_text(world));
        if (strcmp(launchers[i].rank, "SLURM_PROCID") != 0)
            return true;
        // Each step is a launch of its own, but a step of one task may well be a login shell.
        launch->job_key = launch->world_key;
        return launch->size > 1;
    }
    return false;
}

bool launcher_is_named(const char *program)
{
    static const char *const patterns[] = {"mpirun",  "mpirun.*",      "mpiexec", "mpiexec.*",
                                           "orterun", "orted",         "prterun", "prte",
                                           "prted",   "prun",          "srun",    "aprun",
                                           "jsrun",   "hydra_*_proxy", "ssh",     "ranktrace"};
    for (size_t i = 0; i < LENGTH_OF(patterns); i++)
        if (fnmatch(patterns[i], program, 0) == 0)
            return true;
    return false;
}
