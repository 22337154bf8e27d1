/* The objects and classes of a version 3 rawheap, decoded from the mapped file. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_STATIC_ITEM_H
#define HEAPTUI_FORMATS_RAWHEAP_STATIC_ITEM_H

#include "formats/waypoints.h"
#include "heap/address_map.h"

typedef enum {
    TAG_TEXT = 0x01,
    TAG_CLASS_NAME = 0x02,
    TAG_CLASS = 0x0b,
    TAG_ROOT = 0x10,
    TAG_INSTANCE = 0x14,
    TAG_ARRAY = 0x15,
    TAG_STRING = 0x16,
    TAG_CROSS_REFERENCE = 0x30,
    TAG_SUMMARY = 0xfe,
} Tag;

typedef enum {
    TYPE_UNKNOWN,
    TYPE_BOOLEAN,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_OBJECT,
    TYPE_ARRAY,
    TYPE_TAGGED, /* of a list: each value starts with its own type */
    TYPE_WEAK,
    TYPE_COUNT
} Type;

/* Classes of the standard library whose objects are more than their fields. */
typedef enum {
    KIND_OTHER,
    KIND_BOX, /* a number or boolean, as an object */
    KIND_NULL,
    KIND_ARRAY,
    KIND_MAP, /* keys and values by turns in one array */
    KIND_SET, /* the keys of a map */
    KIND_LAMBDA,
} Kind;

/* The fields of containers. */
typedef enum { PART_DATA, PART_LENGTH, PART_USED, PART_BUCKETS, PART_COUNT } Part;

#define NO_FIELD UINT32_MAX

typedef struct {
    uint32_t id, super_id;
    uint64_t statics_at; /* in the file */
    uint32_t static_values;
    uint32_t first_name; /* in Static.names: those of the static fields, then of the instance fields */
    uint32_t static_count, field_count;
    uint32_t kind;              /* a Kind */
    uint32_t parts[PART_COUNT]; /* instance fields, or NO_FIELD */
    uint32_t padding;
} Layout;

typedef struct {
    Bytes file;
    Object count;
    const uint64_t *places; /* of each object: see static_place */
    const Layout *layouts;  /* by id */
    const NameId *names;
    size_t layout_count, name_count;
    AddressMap ids;
    Waypoints waypoints;
} Static;

/* A list of values in the file: an instance's fields, an array's elements or a class's statics. */
typedef struct {
    Waypoint start; /* its object is NO_OBJECT if the list has no waypoints */
    uint32_t count;
    Type type;
} Values;

typedef struct {
    Tag tag; /* TAG_CLASS for a class that is not listed as an instance too */
    uint32_t id, class_id, size;
    Values values;
    Bytes text;
} Item;

typedef struct {
    Type type;
    uint64_t bits;
} Cell;

static inline unsigned type_width(Type type)
{
    static const uint8_t widths[TYPE_COUNT] = {0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 4, 8, 4};
    return type < TYPE_COUNT ? widths[type] : 0;
}

static inline bool type_is_reference(Type type)
{
    return type == TYPE_OBJECT || type == TYPE_ARRAY || type == TYPE_WEAK;
}

static inline bool values_may_refer(const Values *values)
{
    return values->type == TYPE_TAGGED || type_is_reference(values->type);
}

/* Reads one value of a list of this type. A type that does not exist is an overrun. */
static inline Cell static_next_cell(Cursor *cursor, Type type)
{
    Cell cell = {type == TYPE_TAGGED ? cursor_u8(cursor) : type, 0};
    Bytes bytes = cursor_take(cursor, type_width(cell.type));
    cursor->overrun |= cell.type >= TYPE_COUNT;
    cell.bits = bytes.size == 4   ? bytes_le32(bytes, 0)
                : bytes.size == 8 ? bytes_le64(bytes, 0)
                : bytes.size == 2 ? bytes_le16(bytes, 0)
                                  : bytes_u8(bytes, 0);
    return cell;
}

/* NO_OBJECT for id 0, and for an object that the file lacks. */
static inline Object static_find(const Static *dump, uint32_t id)
{
    Object object = id ? address_map_find(&dump->ids, id) : NO_OBJECT;
    return object < dump->count ? object : NO_OBJECT;
}

static inline Object static_target(const Static *dump, Cell cell)
{
    return type_is_reference(cell.type) ? static_find(dump, (uint32_t)cell.bits) : NO_OBJECT;
}

enum { PLACE_TAG_SHIFT = 56 };

static inline uint64_t static_place(Tag tag, uint64_t offset)
{
    return (uint64_t)tag << PLACE_TAG_SHIFT | offset;
}

/* Of the object's item, in the file. */
static inline uint64_t static_offset(const Static *dump, Object object)
{
    return dump->places[object] & ((UINT64_C(1) << PLACE_TAG_SHIFT) - 1);
}

static inline uint32_t static_id(const Static *dump, Object object)
{
    return bytes_le32(dump->file, static_offset(dump, object));
}

/* Reads an instance, string or array as far as its values. */
Item static_read_item(Cursor *cursor, Tag tag, Object object);
void static_skip_values(Cursor *cursor, Type type, uint64_t count);

/* An empty item for NO_OBJECT. */
Item static_item(const Static *dump, Object object);

/* The class with this id. If there is none, a layout with no fields and id 0. */
const Layout *static_layout(const Static *dump, uint32_t id);

static inline Values static_statics(const Layout *layout)
{
    return (Values){{.offset = layout->statics_at, .object = NO_OBJECT}, layout->static_values, TYPE_TAGGED};
}

/* Of TYPE_UNKNOWN past the list's end. */
Cell static_cell(const Static *dump, const Values *values, uint64_t index);

/* Finds the value that is the list's reference number `*ordinal`. If the list has too few, takes their number
 * off `*ordinal` instead. */
bool static_find_reference(const Static *dump, const Values *values, uint32_t *ordinal, uint32_t *index);

Value static_raw_value(const Static *dump, Cell cell);

/* As the program sees it: a box stands for what it holds. */
Value static_value(const Static *dump, Cell cell);

#endif
