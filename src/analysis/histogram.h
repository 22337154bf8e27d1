/* Objects counted by class, or by any grouping of classes. */
#ifndef HEAPTUI_ANALYSIS_HISTOGRAM_H
#define HEAPTUI_ANALYSIS_HISTOGRAM_H

#include "graph/tree.h"

typedef struct {
    uint64_t count, shallow;
    Mass retained;  /* what the objects dominate, each byte once */
    Object largest; /* by retained size; NO_OBJECT if there are none */
} Tally;

/* One tally for each class, of which only those are used that `group_of` names, or with NULL the merged
 * classes. Free them with pages_free. Counts the members, or with NULL all objects. Retained sizes need the
 * tree of dominators, and are 0 without it. */
Tally *histogram_count(const Graph *graph, const ClassId *group_of, const Bitset *members,
                       const Tree *dominators, Task *task);

#endif
