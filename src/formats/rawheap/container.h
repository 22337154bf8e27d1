/* Where the parts of a rawheap lie: found from its index or, in a file that was cut short, by reading
 * forwards. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_CONTAINER_H
#define HEAPTUI_FORMATS_RAWHEAP_CONTAINER_H

#include "base/bytes.h"
#include "heap/limits.h"

enum { ROOT_GROUPS = 4, TABLE_ENTRY_SIZE = 24, LONG_HEADER = 72 };

/* Where the fields of a table entry lie, after the object's address. */
enum { ENTRY_ID = 8, V1_ENTRY_SIZE = 16, V1_ENTRY_OFFSET = 20 };
enum { V2_ENTRY_SIZE = 4, V2_ENTRY_NATIVE_SIZE = 16, V2_ENTRY_TYPE = 20 };

/* A run of objects whose table entries are adjacent and whose 32-bit offsets count from one place. All are
 * offsets in the file. */
typedef struct {
    uint64_t first, count; /* of objects */
    uint64_t table, entry_size;
    uint64_t base; /* version 1: what offsets count from; version 2: where the tokens start */
    uint64_t end;
} Segment;

typedef struct {
    unsigned version, address_width;
    Bytes header, roots, groups[ROOT_GROUPS], references, names, metadata;
    size_t group_count;
    GArray *segments;
    uint64_t objects, claimed_objects; /* they differ if the table itself was cut short */
    bool cut_short;
} Container;

bool container_recognise(Bytes start);
Claims container_claims(Bytes start);
bool container_parse(Container *container, Bytes file, GError **error);
void container_clear(Container *container);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Container, container_clear)

typedef struct {
    Bytes addresses, text;
} NameEntry;

/* A cursor at the first entry of a name section, and the number of entries. */
Cursor container_names(Bytes section, uint32_t *count);
NameEntry container_next_name(Cursor *cursor, unsigned address_width);

#endif
