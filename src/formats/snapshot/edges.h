/* The one form into which every dialect's edges are rewritten, in place. It is kept in the index, so labels
 * and fields are read without knowing who wrote the file. An edge is a kind, a label and a target. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_EDGES_H
#define HEAPTUI_FORMATS_SNAPSHOT_EDGES_H

#include "heap/heap.h"

/* The types of edge in a file, in V8's order. */
typedef enum {
    BY_CONTEXT,
    BY_ELEMENT,
    BY_PROPERTY,
    BY_INTERNAL,
    BY_HIDDEN,
    BY_SHORTCUT,
    BY_WEAK,
    BY_OTHER
} EdgeType;

/* An object or a primitive in 32 bits. Objects stand for themselves. */
typedef uint32_t Code;

#define CODE_ABSENT (UINT32_C(1) << OBJECT_BITS)
#define CODE_UNKNOWN (CODE_ABSENT + 1)
#define CODE_NULL (CODE_ABSENT + 2)
#define CODE_UNDEFINED (CODE_ABSENT + 3)
#define CODE_FALSE (CODE_ABSENT + 4)
#define CODE_TRUE (CODE_ABSENT + 5)
#define CODE_NUMBER (UINT32_C(1) << 30)  /* plus a position in the column of numbers */
#define CODE_INTEGER (UINT32_C(1) << 31) /* plus 31 bits with a sign */

static inline bool code_is_object(Code code)
{
    return code < CODE_ABSENT;
}

static inline Code code_of_integer(int32_t integer)
{
    return CODE_INTEGER | (uint32_t)integer;
}

/* The low bits of an edge's kind are a LinkKind up to LINK_INTERNAL, or one of these, which are all internal.
 */
enum {
    EDGE_STORE = LINK_INTERNAL + 1, /* to storage whose own edges say what they are to the owner */
    EDGE_CONTENTS,                  /* the same, and the storage's shown edges are listed as the owner's */
    EDGE_SHAPE,                     /* to a hidden class */
    EDGE_SHAPE_PROTOTYPE,           /* from a hidden class to the prototype of its objects */
    EDGE_INVENTED,                  /* the writer's mistake */

    EDGE_KINDS = 0x1f,
    /* The label is a string's index. Otherwise it is the Code of the key of a LINK_ENTRY, and for all other
     * kinds an index or NO_LABEL. */
    EDGE_NAMED = 0x20,
    EDGE_SHOWN = 0x40, /* is one of the fields that the program sees */
    EDGE_REF = 0x80,   /* is one of the heap's references: the target is a Ref, and not a Code */
};

#define NO_LABEL UINT32_MAX

/* In place of the text of a concatenated string that is nothing but a half of another. */
#define INNER_ROPE UINT32_MAX

typedef struct {
    uint8_t *kind;
    uint32_t *label, *target;
} Edges;

static inline unsigned edge_kind(const Edges *edges, size_t edge)
{
    return edges->kind[edge] & EDGE_KINDS;
}

static inline Code edge_code(const Edges *edges, size_t edge)
{
    return edges->kind[edge] & EDGE_REF ? edges->target[edge] & ~REF_MARKS : edges->target[edge];
}

/* Whether filters find an edge of this kind, flags and all, by its name. */
static inline bool edge_is_property(uint8_t kind)
{
    kind &= (uint8_t)~EDGE_REF;
    return kind == (EDGE_NAMED | EDGE_SHOWN | LINK_PROPERTY) ||
           kind == (EDGE_NAMED | EDGE_SHOWN | LINK_VARIABLE);
}

/* All writers put the runtime's own edges before or after the properties and elements, so a search for one of
 * them passes over the middle of a long list. */
static inline RefId next_landmark(Span span, RefId edge)
{
    enum { NEAR = 24 };
    return edge + 1 - span.begin == NEAR && span.end - edge > NEAR ? span.end - NEAR : edge + 1;
}

/* Gives the edge another meaning, and leaves it a reference if it is one. */
static inline void edge_relabel(const Edges *edges, size_t edge, unsigned kind, uint32_t label)
{
    edges->kind[edge] = (uint8_t)((edges->kind[edge] & EDGE_REF) | kind);
    edges->label[edge] = label;
}

static inline void edge_copy_label(const Edges *edges, size_t from, size_t to)
{
    edge_relabel(edges, to, edges->kind[from] & (EDGE_KINDS | EDGE_NAMED), edges->label[from]);
}

/* Makes it no reference. It keeps its meaning. */
static inline void edge_release(const Edges *edges, size_t edge)
{
    edges->target[edge] = edge_code(edges, edge);
    edges->kind[edge] &= (uint8_t)~EDGE_REF;
}

#endif
