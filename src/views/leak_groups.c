#include "views/leak_groups.h"

#include "views/label.h"

static Mass weigh(WhatIf *what_if, const GArray *members, uint32_t first, uint32_t count)
{
    return what_if_weigh(what_if, &g_array_index(members, Object, first), count);
}

static void add_selected(LeakGroups *groups, const Findings *findings, Cluster cluster,
                         const Bitset *selected, WhatIf *what_if)
{
    const Chain *chains = findings->chains + cluster.first_chain;
    uint32_t chain_count = cluster.chain_count, whole = cluster.count;
    cluster.first = groups->members->len;
    cluster.first_chain = groups->chains->len;
    for (size_t i = 0; i < chain_count; i++) {
        Chain chain = chains[i];
        chain.first = groups->members->len;
        for (size_t k = chains[i].first; k < chains[i].first + chains[i].count; k++)
            if (findings->members[k] < findings->graph.heap->count &&
                (!selected || bitset_has(selected, findings->members[k])))
                g_array_append_val(groups->members, findings->members[k]);
        chain.count = groups->members->len - chain.first;
        if (chain.count && chain.count < chains[i].count && what_if)
            chain.mass = weigh(what_if, groups->members, chain.first, chain.count);
        if (chain.count)
            g_array_append_val(groups->chains, chain);
    }
    cluster.count = groups->members->len - cluster.first;
    cluster.chain_count = groups->chains->len - cluster.first_chain;
    if (cluster.count && cluster.count < whole && what_if)
        cluster.mass = weigh(what_if, groups->members, cluster.first, cluster.count);
    if (cluster.count)
        g_array_append_val(groups->clusters, cluster);
}

static int compare_by_signature(const void *left, const void *right, void *groups)
{
    const Chain *a = groups_chain(groups, *(const uint32_t *)left),
                *b = groups_chain(groups, *(const uint32_t *)right);
    if (a->signature != b->signature)
        return ORDER(a->signature, b->signature);
    return a->held_by_leak != b->held_by_leak ? ORDER(a->held_by_leak, b->held_by_leak)
                                              : ORDER(a->cluster, b->cluster);
}

/* The chains from `first` on that have its signature. */
static Cause cause_from(const LeakGroups *groups, uint32_t first, WhatIf *what_if)
{
    Cause cause = {.first = first};
    const Chain *head = groups_cause_chain(groups, &cause, 0);
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Object));
    for (; first + cause.count < groups->chains->len; cause.count++) {
        const Chain *chain = groups_cause_chain(groups, &cause, cause.count);
        if (chain->signature != head->signature)
            break;
        g_array_append_vals(members, &g_array_index(groups->members, Object, chain->first), chain->count);
    }
    cause.leaks = members->len;
    cause.mass = cause.count == 1 ? head->mass : weigh(what_if, members, 0, members->len);
    return cause;
}

static void find_causes(LeakGroups *groups, WhatIf *what_if, const Task *task)
{
    for (uint32_t i = 0; i < groups->chains->len; i++)
        g_array_append_val(groups->cause_chains, i);
    g_array_sort_with_data(groups->cause_chains, compare_by_signature, groups);
    for (uint32_t first = 0; first < groups->chains->len && !task_cancelled(task);) {
        Cause cause = cause_from(groups, first, what_if);
        g_array_append_val(groups->causes, cause);
        first += cause.count;
    }
    sort_heaviest_first(groups->causes, Cause);
}

LeakGroups *leak_groups_new(View *view, bool causes, Task *task, GError **error)
{
    const Findings *findings = view->state->findings;
    auto_pages Bitset *selected = NULL;
    if (!view_select(view, findings->paths.leaked, &selected, task, error))
        return NULL;
    g_autoptr(WhatIf) what_if = selected || causes ? what_if_copy(&findings->paths) : NULL;
    LeakGroups *groups = g_new(LeakGroups, 1);
    *groups = (LeakGroups){.clusters = g_array_new(false, false, sizeof(Cluster)),
                           .chains = g_array_new(false, false, sizeof(Chain)),
                           .members = g_array_sized_new(false, false, sizeof(Object), 1),
                           .causes = g_array_new(false, false, sizeof(Cause)),
                           .cause_chains = g_array_new(false, false, sizeof(uint32_t)),
                           .mass = findings->overview.mass};
    for (size_t i = 0; i < findings->cluster_count && !task_cancelled(task); i++)
        add_selected(groups, findings, findings->clusters[i], selected, what_if);
    sort_heaviest_first(groups->clusters, Cluster);
    for (uint32_t i = 0; i < groups->clusters->len; i++)
        for (size_t k = 0; k < groups_cluster(groups, i)->chain_count; k++)
            g_array_index(groups->chains, Chain, groups_cluster(groups, i)->first_chain + k).cluster = i;
    groups->routes = g_new0(GArray *, groups->chains->len);
    if (selected)
        groups->mass = weigh(what_if, groups->members, 0, groups->members->len);
    if (causes)
        find_causes(groups, what_if, task);
    return groups;
}

void leak_groups_free(void *data)
{
    LeakGroups *groups = data;
    for (size_t i = 0; i < groups->chains->len; i++)
        g_clear_pointer(&groups->routes[i], g_array_unref);
    g_free(groups->routes);
    g_array_unref(groups->clusters);
    g_array_unref(groups->chains);
    g_array_unref(groups->members);
    g_array_unref(groups->causes);
    g_array_unref(groups->cause_chains);
    g_free(groups);
}

const GArray *groups_route(const View *view, const Chain *chain)
{
    const LeakGroups *groups = view->data;
    GArray **kept = &groups->routes[chain - groups_chain(groups, 0)];
    if (!g_atomic_pointer_get(kept)) {
        GArray *route = route_to(view->state->paths, groups_example(groups, chain), false);
        if (!g_atomic_pointer_compare_and_exchange(kept, NULL, route))
            g_array_unref(route);
    }
    return g_atomic_pointer_get(kept);
}

const LeakPattern *pattern_of(const State *state, const GArray *route)
{
    return pattern_of_route(state->paths, route, blame_route(state->paths, state->findings->tested, route));
}

bool chain_is_known(const View *view, const Chain *chain)
{
    if (!view->request.known || g_hash_table_size(view->request.known) == 0)
        return false;
    json_auto_t *class = json_of_class(view, groups_cluster(view->data, chain->cluster)->class);
    return known_has(view->request.known,
                     signature_of(findings_text(view->state->findings, chain->signature)).text,
                     json_string_value(class));
}
