/* An object's paths from the roots, side by side. */
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

enum { MOST_PATHS = 20 };

static json_t *paths_to_json(const View *view, Excerpt excerpt)
{
    const GPtrArray *routes = view->data;
    json_t *paths = json_array();
    for (size_t i = 0; i < MIN(routes->len, excerpt.limit); i++)
        json_array_append_new(
            paths, json_pack("{so}", "hops", json_of_route(view, routes->pdata[excerpt_row(excerpt, i)])));
    return json_pack("{so so}", "id", json_of_id(view, view->request.object), "paths", paths);
}

View *paths_view(const State *state, const Request *request, Task *task, GError **error)
{
    (void)error;
    View *view = view_new(state, request, NULL, route_columns);
    view->nested = true;
    view_title_by_object(view, "Paths to ");
    const GPtrArray *routes = view->data = routes_find(state, request, MOST_PATHS, task);
    view->free_data = (GDestroyNotify)g_ptr_array_unref;
    view->rows = table_new(view);
    view->to_json = paths_to_json;
    view->empty = "No path from a root: the object is garbage.";
    for (size_t i = 0; i < routes->len; i++) {
        Row *row = table_add(view->rows);
        g_string_printf(row->text[CELL_NAME], "Path %zu: ", i + 1);
        label_holder(view, state->paths, routes->pdata[i], row->text[CELL_NAME]);
        row->tone = TONE_HEADING;
        row->object = request->object;
        table_nest(view->rows, g_array_ref(routes->pdata[i]));
    }
    if (routes->len == MOST_PATHS)
        view_note(view, "These are the first %d paths; `retainers` shows every holder.", MOST_PATHS);
    return view;
}
