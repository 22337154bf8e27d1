/* Rows that are written out beforehand, and documents as such rows. */
#include "views/common_rows.h"

typedef struct {
    Row row;
    GArray *route;
} TableRow;

static void clear_table_row(void *item)
{
    row_clear(&((TableRow *)item)->row);
    g_clear_pointer(&((TableRow *)item)->route, g_array_unref);
}

static void fill_from_table(const Rows *rows, size_t index, Row *row)
{
    const TableRow *stored = rows_item(rows, TableRow, index);
    Row copy = stored->row;
    copy.wanted = row->wanted;
    copy.command = g_string_assign(row->command, stored->row.command->str);
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        copy.text[cell] = g_string_assign(row->text[cell], stored->row.text[cell]->str);
    copy.opens = stored->route != NULL;
    *row = copy;
}

static Rows *open_from_table(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    return route_rows(rows->view, g_array_ref(rows_item(rows, TableRow, index)->route));
}

Rows *table_new(const View *view)
{
    Rows *table =
        rows_new(view, g_array_new(false, false, sizeof(TableRow)), fill_from_table, open_from_table);
    g_array_set_clear_func(table->items, clear_table_row);
    return table;
}

Row *table_add(Rows *table)
{
    TableRow stored = {row_new(UINT32_MAX), NULL};
    stored.row.object = NO_OBJECT;
    stored.row.step = (Step){.hop.last = NO_REF, .target = NO_OBJECT};
    g_array_append_val(table->items, stored);
    return &rows_item(table, TableRow, table->count++)->row;
}

void table_nest(Rows *table, GArray *route)
{
    rows_item(table, TableRow, table->count - 1)->route = route;
    table->open_first = table->count;
}

View *document_view(const State *state, const Request *request, char *title, char *text, bool markdown)
{
    static const Column columns[] = {{CELL_NAME, "", "line"}, {CELLS}};
    View *view = view_new(state, request, title, columns);
    view->document = text;
    view->markdown = markdown;
    view->rows = table_new(view);
    view->rows->in_order = true;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        Row *row = table_add(view->rows);
        g_string_assign(row->text[CELL_NAME], *line);
        row->tone = **line == '#' ? TONE_HEADING : **line == '>' ? TONE_SUSPECT : TONE_PLAIN;
    }
    return view;
}
