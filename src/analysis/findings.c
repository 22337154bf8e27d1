#include "analysis/findings.h"

/* NULL for findings that are not kept: those with cuts, and those whose premises cannot be told from others,
 * such as a list from a pipe, or a rule about files under a source map. */
static char *make_key(const Dump *dump, const Premises *premises)
{
    struct stat list;
    if ((premises->cuts && premises->cuts->len) ||
        (premises->symbols && premises_test(premises, TEST_FILE)) || !dump->cache ||
        (premises->leak_list && (stat(premises->leak_list, &list) != 0 || !S_ISREG(list.st_mode))))
        return NULL;
    GString *key = g_string_new(dump->key);
    for (size_t i = 0; i < premises->rules->len; i++) {
        const Rule *rule = premises->rules->pdata[i];
        g_string_append_printf(key, "rule %s %s\n", rule->kind, rule->text);
    }

    if (premises->leak_list)
        mapping_append_identity(key, &list);
    g_string_append_printf(key, "list %d %d\n", premises->leak_list != NULL, premises->list_was_found);
    symbols_append_key(premises->symbols, key);
    /* A source map matters only to a name cache. */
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
    findings->graph.scratch = findings->dump->cache;
    size_t slots = (size_t)findings->graph.heap->count + 1;
    findings->paths = (Paths){&findings->graph,
                              store_exactly(store, "leaked", sizeof(Bitset), bitset_words(slots)),
                              store_exactly(store, "path.parent", sizeof(Object), slots),
                              store_exactly(store, "path.cost", sizeof(uint32_t), slots),
                              NULL,
                              store};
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
    return interner_add(texts, text ? text : "", text ? strlen(text) : 0, 1);
}

static void put_bitset(Findings *findings, const char *name, Bitset **set)
{
    store_put(findings->store, name, g_steal_pointer(set),
              bitset_words(findings->graph.heap->count + 1) * sizeof(Bitset));
}

static bool build(Findings *findings, Hunt *hunt, Task *task, GError **error)
{
    if (!hunt_finish(hunt, &findings->graph, task, error))
        return false;
    g_autoptr(Interner) texts = interner_new();
    add_text(texts, NULL);
    const char *unknown = hunt_why_unknown(hunt);
    Overview overview = {.verdict = hunt->suspects.suspects->len ? VERDICT_LEAKS
                                    : unknown                    ? VERDICT_UNKNOWN
                                                                 : VERDICT_CLEAN,
                         .why_unknown = add_text(texts, unknown),
                         .list_note = add_text(texts, hunt->list_note)};
    clusters_build(hunt, texts, &overview, findings->store, task);
    size_t slots = (size_t)findings->graph.heap->count + 1;
    store_put(findings->store, "path.parent", g_steal_pointer(&hunt->what_if->parent),
              slots * sizeof(Object));
    store_put(findings->store, "path.cost", g_steal_pointer(&hunt->what_if->cost), slots * sizeof(uint32_t));
    put_bitset(findings, "leaked", &hunt->suspects.leaked);
    put_bitset(findings, "tested", &hunt->suspects.tested);
    store_put(findings->store, "texts", g_steal_pointer(&texts->bytes), texts->size);
    store_put_copy(findings->store, "overview", &overview, sizeof overview);
    return task_check(task, error) &&
           (attach(findings) || failure(error, "its leaks could not be put in order"));
}

static Findings *open_with(Dump *dump, Hunt *hunt, Task *task, GError **error)
{
    const Premises *premises = hunt->premises;
    g_autoptr(Findings) findings = g_atomic_rc_box_new(Findings);
    *findings = (Findings){.dump = dump_ref(dump),
                           .graph = dump->graph,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .key = make_key(dump, premises)};
    const char *cache = findings->key ? dump->cache : NULL;
    findings->store = store_open(cache, findings->key);
    if (findings->store && attach(findings))
        return g_steal_pointer(&findings);
    store_free(findings->store);
    findings->store = store_new(cache, findings->key);
    Meanwhile meanwhile = hunt_meanwhile(hunt);
    const GArray *cuts = premises->cuts;
    if (cuts && cuts->len &&
        !graph_build(&findings->graph, dump->heap, (const RefId *)(void *)cuts->data, cuts->len, &meanwhile,
                     findings->store, task, error))
        return NULL;
    if (!build(findings, hunt, task, error))
        return NULL;
    store_finish(findings->store);
    return g_steal_pointer(&findings);
}

Findings *findings_open(Dump *dump, const Premises *premises, Task *task, GError **error)
{
    g_auto(Hunt) hunt = {.premises = premises};
    return open_with(dump, &hunt, task, error);
}

Findings *findings_open_file(const char *path, const LoadOptions *options, const char *cache,
                             const Premises *premises, Task *task, GError **error)
{
    g_auto(Hunt) hunt = {.premises = premises};
    Meanwhile meanwhile = hunt_meanwhile(&hunt);
    g_autoptr(Dump) dump = dump_open_while(path, options, cache, &meanwhile, task, error);
    Findings *findings = dump ? open_with(dump, &hunt, task, error) : NULL;
    if (dump && !task_cancelled(task))
        dump_settle(dump);
    return findings;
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
    const Keyed *found = keyed_find(findings->chain_of, findings->member_count, object);
    return found && found->item < findings->chain_count ? &findings->chains[found->item] : NULL;
}
