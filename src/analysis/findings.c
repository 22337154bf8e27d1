#include "analysis/findings.h"

#include "base/text.h"

/* NULL if the premises cannot be told from others, as a list from a pipe cannot. */
static char *make_key(const Dump *dump, const Premises *premises)
{
    GString *key = g_string_new(dump->key);
    for (size_t i = 0; i < premises->rules->len; i++) {
        const Rule *rule = premises->rules->pdata[i];
        g_string_append_printf(key, "rule %s %s\n", rule->kind, rule->text);
    }
    struct stat list;
    if (premises->leak_list && (stat(premises->leak_list, &list) != 0 || !S_ISREG(list.st_mode)))
        return g_string_free(key, true);
    if (premises->leak_list)
        mapping_append_identity(key, &list);
    g_string_append_printf(key, "list %d %d\n", premises->leak_list != NULL, premises->list_was_found);
    symbols_append_key(premises->symbols, key);
    /* A source map matters only to rules that ask about files, and to a name cache. */
    g_string_append_printf(key, "maps %d",
                           symbols_have(premises->symbols, SYMBOLS_SOURCE_MAP) &&
                               symbols_have(premises->symbols, SYMBOLS_NAME_CACHE));
    return g_string_free(key, false);
}

static bool ranges_are_sound(const Findings *findings)
{
    for (size_t i = 0; i < findings->chain_count; i++) {
        const Chain *chain = &findings->chains[i];
        if (chain->cluster >= findings->cluster_count || chain->count == 0 ||
            (size_t)chain->first + chain->count > findings->member_count)
            return false;
    }
    for (size_t i = 0; i < findings->cluster_count; i++) {
        const Cluster *cluster = &findings->clusters[i];
        if (cluster->chain_count == 0 ||
            (size_t)cluster->first_chain + cluster->chain_count > findings->chain_count ||
            cluster->count == 0 || (size_t)cluster->first + cluster->count > findings->member_count)
            return false;
    }
    return true;
}

static bool attach(Findings *findings)
{
    const Store *store = findings->store;
    size_t slots = (size_t)findings->graph.heap->count + 1;
    findings->paths =
        (Paths){&findings->graph, store_exactly(store, "leaked", sizeof(Bitset), bitset_words(slots)),
                store_exactly(store, "path.parent", sizeof(Object), slots),
                store_exactly(store, "path.cost", sizeof(uint32_t), slots), NULL};
    findings->tested = store_exactly(store, "tested", sizeof(Bitset), bitset_words(slots));
    findings->clusters = store_items(store, "clusters", sizeof(Cluster), &findings->cluster_count);
    findings->chains = store_items(store, "chains", sizeof(Chain), &findings->chain_count);
    findings->members = store_items(store, "members", sizeof(Object), &findings->member_count);
    findings->chain_of = store_exactly(store, "chain-of", sizeof(Keyed), findings->member_count);
    findings->flagged = store_items(store, "flagged", sizeof(Flagged), &findings->flagged_count);
    findings->texts = store_items(store, "texts", 1, &findings->text_bytes);
    const Overview *overview = store_exactly(store, "overview", sizeof(Overview), 1);
    if (overview)
        findings->overview = *overview;
    return overview && overview->verdict <= VERDICT_UNKNOWN && findings->paths.leaked &&
           findings->paths.parent && findings->paths.cost && findings->tested && findings->chain_of &&
           findings->text_bytes && !findings->texts[findings->text_bytes - 1] && ranges_are_sound(findings);
}

static TextId add_text(Interner *texts, const char *text)
{
    return interner_add(texts, text, strlen(text), 1);
}

/* Why finding nothing would prove nothing; NULL if it would. */
static const char *why_unknown(const Heap *heap, const Suspects *found, bool list_speaks)
{
    if (!heap_has(heap, HAS_OBJECTS))
        return "this file holds call stacks, not objects";
    if (heap->facts.incomplete)
        return "the dump is incomplete";
    if (list_speaks)
        return NULL;
    if (!heap_has(heap, HAS_FIELD_NAMES))
        return "the dump has no property names, so no leak flag can be read";
    if (!heap_has(heap, HAS_VALUES))
        return "the dump has no property values, so no leak flag can be read";
    return bitset_count(found->tested, heap->count) ? NULL
                                                    : "not one object is of a kind that a leak rule tests";
}

