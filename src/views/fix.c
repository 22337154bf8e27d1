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
    g_autoptr(GString) label = g_string_new(NULL);
    label_cut(view, cut, label);
    g_autoptr(GString) holder = g_string_new(NULL);
    label_cut_holder(view, cut, holder);
    return json_pack("{so so so so sI so sI}", "holder", json_of_text(holder->str), "holder_id",
                     json_of_id(view, cut->all ? NO_OBJECT : cut->holder), "via",
                     json_of_text(cut->via + (cut->via[0] == '.')), "description", json_of_text(label->str),
                     "count", (json_int_t)cut->count, "command", json_of_text(cut->command), "freed_bytes",
                     (json_int_t)cut->freed.bytes);
}

static json_t *to_json(const View *view, Excerpt excerpt)
{
    (void)excerpt;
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
    view->nested = view->sizeless_hops = true;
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

/* Adds the rows of its path, and a sentence to a note. */
static void show_holder(View *view, const Paths *paths, Object object, GString *sentence)
{
    Row *row = table_add(view->rows);
    GArray *route = route_to(paths, object, false);
    g_string_assign(row->text[CELL_NAME], "Still held by this path:");
    row->object = object;
    row->tone = TONE_HEADING;
    table_nest(view->rows, route);
    label_object_with_id(view, object, g_string_append_c(sentence, ' '));
    label_holder(view, paths, route, g_string_append(sentence, " is still held by "));
    g_string_append_c(sentence, '.');
}

static void note_outcome(View *view, const Fix *fix)
{
    Figure freed = fix->stuck ? figure_count(fix->targets - fix->stuck) : (Figure){"all"};
    g_autofree char *which =
        fix->targets == 1 ? g_strdup("it")
                          : g_strdup_printf("%s of the %s", freed.text, figure_count(fix->targets).text);
    view_note(view, "%s cut%s %s. With what goes too, that is %s in %s object%s.",
              figure_count(fix->cuts->len).text,
              fix->cuts->len == 1 ? ", the fewest there can be, frees" : "s, none of them needless, free",
              which, label_mass(fix->freed).text, figure_count(fix->freed.objects).text,
              plural(fix->freed.objects));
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
    view->empty = view->request.filter || view->request.object != NO_OBJECT
                      ? "Nothing to free: no such object is reachable."
                      : "No leaks to free.";
    if (fix->cuts->len)
        note_outcome(view, fix);
    if (fix->stuck) {
        g_autoptr(GString) held = g_string_new(NULL);
        show_holder(view, &what_if->paths, fix->stuck_example, held);
        view_note(view,
                  "%s cannot be freed by clearing a field, an entry or a handle without freeing something "
                  "that is rightly alive.%s",
                  figure_count(fix->stuck).text, held->str);
    }
}

/* A class's name also selects the class itself and its live instances. Beside its leaks, those are not meant.
 */
static void spare_the_living(const State *state, Bitset *targets)
{
    bool leaking = false;
    BITSET_FOREACH(target, targets, state->heap->count)
        leaking |= bitset_has(state->paths->leaked, target);
    if (!leaking)
        return;
    BITSET_FOREACH(target, targets, state->heap->count)
        if (!bitset_has(state->paths->leaked, target) &&
            (heap_role(state->heap, target) == ROLE_PROTOTYPE ||
             blame_rightly_alive(state->paths, state->findings->tested, target)))
            bitset_remove(targets, target);
}

/* The request's object, or what its filter selects, or the leaks. */
static Bitset *select_targets(const State *state, const Request *request, Task *task, GError **error)
{
    if (request->object != NO_OBJECT) {
        Bitset *target = bitset_new(state->heap->count + 1);
        bitset_add(target, request->object);
        return target;
    }
    if (!request->filter && state_verdict(state) == VERDICT_UNKNOWN) {
        error_set(error, "cannot tell what leaks, since %s: name the objects to free",
                  state_why_unknown(state));
        return NULL;
    }
    Bitset *targets = state_select(state, request->filter ? request->filter : "leaked", NULL, task, error);
    if (targets)
        spare_the_living(state, targets);
    return targets;
}

View *fix_view(const State *state, const Request *request, Task *task, GError **error)
{
    if (!view_needs_objects(state, error))
        return NULL;
    auto_pages Bitset *targets = select_targets(state, request, task, error);
    Fix *fix = targets ? fix_find(state->findings, &state->names, targets, task, error) : NULL;
    if (!fix)
        return NULL;
    View *view = view_of_fix(state, request, "Fix", fix);
    describe_fix(view, fix);
    return view;
}

static void count_if_alive(const WhatIf *what_if, Object object, Fix *fix)
{
    if (what_if->cost[object] != UNREACHABLE && fix->stuck++ == 0)
        fix->stuck_example = object;
}

/* A leak whose best path lies elsewhere is not touched by a cut, even if something that held it is freed. */
static Object leak_held_by_the_freed(const WhatIf *what_if, Checkpoint before)
{
    const Adjacency *refs = &what_if->paths.graph->refs;
    for (size_t i = before.touched; i < what_if->touched->len; i++) {
        Object holder = g_array_index(what_if->touched, Touched, i).object;
        Span span = what_if->cost[holder] == UNREACHABLE ? adjacency_span(refs, holder) : (Span){0};
        for (RefId at = span.begin; at < span.end; at++) {
            Object held = adjacency_object(refs, refs->items[at]);
            if (ref_keeps_alive(refs->items[at]) && bitset_has(what_if->paths.leaked, held))
                return held;
        }
    }
    return NO_OBJECT;
}

/* Whoever cuts the way to a closure or a container is after the leaks beneath it; failing those, the targets.
 */
static void find_survivors(const WhatIf *what_if, Checkpoint before, const Cut *cut, Fix *fix)
{
    bool touched_leak = false;
    for (size_t i = before.touched; i < what_if->touched->len; i++) {
        Object object = g_array_index(what_if->touched, Touched, i).object;
        if (bitset_has(what_if->paths.leaked, object)) {
            touched_leak = true;
            count_if_alive(what_if, object, fix);
        }
    }
    Object beyond = touched_leak ? NO_OBJECT : leak_held_by_the_freed(what_if, before);
    if (beyond != NO_OBJECT)
        count_if_alive(what_if, beyond, fix);
    if (fix->stuck)
        return;
    for (size_t i = 0; i < cut->refs->len; i++)
        count_if_alive(what_if, heap_target(what_if->paths.graph->heap, g_array_index(cut->refs, RefId, i)),
                       fix);
}

View *cut_view(const State *state, const Request *request, const GPtrArray *cuts)
{
    g_autoptr(WhatIf) what_if = what_if_copy(&state->uncut->paths);
    for (size_t i = 0; i + 1 < cuts->len; i++)
        cut_apply(cuts->pdata[i], what_if);
    Cut *cut = cuts->pdata[cuts->len - 1];
    Checkpoint before = what_if_checkpoint(what_if);
    cut->freed = cut_apply(cut, what_if);
    Fix *fix = g_new(Fix, 1);
    *fix = (Fix){.cuts = cuts_new(), .freed = cut->freed};
    g_ptr_array_add(fix->cuts, cut_ref(cut));
    find_survivors(what_if, before, cut, fix);
    View *view = view_of_fix(state, request, "Cut", fix);
    g_ptr_array_set_size(view->notes, 0);
    g_autoptr(GString) held = g_string_new(NULL);
    if (fix->stuck)
        show_holder(view, &what_if->paths, fix->stuck_example, held);
    if (fix->freed.objects)
        view_note(view, "Frees %s in %s object%s.%s", label_mass(fix->freed).text,
                  figure_count(fix->freed.objects).text, plural(fix->freed.objects), held->str);
    else
        view_note(view, "Frees nothing.%s", held->str);
    return view;
}
