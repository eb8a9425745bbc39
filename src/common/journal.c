#include "common/journal.h"

#include "common/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

uint32_t journal_checksum(const struct journal_slot *slot)
{
    // Fletcher's sums in columns: several words a cycle, which no CRC matches on every processor.
    enum { COLUMNS = 8 };
    uint64_t sums[COLUMNS] = {0}, sums_of_sums[COLUMNS] = {0};
    size_t used = (uint32_t)slot->position, at = 0;
    for (; at + COLUMNS <= used; at += COLUMNS) {
#pragma GCC unroll 8
        for (size_t i = 0; i < COLUMNS; i++)
            sums_of_sums[i] += sums[i] += slot->words[at + i];
    }
    uint64_t digest = hash_add(hash_add(slot->lane, slot->position), slot->location);
    for (size_t i = 0; i < COLUMNS; i++)
        digest = hash_add(hash_add(digest, sums[i]), sums_of_sums[i]);
    for (; at < used; at++)
        digest = hash_add(digest, slot->words[at]);
    return (uint32_t)digest;
}

static bool refuse(char problem[MESSAGE_MAX], const char *cause)
{
    snprintf(problem, MESSAGE_MAX, "%s", cause);
    return false;
}

bool journal_read_header(int descriptor, struct journal_header *header, char problem[MESSAGE_MAX])
{
    *header = (struct journal_header){0};
    ssize_t length = pread(descriptor, header, sizeof *header, 0);
    if (length < 0)
        return refuse(problem, strerror(errno));
    if (!header->magic[0])
        return refuse(problem, "its journal is empty");
    if (memcmp(header->magic, JOURNAL_MAGIC, sizeof header->magic) != 0)
        return refuse(problem, "it is not a journal");
    if (header->version > JOURNAL_VERSION) {
        snprintf(problem, MESSAGE_MAX,
                 "its journal has format version %u, and " PACKAGE_STRING
                 " reads up to version %d; use a newer ranktrace",
                 header->version, JOURNAL_VERSION);
        return false;
    }
    struct process_identity *process = &header->process;
    if (length != sizeof *header || header->slot_bytes < sizeof *header ||
        header->slot_bytes > JOURNAL_SLOT_BYTES || header->slot_bytes % sizeof(uint64_t) ||
        process->rank < NO_RANK || process->world_size > WORLD_SIZE_MAX ||
        (process->rank != NO_RANK && (uint32_t)process->rank >= process->world_size))
        return refuse(problem, "its journal's header is damaged");
    process->host[sizeof process->host - 1] = '\0';
    process->program[sizeof process->program - 1] = '\0';
    header->stop_reason[sizeof header->stop_reason - 1] = '\0';
    return true;
}

static struct flock lock_on(int byte)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

bool journal_lock(int descriptor, int byte)
{
    struct flock lock = lock_on(byte);
    return TEMP_FAILURE_RETRY(fcntl(descriptor, F_OFD_SETLKW, &lock)) == 0;
}

// Whether the file's NFS or Lustre mount keeps each host's locks from the other hosts.
static bool locks_are_local(int descriptor)
{
    struct stat status;
    FILE *mounts = fstat(descriptor, &status) ? NULL : fopen("/proc/self/mountinfo", "re");
    if (!mounts)
        return false;
    char pattern[128], *line = NULL;
    snprintf(pattern, sizeof pattern,
             "* %u:%u *,@(nolock|localflock|local_lock=@(all|posix))[,\n]*", major(status.st_dev),
             minor(status.st_dev));
    bool found = false;
    for (size_t capacity = 0; !found && getline(&line, &capacity, mounts) > 0;)
        found = fnmatch(pattern, line, FNM_EXTMATCH) == 0;
    free(line);
    fclose(mounts);
    return found;
}

bool journal_is_live(int descriptor, const struct journal_header *header)
{
    if (header->flags & JOURNAL_FINISHED)
        return false;
    struct flock lock = lock_on(JOURNAL_LOCK_ALIVE);
    bool is_elsewhere = header->process.clock_key != clock_key(header->process.clock_kind);
    if (!(header->flags & JOURNAL_UNLOCKED) && !(is_elsewhere && locks_are_local(descriptor)) &&
        fcntl(descriptor, F_OFD_GETLK, &lock) == 0)
        return lock.l_type != F_UNLCK;
    // Without locks, only the process's own host can tell. To be safe, the others say yes.
    return is_elsewhere || kill((pid_t)header->process.pid, 0) == 0 || errno != ESRCH;
}

bool journal_peek(const char *path, struct journal_header *header, bool *live,
                  char problem[MESSAGE_MAX])
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return refuse(problem, strerror(errno));
    bool readable = journal_read_header(descriptor, header, problem);
    *live = journal_is_live(descriptor, header);
    close(descriptor);
    return readable;
}
