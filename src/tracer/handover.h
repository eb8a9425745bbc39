// A rank's last act: it has its journal translated.
#pragma once

// Runs `ranktrace translate` and waits for it. In a process of its own, translation cannot meet
// the program's malloc, libraries or threads, or change its exit status.
void handover_to_translator(void);
