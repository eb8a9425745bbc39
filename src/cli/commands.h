// The subcommands, one file each.
#pragma once

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

struct command {
    const char *name;
    const char *summary; // one line of `ranktrace --help`; NULL if only we call it
    // ARGUMENTS[0] is the subcommand's name. Returns the exit status.
    int (*run)(int count, char **arguments);
};

extern const struct command run_command, merge_command, check_command, counters_command,
    report_command, view_command, export_command, translate_command;

// libdw would send the build ids of the user's programs to these servers, and wait for them.
static inline void keep_libdw_offline(void)
{
    unsetenv("DEBUGINFOD_URLS");
}
