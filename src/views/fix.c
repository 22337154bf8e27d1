/* What cuts do: the ones that `fix` proposes, and the one that the user has just made. */
#include "analysis/fix.h"
#include "base/text.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

static const Column columns[] = {
    {CELL_RETAINED, "Frees", "freed_bytes"}, {CELL_NATIVE, "Native", "freed_native_bytes", 1},
    {CELL_COUNT, "References", "count"},     {CELL_NAME, "Cut", "name"},
    {CELL_DETAIL, "Command", "command", 2},  {CELLS}};

json_t *json_of_cut(const View *view, const Cut *cut)
{
    const State *state = view->state;
    g_autoptr(GString) label = g_string_new(NULL);
    label_cut(view, cut, label);
    bool root = cut->holder == state->heap->count;
    return json_pack(
        "{so so so so sI so sI}", "holder",
        json_of_text(root ? "root"
                          : names_symbol(&state->names, heap_class_id(state->heap, cut->holder)).name),
        "holder_id", json_of_id(view, cut->all ? NO_OBJECT : cut->holder), "via",
        json_of_text(cut->via + (cut->via[0] == '.')), "description", json_of_text(label->str), "count",
        (json_int_t)cut->count, "command", json_of_text(cut->command), "freed_bytes",
        (json_int_t)cut->freed.bytes);
}

static json_t *to_json(const View *view, size_t limit)
{
    (void)limit;
    const Fix *fix = view->data;
    json_t *cuts = json_array();
    for (size_t i = 0; i < fix->cuts->len; i++)
        json_array_append_new(cuts, json_of_cut(view, fix->cuts->pdata[i]));
    return json_pack("{sI sI sI sI so}", "freed_bytes", (json_int_t)fix->freed.bytes, "freed_native_bytes",
                     (json_int_t)fix->freed.native, "freed_objects", (json_int_t)fix->freed.objects,
                     "still_held", (json_int_t)fix->stuck, "cuts", cuts);
}

static View *view_of_fix(const State *state, const Request *request, const char *title, Fix *fix)
{
    View *view = view_new(state, request, g_strdup(title), columns);
    view->data = fix;
    view->free_data = (GDestroyNotify)fix_free;
    view->to_json = to_json;
    view->nested = true;
    view->rows = table_new(view);
    view->rows->in_order = true;
    for (size_t i = 0; i < fix->cuts->len; i++) {
        const Cut *cut = fix->cuts->pdata[i];
        Row *row = table_add(view->rows);
        label_cut(view, cut, row->text[CELL_NAME]);
        g_string_assign(row->text[CELL_DETAIL], cut->command);
        row_set_mass(row, view, cut->freed);
        row_set(row, CELL_COUNT, cut->count);
        row->object = cut->target;
    }
    return view;
}

static void show_holder(View *view, const Paths *paths, Object object)
{
    Row *row = table_add(view->rows);
    GArray *route = route_to(paths, object, false);
    label_object_with_id(view, object, row->text[CELL_NAME]);
    label_holder(view, paths, route, g_string_append(row->text[CELL_NAME], " is still held by "));
    row->object = object;
    row->tone = TONE_HEADING;
    table_nest(view->rows, route);
}

static void describe_fix(View *view, const Fix *fix)
{
    const State *state = view->state;
    g_autoptr(GString) commands = g_string_new(NULL);
    g_autoptr(WhatIf) what_if = fix->stuck ? what_if_copy(state->paths) : NULL;
    for (size_t i = 0; i < fix->cuts->len; i++) {
        g_string_append(g_string_append(commands, i ? "; " : ""),
                        ((const Cut *)fix->cuts->pdata[i])->command);
        if (what_if)
            cut_apply(fix->cuts->pdata[i], what_if);
    }
    view->apply = g_string_free(g_steal_pointer(&commands), false);
    view->empty = "Nothing to free: no such object is reachable.";
    if (fix->cuts->len)
        view_note(view, "%u cut%s %s of the %s, and in all %s object%s: %s.", fix->cuts->len,
                  fix->cuts->len == 1 ? ", the fewest there can be, frees" : "s, none of them needless, free",
                  fix->stuck ? figure_count(fix->targets - fix->stuck).text : "all",
                  figure_count(fix->targets).text, figure_count(fix->freed.objects).text,
                  plural(fix->freed.objects), label_mass(fix->freed).text);
    if (fix->stuck) {
        view_note(view,
                  "%s cannot be freed by clearing a field, an entry or a handle without freeing something "
                  "that is rightly alive.",
                  figure_count(fix->stuck).text);
        show_holder(view, &what_if->paths, fix->stuck_example);
    }
}

View *fix_view(const State *state, const Request *request, Task *task, GError **error)
{
    if (!view_needs_objects(state, error))
        return NULL;
    auto_pages Bitset *targets =
        request->object == NO_OBJECT
            ? state_select(state, request->filter ? request->filter : "leaked", NULL, task, error)
            : bitset_new(state->heap->count + 1);
    if (request->object != NO_OBJECT)
        bitset_add(targets, request->object);
    Fix *fix = targets ? fix_find(state->findings, &state->names, targets, task, error) : NULL;
    View *view = fix ? view_of_fix(state, request, "Fix", fix) : NULL;
    if (view)
        describe_fix(view, fix);
    return view;
}

View *cut_view(const State *state, const Request *request, const GPtrArray *cuts, Task *task, GError **error)
{
    (void)task, (void)error;
    g_autoptr(WhatIf) what_if = what_if_copy(&state->uncut->paths);
    for (size_t i = 0; i + 1 < cuts->len; i++)
        cut_apply(cuts->pdata[i], what_if);
    Cut *cut = cuts->pdata[cuts->len - 1];
    Checkpoint before = what_if_checkpoint(what_if);
    Fix *fix = g_new(Fix, 1);
    *fix = (Fix){.cuts = cuts_new(), .freed = cut->freed = cut_apply(cut, what_if)};
    g_ptr_array_add(fix->cuts, cut_ref(cut));
    for (size_t i = cut->refs->len; i-- > 0;)
        if (what_if->cost[heap_target(state->heap, g_array_index(cut->refs, RefId, i))] != UNREACHABLE)
            fix->stuck++, fix->stuck_example = heap_target(state->heap, g_array_index(cut->refs, RefId, i));
    /* Cutting the way to a closure or a container frees that, and may still leave the leak that the user is
     * after. */
    for (size_t i = before.touched; !fix->stuck && i < what_if->touched->len; i++) {
        Object object = g_array_index(what_if->touched, Touched, i).object;
        if (what_if->cost[object] != UNREACHABLE && bitset_has(state->uncut->paths.leaked, object))
            fix->stuck++, fix->stuck_example = object;
    }
    View *view = view_of_fix(state, request, "Cut", fix);
    g_ptr_array_set_size(view->notes, 0);
    g_autoptr(GString) held = g_string_new(NULL);
    if (fix->stuck) {
        show_holder(view, &what_if->paths, fix->stuck_example);
        g_auto(Row) row = row_new(UINT32_MAX);
        row_load(&row, view->rows, view->rows->count - 1);
        g_string_printf(held, " %s.", row.text[CELL_NAME]->str);
    }
    if (fix->freed.objects)
        view_note(view, "Frees %s in %s object%s.%s", label_mass(fix->freed).text,
                  figure_count(fix->freed.objects).text, plural(fix->freed.objects), held->str);
    else
        view_note(view, "Frees nothing.%s", held->str);
    return view;
}
