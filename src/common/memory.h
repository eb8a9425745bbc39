// Allocation for the tools, which stop with a message when memory runs out. The tracer and hwc
// live in the user's program and must not use it.
#pragma once

#include <stdarg.h>
#include <stddef.h>

_Noreturn void out_of_memory(void);

void *allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull)); // zeroed
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
// format_text, for a function that passes its own arguments on.
char *format_arguments(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

// For uthash.h, which must be included after this file.
#define uthash_fatal(message) out_of_memory()

// Empties a uthash table whose handle is named hh, and frees each of its entries.
#define TABLE_FREE(table)                                                                          \
    do {                                                                                           \
        __typeof__(table) entry_ = (table);                                                        \
        HASH_CLEAR(hh, table);                                                                     \
        while (entry_) {                                                                           \
            void *next_ = entry_->hh.next;                                                         \
            free(entry_);                                                                          \
            entry_ = next_;                                                                        \
        }                                                                                          \
    } while (0)
