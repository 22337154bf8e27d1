/* The reader's functions, which are the same for every dialect: they read the columns that load.c keeps. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_INSPECT_H
#define HEAPTUI_FORMATS_SNAPSHOT_INSPECT_H

#include "formats/snapshot/document.h"
#include "heap/heap.h"

void *snapshot_attach(const Heap *heap);
uint64_t snapshot_id(const Heap *heap, Object object);
Link snapshot_link(const Heap *heap, const Hop *hop);
void snapshot_fields(const Heap *heap, Object object, bool raw, FieldWindow *window);
void snapshot_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                            Value *values);
void snapshot_outline(const Heap *heap, Object object, Outline *outline);
bool snapshot_text(const Heap *heap, Object object, size_t limit, GString *out);
uint32_t snapshot_hash(const Heap *heap, Object object);

#define SNAPSHOT_READER_FUNCTIONS                                                              \
    .claims = document_claims, .attach = snapshot_attach, .detach = g_free, .id = snapshot_id, \
    .link = snapshot_link, .fields = snapshot_fields, .read_property = snapshot_read_property, \
    .outline = snapshot_outline, .text = snapshot_text, .hash = snapshot_hash

#endif
