/* The clusters, chains and causes that a leaks view shows. Shared by its rows and its JSON. */
#ifndef HEAPTUI_VIEWS_LEAK_GROUPS_H
#define HEAPTUI_VIEWS_LEAK_GROUPS_H

#include "analysis/patterns.h"
#include "views/view.h"

/* One bug: the chains of one signature, those that no other leak holds first. */
typedef struct {
    uint32_t first, count; /* in `cause_chains` */
    Mass mass;
    uint32_t leaks;
} Cause;

/* As in Findings, but only with the leaks that pass the filters. */
typedef struct {
    GArray *clusters, *chains, *members;
    GArray *causes, *cause_chains; /* only if the view groups by cause */
    Mass mass;
    GArray **routes; /* by chain, made when first asked for */
} LeakGroups;

LeakGroups *leak_groups_new(View *view, bool causes, Task *task, GError **error);
void leak_groups_free(void *data);

static inline const Cluster *groups_cluster(const LeakGroups *groups, size_t index)
{
    return &g_array_index(groups->clusters, Cluster, index);
}

static inline const Chain *groups_chain(const LeakGroups *groups, size_t index)
{
    return &g_array_index(groups->chains, Chain, index);
}

static inline const Cause *groups_cause(const LeakGroups *groups, size_t index)
{
    return &g_array_index(groups->causes, Cause, index);
}

static inline const Chain *groups_cause_chain(const LeakGroups *groups, const Cause *cause, size_t index)
{
    return groups_chain(groups, g_array_index(groups->cause_chains, uint32_t, cause->first + index));
}

static inline Object groups_example(const LeakGroups *groups, const Chain *chain)
{
    return g_array_index(groups->members, Object, chain->first);
}

/* The route to that example, which stays the groups'. It is kept because a path may be millions of hops long.
 */
const GArray *groups_route(const View *view, const Chain *chain);

/* For a route of at least one step. */
const LeakPattern *pattern_of(const State *state, const GArray *route);

/* Whether a baseline or an ignore-leak line lets the chain pass. */
bool chain_is_known(const View *view, const Chain *chain);

json_t *leaks_to_json(const View *view, Excerpt excerpt);

#endif
