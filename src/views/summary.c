/* The dump as a whole, and what it cannot tell. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/context.h"
#include "views/label.h"
#include "views/views.h"

static const Column columns[] = {{CELL_NAME, "", "name"}, {CELL_DETAIL, "", "value"}, {CELLS}};

enum { FITS_ANY_SCREEN = 52 };

static G_GNUC_PRINTF(3, 4) Row *add_line(View *view, const char *name, const char *format, ...)
{
    Row *row = table_add(view->rows);
    g_string_assign(row->text[CELL_NAME], name);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(row->text[CELL_DETAIL], format, arguments);
    va_end(arguments);
    return row;
}

/* From the kind's name to the number of roots, in the order met. */
static json_t *count_roots(const Heap *heap)
{
    json_t *roots = json_object();
    Span span = adjacency_span(&heap->refs, heap->count);
    for (RefId at = span.begin, end = at; at < span.end; at = end) {
        NameId kind = heap_root(heap, at)->kind;
        json_int_t count = 0;
        for (; end < span.end && heap_root(heap, end)->kind == kind; end++)
            count += ref_keeps_alive(heap->refs.items[end]);
        g_autofree char *name = g_utf8_make_valid(heap_name(heap, kind), -1);
        if (count)
            json_object_set_new(roots, name,
                                json_integer(count + json_integer_value(json_object_get(roots, name))));
    }
    return roots;
}

static json_t *to_json(const View *view, Excerpt excerpt)
{
    (void)excerpt;
    const State *state = view->state;
    const Heap *heap = state->heap;
    const Facts *facts = &heap->facts;
    g_autoptr(GPtrArray) sentences = dump_limits(state, false);
    json_t *limits = json_array(), *details = json_object();
    for (size_t i = 0; i < sentences->len; i++)
        json_array_append_new(limits, json_of_text(sentences->pdata[i]));
    if (*dump_list_note(state))
        json_array_append_new(limits, json_of_text(dump_list_note(state)));
    for (size_t i = 0; i < heap->note_count; i++)
        if (heap->notes[i].label)
            json_object_set_new(details, heap_name(heap, heap->notes[i].label),
                                json_of_text(heap_name(heap, heap->notes[i].text)));
    json_t *json = json_pack(
        "{so sI sI sI sI sI sI sI sI sb so so so}", "format", json_of_text(heap_name(heap, facts->format)),
        "objects", (json_int_t)facts->objects, "references", (json_int_t)facts->references,
        "strong_references", (json_int_t)(facts->references - facts->weak_references), "weak_references",
        (json_int_t)facts->weak_references, "shallow_bytes", (json_int_t)facts->shallow_bytes, "native_bytes",
        (json_int_t)facts->native_bytes, "reachable_objects", (json_int_t)state->graph->reachable.objects,
        "reachable_bytes", (json_int_t)state->graph->reachable.bytes, "complete", dump_is_complete(state),
        "limits", limits, "roots", count_roots(heap), "details", details);
    if (facts->exhausted)
        json_object_set_new(json, "out_of_memory", json_of_text(heap_name(heap, facts->exhausted)));
    if (symbols_have(state->names.symbols, SYMBOLS_SOURCE_MAP)) {
        size_t resolved = state->names.mapped, total = state->names.mappable;
        json_object_set_new(
            json, "names",
            json_pack("{sI sI}", "resolved", (json_int_t)resolved, "total", (json_int_t)total));
    }
    return json;
}

static void add_roots_line(View *view)
{
    json_auto_t *roots = count_roots(view->state->heap);
    json_t *count;
    const char *kind;
    GString *text = add_line(view, "Roots", "%s", "")->text[CELL_DETAIL];
    json_object_foreach(roots, kind, count)
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                               figure_count((uint64_t)json_integer_value(count)).text, kind);
}

static void add_leaks_line(View *view)
{
    const State *state = view->state;
    if (state_verdict(state) == VERDICT_UNKNOWN)
        add_line(view, "Leaks", "cannot tell: %s", state_why_unknown(state));
    else if (state_verdict(state) == VERDICT_CLEAN)
        add_line(view, "Leaks", "none");
    else
        add_line(view, "Leaks", "%s object%s, keeping %s alive",
                 figure_count(state->findings->member_count).text, plural(state->findings->member_count),
                 label_mass(state->findings->overview.mass).text)
            ->tone = TONE_LEAK;
}

static void add_heap_lines(View *view)
{
    const State *state = view->state;
    const Facts *facts = &state->heap->facts;
    add_line(view, "Objects", "%s, %s", figure_count(facts->objects).text,
             label_mass((Mass){0, facts->shallow_bytes, facts->native_bytes}).text);
    add_line(view, "Reachable", "%s, %s", figure_count(state->graph->reachable.objects).text,
             label_mass(state->graph->reachable).text);
    add_line(view, "References", "%s strong, %s weak",
             figure_count(facts->references - facts->weak_references).text,
             figure_count(facts->weak_references).text);
    add_roots_line(view);
    add_leaks_line(view);
    if (state->findings->overview.largest_other < state->heap->count) {
        Row *row = add_line(view, state->findings->member_count ? "Largest other holder" : "Largest holder",
                            "%s", "");
        label_largest_other(view, row->text[CELL_DETAIL]);
        row->object = state->findings->overview.largest_other;
    }
}

static void add_limit_lines(View *view)
{
    g_autoptr(GPtrArray) limits = dump_limits(view->state, false);
    for (size_t i = 0; i < limits->len; i++) {
        g_autoptr(GString) safe = g_string_new(NULL);
        text_append_safe(safe, limits->pdata[i], false);
        g_autoptr(GPtrArray) lines =
            text_wrap(safe->str, view->request.printing ? SIZE_MAX : FITS_ANY_SCREEN);
        for (size_t k = 0; k < lines->len; k++)
            add_line(view, i || k ? "" : "Limits", "%s%s", k ? "  " : "", (const char *)lines->pdata[k]);
    }
}

View *summary_view(const State *state, const Request *request, Task *task, GError **error)
{
    (void)task, (void)error;
    const Heap *heap = state->heap;
    Request own = *request;
    own.section = true; /* its rows have the limits */
    View *view = view_new(state, &own, g_strdup("Summary"), columns);
    view->rows = table_new(view);
    view->rows->in_order = true;
    view->to_json = to_json;
    add_line(view, "File", "%s, %s", state->title, figure_size(heap->file.size).text);
    add_line(view, "Format", "%s%s", heap_name(heap, heap->facts.format),
             dump_is_complete(state) ? "" : ", incomplete");
    if (heap->facts.exhausted)
        add_line(view, "Out of memory in", "%s", heap_name(heap, heap->facts.exhausted))->tone = TONE_LEAK;
    if (heap_has(heap, HAS_OBJECTS))
        add_heap_lines(view);
    for (size_t i = 0; i < heap->note_count; i++)
        if (heap->notes[i].label)
            add_line(view, heap_name(heap, heap->notes[i].label), "%s", heap_name(heap, heap->notes[i].text));
    if (*dump_list_note(state))
        add_line(view, "Leak list", "%s", dump_list_note(state));
    if (symbols_have(state->names.symbols, SYMBOLS_SOURCE_MAP)) {
        size_t resolved = state->names.mapped, total = state->names.mappable;
        add_line(view, "Names resolved", "%zu%%: %s of the app's %s%s", resolved * 100 / MAX(total, 1),
                 figure_count(resolved).text, figure_count(total).text,
                 resolved * 2 < total ? ". Is this the source map of another build?" : "");
    }
    add_limit_lines(view);
    return view;
}
