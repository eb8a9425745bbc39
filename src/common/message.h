// The one way a message reaches the user.
#pragma once

#include <stddef.h>

enum { MESSAGE_MAX = 2048 };

// Writes "ranktrace: MESSAGE" as one line of stderr, in one write, with control characters made
// harmless. It does not allocate, use a stream, raise SIGPIPE or change errno. %m is allowed.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Says MESSAGE unless a process that shares FOLDER already has.
void say_once(const char *folder, const char *message);
