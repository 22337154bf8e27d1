#include "formats/dart/record.h"

#include "formats/utf16.h"

const char *const dart_positions[NAMED_POSITIONS] = {"$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9"};

void dart_read_data(Cursor *cursor, Record *record)
{
    size_t start = cursor->at;
    if (record->tag == DATA_LATIN1 || record->tag == DATA_UTF16) {
        record->number = dart_number(cursor);
        uint64_t kept = dart_number(cursor);
        record->text = cursor_take(cursor, MIN(kept, UINT64_MAX / 2) * (record->tag == DATA_UTF16 ? 2 : 1));
    } else if (record->tag == DATA_LENGTH || record->tag == DATA_BOOLEAN || record->tag == DATA_INTEGER) {
        record->number = dart_number(cursor);
        record->text = bytes_slice(cursor->bytes, start, cursor->at - start);
    } else if (record->tag == DATA_DOUBLE) {
        record->number = cursor_le64(cursor);
    } else if (record->tag == DATA_NAME) {
        record->text = dart_string(cursor);
    }
}

Record dart_record(const Dart *dart, Object object)
{
    if (object >= dart->count)
        return (Record){.object = NO_OBJECT, .layout = dart->layouts};
    Cursor cursor = {.bytes = dart->file, .at = dart->offsets[object]};
    Record record = dart_read_record(dart, &cursor, object);
    record.slot_count = MIN(record.slot_count, cursor_left(&cursor));
    return record;
}

static Waypoint first_slot(const Record *record)
{
    return (Waypoint){.offset = record->slots_at, .object = record->object};
}

Object dart_target(const Dart *dart, const Record *record, uint64_t slot)
{
    if (slot >= record->slot_count)
        return NO_OBJECT;
    Waypoint from = waypoint_before_item(dart->waypoints, first_slot(record), slot);
    Cursor cursor = {.bytes = dart->file, .at = from.offset};
    dart_skip_numbers(&cursor, slot - from.index);
    return dart_object(dart, dart_number(&cursor));
}

Record dart_follow(const Dart *dart, const Record *record, Part part)
{
    return dart_record(dart, dart_target(dart, record, record->layout->parts[part]));
}

uint64_t dart_slot_of_ref(const Dart *dart, const Record *record, uint32_t ordinal)
{
    Waypoint at = first_slot(record);
    if (record->slot_count > WAYPOINT_STRIDE)
        at = waypoint_before_ref(dart->waypoints, at, ordinal);
    Cursor cursor = {.bytes = dart->file, .at = at.offset};
    for (; at.index < record->slot_count; at.index++)
        if (dart_object(dart, dart_number(&cursor)) != NO_OBJECT &&
            !dart_slot(dart, record->layout, at.index)->omitted && at.ordinal++ == ordinal)
            break;
    return at.index;
}

/* A _Mint is signed LEB128, where a _Smi is its 64 bits as an unsigned number. */
static int64_t integer_of(const Record *record)
{
    size_t bits = record->text.size * 7;
    bool negative =
        record->layout->kind == KIND_MINT && bits > 0 && bits < 64 && record->number >> (bits - 1);
    return (int64_t)(negative ? record->number | UINT64_MAX << bits : record->number);
}

Value dart_value(const Record *record)
{
    switch (record->tag) {
    case DATA_NULL:
        return (Value){.kind = VALUE_NULL};
    case DATA_BOOLEAN:
        return value_boolean(record->number);
    case DATA_INTEGER:
        return value_integer(integer_of(record));
    case DATA_DOUBLE:
        return value_real(double_from_bits(record->number));
    default:
        return record->layout->kind == KIND_SENTINEL ? (Value){.kind = VALUE_UNDEFINED}
                                                     : value_object(record->object);
    }
}

Value dart_slot_value(const Dart *dart, const Record *record, uint64_t slot)
{
    Record target = dart_record(dart, dart_target(dart, record, slot));
    Value value = dart_value(&target);
    value.weak = value.kind == VALUE_OBJECT && !ref_keeps_alive(dart_slot(dart, record->layout, slot)->marks);
    return value;
}

static void append_utf16(const Record *record, size_t end, GString *out)
{
    bool cut = record->number > record->text.size / 2;
    for (size_t at = 0; at < record->text.size && out->len <= end;) {
        gunichar unit = bytes_le16(record->text, at);
        if (utf16_starts_pair(unit) && cut && at + 2 == record->text.size)
            return; /* the writer kept half of a pair */
        at += 2 * utf16_append(out, unit, bytes_le16(record->text, at + 2));
    }
}

void dart_append_text(const Record *record, size_t limit, GString *out)
{
    size_t end = out->len + MIN(limit, G_MAXINT);
    if (record->tag == DATA_UTF16)
        append_utf16(record, end, out);
    else if (record->tag == DATA_NAME)
        g_string_append_len(out, (const char *)record->text.data, (gssize)MIN(record->text.size, limit));
    else if (record->tag == DATA_LATIN1)
        for (size_t at = 0; at < record->text.size && out->len <= end; at++)
            g_string_append_unichar(out, record->text.data[at]);
}
