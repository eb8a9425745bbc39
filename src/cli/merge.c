#include "merge/merge.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "common/files.h"
#include "common/layout.h"
#include "common/memory.h"
#include "common/settings.h"
#include "merge/team.h"

#include <stdlib.h>
#include <unistd.h>

static bool gather(const char *folder, char **sources, bool is_launched)
{
    // Under a launcher, a folder need not be on every host.
    for (char **source = sources; *source && !is_launched; source++) {
        if (access(*source, R_OK) != 0) {
            say("cannot open %s: %m", *source);
            return false;
        }
    }
    for (char **source = sources; *source; source++)
        if (!merge_gather(folder, *source, NULL) && !is_launched)
            say("%s holds no run to gather; name the folder that holds " RUN_PREFIX "ID", *source);
    merge_gather_journals(folder, NULL);
    return true;
}

static int merge(const char *folder)
{
    char *anchor = merge_folder(&(struct merge_request){folder, .detail = MERGE_FULL});
    if (!anchor)
        return EXIT_FAILURE;
    if (merge_is_newest(folder, anchor))
        say("the trace is %s/" MERGED_ARCHIVE ".otf2", folder);
    else
        say("the trace is %s", anchor);
    free(anchor);
    return EXIT_SUCCESS;
}

static int merge_in_team(const char *folder, char **sources)
{
    struct launch launch;
    bool is_launched = launcher_describe(&launch) && launch.size > 1;
    if (is_launched && !((!*sources || make_folders(folder)) && team_join(folder, &launch))) {
        if (launch.rank == 0)
            say("cannot merge %s: %m", folder);
        return EXIT_FAILURE;
    }
    if (!gather(folder, sources, is_launched))
        return EXIT_FAILURE;
    enum team_role role = team_assemble();
    int status = role == TEAM_LEADER ? merge(folder) : role == TEAM_ABANDONED;
    team_dismiss();
    return status;
}

static int run(int count, char **arguments)
{
    static const struct usage usage = {
        .operands = "[DIR [OTHER_DIR...]]",
        .description =
            "Combines the processes of each run in DIR, and makes DIR/traces.otf2 the newest run. "
            "It recovers processes that died, takes a snapshot of those that still run, and is "
            "safe to interrupt and to repeat.\n\n"
            "DIR is RANKTRACE_DIR unless given. What each OTHER_DIR holds, such as a host's local "
            "output, is first linked or copied into DIR. Under mpirun or srun, the ranks share "
            "out the work.",
        .most_operands = INT_MAX};
    char **operands = arguments + options_parse(&usage, count, arguments);
    struct settings settings;
    settings_load(&settings, NULL);
    char *folder = *operands ? merge_folder_name(*operands)
                             : format_text("%.*s", SPAN_ARGUMENTS(settings.of[SETTING_DIR].text));
    int status = merge_in_team(folder, *operands ? operands + 1 : operands);
    free(folder);
    return status;
}

const struct command merge_command = {"merge", "Combine the processes of a run into one trace",
                                      run};
