// These call the tracer rather than being replaced by it, so that they work too when they are
// looked up in this library by its handle.
#include "api/ranktrace/regions.h"

#include "common/compiler.h"
#include "common/user_calls.h"

#include <string.h>

#pragma weak ranktrace_user_calls
static const struct user_calls *const tracer = &ranktrace_user_calls; // NULL unless preloaded

void ranktrace_region_begin(const char *name)
{
    if (tracer && name)
        tracer->begin(name, strlen(name), __builtin_return_address(0));
}

void ranktrace_region_end(const char *name)
{
    if (tracer && name)
        tracer->end(name, strlen(name), __builtin_dwarf_cfa());
}

void ranktrace_metric(const char *name, double value)
{
    if (tracer && name)
        tracer->metric(name, strlen(name), value);
}

void ranktrace_pause(void)
{
    if (tracer)
        tracer->pause(true);
}

void ranktrace_resume(void)
{
    if (tracer)
        tracer->pause(false);
}

// For ranktrace.f90. Fortran passes a string's length last, and pads the string with spaces.
EXPORTED void ranktrace_region_begin_(const char *name, size_t length);
EXPORTED void ranktrace_region_end_(const char *name, size_t length);
EXPORTED void ranktrace_metric_(const char *name, const double *value, size_t length);

static size_t trimmed(const char *name, size_t length)
{
    // Older compilers pass an int, and leave the rest of the register as it was.
    length = strnlen(name, (unsigned)length);
    while (length && name[length - 1] == ' ')
        length--;
    return length;
}

void ranktrace_region_begin_(const char *name, size_t length)
{
    if (tracer)
        tracer->begin(name, trimmed(name, length), __builtin_return_address(0));
}

void ranktrace_region_end_(const char *name, size_t length)
{
    if (tracer)
        tracer->end(name, trimmed(name, length), __builtin_dwarf_cfa());
}

void ranktrace_metric_(const char *name, const double *value, size_t length)
{
    if (tracer)
        tracer->metric(name, trimmed(name, length), *value);
}
