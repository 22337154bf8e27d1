/* Rows, and their cells as people read them. */
#include "base/text.h"
#include "views/label.h"

enum { BAR_CELLS = 8 };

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
