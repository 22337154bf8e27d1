/* Finds few cuts that free some objects, each of them one thing that the app's code can do. */
#ifndef HEAPTUI_ANALYSIS_FIX_H
#define HEAPTUI_ANALYSIS_FIX_H

#include "analysis/cuts.h"
#include "analysis/findings.h"

typedef struct {
    GPtrArray *cuts; /* checked to be enough for all but the stuck, and to hold none that is needless */
    Mass freed;
    size_t targets; /* reachable ones */
    size_t stuck;   /* targets that no allowed cut frees */
    Object stuck_example;
} Fix;

Fix *fix_find(const Findings *findings, const Names *names, const Bitset *targets, Task *task,
              GError **error);
void fix_free(Fix *fix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fix, fix_free)

#endif
