/* What a row, or JSON, says of one object or class. */
#include "base/text.h"
#include "views/label.h"

void row_set_class(Row *row, const View *view, ClassId class)
{
    if (row_wants(row, CELL_CLASS))
        names_append_title(&view->state->names, class, row->text[CELL_CLASS]);
    if (row_wants(row, CELL_SOURCE))
        label_source(view, class, false, row->text[CELL_SOURCE]);
    if (row_wants(row, CELL_SOURCE_PATH))
        label_source(view, class, true, row->text[CELL_SOURCE_PATH]);
}

void row_set_object(Row *row, const View *view, Object object)
{
    const State *state = view->state;
    if (object >= state->heap->count)
        return;
    row->object = object;
    if (row_wants(row, CELL_NAME) && !row_has(row, CELL_NAME))
        label_object(view, object, row->text[CELL_NAME]);
    if (row_wants(row, CELL_ID))
        heap_append_id(state->heap, object, row->text[CELL_ID]);
    row_set_class(row, view, heap_class_id(state->heap, object));
    row_set_mass(row, view, graph_mass(state->graph, object));
    row_set(row, CELL_SHALLOW, heap_shallow(state->heap, object));
    if (!graph_reachable(state->graph, object)) {
        row->tone = TONE_FAINT;
        g_string_assign(row->text[CELL_NOTE],
                        graph_reachable(&state->uncut->graph, object) ? "freed" : "garbage");
        return;
    }
    row_set(row, CELL_DISTANCE, graph_distance(state->graph, object));
    if (bitset_has(state->paths->leaked, object)) {
        row->tone = TONE_LEAK;
        g_string_assign(row->text[CELL_NOTE], "leaked");
    }
}

json_t *json_of_id(const View *view, Object object)
{
    if (object >= view->state->heap->count)
        return json_null();
    g_autoptr(GString) text = g_string_new(NULL);
    heap_append_id(view->state->heap, object, text);
    return json_string(text->str);
}

json_t *json_of_class(const View *view, ClassId class)
{
    g_autoptr(GString) text = g_string_new(NULL);
    names_append_title(&view->state->names, class, text);
    return json_of_text(text->str);
}

json_t *json_of_source(const View *view, ClassId class)
{
    Symbol symbol = names_symbol(&view->state->names, class);
    return *symbol.file ? json_pack("{so si}", "file", json_of_text(symbol.file), "line", (int)symbol.line)
                        : json_null();
}
