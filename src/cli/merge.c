#include "cli/commands.h"

const struct command merge_command = {.name = "(merge)"};
