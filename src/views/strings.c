/* Duplicate strings, and the bytes that they waste. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/headings.h"
#include "views/label.h"
#include "views/views.h"

#include <xxhash.h>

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
    for (Keyed *string = job->strings + begin; string < job->strings + end; string++) {
        if (!heap_text(job->heap, string->item, LONGEST, g_string_truncate(text, 0)) || text->len >= LONGEST)
            continue;
        uint64_t length = text->len < 1024 ? (uint64_t)heap_outline(job->heap, string->item).length
                                           : heap_shallow(job->heap, string->item);
        string->key = XXH3_64bits_withSeed(text->str, text->len, length);
    }
}

static void fill_duplicate(const Rows *rows, size_t index, Row *row)
{
    const Heading *copies = rows_item(rows, Heading, index);
    row->object = heading_item(rows->view, copies, 0);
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
        g_array_index(objects, Object, i) = heading_item(rows->view, copies, i);
    return object_rows(rows->view, objects);
}

/* What all copies but the largest retain. */
static Mass weigh_waste(const View *view, const Heading *copies)
{
    uint64_t total = 0, most = 0;
    for (size_t i = 0; i < copies->count; i++) {
        uint64_t retained = graph_retained(view->state->graph, heading_item(view, copies, i));
        total += retained;
        most = MAX(most, retained);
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
    if (!view_needs_objects(state, error) || !view_select(view, NULL, &selected, task, error))
        return NULL;
    if (!heap_has(heap, HAS_TEXT)) {
        error_set(error, "%s does not hold the contents of strings", state->title);
        return NULL;
    }
    GArray *strings = view->data;
    for (Object object = 0; object < heap->count; object++)
        if (heap_role(heap, object) == ROLE_STRING && graph_reachable(state->graph, object) &&
            (!selected || bitset_has(selected, object)))
            g_array_append_vals(strings, &(Keyed){object, object}, 1);
    task_begin(task, "Comparing strings", strings->len);
    task_for(task, strings->len, 1024, hash_strings, &(Hashing){heap, (Keyed *)(void *)strings->data});
    GArray *duplicates = headings_find(view, 2, weigh_waste);
    Mass wasted = {0};
    for (size_t i = 0; i < duplicates->len; i++)
        mass_add(&wasted, g_array_index(duplicates, Heading, i).mass);
    view->rows = rows_new(view, duplicates, fill_duplicate, open_duplicate);
    view->empty = "No two strings are the same.";
    view_note(view, "%s of %s strings are copies of others, and waste %s.", figure_count(wasted.objects).text,
              figure_count(strings->len).text, figure_size(wasted.bytes).text);
    return g_steal_pointer(&view);
}
