/* A listing as a section of an HTML report: its notes, its chart if it has one, and its table. */
#include "base/markup.h"
#include "base/text.h"
#include "output/print.h"
#include "views/views.h"

enum { CHART_DEPTH = 24, THINNEST_ONE_IN = 2000 };

static void append_element(GString *out, const char *tag, const char *text)
{
    g_string_append_printf(out, "<%s>", tag);
    print_escaped(out, text, markup_append_html);
    g_string_append_printf(out, "</%s>\n", tag);
}

static void append_row(const View *view, const Walk *walk, GString *out)
{
    static const char *const tones[] = {"plain", "leak", "suspect", "faint", "heading"};
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(out, "<tr class=\"%s\" data-depth=\"%u\">",
                           tones[walk->left_out ? TONE_FAINT : walk->row.tone], walk->position.branch->depth);
    for (size_t i = 0; i < view->columns->len; i++) {
        Cell cell = view_column(view, i)->cell;
        if (!view_column(view, i)->title)
            continue;
        walk_append_cell(walk, cell, false, g_string_truncate(text, 0));
        size_t indent = cell == CELL_NAME ? strspn(text->str, " ") : 0;
        if (cell == CELL_NAME)
            g_string_append_printf(out, "<td class=\"name\" style=\"--indent:%zu\">", indent);
        else
            g_string_append(out, cell == CELL_DETAIL  ? "<td class=\"detail\">"
                                 : cell_is_text(cell) ? "<td>"
                                                      : "<td class=\"number\">");
        markup_append_html(out, text->str + indent);
        g_string_append(out, "</td>");
    }
    g_string_append(out, "</tr>\n");
}

typedef struct {
    uint32_t share;
    uint64_t start; /* the weight to the left of it */
} Box;

static const char *style_of(const State *state, Object example)
{
    static const char *const origins[] = {"app", "framework", "vm"};
    if (example < state->heap->count && bitset_has(state->paths->leaked, example))
        return "leak";
    return origins[MIN(heap_class_of(state->heap, example)->origin, ORIGIN_VM)];
}

/* A box knows its place in the whole, from 0 to 1; the script lays it out. */
static void append_box(const View *view, Box box, double whole, GString *out)
{
    const Share *share = breakdown_share(view->breakdown, box.share);
    uint64_t weight = flame_weight(view, box.share);
    g_autoptr(GString) name = g_string_new(NULL);
    flame_append_name(view, box.share, name);
    (view->request.by_count ? text_append_count : text_append_size)(g_string_append(name, " · "), weight);
    g_string_append_printf(out, "<div class=\"%s\" data-depth=\"%u\" data-start=\"",
                           style_of(view->state, share->example), share->depth);
    text_append_real(out, (double)box.start / whole);
    text_append_real(g_string_append(out, "\" data-width=\""), (double)weight / whole);
    print_escaped(g_string_append(out, "\">"), name->str, markup_append_html);
    g_string_append(out, "</div>\n");
}

static void append_chart(const View *view, GString *out)
{
    double whole = (double)MAX(flame_weight(view, 0), 1);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(Box));
    g_array_append_vals(waiting, &(Box){0, 0}, 1);
    g_string_append_printf(out,
                           "<p class=\"faint\">Widths are by %s. Click a box to zoom in, and one above it to "
                           "zoom out.</p>\n<div class=\"chart\">\n",
                           view->request.by_count                  ? "count"
                           : view->state->heap->facts.native_bytes ? "size, native memory included"
                                                                   : "size");
    for (size_t next = 0; next < waiting->len; next++) {
        Box box = g_array_index(waiting, Box, next), child = box;
        const Share *share = breakdown_share(view->breakdown, box.share);
        append_box(view, box, whole, out);
        for (uint32_t i = 0; i < share->child_count && share->depth < CHART_DEPTH; i++) {
            child.share = breakdown_child(view->breakdown, box.share, i);
            if ((double)flame_weight(view, child.share) * THINNEST_ONE_IN >= whole)
                g_array_append_val(waiting, child);
            child.start += flame_weight(view, child.share);
        }
    }
    g_string_append(out, "</div>\n");
}

void print_html(const Printer *printer, const Listing *listing)
{
    const View *view = listing->view;
    g_autoptr(GString) out = g_string_new("<section>\n");
    append_element(out, "h2", view->title);
    for (size_t i = 0; i < view->notes->len; i++)
        append_element(out, "p", view->notes->pdata[i]);
    if (view->rows->count == 0)
        append_element(out, "p", view->empty);
    else if (view->breakdown)
        append_chart(view, out);
    g_string_append(out, "<div class=\"wide\"><table>\n<tr>");
    for (size_t i = 0; i < view->columns->len && view->rows->count; i++)
        if (view_column(view, i)->title)
            g_string_append_printf(out, "<th%s>%s</th>",
                                   cell_is_text(view_column(view, i)->cell) ? "" : " class=\"number\"",
                                   view_column(view, i)->title);
    g_string_append(out, "</tr>\n");
    g_auto(Walk) walk = walk_start(printer, listing, view_cells(view, false));
    for (; walk_step(&walk); print_flush(printer, out))
        append_row(view, &walk, out);
    print_flush(printer, g_string_append(out, "</table></div>\n</section>\n"));
}
