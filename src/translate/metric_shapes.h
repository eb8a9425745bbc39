// The counters that a journal names, and their OTF2 definitions.
#pragma once

#include "common/counter_records.h"
#include "translate/translator.h"

// OTF2 counts the members of a class in one byte.
enum { CLASS_MEMBERS_MAX = 255 };

struct shape {
    uint32_t set, set_count;
    bool is_host;
    double ns_per_tick;
    // One entry for each counter.
    ARRAY(OTF2_MetricMemberRef) members;
    ARRAY(size_t) series; // its place among the members of all shapes
    ARRAY(OTF2_Type) types;
    ARRAY(uint32_t) flags;
    // What events refer to, one for each CLASS_MEMBERS_MAX counters. Empty until it is used.
    ARRAY(OTF2_MetricRef) metrics;
};

struct metrics {
    ARRAY(struct shape *) shapes;        // by the journal's number
    ARRAY(struct shape *) used;          // in the order of their references
    ARRAY(OTF2_MetricMemberRef) members; // of all shapes, each once
    struct location *host;
};

// How many counters the class has that starts at the shape's FIRST.
static inline uint8_t class_size(const struct shape *shape, size_t first)
{
    size_t left = shape->members.count - first;
    return (uint8_t)(left < CLASS_MEMBERS_MAX ? left : CLASS_MEMBERS_MAX);
}

void shapes_take_counter(struct translator *translator, const struct record *record);
// Returns NULL if the journal has not defined it. From now on it takes no more counters.
const struct shape *shape_use(struct translator *translator, uint32_t number);
void shapes_define_and_free(struct translator *translator);
