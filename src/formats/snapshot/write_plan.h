/* The first half of an export: asks the heap's reader for every edge and string that the file will hold. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_WRITE_PLAN_H
#define HEAPTUI_FORMATS_SNAPSHOT_WRITE_PLAN_H

#include "formats/snapshot/edges.h"
#include "heap/heap.h"

/* A primitive needs a node, so only these many have one: the constants, then the integers from the least. */
enum { CONSTANTS = CODE_TRUE - CODE_ABSENT + 1, LEAST_INTEGER = -128, PRIMITIVES = 4096 };

static inline Code primitive_code(uint32_t primitive)
{
    return primitive < CONSTANTS ? CODE_ABSENT + primitive
                                 : code_of_integer((int32_t)primitive - CONSTANTS + LEAST_INTEGER);
}

enum { PLAN_GRAIN = 8192 };

/* As in edges.h, except that a primitive target is a number below PRIMITIVES. */
typedef struct __attribute__((packed)) {
    uint32_t label, target;
    uint8_t kind;
} PlannedEdge;

/* What was planned for PLAN_GRAIN objects and for the storage that they own. */
typedef struct {
    PlannedEdge *edges;
    GPtrArray *names; /* by the labels of named edges */
    GString *texts;   /* of the string objects, each ended by a NUL */
    uint32_t text_count;
} Part;

typedef struct {
    uint32_t first, count; /* of its edges, in the part of its owner */
    uint32_t length;       /* plus one; 0 for none */
    uint32_t hash;
} PlannedNode;

typedef struct {
    const Heap *heap;
    const Adjacency *refs;
    Object *owner; /* of storage: its first holder; of all others: the object itself */
    PlannedNode *nodes;
    Bitset *with_text;
    Part *parts;
    size_t part_count;
    atomic_bool used[PRIMITIVES];
} Plan;

/* Incomplete if the task is cancelled. */
Plan *plan_new(const Heap *heap, const Adjacency *refs, Task *task);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

#endif
