#include "common/memory.h"

#include "common/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void out_of_memory(void)
{
    say("out of memory");
    exit(EXIT_FAILURE);
}

static void *required(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return required(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return required(reallocarray(memory, count ? count : 1, size));
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return required(length < 0 ? NULL : text);
}
