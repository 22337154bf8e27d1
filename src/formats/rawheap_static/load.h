/* What the steps of loading a version 3 rawheap share. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_STATIC_LOAD_H
#define HEAPTUI_FORMATS_RAWHEAP_STATIC_LOAD_H

#include "formats/rawheap_static/records.h"

/* What loading knows of a class beside its layout. */
typedef struct {
    ClassId instances, itself;
    uint64_t offset; /* of its class item; 0 if it only has a name */
} Described;

typedef struct {
    Builder *builder;
    Task *task;
    Records records;
    Static dump;
    Described *described;       /* one for each layout */
    GHashTable *layout_numbers; /* class id to the index of its layout plus one */
} Load;

bool static_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error);

/* classes.c: reads texts and classes, keeps the layouts, and fills in the last two of `load`. */
void static_load_classes(Load *load);

#endif
