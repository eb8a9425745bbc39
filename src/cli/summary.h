// The lines that end `ranktrace run`.
#pragma once

// Says what the trace at ANCHOR holds, and then the command to type next, which names FOLDER. A
// large trace is not read: it gets its size and that command at once.
void report_print_summary(const char *anchor, const char *folder);
