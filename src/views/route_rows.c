/* Routes from a root, as rows and as JSON. */
#include "views/common_rows.h"
#include "views/label.h"

const Column route_columns[] = {{CELL_NAME, "Path", "name"},
                                {CELL_CLASS, NULL, "class"},
                                SOURCE_COLUMNS(3),
                                {CELL_ID, "Id", "id", 4},
                                {CELL_NOTE, "", "note", 1},
                                {CELL_RETAINED, "Retained", "retained_bytes", 2},
                                {CELLS}};

void row_mark_blame(Row *row, Blame blame, size_t step)
{
    if (blame_covers(blame, step) && row->tone == TONE_PLAIN) {
        row->tone = TONE_SUSPECT;
        g_string_assign(row->text[CELL_NOTE], "suspect");
    }
}

Blame blame_for_leak(const State *state, const GArray *route)
{
    static const Blame none = {.first = 1, .leak = 0};
    if (route->len == 0)
        return none;
    Blame blame = blame_route(state->paths, state->findings->tested, route);
    return bitset_has(state->paths->leaked, g_array_index(route, Step, blame.leak).target) ? blame : none;
}

static void fill_step(const Rows *rows, size_t index, Row *row)
{
    row->step = *rows_item(rows, Step, index);
    label_step_down(rows->view, &row->step, row->text[CELL_NAME]);
    row_set_object(row, rows->view, row->step.target);
    if (rows->view->sizeless_hops)
        row->present = 0;
    row_mark_blame(row, blame_for_leak(rows->view->state, rows->items), index);
}

Rows *route_rows(const View *view, GArray *route)
{
    Rows *rows = rows_new(view, route, fill_step, NULL);
    rows->in_order = true;
    return rows;
}

static json_t *json_of_via(const View *view, const Step *step)
{
    g_autoptr(GString) text = g_string_new(NULL);
    label_link_bare(view, heap_link(view->state->heap, &step->hop), text);
    return json_of_text(text->str);
}

json_t *json_of_route(const View *view, const GArray *route)
{
    static const char *const roles[ROLE_COUNT] = {
        "instance", "object", "class",  "prototype", "function", "bound function",
        "scope",    "module", "global", "proxy",     "promise",  "string",
        "array",    "map",    "set",    "storage",   "vm",       "roots"};
    const State *state = view->state;
    json_t *hops = json_array();
    Blame blame = blame_for_leak(state, route);
    for (size_t i = 0; i < route->len; i++) {
        const Step *step = &g_array_index(route, Step, i);
        ClassId class = heap_class_id(state->heap, step->target);
        json_t *hop = json_pack("{so so ss so so sb}", "id", json_of_id(view, step->target), "class",
                                json_of_text(names_symbol(&state->names, class).name), "role",
                                roles[heap_role(state->heap, step->target)], "via", json_of_via(view, step),
                                "source", json_of_source(view, class), "blamed", blame_covers(blame, i));
        if (step->skipped)
            json_object_set_new(hop, "hops_left_out", json_integer(step->skipped));
        json_array_append_new(hops, hop);
    }
    return hops;
}

GPtrArray *routes_find(const State *state, const Request *request, size_t most, const Task *task)
{
    GPtrArray *routes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (!graph_reachable(state->graph, request->object))
        return routes;
    g_ptr_array_add(routes, route_to(state->paths, request->object, request->raw));
    g_autoptr(WhatIf) what_if = most > 1 ? what_if_copy(state->paths) : NULL;
    while (routes->len < most && !task_cancelled(task) && route_advance(what_if, request->object))
        g_ptr_array_add(routes, route_to(&what_if->paths, request->object, request->raw));
    return routes;
}
