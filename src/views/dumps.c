/* The dumps that an operand holds. */
#include "views/common_rows.h"
#include "views/views.h"

static void add_dump(View *view, const char *number, const char *title, bool current)
{
    Row *row = table_add(view->rows);
    g_string_assign(row->text[CELL_KIND], number);
    g_string_assign(row->text[CELL_NAME], title);
    g_string_assign(row->text[CELL_NOTE], current && !view->request.printing ? "open" : "");
    g_string_printf(row->command, "open %s", number);
}

View *dumps_view(const State *state, const GPtrArray *inputs, const Request *request)
{
    static const Column columns[] = {
        {CELL_KIND, "Dump", "dump"}, {CELL_NAME, "Title", "title"}, {CELL_NOTE, "", NULL}, {CELLS}};
    View *view = view_new(request->printing ? NULL : state, request, g_strdup("Dumps"), columns);
    view->rows = table_new(view);
    view->rows->in_order = true;
    for (unsigned input = 0; input < inputs->len; input++) {
        bool current = state && state->input == input;
        size_t within = current ? state->heap->dump_count : 0;
        for (unsigned dump = 0; dump < MAX(within, 1); dump++) {
            g_autofree char *number = within < 2 || inputs->len == 1
                                          ? g_strdup_printf("%u", input + dump + 1)
                                          : g_strdup_printf("%u.%u", input + 1, dump + 1);
            add_dump(view, number,
                     within > 1 ? heap_name(state->heap, state->heap->dumps[dump])
                                : ((const Input *)inputs->pdata[input])->title,
                     current && state->dump == dump);
        }
    }
    return view;
}
