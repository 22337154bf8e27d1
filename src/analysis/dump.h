/* One dump, opened: its file, its index, and the heap and graph that lie in them. Unchanging and shared. */
#ifndef HEAPTUI_ANALYSIS_DUMP_H
#define HEAPTUI_ANALYSIS_DUMP_H

#include "base/mapping.h"
#include "graph/graph.h"

typedef struct {
    Mapping *file;
    char *cache; /* the folder, or NULL */
    char *key;   /* of the index; what is derived from the dump extends it */
    Store *store;
    Heap *heap;
    Graph graph;
} Dump;

/* Opens the file's index in the cache folder, or builds it; with no folder, builds it in memory. A new index
 * is still being written when this returns, and is kept only once dump_settle is called. Errors leave out the
 * path. */
Dump *dump_open(const char *path, const LoadOptions *options, const char *cache, Task *task, GError **error);
void dump_settle(Dump *dump);

/* The same, with work to do meanwhile if the graph has to be built. */
Dump *dump_open_while(const char *path, const LoadOptions *options, const char *cache,
                      const Meanwhile *meanwhile, Task *task, GError **error);

Dump *dump_ref(Dump *dump);
void dump_unref(Dump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_unref)

#endif
