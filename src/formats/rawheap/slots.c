#include "formats/rawheap/slots.h"

enum { DICTIONARY_BIT = 18, INLINE_BIT = 4, TABLE_HEADER = 4, BOOKMARK_EVERY = 64 };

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
    size_t at = keyed_lower_bound(raw->texts, raw->text_count, string);
    return at < raw->text_count && raw->texts[at].key == string ? raw->texts[at].item : 0;
}

Shape shape_read(const Raw *raw, Object shape)
{
    uint64_t bits = raw_shape_bits(raw, shape);
    uint32_t counts = (uint32_t)(bits >> 32), first_inline = counts >> 10 & 31, words = counts >> 15 & 0x7fff;
    Shape read = {.layout = raw_body(raw, raw_follow(raw, shape, raw->types->word.layout)),
                  .first_inline = first_inline,
                  .inline_slots = words > first_inline ? words - first_inline : 0,
                  .dictionary = bits >> DICTIONARY_BIT & 1};
    read.count = read.dictionary ? 0 : (uint32_t)MIN(counts & 1023, body_slots(&read.layout) / 2);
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

RefWalk ref_walk_start(const Raw *raw, Object object, bool has_raw_slots)
{
    const Type *type = raw_type(raw, object);
    RefWalk walk = {.body = {.raw = raw}, .object = object, .next = type->array ? FIRST_SLOT : 1};
    if (type->opaque)
        return walk;
    walk.body = raw_body(raw, object);
    walk.has_raw_slots = has_raw_slots && type->js_object;
    if (type->kind == KIND_WEAK_TABLE && raw->dialect.weak_entries)
        walk.first_entry = FIRST_SLOT + table_of_collection(raw, object, true).first;
    return walk;
}

bool ref_walk_skips(const RefWalk *walk)
{
    if (walk->first_entry)
        return walk->word >= walk->first_entry && (walk->word - walk->first_entry) % 3 == 1;
    Shape shape = shape_read(walk->body.raw, raw_shape(walk->body.raw, walk->object));
    size_t property = walk->word - shape.first_inline;
    return property < shape.count && shape_place(&shape, (uint32_t)property).stored != STORED_TAGGED;
}

/* Labelling every element of an array must not walk the array each time, so a long object is walked once,
 * leaving a bookmark at every so many references. */
static RefWalk nearest_bookmark(Raw *raw, Object object, uint32_t wanted)
{
    pthread_mutex_lock(&raw->lock);
    GArray *marks = g_hash_table_lookup(raw->bookmarks, GUINT_TO_POINTER(object));
    if (!marks) {
        marks = g_array_new(false, false, sizeof(RefWalk));
        RefWalk start = ref_walk_start(raw, object, true);
        g_array_append_val(marks, start);
        g_hash_table_insert(raw->bookmarks, GUINT_TO_POINTER(object), marks);
    }
    while (marks->len <= wanted) {
        RefWalk walk = g_array_index(marks, RefWalk, marks->len - 1);
        Object target;
        bool weak;
        for (size_t i = 0; i < BOOKMARK_EVERY; i++)
            ref_walk_next(&walk, &target, &weak);
        g_array_append_val(marks, walk);
    }
    RefWalk walk = g_array_index(marks, RefWalk, wanted);
    pthread_mutex_unlock(&raw->lock);
    return walk;
}

size_t raw_word_of_ref(Raw *raw, Object object, uint32_t ordinal)
{
    if (raw_shape(raw, object) != NO_OBJECT && ordinal-- == 0)
        return 0;
    RefWalk walk = ordinal < BOOKMARK_EVERY ? ref_walk_start(raw, object, true)
                                            : nearest_bookmark(raw, object, ordinal / BOOKMARK_EVERY);
    Object target;
    bool weak;
    for (uint32_t left = ordinal % BOOKMARK_EVERY + 1; left > 0; left--)
        ref_walk_next(&walk, &target, &weak);
    return walk.word;
}
