/* The objects that pass a filter, the heaviest first. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/views.h"

View *objects_view(const State *state, const Request *request, Task *task, GError **error)
{
    static const Column columns[] = {{CELL_ID, "Id", "id"},
                                     {CELL_CLASS, NULL, "class"},
                                     {CELL_RETAINED, "Retained", "retained_bytes"},
                                     {CELL_NATIVE, "Native", "native_bytes", 2},
                                     {CELL_SHALLOW, "Shallow", "shallow_bytes", 1},
                                     {CELL_DISTANCE, "Distance", "distance", 3},
                                     {CELL_NAME, "Object", NULL},
                                     {CELL_NOTE, "Note", "note", 4},
                                     SOURCE_COLUMNS(5),
                                     {CELLS}};
    if (!view_needs_objects(state, error))
        return NULL;
    g_autoptr(View) view = view_new(state, request, g_strdup("Objects"), columns);
    auto_pages Bitset *selected = NULL;
    if (!view_select(view, NULL, &selected, task, error))
        return NULL;
    auto_pages Bitset *shown = bitset_new(state->heap->count);
    for (Object object = 0; object < state->heap->count; object++)
        if ((!selected || bitset_has(selected, object)) &&
            heap_role(state->heap, object) != ROLE_ROOT_GROUP && !freed_by_cuts(state, object))
            bitset_add(shown, object);
    view->rows = heaviest_rows(view, shown);
    size_t count = view->rows->count;
    if (count)
        view_note(view, "%s object%s", figure_count(count).text, plural(count));
    return g_steal_pointer(&view);
}
