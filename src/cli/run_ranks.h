// `ranktrace run` inside a launcher, where there is one for each rank and the last to end merges.
#pragma once

#include "common/launcher.h"

#include <stdbool.h>
#include <sys/types.h>

// A launcher kills every rank when one fails, so a process outside their process group stands by.
// It waits for this one's command to end, and calls FINISH if that was the last.
struct watcher {
    pid_t id;
    int pipe;
};

// Sets errno on failure.
bool watcher_start(struct watcher *watcher, const char *run_folder, const struct launch *launch,
                   void (*finish)(void));
void watcher_follow(const struct watcher *watcher, pid_t command);
// Tells it that the command has ended, and waits for it.
void watcher_wait(const struct watcher *watcher);
