#include "cli/run_environment.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/settings.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libranktrace.so"
// Open MPI takes every variable that starts like this to the other hosts.
#define FORWARDED_PREFIX "OMPI_"

static void prepend(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *list = format_text("%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "");
    setenv(variable, list, true);
    free(list);
}

// Another copy of the tracer would record every call again, so it is taken out.
static char *other_preloads(void)
{
    struct span list = span_of(getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : ""), item;
    char *kept = allocate(list.length + 1, 1), *end = kept;
    while (span_next_item(&list, ": ", &item)) {
        char *path = format_text("%.*s", SPAN_ARGUMENTS(item));
        if (strcmp(basename(path), LIBRARY) != 0)
            end += sprintf(end, "%s%.*s", end == kept ? "" : ":", SPAN_ARGUMENTS(item));
        free(path);
    }
    return kept;
}

bool preload_tracer(void)
{
    char library[PATH_MAX];
    if (!find_installed(library, "lib", LIBDIR, LIBRARY)) {
        say("cannot find %s: %m", library);
        return false;
    }
    if (strchr(library, ':')) {
        say("cannot preload %s: the loader takes no path with a colon", library);
        return false;
    }
    // The loader splits LD_PRELOAD at spaces, but not its search path.
    bool has_space = strchr(library, ' ');
    // After the user's own, because a sanitizer's library insists on being first.
    char *others = other_preloads();
    char *list = format_text("%s%s%s", others, *others ? ":" : "", has_space ? LIBRARY : library);
    setenv("LD_PRELOAD", list, true);
    free(list);
    free(others);
    if (has_space)
        prepend("LD_LIBRARY_PATH", dirname(library));
    return true;
}

// The -x option cannot serve here: it does not reach an mpirun inside a script, the user's own
// -x LD_PRELOAD would replace ours, and Open MPI refuses it beside mca_base_env_list.
static void name_agent(const char *variable, const char *own_path)
{
    const char *other = getenv(variable);
    if (other && strstr(other, " run " AGENT_OPTION))
        return;
    char *agent =
        format_text("%s%s%s run " AGENT_OPTION, other ? other : "", other ? " " : "", own_path);
    setenv(variable, agent, true);
    free(agent);
}

// After `sbatch --export=NONE` or a list, srun passes on only what this variable names.
static void add_to_slurm_exports(const char *variable)
{
    const char *exports = getenv("SLURM_EXPORT_ENV");
    if (!exports || !*exports || span_is((struct span){exports, strcspn(exports, ",")}, "ALL"))
        return;
    bool is_empty = span_is(span_of(exports), "NONE") || span_is(span_of(exports), "NIL");
    char *list = format_text("%s%s%s", is_empty ? "" : exports, is_empty ? "" : ",", variable);
    setenv("SLURM_EXPORT_ENV", list, true);
    free(list);
}

void forward_settings(void)
{
    char name[PATH_MAX], own_path[PATH_MAX];
    add_to_slurm_exports("LD_PRELOAD");
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *variable = setting_table[setting].variable, *value = getenv(variable);
        path_format(name, FORWARDED_PREFIX "%s", variable);
        unsetenv(name);
        if (value) {
            setenv(name, value, true);
            add_to_slurm_exports(variable);
        }
    }
    // Open MPI splits the agent at spaces, and passes it through a shell.
    if (realpath("/proc/self/exe", own_path) && !strpbrk(own_path, " \t\n\"$`\\")) {
        name_agent("OMPI_MCA_orte_fork_agent", own_path);
        name_agent("PRTE_MCA_odls_base_exec_agent", own_path);
    }
}

void adopt_forwarded_settings(void)
{
    char name[PATH_MAX];
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *variable = setting_table[setting].variable;
        const char *value =
            path_format(name, FORWARDED_PREFIX "%s", variable) ? getenv(name) : NULL;
        if (value)
            setenv(variable, value, false);
    }
}
