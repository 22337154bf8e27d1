/* What grew, appeared and went: leaks by signature, then classes. */
#include "analysis/diff.h"
#include "base/text.h"
#include "views/context.h"
#include "views/label.h"
#include "views/views.h"

static const char *const trends[] = {"growing", "new", "grew", "steady", "shrank", "gone"};

static const Column columns[] = {{CELL_BYTES_CHANGE, "Bytes", "bytes_delta"},
                                 {CELL_COUNT_CHANGE, "Objects", "count_delta"},
                                 {CELL_COUNT, "New", "new_objects", 3},
                                 {CELL_KIND, "Trend", "trend"},
                                 {CELL_CLASS, NULL, "class"},
                                 {CELL_NAME, "Class", NULL},
                                 {CELL_NOTE, "Counts", "counts", 1},
                                 {CELL_SIGNATURE, NULL, "signature"},
                                 {CELL_DETAIL, "Held by", "held_by", 2},
                                 {CELLS}};

/* A change is named in the terms of the dump that it was last seen in. */
static View view_of(const View *view, const Change *change)
{
    return (View){.state = (State *)change->state, .request = view->request};
}

static ClassId class_of(const Change *change)
{
    return heap_class_id(change->state->heap, change->example);
}

static Signature signature_of_change(const Change *change)
{
    return signature_of(findings_text(change->state->findings, change->chain->signature));
}

static const Change *change_at(const View *view, size_t index)
{
    const Diff *diff = view->data;
    return index < diff->leaks->len ? &g_array_index(diff->leaks, Change, index)
                                    : &g_array_index(diff->classes, Change, index - diff->leaks->len);
}

static void fill_change(const Rows *rows, size_t index, Row *row)
{
    const Diff *diff = rows->view->data;
    const Change *change = change_at(rows->view, index);
    names_append_title(&change->state->names, class_of(change), row->text[CELL_CLASS]);
    names_append_title(&change->state->names, class_of(change),
                       g_string_append(row->text[CELL_NAME], change->chain ? "leaked " : ""));
    g_string_assign(row->text[CELL_KIND], trends[change->trend]);
    row_set(row, CELL_BYTES_CHANGE, (uint64_t)change->bytes_delta);
    row_set(row, CELL_COUNT_CHANGE, (uint64_t)change->count_delta);
    if (rows->view->state->fresh)
        row_set(row, CELL_COUNT, change->fresh);
    for (size_t i = 0; i < diff->dumps; i++)
        text_append_count(g_string_append(row->text[CELL_NOTE], i ? " → " : ""), change->counts[i]);
    row->object = change->state == rows->view->state ? change->example : NO_OBJECT;
    row->tone = change->chain ? TONE_LEAK : change->trend == TREND_GROWING ? TONE_SUSPECT : TONE_PLAIN;
    if (change->chain) {
        View seen = view_of(rows->view, change);
        g_autoptr(GArray) route = route_to(change->state->paths, change->example, false);
        label_holder(&seen, change->state->paths, route, row->text[CELL_DETAIL]);
        g_string_assign(row->text[CELL_SIGNATURE], signature_of_change(change).text);
    }
}

static json_t *change_to_json(const View *view, const Change *change)
{
    const Diff *diff = view->data;
    View seen = view_of(view, change);
    json_t *counts = json_array();
    for (size_t dump = 0; dump < diff->dumps; dump++)
        json_array_append_new(counts, json_integer((json_int_t)change->counts[dump]));
    json_t *row =
        json_pack("{so sI sI so ss}", "class", json_of_class(&seen, class_of(change)), "count_delta",
                  (json_int_t)change->count_delta, change->chain ? "retained_delta" : "shallow_delta",
                  (json_int_t)change->bytes_delta, "counts", counts, "trend", trends[change->trend]);
    if (change->chain)
        json_object_set_new(row, "signature", json_string(signature_of_change(change).text));
    if (view->state->fresh)
        json_object_set_new(row, "new_objects", json_integer((json_int_t)change->fresh));
    return row;
}

static json_t *to_json(const View *view, Excerpt excerpt)
{
    json_t *classes = json_array(), *leaks = json_array();
    for (size_t i = 0; i < view->rows->count; i++) {
        const Change *change = change_at(view, excerpt_row(excerpt, i));
        json_t *list = change->chain ? leaks : classes;
        if (json_array_size(list) < excerpt.limit)
            json_array_append_new(list, change_to_json(view, change));
    }
    return json_pack("{sb so so}", "ids_carry_over", view->state->fresh != NULL, "rows", classes, "leaks",
                     leaks);
}

/* Names the dumps, and those of them whose figures may mislead. */
static void note_dumps(View *view, const Diff *diff)
{
    const State *state = view->state;
    g_autoptr(GString) titles = g_string_new(NULL);
    for (size_t i = 0; i < state->earlier->len; i++)
        g_string_append_printf(titles, "%s → ", ((const State *)state->earlier->pdata[i])->title);
    view_note(view, "%s%s", titles->str, state->title);
    for (size_t i = 0; i <= state->earlier->len; i++) {
        const State *each = i < state->earlier->len ? state->earlier->pdata[i] : state;
        if (!dump_is_complete(each))
            view_note(view, "%s is incomplete, so it may have held more than is counted.", each->title);
        else if (state_verdict(each) == VERDICT_UNKNOWN && diff->leaks->len)
            view_note(view, "%s cannot show its leaks: %s.", each->title, state_why_unknown(each));
    }
}

View *diff_view(const State *state, const Request *request, Task *task, GError **error)
{
    if (state->earlier->len == 0) {
        error_set(error, "nothing to compare with: give an earlier dump, as in `diff OLD`");
        return NULL;
    }
    if (!heap_has(state->heap, HAS_OBJECTS))
        return calls_view(state, request, task, error);
    g_autoptr(View) view = view_new(state, request, g_strdup("Diff"), columns);
    const Diff *diff = view->data = diff_new(state, request->narrowing, task, error);
    view->free_data = (GDestroyNotify)diff_free;
    if (!diff)
        return NULL;
    view->rows = rows_new(view, NULL, fill_change, NULL);
    view->rows->count = diff->leaks->len + diff->classes->len;
    view->to_json = to_json;
    view->narrowable = true;
    view->empty = "Nothing changed.";
    note_dumps(view, diff);
    if (!state->fresh) {
        view_note(view, "Ids do not carry over between these dumps, so objects are compared by count alone.");
        view_retitle(view, CELL_COUNT, NULL);
    }
    return g_steal_pointer(&view);
}
