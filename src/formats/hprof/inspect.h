/* The reader's functions that answer for one object or one reference. */
#ifndef HEAPTUI_FORMATS_HPROF_INSPECT_H
#define HEAPTUI_FORMATS_HPROF_INSPECT_H

#include "formats/hprof/containers.h"

/* links.c */
Link hprof_link(const Heap *heap, const Hop *hop);
Link hprof_link_of_slot(const Heap *heap, const Body *body, SlotId id);
Link hprof_link_of_entry(const Java *java, Value key);
#define link_to_class() link_named(LINK_PROTOTYPE, "class")

/* fields.c */
void hprof_fields(const Heap *heap, Object object, bool raw, FieldWindow *window);
void hprof_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                         Value *values);
void hprof_outline(const Heap *heap, Object object, Outline *outline);

#endif
