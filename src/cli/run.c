#include "cli/commands.h"
#include "cli/options.h"
#include "cli/run_child.h"
#include "cli/run_environment.h"
#include "cli/run_ranks.h"
#include "cli/summary.h"
#include "cli/traces.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/layout.h"
#include "common/settings.h"
#include "merge/merge.h"
#include "merge/run_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127, DYING_MS = 3000 };

static struct {
    bool is_rank;
    struct launch launch;
    const char *skips_merge; // NULL unless asked
    char *folder;            // as the user knows it
    char *name;
    char run_folder[PATH_MAX];
} session;

// Inside a launcher, every rank has the same complaint.
static void complain(const char *problem)
{
    if (!session.is_rank || session.launch.rank == 0)
        say("%s", problem);
}

// The launcher stops all ranks when the first gives up, so rank 0 gets a moment to speak.
static int refuse(int status)
{
    if (session.is_rank && session.launch.rank != 0)
        sleep(1);
    return status;
}

static char *help_of(const struct setting_row *row)
{
    if (*row->fallback)
        return format_text("%s [%s, default %s]", row->help, row->variable, row->fallback);
    return format_text("%s [%s]", row->help, row->variable);
}

// Each option sets its variable. Returns the command, or NULL.
static char **take_options(int count, char **arguments)
{
    struct option_row rows[SETTING_COUNT + 1];
    const char *values[SETTING_COUNT] = {0};
    struct usage usage = {
        .operands = "[OPTIONS] -- COMMAND [ARGUMENT...]",
        .description =
            "Traces COMMAND, which may be a launcher or a plain program, merges the trace, "
            "and exits as COMMAND did. It also works inside a launcher:\n\n"
            "  ranktrace run -e PAPI_TOT_CYC -- mpirun -n 4 ./app\n"
            "  srun ranktrace run -- ./app\n\n"
            "An option with a variable in brackets sets that variable.",
        .options = rows,
        .fewest_operands = 1,
        .most_operands = INT_MAX,
        .ends_at_first_operand = true};
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_row *row = &setting_table[setting];
        if (row->option)
            rows[usage.option_count++] = (struct option_row){row->option, row->letter, row->form,
                                                             help_of(row), &values[setting]};
    }
    rows[usage.option_count++] =
        (struct option_row){"no-merge", .help = format_text("Leave the merge for later."),
                            .value = &session.skips_merge};
    char **command = arguments + options_parse(&usage, count, arguments);
    for (size_t i = 0; i < usage.option_count; i++)
        free((char *)rows[i].help);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (values[setting])
            setenv(setting_table[setting].variable, values[setting], true);
    return command;
}

static char *text_of(const struct settings *settings, enum setting setting)
{
    return format_text("%.*s", SPAN_ARGUMENTS(settings->of[setting].text));
}

static char *fresh_name(void)
{
    char date[32];
    struct tm now;
    uint32_t random = 0;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    getentropy(&random, sizeof random);
    return format_text("%s-%08" PRIx32, date, random);
}

static void name_run(const struct settings *settings)
{
    if (settings->of[SETTING_RUN].text.length)
        session.name = text_of(settings, SETTING_RUN);
    else if (session.is_rank) // as the tracer names it, also in ranks without a wrapper
        session.name = format_text("%016" PRIx64, session.launch.job_key);
    else
        session.name = fresh_name();
    if (!session.is_rank)
        setenv(setting_table[SETTING_RUN].variable, session.name, true);
}

// The command may change its directory before it starts the ranks.
static bool make_absolute(const struct settings *settings, enum setting setting)
{
    char absolute[PATH_MAX], *path = text_of(settings, setting);
    // A library without a slash is one for the loader to find.
    bool is_path = setting == SETTING_PAPI_LIBRARY ? strchr(path, '/') != NULL : *path != '\0';
    bool made = !is_path || (path_make_absolute(absolute, path) &&
                             setenv(setting_table[setting].variable, absolute, true) == 0);
    if (!made)
        say("cannot use %s: %m", path);
    free(path);
    return made;
}

static bool make_run_folder(void)
{
    bool marks = !session.is_rank || session.launch.rank == 0;
    if (path_format(session.run_folder, "%s/" RUN_PREFIX "%s", session.folder, session.name) &&
        (marks ? run_mark_started(session.run_folder) : make_folders(session.run_folder)))
        return true;
    char problem[MESSAGE_MAX];
    snprintf(problem, sizeof problem, "cannot write to %s: %m", session.folder);
    complain(problem);
    return false;
}

