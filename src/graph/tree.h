/* Trees over the objects, given by each one's parent: that of dominators, and that of best paths. */
#ifndef HEAPTUI_GRAPH_TREE_H
#define HEAPTUI_GRAPH_TREE_H

#include "graph/graph.h"

/* The seeds and everything beneath them. Free it with pages_free. */
Bitset *tree_beneath(const Heap *heap, const Object *parent, const Bitset *seeds);

/* Adds to the set everything above its members. */
void tree_add_ancestors(const Heap *heap, const Object *parent, Bitset *set);

/* A tree laid out in preorder, so that a subtree is a range of positions and its size a subtraction. The root
 * is at position 0; the children of p are p + 1, end[p + 1], and so on up to end[p]. */
typedef struct {
    uint32_t count;
    const Object *object;
    const uint32_t *end;
    const uint64_t *bytes_before;    /* the members' shallow sizes before each position, and after the last */
    const uint32_t *members_before;  /* NULL if every object is a member */
    const SparseSize *native_before; /* by position: the native sizes up to and including it */
    size_t native_count;
} Tree;

/* With `members`, keeps only them and their ancestors, and weighs only them. Puts the columns in the store.
 */
void tree_build(Tree *tree, const Graph *graph, const Object *parent, const Bitset *members, Store *store,
                Task *task);
bool tree_attach(Tree *tree, const Store *store);

static inline Object tree_object(const Tree *tree, uint32_t position)
{
    return tree->object[MIN(position, tree->count - 1)];
}

static inline uint32_t tree_end(const Tree *tree, uint32_t position)
{
    return position < tree->count ? CLAMP(tree->end[position], position + 1, tree->count) : tree->count;
}

static inline bool tree_is_member(const Tree *tree, uint32_t position)
{
    return !tree->members_before || tree->members_before[position + 1] != tree->members_before[position];
}

/* The members among positions begin..end. */
Mass tree_mass(const Tree *tree, uint32_t begin, uint32_t end);

/* tree->count if the object is not in the tree. */
uint32_t tree_position(const Tree *tree, Object object);

#endif
