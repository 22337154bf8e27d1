#include "views/view.h"

#include "base/text.h"
#include "views/context.h"
#include "views/label.h"

static void note_cuts(View *view)
{
    const GPtrArray *cuts = view->state->cuts;
    g_autoptr(GString) text = g_string_new(NULL);
    Mass freed = {0};
    for (size_t i = 0; i < cuts->len; i++) {
        label_cut(view, cuts->pdata[i], g_string_append(text, i ? ", " : ""));
        mass_add(&freed, ((const Cut *)cuts->pdata[i])->freed);
    }
    if (cuts->len)
        view_note(view, "With %u cut%s, freeing %s: %s", cuts->len, plural(cuts->len), label_mass(freed).text,
                  text->str);
}

View *view_new(const State *state, const Request *request, char *title, const Column *columns)
{
    View *view = g_new(View, 1);
    *view = (View){.state = state ? state_ref(state) : NULL,
                   .request = *request,
                   .title = title,
                   .columns = g_array_new(false, false, sizeof(Column)),
                   .notes = g_ptr_array_new_with_free_func(g_free),
                   .empty = state && !state->graph->reachable.objects ? "The dump has no reachable objects."
                                                                      : "Nothing to show."};
    if (request->known)
        g_hash_table_ref(request->known);
    for (; columns->cell != CELLS; columns++)
        g_array_append_vals(view->columns, columns, 1);
    if (state && state->heap->facts.native_bytes == 0)
        view_retitle(view, CELL_NATIVE, NULL);
    if (state && request->printing && !request->section)
        view_note_limits(view);
    if (state)
        note_cuts(view);
    return view;
}

void view_free(View *view)
{
    if (!view)
        return;
    rows_free(view->rows);
    if (view->data && view->free_data)
        view->free_data(view->data);
    breakdown_free(view->breakdown);
    g_clear_pointer(&view->request.known, g_hash_table_unref);
    g_clear_pointer(&view->state, state_unref);
    g_array_unref(view->columns);
    g_ptr_array_unref(view->notes);
    g_free(view->document);
    g_free(view->apply);
    g_free(view->title);
    g_free(view);
}

void view_note(View *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(view->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void view_retitle(View *view, Cell cell, const char *title)
{
    for (size_t i = 0; i < view->columns->len; i++)
        if (view_column(view, i)->cell == cell)
            g_array_index(view->columns, Column, i).title = title;
}

char *column_word(const Column *column)
{
    return column->title && *column->title ? g_strdelimit(g_ascii_strdown(column->title, -1), " ", '-')
                                           : NULL;
}

uint32_t view_cells(const View *view, bool data)
{
    uint32_t cells = 0;
    for (size_t i = 0; i < view->columns->len; i++)
        if (data ? view_column(view, i)->key : view_column(view, i)->title)
            cells |= UINT32_C(1) << view_column(view, i)->cell;
    return cells;
}

bool view_needs_objects(const State *state, GError **error)
{
    return heap_has(state->heap, HAS_OBJECTS) ||
           failure(error, "%s has no objects, only sampled call stacks: try `flame` or `calls`",
                   state->title);
}

bool view_select(View *view, const Bitset *candidates, Bitset **selected, Task *task, GError **error)
{
    const char *filters[] = {view->request.filter, view->request.narrowing};
    *selected = NULL;
    view->narrowable = true;
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (!filters[i])
            continue;
        view->empty = "No object passes the filter.";
        auto_pages Bitset *wider = g_steal_pointer(selected);
        if (!(*selected = state_select(view->state, filters[i], wider ? wider : candidates, task, error)))
            return false;
    }
    return true;
}

static int compare_masses(const void *left, const void *right, void *offset)
{
    return ORDER(mass_weight(G_STRUCT_MEMBER(Mass, right, GPOINTER_TO_SIZE(offset))),
                 mass_weight(G_STRUCT_MEMBER(Mass, left, GPOINTER_TO_SIZE(offset))));
}

void sort_by_mass_at(GArray *items, size_t offset)
{
    g_array_sort_with_data(items, compare_masses, GSIZE_TO_POINTER(offset));
}

json_t *json_of_text(const char *text)
{
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    return json_string_nocheck(mended ? mended : text);
}
