// How libranktrace-api.so reaches a preloaded tracer. A name need not end in a NUL. A later tracer
// may add members at the end, but never change one.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct user_calls {
    void (*begin)(const char *name, size_t length, void *site);
    void (*end)(const char *name, size_t length, void *stack_pointer);
    void (*metric)(const char *name, size_t length, double value);
    void (*pause)(bool paused);
};

extern __attribute__((visibility("default"))) const struct user_calls ranktrace_user_calls;
