/* What the rules find in a dump: best paths, leaks, and their clusters and chains. Unchanging, shared, and
 * kept in the cache beside the index. */
#ifndef HEAPTUI_ANALYSIS_FINDINGS_H
#define HEAPTUI_ANALYSIS_FINDINGS_H

#include "analysis/blame.h"
#include "analysis/dump.h"
#include "analysis/hunt.h"
#include "graph/tree.h"

#include <pthread.h>

typedef enum { VERDICT_CLEAN, VERDICT_LEAKS, VERDICT_UNKNOWN } Verdict;

typedef uint32_t TextId; /* see findings_text */

enum { MOST_OTHER_PATHS = 3 };

/* The leaks of one class that have one signature. They are members[first..first + count), the largest first.
 */
typedef struct {
    uint32_t cluster, first, count;
    TextId signature;
    uint32_t held_by_leak;
    uint32_t other_paths; /* to its first member, each needing a cut of its own; up to MOST_OTHER_PATHS */
    Mass mass;
} Chain;

typedef struct {
    ClassId class;
    uint32_t first, count, first_chain, chain_count;
    TextId kind, reason, message;
    Mass mass; /* what goes when all its members go together */
} Cluster;

typedef struct {
    ClassId class;
    uint32_t count;
    Object example;
} Flagged;

typedef struct {
    uint32_t verdict;
    TextId why_unknown, list_note;
    Object largest_other; /* the largest holder that has no leak in its share; or NO_OBJECT */
    Mass mass;            /* of all leaks together */
} Overview;

typedef enum { TREE_DOMINATORS, TREE_BEST_PATHS, TREE_SHORTEST_PATHS, TREE_KINDS } TreeKind;

typedef struct {
    Dump *dump;
    Store *store;
    char *key; /* NULL if they are not kept in the cache */
    Graph graph;
    Paths paths;
    const Bitset *tested;
    Overview overview;

    const Cluster *clusters; /* the heaviest first */
    const Chain *chains;
    const Object *members;
    const Keyed *chain_of; /* key Object, item chain */
    const Flagged *flagged;
    const char *texts;
    size_t cluster_count, chain_count, member_count, flagged_count, text_bytes;

    pthread_mutex_t lock;
    Store *tree_stores[TREE_KINDS];
    Tree trees[TREE_KINDS];
} Findings;

Findings *findings_open(Dump *dump, const Premises *premises, Task *task, GError **error);

/* Opens the dump too, and keeps its index. */
Findings *findings_open_file(const char *path, const LoadOptions *options, const char *cache,
                             const Premises *premises, Task *task, GError **error);

Findings *findings_ref(Findings *findings);
void findings_unref(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_unref)

static inline const char *findings_text(const Findings *findings, TextId text)
{
    return text < findings->text_bytes ? findings->texts + text : "";
}

/* NULL for an object that is no leak. */
const Chain *findings_chain_of(const Findings *findings, Object object);

/* A tree over all reachable objects, made on first use. NULL if cancelled. */
const Tree *findings_tree(Findings *findings, TreeKind kind, Task *task, GError **error);

/* The same tree pruned to some members, in a store of the caller's. */
bool findings_pruned_tree(Findings *findings, TreeKind kind, const Bitset *members, Tree *tree, Store *store,
                          Task *task, GError **error);

/* clusters.c: puts the columns of clusters and chains in the store, and fills in the overview's sizes. */
void clusters_build(const Hunt *hunt, Interner *texts, Overview *overview, Store *store, Task *task);

#endif