static bool prepare(void)
{
    struct settings settings;
    if (settings_load(&settings, complain))
        return false;
    char *typed = text_of(&settings, SETTING_DIR);
    session.folder = merge_folder_name(typed);
    free(typed);
    name_run(&settings);
    return make_absolute(&settings, SETTING_DIR) && make_absolute(&settings, SETTING_JOURNAL_DIR) &&
           make_absolute(&settings, SETTING_PAPI_LIBRARY) && preload_tracer() && make_run_folder();
}

static void finish(void)
{
    if (session.skips_merge) {
        char *word = as_shell_word(session.folder);
        say("next: ranktrace merge %s", word);
        free(word);
        return;
    }
    keep_libdw_offline();
    merge_gather_journals(session.folder, session.name);
    char *anchor = merge_folder(
        &(struct merge_request){session.folder, session.name, .detail = MERGE_AFTER_RUN});
    if (anchor)
        report_print_summary(anchor, merge_is_newest(session.folder, anchor) ? session.folder
                                                                             : session.run_folder);
    else if (!getenv(setting_table[SETTING_JOURNAL_DIR].variable)) // or it may be on other hosts
        run_unmark_if_empty(session.run_folder);
    free(anchor);
}

static int cannot_start(const char *program)
{
    int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    say("cannot run %s: %m", program);
    if (!session.is_rank && *session.run_folder)
        run_unmark_if_empty(session.run_folder);
    return status;
}

static int run_as_rank(char **command)
{
    struct watcher watcher;
    if (!watcher_start(&watcher, session.run_folder, &session.launch, finish)) {
        say("cannot write to %s: %m", session.run_folder);
        return EXIT_FAILURE;
    }
    pid_t child = child_start(command);
    if (child < 0)
        return cannot_start(command[0]);
    watcher_follow(&watcher, child);
    int status = child_wait(child);
    watcher_wait(&watcher);
    return child_pass_on_end(status);
}

// A launcher that was killed, or has killed its ranks, may be gone a moment before they are.
static void let_ranks_die(void)
{
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + DYING_MS * UINT64_C(1000000);
    const char *local = getenv(setting_table[SETTING_JOURNAL_DIR].variable);
    char *journals = local && *local == '/'
                         ? format_text("%s/" RUN_PREFIX "%s", local, session.name)
                         : format_text("%s", session.run_folder);
    while (run_has_live_rank(journals) && clock_ns(CLOCK_MONOTONIC) < deadline)
        usleep(DYING_MS * 10);
    free(journals);
}

static int run_job(char **command)
{
    forward_settings();
    pid_t child = child_start(command);
    if (child < 0)
        return cannot_start(command[0]);
    int status = child_wait(child);
    child_release_signals();
    if (status != 0)
        let_ranks_die();
    finish();
    return child_pass_on_end(status);
}

static int run_as_agent(char **command)
{
    adopt_forwarded_settings();
    preload_tracer();
    // Open MPI looks for a program in the folders of its --path, in PATH, and in the working
    // directory, but tells an agent only the name.
    const char *first_folders = strchr(command[0], '/') ? NULL : getenv("OMPI_exec_path");
    struct span folders = span_of(first_folders ? first_folders : ""), folder;
    for (char path[PATH_MAX]; span_next_item(&folders, ":", &folder);)
        if (path_format(path, "%.*s/%s", SPAN_ARGUMENTS(folder), command[0]))
            execv(path, command);
    execvp(command[0], command);
    if (errno == ENOENT)
        execv(command[0], command);
    return cannot_start(command[0]);
}

static int run(int count, char **arguments)
{
    if (count > 2 && strcmp(arguments[1], AGENT_OPTION) == 0)
        return run_as_agent(arguments + 2);
    char **command = take_options(count, arguments);
    // A shell that a launcher started, as in an interactive allocation, may start a job of its own.
    session.is_rank = launcher_describe(&session.launch) && !launcher_is_named(basename(*command));
    if (!prepare())
        return refuse(EXIT_USAGE);
    return session.is_rank ? run_as_rank(command) : run_job(command);
}

const struct command run_command = {"run", "Trace a command, merge, and summarise", run};
