/* What an object's words mean: its values, where its properties lie, and how tables are laid out. */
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

/* From raw_shape_bits: the word of the first inline property; 0 if unknown. */
static inline uint32_t shape_first_inline(uint64_t bits)
{
    return bits >> 42 & 31;
}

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
Table table_of_collection(const Raw *raw, Object object, bool map);

static inline uint64_t table_word(Table *table, size_t entry, size_t column)
{
    return body_slot(&table->body, table->first + entry * table->stride + column);
}

/* A version 1 object's named properties, wherever they lie. A dictionary has free entries among them. */
typedef struct {
    Object object;
    size_t count;
    bool in_dictionary;
    Table table;
    Shape shape;
} Properties;

Properties properties_of(const Raw *raw, Object object);
Object property_key(Properties *properties, size_t index);
Value property_value(Properties *properties, size_t index);

/* The number of an array's or a list's elements; NO_INDEX if the dump does not hold it. */
int64_t raw_list_length(const Raw *raw, Object list);

/* What a function's `prototype` is, or NO_OBJECT. */
Object raw_prototype_property(const Raw *raw, Object function);

/* The value of a dictionary's entry. The global object's is taken out of its box. */
Value dictionary_value(Table *table, size_t entry);

#endif
