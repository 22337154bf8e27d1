/* Root paths merged into one tree: to the leaks, to what a filter selects, or to everything. */
#include "views/breakdown_rows.h"
#include "views/views.h"

static const Column columns[] = {{CELL_RETAINED, "Retained", "retained_bytes"},
                                 {CELL_NATIVE, "Native", "native_bytes", 1},
                                 {CELL_COUNT, "Count", "count"},
                                 {CELL_CLASS, NULL, "class"},
                                 {CELL_NAME, "Chain", "name"},
                                 {CELL_NOTE, "", "note", 2},
                                 {CELL_ID, "Example", "id", 4},
                                 SOURCE_COLUMNS(3),
                                 {CELLS}};

View *chains_view(const State *state, const Request *request, Task *task, GError **error)
{
    bool of_leaks = !request->filter && state->uncut->member_count > 0;
    const char *title = of_leaks ? "Chains to the leaks" : request->filter ? "Chains" : "Heaviest chains";
    g_autoptr(View) view = view_new(state, request, g_strdup(title), columns);
    auto_pages Bitset *selected = NULL;
    const Bitset *candidates = of_leaks ? state->paths->leaked : NULL;
    if (!view_needs_objects(state, error) || !view_select(view, candidates, &selected, task, error))
        return NULL;
    const Tree *tree = view_tree(view, TREE_BEST_PATHS, selected ? selected : candidates, task, error);
    if (!tree)
        return NULL;
    if (of_leaks && state->findings->member_count == 0)
        view->empty = "With these cuts, every leak is freed.";
    else if (!of_leaks && !request->filter)
        view_note(view, "With no leaks to show, these are the heaviest chains of the whole heap.");
    return view_show_breakdown(&view, breakdown_of_tree(state->paths, tree, MERGE_BY_LINK, task, error),
                               task);
}
