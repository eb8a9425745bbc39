#include "common/seal.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

enum { END_BYTES = 1 << 12, BLOCK_WORDS = 1 << 12, LANES = 4 };

struct open_file {
    int descriptor;
    struct stat status;
};

static bool open_file(struct open_file *file, const char *folder, const char *name)
{
    char path[PATH_MAX];
    file->descriptor = path_format(path, "%s/%s", folder, name)
                           ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                           : -1;
    if (file->descriptor >= 0 && fstat(file->descriptor, &file->status) == 0)
        return true;
    if (file->descriptor >= 0)
        close(file->descriptor);
    return false;
}

// A read that fails gives a digest that matches nothing.
static uint64_t digest_range(uint64_t digest, int descriptor, off_t start, off_t end)
{
    // Fletcher's sums, in lanes that the compiler turns into vectors.
    uint64_t words[BLOCK_WORDS + LANES];
    while (start < end) {
        size_t left = (size_t)(end - start);
        size_t wanted = left < BLOCK_WORDS * sizeof *words ? left : BLOCK_WORDS * sizeof *words;
        if (TEMP_FAILURE_RETRY(pread(descriptor, words, wanted, start)) != (ssize_t)wanted)
            return 0;
        memset((char *)words + wanted, 0, LANES * sizeof *words);
        uint64_t sums[LANES] = {0}, sums_of_sums[LANES] = {0};
        for (size_t i = 0; i * sizeof *words < wanted; i += LANES) {
#pragma GCC unroll 4
            for (size_t lane = 0; lane < LANES; lane++) {
                sums[lane] += words[i + lane];
                sums_of_sums[lane] += sums[lane];
            }
        }
        for (size_t lane = 0; lane < LANES; lane++)
            digest = hash_add(hash_add(digest, sums[lane]), sums_of_sums[lane]);
        start += (off_t)wanted;
    }
    return hash_add(digest, (uint64_t)end);
}

static bool digest_definitions(uint64_t *digest, const char *folder, const char *name)
{
    struct open_file file;
    if (!open_file(&file, folder, name))
        return false;
    *digest = digest_range(*digest, file.descriptor, 0, file.status.st_size);
    close(file.descriptor);
    return true;
}

// LATEST becomes the time of the last write to any event file.
static bool digest_archive(struct seal *seal, const char *folder, bool whole, uint64_t *latest)
{
    char events[PATH_MAX];
    DIR *listing;
    *seal = (struct seal){0};
    *latest = 0;
    if (!digest_definitions(&seal->definitions, folder, PROCESS_ARCHIVE ".otf2") ||
        !digest_definitions(&seal->definitions, folder, PROCESS_ARCHIVE ".def") ||
        !path_format(events, "%s/" PROCESS_ARCHIVE, folder) || !(listing = opendir(events)))
        return false;
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct open_file file;
        if (fnmatch("[0-9]*.evt", entry->d_name, 0) != 0 ||
            !open_file(&file, events, entry->d_name))
            continue;
        off_t size = file.status.st_size, end = size < END_BYTES ? size : END_BYTES;
        uint64_t name = hash_text(entry->d_name);
        // Sums, because a folder has no order.
        seal->event_ends += digest_range(digest_range(name, file.descriptor, 0, end),
                                         file.descriptor, size - end, size);
        if (whole)
            seal->events += digest_range(name, file.descriptor, 0, size);
        if (changed_ns(&file.status) > *latest)
            *latest = changed_ns(&file.status);
        close(file.descriptor);
    }
    closedir(listing);
    return true;
}

const char *seal_take(struct seal *seal, const char *folder)
{
    uint64_t latest;
    return digest_archive(seal, folder, true, &latest) ? NULL : strerror(errno);
}

const char *seal_check(const struct seal *seal, const char *folder)
{
    const char *damaged_events = "an event file is missing or damaged";
    char identity[PATH_MAX];
    struct stat status;
    struct seal found;
    uint64_t latest;
    if (!path_format(identity, "%s/" IDENTITY_FILE, folder) || stat(identity, &status) != 0 ||
        !digest_archive(&found, folder, false, &latest))
        return errno == ENOENT ? "a file of its archive is missing" : strerror(errno);
    if (found.definitions != seal->definitions)
        return "its definitions are damaged";
    if (found.event_ends != seal->event_ends)
        return damaged_events;
    if (latest > changed_ns(&status) &&
        (!digest_archive(&found, folder, true, &latest) || found.events != seal->events))
        return damaged_events;
    return NULL;
}
