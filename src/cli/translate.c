// What a rank runs as it exits.
#include "translate/translate.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int run(int count, char **arguments)
{
    static const struct usage usage = {.operands = "JOURNAL RUN_FOLDER",
                                       .description = "Turns one journal into an OTF2 archive.",
                                       .fewest_operands = 2,
                                       .most_operands = 2};
    char **operands = arguments + options_parse(&usage, count, arguments);
    char problem[MESSAGE_MAX], message[2 * MESSAGE_MAX];
    if (translate_journal(operands[0], operands[1], problem) != TRANSLATION_FAILED)
        return EXIT_SUCCESS;
    // OTF2's words name this rank's files, and would make every rank's message differ.
    problem[strcspn(problem, "(")] = '\0';
    snprintf(message, sizeof message,
             "cannot translate the journals (%.*s); they are kept for 'ranktrace merge'",
             SPAN_ARGUMENTS(span_trim(span_of(problem))));
    say_once(operands[1], message);
    return EXIT_FAILURE;
}

const struct command translate_command = {.name = "translate", .run = run};
