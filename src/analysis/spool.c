#include "analysis/spool.h"

#include "common/files.h"
#include "common/message.h"

#include <stdlib.h>
#include <unistd.h>

static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

static _Noreturn void fail(void)
{
    say("cannot use a temporary file in %s: %m; set TMPDIR to a folder with room", folder());
    exit(EXIT_FAILURE);
}

off_t spool_append(struct spool *spool, const void *bytes, size_t length)
{
    if (!spool->size) {
        char path[PATH_MAX];
        if (!path_format(path, "%s/ranktrace-XXXXXX", folder()) ||
            (spool->descriptor = mkstemp(path)) < 0)
            fail();
        unlink(path);
    }
    off_t offset = spool->size;
    if (!write_all_at(spool->descriptor, bytes, length, offset))
        fail();
    spool->size += (off_t)length;
    return offset;
}

void spool_read(const struct spool *spool, off_t offset, void *bytes, size_t length)
{
    if (pread(spool->descriptor, bytes, length, offset) != (ssize_t)length)
        fail();
}

void spool_close(struct spool *spool)
{
    if (spool->size)
        close(spool->descriptor);
}
