#include "cli/commands.h"

const struct command translate_command = {.name = "(translate)"};
