#include "merge/file_moves.h"

#include "common/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

// Network file systems report a full disk only when the file is closed.
static bool close_or_discard(int descriptor, const char *path, bool written)
{
    int cause = errno;
    if (close(descriptor) != 0 && written) {
        cause = errno;
        written = false;
    }
    if (!written)
        unlink(path);
    errno = cause;
    return written;
}

bool replace_file(const char *path, const void *bytes, size_t length)
{
    char draft[PATH_MAX];
    if (!path_format(draft, "%s.draft-%d", path, getpid()))
        return false;
    unlink(draft);
    int descriptor = create(draft);
    return descriptor >= 0 &&
           close_or_discard(descriptor, draft, write_all_at(descriptor, bytes, length, 0)) &&
           rename(draft, path) == 0;
}

static bool copy_content(int from, int to)
{
    struct stat status;
    ssize_t sent;
    while ((sent = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, 1 << 30))) > 0)
        continue;
    return sent == 0 && fstat(from, &status) == 0 &&
           futimens(to, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
}

bool link_or_copy(const char *from, const char *to)
{
    if (link(from, to) == 0)
        return true;
    int source = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (source < 0)
        return false;
    int target = create(to);
    bool copied = target >= 0 && close_or_discard(target, to, copy_content(source, target));
    close(source);
    return copied;
}

void remove_matching(const char *folder, const char *name, const char *const *patterns)
{
    char path[PATH_MAX];
    int descriptor = path_format(path, "%s/%s", folder, name)
                         ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
    DIR *listing = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        for (const char *const *pattern = patterns; *pattern; pattern++)
            if (fnmatch(*pattern, entry->d_name, FNM_EXTMATCH) == 0)
                unlinkat(descriptor, entry->d_name, 0);
    closedir(listing);
    rmdir(path);
}

bool is_present(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    return path_format(path, "%s/%s", folder, name) && lstat(path, &status) == 0;
}

bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool move_between(const char *from_folder, const char *to_folder, const char *name)
{
    char from[PATH_MAX], to[PATH_MAX];
    return path_format(from, "%s/%s", from_folder, name) &&
           path_format(to, "%s/%s", to_folder, name) && rename(from, to) == 0;
}

int open_locked(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int descriptor = path_format(path, "%s/%s", folder, name)
                         ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)
                         : -1;
    // A file system without locks still serves one merge at a time.
    if (descriptor >= 0)
        TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX));
    return descriptor;
}
