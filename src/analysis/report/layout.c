#include "analysis/report/layout.h"

#include "analysis/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 100,
    LEAST_WIDTH = 60,
    WIDEST_PARAGRAPH = 110,
    GUTTER = 2,
    NARROWEST_TEXT = 12
};

static size_t screen_width(void)
{
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || !window.ws_col)
        return USUAL_WIDTH;
    return MAX(window.ws_col, LEAST_WIDTH);
}

struct grid grid_new(const char *alignments, const char *const *headings)
{
    struct grid grid = {.alignments = alignments};
    for (size_t i = 0; alignments[i]; i++)
        grid_add(&grid, headings[i]);
    return grid;
}

void grid_add(struct grid *grid, const char *text)
{
    ARRAY_ADD(grid->cells, format_text("%s", text));
}

static void narrow(const char *alignments, size_t *widths, size_t room)
{
    size_t total = 0;
    for (size_t i = 0; alignments[i]; i++)
        total += widths[i] + (i ? GUTTER : 0);
    for (; total > room; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; alignments[i]; i++)
            if (alignments[i] == 'l' && widths[i] > (widest ? *widest : NARROWEST_TEXT))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

static void print_row(const char *alignments, const size_t *widths, char *const *cells)
{
    char *line;
    size_t length, spaces = 0;
    FILE *stream = open_memstream(&line, &length);
    if (!stream)
        out_of_memory();
    for (size_t i = 0; alignments[i]; i++) {
        const char *cell = cells[i];
        size_t count = count_characters(cell), padding = widths[i] - MIN(count, widths[i]);
        spaces += alignments[i] == 'r' ? padding : 0;
        if (count) {
            fprintf(stream, "%*s", (int)spaces, "");
            spaces = 0;
        }
        // The end of a cell may be a line number, so a cut goes in the middle.
        if (count > widths[i])
            fprintf(stream, "%.*s..%s", (int)bytes_of_characters(cell, (widths[i] - 2) / 2), cell,
                    cell + bytes_of_characters(cell, count - (widths[i] - 1) / 2));
        else
            fputs(cell, stream);
        spaces += GUTTER + (alignments[i] == 'l' ? padding : 0);
    }
    if (fclose(stream))
        out_of_memory();
    print_line("%s", line);
    free(line);
}

void grid_print(struct grid *grid, bool in_full)
{
    enum { WIDEST_IN_FULL = 400 };
    size_t columns = strlen(grid->alignments), *widths = allocate(columns, sizeof *widths);
    for (size_t i = 0; i < grid->cells.count; i++)
        widths[i % columns] =
            MAX(widths[i % columns], MIN(count_characters(grid->cells.items[i]), WIDEST_IN_FULL));
    narrow(grid->alignments, widths, in_full ? WIDEST_IN_FULL : screen_width());
    if (grid->cells.count > columns)
        putchar('\n');
    for (size_t i = 0; i < grid->cells.count && grid->cells.count > columns; i += columns)
        print_row(grid->alignments, widths, &grid->cells.items[i]);
    ARRAY_EACH (cell, grid->cells)
        free(*cell);
    free(grid->cells.items);
    free(widths);
}

void print_paragraph(const char *lead, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    int indent = (int)strlen(lead);
    size_t room = MIN(screen_width(), WIDEST_PARAGRAPH) - (size_t)indent;
    for (const char *rest = text; *rest; lead = "") {
        size_t length = bytes_of_characters(rest, room);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        length = space ? (size_t)(space - rest) : length + strcspn(rest + length, " ");
        print_line("%*s%.*s", indent, lead, (int)length, rest);
        rest += length + (rest[length] == ' ');
    }
    free(text);
}
