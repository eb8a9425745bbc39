// The journal's records of counters. As in records.h, the numbers and layouts are stored.
//
// A shape is the counters of one set that are alive on some thread, in order.
#pragma once

#include "common/records.h"

enum {
    RECORD_COUNTER = RECORD_FIRST_COUNTER, // fact: struct counter_record
    RECORD_COUNTS,                         // struct counts_record
};

enum counter_flag {
    COUNTER_IS_SIGNED = 1,
    COUNTER_IS_DOUBLE = 2,
    COUNTER_IS_GAUGE = 4,
    COUNTER_IS_ESTIMATE = 8,
    COUNTER_FOLLOWS_TIME = 16, // it counts nanoseconds while its thread runs
    COUNTER_HAS_BINARY_EXPONENT = 32,
    COUNTER_IS_HOST = 64,
};

// Adds a counter to the end of a shape. Shapes are numbered from 0, and defined in that order.
struct counter_record {
    uint32_t shape;
    uint32_t set, set_count;
    uint32_t flags;
    int64_t exponent;
    uint64_t ticks_per_second;
    char text[]; // the name, the unit and the description, one on each line
};

enum counts_flag {
    COUNTS_BEGIN = 1,       // totals start anew: another thread has taken up the location
    COUNTS_STAND_ALONE = 2, // they belong to no ENTER or LEAVE
    COUNTS_LAST = 4,        // they hold for later probes too, and the clocks among them run on
    COUNTS_OF_RANK = 8,     // a host's counters, read by the rank that was chosen to
};

// Counts never last longer than this, so that rounding and a paused machine cannot add up.
enum { COUNTS_LIFE_NS = 1000000 };

struct counts_record {
    uint32_t shape;
    uint16_t flags;
    uint16_t unused;
    // One for each counter of the shape. With COUNTS_LAST, then the tick at which they were read.
    uint64_t values[];
};
