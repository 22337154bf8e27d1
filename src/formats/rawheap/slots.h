/* What an object's words mean: which are references, where its properties lie, and how tables are laid out.
 */
#ifndef HEAPTUI_FORMATS_RAWHEAP_SLOTS_H
#define HEAPTUI_FORMATS_RAWHEAP_SLOTS_H

#include "formats/rawheap/raw.h"

Value raw_value(const Raw *raw, uint64_t word);

/* The text of a string that is some object's key; else 0. */
NameId raw_text(const Raw *raw, Object string);

/* The properties that a hidden class gives its instances. Version 2 has none of this. */
typedef struct {
    Body layout;
    uint32_t count, first_inline, inline_slots;
    bool dictionary;
} Shape;

Shape shape_read(const Raw *raw, Object shape);

typedef enum { STORED_TAGGED, STORED_INTEGER, STORED_DOUBLE } Stored;

typedef struct {
    bool in_object;
    Stored stored;
    size_t word; /* of the object, or of its Properties array */
} Place;

Object shape_key(Shape *shape, uint32_t property);
Place shape_place(Shape *shape, uint32_t property);
bool shape_has_raw_slots(Shape *shape);
Value place_value(const Raw *raw, Object object, Place place);

/* Entries of `stride` slots, key first, from slot `first`: a dictionary, or the table of a Map or a Set. */
typedef struct {
    Body body;
    size_t first, stride;
    size_t used; /* entries to look at, absent ones among them */
    size_t live; /* of a version 1 Map or Set; else the same as `used` */
} Table;

Table table_of_dictionary(const Raw *raw, Object dictionary);
Table table_of_collection(const Raw *raw, Object table, bool map);

static inline uint64_t table_word(Table *table, size_t entry, size_t column)
{
    return body_slot(&table->body, table->first + entry * table->stride + column);
}

/* Walks an object's references in the order in which the builder was given them. */
typedef struct {
    Body body;
    size_t next, word; /* `word` is where the last one was found */
    Object object;
    bool has_raw_slots;
    size_t first_entry; /* the word of a weak table's first key, whose values are the builder's; else 0 */
} RefWalk;

/* `has_raw_slots` may be true of any object; false only saves time. */
RefWalk ref_walk_start(const Raw *raw, Object object, bool has_raw_slots);
bool ref_walk_skips(const RefWalk *walk);

/* Finds the next reference after that to the hidden class. */
static inline bool ref_walk_next(RefWalk *walk, Object *target, bool *weak)
{
    while (walk->next < walk->body.words) {
        uint64_t word = body_word(&walk->body, walk->word = walk->next++);
        if ((*target = raw_target(walk->body.raw, word)) == NO_OBJECT)
            continue;
        if (G_UNLIKELY(walk->has_raw_slots || walk->first_entry) && ref_walk_skips(walk))
            continue;
        *weak = word & 1;
        return true;
    }
    return false;
}

/* The word that holds the object's reference of this ordinal. */
size_t raw_word_of_ref(Raw *raw, Object object, uint32_t ordinal);

#endif
