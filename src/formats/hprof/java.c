#include "formats/hprof/java.h"

#include "formats/java_names.h"

const char *primitive_name(unsigned type)
{
    return type == TYPE_OBJECT ? NULL : java_primitives[type - TYPE_BOOLEAN];
}

Body java_body(const Java *java, Object object)
{
    if (object >= java->count)
        return (Body){.layout = java->layouts};
    Body body = java_body_at(java, java_offset(java, object), java_layout(java, object));
    if (body.type && body.tag != TAG_STRIPPED_ARRAY && body.values.size < body.length)
        body.length = 0;
    return body;
}

SlotId java_slot_named(const Java *java, SlotId chain, const char *name)
{
    SlotId slot = chain;
    while (slot && strcmp(java_slot_name(java, slot), name) != 0)
        slot = java_next_slot(java, slot);
    return slot;
}

/* The double nearest to the float's shortest decimal form, so that 0.1f shows and compares as 0.1. */
static double widen(float number)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    for (size_t i = 0; number != 0 && i < G_N_ELEMENTS(formats); i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        double wide = g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], number), NULL);
        if ((float)wide == number)
            return wide;
    }
    return number;
}

static Value decode(const Java *java, Bytes values, uint64_t at, unsigned type)
{
    switch (bytes_has(values, at, type_size(type, java->dialect.id_size)) ? type : 0) {
    case TYPE_OBJECT: {
        uint64_t id = read_id(values, at, java->dialect.id_size);
        return id ? value_object(java_find(java, id)) : (Value){.kind = VALUE_NULL};
    }
    case TYPE_BOOLEAN:
        return value_boolean(bytes_u8(values, at));
    case TYPE_CHAR:
        return value_integer(bytes_be16(values, at));
    case TYPE_FLOAT:
        return value_real(widen(float_from_bits(bytes_be32(values, at))));
    case TYPE_DOUBLE:
        return value_real(double_from_bits(bytes_be64(values, at)));
    case TYPE_BYTE:
        return value_integer((int8_t)bytes_u8(values, at));
    case TYPE_SHORT:
        return value_integer((int16_t)bytes_be16(values, at));
    case TYPE_INT:
        return value_integer((int32_t)bytes_be32(values, at));
    case TYPE_LONG:
        return value_integer((int64_t)bytes_be64(values, at));
    default:
        return (Value){.kind = VALUE_UNKNOWN};
    }
}

Value java_slot_value(const Java *java, const Body *body, SlotId id)
{
    const Slot *slot = java_slot(java, id);
    if (id == 0)
        return (Value){.kind = VALUE_ABSENT};
    Value value = decode(java, body->values, body->values.size - slot->from_end, slot->type);
    value.weak = value.kind == VALUE_OBJECT && !ref_keeps_alive(slot->marks);
    return value;
}

Value java_element(const Java *java, const Body *array, uint64_t index)
{
    if (index >= array->length)
        return (Value){.kind = VALUE_ABSENT};
    return decode(java, array->values, index * type_size(array->type, java->dialect.id_size), array->type);
}

Value java_part(const Java *java, const Body *body, Part part)
{
    return java_slot_value(java, body, body->tag == TAG_INSTANCE ? body->layout->parts[part] : 0);
}

Value java_field(const Java *java, Object object, const char *name)
{
    Body body = java_body(java, object);
    return java_slot_value(java, &body, java_slot_named(java, body.slots, name));
}

bool java_is(const Java *java, Object object, uint32_t traits)
{
    const Layout *layout = java_layout(java, object);
    return object < java->count && (layout->traits & traits) && layout->object != object;
}

Object java_next_with(const Java *java, Object object, uint32_t traits)
{
    if (!(java->dialect.traits & traits))
        return java->count;
    while (object < java->count && !java_is(java, object, traits))
        object++;
    return object;
}
