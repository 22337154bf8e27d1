/* The reader's answers about single objects. */
#ifndef HEAPTUI_FORMATS_DART_INSPECT_H
#define HEAPTUI_FORMATS_DART_INSPECT_H

#include "formats/dart/record.h"

/* links.c */
Link dart_link(const Heap *heap, const Hop *hop);
Link dart_link_of_slot(const Heap *heap, const Record *record, uint64_t slot);

/* Whether a record's first unnamed slot is its shape, and no field. */
bool dart_record_has_shape(const Dart *dart, const Record *record);

/* fields.c */
void dart_fields(const Heap *heap, Object object, bool raw, FieldWindow *window);
void dart_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                        Value *values);
void dart_outline(const Heap *heap, Object object, Outline *outline);

/* flutter.c */
extern const char *const dart_predicates[];
void dart_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches);

#endif
