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

static void consider(void *context, const Step *step)
{
    Selection *selection = context;
    Cut *cut = selection->cut;
    if (!ref_keeps_alive(selection->graph->refs.items[step->hop.last]) || !is_selected(selection, step))
        return;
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
    bool whole_class = selector->all && selector->holder < heap->count;
    for (Object holder = whole_class ? 0 : selector->holder;
         holder <= (whole_class ? heap->count - 1 : selector->holder); holder++)
        if (same_class(heap, holder, selector->holder))
            route_for_each_hop(graph, holder, consider, &selection);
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
