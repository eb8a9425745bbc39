#include "analysis/words.h"

#include "common/memory.h"
#include "common/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct words as_integer(uint64_t count)
{
    struct words words;
    char digits[24], *end = words.text;
    int left = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (const char *digit = digits; left--; digit++) {
        *end++ = *digit;
        if (left && left % 3 == 0)
            *end++ = ',';
    }
    *end = '\0';
    return words;
}

struct words as_count(uint64_t count, const char *noun)
{
    struct words words = as_integer(count);
    size_t length = strlen(words.text);
    const char *plural = count == 1 ? "" : noun[strlen(noun) - 1] == 's' ? "es" : "s";
    snprintf(words.text + length, sizeof words.text - length, " %s%s", noun, plural);
    return words;
}

// Three digits, in the first of the UNITS, each 1000 times the one before, that fits.
static struct words scaled(double value, const char *const *units)
{
    const char *const *first = units;
    for (; fabs(value) >= 999.5 && units[1]; units++)
        value /= 1000;
    double size = fabs(value);
    int decimals = size >= 99.95 || (units == first && value == floor(value)) ? 0
                   : size >= 9.995                                            ? 1
                                                                              : 2;
    struct words words;
    if (size > 0 && (size < 0.1 || size > 1e15))
        snprintf(words.text, sizeof words.text, "%.3g%s", value, *units);
    else
        snprintf(words.text, sizeof words.text, "%.*f%s", decimals, value, *units);
    return words;
}

struct words as_seconds(double seconds)
{
    if (seconds == 0)
        return (struct words){"0 s"};
    return scaled(round(seconds * 1e9), (const char *const[]){" ns", " us", " ms", " s", NULL});
}

struct words as_bytes(double bytes)
{
    return scaled(round(bytes), (const char *const[]){" B", " kB", " MB", " GB", " TB", NULL});
}

struct words as_amount(double amount)
{
    return scaled(amount, (const char *const[]){"", " k", " M", " G", " T", " P", NULL});
}

struct words as_percent(double share)
{
    struct words words;
    snprintf(words.text, sizeof words.text, "%.*f%%", share != 0 && fabs(share) < 0.0995,
             100 * share);
    return words;
}

char *as_utf8(const char *text)
{
    json_t *parsed = json_string(text);
    bool valid = parsed;
    json_decref(parsed);
    char *copy = allocate((valid ? 1 : 2) * strlen(text) + 1, 1), *end = copy;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte >= 0x80 && !valid)
            *end++ = (char)(0xc0 | *byte >> 6);
        *end++ = (char)(valid || *byte < 0x80 ? *byte : *byte & 0xbf);
    }
    return copy;
}

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

size_t bytes_of_characters(const char *text, size_t count)
{
    size_t length = 0;
    while (text[length] && (!starts_character(text[length]) || count--))
        length++;
    return length;
}

size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += starts_character(*text);
    return count;
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = format_arguments(format, arguments);
    va_end(arguments);
    text_make_printable(line);
    puts(line);
    free(line);
}
