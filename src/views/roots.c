/* The GC roots, by kind. */
#include "views/headings.h"
#include "views/label.h"
#include "views/views.h"

static void fill_root(const Rows *rows, size_t index, Row *row)
{
    const Heap *heap = rows->view->state->heap;
    RefId ref = rows_item(rows, Keyed, index)->item;
    row->step = (Step){{heap->count, heap->count, ref, ref}, heap_target(heap, ref), 0};
    row_set_object(row, rows->view, row->step.target);
    g_string_assign(row->text[CELL_DETAIL], heap_name(heap, heap_root(heap, ref)->detail));
}

static void fill_root_kind(const Rows *rows, size_t index, Row *row)
{
    const Heap *heap = rows->view->state->heap;
    const Heading *kind = rows_item(rows, Heading, index);
    g_string_assign(row->text[CELL_NAME],
                    heap_name(heap, heap_root(heap, heading_item(rows->view, kind, 0))->kind));
    row_set_mass(row, rows->view, kind->mass);
    row_set(row, CELL_COUNT, kind->count);
    row->opens = true;
}

static Rows *open_root_kind(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const State *state = rows->view->state;
    const Heading *kind = rows_item(rows, Heading, index);
    GArray *roots = g_array_set_size(g_array_new(false, false, sizeof(Keyed)), kind->count);
    for (size_t i = 0; i < kind->count; i++) {
        RefId ref = heading_item(rows->view, kind, i);
        g_array_index(roots, Keyed, i) =
            (Keyed){~mass_weight(graph_mass(state->graph, heap_target(state->heap, ref))), ref};
    }
    sort_keyed((Keyed *)(void *)roots->data, roots->len);
    return rows_new(rows->view, roots, fill_root, NULL);
}

/* An object that is a root twice counts once. */
static Mass weigh_kind(const View *view, const Heading *kind)
{
    const Heap *heap = view->state->heap;
    auto_pages Bitset *counted = bitset_new(heap->count + 1);
    Mass mass = {0};
    for (size_t i = 0; i < kind->count; i++) {
        Object root = heap_target(heap, heading_item(view, kind, i));
        if (bitset_claim(counted, root))
            mass_add(&mass, graph_mass(view->state->graph, root));
    }
    return mass;
}

View *roots_view(const State *state, const Request *request, Task *task, GError **error)
{
    static const Column columns[] = {{CELL_RETAINED, "Retained", "retained_bytes"},
                                     {CELL_SHARE, "Share", NULL, 3},
                                     {CELL_NATIVE, "Native", "native_bytes", 2},
                                     {CELL_COUNT, "Count", "count"},
                                     {CELL_NAME, "Root", "name"},
                                     {CELL_ID, "Id", "id", 1},
                                     SOURCE_COLUMNS(5),
                                     {CELL_DETAIL, "Detail", "detail", 4},
                                     {CELLS}};
    const Heap *heap = state->heap;
    g_autoptr(View) view = headed_view(state, request, "Roots", columns);
    auto_pages Bitset *selected = NULL;
    if (!view_needs_objects(state, error) || !view_select(view, NULL, &selected, task, error))
        return NULL;
    Span span = adjacency_span(&heap->refs, heap->count);
    for (RefId ref = span.begin; ref < span.end; ref++)
        if (ref_keeps_alive(state->graph->refs.items[ref]) &&
            (!selected || bitset_has(selected, heap_target(heap, ref))))
            g_array_append_vals(view->data, &(Keyed){heap_root(heap, ref)->kind, ref}, 1);
    view->rows = rows_new(view, headings_find(view, 1, weigh_kind), fill_root_kind, open_root_kind);
    view->nested = true;
    view->rows->open_first = request->printing ? view->rows->count : 0;
    return g_steal_pointer(&view);
}
