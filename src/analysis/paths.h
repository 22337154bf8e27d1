/* The best path from the roots to every object, as a tree. A path is as long as its hops, storage not
 * counted. One through a leak comes after any that has none, and one through a poor reference comes last. */
#ifndef HEAPTUI_ANALYSIS_PATHS_H
#define HEAPTUI_ANALYSIS_PATHS_H

#include "graph/graph.h"

enum { TIER_SHIFT = 30, TIER_PLAIN = 0, TIER_THROUGH_LEAK = 1, TIER_POOR = 2, TIERS = 3 };

typedef struct {
    const Graph *graph;
    const Bitset *leaked;
    const Object *parent; /* NO_OBJECT for the root and for garbage */
    const uint32_t *cost; /* the tier above TIER_SHIFT and the length below; or UNREACHABLE */
    const Bitset *cut;    /* references to treat as gone; may be NULL */
    const Store *store;   /* that has `parent` and `cost` as columns, or NULL */
} Paths;

static inline Object paths_parent(const Paths *paths, Object object)
{
    Object root = paths->graph->heap->count, parent = paths->parent[MIN(object, root)];
    return parent <= root ? parent : NO_OBJECT;
}

static inline uint32_t paths_cost(const Paths *paths, Object object)
{
    return paths->cost[MIN(object, paths->graph->heap->count)];
}

/* The cost of going on from a holder that costs `cost`, to storage or to anything else. */
static inline uint32_t paths_extend_to(const Paths *paths, uint32_t cost, Object holder, Ref marks,
                                       bool storage)
{
    uint32_t tier = marks & REF_POOR                    ? TIER_POOR
                    : bitset_has(paths->leaked, holder) ? TIER_THROUGH_LEAK
                                                        : TIER_PLAIN;
    return MAX(tier, cost >> TIER_SHIFT) << TIER_SHIFT | ((cost & ((1U << TIER_SHIFT) - 1)) + !storage);
}

static inline uint32_t paths_extend(const Paths *paths, uint32_t cost, Object holder, Ref marks,
                                    Object target)
{
    return paths_extend_to(paths, cost, holder, marks, heap_role(paths->graph->heap, target) == ROLE_STORAGE);
}

/* Paths that can be changed, to ask what would happen. */
typedef struct {
    Paths paths;
    Object *parent;
    uint32_t *cost;
    Bitset *cut;
    Bitset *holds_cut; /* objects that hold a cut reference, or once did */
    Object *queue;

    /* What was taken away so far: all that it touched, with their old paths. Those left UNREACHABLE are
     * freed. */
    GArray *touched; /* Touched */
    GArray *cuts;    /* RefId */
    Bitset *removed;
} WhatIf;

typedef struct {
    Object object, parent;
    uint32_t cost;
} Touched;

/* Searches the whole graph. Incomplete if the task is cancelled. */
WhatIf *what_if_search(const Graph *graph, const Bitset *leaked, Task *task);

/* Starts from paths that are in a store. */
WhatIf *what_if_copy(const Paths *paths);

void what_if_free(WhatIf *what_if);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhatIf, what_if_free)

/* Takes objects and references away, on top of any taken before, and finds other paths for what hung beneath
 * them. The work is in proportion to that part of the tree, not to the heap. Returns what is freed by this
 * step. */
Mass what_if_remove(WhatIf *what_if, const Object *objects, size_t object_count, const RefId *refs,
                    size_t ref_count);

typedef struct {
    unsigned touched, cuts;
} Checkpoint;

Checkpoint what_if_checkpoint(const WhatIf *what_if);
void what_if_roll_back(WhatIf *what_if, Checkpoint checkpoint);

/* Puts everything back. */
static inline void what_if_undo(WhatIf *what_if)
{
    what_if_roll_back(what_if, (Checkpoint){0});
}

/* What goes when these objects all go together. */
Mass what_if_weigh(WhatIf *what_if, const Object *objects, size_t count);

#endif
