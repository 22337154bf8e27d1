/* Sampled call stacks, or their change since an earlier dump. */
#include "views/breakdown_rows.h"
#include "views/views.h"

static const Column columns[] = {{CELL_RETAINED, "Total", "bytes"},       {CELL_SHARE, "Share", NULL, 2},
                                 {CELL_SHALLOW, "Self", "self_bytes", 1}, {CELL_COUNT, "Samples", "count"},
                                 {CELL_NAME, "Function", "name"},         {CELLS}};

static const Column change_columns[] = {{CELL_BYTES_CHANGE, "Change", "bytes"},
                                        {CELL_COUNT_CHANGE, "Samples", "count"},
                                        {CELL_NAME, "Function", "name"},
                                        {CELLS}};

View *call_stacks_view(const State *state, const Request *request, bool icicle, const Task *task)
{
    const State *baseline = state->earlier->len ? state->earlier->pdata[0] : NULL;
    char *title =
        g_strdup_printf("%s%s, by %s", icicle ? "Flame" : "Calls", request->bottom_up ? ", bottom up" : "",
                        request->by_count ? "count" : "bytes");
    g_autoptr(View) view = view_new(state, request, title, baseline ? change_columns : columns);
    view->icicle = icicle;
    view->empty = baseline ? "Nothing changed." : "The dump has no samples.";
    view_note(view, "Sampled bytes: %s.", heap_name(state->heap, state->heap->facts.calls_are));
    if (baseline)
        view_note(view, "%s since %s.", icicle ? "Growth" : "Change", baseline->title);
    CallOrder order = {request->bottom_up, request->by_count, .only_growth = icicle};
    return view_show_breakdown(
        &view, breakdown_of_calls(state->heap, baseline ? baseline->heap : NULL, order), task);
}

View *calls_view(const State *state, const Request *request, Task *task, GError **error)
{
    if (heap_has(state->heap, HAS_CALLS))
        return call_stacks_view(state, request, false, task);
    error_set(error, "%s has no call stacks", state->title);
    return NULL;
}
