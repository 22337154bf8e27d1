/* One dump, as its reader built it: objects, classes, sizes and references. It never changes, so any thread
 * may read it. The accessors bound what they read from the index: a bad number gives a wrong answer, not a
 * fault. */
#ifndef HEAPTUI_HEAP_HEAP_H
#define HEAPTUI_HEAP_HEAP_H

#include "base/sort.h"
#include "heap/reader.h"
#include "heap/store.h"

/* What is known of a dump as a whole. */
typedef struct {
    /* Set by the reader. */
    uint32_t has;        /* Features */
    uint32_t incomplete; /* the dump was cut short, or lost parts */
    NameId format;       /* "rawheap 1.0.0" */
    NameId exhausted;    /* which heap ran out, if this is an out-of-memory dump */
    NameId advice;       /* how to get a dump that can show leaks, if this one cannot */
    NameId calls_are;    /* what call samples count: "unreleased", "allocated (not live memory)" */

    /* Set by the builder. Root groups, roots and the keys' halves of weak entries are not counted. */
    uint64_t objects, references, weak_references, shallow_bytes, native_bytes;
} Facts;

/* A line for the summary. With no label it is a limit: something that this file cannot tell. */
typedef struct {
    NameId label, text;
    uint32_t urgent; /* a limit that the first screen must show */
} Note;

/* Lists of references, one for each object and one for the root. */
typedef struct {
    const RefId *first; /* last_object + 2 of them */
    const Ref *items;
    Object last_object; /* the root */
    RefId total;
} Adjacency;

typedef struct {
    RefId begin, end;
} Span;

static inline Span adjacency_span(const Adjacency *lists, Object object)
{
    object = MIN(object, lists->last_object);
    RefId end = MIN(lists->first[object + 1], lists->total);
    return (Span){MIN(lists->first[object], end), end};
}

/* The object at the other end. */
static inline Object adjacency_object(const Adjacency *lists, Ref ref)
{
    return MIN(ref & ~REF_MARKS, lists->last_object);
}

/* For a search that will visit the `count` objects of a queue in turn: asks for their lists, and for their
 * items in one more column or NULL, early enough that they need not be waited for. */
PREFETCHER void adjacency_prefetch(const Adjacency *lists, const Object *queue, size_t count,
                                   const uint32_t *column)
{
    enum { SOON = 16, LATER = 32 };
    if (count <= LATER)
        return;
    __builtin_prefetch(&lists->first[queue[LATER]]);
    __builtin_prefetch(&lists->items[MIN(lists->first[queue[SOON]], lists->total)]);
    if (column)
        __builtin_prefetch(&column[queue[LATER]]);
}

/* Sizes that few objects have, sorted by object. */
typedef struct {
    uint64_t object, bytes;
} SparseSize;

typedef struct {
    const SparseSize *items;
    size_t count;
} SparseSizes;

uint64_t sparse_size(SparseSizes sizes, Object object);

/* A shallow size of this much or more stands in `oversized`. */
#define OVERSIZED UINT32_MAX

enum { PARTNER_BLOCK = 256 };

struct Heap {
    const Reader *reader;
    void *reader_state;
    Bytes file;
    const Store *store;
    Facts facts;

    Object count; /* and the number of the made-up root */
    Adjacency refs;
    const ClassId *class_ids;
    const uint32_t *shallow;
    SparseSizes oversized, native;

    const Class *classes;
    const ClassId *merged;           /* see heap_merged_class */
    const Root *roots;               /* one for each reference out of the root */
    const uint32_t *partners_before; /* for every PARTNER_BLOCK references, how many joint ones come before */
    const Keyed *partners;           /* of joint references: key RefId, item Object */
    const NameId *field_names;
    const NameId *dumps; /* titles of all the file's dumps; none if it holds just this one */
    const Note *notes;
    const Call *calls;
    const char *names;
    size_t class_count, root_count, partner_count, field_name_count, dump_count, note_count, call_count,
        name_bytes;

