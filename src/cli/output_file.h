// A file that is replaced only by a whole new one. One may be open at a time.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// PATH is "-" for standard output. Says why it fails.
FILE *output_file_open(const char *path);
// Puts the file in its place if it IS_WHOLE and was written without an error, and returns that.
bool output_file_close(FILE *stream, bool is_whole);
