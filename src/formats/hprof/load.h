/* The steps of a load, in their order, and what they share. */
#ifndef HEAPTUI_FORMATS_HPROF_LOAD_H
#define HEAPTUI_FORMATS_HPROF_LOAD_H

#include "formats/hprof/java.h"
#include "formats/proguard.h"
#include "heap/builder.h"

/* What the load alone needs to know of a class. Its number is its layout's. */
typedef struct {
    NameId name;
    ClassId instances;
    ClassId lasting; /* for those instances that turn out to be so */
    uint32_t recorded_size;
    uint32_t reference_count; /* among its instances' fields */
    uint32_t size;            /* of an instance in the heap */
} LoadedClass;

/* How the VM lays objects out, which the dump does not say outright. */
typedef struct {
    bool android;
    unsigned header, array_header, reference, alignment;
    uint32_t class_object;
} Sizes;

typedef struct {
    Builder *builder;
    Task *task;
    Framing framing;
    Proguard *proguard;
    Java java;

    GArray *class_objects; /* Object */
    GArray *roots;         /* uint64_t: where their sub-records lie */
    size_t damaged_segments;
    uint64_t first_damage; /* an offset in the file */

    GArray *classes;     /* LoadedClass */
    GArray *class_index; /* Keyed, in order: a class's id and its number */
    uint32_t primitive_arrays[TYPE_COUNT];
    size_t renamed_classes;
    Sizes sizes;
    Object main_thread;

    _Atomic size_t misfits; /* objects that do not fit their class */
} Load;

/* objects.c: numbers the objects in the order of the file, and finds the roots. */
bool hprof_find_objects(Load *load, GError **error);

/* Ahead of its lists, a class's sub-record has six ids and then a size of four bytes. */
typedef enum { CLASS_SUPER = 0, CLASS_LOADER = 1, CLASS_INSTANCE_SIZE = 6 } ClassItem;

/* From the tag. */
static inline unsigned class_record_place(ClassItem item, unsigned id_size)
{
    return object_header_size(id_size) + item * id_size;
}

/* Lists in a class's sub-record. A list is a count of two bytes, then its items. */
typedef struct {
    size_t statics, fields; /* where they start, from the tag */
    size_t size;            /* of the whole sub-record; 0 if it is cut short or has a bad type */
} ClassRecord;

ClassRecord class_record_measure(Bytes from_tag, unsigned id_size);

/* classes.c: makes the layouts and the heap's classes. */
void hprof_read_classes(Load *load);

/* Points load->java at the builder's classes, which move when one is added. */
void load_see_classes(Load *load);

/* The number of the class with this id or name; 0 if there is none. */
uint32_t class_with_id(const Load *load, uint64_t id);
uint32_t class_named(const Load *load, const char *name);

/* known.c: applies what is known of a library class to its layout, which has inherited the superclass's. Its
 * own slots are those from `first_own` up to layout->fields. */
void known_class_apply(const char *class, Layout *layout, Slot *slots, SlotId first_own, const char *names);

/* sizes.c */
void hprof_find_sizes(Load *load);

static inline uint64_t sizes_align(const Sizes *sizes, uint64_t bytes)
{
    return (bytes + sizes->alignment - 1) & ~(uint64_t)(sizes->alignment - 1);
}

/* roots.c. A root's sub-record, without its tag, takes this many bytes; 0 if the tag is no root's. */
unsigned root_record_size(uint8_t tag, unsigned id_size);
void hprof_add_roots(Load *load);

/* references.c: gives every object its class, size and references. */
bool hprof_read_references(Load *load, GError **error);

/* Gives one object its class ahead of that, so that its fields can be read. Returns the object. */
Object load_classify(const Load *load, Object object);

/* Once references are read: says that this instance is rightly alive, though others of its class may not be.
 */
void load_mark_lasting(const Load *load, Object object);

bool hprof_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error);

#endif
