#include "views/breakdown_rows.h"

#include "base/text.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

/* Rows start out open down to this part of the whole. */
enum { OPEN_FROM_ONE_IN = 25, DEEPEST_OPEN = 16 };

/* Of a view of only some of the objects. */
typedef struct {
    Store *store;
    Tree tree;
    WhatIf *what_if; /* of chains, whose rows have exact sizes */
} Pruned;

static void free_pruned(void *data)
{
    Pruned *pruned = data;
    store_free(pruned->store);
    what_if_free(pruned->what_if);
    g_free(pruned);
}

typedef struct {
    uint32_t share;
    Mass mass;
    Blame blame; /* of a leak beneath it, as depths in the breakdown; 0 and 0 if there is none */
} Node;

uint64_t flame_weight(const View *view, uint32_t share)
{
    Mass total = breakdown_share(view->breakdown, share)->total;
    return view->request.by_count ? total.objects : mass_weight(total);
}

void flame_append_name(const View *view, uint32_t share, GString *out)
{
    const Share *node = breakdown_share(view->breakdown, share);
    if (node->example == NO_OBJECT) {
        g_string_append(out, node->name ? node->name : "all");
        return;
    }
    g_string_append(out, node->native_part ? "[native] " : "");
    names_append_title(&view->state->names, heap_class_id(view->state->heap, node->example), out);
    if (node->root_kind)
        g_string_append_printf(out, " [%s]", node->root_kind);
    if (node->space)
        g_string_append_printf(out, " (%s)", node->space);
}

static void name_link(const View *view, const Share *share, Row *row)
{
    GString *name = row->text[CELL_NAME];
    row->step = route_step(view->state->paths, share->example, false);
    row->reach = share->merged == 1 ? THIS_ONE : LIKE_TARGETS;
    Link link = heap_link(view->state->heap, &row->step.hop);
    if (share->merged > 1)
        link = link_named(link.kind, link.name);
    if (share->linked) {
        label_link(view, link, name);
        g_string_append(name, " → ");
    }
    if (share->merged == 1 || heap_role(view->state->heap, share->example) == ROLE_SCOPE)
        label_object(view, share->example, name);
    else
        names_append_title(&view->state->names, heap_class_id(view->state->heap, share->example), name);
    if (share->merged > 1)
        g_string_append_printf(name, " × %s", figure_count(share->merged).text);
}

static void fill_node(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Node *node = rows_item(rows, Node, index);
    const Share *share = breakdown_share(view->breakdown, node->share);
    bool chains = !view->icicle && share->example != NO_OBJECT;
    if (chains)
        name_link(view, share, row);
    else
        flame_append_name(view, node->share, row->text[CELL_NAME]);
    row_set_object(row, view, share->example);
    if (chains)
        row_mark_blame(row, node->blame, share->depth);
    row_set_mass(row, view, node->mass);
    row_set(row, CELL_COUNT,
            view->icicle && share->example != NO_OBJECT ? share->merged : share->total.objects);
    row_set(row, CELL_SHALLOW, share->own.bytes);
    row_set(row, CELL_BYTES_CHANGE, share->total.bytes);
    row_set(row, CELL_COUNT_CHANGE, share->total.objects);
    double part = (double)flame_weight(view, node->share) / (double)MAX(flame_weight(view, 0), 1);
    row_set(row, CELL_SHARE, (uint64_t)(10000.0 * MIN(part, 1)));
    row->opens = share->child_count > 0;
}

void flame_load_row(const View *view, uint32_t share, Row *row)
{
    g_autoptr(GArray) one = g_array_new(false, false, sizeof(Node));
    g_array_append_vals(one, &(Node){share, breakdown_share(view->breakdown, share)->total}, 1);
    row_load(row, &(Rows){.view = view, .fill = fill_node, .items = one}, 0);
}

