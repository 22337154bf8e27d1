/* Lists of single objects: those that pass a filter, the roots by kind, and strings by their content. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

#include <xxhash.h>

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
                                     {CELL_SOURCE, "Source", "source", 5},
                                     {CELLS}};
    if (!view_needs_objects(state, error))
        return NULL;
    g_autoptr(View) view = view_new(state, request, g_strdup("Objects"), columns);
    auto_pages Bitset *selected = NULL;
    if (!view_select(view, NULL, &selected, task, error))
        return NULL;
    GArray *objects =
        g_array_set_size(objects_new(), (unsigned)(selected ? bitset_count(selected, state->heap->count)
                                                            : state->heap->count));
    unsigned count = 0;
    for (Object object = 0; object < state->heap->count; object++)
        if ((!selected || bitset_has(selected, object)) &&
            heap_role(state->heap, object) != ROLE_ROOT_GROUP &&
            (graph_reachable(state->graph, object) || !graph_reachable(&state->uncut->graph, object)))
            g_array_index(objects, Object, count++) = object;
    objects_sort(state->graph, g_array_set_size(objects, count));
    view->rows = object_rows(view, objects);
    view->empty = "No object passes the filter.";
    view_note(view, "%s object%s", figure_count(count).text, plural(count));
    return g_steal_pointer(&view);
}

/* Some objects under one heading. They are a range of the view's data, an array of Keyed. */
typedef struct {
    uint32_t first, count;
    Mass mass;
} Heading;

static int compare_headings(const void *left, const void *right)
{
    return ORDER(mass_weight(((const Heading *)right)->mass), mass_weight(((const Heading *)left)->mass));
}

static uint32_t listed_item(const View *view, size_t index)
{
    return g_array_index((const GArray *)view->data, Keyed, index).item;
}

/* Sorts the view's data, and makes a heading for each run of `least` or more with one key. */
static GArray *find_headings(const View *view, size_t least)
{
    const GArray *listed = view->data;
    Keyed *items = (Keyed *)(void *)listed->data;
    GArray *headings = g_array_new(false, false, sizeof(Heading));
    sort_keyed(items, listed->len);
    for (uint32_t first = 0, end = 0; first < listed->len; first = end) {
        while (end < listed->len && items[end].key == items[first].key)
            end++;
        if (end - first >= least)
            g_array_append_vals(headings, &(Heading){first, end - first, {0}}, 1);
    }
    return headings;
}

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
                    heap_name(heap, heap_root(heap, listed_item(rows->view, kind->first))->kind));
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
        RefId ref = listed_item(rows->view, kind->first + i);
        g_array_index(roots, Keyed, i) =
            (Keyed){~mass_weight(graph_mass(state->graph, heap_target(state->heap, ref))), ref};
    }
    sort_keyed((Keyed *)(void *)roots->data, roots->len);
    return rows_new(rows->view, roots, fill_root, NULL);
}

static View *headed_view(const State *state, const Request *request, const char *title, const Column *columns)
{
    View *view = view_new(state, request, g_strdup(title), columns);
    view->data = g_array_new(false, false, sizeof(Keyed));
    view->free_data = (GDestroyNotify)g_array_unref;
    return view;
}

