/* What our own .heapsnapshot files add to V8's layout, so that they read back as the heap that was written.
 * Other tools pass over it.
 *
 *   snapshot.heaptui  {version, objects, has, incomplete, format, exhausted, advice, notes: [[label, text]],
 *                      lacks_predicates}
 *   heaptui_classes   name, file, package, unit (as strings), line, super + 1, tag, role, origin, lasting
 *   heaptui_roots     for each edge of node 1: kind, detail (as strings), sort
 *   heaptui_nodes     for each node: its class, or a value's Code; its length + 1, or 0; its identity hash
 *   heaptui_links     for each edge: its kind and its marks, packed by pack_link
 *   heaptui_labels    edge, label: where name_or_index cannot hold the label, as for the key of an entry
 *
 * Node 0 is the root and node 1 holds the GC roots. The objects follow in order, and then the primitives. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_EXPORTED_H
#define HEAPTUI_FORMATS_SNAPSHOT_EXPORTED_H

#include "formats/snapshot/load.h"

enum {
    EXPORT_VERSION = 1,
    FIRST_OBJECT_NODE = 2,
    CLASS_FIELDS = 10,
    ROOT_FIELDS = 3,
    EXTRA_FIELDS = 3, /* of heaptui_nodes */
    USUAL_FLAGS = EDGE_REF | EDGE_SHOWN | EDGE_NAMED
};

/* The commonest edges get the shortest numbers. */
static inline uint32_t pack_link(unsigned kind, Ref marks)
{
    return (kind ^ USUAL_FLAGS) | marks >> OBJECT_BITS << 8;
}

static inline uint8_t unpack_kind(uint32_t link)
{
    return (uint8_t)(link ^ USUAL_FLAGS);
}

static inline Ref unpack_marks(uint32_t link)
{
    return link >> 8 << OBJECT_BITS;
}

bool exported_read(Load *load, GError **error);

#endif
