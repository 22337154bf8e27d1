#include "formats/rawheap/slots.h"

enum { DICTIONARY_BIT = 18, INLINE_BIT = 4, TABLE_HEADER = 4 };

Value raw_value(const Raw *raw, uint64_t word)
{
    if (word >> 48 == 0xffff)
        return value_integer((int32_t)(uint32_t)word);
    if (word >> 48)
        return value_real(double_from_bits(word - (UINT64_C(1) << 48)));
    switch (word) {
    case WORD_UNDEFINED:
        return (Value){.kind = VALUE_UNDEFINED};
    case WORD_NULL:
        return (Value){.kind = VALUE_NULL};
    case WORD_FALSE:
    case WORD_TRUE:
        return value_boolean(word == WORD_TRUE);
    case 0:
    case WORD_HOLE:
        return (Value){.kind = VALUE_ABSENT};
    default: {
        Value value = value_object(raw_target(raw, word));
        value.weak = word_is_pointer(word) && (word & 1);
        return value;
    }
    }
}

NameId raw_text(const Raw *raw, Object string)
{
    const Keyed *text = keyed_find(raw->texts, raw->text_count, string);
    return text ? text->item : 0;
}

Shape shape_read(const Raw *raw, Object shape)
{
    uint64_t bits = raw_shape_bits(raw, shape);
    uint32_t properties = bits >> 32 & 1023, words = bits >> 47 & 0x7fff;
    uint32_t first_inline = shape_first_inline(bits);
    Shape read = {.layout = raw_body(raw, raw_follow(raw, shape, raw->types->word.layout)),
                  .first_inline = first_inline,
                  .inline_slots = words > first_inline ? words - first_inline : 0,
                  .dictionary = bits >> DICTIONARY_BIT & 1};
    read.count = read.dictionary ? 0 : (uint32_t)MIN(properties, body_slots(&read.layout) / 2);
    return read;
}

Object shape_key(Shape *shape, uint32_t property)
{
    return raw_target(shape->layout.raw, body_slot(&shape->layout, 2 * property));
}

Place shape_place(Shape *shape, uint32_t property)
{
    uint64_t attributes = body_slot(&shape->layout, 2 * property + 1), representation = attributes >> 5 & 3;
    if (attributes >> INLINE_BIT & 1)
        return (Place){true, representation == 3 ? STORED_TAGGED : (Stored)representation,
                       shape->first_inline + property};
    return (Place){false, STORED_TAGGED, FIRST_SLOT + (size_t)(property - shape->inline_slots)};
}

bool shape_has_raw_slots(Shape *shape)
{
    for (uint32_t property = 0; property < shape->count; property++)
        if (shape_place(shape, property).stored != STORED_TAGGED)
            return true;
    return false;
}

Value place_value(const Raw *raw, Object object, Place place)
{
    Body body =
        raw_body(raw, place.in_object ? object : raw_follow(raw, object, raw->types->word.properties));
    if (place.word >= body.words)
        return (Value){.kind = VALUE_UNKNOWN};
    uint64_t word = body_word(&body, place.word);
    if (place.stored == STORED_TAGGED)
        return raw_value(raw, word);
    return place.stored == STORED_INTEGER ? value_integer((int32_t)(uint32_t)word)
                                          : value_real(double_from_bits(word));
}

Table table_of_dictionary(const Raw *raw, Object dictionary)
{
    Table table = {.body = raw_body(raw, dictionary), .first = TABLE_HEADER, .stride = 3};
    size_t slots = body_slots(&table.body);
    table.used = table.live = slots > TABLE_HEADER ? (slots - TABLE_HEADER) / 3 : 0;
    return table;
}

Table table_of_collection(const Raw *raw, Object object, bool map)
{
    Table table = {.body = raw_body(raw, object), .stride = map ? 3 : 2};
    size_t slots = MAX(body_slots(&table.body), TABLE_HEADER) - TABLE_HEADER;
    size_t capacity = table.used = table.live = slots / (table.stride + 1);
    if (raw->dialect.version == 1) {
        size_t live = (uint32_t)body_slot(&table.body, 0), deleted = (uint32_t)body_slot(&table.body, 1);
        size_t stated = (uint32_t)body_slot(&table.body, 2);
        capacity = MIN(stated, slots);
        table.used = MIN(live + deleted, (slots - capacity) / table.stride);
        table.live = MIN(live, table.used);
    }
    table.first = TABLE_HEADER + capacity;
    return table;
}

int64_t raw_list_length(const Raw *raw, Object list)
{
    size_t offset = raw_type(raw, list)->length * 8U;
    Bytes bytes = raw_body(raw, list).bytes;
    return raw->dialect.version == 1 && offset && bytes_has(bytes, offset, 4)
               ? (int64_t)bytes_le32(bytes, offset)
               : NO_INDEX;
}

Object raw_prototype_property(const Raw *raw, Object function)
{
    Object held = raw_follow(raw, function, raw->types->word.proto_or_shape);
    return raw_type(raw, held)->kind == KIND_SHAPE ? raw_follow(raw, held, raw->types->word.proto) : held;
}

Value dictionary_value(Table *table, size_t entry)
{
    const Raw *raw = table->body.raw;
    uint64_t word = table_word(table, entry, 1);
    Object box = raw_target(raw, word);
    if (raw_type(raw, box)->kind != KIND_BOX)
        return raw_value(raw, word);
    Body body = raw_body(raw, box);
    return raw_value(raw, body_word(&body, 1));
}

Properties properties_of(const Raw *raw, Object object)
{
    Object storage = raw_follow(raw, object, raw->types->word.properties);
    Properties properties = {.object = object,
                             .in_dictionary = raw_type(raw, storage)->kind == KIND_DICTIONARY};
    if (properties.in_dictionary)
        properties.table = table_of_dictionary(raw, storage);
    else
        properties.shape = shape_read(raw, raw_shape(raw, object));
    properties.count = properties.in_dictionary ? properties.table.used : properties.shape.count;
    return properties;
}

Object property_key(Properties *properties, size_t index)
{
    if (properties->in_dictionary)
        return raw_target(properties->table.body.raw, table_word(&properties->table, index, 0));
    return shape_key(&properties->shape, (uint32_t)index);
}

Value property_value(Properties *properties, size_t index)
{
    if (properties->in_dictionary)
        return dictionary_value(&properties->table, index);
    return place_value(properties->shape.layout.raw, properties->object,
                       shape_place(&properties->shape, (uint32_t)index));
}
