/* Paths as people read them: hops with the storage between them folded away. */
#ifndef HEAPTUI_ANALYSIS_ROUTE_H
#define HEAPTUI_ANALYSIS_ROUTE_H

#include "analysis/paths.h"

typedef struct {
    Hop hop;
    Object target;
    uint32_t skipped; /* hops left out just before this one */
} Step;

/* The reference from a holder that a path would use; else any that it has to the target; else NO_REF. */
RefId route_ref(const Paths *paths, Object holder, Object target);

/* Why this object is a root: "JNI global". */
const char *route_root_kind(const Paths *paths, Object object);

/* The holder itself, unless it is storage: that belongs to whatever holds it on its own best path. */
Object route_owner(const Paths *paths, Object holder);

/* The hop that ends in this reference. */
Step route_step_by(const Paths *paths, Object holder, RefId ref, bool raw);

/* The last hop of a reachable object's best path. */
Step route_step(const Paths *paths, Object object, bool raw);

/* The Steps from a root down to the object; none if it is garbage. Long runs of one class, and the middle of
 * a very long path, are left out. */
GArray *route_to(const Paths *paths, Object object, bool raw);

/* Whether the app's code could undo this hop. */
bool route_can_cut(const Paths *paths, const Step *step, LinkKind kind);

/* Appends the references that cutting a hop removes: its last, and for a weak entry the other half. */
void route_append_refs(const Heap *heap, RefId ref, GArray *refs);

/* Cuts the object's path at the nearest place where the app could, so that the next path is one that needs a
 * cut of its own. False if none is left. */
bool route_advance(WhatIf *what_if, Object object);

/* Among equally good paths to these objects, chooses by the names along them. */
void route_settle_ties(WhatIf *what_if, const Bitset *objects);

/* Calls `visit` for each hop out of an object. */
void route_for_each_hop(const Graph *graph, Object owner, void (*visit)(void *context, const Step *step),
                        void *context);

#endif
