#include "cli/options.h"

#include "cli/commands.h"
#include "common/memory.h"
#include "common/message.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 80, HELP_INDENT = 8, FIRST_LONG_ONLY = 256 };

static void print_wrapped(int indent, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n"), room = (size_t)(LINE_WIDTH - indent);
        const char *space = length > room ? memrchr(text, ' ', room) : NULL;
        if (space)
            length = (size_t)(space - text);
        printf("%*s%.*s\n", length ? indent : 0, "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static _Noreturn void print_help(const struct usage *usage, const char *command)
{
    printf("Usage: ranktrace %s %s\n\n", command, usage->operands);
    print_wrapped(0, usage->description);
    puts("\nOptions:");
    for (size_t i = 0; i < usage->option_count; i++) {
        const struct option_row *row = &usage->options[i];
        if (row->letter)
            printf("  -%c,", row->letter);
        printf(" %s--%s%s%s\n", row->letter ? "" : " ", row->name, row->form ? "=" : "",
               row->form ? row->form : "");
        print_wrapped(HELP_INDENT, row->help);
    }
    puts("  -h, --help");
    print_wrapped(HELP_INDENT, "Show this help.");
    exit(EXIT_SUCCESS);
}

static int code_of(const struct usage *usage, size_t index)
{
    char letter = usage->options[index].letter;
    return letter ? letter : FIRST_LONG_ONLY + (int)index;
}

// Returns NULL if no option has the code.
static const struct option_row *row_of(const struct usage *usage, int code)
{
    for (size_t i = 0; i < usage->option_count; i++)
        if (code == code_of(usage, i))
            return &usage->options[i];
    return NULL;
}

int options_parse(const struct usage *usage, int count, char **arguments)
{
    struct option *names = allocate(usage->option_count + 2, sizeof *names);
    char *letters = allocate(2 * usage->option_count + 4, 1);
    char *end = stpcpy(letters, usage->ends_at_first_operand ? "+:h" : ":h");
    for (size_t i = 0; i < usage->option_count; i++) {
        const struct option_row *row = &usage->options[i];
        names[i] = (struct option){row->name, row->form != NULL, NULL, code_of(usage, i)};
        if (row->letter)
            *end++ = row->letter;
        if (row->letter && row->form)
            *end++ = ':';
    }
    names[usage->option_count] = (struct option){"help", no_argument, NULL, 'h'};

    int code;
    const struct option_row *given;
    while ((given = row_of(usage, code = getopt_long(count, arguments, letters, names, NULL))))
        *given->value = given->form ? optarg : "";
    free(names);
    free(letters);

    const char *command = arguments[0];
    if (code == 'h')
        print_help(usage, command);
    if (code == ':')
        say("%s needs a value", arguments[optind - 1]);
    else if (code == '?' && optopt && optopt != 'h' && !row_of(usage, optopt))
        say("%s has no option -%c; see 'ranktrace %s --help'", command, optopt, command);
    else if (code == '?')
        say("%s has no option %s; see 'ranktrace %s --help'", command, arguments[optind - 1],
            command);
    else if (count - optind < usage->fewest_operands || count - optind > usage->most_operands)
        say("usage: ranktrace %s %s", command, usage->operands);
    else
        return optind;
    exit(EXIT_USAGE);
}
