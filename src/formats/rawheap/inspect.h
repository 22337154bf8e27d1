/* The reader's functions that look into a mapped rawheap on demand. heap->reader_state is a Raw. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_INSPECT_H
#define HEAPTUI_FORMATS_RAWHEAP_INSPECT_H

#include "formats/rawheap/slots.h"

/* links.c */
Link rawheap_link(const Heap *heap, const Hop *hop);

/* What one word of an object is, with no storage folded. */
Link link_of_word(const Heap *heap, Object object, size_t word);

/* The property with this key; `position` numbers it if the key has no text. */
Link link_of_key(const Heap *heap, uint64_t key, size_t position);
Link link_of_dictionary_entry(const Heap *heap, Table *table, size_t entry, bool elements);
Link link_of_export(const Heap *heap, Object module, size_t slot);

/* fields.c */
void rawheap_fields(const Heap *heap, Object object, bool raw_slots, FieldWindow *window);
void rawheap_outline(const Heap *heap, Object object, Outline *outline);

/* property.c */
void rawheap_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                           Value *values);

#endif
