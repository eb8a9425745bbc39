// Every kind of OTF2 definition as a row of numbers, in the order of the library's arguments, so
// that one piece of code can map, compare and store them all.
#pragma once

#include "common/array.h"

#include <otf2/otf2.h>
#include <stdbool.h>

// The kinds of reference. The first are those of OTF2_MappingType, which events use too.
enum space {
    SPACE_SYSTEM_NODE = OTF2_MAPPING_MAX,
    SPACE_METRIC_MEMBER,
    SPACE_DIMENSION,
    SPACE_TOPOLOGY,
    SPACE_IO_PARADIGM,
    SPACE_COUNT,
    SPACE_NONE = SPACE_COUNT
};

// In the order of writing: a kind refers only to itself and to earlier ones.
enum kind {
    KIND_STRING, // the text, padded with zeros
    KIND_PARADIGM,
    KIND_PARADIGM_PROPERTY,
    KIND_IO_PARADIGM,
    KIND_ATTRIBUTE,
    KIND_SYSTEM_NODE,
    KIND_LOCATION_GROUP,
    KIND_LOCATION,
    KIND_REGION,
    KIND_GROUP,
    KIND_METRIC_MEMBER,
    KIND_METRIC_CLASS,
    KIND_METRIC_INSTANCE, // its scope comes after that scope's space, as a type
    KIND_COMM,
    KIND_INTER_COMM,
    KIND_PARAMETER,
    KIND_WINDOW,
    KIND_DIMENSION,
    KIND_TOPOLOGY,
    KIND_SOURCE_LINE,
    KIND_CALLING_CONTEXT,
    KIND_INTERRUPT_GENERATOR,
    KIND_IO_FILE,
    KIND_IO_DIRECTORY,
    KIND_IO_HANDLE,
    KIND_SYSTEM_NODE_DOMAIN,
    KIND_SYSTEM_NODE_PROPERTY,
    KIND_LOCATION_GROUP_PROPERTY,
    KIND_LOCATION_PROPERTY,
    KIND_METRIC_RECORDER,
    KIND_COORDINATE,
    KIND_CALLING_CONTEXT_PROPERTY,
    KIND_IO_FILE_PROPERTY,
    KIND_IO_HANDLE_STATE,
    KIND_COUNT
};

// The places of the fields that the merge looks into.
enum { FIELD_NAME = 0 };
enum { GROUP_TYPE = 1, GROUP_PARADIGM, GROUP_FLAGS, GROUP_MEMBERS };
enum { COMM_GROUP = 1, COMM_PARENT, INTER_COMM_SECOND_GROUP = 2 };
enum { WINDOW_COMM = 1, TOPOLOGY_COMM = 1, IO_HANDLE_COMM = 4 };
enum { COORDINATE_TOPOLOGY, COORDINATE_RANK };
enum { PROPERTY_OWNER, PROPERTY_NAME, PROPERTY_TYPE, PROPERTY_VALUE };
enum { NODE_PARENT = 2 };

typedef ARRAY(uint64_t) word_list;

// Two arguments: an array of these numbers, and its length.
#define FIELDS(...) (const uint64_t[]){__VA_ARGS__}, LENGTH_OF(((const uint64_t[]){__VA_ARGS__}))

// A stored row is this word, and then its fields. Its own reference is its place in its space.
static inline uint64_t row_head(enum kind kind, size_t fields)
{
    return kind | (uint64_t)fields << 8;
}

static inline enum kind row_kind(const uint64_t *row)
{
    return (enum kind)(*row & 0xff);
}

static inline size_t row_fields(const uint64_t *row)
{
    return *row >> 8;
}

static inline bool is_undefined(uint64_t reference)
{
    return reference == OTF2_UNDEFINED_UINT32 || reference == OTF2_UNDEFINED_UINT64;
}

static inline uint64_t location_of(uint32_t process, uint64_t thread)
{
    return thread << 32 | process;
}

// The space in which a kind defines a reference.
enum space space_of_kind(enum kind kind);
// Kinds that share a space are listed with the first of them, because they refer to each other.
enum kind list_of_kind(enum kind kind);
// The space into which a field refers.
enum space space_of_field(enum kind kind, const uint64_t *fields, size_t field);
size_t value_bytes(OTF2_Type type);
void words_add_text(word_list *words, const char *text);

// Appends the rows of an archive, by list and reference. Returns NULL, or what is wrong with it.
const char *definitions_read(const char *anchor, word_list *rows);
OTF2_ErrorCode definition_write(OTF2_GlobalDefWriter *writer, uint64_t self, const uint64_t *row);
