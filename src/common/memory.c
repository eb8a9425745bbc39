#include "common/memory.h"

#include "common/message.h"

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

char *format_arguments(const char *format, va_list arguments)
{
    char *text;
    return required(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    return text;
}
