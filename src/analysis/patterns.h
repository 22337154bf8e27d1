/* The usual ways of leaking, told apart by the references to blame. */
#ifndef HEAPTUI_ANALYSIS_PATTERNS_H
#define HEAPTUI_ANALYSIS_PATTERNS_H

#include "analysis/blame.h"

typedef struct {
    const char *name, *remedy;
    const char *unknown; /* what a dump cannot tell about it */
} LeakPattern;

/* The most specific pattern that fits a route of at least one step. */
const LeakPattern *pattern_of_route(const Paths *paths, const GArray *route, Blame blame);

/* The object whose source is the place to look: the closure nearest the leak, else the nearest of the app's
 * holders, else the leak itself. */
Object pattern_site(const Paths *paths, const GArray *route, Blame blame);

#endif
