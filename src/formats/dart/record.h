/* The objects of a Dart snapshot, decoded from the mapped file. The file numbers them from 1, and the first
 * is its root, which the heap's made-up root replaces. */
#ifndef HEAPTUI_FORMATS_DART_RECORD_H
#define HEAPTUI_FORMATS_DART_RECORD_H

#include "formats/waypoints.h"

enum { FIRST_ID = 2 };

typedef enum {
    DATA_NONE,
    DATA_NULL,
    DATA_BOOLEAN,
    DATA_INTEGER,
    DATA_DOUBLE,
    DATA_LATIN1,
    DATA_UTF16,
    DATA_LENGTH,
    DATA_NAME,
} DataTag;

/* The classes whose objects are more than their fields. */
typedef enum {
    KIND_OTHER,
    KIND_ROOT_GROUP,
    KIND_ISOLATE,
    KIND_SENTINEL, /* the value of a variable that has not been set */
    KIND_MINT,
    KIND_LIST, /* of fixed length */
    KIND_GROWABLE,
    KIND_MAP, /* keys and values by turns in one list */
    KIND_SET,
    KIND_HASH_MAP, /* chains of entries */
    KIND_HASH_SET,
    KIND_HASH_ENTRY,
    KIND_EXPANDO,
    KIND_WEAK_PROPERTY,
    KIND_WEAK_REFERENCE,
    KIND_WEAK_ARRAY,
    KIND_FINALIZER_ENTRY,
    KIND_CLOSURE,
    KIND_CONTEXT,
    KIND_FRAME, /* of a suspended async or sync* function */
    KIND_RECORD,
    KIND_FUTURE,
    KIND_LISTENER,
    KIND_STATE,
    KIND_ELEMENT,
} Kind;

/* Fields that the reader follows. Their slots differ between classes and between releases. */
typedef enum {
    PART_DATA,
    PART_USED,
    PART_DELETED,
    PART_KEY,
    PART_VALUE,
    PART_NEXT,
    PART_FUNCTION,
    PART_OWNER,
    PART_WRAPPED,
    PART_LIBRARY,
    PART_PARENT,
    PART_NAME,
    PART_RECORD_NAMES,
    PART_WIDGET,
    PART_ELEMENT,
    PART_LIFECYCLE,
    PART_COUNT
} Part;

#define NO_SLOT UINT32_MAX

/* What one position among an object's references means. */
typedef struct {
    NameId name;
    Ref marks;
    uint16_t link;    /* a LinkKind */
    uint8_t plumbing; /* shown only in the raw view */
    uint8_t omitted;  /* not among the heap's references, since a weak entry stands for it */
} Slot;

/* One class of the file's table. */
typedef struct {
    uint32_t first_slot, slot_count; /* in Dart.slots */
    Slot rest;                       /* the slots past those */
    uint32_t kind;                   /* a Kind */
    uint32_t key;                    /* a hash of its library and name */
    uint32_t parts[PART_COUNT];      /* slots, or NO_SLOT */
} Layout;

typedef struct {
    Bytes file;
    Object count;
    const uint64_t *offsets; /* of each object's record */
    const Layout *layouts;   /* by class number; 0 is the unknown class */
    const Slot *slots;
    const uint32_t *hashes;
    const Keyed *record_names; /* key: from dart_field_key; item: NameId */
    size_t layout_count, slot_count, hash_count, record_name_count;
    Waypoints waypoints;
} Dart;

typedef struct {
    Object object;
    const Layout *layout;
    uint64_t class_number, size;
    uint64_t tag;    /* a DataTag */
    uint64_t number; /* the data's value, bits or length */
    Bytes text;      /* the data's text, or an integer's encoding */
    uint64_t slot_count;
    size_t slots_at;
} Record;

/* The names of a record's first positional fields. */
enum { NAMED_POSITIONS = 9 };
extern const char *const dart_positions[NAMED_POSITIONS];

/* A record's shape is the number of its list of names, above this many bits for the number of its fields. */
enum { SHAPE_FIELD_BITS = 16, MOST_RECORD_FIELDS = 1 << SHAPE_FIELD_BITS };

