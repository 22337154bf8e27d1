/* The header of a version 3 rawheap, and the records that follow it. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_STATIC_RECORDS_H
#define HEAPTUI_FORMATS_RAWHEAP_STATIC_RECORDS_H

#include "formats/rawheap_static/item.h"

/* A class's name, the start of its other item, and each field that follows there. */
enum { CLASS_NAME_BYTES = 21, CLASS_HEAD_BYTES = 20, FIELD_BYTES = 11 };

typedef struct {
    Tag tag;
    uint32_t count;
    size_t begin, end; /* of its items */
    Object first;      /* the number of its first item, if those are objects */
} Record;

typedef struct {
    Bytes file;
    uint64_t milliseconds;
    bool hybrid, cut_short;
    GArray *records; /* those with known tags; of one that was cut, its whole items */
    uint64_t objects;
} Records;

bool records_recognise(Bytes start);

/* Checks the items of every record but those of objects, which records_find_objects does. */
bool records_parse(Records *records, Bytes file, GError **error);
void records_clear(Records *records);

/* Fills in the place of each object. */
bool records_find_objects(const Records *records, uint64_t *places, Task *task, GError **error);

/* Calls `function` with a cursor at each item of one tag, in the order of the file. */
typedef void ItemFunction(void *context, Cursor item);
void records_each(const Records *records, Tag tag, ItemFunction *function, void *context);

#endif
