// How the tracer and its settings reach every process that `ranktrace run` starts, on any host.
#pragma once

#include <stdbool.h>

// Open MPI starts each rank as `ranktrace run --as-agent PROGRAM...`.
#define AGENT_OPTION "--as-agent"

// Adds the tracer to LD_PRELOAD, or says why it cannot.
bool preload_tracer(void);
// Prepares the launchers that do not pass on the whole environment by themselves.
void forward_settings(void);
// The agent's half of that. A variable that the user gave the launcher stays as it is.
void adopt_forwarded_settings(void);
