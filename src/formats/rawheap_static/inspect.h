/* The reader's answers about single objects. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_STATIC_INSPECT_H
#define HEAPTUI_FORMATS_RAWHEAP_STATIC_INSPECT_H

#include "formats/rawheap_static/item.h"

Link static_link(const Heap *heap, const Hop *hop);
void static_fields(const Heap *heap, Object object, bool raw, FieldWindow *window);
void static_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                          Value *values);
void static_outline(const Heap *heap, Object object, Outline *outline);

#endif
