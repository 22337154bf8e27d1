/* What changed over several dumps of one program. */
#ifndef HEAPTUI_ANALYSIS_DIFF_H
#define HEAPTUI_ANALYSIS_DIFF_H

#include "analysis/state.h"

/* The objects of `later` that `earlier` lacks; NULL unless identities really carry over between the two. */
Bitset *diff_fresh_objects(const Heap *earlier, const Heap *later, Task *task);

typedef enum { TREND_GROWING, TREND_NEW, TREND_GREW, TREND_STEADY, TREND_SHRANK, TREND_GONE } Trend;

/* One class's reachable objects, or one class's leaks of one signature, in each dump. */
typedef struct {
    const State *state; /* the latest that has any */
    Object example;     /* in that one */
    const Chain *chain; /* likewise; NULL for a class */
    uint64_t *counts;
    int64_t count_delta, bytes_delta; /* the last less the first: shallow for a class, retained for leaks */
    uint64_t fresh;                   /* objects that the first dump lacks, if that can be told */
    Trend trend; /* growing: more in every dump than in the one before, over three or more */
} Change;

typedef struct {
    size_t dumps;
    GArray *leaks,
        *classes; /* Changes, those that grow every time first. Classes that are the same are left out */
} Diff;

/* Compares a state with its earlier ones. `filter` may be NULL. */
Diff *diff_new(const State *state, const char *filter, Task *task, GError **error);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

#endif
