/* The steps of building an index from a rawheap, and what they share. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_LOAD_H
#define HEAPTUI_FORMATS_RAWHEAP_LOAD_H

#include "formats/rawheap/slots.h"

typedef struct {
    Builder *builder;
    Task *task;
    Container container;
    Raw raw;
    Types types;
    uint8_t *type_numbers;
    Object *shapes;
    uint32_t *token_offsets;
    Bitset *singular;   /* objects that are named one by one, such as modules and constructors */
    Bitset *raw_shapes; /* hidden classes with raw numbers among their slots */
} Load;

bool rawheap_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error);

/* Fills in `types` from --metadata, from the trailer, or from the known release that fits best; and in
 * version 2 `type_numbers` and `token_offsets`, which depend on them. */
bool load_metadata(Load *load, const char *path, GError **error);

/* Gives each object its class and its size, and keeps the texts of strings. */
void load_classes(Load *load);

/* Gives the builder every reference, of which there are at most `words`, and keeps the bookmarks. */
bool load_references(Load *load, uint64_t words, GError **error);

#endif
