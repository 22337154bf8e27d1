#include "analysis/rules.h"

Rule *rule_new(const char *kind, const char *text, GError **error)
{
    static const Test circular[] = {TEST_LEAKED,    TEST_THROUGH, TEST_NEW,         TEST_KIND,
                                    TEST_SIGNATURE, TEST_ROOT,    TEST_DOMINATED_BY};
    g_autoptr(Filter) filter = filter_parse(text, error);
    for (size_t i = 0; filter && i < G_N_ELEMENTS(circular); i++) {
        const Filter *part = filter_find(filter, circular[i]);
        if (part) {
            error_set_at(
                error, part->column,
                "a leak rule cannot use leaked, kind, signature, through, root, dominated-by or new");
            return NULL;
        }
    }
    if (!filter)
        return NULL;
    Rule *rule = g_atomic_rc_box_new(Rule);
    *rule = (Rule){g_strdup(kind), g_strstrip(g_strdup(text)), g_steal_pointer(&filter)};
    return rule;
}

Rule *rule_ref(Rule *rule)
{
    return g_atomic_rc_box_acquire(rule);
}

static void rule_clear(void *box)
{
    Rule *rule = box;
    g_free(rule->kind);
    g_free(rule->text);
    filter_free(rule->filter);
}

void rule_unref(Rule *rule)
{
    g_atomic_rc_box_release_full(rule, rule_clear);
}

typedef struct {
    Suspects *found;
    const FilterScope *scope;
    const Heap *heap;
    Task *task;
    GError **error;
    Bitset *reachable;
    GHashTable *listed; /* object to its entry */

} Matching;

static bool tests_only_class(const Filter *filter)
{
    for (size_t i = 0; filter->test <= TEST_OR && i < filter->parts->len; i++)
        if (!tests_only_class(filter->parts->pdata[i]))
            return false;
    return filter->test <= TEST_OR || filter->test == TEST_IS || filter->test == TEST_CLASS ||
           filter->test == TEST_FILE;
}

static size_t part_count(const Filter *filter)
{
    return filter->test == TEST_AND ? filter->parts->len : 1;
}

static const Filter *part_at(const Filter *filter, size_t index)
{
    return filter->test == TEST_AND ? filter->parts->pdata[index] : filter;
}

/* Narrows a set by the parts of a rule that are about classes, or by the others. Takes the set over. */
static Bitset *narrow(const Matching *matching, const Filter *filter, bool class_parts, Bitset *set)
{
    for (size_t i = 0;
         set && i < part_count(filter) && bitset_next(set, 0, matching->heap->count) < matching->heap->count;
         i++) {
        if (tests_only_class(part_at(filter, i)) == class_parts) {
            auto_pages Bitset *wider = set;
            set = filter_run(part_at(filter, i), matching->scope, wider, matching->task, matching->error);
        }
    }
    return set;
}

static Bitset *copy(const Matching *matching, const Bitset *set)
{
    return memcpy(bitset_new(matching->heap->count + 1), set,
                  bitset_words(matching->heap->count) * sizeof *set);
}

static void add_common(const Matching *matching, Bitset *to, const Bitset *left, const Bitset *right)
{
    for (size_t i = 0; i < bitset_words(matching->heap->count); i++)
        to[i] |= left[i] & right[i];
}

/* A rule could have matched an object of its class that has the property it asks about. */
static bool note_tested(Matching *matching, const Filter *filter, const Bitset *subjects)
{
    const Filter *predicate = filter_find(filter, TEST_PREDICATE),
                 *property = filter_find(filter, TEST_PROPERTY);
    auto_pages Bitset *tested = NULL;
    if (predicate)
        tested = filter_predicate_subjects(matching->heap, predicate->text);
    else if (property)
        tested = filter_run(&(Filter){.test = TEST_HAS, .path = property->path}, matching->scope, subjects,
                            matching->task, matching->error);
    else
        tested = tests_only_class(part_at(filter, 0)) ? copy(matching, subjects)
                                                      : bitset_new(matching->heap->count);
    if (tested)
        add_common(matching, matching->found->tested, tested, subjects);
    return tested != NULL;
}

