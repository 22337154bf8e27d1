/* Lists of objects as rows. */
#include "views/common_rows.h"
#include "views/label.h"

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
