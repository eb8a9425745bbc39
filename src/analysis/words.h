// Figures and names as people read them. Each result is a small value, so that it can be used
// within one printf: printf("%s", as_bytes(n).text).
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

struct words {
    char text[64];
};

struct words as_integer(uint64_t count); // 60,147,408
// "1 message", "2,112 messages". NOUN takes "es" if it ends in s.
struct words as_count(uint64_t count, const char *noun);
struct words as_seconds(double seconds); // 12.3 ms
struct words as_bytes(double bytes);     // 60.1 MB
struct words as_amount(double amount);   // 12.3 G
struct words as_percent(double share);

// Returns a copy to be freed. Text that is not UTF-8 is taken as Latin-1, which any bytes are.
char *as_utf8(const char *text);

// How many bytes the first COUNT characters of UTF-8 text take, and how many characters it has.
size_t bytes_of_characters(const char *text, size_t count);
size_t count_characters(const char *text);

// Like printf, with control characters made harmless and a newline added.
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
