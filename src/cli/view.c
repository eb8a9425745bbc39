#include "cli/commands.h"

const struct command view_command = {.name = "(view)"};
