// Paths and whole reads and writes. Nothing here allocates; failures leave the cause in errno.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

// Fails with ENAMETOOLONG where snprintf would cut the path short.
bool path_format(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool path_make_absolute(char absolute[PATH_MAX], const char *path);
// Like mkdir -p.
bool make_folders(const char *path);

// Finds a file of ours, such as ("lib", LIBDIR, "libranktrace.so"): under the prefix that holds
// this code, which may be a build tree or have been moved, or else where configure put it.
bool find_installed(char path[PATH_MAX], const char *folder, const char *configured_folder,
                    const char *name);

// Reads the start of a small file as a string. Returns its length, or -1.
ssize_t read_small_file(const char *path, char *text, size_t capacity);
bool write_all_at(int descriptor, const void *bytes, size_t length, off_t offset);
// When the file was last written to.
uint64_t changed_ns(const struct stat *status);
