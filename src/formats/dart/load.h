/* What the steps of loading a Dart snapshot share. */
#ifndef HEAPTUI_FORMATS_DART_LOAD_H
#define HEAPTUI_FORMATS_DART_LOAD_H

#include "formats/dart/record.h"

#define DART_MAGIC "dartheap"

typedef struct {
    Builder *builder;
    Task *task;
    Dart dart;
    Cursor cursor;

    GArray *class_ids; /* ClassId by class number */
    uint64_t claimed_objects, slot_total;
    Record root;
    GArray *closures, *weak_properties; /* Objects */
} Load;

Claims dart_claims(Bytes start);
bool dart_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error);

/* classes.c: reads the class table at the cursor, and keeps the layouts. */
bool dart_load_classes(Load *load, GError **error);
void dart_skip_classes(Cursor *cursor);

/* Sets the file, package and origin that follow from a library's URI. */
void dart_place_class(Builder *builder, const char *library, Class *class);

/* names.c: names that the class table lacks, but that the VM's own objects give away. */
void dart_name_closures(Load *load);
void dart_name_record_fields(Load *load, const Record *object_store);

#endif
