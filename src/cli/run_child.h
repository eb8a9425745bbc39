// The command that `ranktrace run` traces, as a child that gets the signals meant for it.
#pragma once

#include <sys/types.h>

// Returns its id, or -1 with the cause in errno. Signals are held from now until child_wait ends.
pid_t child_start(char **command);
// Returns its wait status.
int child_wait(pid_t child);
// Lets signals end this process again, dropping those that came for the child.
void child_release_signals(void);
// Ends this process as that status says the child ended.
int child_pass_on_end(int status);
