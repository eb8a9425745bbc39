// The RANKTRACE_* settings. One table yields their parsing, the options of `ranktrace run`,
// --help and the manual. Nothing here allocates.
#pragma once

#include "common/message.h"
#include "common/text.h"

#include <stdbool.h>
#include <stdint.h>

#define SETTING_PREFIX "RANKTRACE_"

enum setting {
    SETTING_DIR,
    SETTING_JOURNAL_DIR,
    SETTING_MAX_SIZE,
    SETTING_KEEP,
    SETTING_RANKS,
    SETTING_INCLUDE,
    SETTING_EXCLUDE,
    SETTING_POLLS,
    SETTING_MPI_THREADS,
    SETTING_SAMPLE_RATE,
    SETTING_SAMPLE_COUNTER,
    SETTING_SAMPLE_PERIOD,
    SETTING_CLOCK,
    SETTING_COUNTERS,
    SETTING_COUNTER_ERRORS,
    SETTING_COUNTER_DOMAIN,
    SETTING_COUNTER_SHARING,
    SETTING_COUNTER_TURN,
    SETTING_COUNTER_READS,
    SETTING_HOST_INTERVAL,
    SETTING_PAPI_LIBRARY,
    SETTING_RUN,
    SETTING_PARENT_RUN,
    SETTING_COUNT
};

// The numbers of the choices, in the order of their words in the table.
enum { KEEP_START, KEEP_END };
enum { POLLS_FOLD, POLLS_KEEP };
enum { MPI_THREADS_HIDE, MPI_THREADS_SHOW };
enum { CLOCK_SETTING_AUTO, CLOCK_SETTING_SYSTEM };
enum { COUNTER_ERRORS_WARN, COUNTER_ERRORS_FATAL };
enum { COUNTER_DOMAIN_USER, COUNTER_DOMAIN_KERNEL, COUNTER_DOMAIN_ALL };
enum { COUNTER_SHARING_TURNS, COUNTER_SHARING_MULTIPLEX };
enum { COUNTER_READS_NEEDED, COUNTER_READS_ALWAYS };

enum setting_type {
    TYPE_TEXT,
    TYPE_NAME,     // letters, digits, '.', '_' and '-'
    TYPE_CHOICE,   // one of the words in `form`; the number is its place there
    TYPE_NUMBER,   // from 0 to `largest`
    TYPE_SIZE,     // the number is in bytes
    TYPE_DURATION, // the number is in nanoseconds
    TYPE_RANGES,   // such as 0-3,8
};

struct setting_row {
    const char *variable; // with its prefix
    const char *option;   // of `ranktrace run`, without dashes; NULL if we set it ourselves
    char letter;          // the short option, or 0
    enum setting_type type;
    const char *form; // stands for the value in help
    const char *fallback;
    const char *help;
    uint64_t smallest, largest; // of a number other than 0; 0 for no bound
};

extern const struct setting_row setting_table[SETTING_COUNT];

struct setting_value {
    struct span text; // trimmed; points into the environment or the table
    uint64_t number;
};

struct settings {
    struct setting_value of[SETTING_COUNT];
};

// Empty text gives the default. Bad text gives the default too, with false and a message.
bool setting_parse(enum setting setting, const char *text, struct setting_value *value,
                   char problem[MESSAGE_MAX]);

// Reads the environment. Calls COMPLAIN, if given, for each bad value and each RANKTRACE_
// variable that is no setting; returns how many there were.
unsigned settings_load(struct settings *settings, void (*complain)(const char *problem));

// Whether a list of ranges, such as "0-3, 8", is well formed, and whether it holds a number.
bool ranges_are_valid(struct span ranges);
bool ranges_contain(struct span ranges, uint64_t number);
// Reads a time such as "1.5 ms". A bare number other than 0 is ambiguous, and refused.
bool duration_parse(struct span text, uint64_t *nanoseconds);
