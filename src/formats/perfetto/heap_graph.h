/* The state of loading one heap graph, which the steps of heap_graph.c fill in from top to bottom. */
#ifndef HEAPTUI_FORMATS_PERFETTO_HEAP_GRAPH_H
#define HEAPTUI_FORMATS_PERFETTO_HEAP_GRAPH_H

#include "formats/perfetto/columns.h"
#include "formats/perfetto/id_table.h"
#include "formats/perfetto/load.h"
#include "heap/address_map.h"

/* HeapGraphType.Kind. */
typedef enum {
    TYPE_NO_REFERENCES = 2,
    TYPE_STRING = 3,
    TYPE_ARRAY = 4,
    TYPE_CLASS_LOADER = 6,
    TYPE_DEX_CACHE = 7,
    TYPE_WEAK = 9,
    TYPE_FINALIZER = 10,
    TYPE_PHANTOM = 11,
} TypeKind;

#define NO_TYPE UINT32_MAX

typedef struct {
    char *name; /* as the dump has it */
    uint64_t object_size;
    uint32_t location; /* a row of the locations */
    uint32_t super;
    uint32_t first_field, end_field; /* its own, in type_fields */
    uint32_t inherits;               /* the nearest superclass that has fields */
    TypeKind kind;
    bool class_object, array, cleaner;

    /* classes_assign */
    ClassId class;
    bool has_store; /* it is a collection, or a node of one */
} GraphType;

typedef struct {
    const TraceLoad *load;
    Builder *builder;

    /* types_read */
    IdTable type_table, field_table, location_table;
    GArray *root_lists;  /* Bytes */
    GraphType *types;    /* by row, and one for types that the dump lacks */
    GArray *type_fields; /* rows of the fields */
    FieldRow *fields;    /* by row; then one for those that the dump lacks, and the two below */
    uint32_t element_field, internal_field;
    uint64_t heap_bytes; /* by ART's own count */

    /* objects_read */
    Columns columns;
    uint32_t *type_rows; /* of each object */

    Store *scratch; /* for the addresses, which the index does not need */
    AddressMap addresses;
    size_t repeated_ids;
    _Atomic uint64_t missing_targets, malformed_objects;
} HeapGraph;

static inline GraphType *type_of(const HeapGraph *graph, Object object)
{
    return &graph->types[graph->type_rows[object]];
}

/* Reads all that objects refer to, which may come after them. */
void types_read(HeapGraph *graph);
void types_clear(HeapGraph *graph);

/* The rows of all types, superclasses first. Breaks any cycle among them. Free the result. */
uint32_t *types_in_order(HeapGraph *graph);

/* Numbers the objects in the order of the file, and puts their sizes, ids, slots and numbers in the index. */
bool objects_read(HeapGraph *graph, GError **error);

/* What the field with this use holds, if it is among the object's first slots; else NO_OBJECT. */
Object objects_follow(const HeapGraph *graph, Object object, FieldUse use);

/* Gives each object its class. */
void classes_assign(HeapGraph *graph);

/* Adds the roots, and then every object's references. */
bool references_add(const HeapGraph *graph, GError **error);

/* `mention` numbers the objects as the file first mentions them. */
void roots_add(const HeapGraph *graph, const uint32_t *mention);

#endif
