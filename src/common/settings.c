#include "common/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_MAX_LENGTH = 100, NEAR_ENOUGH = 4 };

struct unit {
    const char *names;
    uint64_t factor;
};

static const struct unit size_units[] = {{"b|bytes", 1},           {"k|kb|kib", 1 << 10},
                                         {"m|mb|mib", 1 << 20},    {"g|gb|gib", 1 << 30},
                                         {"t|tb|tib", 1ull << 40}, {NULL, 0}};
static const struct unit time_units[] = {{"ns", 1},
                                         {"us|µs", 1000},
                                         {"ms", 1000000},
                                         {"s|sec", 1000000000},
                                         {"min", 60000000000},
                                         {"h", 3600000000000},
                                         {NULL, 0}};
static const struct unit count_units[] = {{"hz", 1}, {"k|khz", 1000}, {"m", 1000000}, {NULL, 0}};

static bool find_word(const char *words, struct span wanted, uint64_t *place)
{
    struct span list = span_of(words), word;
    for (*place = 0; span_next_item(&list, "|", &word); ++*place) {
        char copy[32];
        snprintf(copy, sizeof copy, "%.*s", SPAN_ARGUMENTS(word));
        if (span_is(wanted, copy))
            return true;
    }
    return false;
}

// strtoull would accept a sign and read past the span. Returns how many digits it took.
static size_t take_digits(struct span *text, uint64_t *number)
{
    size_t digits = 0;
    for (*number = 0; digits < 18 && text->length && *text->start >= '0' && *text->start <= '9';
         text->start++, text->length--, digits++)
        *number = *number * 10 + (uint64_t)(*text->start - '0');
    return digits;
}

// strtod follows the traced program's locale.
static bool parse_quantity(struct span text, const struct unit *units, bool needs_unit,
                           uint64_t *result)
{
    uint64_t whole, fraction = 0, factor = 1, place;
    size_t digits = take_digits(&text, &whole);
    double value = (double)whole;
    if (text.length && *text.start == '.') {
        text = (struct span){text.start + 1, text.length - 1};
        size_t decimals = take_digits(&text, &fraction);
        double part = (double)fraction;
        for (size_t i = 0; i < decimals; i++)
            part /= 10;
        value += part;
        digits += decimals;
    }
    text = span_trim(text);
    if (text.length) {
        while (units->names && !find_word(units->names, text, &place))
            units++;
        factor = units->factor;
    } else if (fraction || (needs_unit && whole)) {
        return false;
    }
    value *= (double)factor;
    if (!digits || !factor || value > 9e18)
        return false;
    *result = (uint64_t)(value + 0.5);
    return true;
}

bool duration_parse(struct span text, uint64_t *nanoseconds)
{
    return parse_quantity(span_trim(text), time_units, true, nanoseconds);
}

static bool take_range(struct span *list, uint64_t *first, uint64_t *last)
{
    if (!take_digits(list, first))
        return false;
    *last = *first;
    *list = span_trim(*list);
    if (!list->length || *list->start != '-')
        return true;
    *list = span_trim((struct span){list->start + 1, list->length - 1});
    bool whole = take_digits(list, last) && *last >= *first;
    *list = span_trim(*list);
    return whole;
}

static bool scan_ranges(struct span ranges, uint64_t number, bool *found)
{
    bool any = false;
    for (struct span item; span_next_item(&ranges, ",;", &item); any = true) {
        for (uint64_t first, last; item.length; *found |= number >= first && number <= last)
            if (!take_range(&item, &first, &last))
                return false;
    }
    return any;
}

bool ranges_are_valid(struct span ranges)
{
    bool found = false;
    return scan_ranges(ranges, 0, &found);
}

bool ranges_contain(struct span ranges, uint64_t number)
{
    bool found = false;
    scan_ranges(ranges, number, &found);
    return found;
}

