// 64-bit digests that name things in stored files, so they must never change.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u + 0x2545f4914f6cdd1du;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 29;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = hash_add(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(0, text, strlen(text));
}
