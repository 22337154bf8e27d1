/* Sorts leaks into clusters by class and chains by signature, and weighs each group. */
#include "analysis/findings.h"

typedef struct {
    Suspect suspect;
    ClassId class;
    TextId signature;
    bool held_by_leak;
    uint64_t weight, id;
} Leak;

typedef struct {
    WhatIf *what_if;
    const Heap *heap;
    const Premises *premises;
    const LeakList *list;
    Interner *texts;
    Task *task;
    Leak *leaks;
    Object *members;
    GArray *clusters, *chains;
} Grouping;

static const char *text_at(const Grouping *grouping, TextId text)
{
    return (const char *)grouping->texts->bytes + text;
}

static TextId add_text(const Grouping *grouping, const char *text)
{
    return interner_add(grouping->texts, text, strlen(text), 1);
}

static bool same_chain(const Leak *left, const Leak *right)
{
    return left->class == right->class && left->signature == right->signature &&
           left->held_by_leak == right->held_by_leak;
}

static int compare_leaks(const void *left, const void *right)
{
    const Leak *a = left, *b = right;
    if (same_chain(a, b))
        return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->id, b->id);
    if (a->class != b->class)
        return ORDER(a->class, b->class);
    return a->signature != b->signature ? ORDER(a->signature, b->signature)
                                        : ORDER(a->held_by_leak, b->held_by_leak);
}

static int compare_chains(const void *left, const void *right, void *context)
{
    const Chain *a = left, *b = right;
    if (a->held_by_leak != b->held_by_leak)
        return ORDER(a->held_by_leak, b->held_by_leak);
    return a->count != b->count ? ORDER(b->count, a->count)
                                : strcmp(text_at(context, a->signature), text_at(context, b->signature));
}

static int compare_clusters(const void *left, const void *right, void *context)
{
    const Cluster *a = left, *b = right;
    int order = ORDER(mass_weight(b->mass), mass_weight(a->mass));
    return order ? order : names_compare(context, a->class, b->class);
}

/* Paths that only the VM's caches or a stack frame make are not worth a mention. */
static uint32_t count_other_paths(WhatIf *what_if, Object leak)
{
    uint32_t count = 0;
    while (count < MOST_OTHER_PATHS && route_advance(what_if, leak) &&
           what_if->cost[leak] >> TIER_SHIFT != TIER_POOR)
        count++;
    what_if_undo(what_if);
    return count;
}

static void describe(const Grouping *grouping, Cluster *cluster)
{
    uint32_t rule = NO_RULE, entry = NO_ENTRY;
    bool matched = false;
    for (size_t i = cluster->first; i < cluster->first + cluster->count; i++) {
        const Suspect *suspect = &grouping->leaks[i].suspect;
        if (suspect->matched ? !matched || suspect->rule < rule : !matched && suspect->rule < rule)
            rule = suspect->rule;
        matched |= suspect->matched;
        if (suspect->entry != NO_ENTRY && (entry == NO_ENTRY || !*grouping->list->entries[entry].message))
            entry = suspect->entry;
    }
    const Rule *found = rule == NO_RULE ? NULL : grouping->premises->rules->pdata[rule];
    g_autofree char *reason =
        g_strconcat(found && matched ? found->text : "", matched && entry != NO_ENTRY ? "; " : "",
                    entry != NO_ENTRY ? "in the leak list" : "", NULL);
    cluster->kind = add_text(grouping, found ? found->kind : "Watched");
    cluster->reason = add_text(grouping, reason);
    cluster->message = add_text(grouping, entry == NO_ENTRY ? "" : grouping->list->entries[entry].message);
}

static void add_cluster(Grouping *grouping, uint32_t first, uint32_t end)
{
    Cluster cluster = {.class = grouping->leaks[first].class,
                       .first = first,
                       .count = end - first,
                       .first_chain = grouping->chains->len,
                       .mass = what_if_weigh(grouping->what_if, grouping->members + first, end - first)};
    describe(grouping, &cluster);
    for (uint32_t start = first, stop = first; start < end && !task_cancelled(grouping->task); start = stop) {
        const Leak *leak = &grouping->leaks[start];
        while (stop < end && same_chain(leak, &grouping->leaks[stop]))
            stop++;
        Chain chain = {0,
                       start,
                       stop - start,
                       leak->signature,
                       leak->held_by_leak,
                       count_other_paths(grouping->what_if, leak->suspect.object),
                       cluster.mass};
        if (chain.count < cluster.count)
            chain.mass = what_if_weigh(grouping->what_if, grouping->members + start, chain.count);
        g_array_append_val(grouping->chains, chain);
        cluster.chain_count++;
    }
    g_qsort_with_data(&g_array_index(grouping->chains, Chain, cluster.first_chain), (int)cluster.chain_count,
                      sizeof(Chain), compare_chains, grouping);
    g_array_append_val(grouping->clusters, cluster);
}

