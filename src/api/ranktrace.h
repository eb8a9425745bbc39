/* The interface for programs. Build with `pkg-config --cflags --libs ranktrace`.
 * A program that uses it runs the same with and without the tracer. */
#ifndef RANKTRACE_H
#define RANKTRACE_H

#include "ranktrace/counters.h"
#include "ranktrace/regions.h"

#endif
