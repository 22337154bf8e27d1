/* A weighted tree in which like siblings are one node: objects merged by class, or call stacks by function.
 * The flame, chains and calls views all show one. */
#ifndef HEAPTUI_ANALYSIS_BREAKDOWN_H
#define HEAPTUI_ANALYSIS_BREAKDOWN_H

#include "analysis/findings.h"

typedef struct {
    uint32_t parent, depth;
    uint32_t first_child, child_count; /* in `children` */
    uint64_t key;
    Mass own, total; /* of calls, `objects` counts samples; between two dumps all are signed */
    uint64_t merged; /* how many objects are this node */
    Object
        example; /* the first of them; NO_OBJECT for calls, and for light objects that are lumped together */
    uint32_t last_position;        /* of the tree; see `earlier_position` */
    const char *name;              /* of a node with no example */
    bool linked;                   /* its objects are all held through one field, or all as entries */
    bool native_part;              /* it stands for the native bytes of its parent's objects */
    const char *root_kind, *space; /* of its objects, when merged by place; may be NULL */
} Share;

/* Node 0 is the root. */
typedef struct {
    GArray *shares;
    uint32_t *children;         /* the heaviest first */
    uint32_t *earlier_position; /* with members: links the tree's positions of each node, ending in 0 */
    uint32_t *slots;
    size_t slot_count;
} Breakdown;

static inline const Share *breakdown_share(const Breakdown *breakdown, uint32_t share)
{
    return &g_array_index(breakdown->shares, Share, share);
}

static inline uint32_t breakdown_child(const Breakdown *breakdown, uint32_t share, uint32_t index)
{
    return breakdown->children[breakdown_share(breakdown, share)->first_child + index];
}

typedef enum {
    MERGE_BY_CLASS,
    /* By link as well, with storage folded away. The tree must be that of the paths. */
    MERGE_BY_LINK,
    /* By name, kind of root and part of the heap. An object joins a parent of its own name, and native bytes
     * are a child. These are the rules of Android's own flame graph. */
    MERGE_BY_PLACE,
} Merging;

Breakdown *breakdown_of_tree(const Paths *paths, const Tree *tree, Merging merging, Task *task,
                             GError **error);

typedef struct {
    bool bottom_up, by_count;
    bool only_growth; /* leaves out the stacks that shrank since the baseline */
} CallOrder;

/* The call stacks of a heap, less those of a baseline if that is not NULL. */
Breakdown *breakdown_of_calls(const Heap *heap, const Heap *baseline, CallOrder order);

void breakdown_free(Breakdown *breakdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breakdown, breakdown_free)

#endif
