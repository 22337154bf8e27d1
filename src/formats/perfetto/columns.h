/* What the index keeps of a heap graph beyond its references. The trace is not read again, since its packets
 * may be compressed. */
#ifndef HEAPTUI_FORMATS_PERFETTO_COLUMNS_H
#define HEAPTUI_FORMATS_PERFETTO_COLUMNS_H

#include "heap/heap.h"

/* A field of an object or an element of an array, null or not. */
typedef struct {
    Ref target;     /* or one of the two below */
    uint32_t field; /* a row of the fields */
} Slot;

#define SLOT_NULL UINT32_MAX
#define SLOT_MISSING (UINT32_MAX - 1) /* names an object that the dump lacks */

/* NO_OBJECT if it has none. */
static inline Object slot_object(Slot slot, Object count)
{
    return (slot.target & ~REF_MARKS) < count ? slot.target & ~REF_MARKS : NO_OBJECT;
}

/* The fields that the reader itself follows. */
typedef enum {
    FIELD_ORDINARY,
    FIELD_REFERENT,
    FIELD_SUPERCLASS,
    FIELD_CLEANER_NEXT,
    FIELD_CLEANER_THUNK,
    FIELD_THUNK_REGISTRY,

    /* Of collections and their nodes. */
    FIELD_STORE, /* where the contents start */
    FIELD_NEXT,  /* from a node to another */
    FIELD_KEY,
    FIELD_VALUE,
    FIELD_BOOKKEEPING, /* any other */
} FieldUse;

typedef struct {
    NameId name;  /* without its class; 0 if the dump does not give it */
    uint8_t kind; /* a LinkKind */
    uint8_t use;  /* a FieldUse */
    uint16_t poor;
} FieldRow;

/* What positions in a container's array mean. This is its Class.tag. */
typedef enum {
    UNORDERED,
    BY_INDEX,
    IN_PAIRS,  /* keys and values by turns */
    BARE_ARRAY /* the object is the array */
} Arrangement;

static inline bool role_is_container(Role role)
{
    return role == ROLE_ARRAY || role == ROLE_MAP || role == ROLE_SET;
}

/* The few primitive fields that ART writes. */
typedef enum {
    NUMBER_REGISTRY_SIZE,
    NUMBER_BITMAP_ID,
    NUMBER_BITMAP_SOURCE,
    NUMBER_BITMAP_WIDTH,
    NUMBER_BITMAP_HEIGHT,
    NUMBER_VERSION_CODE,
    NUMBER_FIELDS
} NumberField;

extern const char *const number_field_names[NUMBER_FIELDS];

typedef struct {
    Object object;
    uint32_t field; /* a NumberField */
    int64_t value;
} Number;

/* HeapGraphObject.HeapType. */
typedef enum { HEAP_UNKNOWN, HEAP_APP, HEAP_ZYGOTE, HEAP_BOOT_IMAGE } HeapType;

typedef struct {
    Object count;
    const uint64_t *ids;
    const uint8_t *heap_types;
    const uint32_t *first_slot; /* count + 1 of them */
    const Slot *slots;
    const uint32_t *ref_slots; /* the slot that each reference comes from */
    const FieldRow *fields;
    const Number *numbers; /* by object, then field */
    size_t slot_count, ref_count, field_count, number_count;
} Columns;

static inline Span columns_slots(const Columns *columns, Object object)
{
    if (object >= columns->count)
        return (Span){0};
    uint32_t end = (uint32_t)MIN(columns->first_slot[object + 1], columns->slot_count);
    return (Span){MIN(columns->first_slot[object], end), end};
}

static inline FieldRow columns_field(const Columns *columns, uint32_t slot)
{
    return slot < columns->slot_count && columns->slots[slot].field < columns->field_count
               ? columns->fields[columns->slots[slot].field]
               : (FieldRow){.kind = LINK_INTERNAL};
}

/* The object's places in `numbers`. */
Span columns_numbers(const Columns *columns, Object object);

/* False if the columns are amiss. A dump without objects needs none. */
bool columns_attach(Columns *columns, const Heap *heap);

/* NULL for an object of the app's own. */
static inline const char *columns_space(const Columns *columns, Object object)
{
    uint8_t type = columns->heap_types[object];
    return type == HEAP_ZYGOTE ? "zygote heap" : type == HEAP_BOOT_IMAGE ? "boot image" : NULL;
}

#endif
