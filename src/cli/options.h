// A subcommand's options, declared once for parsing and for --help.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct option_row {
    const char *name; // without dashes
    char letter;      // the short form, or 0
    const char *form; // stands for its value; NULL if it takes none
    const char *help;
    const char **value; // receives the value, or "" if it takes none
};

struct usage {
    const char *operands; // such as "[OPTIONS] TRACE"
    const char *description;
    const struct option_row *options;
    size_t option_count;
    int fewest_operands, most_operands;
    bool ends_at_first_operand; // what follows is another program's command line
};

// Returns where the operands start in ARGUMENTS. Exits after --help, and on a mistake.
int options_parse(const struct usage *usage, int count, char **arguments);
