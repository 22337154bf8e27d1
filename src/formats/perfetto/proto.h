/* The protobuf wire format, read in place. A malformed field ends its message and sets the cursor's overrun.
 */
#ifndef HEAPTUI_FORMATS_PERFETTO_PROTO_H
#define HEAPTUI_FORMATS_PERFETTO_PROTO_H

#include "base/bytes.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

/* A field's number and wire type together, so that a switch passes over fields of an unexpected type. */
#define NUMBER_TAG(field) ((uint64_t)(field) << 3 | WIRE_VARINT)
#define BYTES_TAG(field) ((uint64_t)(field) << 3 | WIRE_BYTES)

typedef struct {
    uint64_t tag;
    uint64_t number; /* or the length that the bytes should have */
    Bytes bytes;
} ProtoField;

static inline uint64_t proto_varint(Cursor *cursor)
{
    if (cursor->at < cursor->bytes.size && cursor->bytes.data[cursor->at] < 0x80)
        return cursor->bytes.data[cursor->at++];
    return cursor_varint(cursor);
}

/* False at the end of the message, and at a bad field. If that one runs past the end, `field` gets what there
 * is of it. */
__attribute__((always_inline)) static inline bool proto_next(Cursor *cursor, ProtoField *field)
{
    *field = (ProtoField){.bytes.data = cursor->bytes.data};
    if (cursor->at >= cursor->bytes.size)
        return false;
    field->tag = proto_varint(cursor);
    unsigned wire = field->tag & 7;
    if (wire == WIRE_VARINT) {
        field->number = proto_varint(cursor);
    } else if (wire == WIRE_BYTES) {
        field->number = proto_varint(cursor);
        field->bytes = bytes_slice(cursor->bytes, cursor->at, field->number);
        cursor_take(cursor, field->number);
    } else if (wire == WIRE_FIXED64 || wire == WIRE_FIXED32) {
        cursor_take(cursor, wire == WIRE_FIXED64 ? 8 : 4);
    } else {
        cursor->overrun = true;
    }
    cursor->overrun |= field->tag < 8;
    return !cursor->overrun;
}

/* Passes over a row of fields with this one-byte tag and under 128 bytes each, faster than
 * proto_next would. Returns how many. */
static inline uint64_t proto_skip_short(Cursor *cursor, uint8_t tag)
{
    Bytes bytes = cursor->bytes;
    size_t at = cursor->at;
    uint64_t count = 0;
    for (; at + 2 + 0x80 <= bytes.size && bytes.data[at] == tag && bytes.data[at + 1] < 0x80; count++)
        at += 2 + (size_t)bytes.data[at + 1];
    cursor->at = at;
    return count;
}

/* After proto_next failed: the field is sound as far as it goes. */
static inline bool proto_is_cut(const ProtoField *field)
{
    return (field->tag & 7) == WIRE_BYTES && field->bytes.size < field->number;
}

/* The last field with this tag, or one of all zeros. */
ProtoField proto_find(Bytes message, uint64_t tag);

/* The same among the first few fields, for a small message that may be looked at any number of times. */
ProtoField proto_find_leading(Bytes message, uint64_t tag);

static inline Bytes proto_leading_bytes(Bytes message, unsigned field)
{
    return proto_find_leading(message, BYTES_TAG(field)).bytes;
}

static inline uint64_t proto_number(Bytes message, unsigned field)
{
    return proto_find(message, NUMBER_TAG(field)).number;
}

static inline Bytes proto_bytes(Bytes message, unsigned field)
{
    return proto_find(message, BYTES_TAG(field)).bytes;
}

/* Names are cut here, since one that is used many times would otherwise cost without bound. */
enum { LONGEST_TEXT = 4096 };

/* A copy, up to the first NUL. */
char *proto_copy_text(Bytes text);
#define proto_text(message, field) proto_copy_text(proto_bytes(message, field))

/* Walks one repeated field. */
typedef struct {
    Cursor message, packed;
    unsigned field;
} ProtoList;

static inline ProtoList proto_list(Bytes message, unsigned field)
{
    return (ProtoList){.message.bytes = message, .field = field};
}

bool proto_next_bytes(ProtoList *list, Bytes *item);

/* Moves `packed` to the next field that has any numbers. */
bool proto_refill(ProtoList *list);

/* Numbers may be packed, or not, or both. */
static inline bool proto_next_number(ProtoList *list, uint64_t *item)
{
    if (cursor_left(&list->packed) == 0 && !proto_refill(list))
        return false;
    *item = proto_varint(&list->packed);
    return true;
}

#endif
