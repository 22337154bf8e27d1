/* An object's properties with their values. Each opens in place, and long lists page in ranges. */
#include "base/text.h"
#include "views/label.h"
#include "views/views.h"

#include <math.h>

enum { MOST_UNPAGED = 200, PAGE = 100, PRINTED_AT_ONCE = 1 << 14, LONGEST_TEXT = 1 << 20 };

static const Column columns[] = {{CELL_NAME, "Property", "name"},
                                 {CELL_DETAIL, "Value", "value"},
                                 {CELL_NOTE, "", "note", 2},
                                 {CELL_ID, "Id", "id", 3},
                                 {CELL_RETAINED, "Retained", "retained_bytes", 1},
                                 {CELLS}};

/* Some of an object's fields: one by one, or in ranges of `step`. */
typedef struct {
    Object object;
    size_t first, end, step;
    size_t loaded; /* the first of the fields that the rows hold */
} Stretch;

static Rows *stretch_rows(const View *view, Object object, size_t first, size_t end);

static size_t count_fields(const View *view, Object object)
{
    return heap_fields(view->state->heap, object, view->request.raw, 0, 0, NULL);
}

/* On screen a stretch is loaded whole beforehand; only printing moves on through it. */
static const Field *field_at(const Rows *rows, size_t index)
{
    Stretch *stretch = (Stretch *)rows->context;
    size_t wanted = stretch->first + index;
    if (wanted < stretch->loaded || wanted >= stretch->loaded + rows->items->len) {
        stretch->loaded = wanted;
        g_array_set_size(rows->items, (unsigned)MIN(stretch->end - wanted, PRINTED_AT_ONCE));
        heap_fields(rows->view->state->heap, stretch->object, rows->view->request.raw, wanted,
                    rows->items->len, rows_item(rows, Field, 0));
    }
    return rows_item(rows, Field, wanted - stretch->loaded);
}

/* Prototypes are told by the classes above them: CheckoutAbility › Ability. */
static void append_lineage(const View *view, Object instance, GString *out)
{
    const Heap *heap = view->state->heap;
    for (ClassId class = heap_class_id(heap, instance), above;
         (above = heap_class(heap, class)->super) < class; class = above)
        g_string_append(g_string_append(out, " › "), names_symbol(&view->state->names, above).name);
}

static void fill_field(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Field *field = field_at(rows, index);
    Object holder = ((const Stretch *)rows->context)->object;
    label_link_bare(view, field->link, row->text[CELL_NAME]);
    label_value(view, field->value, row->text[CELL_DETAIL]);
    if (field->link.kind == LINK_PROTOTYPE)
        append_lineage(view, holder, row->text[CELL_DETAIL]);
    if (field->value.kind != VALUE_OBJECT)
        return;
    row_set_object(row, view, field->value.object);
    row->opens = heap_role(view->state->heap, row->object) != ROLE_STRING || view->request.raw;
    row->step = (Step){{holder, holder, NO_REF, NO_REF}, row->object, 0};
    if (field->value.weak) {
        row->tone = TONE_FAINT;
        g_string_assign(row->text[CELL_NOTE], "weak");
    }
}

static Rows *open_field(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    Object object = field_at(rows, index)->value.object;
    return stretch_rows(rows->view, object, 0, count_fields(rows->view, object));
}

static void fill_range(const Rows *rows, size_t index, Row *row)
{
    const Stretch *stretch = rows->context;
    size_t first = stretch->first + index * stretch->step;
    g_string_printf(row->text[CELL_NAME], "%s … %s", figure_count(first).text,
                    figure_count(MIN(first + stretch->step, stretch->end) - 1).text);
    row->opens = true;
}

static Rows *open_range(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const Stretch *stretch = rows->context;
    size_t first = stretch->first + index * stretch->step;
    return stretch_rows(rows->view, stretch->object, first, MIN(first + stretch->step, stretch->end));
}

static Rows *stretch_rows(const View *view, Object object, size_t first, size_t end)
{
    Stretch stretch = {object, first, end, 1, 0};
    while (!view->request.printing && (end - first) / stretch.step > MOST_UNPAGED)
        stretch.step *= PAGE;
    Rows *rows = stretch.step > 1
                     ? rows_new(view, NULL, fill_range, open_range)
                     : rows_new(view, g_array_new(false, true, sizeof(Field)), fill_field, open_field);
    rows->context = g_memdup2(&stretch, sizeof stretch);
    rows->free_context = g_free;
    rows->count = (end - first + stretch.step - 1) / stretch.step;
    rows->in_order = stretch.step > 1;
    if (stretch.step == 1 && rows->count)
        field_at(rows, 0);
    return rows;
}