    struct SortedRefs *sorted_refs; /* heap_find_ref's memory of long lists */
};

/* The heap that a builder put in the store. The file and the store must outlive it. NULL if columns are
 * amiss. */
Heap *heap_attach(const Reader *reader, Bytes file, const Store *store);
void heap_free(Heap *heap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Heap, heap_free)

static inline bool heap_has(const Heap *heap, uint32_t features)
{
    return (heap->facts.has & features) == features;
}

static inline const char *heap_name(const Heap *heap, NameId name)
{
    return name < heap->name_bytes ? heap->names + name : "";
}

static inline const Class *heap_class(const Heap *heap, ClassId class)
{
    return &heap->classes[MIN(class, heap->class_count - 1)];
}

static inline ClassId heap_class_id(const Heap *heap, Object object)
{
    return MIN(heap->class_ids[MIN(object, heap->count)], (ClassId)heap->class_count - 1);
}

/* The first class that differs from this one only in ways that people cannot see. */
static inline ClassId heap_merged_class(const Heap *heap, ClassId class)
{
    class = MIN(class, (ClassId)heap->class_count - 1);
    return MIN(heap->merged[class], class);
}

static inline const Class *heap_class_of(const Heap *heap, Object object)
{
    return &heap->classes[heap_class_id(heap, object)];
}

static inline Role heap_role(const Heap *heap, Object object)
{
    return (Role)MIN(heap_class_of(heap, object)->role, ROLE_COUNT - 1);
}

static inline uint64_t heap_shallow(const Heap *heap, Object object)
{
    uint32_t bytes = heap->shallow[MIN(object, heap->count)];
    return bytes == OVERSIZED ? sparse_size(heap->oversized, object) : bytes;
}

static inline uint64_t heap_native(const Heap *heap, Object object)
{
    return sparse_size(heap->native, object);
}

static inline Object heap_target(const Heap *heap, RefId ref)
{
    return ref < heap->refs.total ? adjacency_object(&heap->refs, heap->refs.items[ref]) : heap->count;
}

/* A reference's position among its holder's. */
static inline uint32_t heap_ordinal(const Heap *heap, Object holder, RefId ref)
{
    return ref - adjacency_span(&heap->refs, holder).begin;
}

/* Quickest if the holder is `near` or soon after it. */
Object heap_holder_from(const Heap *heap, RefId ref, Object near);

static inline Object heap_holder(const Heap *heap, RefId ref)
{
    return heap_holder_from(heap, ref, 0);
}

/* The first reference from holder to target at or after `from`, or NO_REF. Quick even in a very long list. */
RefId heap_find_ref(const Heap *heap, Object holder, Object target, RefId from);

/* What else must live for a joint reference to count: the table's key, or the key's table. */
Object heap_partner(const Heap *heap, RefId ref);

/* For a reference out of the made-up root. */
const Root *heap_root(const Heap *heap, RefId ref);

bool heap_knows_field(const Heap *heap, const char *name);

/* The reader's functions, made safe for the root and for readers that lack them. */
uint64_t heap_id(const Heap *heap, Object object);
Link heap_link(const Heap *heap, const Hop *hop);
Outline heap_outline(const Heap *heap, Object object);
bool heap_text(const Heap *heap, Object object, size_t limit, GString *out);
const char *heap_space(const Heap *heap, Object object);
Value heap_property(const Heap *heap, Object object, const char *name);

/* Fills `fields` with at most `count` from `first` on. Returns how many the object has in all. */
size_t heap_fields(const Heap *heap, Object object, bool raw, size_t first, size_t count, Field *fields);

/* The id as users type it after @. */
void heap_append_id(const Heap *heap, Object object, GString *out);

/* NO_OBJECT if none has the id. */
Object heap_find_id(const Heap *heap, uint64_t id, Task *task);

#endif
