#include "views/context.h"

#include "views/label.h"

bool dump_is_complete(const State *state)
{
    return !state->heap->facts.incomplete && !state_input(state)->cut_short;
}

GPtrArray *dump_limits(const State *state, bool only_urgent)
{
    const Heap *heap = state->heap;
    GPtrArray *limits = g_ptr_array_new();
    if (state_input(state)->cut_short)
        g_ptr_array_add(limits, "The compressed file was cut short.");
    for (size_t i = 0; i < heap->note_count; i++)
        if (!heap->notes[i].label && (!only_urgent || heap->notes[i].urgent))
            g_ptr_array_add(limits, (void *)heap_name(heap, heap->notes[i].text));
    if (state_input(state)->note)
        g_ptr_array_add(limits, state_input(state)->note);
    return limits;
}

const char *dump_list_note(const State *state)
{
    return findings_text(state->uncut, state->uncut->overview.list_note);
}

void label_largest_other(const View *view, GString *out)
{
    const State *state = view->state;
    Object object = state->findings->overview.largest_other;
    g_autoptr(GArray) route = route_to(state->paths, object, false);
    if (route->len == 0)
        return;
    label_object_with_id(view, object, out);
    g_string_append_printf(out, ", %s", label_mass(graph_mass(state->graph, object)).text);
    if (route->len > 1)
        label_holder(view, state->paths, route, g_string_append(out, ", in "));
}

void view_note_limits(View *view)
{
    g_autoptr(GPtrArray) limits = dump_limits(view->state, true);
    if (limits->len == 0 && !dump_is_complete(view->state))
        view_note(view, "The dump is incomplete: `summary` says what is missing.");
    for (size_t i = 0; i < limits->len; i++)
        view_note(view, "%s", (const char *)limits->pdata[i]);
}

void view_note_context(View *view, bool largest_holder)
{
    const State *state = view->state;
    const Heap *heap = state->heap;
    const char *advice =
        heap_has(heap, HAS_FIELD_NAMES | HAS_VALUES) ? "" : heap_name(heap, heap->facts.advice);
    const char *list_note = dump_list_note(state);
    if (state_verdict(state) == VERDICT_UNKNOWN)
        view_note(view, "Cannot tell whether anything leaks: %s.", state_why_unknown(state));
    if (state_verdict(state) == VERDICT_UNKNOWN && *advice)
        view_note(view, "%s", advice);
    if (!view->request.printing)
        view_note_limits(view);
    if (*list_note)
        view_note(view, "%s", list_note);
    if (heap->facts.exhausted)
        view_note(view, "Out of memory in: %s.", heap_name(heap, heap->facts.exhausted));
    g_autoptr(GString) largest = g_string_new(NULL);
    if (largest_holder)
        label_largest_other(view, largest);
    if (largest->len)
        view_note(view, "Largest %sholder: %s", state->findings->member_count ? "other " : "", largest->str);
}
