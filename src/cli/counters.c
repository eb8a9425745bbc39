#include "cli/commands.h"

const struct command counters_command = {.name = "(counters)"};
