#include "views/common_rows.h"

#include "views/label.h"

const Column route_columns[] = {{CELL_NAME, "Path", "name"},
                                {CELL_CLASS, NULL, "class"},
                                SOURCE_COLUMNS(3),
                                {CELL_ID, "Id", "id", 4},
                                {CELL_NOTE, "", "note", 1},
                                {CELL_RETAINED, "Retained", "retained_bytes", 2},
                                {CELLS}};

/* Nearly all objects weigh less than this, and are sorted by counting, which needs no key for each. */
enum { HEAVY = 1 << 14 };

static void sort_heavy(const Graph *graph, Object *objects, size_t count)
{
    auto_pages Keyed *keys = pages_new(Keyed, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (Keyed){~mass_weight(graph_mass(graph, objects[i])), objects[i]};
    sort_keyed(keys, count);
    for (size_t i = 0; i < count; i++)
        objects[i] = keys[i].item;
}

static size_t weight_bucket(const Graph *graph, Object object)
{
    return HEAVY - MIN(mass_weight(graph_mass(graph, object)), HEAVY);
}

static void fill_from_pages(const Rows *rows, size_t index, Row *row)
{
    row_set_object(row, rows->view, ((const Object *)rows->context)[index]);
}

Rows *heaviest_rows(const View *view, const Bitset *members)
{
    const Graph *graph = view->state->graph;
    auto_pages uint32_t *next = pages_new(uint32_t, HEAVY + 2);
    BITSET_FOREACH(object, members, graph->heap->count)
        next[weight_bucket(graph, object) + 1]++;
    for (size_t bucket = 0; bucket <= HEAVY; bucket++)
        next[bucket + 1] += next[bucket];
    Object *objects = pages_new_in(graph->scratch, Object, next[HEAVY + 1]);
    BITSET_FOREACH(object, members, graph->heap->count)
        objects[next[weight_bucket(graph, object)]++] = object;
    sort_heavy(graph, objects, next[0]);
    Rows *rows = rows_new(view, NULL, fill_from_pages, NULL);
    rows->count = next[HEAVY + 1];
    rows->context = objects;
    rows->free_context = pages_free;
    return rows;
}

static void fill_object(const Rows *rows, size_t index, Row *row)
{
    row_set_object(row, rows->view, *rows_item(rows, Object, index));
}

Rows *object_rows(const View *view, GArray *objects)
{
    return rows_new(view, objects, fill_object, NULL);
}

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

typedef struct {
    Row row;
    GArray *route;
} TableRow;

static void clear_table_row(void *item)
{
    row_clear(&((TableRow *)item)->row);
    g_clear_pointer(&((TableRow *)item)->route, g_array_unref);
}

static void fill_from_table(const Rows *rows, size_t index, Row *row)
{
    const TableRow *stored = rows_item(rows, TableRow, index);
    Row copy = stored->row;
    copy.wanted = row->wanted;
    copy.command = g_string_assign(row->command, stored->row.command->str);
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        copy.text[cell] = g_string_assign(row->text[cell], stored->row.text[cell]->str);
    copy.opens = stored->route != NULL;
    *row = copy;
}

static Rows *open_from_table(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    return route_rows(rows->view, g_array_ref(rows_item(rows, TableRow, index)->route));
}

Rows *table_new(const View *view)
{
    Rows *table =
        rows_new(view, g_array_new(false, false, sizeof(TableRow)), fill_from_table, open_from_table);
    g_array_set_clear_func(table->items, clear_table_row);
    return table;
}

Row *table_add(Rows *table)
{
    TableRow stored = {row_new(UINT32_MAX), NULL};
    stored.row.object = NO_OBJECT;
    stored.row.step = (Step){.hop.last = NO_REF, .target = NO_OBJECT};
    g_array_append_val(table->items, stored);
    return &rows_item(table, TableRow, table->count++)->row;
}

void table_nest(Rows *table, GArray *route)
{
    rows_item(table, TableRow, table->count - 1)->route = route;
    table->open_first = table->count;
}

View *document_view(const State *state, const Request *request, char *title, char *text, bool markdown)
{
    static const Column columns[] = {{CELL_NAME, "", "line"}, {CELLS}};
    View *view = view_new(state, request, title, columns);
    view->document = text;
    view->markdown = markdown;
    view->rows = table_new(view);
    view->rows->in_order = true;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        Row *row = table_add(view->rows);
        g_string_assign(row->text[CELL_NAME], *line);
        row->tone = **line == '#' ? TONE_HEADING : **line == '>' ? TONE_SUSPECT : TONE_PLAIN;
    }
    return view;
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
