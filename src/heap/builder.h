/* What every reader feeds. In order: builder_set_count; then classes, sizes, roots and weak entries, in any
 * order; then builder_scan, once, for the references. Classes and sizes may also come during or after the
 * scan. Only the functions that say so may be called from several threads at once. */
#ifndef HEAPTUI_HEAP_BUILDER_H
#define HEAPTUI_HEAP_BUILDER_H

#include "heap/heap.h"

#include <pthread.h>

struct Builder {
    /* For the reader to fill in. */
    Facts facts;
    ClassId *class_ids; /* one for each object */
    Store *store;       /* for columns of its own, named "FORMAT.WHAT" */

    /* For the reader to read. */
    Object count;
    uint32_t *shallow;
    Adjacency refs; /* once scanned */

    /* The builder's own. */
    pthread_mutex_t lock;
    struct Interner *names;
    struct ClassTable *classes;
    GHashTable *known_fields;
    GArray *field_names, *oversized, *native, *roots, *entries, *notes, *dumps, *calls;
};

/* Runs a reader over a file and puts the heap's columns in the store. */
bool builder_run(const Reader *reader, Bytes file, const LoadOptions *options, Store *store, Task *task,
                 GError **error);

/* Fails past MOST_OBJECTS. Check first that the file is large enough to hold that many. */
bool builder_set_count(Builder *builder, uint64_t count, GError **error);

/* Equal texts get equal ids. A text ends at its first NUL. */
NameId builder_name(Builder *builder, const char *text, size_t length);
NameId builder_text(Builder *builder, const char *text);

/* The text of a name, valid until the next name is added. */
const char *builder_name_text(const Builder *builder, NameId name);

/* Says that properties of this name exist. Filters and completion know only these. Returns the name. */
NameId builder_field_name(Builder *builder, NameId name);

/* Equal classes get equal ids. A superclass must be added before its subclasses. */
ClassId builder_class(Builder *builder, Class class);

/* Valid until the next class is added. */
const Class *builder_class_at(const Builder *builder, ClassId class);

void builder_add_oversized(Builder *builder, Object object, uint64_t bytes);

/* Any thread. */
static inline void builder_set_shallow(Builder *builder, Object object, uint64_t bytes)
{
    builder->shallow[object] = (uint32_t)MIN(bytes, OVERSIZED);
    if (bytes >= OVERSIZED)
        builder_add_oversized(builder, object, bytes);
}

/* Any thread. Sizes given for one object add up. */
void builder_add_native(Builder *builder, Object object, uint64_t bytes);

/* Roots of ROOT_LOCAL and ROOT_FRAME become poor references. `marks` is usually 0. */
void builder_add_root(Builder *builder, Object object, Root root, Ref marks);

/* Any thread. A weak table's value, alive only while both the table and the key are. The builder makes both
 * references, after the reader's own: paths go through the table, and dominators credit the key. `key_marks`
 * is added to the key's, and is usually 0. */
void builder_add_entry(Builder *builder, Object table, Object key, Object value, Ref key_marks);

/* A line of the summary, and something that this file cannot tell, as a whole sentence. */
#define builder_note(builder, label, ...) builder_add_note(builder, label, false, __VA_ARGS__)
#define builder_limit(builder, ...) builder_add_note(builder, "", false, __VA_ARGS__)

/* A limit that the first screen must show, such as what is missing from a file that was cut short. */
#define builder_warn(builder, ...) builder_add_note(builder, "", true, __VA_ARGS__)

void builder_add_note(Builder *builder, const char *label, bool urgent, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Says when the dump was taken, in seconds since 1970; 0 says nothing. */
void builder_note_time(Builder *builder, uint64_t seconds);

/* In a file of several dumps, names each of them in turn, whichever is being loaded. */
void builder_add_dump(Builder *builder, const char *title);

/* Returns the frame's number. Its caller must have been added before it. */
uint32_t builder_add_call(Builder *builder, Call call);

/* Where a scan puts the references of a range of objects. */
typedef struct {
    Ref *items;
    size_t count, room;
    RefId *ends;
} RefSink;

void sink_grow(RefSink *sink);

/* `target` must be below the count. */
static inline void sink_add(RefSink *sink, Object target, Ref marks)
{
    if (G_UNLIKELY(sink->count == sink->room))
        sink_grow(sink);
    sink->items[sink->count++] = target | marks;
}

/* Closes one object's references. Call it for every object, even one with none. */
static inline void sink_end_object(RefSink *sink)
{
    *sink->ends++ = (RefId)sink->count;
}

/* Each range but the last has this many objects. */
enum { SCAN_GRAIN = 4096 };

typedef void ScanFunction(void *context, Object begin, Object end, RefSink *sink);

/* Calls `function` for ranges of objects on all threads. `most_refs` bounds what it will add in all. */
bool builder_scan(Builder *builder, uint64_t most_refs, ScanFunction *function, void *context, Task *task,
                  GError **error);

/* Shared by the builder's two files. */
typedef struct {
    Object object;
    Root root;
    Ref marks;
} PendingRoot;

typedef struct {
    Object holder, partner;
    Ref ref;
} EntryHalf;

#endif