static void add_suspect(Matching *matching, Object object, uint32_t rule, bool matched)
{
    void *entry = NULL;
    bool listed = g_hash_table_lookup_extended(matching->listed, GUINT_TO_POINTER(object), NULL, &entry);
    Suspect suspect = {object, rule, listed ? GPOINTER_TO_UINT(entry) : NO_ENTRY, matched};
    g_array_append_val(matching->found->suspects, suspect);
}

static bool apply_rule(Matching *matching, const Rule *rule, uint32_t number, GHashTable *kinds)
{
    const Filter *filter = rule->filter;
    auto_pages Bitset *subjects = narrow(matching, filter, true, copy(matching, matching->reachable));
    if (!subjects)
        return false;
    GHashTableIter listed;
    g_hash_table_iter_init(&listed, matching->listed);
    for (void *object;
         tests_only_class(part_at(filter, 0)) && g_hash_table_iter_next(&listed, &object, NULL);)
        if (bitset_has(subjects, GPOINTER_TO_UINT(object)) && !g_hash_table_contains(kinds, object))
            g_hash_table_insert(kinds, object, GUINT_TO_POINTER(number + 1));
    if (!filter_check(filter, matching->scope, NULL))
        return true;
    if (bitset_next(subjects, 0, matching->heap->count) < matching->heap->count &&
        !note_tested(matching, filter, subjects))
        return false;
    auto_pages Bitset *matches = narrow(matching, filter, false, g_steal_pointer(&subjects));
    if (!matches)
        return false;
    BITSET_FOREACH(object, matches, matching->heap->count)
        if (bitset_claim(matching->found->leaked, object))
            add_suspect(matching, object, number, true);
    return true;
}

static const char *class_name(const Heap *heap, Object object)
{
    return heap_name(heap, heap_class_of(heap, object)->name);
}

static bool is_builder_node(const Heap *heap, Object object)
{
    for (ClassId class = heap_class_id(heap, object); heap_role(heap, object) == ROLE_INSTANCE;) {
        const char *name = heap_name(heap, heap_class(heap, class)->name);
        if (g_str_has_suffix(name, "BuilderNode") && !g_str_has_prefix(name, "JS"))
            return true;
        if (heap_class(heap, class)->super >= class)
            break;
        class = heap_class(heap, class)->super;
    }
    return false;
}

/* The watcher lists the inner half of a BuilderNode, where the app knows only the outer. */
static Object outer_half(const Graph *graph, Object object)
{
    if (!g_str_equal(class_name(graph->heap, object), "JSBuilderNode"))
        return object;
    Span span = adjacency_span(&graph->retainers, object);
    for (RefId i = span.begin; i < span.end; i++) {
        Object holder = adjacency_object(&graph->retainers, graph->retainers.items[i]);
        if (ref_keeps_alive(graph->retainers.items[i]) && is_builder_node(graph->heap, holder))
            return holder;
    }
    return object;
}

/* Hashes can collide, so of several objects an entry takes the one that has its name. */
static void join_list(Matching *matching, const LeakList *list)
{
    const Heap *heap = matching->heap;
    g_autoptr(GArray) hashed = g_array_new(false, false, sizeof(Keyed));
    for (Object object = 0; heap->reader->hash && object < heap->count; object++) {
        Role role = heap_role(heap, object);
        uint32_t hash = role == ROLE_STRING || role == ROLE_STORAGE || role == ROLE_VM
                            ? 0
                            : heap->reader->hash(heap, object);
        if (hash)
            g_array_append_vals(hashed, &(Keyed){hash, object}, 1);
    }
    Keyed *items = (Keyed *)(void *)hashed->data;
    sort_keyed(items, hashed->len);
    matching->found->objects_with_hash = hashed->len;
    for (uint32_t entry = 0; entry < list->count; entry++) {
        Object object = NO_OBJECT;
        uint32_t hash = list->entries[entry].hash;
        for (size_t at = keyed_lower_bound(items, hashed->len, hash);
             at < hashed->len && items[at].key == hash; at++)
            if (object == NO_OBJECT ||
                g_str_equal(class_name(heap, items[at].item), list->entries[entry].name))
                object = items[at].item;
        matching->found->unmatched_entries += object == NO_OBJECT;
        if (object != NO_OBJECT &&
            bitset_has(matching->reachable, object = outer_half(matching->scope->graph, object)))
            g_hash_table_insert(matching->listed, GUINT_TO_POINTER(object), GUINT_TO_POINTER(entry));
    }
}

