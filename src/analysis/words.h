// Figures and names as people read them. Each result is a small value, so that it can be used
// within one printf: printf("%s", as_bytes(n).text).
#pragma once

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

// Like printf, with control characters made harmless and a newline added.
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
