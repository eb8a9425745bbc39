// ARRAY_EACH, also for an array in a constant struct.
#pragma once

#include "common/array.h"

#undef ARRAY_EACH
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(&*(array).items) item = (array).items;                                         \
         item && item < (array).items + (array).count; item++)
