#include "common/progress.h"

#include "common/clock.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, REDRAW_NS = 100000000 };

struct progress progress_begin(const char *label, uint64_t total)
{
    uint64_t first_draw =
        isatty(STDERR_FILENO) ? clock_ns(CLOCK_MONOTONIC) + REDRAW_NS : UINT64_MAX;
    return (struct progress){.label = label, .total = total, .next_draw_ns = first_draw};
}

void progress_update(struct progress *progress, uint64_t done)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now < progress->next_draw_ns)
        return;
    progress->next_draw_ns = now + REDRAW_NS;
    progress->drawn = true;
    double share = done < progress->total ? (double)done / (double)progress->total : 1;
    fprintf(stderr, "\rranktrace: %s [%-*.*s] %3.0f%%", progress->label, BAR_WIDTH,
            (int)(share * BAR_WIDTH), "##############################", 100 * share);
}

void progress_end(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
