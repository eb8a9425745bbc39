// Memory that lasts as long as the process. The program's malloc may be what we interrupted.
#pragma once

#include <stddef.h>

// Zeroed, and aligned for any object. Returns NULL if there is none.
void *arena_take(size_t bytes);
// Whole zeroed pages, which munmap gives back. Returns NULL if there are none.
void *arena_map(size_t bytes);
void arena_reset_in_child(void);
