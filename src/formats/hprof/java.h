/* A Java heap as the index describes it: where each object lies in the file, and how its class lays it out.
 * The load and the reader's functions both see objects through this. Every function takes any object number,
 * and NO_OBJECT reads as an object with nothing in it. */
#ifndef HEAPTUI_FORMATS_HPROF_JAVA_H
#define HEAPTUI_FORMATS_HPROF_JAVA_H

#include "formats/hprof/framing.h"
#include "formats/walk_cache.h"
#include "formats/waypoints.h"
#include "heap/address_map.h"

#include <pthread.h>

/* The sub-records that are objects. */
enum {
    TAG_CLASS = 0x20,
    TAG_INSTANCE = 0x21,
    TAG_OBJECT_ARRAY = 0x22,
    TAG_PRIMITIVE_ARRAY = 0x23,
    TAG_STRIPPED_ARRAY = 0xc3,
};

/* Each starts with its tag, its id and the serial number of a stack trace. */
static inline unsigned object_header_size(unsigned id_size)
{
    return 1 + id_size + 4;
}

enum {
    TYPE_OBJECT = 2,
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_COUNT
};

/* 0 for a number that is no type. */
static inline unsigned type_size(unsigned type, unsigned reference_size)
{
    static const uint8_t sizes[TYPE_COUNT] = {
        [TYPE_BOOLEAN] = 1, [TYPE_CHAR] = 2,  [TYPE_FLOAT] = 4, [TYPE_DOUBLE] = 8,
        [TYPE_BYTE] = 1,    [TYPE_SHORT] = 2, [TYPE_INT] = 4,   [TYPE_LONG] = 8};
    return type == TYPE_OBJECT ? reference_size : type < TYPE_COUNT ? sizes[type] : 0;
}

/* NULL for TYPE_OBJECT. The number must be a type. */
const char *primitive_name(unsigned type);

/* A field of a class's instances, or of the class object. Slots are chained in the order of their values, so
 * a subclass's chain runs on into its superclass's. Chains descend, and end at slot 0. */
typedef uint32_t SlotId;

typedef struct {
    SlotId next, next_reference;
    uint32_t from_end; /* of the object's values, which is the same in every subclass */
    Ref marks;
    uint32_t name;   /* in Java.names */
    NameId declarer; /* the class */
    uint8_t type;
    uint8_t link;    /* a LinkKind */
    uint8_t storage; /* what it refers to is the inside of a container */
    uint8_t hidden;  /* a container's own business, shown only raw */
} Slot;

/* The jobs that fields have in the library classes that the reader understands. */
typedef enum {
    PART_STORE, /* where the contents start */
    PART_SIZE,
    PART_KEY, /* a node's key, or an array of keys */
    PART_VALUE,
    PART_NEXT,
    PART_AFTER, /* the next node in order of insertion */
    PART_LEFT,
    PART_RIGHT,
    PART_START,    /* the first index in use */
    PART_END,      /* the index after the last; in a string, how many are in use */
    PART_NULL_KEY, /* the node of the null key, where it is kept apart */
    PART_FLAG,     /* a string's coder; whether a sparse array has deleted entries */
    PART_COUNT
} Part;

/* How a container keeps its contents. */
typedef enum {
    FORM_NONE,
    FORM_INLINE,   /* one or two entries in its own fields: the value, and the next */
    FORM_ARRAY,    /* a run of an array, which may wrap around */
    FORM_PAIRS,    /* keys and values by turns in one array */
    FORM_PARALLEL, /* an array of keys and one of values */
    FORM_HASH,
    FORM_CHAIN,
    FORM_RING, /* a chain that starts and ends at a sentinel */
    FORM_TREE,
    FORM_WRAPPER, /* in another container */
    FORM_NODE,
} Form;

/* Whether a container keeps its entries side by side, and not in nodes. */
static inline bool form_is_flat(Form form)
{
    return form <= FORM_PARALLEL;
}

