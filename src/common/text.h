// Text as people type it. Nothing here allocates.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A piece of a longer string. Print it with "%.*s" and SPAN_ARGUMENTS.
struct span {
    const char *start;
    size_t length;
};
#define SPAN_ARGUMENTS(span) (int)(span).length, (span).start

struct span span_of(const char *text);
// Drops white space, and then a pair of quotes, from both ends.
struct span span_trim(struct span span);
bool span_is(struct span span, const char *word); // in any letter case
// Takes the next item, trimmed, off the front of a list. Empty items are passed over.
bool span_next_item(struct span *list, const char *separators, struct span *item);

// The edits that turn one name into the other, in any letter case.
size_t text_distance(struct span first, struct span second);
// Replaces with '?' whatever a terminal could take as a command.
void text_make_printable(char *text);