static bool is_name(struct span text)
{
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    return text.length <= NAME_MAX_LENGTH && strspn(text.start, allowed) >= text.length;
}

// Returns NULL, or what the value should have been.
static const char *parse_value(const struct setting_row *row, struct setting_value *value)
{
    switch (row->type) {
    case TYPE_NAME:
        return is_name(value->text) ? NULL : "up to 100 letters, digits, dots and dashes";
    case TYPE_CHOICE:
        return find_word(row->form, value->text, &value->number) ? NULL : row->form;
    case TYPE_NUMBER:
        return parse_quantity(value->text, count_units, false, &value->number) ? NULL
                                                                               : "a whole number";
    case TYPE_SIZE:
        return parse_quantity(value->text, size_units, false, &value->number)
                   ? NULL
                   : "a size, such as 500M or 2G";
    case TYPE_DURATION:
        return duration_parse(value->text, &value->number) ? NULL
                                                           : "a time with its unit, such as 100ms";
    case TYPE_RANGES:
        return !value->text.length || ranges_are_valid(value->text)
                   ? NULL
                   : "numbers and ranges, such as 0-3,8";
    default:
        return NULL;
    }
}

bool setting_parse(enum setting setting, const char *text, struct setting_value *value,
                   char problem[MESSAGE_MAX])
{
    const struct setting_row *row = &setting_table[setting];
    *value = (struct setting_value){.text = span_trim(span_of(text))};
    if (!value->text.length)
        value->text = span_of(row->fallback);
    char bound[64];
    const char *expected = parse_value(row, value);
    if (!expected && value->number && value->number < row->smallest) {
        bool is_size = row->type == TYPE_SIZE;
        snprintf(bound, sizeof bound, "at least %llu%s",
                 (unsigned long long)(row->smallest / (is_size ? 1 << 20 : 1000000)),
                 is_size ? "M" : "ms");
        expected = bound;
    } else if (!expected && row->largest && value->number > row->largest) {
        snprintf(bound, sizeof bound, "at most %llu", (unsigned long long)row->largest);
        expected = bound;
    }
    if (!expected)
        return true;
    snprintf(problem, MESSAGE_MAX, "%s cannot be '%.200s': expected %s", row->variable, text,
             expected);
    *value = (struct setting_value){.text = span_of(row->fallback)};
    parse_value(row, value);
    return false;
}

static bool is_known_variable(struct span name, char problem[MESSAGE_MAX])
{
    const char *nearest = NULL;
    size_t least = NEAR_ENOUGH + 1;
    for (const struct setting_row *row = setting_table; row < setting_table + SETTING_COUNT;
         row++) {
        if (strncmp(name.start, row->variable, name.length) == 0 && !row->variable[name.length])
            return true;
        size_t distance = text_distance(name, span_of(row->variable));
        if (distance < least) {
            least = distance;
            nearest = row->variable;
        }
    }
    snprintf(problem, MESSAGE_MAX, "%.*s is not a setting; %s%s", SPAN_ARGUMENTS(name),
             nearest ? "the nearest is " : "'ranktrace run --help' lists them",
             nearest ? nearest : "");
    return false;
}

unsigned settings_load(struct settings *settings, void (*complain)(const char *problem))
{
    char problem[MESSAGE_MAX];
    unsigned problems = 0;
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *text = getenv(setting_table[setting].variable);
        if (setting_parse(setting, text ? text : "", &settings->of[setting], problem))
            continue;
        problems++;
        if (complain)
            complain(problem);
    }
    for (char **entry = environ; entry && *entry; entry++) {
        struct span name = {*entry, strcspn(*entry, "=")};
        size_t prefix = strlen(SETTING_PREFIX);
        if (name.length < prefix || !span_is((struct span){*entry, prefix}, SETTING_PREFIX) ||
            is_known_variable(name, problem))
            continue;
        problems++;
        if (complain)
            complain(problem);
    }
    return problems;
}