/* What a class is, or inherits from. */
typedef enum {
    TRAIT_LASTING = 1 << 0,
    TRAIT_GAPS = 1 << 1, /* a container in which null stands for no entry */
    TRAIT_BOX = 1 << 2,
    TRAIT_THREAD = 1 << 3,
    TRAIT_ACTIVITY = 1 << 4,
    TRAIT_ACTIVITY_THREAD = 1 << 5,
    TRAIT_CONTEXT_WRAPPER = 1 << 6,
    TRAIT_SERVICE = 1 << 7,
    TRAIT_VIEW = 1 << 8,
    TRAIT_DECOR_VIEW = 1 << 9,
    TRAIT_VIEW_ROOT = 1 << 10,
    TRAIT_WATCHER = 1 << 11,
    TRAIT_CLEANER = 1 << 12,
    TRAIT_CLEANER_THUNK = 1 << 13,
} Trait;

/* One Java class. Class.tag gives its number; layout 0 is for objects whose class the dump does not name. */
typedef struct {
    Object object; /* the class object, or NO_OBJECT */
    SlotId fields, references, statics, static_references;
    uint32_t field_bytes, static_bytes;
    uint32_t traits;
    SlotId parts[PART_COUNT];
    uint8_t form;
    uint8_t role;    /* of its instances, unless they are storage */
    uint8_t pinned;  /* the class is a root for good, so its instances need no reference to it */
    uint8_t topmost; /* it has no superclass */
} Layout;

typedef struct {
    uint32_t id_size;
    uint32_t big_endian; /* the machine, and so the UTF-16 in a byte array */
    uint32_t traits;     /* of any class */
} Dialect;

/* Android's heaps, by the letters that its dumps use. */
enum { HEAP_DEFAULT = 0, HEAP_APP = 'A', HEAP_IMAGE = 'I', HEAP_ZYGOTE = 'Z' };

/* A number for each object, kept only where it changes: the key is the first object of a run. */
typedef struct {
    const Keyed *items;
    size_t count;
} Runs;

static inline uint32_t runs_value(Runs runs, Object object)
{
    size_t after = keyed_lower_bound(runs.items, runs.count, (uint64_t)object + 1);
    return after ? runs.items[after - 1].item : 0;
}

typedef struct {
    Bytes file;
    Dialect dialect;
    Object count;
    AddressMap addresses;
    const uint32_t *low_offsets; /* of each object's sub-record */
    Runs high_offsets, heaps;
    Waypoints waypoints; /* in object arrays */

    const ClassId *class_ids;
    const Class *classes;
    const Layout *layouts;
    const Slot *slots;
    const char *names;
    size_t class_count, layout_count, slot_count, name_bytes;

    /* Made as the reader's functions run. */
    WalkCache *walks;
    GStringChunk *qualified_names; /* with the lock */
    pthread_mutex_t lock;
} Java;

typedef struct {
    const Layout *layout;
    Bytes values;
    SlotId slots, references; /* the first of each; none in an array */
    uint32_t length;          /* of an array */
    uint8_t tag;
    uint8_t type; /* of an array's elements; else 0 */
} Body;

static inline uint64_t java_offset(const Java *java, Object object)
{
    return (uint64_t)runs_value(java->high_offsets, object) << 32 | java->low_offsets[object];
}

static inline uint64_t java_id(const Java *java, Object object)
{
    return read_id(java->file, java_offset(java, object) + 1, java->dialect.id_size);
}

/* NO_OBJECT for null, and for an id that is not in the dump. */
static inline Object java_find(const Java *java, uint64_t id)
{
    Object object = id ? address_map_find(&java->addresses, id) : NO_OBJECT;
    return object < java->count ? object : NO_OBJECT;
}

