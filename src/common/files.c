#include "common/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length >= 0 && length < PATH_MAX;
}

bool path_make_absolute(char absolute[PATH_MAX], const char *path)
{
    char here[PATH_MAX];
    if (*path == '/')
        return path_format(absolute, "%s", path);
    return getcwd(here, sizeof here) && path_format(absolute, "%s/%s", here, path);
}

bool make_folders(const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    char copy[PATH_MAX];
    if (errno != ENOENT || !path_format(copy, "%s", path))
        return false;
    const char *parent = dirname(copy);
    return strcmp(parent, path) != 0 && make_folders(parent) &&
           (mkdir(path, 0777) == 0 || errno == EEXIST);
}

bool find_installed(char path[PATH_MAX], const char *folder, const char *configured_folder,
                    const char *name)
{
    Dl_info symbol;
    struct link_map *module;
    char own[PATH_MAX];
    if (dladdr1((void *)find_installed, &symbol, (void **)&module, RTLD_DL_LINKMAP) &&
        realpath(*module->l_name ? module->l_name : "/proc/self/exe", own) &&
        path_format(path, "%s/%s/%s", dirname(dirname(own)), folder, name) &&
        access(path, R_OK) == 0)
        return true;
    return path_format(path, "%s/%s", configured_folder, name) && access(path, R_OK) == 0;
}

ssize_t read_small_file(const char *path, char *text, size_t capacity)
{
    *text = '\0';
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    ssize_t length = read(descriptor, text, capacity - 1);
    close(descriptor);
    if (length > 0)
        text[length] = '\0';
    return length;
}

bool write_all_at(int descriptor, const void *bytes, size_t length, off_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, length - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

uint64_t changed_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000u + (uint64_t)status->st_mtim.tv_nsec;
}
