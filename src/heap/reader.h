/* All that a format supplies. `load` runs once, to build the index. The rest run on any later open, on any
 * thread at once, from the mapped dump and from the columns that `load` kept. They get objects below
 * heap->count, and must check whatever they read from either file. Those marked optional may be NULL. */
#ifndef HEAPTUI_HEAP_READER_H
#define HEAPTUI_HEAP_READER_H

#include "base/bitset.h"
#include "base/bytes.h"
#include "base/task.h"
#include "heap/limits.h"
#include "heap/model.h"

typedef struct Heap Heap;
typedef struct Builder Builder;

/* The options that shape an index. */
typedef struct {
    unsigned dump;               /* which of the file's dumps, from 0 */
    const char *metadata;        /* path given by --metadata, or NULL */
    const char *const *mappings; /* paths given by --mapping, NULL-ended, or NULL */
} LoadOptions;

/* What an object shows beside its class. */
typedef struct {
    int64_t length; /* of a container or a string; else NO_INDEX */
    Object target;  /* what a proxy or a bound function stands for; else NO_OBJECT */
} Outline;

/* The rows of an object's fields that a caller wants. A reader offers every field in turn, and may skip runs.
 */
typedef struct {
    size_t first, end; /* the wanted range */
    size_t count;      /* offered so far; at the end, how many there are */
    Field *fields;     /* room for end - first */
} FieldWindow;

static inline void window_offer(FieldWindow *window, Link link, Value value)
{
    if (window->count >= window->first && window->count < window->end)
        window->fields[window->count - window->first] = (Field){link, value};
    window->count++;
}

/* Offers a run of `length` fields, making only the wanted ones. */
static inline void window_offer_run(FieldWindow *window, size_t length, Field (*make)(const void *, size_t),
                                    const void *context)
{
    size_t start = window->count;
    for (size_t at = MAX(start, window->first); at < MIN(start + length, window->end); at++)
        window->fields[at - window->first] = make(context, at - start);
    window->count += length;
}

typedef struct {
    const char *name;
    bool hexadecimal_ids;
    bool orders_roots; /* as its runtime's own tool does, to break ties among shortest paths */

    /* By content. `start` is the whole file, or at least its first 64 KiB. Only the whole file is sure to
     * tell two dialects of one format apart. */
    bool (*recognise)(Bytes start);

    /* Quickly, from the first few megabytes of a file that was recognised. */
    Claims (*claims)(Bytes start);

    /* Feeds the builder. An error gives the cause without the file's name. */
    bool (*load)(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error);

    /* Makes heap->reader_state from heap->store, at once whatever the heap's size. NULL if columns are amiss.
     */
    void *(*attach)(const Heap *heap);
    void (*detach)(void *state);

    uint64_t (*id)(const Heap *heap, Object object);

    /* Labels a hop. Its references are among those that the reader itself added: heap_ordinal() tells which.
     */
    Link (*link)(const Heap *heap, const Hop *hop);

    /* Lists an object as the program sees it: properties, then elements or entries, then its prototype. With
     * `raw`, lists its own slots instead, storage and all. */
    void (*fields)(const Heap *heap, Object object, bool raw, FieldWindow *window);

    /* Reads one property of each of many objects. Look the name up once for each shape, not for each object.
     */
    void (*read_property)(const Heap *heap, const char *name, const Object *objects, size_t count,
                          Value *values);

    /* Optional. Fills in what applies; the rest is already set to none. */
    void (*outline)(const Heap *heap, Object object, Outline *outline);

    /* Optional. Appends a string's content as UTF-8, stopping soon after `limit` bytes. False if the object
     * is no string or the dump lacks its content. */
    bool (*text)(const Heap *heap, Object object, size_t limit, GString *out);

    /* Optional. What matches an object with itself in another dump of the process; 0 for nothing. */
    uint64_t (*identity)(const Heap *heap, Object object);

    /* Optional. The identity hash by which leak lists name an object; 0 if it has none. */
    uint32_t (*hash)(const Heap *heap, Object object);

    /* Optional. The part of the heap that the object lies in, as static text; NULL for the usual one. */
    const char *(*space)(const Heap *heap, Object object);

    /* Optional. Tests that no filter can spell, by name; NULL-ended. `predicate` adds to `subjects` the
     * objects that the test applies to, and to `matches` those of them that pass. */
    const char *const *predicates;
    void (*predicate)(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches);
} Reader;

#endif
