#include "common/identity.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/layout.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "rankidn"

// The file is this head, identity.fixed, and then the three arrays.
struct head {
    char magic[8];
    uint32_t version;
    uint32_t clock_samples, comms, members;
    uint64_t digest;
};

enum { PARTS = 4 };

struct parts {
    struct {
        void *bytes;
        size_t length;
    } part[PARTS];
};

static struct parts parts_of(const struct identity *identity)
{
    return (struct parts){{
        {(void *)&identity->fixed, sizeof identity->fixed},
        {identity->clock.items, identity->clock.count * sizeof(struct clock_sample)},
        {identity->comms.items, identity->comms.count * sizeof(struct comm_identity)},
        {identity->members.items, identity->members.count * sizeof(int32_t)},
    }};
}

static uint64_t digest_of(const struct parts *parts)
{
    uint64_t digest = 0;
    for (int i = 0; i < PARTS; i++)
        digest = hash_bytes(digest, parts->part[i].bytes, parts->part[i].length);
    return digest;
}

static FILE *open_in(const char *folder, const char *mode)
{
    char path[PATH_MAX];
    return path_format(path, "%s/" IDENTITY_FILE, folder) ? fopen(path, mode) : NULL;
}

const char *identity_write(struct identity *identity, const char *folder)
{
    const char *problem = seal_take(&identity->fixed.seal, folder);
    if (problem)
        return problem;
    struct parts parts = parts_of(identity);
    struct head head = {MAGIC,
                        IDENTITY_VERSION,
                        (uint32_t)identity->clock.count,
                        (uint32_t)identity->comms.count,
                        (uint32_t)identity->members.count,
                        digest_of(&parts)};
    FILE *file = open_in(folder, "wxe");
    if (!file)
        return strerror(errno);
    fwrite(&head, sizeof head, 1, file);
    for (int i = 0; i < PARTS; i++)
        if (parts.part[i].length)
            fwrite(parts.part[i].bytes, parts.part[i].length, 1, file);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? strerror(errno) : NULL;
}

static const char *read_open(struct identity *identity, FILE *file)
{
    const char *damaged = "its identity file is damaged";
    struct head head;
    struct stat status;
    if (fread(&head, sizeof head, 1, file) != 1 || fstat(fileno(file), &status) != 0 ||
        memcmp(head.magic, MAGIC, sizeof head.magic) != 0)
        return damaged;
    if (head.version > IDENTITY_VERSION)
        return "a newer ranktrace wrote it";
    identity->clock.count = head.clock_samples;
    identity->comms.count = head.comms;
    identity->members.count = head.members;
    struct parts parts = parts_of(identity);
    size_t length = sizeof head;
    for (int i = 0; i < PARTS; i++)
        length += parts.part[i].length;
    if (length != (size_t)status.st_size)
        return damaged;
    identity->clock.items = allocate(head.clock_samples, sizeof(struct clock_sample));
    identity->comms.items = allocate(head.comms, sizeof(struct comm_identity));
    identity->members.items = allocate(head.members, sizeof(int32_t));
    parts = parts_of(identity);
    for (int i = 0; i < PARTS; i++)
        if (fread(parts.part[i].bytes, 1, parts.part[i].length, file) != parts.part[i].length)
            return damaged;
    return digest_of(&parts) == head.digest ? NULL : damaged;
}

const char *identity_read(struct identity *identity, const char *folder)
{
    *identity = (struct identity){0};
    FILE *file = open_in(folder, "re");
    if (!file)
        return errno == ENOENT ? "its identity file is missing" : strerror(errno);
    const char *problem = read_open(identity, file);
    fclose(file);
    if (problem)
        identity_free(identity);
    return problem;
}

void identity_free(struct identity *identity)
{
    free(identity->clock.items);
    free(identity->comms.items);
    free(identity->members.items);
    *identity = (struct identity){0};
}