static json_t *field_to_json(const View *view, const Field *field)
{
    const Heap *heap = view->state->heap;
    Value value = field->value;
    g_autoptr(GString) text = g_string_new(NULL);
    label_link_bare(view, field->link, text);
    json_t *json = json_pack("{so}", "name", json_of_text(text->str));
    g_string_truncate(text, 0);
    if (value.kind == VALUE_OBJECT) {
        if (view->request.strings && heap_text(heap, value.object, LONGEST_TEXT, text)) {
            json_t *exact = json_stringn(text->str, text->len);
            json_object_set_new(json, "value", exact ? exact : json_of_text(text->str));
        }
        json_object_set_new(json, "id", json_of_id(view, value.object));
        json_object_set_new(json, "class", json_of_class(view, heap_class_id(heap, value.object)));
        if (value.weak)
            json_object_set_new(json, "weak", json_true());
    } else if (value.kind == VALUE_BOOLEAN) {
        json_object_set_new(json, "value", json_boolean(value.boolean));
    } else if (value.kind == VALUE_INTEGER) {
        json_object_set_new(json, "value", json_integer(value.integer));
    } else if (value.kind == VALUE_REAL && isfinite(value.real)) {
        json_object_set_new(json, "value", json_real(value.real));
    } else {
        json_object_set_new(json, "value", json_null());
        label_value(view, value, text);
        if (value.kind != VALUE_NULL)
            json_object_set_new(json, "text", json_string(text->str));
    }
    return json;
}

static json_t *to_json(const View *view, Excerpt excerpt)
{
    const State *state = view->state;
    Object object = view->request.object;
    ClassId class = heap_class_id(state->heap, object);
    /* Rows that stand for ranges are never sorted, so an order is that of the fields. */
    size_t count = MIN(count_fields(view, object), excerpt.order ? SIZE_MAX : excerpt.limit);
    g_autofree Field *fields = g_new0(Field, count);
    heap_fields(state->heap, object, view->request.raw, 0, count, fields);
    json_t *properties = json_array();
    for (size_t i = 0; i < MIN(count, excerpt.limit); i++)
        json_array_append_new(properties, field_to_json(view, &fields[excerpt_row(excerpt, i)]));
    bool reachable = graph_reachable(state->graph, object);
    return json_pack("{so so so sI sI sI so so sb so}", "id", json_of_id(view, object), "class",
                     json_of_class(view, class), "source", json_of_source(view, class), "shallow_bytes",
                     (json_int_t)heap_shallow(state->heap, object), "retained_bytes",
                     (json_int_t)graph_retained(state->graph, object), "native_bytes",
                     (json_int_t)(reachable ? graph_retained_native(state->graph, object)
                                            : heap_native(state->heap, object)),
                     "distance", reachable ? json_integer(graph_distance(state->graph, object)) : json_null(),
                     "dominator", json_of_id(view, graph_dominator(state->graph, object)), "leaked",
                     bitset_has(state->paths->leaked, object), "properties", properties);
}

static void note_object(View *view, Object object)
{
    const State *state = view->state;
    g_autoptr(GString) text = g_string_new(NULL);
    label_source(view, heap_class_id(state->heap, object), true, text);
    g_string_append_printf(text, "%sshallow %s", text->len ? " · " : "",
                           figure_size(heap_shallow(state->heap, object)).text);
    if (graph_reachable(state->graph, object))
        g_string_append_printf(text, " · retained %s · distance %u",
                               label_mass(graph_mass(state->graph, object)).text,
                               graph_distance(state->graph, object));
    else
        g_string_append(text, " · not reachable");
    if (graph_dominator(state->graph, object) < state->heap->count)
        label_object_with_id(view, graph_dominator(state->graph, object),
                             g_string_append(text, " · dominated by "));
    view_note(view, "%s%s", text->str, bitset_has(state->paths->leaked, object) ? " · leaked" : "");
}

View *object_view(const State *state, const Request *request, Task *task, GError **error)
{
    (void)task, (void)error;
    View *view = view_new(state, request, NULL, columns);
    view_title_by_object(view, "");
    view->rows = stretch_rows(view, request->object, 0, count_fields(view, request->object));
    view->to_json = to_json;
    view->empty = "No properties.";
    note_object(view, request->object);
    return view;
}