/* A run of one class is several steps of a route, but one level of a breakdown. */
static Blame blame_depths(const State *state, Object leak)
{
    g_autoptr(GArray) route = route_to(state->paths, leak, false);
    Blame steps = route->len ? blame_route(state->paths, state->findings->tested, route) : (Blame){0},
          depths = {0};
    ClassId above = NO_CLASS;
    for (size_t i = 0; i < route->len && i <= steps.leak; i++) {
        ClassId class = heap_class_id(state->heap, g_array_index(route, Step, i).target);
        depths.leak += class != above;
        if (i == steps.first)
            depths.first = depths.leak;
        above = class;
    }
    return depths;
}

/* What goes when all the members beneath a node go together. */
static void weigh_members(const View *view, Node *node)
{
    const Pruned *pruned = view->data;
    const Breakdown *breakdown = view->breakdown;
    g_autoptr(GArray) tops = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) members = objects_new();
    for (uint32_t at = breakdown_share(breakdown, node->share)->last_position; at;
         at = breakdown->earlier_position[at])
        g_array_append_val(tops, at);
    for (uint32_t i = tops->len, at = 0; i-- > 0;) {
        uint32_t top = g_array_index(tops, uint32_t, i);
        for (at = MAX(at, top); at < tree_end(&pruned->tree, top); at++)
            if (tree_is_member(&pruned->tree, at))
                g_array_append_val(members, pruned->tree.object[at]);
    }
    if (members->len && bitset_has(view->state->paths->leaked, g_array_index(members, Object, 0)))
        node->blame = blame_depths(view->state, g_array_index(members, Object, 0));
    node->mass = what_if_weigh(pruned->what_if, (const Object *)(void *)members->data, members->len);
}

static RowOpener open_node;

static Rows *node_rows(const View *view, const Node *parent, const Task *task)
{
    const Share *share = breakdown_share(view->breakdown, parent->share);
    const Pruned *pruned = view->data;
    bool exact = pruned && pruned->what_if;
    GArray *nodes = g_array_new(false, false, sizeof(Node));
    for (uint32_t i = 0; i < share->child_count && !task_cancelled(task); i++) {
        uint32_t child = breakdown_child(view->breakdown, parent->share, i);
        Node node = {child, breakdown_share(view->breakdown, child)->total};
        if (exact && parent->share && node.mass.objects == share->total.objects)
            node = (Node){child, parent->mass, parent->blame};
        else if (exact)
            weigh_members(view, &node);
        if (node.mass.objects || mass_weight(node.mass))
            g_array_append_val(nodes, node);
    }
    if (exact)
        sort_heaviest_first(nodes, Node);
    Rows *rows = rows_new(view, nodes, fill_node, open_node);
    int64_t least = (int64_t)flame_weight(view, 0) / OPEN_FROM_ONE_IN;
    while (rows->open_first < nodes->len && share->depth < DEEPEST_OPEN &&
           (exact || (int64_t)flame_weight(view, rows_item(rows, Node, rows->open_first)->share) > least))
        rows->open_first++;
    return rows;
}

static Rows *open_node(const Rows *rows, size_t index, Task *task)
{
    return node_rows(rows->view, rows_item(rows, Node, index), task);
}

View *view_show_breakdown(View **view, Breakdown *breakdown, const Task *task)
{
    if (!breakdown)
        return NULL;
    (*view)->breakdown = breakdown;
    (*view)->nested = true;
    (*view)->rows = node_rows(*view, &(Node){0}, task);
    return g_steal_pointer(view);
}

const Tree *view_tree(View *view, TreeKind kind, const Bitset *selected, Task *task, GError **error)
{
    const State *state = view->state;
    bool whole = true;
    for (Object object = 0; selected && whole && object < state->heap->count; object++)
        whole = bitset_has(selected, object) || !graph_reachable(state->graph, object);
    if (whole)
        return findings_tree(state->findings, kind, task, error);
    Pruned *pruned = view->data = g_new0(Pruned, 1);
    view->free_data = free_pruned;
    pruned->store = store_new(NULL, NULL);
    pruned->what_if = kind == TREE_BEST_PATHS ? what_if_copy(state->paths) : NULL;
    if (!findings_pruned_tree(state->findings, kind, selected, &pruned->tree, pruned->store, task, error))
        return NULL;
    return &pruned->tree;
}
