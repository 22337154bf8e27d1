/* For fix.c: the cuts that lie on the present paths to some objects, with the objects that each covers. */
#ifndef HEAPTUI_ANALYSIS_CANDIDATES_H
#define HEAPTUI_ANALYSIS_CANDIDATES_H

#include "analysis/findings.h"

/* What is to be freed, and what must not be. */
typedef struct {
    const Findings *findings;
    const Names *names;
    const Bitset *targets;
    Bitset *doomed;   /* goes whenever the targets go, so it cannot be protected */
    Interner *banned; /* the CutKeys of cuts that free something rightly alive */
} Goal;

bool goal_protects(const Goal *goal, Object object);

typedef enum { ONE_FIELD, ENTRIES, PROMISE, HANDLES, CLASS_FIELD } CutShape;

typedef struct {
    uint32_t shape;
    uint32_t subject; /* the holder; or a class, for handles and for a field of all its objects */
    uint64_t field;   /* a hash of its name */
} CutKey;

typedef struct {
    CutKey key;
    Object holder;
    const char *field;
    GArray *entries; /* Objects that the holder is to let go of */
    GArray *covered; /* positions in `alive` */
    uint64_t hops;   /* from those targets, in all */
    bool several_holders;
} Candidate;

typedef struct {
    const Goal *goal;
    const Paths *paths;
    GArray *alive; /* the targets that are left and have no other above them */
    GArray *all;
    Interner *keys;     /* numbers the candidates */
    GArray *on_path;    /* the candidates of each target, end to end */
    GArray *path_start; /* where each target's begin, and the last one's end */
} Candidates;

Candidates candidates_survey(const Goal *goal, const Paths *paths, const Task *task);
void candidates_clear(Candidates *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

/* Best first: by the targets covered, then a single holder, then the nearest to the targets. */
GPtrArray *candidates_ranked(const Candidates *found);

/* Those on the path of a candidate's first target that cover as much as it does and are not banned, best
 * first. */
GPtrArray *candidates_rivals(const Candidates *found, const Candidate *candidate);

#endif
