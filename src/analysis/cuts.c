#include "analysis/cuts.h"

typedef struct {
    const Graph *graph;
    const Selector *selector;
    const char *field;  /* as the dump has it */
    GHashTable *wanted; /* the targets */
    Cut *cut;
    const Names *names;
} Selection;

static bool same_class(const Heap *heap, Object left, Object right)
{
    return heap_merged_class(heap, heap_class_id(heap, left)) ==
           heap_merged_class(heap, heap_class_id(heap, right));
}

static bool is_selected(const Selection *selection, const Step *step)
{
    const Heap *heap = selection->graph->heap;
    const Selector *selector = selection->selector;
    if (selector->targets && selector->all && selector->holder == heap->count)
        return same_class(heap, step->target, g_array_index(selector->targets, Object, 0));
    if (selector->targets)
        return g_hash_table_contains(selection->wanted, GUINT_TO_POINTER(step->target));
    /* Labels are what takes the time, and no field or entry is a part of the VM. */
    if (heap_role(heap, step->target) == ROLE_VM && (selector->all || !selector->field))
        return false;
    Link link = heap_link(heap, &step->hop);
    if (selector->field)
        return link.kind != LINK_INTERNAL && g_strcmp0(link.name, selection->field) == 0;
    return link.kind >= LINK_ELEMENT && link.kind <= LINK_REACTION &&
           heap_role(heap, step->target) != ROLE_STORAGE;
}

static char *describe_via(const Names *names, const Step *step)
{
    Link link = heap_link(names->heap, &step->hop);
    if (link.kind == LINK_ROOT || !link.name)
        return g_strdup(link.name ? link.name : link.kind == LINK_REACTION ? "reactions" : "[*]");
    return g_strconcat(".", symbols_property(names->symbols, link.name), NULL);
}

static bool keeps_alive(const Selection *selection, const Step *step)
{
    return ref_keeps_alive(selection->graph->refs.items[step->hop.last]);
}

static void take(const Selection *selection, const Step *step)
{
    Cut *cut = selection->cut;
    route_append_refs(selection->graph->heap, step->hop.last, cut->refs);
    if (cut->count++ == 0) {
        cut->target = step->target;
        cut->via = describe_via(selection->names, step);
    } else if (cut->count == 2 && selection->selector->targets && !selection->selector->all &&
               cut->via[0] == '.') {
        g_free(cut->via);
        cut->via = g_strdup("[*]");
    }
}

static void consider(void *selection, const Step *step)
{
    if (keeps_alive(selection, step) && is_selected(selection, step))
        take(selection, step);
}

/* The hops out of one holder that lead to the value of its field. */
typedef struct {
    Object value;
    size_t count;
    Step last;
} Ways;

static void note_way(void *context, const Step *step)
{
    Ways *ways = context;
    if (step->target == ways->value) {
        ways->count++;
        ways->last = *step;
    }
}

/* Whether the value alone tells which hop is the field. It is then `step`. */
static bool find_by_value(const Selection *selection, Object holder, Value value, Step *step)
{
    Ways ways = {value.kind == VALUE_OBJECT ? value.object : NO_OBJECT};
    route_for_each_hop(selection->graph, holder, note_way, &ways);
    *step = ways.last;
    return ways.count == 1 && step->hop.holder == holder && keeps_alive(selection, step) &&
           heap_role(selection->graph->heap, step->target) != ROLE_STORAGE;
}

/* Reading a field of many objects is far quicker than labelling their references. It finds only the first
 * field of a name, so it is used where that is the one reference which labels find in the selector's holder.
 */
static bool values_will_do(Selection selection)
{
    Object holder = selection.selector->holder;
    g_autoptr(Cut) labelled = selection.field ? cut_new(selection.graph, selection.names,
                                                        &(Selector){holder, false, selection.selector->field})
                                              : NULL;
    Step step;
    return labelled && labelled->refs->len == 1 &&
           find_by_value(&selection, holder, heap_property(selection.graph->heap, holder, selection.field),
                         &step) &&
           step.hop.last == g_array_index(labelled->refs, RefId, 0);
}