View *roots_view(const State *state, const Request *request, Task *task, GError **error)
{
    static const Column columns[] = {{CELL_RETAINED, "Retained", "retained_bytes"},
                                     {CELL_SHARE, "Share", NULL, 3},
                                     {CELL_NATIVE, "Native", "native_bytes", 2},
                                     {CELL_COUNT, "Count", "count"},
                                     {CELL_NAME, "Root", "name"},
                                     {CELL_ID, "Id", "id", 1},
                                     {CELL_SOURCE, "Source", "source", 5},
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
    GArray *kinds = find_headings(view, 1);
    for (size_t i = 0; i < kinds->len; i++) {
        Heading *kind = &g_array_index(kinds, Heading, i);
        auto_pages Bitset *counted = bitset_new(heap->count + 1);
        for (size_t k = kind->first; k < kind->first + kind->count; k++)
            if (bitset_claim(counted, heap_target(heap, listed_item(view, k))))
                mass_add(&kind->mass, graph_mass(state->graph, heap_target(heap, listed_item(view, k))));
    }
    g_array_sort(kinds, compare_headings);
    view->rows = rows_new(view, kinds, fill_root_kind, open_root_kind);
    view->rows->open_first = request->printing ? kinds->len : 0;
    return g_steal_pointer(&view);
}

typedef struct {
    const Heap *heap;
    Keyed *strings;
} Hashing;

/* Strings whose content is unknown keep keys that differ. Some dumps cut long texts, so the length counts
 * too. */
static void hash_strings(void *context, size_t begin, size_t end)
{
    enum { LONGEST = 1 << 20 };
    const Hashing *job = context;
    g_autoptr(GString) text = g_string_new(NULL);
    for (Keyed *string = job->strings + begin; string < job->strings + end; string++)
        if (heap_text(job->heap, string->item, LONGEST, g_string_truncate(text, 0)) && text->len < LONGEST)
            string->key =
                XXH3_64bits_withSeed(text->str, text->len,
                                     text->len < 1024 ? (uint64_t)heap_outline(job->heap, string->item).length
                                                      : heap_shallow(job->heap, string->item));
}

static void fill_duplicate(const Rows *rows, size_t index, Row *row)
{
    const Heading *copies = rows_item(rows, Heading, index);
    row->object = listed_item(rows->view, copies->first);
    label_object(rows->view, row->object, row->text[CELL_NAME]);
    heap_append_id(rows->view->state->heap, row->object, row->text[CELL_ID]);
    if (row_wants(row, CELL_DETAIL) && rows->view->request.strings)
        heap_text(rows->view->state->heap, row->object, 1024, row->text[CELL_DETAIL]);
    row_set_mass(row, rows->view, copies->mass);
    row_set(row, CELL_COUNT, copies->count);
    row->opens = true;
}

static Rows *open_duplicate(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const Heading *copies = rows_item(rows, Heading, index);
    GArray *objects = g_array_set_size(objects_new(), copies->count);
    for (size_t i = 0; i < copies->count; i++)
        g_array_index(objects, Object, i) = listed_item(rows->view, copies->first + i);
    return object_rows(rows->view, objects);
}

/* What all copies but the largest retain. */
static Mass weigh_waste(const View *view, const Heading *copies)
{
    uint64_t total = 0, most = 0;
    for (size_t i = copies->first; i < copies->first + copies->count; i++) {
        total += graph_retained(view->state->graph, listed_item(view, i));
        most = MAX(most, graph_retained(view->state->graph, listed_item(view, i)));
    }
    return (Mass){copies->count - 1, total - most, 0};
}

View *strings_view(const State *state, const Request *request, Task *task, GError **error)
{
    static const Column columns[] = {{CELL_RETAINED, "Wasted", "wasted_bytes"},
                                     {CELL_COUNT, "Copies", "count"},
                                     {CELL_ID, "Example", "id", 1},
                                     {CELL_NAME, "Text", NULL},
                                     {CELL_DETAIL, NULL, "text"},
                                     {CELLS}};
    const Heap *heap = state->heap;
    g_autoptr(View) view = headed_view(state, request, "Duplicate strings", columns);
    auto_pages Bitset *selected = NULL;
    if (!view_needs_objects(state, error) || !view_select(view, NULL, &selected, task, error) ||
        !(heap_has(heap, HAS_TEXT) ||
          failure(error, "%s does not hold the contents of strings", state->title)))
        return NULL;
    GArray *strings = view->data;
    for (Object object = 0; object < heap->count; object++)
        if (heap_role(heap, object) == ROLE_STRING && graph_reachable(state->graph, object) &&
            (!selected || bitset_has(selected, object)))
            g_array_append_vals(strings, &(Keyed){object, object}, 1);
    task_begin(task, "Comparing strings", strings->len);
    task_for(task, strings->len, 1024, hash_strings, &(Hashing){heap, (Keyed *)(void *)strings->data});
    GArray *duplicates = find_headings(view, 2);
    Mass wasted = {0};
    for (size_t i = 0; i < duplicates->len; i++)
        mass_add(&wasted, g_array_index(duplicates, Heading, i).mass =
                              weigh_waste(view, &g_array_index(duplicates, Heading, i)));
    g_array_sort(duplicates, compare_headings);
    view->rows = rows_new(view, duplicates, fill_duplicate, open_duplicate);
    view->empty = "No two strings are the same.";
    view_note(view, "%s of %s strings are copies of others, and waste %s.", figure_count(wasted.objects).text,
              figure_count(strings->len).text, figure_size(wasted.bytes).text);
    return g_steal_pointer(&view);
}
