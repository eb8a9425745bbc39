// Recycles objects of one size, and frees them all at once. A zeroed pool is empty.
#pragma once

#include "common/array.h"

#include <stdlib.h>

struct pool {
    void *spare; // a list, linked through each object's first word
    ARRAY(void *) objects;
};

// The object is not zeroed.
static inline void *pool_take(struct pool *pool, size_t size)
{
    void **object = pool->spare;
    if (!object)
        return *ARRAY_ADD(pool->objects, allocate(1, size));
    __builtin_memcpy(&pool->spare, object, sizeof pool->spare);
    return object;
}

static inline void pool_give(struct pool *pool, void *object)
{
    __builtin_memcpy(object, &pool->spare, sizeof pool->spare);
    pool->spare = object;
}

static inline void pool_free(struct pool *pool)
{
    ARRAY_EACH (object, pool->objects)
        free(*object);
    free(pool->objects.items);
}
