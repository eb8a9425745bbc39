// Which run a process belongs to, and where that run's files go.
#pragma once

#include <limits.h>
#include <stdbool.h>

// Loads the settings and fills in tracer.launch and tracer.run_folder. On failure errno says why.
bool run_join(char journal_folder[PATH_MAX]);
// Tells the processes that this one starts, through the environment, unless they can tell already.
void run_pass_on(void);
