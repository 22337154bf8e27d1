/* The outline of a .heapsnapshot: its header, and where its arrays lie. They may come in any order. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_DOCUMENT_H
#define HEAPTUI_FORMATS_SNAPSHOT_DOCUMENT_H

#include "formats/snapshot/numbers.h"
#include "formats/snapshot/string_table.h"
#include "heap/limits.h"

#include <jansson.h>

typedef enum { NO_DIALECT, DIALECT_V8, DIALECT_ARK, DIALECT_EXPORTED } Dialect;

/* From a file's first bytes. */
Dialect document_dialect(Bytes start);
Claims document_claims(Bytes start);

typedef enum {
    ARRAY_NODES,
    ARRAY_EDGES,
    ARRAY_LOCATIONS,
    ARRAY_TRACE_FUNCTIONS,
    ARRAY_OUR_CLASSES,
    ARRAY_OUR_ROOTS,
    ARRAY_OUR_NODES,
    ARRAY_OUR_LINKS,
    ARRAY_OUR_LABELS,
    ARRAY_COUNT
} ArrayName;

/* What a file lacks is empty. */
typedef struct {
    json_t *header;
    Numbers arrays[ARRAY_COUNT];
    Bytes trace_tree;
    uint64_t *string_starts; /* in pages */
    Strings strings;
    bool cut_short;
} Document;

bool document_scan(Document *document, Bytes file, Task *task, GError **error);
void document_clear(Document *document);

/* A list of the header's `meta`, such as "node_fields". Of "node_types" and "edge_types", the names of the
 * types. */
const json_t *document_list(const Document *document, const char *key);

/* The position of a name in such a list, or -1. */
int document_position(const Document *document, const char *key, const char *name);

/* The whole records of an array whose fields the list `key` names. */
uint64_t document_count(const Document *document, ArrayName array, const char *key);

typedef struct {
    const char *name;
    void *column; /* the address of a pointer, which is set to pages */
    unsigned size, divisor;
    bool optional; /* if the file lacks the field, the pointer stays NULL */
} WantedField;

/* Parses an array whose fields the list `key` names. `wanted` ends with a NULL name. Each column has room for
 * two more than the `count` of records. */
bool document_parse(const Document *document, ArrayName array, const char *key, const WantedField *wanted,
                    uint64_t *count, Task *task, GError **error);

/* An array as it stands, in pages. */
uint32_t *document_flat(const Document *document, ArrayName array, Task *task);

#endif
