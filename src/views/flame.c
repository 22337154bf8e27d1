/* The flame chart: a tree of the objects merged by class, or sampled call stacks. */
#include "views/breakdown_rows.h"
#include "views/views.h"

static const Column columns[] = {{CELL_RETAINED, "Size", "bytes"},
                                 {CELL_SHARE, "Share", NULL, 2},
                                 {CELL_NATIVE, "Native", "native_bytes", 1},
                                 {CELL_COUNT, "Count", "count"},
                                 {CELL_CLASS, NULL, "class"},
                                 {CELL_NAME, "Class", "name"},
                                 {CELL_ID, "Example", "id", 3},
                                 SOURCE_COLUMNS(4),
                                 {CELLS}};

View *flame_view(const State *state, const Request *request, Task *task, GError **error)
{
    if (!heap_has(state->heap, HAS_OBJECTS))
        return call_stacks_view(state, request, true, task);
    bool by_paths = g_strcmp0(request->by, "paths") == 0;
    g_autoptr(View) view = view_new(
        state, request, g_strdup(by_paths ? "Flame, by shortest paths" : "Flame, by dominators"), columns);
    auto_pages Bitset *selected = NULL;
    if (!view_select(view, NULL, &selected, task, error))
        return NULL;
    /* By dominators, an object is selected together with all that it owns. */
    auto_pages Bitset *owned =
        selected && !by_paths ? tree_beneath(state->heap, state->graph->dominator, selected) : NULL;
    const Tree *tree = view_tree(view, by_paths ? TREE_SHORTEST_PATHS : TREE_DOMINATORS,
                                 owned ? owned : selected, task, error);
    if (!tree)
        return NULL;
    view->icicle = true;
    Merging merging = by_paths ? MERGE_BY_PLACE : MERGE_BY_CLASS;
    return view_show_breakdown(&view, breakdown_of_tree(state->paths, tree, merging, task, error), task);
}
