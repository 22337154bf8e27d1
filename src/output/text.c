/* Tables for people: aligned text, and Markdown. */
#include "base/text.h"
#include "base/markup.h"
#include "output/print.h"

/* Columns are as wide as their first lines need. A longer cell pushes the rest of its own line along. */
enum { MEASURED_LINES = 2000, WIDEST = 64 };

static void measure(const Printer *printer, const Listing *listing, size_t *widths)
{
    const View *view = listing->view;
    g_auto(Walk) walk = walk_start(printer, listing, view_cells(view, false));
    g_autoptr(GString) text = g_string_new(NULL);
    size_t lines = 0;
    for (; lines < MEASURED_LINES && walk_step(&walk); lines++) {
        for (size_t i = 0; i < view->columns->len && !walk.left_out; i++) {
            walk_append_cell(&walk, view_column(view, i)->cell, printer->ascii, g_string_truncate(text, 0));
            widths[i] = MAX(widths[i], MIN(text_width(text->str), WIDEST));
        }
    }
    /* A column with nothing in it is left out. */
    for (size_t i = 0; i < view->columns->len; i++) {
        const char *title = view_column(view, i)->title;
        widths[i] =
            title && (widths[i] || lines == MEASURED_LINES) ? MAX(MAX(widths[i], text_width(title)), 1) : 0;
    }
}

/* The walk is NULL for the titles. */
static void append_line(const View *view, const size_t *widths, const Walk *walk, bool ascii, GString *line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t used = 0, start = 0;
    for (size_t i = 0; i < view->columns->len; i++) {
        const Column *column = view_column(view, i);
        if (!widths[i])
            continue;
        if (walk)
            walk_append_cell(walk, column->cell, ascii, g_string_truncate(text, 0));
        else
            g_string_assign(text, column->title);
        size_t width = text_width(text->str);
        bool right = !cell_is_text(column->cell) && column->cell != CELL_SHARE;
        size_t at = MAX(right && width < widths[i] ? start + widths[i] - width : start, used ? used + 2 : 0);
        if (width)
            g_string_append_printf(line, "%*s%s", (int)(at - used), "", text->str);
        used = width ? at + width : used;
        start += widths[i] + 2;
    }
    while (line->len && line->str[line->len - 1] == ' ')
        g_string_truncate(line, line->len - 1);
    g_string_append_c(line, '\n');
}

static void append_safe_line(GString *out, const char *text, bool ascii)
{
    text_append_safe(out, text, ascii);
    g_string_append_c(out, '\n');
}

static bool has_titles(const View *view)
{
    for (size_t i = 0; i < view->columns->len; i++)
        if (view_column(view, i)->title && *view_column(view, i)->title)
            return true;
    return false;
}

void print_text(const Printer *printer, const Listing *listing)
{
    const View *view = listing->view;
    g_autoptr(GString) out = g_string_new(NULL);
    if ((printer->titled || view->request.object != NO_OBJECT) && !view->document)
        append_safe_line(out, view->title, printer->ascii);
    for (size_t i = 0; i < view->notes->len && !view->document; i++)
        append_safe_line(out, view->notes->pdata[i], printer->ascii);
    g_string_append(out, out->len ? "\n" : "");
    size_t widths[CELLS] = {0};
    measure(printer, listing, widths);
    if (view->rows->count == 0)
        append_safe_line(out, view->empty, printer->ascii);
    else if (has_titles(view))
        append_line(view, widths, NULL, printer->ascii, out);
    print_flush(printer, out);
    g_auto(Walk) walk = walk_start(printer, listing, view_cells(view, false));
    while (walk_step(&walk)) {
        append_line(view, widths, &walk, printer->ascii, out);
        print_flush(printer, out);
    }
}

static void append_markdown_line(const View *view, const size_t *widths, const Walk *walk, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < view->columns->len; i++) {
        Cell cell = view_column(view, i)->cell;
        if (!widths[i])
            continue;
        walk_append_cell(walk, cell, false, g_string_truncate(text, 0));
        g_string_append(out, "| ");
        for (size_t indent = cell == CELL_NAME ? strspn(text->str, " ") / 2 : 0; indent > 0; indent--)
            g_string_append(out, "&emsp;");
        markup_append_markdown(out, g_strstrip(text->str));
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void append_markdown_titles(const View *view, const size_t *widths, GString *out)
{
    g_autoptr(GString) rule = g_string_new(NULL);
    for (size_t i = 0; i < view->columns->len; i++) {
        const Column *column = view_column(view, i);
        if (!widths[i])
            continue;
        g_string_append_printf(out, "| %s ", column->title);
        g_string_append(rule, cell_is_text(column->cell) ? "| --- " : "| ---: ");
    }
    g_string_append_printf(out, "|\n%s|\n", rule->str);
}

void print_markdown(const Printer *printer, const Listing *listing)
{
    const View *view = listing->view;
    g_autoptr(GString) out = g_string_new(NULL);
    if (view->document) {
        if (view->markdown)
            g_string_append(out, view->document);
        else
            markup_append_fenced(out, "text", view->document);
        print_flush(printer, out);
        return;
    }
    print_escaped(g_string_append(out, "## "), view->title, markup_append_markdown);
    for (size_t i = 0; i < view->notes->len; i++)
        print_escaped(g_string_append(out, "\n\n"), view->notes->pdata[i], markup_append_markdown);
    g_string_append(out, "\n\n");
    size_t widths[CELLS] = {0};
    measure(printer, listing, widths);
    if (view->rows->count == 0)
        g_string_append_printf(out, "%s\n", view->empty);
    else
        append_markdown_titles(view, widths, out);
    print_flush(printer, out);
    g_auto(Walk) walk = walk_start(printer, listing, view_cells(view, false));
    while (walk_step(&walk)) {
        append_markdown_line(view, widths, &walk, out);
        print_flush(printer, out);
    }
}
