// Finds what the program would have called without us.
#pragma once

// The C library's dlsym. We interpose that name, so the tracer must not call it.
void *real_dlsym(void *handle, const char *name);
void *(*real_dlsym_function(void))(void *, const char *);
// The next definition of NAME after ours, or NULL.
void *next_symbol(const char *name);