/* Says in `note` how well the list fits, and fails if it plainly belongs to another dump. */
static bool judge_list(const LeakList *list, const Suspects *found, Bytes dump, GString *note, bool *speaks,
                       GError **error)
{
    enum { FEW = 3 };
    bool fits = leak_list_checksum_fits(list, dump), vouched = fits && list->dump_checksum;
    size_t joined = list->count - found->unmatched_entries;
    if (list->count && found->objects_with_hash == 0)
        return failure(error, "the dump holds no identity hashes, so the leak list cannot be joined to it");
    if (!vouched && joined * 10 <= list->count && (!fits || list->count >= FEW))
        return failure(error,
                       "the leak list belongs to another dump: %s%zu of its %zu entries match an object",
                       fits ? "" : "its snapshot_hash differs, and ", joined, list->count);
    *speaks = vouched;
    g_string_printf(note, "The leak list has %s entr%s", figure_count(list->count).text,
                    list->count == 1 ? "y" : "ies");
    if (found->unmatched_entries)
        g_string_append_printf(note, ", %s with no object in the dump",
                               figure_count(found->unmatched_entries).text);
    g_string_append(note, fits ? "." : "; its snapshot_hash is not this dump's.");
    return true;
}

static bool find_suspects(Findings *findings, const Premises *premises, const Names *names, Suspects *found,
                          LeakList **list, GString *note, bool *list_speaks, Task *task, GError **error)
{
    FilterScope scope = {.graph = &findings->graph, .names = *names};
    g_autoptr(GError) misfit = NULL;
    if (premises->leak_list && !(*list = leak_list_read(premises->leak_list, &misfit)))
        g_prefix_error(&misfit, "the leak list %s ", premises->leak_list);
    if (!suspects_find(found, &scope, premises->rules, *list, task, error))
        return false;
    if (!misfit &&
        (!*list || judge_list(*list, found, findings->dump->file->bytes, note, list_speaks, &misfit)))
        return true;
    if (!premises->list_was_found)
        return failure(error, "%s", misfit->message);
    g_string_printf(note, "The list beside the dump was left out: %s.", misfit->message);
    g_clear_pointer(list, leak_list_free);
    suspects_clear(found);
    return suspects_find(found, &scope, premises->rules, NULL, task, error);
}

static void put_bitset(Findings *findings, const char *name, Bitset **set)
{
    store_put(findings->store, name, g_steal_pointer(set),
              bitset_words(findings->graph.heap->count + 1) * sizeof(Bitset));
}

static bool build(Findings *findings, const Premises *premises, Task *task, GError **error)
{
    const Heap *heap = findings->graph.heap;
    g_auto(Suspects) found = {0};
    g_autoptr(LeakList) list = NULL;
    g_autoptr(GString) note = g_string_new(NULL);
    g_auto(Names) names = names_resolve(heap, premises->symbols);
    bool list_speaks = false;
    task_begin(task, "Finding leaks", 0);
    if (!find_suspects(findings, premises, &names, &found, &list, note, &list_speaks, task, error))
        return false;
    g_autoptr(WhatIf) what_if = what_if_search(&findings->graph, found.leaked, task);
    if (!task_check(task, error))
        return false;
    route_settle_ties(what_if, found.leaked);

    Interner *texts = interner_new();
    add_text(texts, "");
    const char *unknown = why_unknown(heap, &found, list_speaks);
    Overview overview = {.verdict = found.suspects->len ? VERDICT_LEAKS
                                    : unknown           ? VERDICT_UNKNOWN
                                                        : VERDICT_CLEAN,
                         .why_unknown = add_text(texts, unknown ? unknown : ""),
                         .list_note = add_text(texts, note->str)};
    clusters_build(what_if, &found, premises, &names, list, texts, &overview, findings->store, task);
    size_t slots = (size_t)heap->count + 1;
    store_put(findings->store, "path.parent", g_steal_pointer(&what_if->parent), slots * sizeof(Object));
    store_put(findings->store, "path.cost", g_steal_pointer(&what_if->cost), slots * sizeof(uint32_t));
    put_bitset(findings, "leaked", &found.leaked);
    put_bitset(findings, "tested", &found.tested);
    store_put(findings->store, "texts", g_steal_pointer(&texts->bytes), texts->size);
    store_put_copy(findings->store, "overview", &overview, sizeof overview);
    interner_free(texts);
    return task_check(task, error) &&
           (attach(findings) || failure(error, "its leaks could not be put in order"));
}

static bool rules_ask_about_files(const Premises *premises)
{
    for (size_t i = 0; i < premises->rules->len; i++)
        if (filter_find(((const Rule *)premises->rules->pdata[i])->filter, TEST_FILE))
            return true;
    return false;
}

