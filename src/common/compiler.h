// Short names for what GCC and Clang add to C.
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))
#define EXPORTED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
// For a preloaded library: reaching such a variable calls nothing, and so cannot allocate.
#define PRELOADED_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
