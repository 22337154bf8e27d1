/* The trees over a dump's objects, each laid out on first use and then kept in the cache. */
#include "analysis/findings.h"

/* Of fewer objects, a tree is laid out about as soon as it is written. */
enum { WORTH_KEEPING = 400000 };

static int compare_by_class(const void *left, const void *right, void *heap)
{
    ClassId a = heap_class_id(heap, *(const Object *)left), b = heap_class_id(heap, *(const Object *)right);
    return a == b ? 0 : names_compare(heap, a, b);
}

bool findings_pruned_tree(Findings *findings, TreeKind kind, const Bitset *members, Tree *tree, Store *store,
                          Task *task, GError **error)
{
    task_begin(task, "Laying out the tree", 0);
    const Heap *heap = findings->graph.heap;
    auto_pages Object *shortest =
        kind == TREE_SHORTEST_PATHS
            ? graph_shortest_paths(&findings->graph, heap->reader->orders_roots ? NULL : compare_by_class,
                                   (void *)heap)
            : NULL;
    const Object *parent = shortest                  ? shortest
                           : kind == TREE_DOMINATORS ? findings->graph.dominator
                                                     : findings->paths.parent;
    if (!task_cancelled(task))
        tree_build(tree, &findings->graph, parent, members, store, task);
    return task_check(task, error);
}

static Store *open_tree(Findings *findings, TreeKind kind, Task *task, GError **error)
{
    const char *cache =
        findings->key && findings->graph.heap->count >= WORTH_KEEPING ? findings->dump->cache : NULL;
    g_autofree char *key =
        cache ? g_strdup_printf("%s tree %d", kind == TREE_BEST_PATHS ? findings->key : findings->dump->key,
                                kind)
              : NULL;
    g_autoptr(Store) store = store_open(cache, key);
    if (store && tree_attach(&findings->trees[kind], store))
        return g_steal_pointer(&store);
    store_free(store);
    store = store_new(cache, key);
    if (!findings_pruned_tree(findings, kind, NULL, &findings->trees[kind], store, task, error))
        return NULL;
    store_finish(store);
    return g_steal_pointer(&store);
}

const Tree *findings_tree(Findings *findings, TreeKind kind, Task *task, GError **error)
{
    pthread_mutex_lock(&findings->lock);
    if (!findings->tree_stores[kind])
        findings->tree_stores[kind] = open_tree(findings, kind, task, error);
    const Tree *tree = findings->tree_stores[kind] ? &findings->trees[kind] : NULL;
    pthread_mutex_unlock(&findings->lock);
    return tree;
}
