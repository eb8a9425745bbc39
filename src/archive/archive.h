// What every user of the OTF2 library needs: quiet errors, and writers that stay small.
#pragma once

#include <otf2/otf2.h>
#include <stdint.h>

// Keeps OTF2 from printing. Its first error on this thread is kept for archive_error.
void archive_capture_errors(void);
// The first error since the last call, or NULL. Closing a file reports failure only here.
const char *archive_error(void);

// Runs WORK, and abandons it at OTF2's first error, which is returned. What it was writing must
// then not be touched, even to close it: after a failed write, OTF2 3.0 uses a buffer it has freed.
const char *archive_guard(void (*work)(void *argument), void *argument);

// Starts FOLDER/NAME.otf2, marked with our format version. Each of its writers holds one chunk.
// No definition can be larger than DEFINITION_CHUNK. Returns NULL on failure.
OTF2_Archive *archive_create(const char *folder, const char *name, uint64_t definition_chunk);
// Only its first step, for a writer that sets collective callbacks of its own.
OTF2_Archive *archive_begin(const char *folder, const char *name, uint64_t definition_chunk);
// Returns NULL on failure.
OTF2_Reader *archive_open(const char *anchor);
