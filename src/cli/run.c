#include "cli/commands.h"

const struct command run_command = {.name = "(run)"};
