#include "output/print.h"

#include "base/text.h"

#include <langinfo.h>
#include <unistd.h>

bool stream_needs_ascii(FILE *stream)
{
    return isatty(fileno(stream)) && !g_str_equal(nl_langinfo(CODESET), "UTF-8");
}

void print_listing(const Printer *printer, const Listing *listing)
{
    static void (*const formats[])(const Printer *, const Listing *) = {
        print_text, print_json, print_csv, print_markdown, print_html, print_folded};
    formats[printer->format](printer, listing);
}

Walk walk_start(const Printer *printer, const Listing *listing, uint32_t wanted)
{
    return (Walk){.printer = printer, .next = listing_first(listing), .row = row_new(wanted)};
}

bool walk_step(Walk *walk)
{
    Position at = walk->position = walk->next;
    if (!at.branch || ferror(walk->printer->file) || task_cancelled(walk->printer->task))
        return false;
    size_t limit = at.branch->rows->in_order ? SIZE_MAX
                   : at.branch->depth        ? walk->printer->inner_limit
                                             : walk->printer->limit;
    walk->left_out = at.index >= limit ? at.branch->rows->count - at.index : 0;
    if (!walk->left_out)
        position_load(at, &walk->row);
    walk->next = walk->left_out ? position_after_branch(at) : position_next(at);
    return true;
}

void walk_clear(Walk *walk)
{
    row_clear(&walk->row);
}

void walk_append_cell(const Walk *walk, Cell cell, bool ascii, GString *out)
{
    if (walk->left_out && cell == CELL_NAME)
        g_string_append_printf(out, "%*s(%s more row%s%s)", (int)MIN(walk->position.branch->depth, 24) * 2,
                               "", figure_count(walk->left_out).text, plural(walk->left_out),
                               walk->position.branch->depth ? "" : "; --limit 0 shows all");
    else if (cell == CELL_NAME)
        position_append_name(walk->position, &walk->row, false, ascii, out);
    else if (!walk->left_out)
        row_append_cell(&walk->row, cell, ascii, out);
}

void print_flush(const Printer *printer, GString *buffer)
{
    fwrite(buffer->str, 1, buffer->len, printer->file);
    g_string_truncate(buffer, 0);
}

void print_escaped(GString *out, const char *text, void (*escape)(GString *, const char *))
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text, false);
    escape(out, safe->str);
}
