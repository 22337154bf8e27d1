#include "formats/rawheap_static/item.h"

enum { TAGGED_NULL = 2, TAGGED_FALSE = 6, TAGGED_TRUE = 7, TAGGED_UNDEFINED = 0x0a };

/* The bytes of an item before its values or its text. */
enum { INSTANCE_HEAD = 18, ARRAY_HEAD = 21, STRING_HEAD = 16 };

Item static_read_item(Cursor *cursor, Tag tag, Object object)
{
    Bytes head = cursor_take(cursor, tag == TAG_INSTANCE ? INSTANCE_HEAD
                                     : tag == TAG_ARRAY  ? ARRAY_HEAD
                                                         : STRING_HEAD);
    Item item = {.tag = tag,
                 .id = bytes_le32(head, 0),
                 .class_id = bytes_le32(head, 4),
                 .size = bytes_le32(head, tag == TAG_STRING ? 8 : 12)};
    Waypoint start = {.offset = cursor->at, .object = object};
    if (tag == TAG_INSTANCE)
        item.values = (Values){start, bytes_le16(head, 16), TYPE_TAGGED};
    else if (tag == TAG_ARRAY)
        item.values = (Values){start, bytes_le32(head, 16), bytes_u8(head, 20)};
    else
        item.text = cursor_take(cursor, bytes_le32(head, 12));
    return item;
}

void static_skip_values(Cursor *cursor, Type type, uint64_t count)
{
    cursor->overrun |= type >= TYPE_COUNT;
    if (type != TYPE_TAGGED)
        cursor_take(cursor, count * type_width(type));
    else
        for (; count && !cursor->overrun; count--)
            static_next_cell(cursor, type);
}

Item static_item(const Static *dump, Object object)
{
    if (object >= dump->count)
        return (Item){0};
    Tag tag = dump->places[object] >> PLACE_TAG_SHIFT;
    if (tag == TAG_CLASS)
        return (Item){.tag = tag, .id = static_id(dump, object)};
    Cursor cursor = {.bytes = dump->file, .at = static_offset(dump, object)};
    Item item = static_read_item(&cursor, tag, object);
    item.values.count = (uint32_t)MIN(item.values.count, cursor_left(&cursor));
    return item;
}

static int compare_layout(const void *id, const void *layout)
{
    return ORDER(*(const uint32_t *)id, ((const Layout *)layout)->id);
}

const Layout *static_layout(const Static *dump, uint32_t id)
{
    static const Layout none = {.parts = {NO_FIELD, NO_FIELD, NO_FIELD, NO_FIELD}};
    const Layout *found = dump->layout_count
                              ? bsearch(&id, dump->layouts, dump->layout_count, sizeof none, compare_layout)
                              : NULL;
    return found ? found : &none;
}

Cell static_cell(const Static *dump, const Values *values, uint64_t index)
{
    if (index >= values->count)
        return (Cell){TYPE_UNKNOWN, 0};
    Waypoint from = values->start;
    if (values->type == TYPE_TAGGED)
        from = waypoint_before_item(dump->waypoints, from, index);
    Cursor cursor = {.bytes = dump->file, .at = from.offset};
    static_skip_values(&cursor, values->type, index - from.index);
    return static_next_cell(&cursor, values->type);
}

bool static_find_reference(const Static *dump, const Values *values, uint32_t *ordinal, uint32_t *index)
{
    if (!values_may_refer(values))
        return false;
    Waypoint at = waypoint_before_ref(dump->waypoints, values->start, *ordinal);
    Cursor cursor = {.bytes = dump->file, .at = at.offset};
    for (; at.index < values->count && !cursor.overrun; at.index++) {
        if (static_target(dump, static_next_cell(&cursor, values->type)) != NO_OBJECT &&
            at.ordinal++ == *ordinal) {
            *index = (uint32_t)at.index;
            return true;
        }
    }
    *ordinal -= at.ordinal;
    return false;
}

static Value tagged_value(uint64_t bits)
{
    if (bits == TAGGED_FALSE || bits == TAGGED_TRUE)
        return value_boolean(bits == TAGGED_TRUE);
    if (bits == TAGGED_NULL)
        return (Value){.kind = VALUE_NULL};
    return (Value){.kind = bits == TAGGED_UNDEFINED || bits == 0 ? VALUE_UNDEFINED : VALUE_UNKNOWN};
}

Value static_raw_value(const Static *dump, Cell cell)
{
    switch (cell.type) {
    case TYPE_BOOLEAN:
        return value_boolean(cell.bits);
    case TYPE_CHAR:
    case TYPE_LONG:
        return value_integer((int64_t)cell.bits);
    case TYPE_BYTE:
        return value_integer((int8_t)cell.bits);
    case TYPE_SHORT:
        return value_integer((int16_t)cell.bits);
    case TYPE_INT:
        return value_integer((int32_t)cell.bits);
    case TYPE_FLOAT:
        return value_real(float_from_bits((uint32_t)cell.bits));
    case TYPE_DOUBLE:
        return value_real(double_from_bits(cell.bits));
    case TYPE_TAGGED:
        return tagged_value(cell.bits);
    default:
        if (type_is_reference(cell.type) && cell.bits == 0)
            return (Value){.kind = VALUE_NULL};
        Value value = value_object(static_target(dump, cell));
        value.weak = cell.type == TYPE_WEAK;
        return value;
    }
}

Value static_value(const Static *dump, Cell cell)
{
    Value value = static_raw_value(dump, cell);
    Item item = static_item(dump, value.kind == VALUE_OBJECT ? value.object : NO_OBJECT);
    Kind kind = item.tag == TAG_INSTANCE ? static_layout(dump, item.class_id)->kind : KIND_OTHER;
    if (kind == KIND_NULL)
        return (Value){.kind = VALUE_NULL};
    return kind == KIND_BOX && item.values.count == 1
               ? static_raw_value(dump, static_cell(dump, &item.values, 0))
               : value;
}