/* Names a record's field by its list of names, and by how many fields follow it. */
static inline uint64_t dart_field_key(uint64_t names, uint64_t following)
{
    return names << SHAPE_FIELD_BITS | following;
}

#define VARINT_ENDS UINT64_C(0x8080808080808080)

/* As cursor_varint, but with no branch on the number's length, which the processor cannot predict. */
static inline uint64_t dart_number(Cursor *cursor)
{
    uint64_t word = bytes_le64(cursor->bytes, cursor->at), ends = ~word & VARINT_ENDS;
    if (G_UNLIKELY(cursor_left(cursor) < 8 || (uint32_t)ends == 0))
        return cursor_varint(cursor);
    cursor->at += (size_t)__builtin_ctzll(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) | (word >> 3 & 0xfe00000);
}

/* Passes over numbers, eight bytes at a time. */
static inline void dart_skip_numbers(Cursor *cursor, uint64_t count)
{
    while (count && cursor_left(cursor) >= 8) {
        uint64_t ends = (~bytes_le64(cursor->bytes, cursor->at) & VARINT_ENDS) >> 7;
        uint64_t running = ends * (VARINT_ENDS >> 7); /* each byte counts the ends up to itself */
        if (running >> 56 >= count) {
            uint64_t reached = ((running | VARINT_ENDS) - count * (VARINT_ENDS >> 7)) & VARINT_ENDS;
            cursor->at += (size_t)__builtin_ctzll(reached) / 8 + 1;
            return;
        }
        count -= running >> 56;
        cursor->at += 8;
    }
    for (; count && !cursor->overrun; count--)
        cursor_varint(cursor);
}

static inline Bytes dart_string(Cursor *cursor)
{
    return cursor_take(cursor, cursor_varint(cursor));
}

/* Reads the data that follows a tag. */
void dart_read_data(Cursor *cursor, Record *record);

/* Reads a record as far as its slots. */
static inline Record dart_read_record(const Dart *dart, Cursor *cursor, Object object)
{
    Record record = {.object = object};
    record.class_number = dart_number(cursor);
    record.layout = &dart->layouts[record.class_number < dart->layout_count ? record.class_number : 0];
    record.size = dart_number(cursor);
    record.tag = cursor_u8(cursor);
    if (record.tag != DATA_NONE)
        dart_read_data(cursor, &record);
    record.slot_count = dart_number(cursor);
    record.slots_at = cursor->at;
    return record;
}

/* An empty record of the unknown class for NO_OBJECT. */
Record dart_record(const Dart *dart, Object object);

/* NO_OBJECT for id 0, which is an unboxed field, and for an object that the file lacks. */
static inline Object dart_object(const Dart *dart, uint64_t id)
{
    return id - FIRST_ID < dart->count ? (Object)(id - FIRST_ID) : NO_OBJECT;
}

static inline const Slot *dart_slot(const Dart *dart, const Layout *layout, uint64_t slot)
{
    return slot < layout->slot_count && layout->first_slot + slot < dart->slot_count
               ? &dart->slots[layout->first_slot + slot]
               : &layout->rest;
}

Object dart_target(const Dart *dart, const Record *record, uint64_t slot);
Record dart_follow(const Dart *dart, const Record *record, Part part);

/* The slot that holds the object's reference of this ordinal. */
uint64_t dart_slot_of_ref(const Dart *dart, const Record *record, uint32_t ordinal);

/* How many slots follow the named ones: a list's elements, or a context's variables. */
static inline uint64_t dart_rest_count(const Record *record)
{
    return record->slot_count - MIN(record->slot_count, record->layout->slot_count);
}

/* Null, booleans and numbers are objects in the file, and values to the program. */
Value dart_value(const Record *record);
Value dart_slot_value(const Dart *dart, const Record *record, uint64_t slot);

/* Appends a string's content, or the name of one of the VM's objects, as UTF-8. */
void dart_append_text(const Record *record, size_t limit, GString *out);

#endif
