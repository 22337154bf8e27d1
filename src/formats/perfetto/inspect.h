/* The reader's functions that show an object; see heap/reader.h. */
#ifndef HEAPTUI_FORMATS_PERFETTO_INSPECT_H
#define HEAPTUI_FORMATS_PERFETTO_INSPECT_H

#include "formats/perfetto/contents.h"

Link perfetto_link(const Heap *heap, const Hop *hop);
void perfetto_fields(const Heap *heap, Object object, bool raw, FieldWindow *window);
void perfetto_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                            Value *values);
void perfetto_outline(const Heap *heap, Object object, Outline *outline);

extern const char *const perfetto_predicates[];
void perfetto_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches);

#endif
