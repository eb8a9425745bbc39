// Tables and wrapped paragraphs for a terminal.
#pragma once

#include "common/array.h"

#include <stdbool.h>

struct grid {
    const char *alignments; // 'l' or 'r' for each column
    ARRAY(char *) cells;
};

// The cells of the first row are the headings.
struct grid grid_new(const char *alignments, const char *const *headings);
void grid_add(struct grid *grid, const char *text);
// Prints the grid after an empty line, unless it has only headings, and frees it. Unless IN_FULL,
// the widest columns of text are cut to fit the screen.
void grid_print(struct grid *grid, bool in_full);

// Wraps the text at the screen's edge. Lines after the first are indented as far as LEAD is long.
void print_paragraph(const char *lead, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
