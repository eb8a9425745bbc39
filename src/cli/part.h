// What view and export share: the options that choose a part of a trace, and the file they write.
#pragma once

#include "analysis/selection.h"
#include "cli/options.h"

#include <stdio.h>

struct part_options {
    const char *output, *from, *to, *ranks;
};

enum { PART_OPTIONS = 4 };

// Fills the first PART_OPTIONS rows.
void part_declare_options(struct part_options *values, struct option_row *rows,
                          const char *output_help);

typedef bool (*part_writer)(struct trace *trace, const struct selection *selection, FILE *stream);

// Writes the chosen part of the trace NAME to the output, where "-" is standard output. A file is
// replaced only by a whole new one. Returns the exit status.
int part_write(const struct part_options *values, const char *name, part_writer write);
