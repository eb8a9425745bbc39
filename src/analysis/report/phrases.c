// The parts of the document in words.
#include "analysis/report/parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void extend(struct phrase *phrase, const char *format,
                                                         ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

// Names from templates can be pages long.
static void extend_with_name(struct phrase *phrase, const char *name)
{
    enum { LONGEST_NAME = 100 };
    size_t length = bytes_of_characters(name, LONGEST_NAME);
    length =
        length > sizeof phrase->text / 3 ? bytes_of_characters(name, LONGEST_NAME / 4) : length;
    extend(phrase, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

// Those of a C++ function take more room in a sentence than they are worth.
static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');
    if (!at || (at[1] && strcmp(at + 1, " const") != 0))
        return;
    for (int depth = 1; depth && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    if (at > name)
        *at = '\0';
}

struct phrase line_phrase(json_t *site)
{
    struct phrase phrase = {""};
    uint64_t line = integer_at(site, "line");
    char *name =
        format_text("%s", line ? basename(text_at(site, "file")) : text_at(site, "caller"));
    if (!line)
        drop_parameters(name);
    extend_with_name(&phrase, name);
    free(name);
    if (line)
        extend(&phrase, ":%" PRIu64, line);
    return phrase;
}

struct phrase site_phrase(json_t *site)
{
    struct phrase phrase = {""}, line = line_phrase(site);
    extend_with_name(&phrase, site ? text_at(site, "function") : "an unnamed place");
    if (*line.text)
        extend(&phrase, " %s %s", integer_at(site, "line") ? "at" : "in", line.text);
    return phrase;
}

struct phrase ranks_phrase(json_t *ranks, json_t *report)
{
    enum { MOST_RANGES = 6 };
    struct phrase phrase = {""};
    size_t count = json_array_size(ranks), ranges = 0;
    if (count > 2 && count == json_array_size(at(report, "ranks")))
        return (struct phrase){"all ranks"};
    extend(&phrase, count == 1 ? "rank" : "ranks");
    for (size_t first = 0, last; first < count; first = last + 1) {
        json_int_t number = json_integer_value(json_array_get(ranks, first));
        if (ranges++ == MOST_RANGES) {
            extend(&phrase, " and %zu more", count - first);
            break;
        }
        for (last = first; last + 1 < count; last++)
            if (json_integer_value(json_array_get(ranks, last + 1)) - number !=
                (json_int_t)(last + 1 - first))
                break;
        extend(&phrase, "%s %lld", first ? "," : "", (long long)number);
        if (last > first)
            extend(&phrase, "-%lld", (long long)number + (long long)(last - first));
    }
    return phrase;
}

struct phrase need_phrase(json_t *need)
{
    struct phrase phrase = {""};
    const char *kind = text_at(need, "kind");
    bool sends = strcmp(kind, "send") == 0, is_message = strcmp(kind, "collective") != 0;
    extend(&phrase, "%s",
           sends        ? "to send to"
           : is_message ? "to receive from"
                        : "for a collective");
    if (at(need, "rank"))
        extend(&phrase, "%s rank %" PRIu64, is_message ? "" : " rooted at",
               integer_at(need, "rank"));
    else if (is_message)
        extend(&phrase, " any rank");
    if (at(need, "tag") && is_message)
        extend(&phrase, " with tag %" PRIu64, integer_at(need, "tag"));
    else if (is_message)
        extend(&phrase, " with any tag");
    if (*text_at(need, "communicator")) {
        extend(&phrase, " on ");
        extend_with_name(&phrase, text_at(need, "communicator"));
    }
    return phrase;
}

char *describe_stand(json_t *stand)
{
    json_t *needs = at(stand, "waits_for"), *inside = at(stand, "inside"),
           *after = at(stand, "after");
    size_t count = json_array_size(needs);
    if (count)
        return format_text("in %s, waiting %s%s%s", site_phrase(inside).text,
                           need_phrase(json_array_get(needs, 0)).text,
                           count > 1 ? ", and for " : "",
                           count > 1 ? as_count(count - 1, "more operation").text : "");
    bool is_user = !inside || strcmp(text_at(inside, "kind"), "user") == 0;
    return format_text("in %s%s%s", inside ? site_phrase(inside).text : "its own code",
                       is_user && after ? ", after " : "",
                       is_user && after ? site_phrase(after).text : "");
}

struct phrase wait_phrase(const char *kind)
{
    static const char *const phrases[WAIT_KINDS] = {
        "late sender",    "late receiver", "wait at a collective", "lock contention",
        "OpenMP barrier", "condition",     "thread join"};
    struct phrase phrase = {""};
    for (int i = 0; i < WAIT_KINDS; i++)
        if (strcmp(kind, wait_names[i]) == 0)
            extend(&phrase, "%s", phrases[i]);
    return phrase;
}

struct phrase quantity_phrase(double value, const char *unit)
{
    struct phrase phrase = {""};
    bool is_plain = !*unit || strcmp(unit, "#") == 0;
    if (strcmp(unit, "s") == 0 || strcmp(unit, "ns") == 0)
        extend(&phrase, "%s", as_seconds(*unit == 's' ? value : value / 1e9).text);
    else if (strcmp(unit, "B") == 0 || strcmp(unit, "bytes") == 0)
        extend(&phrase, "%s", as_bytes(value).text);
    else
        extend(&phrase, "%s%s%.20s", as_amount(value).text,
               is_plain || (fabs(value) >= 999.5 && !unit[1]) ? "" : " ", is_plain ? "" : unit);
    return phrase;
}

struct words derived_words(const char *key, double value)
{
    return strstr(key, "_rate") ? as_percent(value) : as_amount(value);
}
