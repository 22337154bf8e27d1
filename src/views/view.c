#include "views/view.h"

#include "base/text.h"
#include "views/context.h"
#include "views/label.h"

enum { BAR_CELLS = 8 };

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

Rows *rows_new(const View *view, GArray *items, RowFiller *fill, RowOpener *open)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){.view = view, .count = items ? items->len : 0, .fill = fill, .open = open, .items = items};
    return rows;
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    if (rows->free_context)
        rows->free_context((void *)rows->context);
    g_clear_pointer(&rows->items, g_array_unref);
    g_free(rows);
}

Row row_new(uint32_t wanted)
{
    Row row = {.wanted = wanted, .command = g_string_new(NULL)};
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        row.text[cell] = g_string_new(NULL);
    return row;
}

void row_clear(Row *row)
{
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        g_string_free(row->text[cell], true);
    g_string_free(row->command, true);
}

void row_load(Row *row, const Rows *rows, size_t index)
{
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        g_string_truncate(row->text[cell], 0);
    g_string_truncate(row->command, 0);
    row->present = 0;
    row->tone = TONE_PLAIN;
    row->opens = false;
    row->object = NO_OBJECT;
    row->step = (Step){.hop.last = NO_REF, .target = NO_OBJECT};
    row->reach = THIS_ONE;
    row->cluster = NULL;
    rows->fill(rows, index, row);
}

void row_set_mass(Row *row, const View *view, Mass mass)
{
    uint64_t whole = view->state ? mass_weight(view->state->graph->reachable) : 0;
    row_set(row, CELL_RETAINED, mass.bytes);
    row_set(row, CELL_NATIVE, mass.native);
    if (whole)
        row_set(row, CELL_SHARE,
                (uint64_t)(10000.0 * (double)MIN(mass_weight(mass), whole) / (double)whole + 0.5));
}

static void append_share(int64_t share, bool ascii, GString *out)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    int64_t tenths = (CLAMP(share, 0, 10000) + 5) / 10, filled = (tenths * BAR_CELLS * 8 + 500) / 1000;
    g_string_append_printf(out, "%3d.%d%% ", (int)(tenths / 10), (int)(tenths % 10));
    for (int64_t cell = 0; cell < BAR_CELLS; cell++) {
        int64_t part = CLAMP(filled - cell * 8, 0, 8);
        g_string_append(out, !ascii ? eighths[part] : part >= 4 ? "#" : " ");
    }
}

void row_append_cell(const Row *row, Cell cell, bool ascii, GString *out)
{
    if (!row_has(row, cell))
        return;
    if (cell_is_text(cell)) {
        text_append_safe(out, row->text[cell]->str, ascii);
        return;
    }
    int64_t number = row->number[cell];
    bool change = cell == CELL_COUNT_CHANGE || cell == CELL_BYTES_CHANGE;
    uint64_t size = change && number < 0 ? -(uint64_t)number : (uint64_t)number;
    g_string_append(out, !change || number == 0 ? "" : number < 0 ? "-" : "+");
    if (cell == CELL_SHARE)
        append_share(number, ascii, out);
    else if (cell == CELL_NATIVE && number == 0)
        g_string_append_c(out, '-');
    else
        g_string_append(out, cell >= CELL_RETAINED ? figure_size(size).text : figure_count(size).text);
}

json_t *json_of_text(const char *text)
{
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    return json_string_nocheck(mended ? mended : text);
}
