// Making and removing files where other people's may lie. Failures leave the cause in errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Readers see the old content or the new, never a part.
bool replace_file(const char *path, const void *bytes, size_t length);
// TO must not exist. A copy keeps the time of the last write.
bool link_or_copy(const char *from, const char *to);
// Removes the files of FOLDER/NAME that match one of the patterns, which end with NULL, and then
// that folder if nothing else is in it. It follows no link to get there.
void remove_matching(const char *folder, const char *name, const char *const *patterns);
// Whether FOLDER/NAME is there, even as a link that leads nowhere.
bool is_present(const char *folder, const char *name);
// A link to a folder is none.
bool is_real_folder(const char *path);
bool move_between(const char *from_folder, const char *to_folder, const char *name);
// Opens FOLDER/NAME, which it may create, and waits for its lock. Returns the descriptor, or -1.
int open_locked(const char *folder, const char *name);
