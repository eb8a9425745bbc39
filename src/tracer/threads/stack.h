// Walks the stack that a signal has interrupted. The only code that sees libunwind.
#pragma once

#include "tracer/threads/loaded.h"

// Loads libunwind. Returns what went wrong, or NULL.
const char *stack_start(void);

// Fills FRAMES with an address within each frame's instruction, the innermost first, and returns
// how many there are. CONTEXT is a signal handler's third argument.
size_t stack_walk(const void *context, uint64_t *frames, size_t capacity);
void stack_reset_in_child(void);