Findings *findings_open(Dump *dump, const Premises *premises, Task *task, GError **error)
{
    g_autoptr(Findings) findings = g_atomic_rc_box_new(Findings);
    *findings = (Findings){.dump = dump_ref(dump), .graph = dump->graph, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool cut = premises->cuts && premises->cuts->len;
    if (!cut && dump->cache && !(premises->symbols && rules_ask_about_files(premises)) &&
        (findings->key = make_key(dump, premises))) {
        findings->store = store_open(dump->cache, findings->key);
        if (findings->store && attach(findings))
            return g_steal_pointer(&findings);
        store_free(findings->store);
    }
    findings->store = store_new(findings->key ? dump->cache : NULL, findings->key);
    if (cut && !graph_build(&findings->graph, dump->heap, (const RefId *)(void *)premises->cuts->data,
                            premises->cuts->len, findings->store, task, error))
        return NULL;
    if (!build(findings, premises, task, error))
        return NULL;
    store_finish(findings->store);
    return g_steal_pointer(&findings);
}

Findings *findings_ref(Findings *findings)
{
    return g_atomic_rc_box_acquire(findings);
}

static void clear(void *box)
{
    Findings *findings = box;
    for (size_t kind = 0; kind < TREE_KINDS; kind++)
        store_free(findings->tree_stores[kind]);
    store_free(findings->store);
    dump_unref(findings->dump);
    g_free(findings->key);
}

void findings_unref(Findings *findings)
{
    g_atomic_rc_box_release_full(findings, clear);
}

const Chain *findings_chain_of(const Findings *findings, Object object)
{
    size_t at = keyed_lower_bound(findings->chain_of, findings->member_count, object);
    bool found = at < findings->member_count && findings->chain_of[at].key == object;
    return found && findings->chain_of[at].item < findings->chain_count
               ? &findings->chains[findings->chain_of[at].item]
               : NULL;
}

static int compare_by_class(const void *left, const void *right, void *heap)
{
    ClassId a = heap_class_id(heap, *(const Object *)left), b = heap_class_id(heap, *(const Object *)right);
    return a == b ? 0 : names_compare(heap, a, b);
}

/* Each object's parent in a plain breadth-first search, in which no reference is poorer than another. Roots
 * go in order of class name, and all else in the reader's order, which makes it the tree that Perfetto draws.
 */
static Object *search_breadth_first(const Graph *graph)
{
    const Heap *heap = graph->heap;
    size_t slots = (size_t)heap->count + 1;
    Object *parent = memset(pages_new(Object, slots), 0xff, slots * sizeof(Object));
    auto_pages Object *queue = pages_new(Object, slots);
    queue[0] = heap->count;
    for (size_t head = 0, tail = 1; head < tail; head++) {
        Span span = adjacency_span(&graph->refs, queue[head]);
        for (RefId at = span.begin; at < span.end; at++) {
            Ref ref = graph->refs.items[at];
            Object target = adjacency_object(&graph->refs, ref);
            bool early =
                (ref & REF_JOINT) && graph_distance(graph, target) != graph_distance(graph, queue[head]) + 1;
            if (parent[target] == NO_OBJECT && target < heap->count && ref_keeps_alive(ref) && !early) {
                parent[target] = queue[head];
                queue[tail++] = target;
            }
        }
        if (head == 0)
            g_qsort_with_data(queue + 1, (int)tail - 1, sizeof(Object), compare_by_class, (void *)heap);
    }
    return parent;
}

bool findings_pruned_tree(Findings *findings, TreeKind kind, const Bitset *members, Tree *tree, Store *store,
                          Task *task, GError **error)
{
    task_begin(task, "Laying out the tree", 0);
    auto_pages Object *shortest = kind == TREE_SHORTEST_PATHS ? search_breadth_first(&findings->graph) : NULL;
    const Object *parent = shortest                  ? shortest
                           : kind == TREE_DOMINATORS ? findings->graph.dominator
                                                     : findings->paths.parent;
    if (!task_cancelled(task))
        tree_build(tree, findings->graph.heap, parent, members, store, task);
    return task_check(task, error);
}

static Store *open_tree(Findings *findings, TreeKind kind, Task *task, GError **error)
{
    const char *cache = findings->key ? findings->dump->cache : NULL;
    g_autofree char *key =
        cache ? g_strdup_printf("%s tree %d", kind == TREE_BEST_PATHS ? findings->key : findings->dump->key,
                                kind)
              : NULL;
    g_autoptr(Store) store = store_open(cache, key);
    if (store && tree_attach(&findings->trees[kind], store))
        return g_steal_pointer(&store);
    store_free(store);
    store = store_new(cache, key);
    if (!findings_pruned_tree(findings, kind, NULL, &findings->trees[kind], store, task, error))
        return NULL;
    store_finish(store);
    return g_steal_pointer(&store);
}

const Tree *findings_tree(Findings *findings, TreeKind kind, Task *task, GError **error)
{
    pthread_mutex_lock(&findings->lock);
    if (!findings->tree_stores[kind])
        findings->tree_stores[kind] = open_tree(findings, kind, task, error);
    const Tree *tree = findings->tree_stores[kind] ? &findings->trees[kind] : NULL;
    pthread_mutex_unlock(&findings->lock);
    return tree;
}