static int compare_suspects(const void *left, const void *right)
{
    return ORDER(((const Suspect *)left)->object, ((const Suspect *)right)->object);
}

bool suspects_find(Suspects *found, const FilterScope *scope, const GPtrArray *rules, const LeakList *list,
                   Task *task, GError **error)
{
    const Heap *heap = scope->graph->heap;
    size_t slots = (size_t)heap->count + 1;
    *found = (Suspects){g_array_new(false, false, sizeof(Suspect)), bitset_new(slots), bitset_new(slots),
                        bitset_new(slots)};
    auto_pages Bitset *reachable = filter_run(&(Filter){.test = TEST_REACHABLE}, scope, NULL, task, error);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);

    Matching matching = {found, scope, heap, task, error, reachable, listed};
    if (!reachable)
        return false;
    if (list)
        join_list(&matching, list);
    for (uint32_t number = 0; number < rules->len; number++)
        if (!apply_rule(&matching, rules->pdata[number], number, kinds))
            return false;
    GHashTableIter rest;
    g_hash_table_iter_init(&rest, listed);
    for (void *object; g_hash_table_iter_next(&rest, &object, NULL);)
        if (bitset_claim(found->leaked, GPOINTER_TO_UINT(object)))
            add_suspect(&matching, GPOINTER_TO_UINT(object),
                        GPOINTER_TO_UINT(g_hash_table_lookup(kinds, object)) - 1, false);

    g_array_sort(found->suspects, compare_suspects);
    return true;
}

/* Of a rule of the form `CLASS and .flag == true`; else NULL. */
static const Filter *flag_of(const Filter *filter)
{
    const Filter *flag = part_at(filter, part_count(filter) - 1);
    return part_count(filter) == 2 && flag->test == TEST_PROPERTY && flag->path->len == 1 &&
                   flag->comparison == EQUAL && flag->value.kind == VALUE_BOOLEAN && flag->value.boolean
               ? flag
               : NULL;
}

bool suspects_find_flagged(Suspects *found, const FilterScope *scope, const GPtrArray *rules, Task *task,
                           GError **error)
{
    const Heap *heap = scope->graph->heap;
    g_autoptr(GHashTable) sought = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rules->len; i++) {
        const Filter *filter = ((const Rule *)rules->pdata[i])->filter, *flag = flag_of(filter);
        if (!flag || !filter_check(filter, scope, NULL) || !g_hash_table_add(sought, flag->path->pdata[0]) ||
            !heap_knows_field(heap, symbols_obfuscated_property(scope->names.symbols, flag->path->pdata[0])))
            continue;
        auto_pages Bitset *flagged = filter_run(flag, scope, NULL, task, error);
        if (!flagged)
            return false;
        BITSET_FOREACH(object, flagged, heap->count)
            if (graph_reachable(scope->graph, object) && !bitset_has(found->leaked, object))
                bitset_add(found->flagged, object);
    }
    return true;
}

void suspects_clear(Suspects *found)
{
    g_clear_pointer(&found->suspects, g_array_unref);
    g_clear_pointer(&found->leaked, pages_free);
    g_clear_pointer(&found->tested, pages_free);
    g_clear_pointer(&found->flagged, pages_free);
}
