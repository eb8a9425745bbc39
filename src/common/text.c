#include "common/text.h"

#include <string.h>

// The C library's versions follow the traced program's locale.
static bool is_space(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_trim(struct span span)
{
    for (; span.length && is_space(*span.start); span.length--)
        span.start++;
    while (span.length && is_space(span.start[span.length - 1]))
        span.length--;
    bool quoted =
        span.length >= 2 && (*span.start == '"' || *span.start == '\'') &&
        memchr(span.start + 1, *span.start, span.length - 1) == span.start + span.length - 1;
    return quoted ? span_trim((struct span){span.start + 1, span.length - 2}) : span;
}

bool span_is(struct span span, const char *word)
{
    for (size_t i = 0; i < span.length; i++)
        if (lower(span.start[i]) != lower(word[i]))
            return false;
    return !word[span.length];
}

bool span_next_item(struct span *list, const char *separators, struct span *item)
{
    while (list->length) {
        size_t length = 0;
        while (length < list->length && !strchr(separators, list->start[length]))
            length++;
        *item = span_trim((struct span){list->start, length});
        size_t taken = length + (length < list->length);
        list->start += taken;
        list->length -= taken;
        if (item->length)
            return true;
    }
    return false;
}

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

size_t text_distance(struct span first, struct span second)
{
    enum { LONGEST = 255 };
    size_t columns = smaller(second.length, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < first.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t replaced = diagonal + (lower(first.start[i]) != lower(second.start[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[columns] + second.length - columns;
}

void text_make_printable(char *text)
{
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++) {
        // U+0080 to U+009F are control characters too.
        if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] <= 0x9f)
            byte[0] = byte[1] = '?';
        else if (*byte < ' ' || *byte == 0x7f)
            *byte = '?';
    }
}
