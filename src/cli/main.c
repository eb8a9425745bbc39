#include "archive/archive.h"
#include "cli/commands.h"
#include "common/array.h"
#include "common/message.h"
#include "hwc/hwc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &run_command,    &merge_command, &report_command,   &view_command,
    &export_command, &check_command, &counters_command, &translate_command};

static int print_help(void)
{
    puts("Usage: ranktrace COMMAND [OPTIONS]\n\n"
         "Traces MPI and threaded programs, with counters, and shows where the time went.\n\n"
         "Commands:");
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        if (commands[i]->summary)
            printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    puts("\nOptions:\n  -h, --help\n        Show this help. Each command has its own.\n"
         "  --version\n        Show the version, and the MPI, PAPI and OTF2 it was built for.");
    return EXIT_SUCCESS;
}

static int print_version(void)
{
    printf(PACKAGE_STRING "\nMPI: " BUILT_FOR_MPI "\nPAPI: %s\nOTF2: " OTF2_VERSION "\n",
           hwc_built_for());
    return EXIT_SUCCESS;
}

static int dispatch(int count, char **arguments)
{
    if (count < 1) {
        say("name a command; 'ranktrace --help' lists them");
        return EXIT_USAGE;
    }
    const char *name = arguments[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        return print_help();
    if (strcmp(name, "--version") == 0)
        return print_version();
    if (strcmp(name, run_command.name) != 0) // which waits until its command has the environment
        keep_libdw_offline();
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i]->run(count, arguments);
    say("there is no command '%s'; 'ranktrace --help' lists them", name);
    return EXIT_USAGE;
}

int main(int count, char **arguments)
{
    archive_capture_errors();
    int status = dispatch(count - 1, arguments + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("cannot write to standard output: %m");
        return EXIT_FAILURE;
    }
    return status;
}