static void put_groups(Grouping *grouping, size_t count, Store *store)
{
    g_array_sort_with_data(grouping->clusters, compare_clusters, (void *)grouping->heap);
    Keyed *chain_of = pages_new(Keyed, count);
    for (uint32_t number = 0; number < grouping->clusters->len; number++) {
        const Cluster *cluster = &g_array_index(grouping->clusters, Cluster, number);
        for (uint32_t i = cluster->first_chain; i < cluster->first_chain + cluster->chain_count; i++) {
            Chain *chain = &g_array_index(grouping->chains, Chain, i);
            chain->cluster = number;
            for (uint32_t member = chain->first; member < chain->first + chain->count; member++)
                chain_of[member] = (Keyed){grouping->members[member], i};
        }
    }
    sort_keyed(chain_of, count);
    store_put(store, "chain-of", chain_of, count * sizeof *chain_of);
    store_put(store, "members", grouping->members, count * sizeof(Object));
    store_put_copy(store, "clusters", grouping->clusters->data, grouping->clusters->len * sizeof(Cluster));
    store_put_copy(store, "chains", grouping->chains->data, grouping->chains->len * sizeof(Chain));
}

static int compare_flagged(const void *left, const void *right, void *context)
{
    const Flagged *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : names_compare(context, a->class, b->class);
}

static void put_flagged(const Heap *heap, const Bitset *flagged, Store *store)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Flagged));
    auto_pages uint32_t *row_of = pages_new(uint32_t, heap->class_count);
    BITSET_FOREACH(object, flagged, heap->count) {
        ClassId class = heap_merged_class(heap, heap_class_id(heap, object));
        if (!row_of[class])
            row_of[class] = g_array_append_vals(rows, &(Flagged){class, 0, object}, 1)->len;
        g_array_index(rows, Flagged, row_of[class] - 1).count++;
    }
    g_array_sort_with_data(rows, compare_flagged, (void *)heap);
    store_put_copy(store, "flagged", rows->data, rows->len * sizeof(Flagged));
}

/* To be called while the leaks are removed. */
static Object find_largest_other(const WhatIf *what_if)
{
    const Graph *graph = what_if->paths.graph;
    const Heap *heap = graph->heap;
    auto_pages Bitset *tainted = bitset_new(heap->count + 1);
    memcpy(tainted, what_if->paths.leaked, bitset_words(heap->count) * sizeof(Bitset));
    tree_add_ancestors(heap, graph->dominator, tainted);
    Object largest = NO_OBJECT;
    uint64_t most = 0;
    for (Object object = 0; object < heap->count; object++) {
        if (graph_retained(graph, object) <= most || bitset_has(tainted, object) ||
            what_if->cost[object] == UNREACHABLE)
            continue;
        Role role = heap_role(heap, object);
        if (role != ROLE_STORAGE && role != ROLE_VM && role != ROLE_SCOPE && role != ROLE_ROOT_GROUP)
            most = graph_retained(graph, largest = object);
    }
    return largest;
}

void clusters_build(const Hunt *hunt, Interner *texts, Overview *overview, Store *store, Task *task)
{
    WhatIf *what_if = hunt->what_if;
    const Suspects *found = &hunt->suspects;
    const Graph *graph = what_if->paths.graph;
    const Heap *heap = graph->heap;
    uint32_t count = found->suspects->len;

    auto_pages Leak *leaks = pages_new(Leak, count);
    g_autoptr(GArray) clusters = g_array_new(false, false, sizeof(Cluster));
    g_autoptr(GArray) chains = g_array_sized_new(false, false, sizeof(Chain), 1);
    g_autoptr(Signer) signer = signer_new(&what_if->paths, found->tested, hunt->names, texts);
    Grouping grouping = {what_if, heap,  hunt->premises,           hunt->list, texts,
                         task,    leaks, pages_new(Object, count), clusters,   chains};
    for (uint32_t i = 0; i < count; i++) {
        Object object = g_array_index(found->suspects, Suspect, i).object;
        leaks[i] = (Leak){.suspect = g_array_index(found->suspects, Suspect, i),
                          .class = heap_merged_class(heap, heap_class_id(heap, object)),
                          .weight = mass_weight(graph_mass(graph, object)),
                          .id = heap_id(heap, object)};
        leaks[i].signature = signer_sign(signer, object, &leaks[i].held_by_leak);
    }
    qsort(leaks, count, sizeof *leaks, compare_leaks);
    for (uint32_t i = 0; i < count; i++)
        grouping.members[i] = leaks[i].suspect.object;

    overview->mass = what_if_remove(what_if, grouping.members, count, NULL, 0);
    overview->largest_other = find_largest_other(what_if);
    what_if_undo(what_if);
    for (uint32_t first = 0, end = 0; first < count && !task_cancelled(task); first = end) {
        while (end < count && leaks[end].class == leaks[first].class)
            end++;
        add_cluster(&grouping, first, end);
    }
    put_groups(&grouping, count, store);
    put_flagged(heap, found->flagged, store);
}
