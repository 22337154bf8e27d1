/* Numbers classes, so that equal ones have one number, and finds those that look alike. */
#ifndef HEAPTUI_HEAP_CLASS_TABLE_H
#define HEAPTUI_HEAP_CLASS_TABLE_H

#include "heap/interner.h"
#include "heap/model.h"

/* Classes as keys, each with a number. */
typedef struct {
    Interner *keys;
    GArray *numbers;
} ClassMap;

typedef struct ClassTable {
    /* By class, in pages that move as they grow. */
    Class *classes;
    ClassId *merged;  /* the first that differs only in ways that people cannot see */
    ClassId *earlier; /* the one before it in its chain, plus one */
    size_t count, room;

    /* Names lie in the order in which they are met, so chains by name are found without the misses of the
     * processor's cache that hashing has. What does not fit its chain is hashed. */
    ClassId *chains; /* the last of each, plus one */
    size_t chain_count;
    ClassMap crowded, crowded_looks;
} ClassTable;

ClassTable *class_table_new(void);
void class_table_free(ClassTable *table);

ClassId class_table_add(ClassTable *table, const Class *class);

#endif