static void consider_class(Selection *selection)
{
    enum { BATCH = 1024 };
    const Heap *heap = selection->graph->heap;
    bool by_values = values_will_do(*selection);
    for (Object next = 0; next < heap->count;) {
        Object holders[BATCH];
        Value values[BATCH];
        size_t count = 0;
        for (; next < heap->count && count < BATCH; next++)
            if (same_class(heap, next, selection->selector->holder))
                holders[count++] = next;
        if (by_values)
            heap->reader->read_property(heap, selection->field, holders, count, values);
        for (size_t i = 0; i < count; i++) {
            Step step;
            if (by_values && find_by_value(selection, holders[i], values[i], &step))
                take(selection, &step);
            else
                route_for_each_hop(selection->graph, holders[i], consider, selection);
        }
    }
}

char *selector_command(const Heap *heap, const Selector *selector)
{
    GString *command = g_string_new(selector->all ? "cut all " : "cut ");
    if (selector->holder == heap->count)
        g_string_append(command, "root");
    else
        heap_append_id(heap, selector->holder, g_string_append_c(command, '@'));
    for (size_t i = 0; selector->targets && i < selector->targets->len; i++)
        heap_append_id(heap, g_array_index(selector->targets, Object, i), g_string_append(command, " @"));
    if (selector->field) {
        bool plain = !strpbrk(selector->field, " \t\"';\\");
        g_string_append(command, plain ? " ." : " .\"");
        for (const char *at = selector->field; *at; at++)
            g_string_append_c(strchr("\"\\", *at) ? g_string_append_c(command, '\\') : command, *at);
        g_string_append(command, plain ? "" : "\"");
    } else if (!selector->targets) {
        g_string_append(command, " [*]");
    }
    return g_string_free(command, false);
}

Cut *cut_new(const Graph *graph, const Names *names, const Selector *selector)
{
    const Heap *heap = graph->heap;
    g_autoptr(Cut) cut = g_atomic_rc_box_new(Cut);
    *cut = (Cut){.holder = selector->holder,
                 .all = selector->all,
                 .command = selector_command(heap, selector),
                 .refs = g_array_new(false, false, sizeof(RefId))};
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; selector->targets && i < selector->targets->len; i++)
        g_hash_table_add(wanted, GUINT_TO_POINTER(g_array_index(selector->targets, Object, i)));
    const char *field = selector->field ? symbols_obfuscated_property(names->symbols, selector->field) : NULL;
    Selection selection = {graph, selector, field, wanted, cut, names};
    if (selector->all && selector->holder < heap->count)
        consider_class(&selection);
    else
        route_for_each_hop(graph, selector->holder, consider, &selection);
    return cut->count ? g_steal_pointer(&cut) : NULL;
}

typedef struct {
    const Heap *heap;
    GHashTable *ids;
} Holdings;

static void note_id(void *context, const Step *step)
{
    const Holdings *holdings = context;
    g_hash_table_insert(holdings->ids, GSIZE_TO_POINTER(heap_id(holdings->heap, step->target)),
                        GUINT_TO_POINTER(step->target));
}

GHashTable *cut_held_ids(const Graph *graph, Object holder)
{
    Holdings holdings = {graph->heap, g_hash_table_new(NULL, NULL)};
    route_for_each_hop(graph, holder, note_id, &holdings);
    return holdings.ids;
}

Cut *cut_ref(Cut *cut)
{
    return g_atomic_rc_box_acquire(cut);
}

static void clear(void *box)
{
    Cut *cut = box;
    g_free(cut->via);
    g_free(cut->command);
    g_array_unref(cut->refs);
}

void cut_unref(Cut *cut)
{
    g_atomic_rc_box_release_full(cut, clear);
}
