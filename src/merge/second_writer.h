// Each process's files are written through a handle of their own, because one handle searches all
// its locations for each new one. Such a handle plays the second of two writers, which neither
// makes the folder nor writes the anchor, and which is always told that the first succeeded.
#pragma once

#include <otf2/otf2.h>

// Opens the merged archive in STAGING. Call it under archive_guard.
OTF2_Archive *open_as_second_writer(const char *staging, uint64_t definition_chunk);
