/* What follows from a heap's references: retainers, distances, dominators and retained sizes. Knows no
 * runtime. */
#ifndef HEAPTUI_GRAPH_GRAPH_H
#define HEAPTUI_GRAPH_GRAPH_H

#include "heap/heap.h"

#define UNREACHABLE UINT32_MAX

/* An amount of heap. The two kinds of bytes are never added, except to sort. */
typedef struct {
    uint64_t objects, bytes, native;
} Mass;

static inline void mass_add(Mass *total, Mass part)
{
    total->objects += part.objects;
    total->bytes += part.bytes;
    total->native += part.native;
}

static inline uint64_t mass_weight(Mass mass)
{
    return mass.bytes + mass.native;
}

typedef struct {
    const Heap *heap;
    Adjacency refs;      /* the heap's, or a copy in which some are cut */
    Adjacency retainers; /* the same references by target, each naming its holder; holders ascend */
    const uint32_t *distance;
    const Object *dominator;
    const uint64_t *retained;
    SparseSizes retained_native;
    Mass reachable;
    const char *scratch; /* the folder for pages_new_in, or NULL */
} Graph;

/* Work that needs only references, retainers and distances, and so can be done while dominators are found. */
typedef struct {
    void (*run)(void *context, const Graph *graph, Task *task);
    void *context;
} Meanwhile;

/* Computes the graph of a heap and puts its columns in the store. `cuts` lists references to treat as gone.
 * `meanwhile` may be NULL. Fails only if cancelled. */
bool graph_build(Graph *graph, const Heap *heap, const RefId *cuts, size_t cut_count,
                 const Meanwhile *meanwhile, Store *store, Task *task, GError **error);

/* The graph that was built into the store without cuts. False if its columns are amiss. */
bool graph_attach(Graph *graph, const Heap *heap, const Store *store);

/* Each object's parent in a plain breadth-first search, in which no reference is poorer than another. Roots
 * go in the order given, if any, and all else in the reader's. Free it with pages_free. */
Object *graph_shortest_paths(const Graph *graph, GCompareDataFunc compare_roots, void *context);

/* References from the made-up root, so 1 for a GC root; or UNREACHABLE. */
static inline uint32_t graph_distance(const Graph *graph, Object object)
{
    return graph->distance[MIN(object, graph->heap->count)];
}

static inline bool graph_reachable(const Graph *graph, Object object)
{
    return graph_distance(graph, object) != UNREACHABLE;
}

/* The made-up root for an object that no other dominates; NO_OBJECT for the root and for garbage. */
static inline Object graph_dominator(const Graph *graph, Object object)
{
    Object dominator = graph->dominator[MIN(object, graph->heap->count)];
    return dominator <= graph->heap->count ? dominator : NO_OBJECT;
}

/* 0 for garbage. */
static inline uint64_t graph_retained(const Graph *graph, Object object)
{
    return graph->retained[MIN(object, graph->heap->count)];
}

static inline uint64_t graph_retained_native(const Graph *graph, Object object)
{
    return sparse_size(graph->retained_native, object);
}

/* One object and what it retains. */
static inline Mass graph_mass(const Graph *graph, Object object)
{
    return (Mass){1, graph_retained(graph, object), graph_retained_native(graph, object)};
}

#endif
