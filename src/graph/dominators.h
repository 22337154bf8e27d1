/* Exact dominators, in O(references × log objects) on any shape of heap. For graph.c alone. */
#ifndef HEAPTUI_GRAPH_DOMINATORS_H
#define HEAPTUI_GRAPH_DOMINATORS_H

#include "graph/graph.h"

/* Objects numbered from 1, the root, in the order in which a depth-first search meets them. */
typedef struct {
    uint32_t count;   /* the highest number */
    uint32_t *number; /* by object; 0 if not met */
    Object *object;   /* by number */
    uint32_t *parent; /* by number */
    Bitset *shared;   /* numbers that were met more than once */
} DepthFirst;

/* Needs the graph's references and distances. */
DepthFirst depth_first_search(const Graph *graph, Task *task);
void depth_first_clear(DepthFirst *order);

/* Needs its retainers too. Fills in dominators and retained sizes, and uses the order up. */
void dominators_build(Graph *graph, DepthFirst *order, Store *store, Task *task);

#endif
