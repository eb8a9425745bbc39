// A nameless temporary file, for what would otherwise make memory grow with the trace. It is made
// at the first write. Like allocation, a failure stops the program with a message.
#pragma once

#include <stddef.h>
#include <sys/types.h>

struct spool {
    int descriptor;
    off_t size;
};

// Returns where the bytes are. LENGTH must not be 0.
off_t spool_append(struct spool *spool, const void *bytes, size_t length);
void spool_read(const struct spool *spool, off_t offset, void *bytes, size_t length);
void spool_close(struct spool *spool);