static inline const Layout *java_layout(const Java *java, Object object)
{
    if (object >= java->count)
        return java->layouts;
    uint32_t layout = java->classes[MIN(java->class_ids[object], java->class_count - 1)].tag;
    return &java->layouts[layout < java->layout_count ? layout : 0];
}

/* The object whose sub-record is at `at`. An instance that is too short for its class has no slots. */
static inline Body java_body_at(const Java *java, uint64_t at, const Layout *layout)
{
    Bytes file = java->file;
    unsigned id_size = java->dialect.id_size;
    Body body = {.layout = layout, .tag = bytes_u8(file, at)};
    uint64_t rest = at + object_header_size(id_size);
    if (body.tag == TAG_INSTANCE) {
        if (bytes_be32(file, rest + id_size) >= layout->field_bytes) {
            body.values = bytes_slice(file, rest + id_size + 4, layout->field_bytes);
            body.slots = layout->fields;
            body.references = layout->references;
        }
    } else if (body.tag == TAG_CLASS) {
        body.values = bytes_slice(file, at, layout->static_bytes);
        body.slots = layout->statics;
        body.references = layout->static_references;
    } else {
        bool objects = body.tag == TAG_OBJECT_ARRAY;
        body.length = bytes_be32(file, rest);
        body.type = objects ? TYPE_OBJECT : bytes_u8(file, rest + 4);
        if (body.tag != TAG_STRIPPED_ARRAY)
            body.values = bytes_slice(file, rest + 4 + (objects ? id_size : 1),
                                      (uint64_t)body.length * type_size(body.type, id_size));
    }
    return body;
}

Body java_body(const Java *java, Object object);

/* Slot 0 if there is no such slot. */
static inline const Slot *java_slot(const Java *java, SlotId slot)
{
    return &java->slots[slot < java->slot_count ? slot : 0];
}

/* For `for (SlotId slot = body.slots; slot; slot = java_next_slot(java, slot))`. */
static inline SlotId java_next_slot(const Java *java, SlotId slot)
{
    return java_slot(java, slot)->next < slot ? java_slot(java, slot)->next : 0;
}

static inline const char *java_slot_name(const Java *java, SlotId slot)
{
    return java->names + MIN(java_slot(java, slot)->name, java->name_bytes - 1);
}

/* What the id at this offset among the body's values refers to. */
static inline Object java_target(const Java *java, const Body *body, uint64_t offset)
{
    return java_find(java, read_id(body->values, offset, java->dialect.id_size));
}

/* The chain's first slot of that name, so a subclass's before its superclass's; 0 if there is none. */
SlotId java_slot_named(const Java *java, SlotId chain, const char *name);

/* VALUE_ABSENT for slot 0, and for an index past the end. */
Value java_slot_value(const Java *java, const Body *body, SlotId id);
Value java_element(const Java *java, const Body *array, uint64_t index);
Value java_part(const Java *java, const Body *body, Part part);
Value java_field(const Java *java, Object object, const char *name);

/* Whether the object is an instance of a class with any of these traits. */
bool java_is(const Java *java, Object object, uint32_t traits);

/* The first such instance from `object` on, or the count. */
Object java_next_with(const Java *java, Object object, uint32_t traits);

static inline Object as_object(Value value)
{
    return value.kind == VALUE_OBJECT ? value.object : NO_OBJECT;
}

static inline int64_t as_integer(Value value, int64_t otherwise)
{
    return value.kind == VALUE_INTEGER ? value.integer : otherwise;
}

static inline bool is_true(Value value)
{
    return value.kind == VALUE_BOOLEAN && value.boolean;
}

/* In text.c. The characters of a String, or of the char[] that older JDKs have in its place. */
int64_t java_text_length(const Java *java, Object object);
bool java_text(const Java *java, Object object, size_t limit, GString *out);

/* Also in text.c. A name as the file has it, in which a character beyond 16 bits is two surrogates. */
void append_modified_utf8(GString *out, Bytes text);

#endif
