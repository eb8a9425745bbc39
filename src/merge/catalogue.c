#include "merge/catalogue.h"

#include "common/hash.h"

#include <stdlib.h>
#include <uthash.h>

struct item {
    struct definition definition;
    UT_hash_handle hh;
    uint64_t key[];
};

struct catalogue {
    struct item *by_key;
    ARRAY(struct item *) in_order[KIND_COUNT];
    word_list key, text;
};

struct catalogue *catalogue_new(void)
{
    return allocate(1, sizeof(struct catalogue));
}

void catalogue_free(struct catalogue *catalogue)
{
    if (!catalogue)
        return;
    HASH_CLEAR(hh, catalogue->by_key);
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        ARRAY_EACH (item, catalogue->in_order[kind]) {
            if ((*item)->definition.row.items != (*item)->key)
                free((*item)->definition.row.items);
            free(*item);
        }
        free(catalogue->in_order[kind].items);
    }
    free(catalogue->key.items);
    free(catalogue->text.items);
    free(catalogue);
}

static void fill_row(word_list *row, uint64_t head, const uint64_t *fields, size_t count)
{
    row->count = 0;
    ARRAY_ADD(*row, head);
    for (size_t i = 0; i < count; i++)
        ARRAY_ADD(*row, fields[i]);
}

// A new item's row is its key.
static struct item *find_or_add(struct catalogue *catalogue, enum kind kind, uint64_t head,
                                const uint64_t *fields, size_t count)
{
    word_list *key = &catalogue->key;
    fill_row(key, head, fields, count);
    uint64_t digest = 0;
    ARRAY_EACH (word, *key)
        digest = hash_add(digest, *word);
    unsigned bytes = (unsigned)(key->count * sizeof *key->items);
    struct item *item;
    HASH_FIND_BYHASHVALUE(hh, catalogue->by_key, key->items, bytes, (unsigned)digest, item);
    if (item)
        return item;
    enum kind list = list_of_kind(kind);
    item = allocate(1, sizeof *item + bytes);
    memcpy(item->key, key->items, bytes);
    item->definition =
        (struct definition){catalogue->in_order[list].count, {item->key, key->count, key->count}};
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, catalogue->by_key, item->key, bytes, (unsigned)digest, item);
    ARRAY_ADD(catalogue->in_order[list], item);
    return item;
}

struct definition *catalogue_add(struct catalogue *catalogue, enum kind kind,
                                 const uint64_t *fields, size_t count)
{
    return &find_or_add(catalogue, kind, row_head(kind, count), fields, count)->definition;
}

struct definition *catalogue_add_keyed(struct catalogue *catalogue, enum kind kind,
                                       const uint64_t *fields, size_t count, const uint64_t *key,
                                       size_t key_count)
{
    // No row has this head, so no key can be taken for one.
    struct item *item = find_or_add(catalogue, kind, ~(uint64_t)kind, key, key_count);
    if (item->definition.row.items == item->key) {
        item->definition.row = (word_list){0};
        fill_row(&item->definition.row, row_head(kind, count), fields, count);
    }
    return &item->definition;
}

uint64_t catalogue_add_text(struct catalogue *catalogue, const char *text)
{
    catalogue->text.count = 0;
    words_add_text(&catalogue->text, text);
    return catalogue_add(catalogue, KIND_STRING, catalogue->text.items, catalogue->text.count)
        ->reference;
}

const char *catalogue_text(const struct catalogue *catalogue, uint64_t string)
{
    return string < catalogue->in_order[KIND_STRING].count
               ? (const char *)fields_of(
                     &catalogue->in_order[KIND_STRING].items[string]->definition)
               : "";
}

void definition_add_field(struct definition *definition, uint64_t field)
{
    word_list *row = &definition->row;
    ARRAY_ADD(*row, field);
    *row->items = row_head(row_kind(row->items), row->count - 1);
}

size_t catalogue_longest_row(const struct catalogue *catalogue)
{
    size_t longest = 0;
    for (const struct item *item = catalogue->by_key; item; item = item->hh.next)
        if (item->definition.row.count > longest)
            longest = item->definition.row.count;
    return longest;
}

void catalogue_write(const struct catalogue *catalogue, OTF2_GlobalDefWriter *writer)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        ARRAY_EACH (item, catalogue->in_order[kind])
            definition_write(writer, (*item)->definition.reference, (*item)->definition.row.items);
}
