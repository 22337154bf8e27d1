/* What a collection holds, found by walking its storage. The dump has no sizes, so nulls are left out. */
#ifndef HEAPTUI_FORMATS_PERFETTO_CONTENTS_H
#define HEAPTUI_FORMATS_PERFETTO_CONTENTS_H

#include "formats/perfetto/columns.h"
#include "formats/walk_cache.h"

/* The reader's state. */
typedef struct {
    Columns columns;
    WalkCache *long_walks; /* the contents of collections */
} Inspector;

static inline const Columns *columns_of(const Heap *heap)
{
    return &((const Inspector *)heap->reader_state)->columns;
}

/* A slot of some storage. */
typedef struct {
    Object holder;
    uint32_t slot;
} Place;

Value slot_value(const Columns *columns, uint32_t slot);

/* Whether the object is a collection whose storage the reader can find. A bare array is none. */
bool is_collection(const Heap *heap, Object object);

/* What a place in a collection's storage is to the collection; LINK_INTERNAL if it is only plumbing. */
Link contents_link(const Heap *heap, Object collection, Place place);

/* The Places of its elements, members or entries' values. Unref the result. */
GArray *contents_list(const Heap *heap, Object collection);

#endif
