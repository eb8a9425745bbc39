// The definitions of the merged archive, each stored once.
#pragma once

#include "merge/definitions.h"

struct definition {
    uint64_t reference; // the next of its space, unless the caller changes it
    word_list row;
};

struct catalogue *catalogue_new(void);
void catalogue_free(struct catalogue *catalogue);

// Returns the definition with these fields, and adds it if it is new.
struct definition *catalogue_add(struct catalogue *catalogue, enum kind kind,
                                 const uint64_t *fields, size_t count);
// The same for one that is told from others by a key. Its first fields stay, but may be edited.
struct definition *catalogue_add_keyed(struct catalogue *catalogue, enum kind kind,
                                       const uint64_t *fields, size_t count, const uint64_t *key,
                                       size_t key_count);
uint64_t catalogue_add_text(struct catalogue *catalogue, const char *text);
const char *catalogue_text(const struct catalogue *catalogue, uint64_t string);

static inline uint64_t *fields_of(const struct definition *definition)
{
    return definition->row.items + 1;
}

void definition_add_field(struct definition *definition, uint64_t field);

size_t catalogue_longest_row(const struct catalogue *catalogue);
// Call it under archive_guard.
void catalogue_write(const struct catalogue *catalogue, OTF2_GlobalDefWriter *writer);
