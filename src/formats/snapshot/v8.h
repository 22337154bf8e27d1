/* What the steps that read a V8 snapshot share. Every node but the root is an object, as it is in DevTools.
 */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_V8_H
#define HEAPTUI_FORMATS_SNAPSHOT_V8_H

#include "formats/snapshot/load.h"

/* Bits of Class.tag. The rest is the column of the class's source. */
#define TAG_DOM (UINT32_C(1) << 31)
#define TAG_DETACHED (UINT32_C(1) << 30)

enum { STATE_UNKNOWN, STATE_ATTACHED, STATE_DETACHED, STATE_DETACHED_BY_HOLDER };

typedef struct {
    Load *load;
    Node root;

    /* By node. */
    Bitset *page_owned;
    Bitset *shared;         /* has several holders */
    uint64_t *moved_sizes;  /* NULL if no sizes move */
    Node *prototypes;       /* of objects */
    uint32_t *shapes;       /* of plain objects: a position in shape_names */
    GPtrArray *shape_names; /* the first is NULL, for no shape */
} V8;

/* These read the edges as the file has them. Naming needs detachedness and shapes. */
void v8_spread_detachedness(V8 *v8);
void v8_move_sizes(V8 *v8);
void v8_find_page_objects(V8 *v8);
void v8_find_shapes(V8 *v8);
bool v8_name_objects(const V8 *v8, GError **error);

/* Also adds the roots and the weak entries. */
void v8_rewrite_edges(const V8 *v8);

/* The allocation stacks of a .heaptimeline, with the objects that are still there. */
bool v8_read_traces(const Load *load, GError **error);

#endif
