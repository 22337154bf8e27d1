/* Formats for programs: JSON, CSV and folded stacks. Rows are written as they are made, however many there
 * are. */
#include "analysis/report_file.h"
#include "base/markup.h"
#include "base/text.h"
#include "output/print.h"
#include "views/context.h"
#include "views/views.h"

#include <inttypes.h>

static bool is_tree(const Listing *listing)
{
    return listing->view->nested || g_hash_table_size(listing->top->opened) > 0;
}

static int append_to_string(const char *data, size_t size, void *string)
{
    g_string_append_len(string, data, (gssize)size);
    return 0;
}

/* Takes the value over. JSON lets DEL and the C1 controls stand bare, but a terminal would obey them. */
static void append_json(GString *out, json_t *json)
{
    size_t at = out->len;
    json_dump_callback(json, append_to_string, out, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(json);
    for (; at < out->len; at++) {
        uint8_t byte = (uint8_t)out->str[at], next = (uint8_t)out->str[at + 1];
        if (byte == 0x7f || (byte == 0xc2 && next < 0xa0)) {
            char escape[8];
            snprintf(escape, sizeof escape, "\\u%04x", byte == 0x7f ? byte : next);
            g_string_insert(g_string_erase(out, (gssize)at, byte == 0x7f ? 1 : 2), (gssize)at, escape);
        }
    }
}

/* Most cells need no escape, and there may be millions. */
static void append_json_text(GString *out, const GString *text)
{
    const char *at = text->str;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    if (*at)
        append_json(out, json_of_text(text->str));
    else
        g_string_append_c(g_string_append_len(g_string_append_c(out, '"'), text->str, at - text->str), '"');
}

static void append_integer(GString *out, int64_t number)
{
    char digits[24];
    g_string_append_len(out, digits, snprintf(digits, sizeof digits, "%" PRId64, number));
}

static void append_json_row(const Listing *listing, const Walk *walk, GString *out)
{
    const View *view = listing->view;
    const char *before = "{\"";
    for (size_t i = 0; i < view->columns->len; i++) {
        const Column *column = view_column(view, i);
        if (!column->key)
            continue;
        g_string_append(out, before);
        g_string_append(out, column->key);
        g_string_append(out, "\":");
        before = ",\"";
        if (!row_has(&walk->row, column->cell))
            g_string_append(out, "null");
        else if (cell_is_text(column->cell))
            append_json_text(out, walk->row.text[column->cell]);
        else
            append_integer(out, walk->row.number[column->cell]);
    }
    if (is_tree(listing))
        g_string_append_printf(out, ",\"depth\":%u", walk->position.branch->depth);
    g_string_append_c(out, '}');
}

void print_json(const Printer *printer, const Listing *listing)
{
    const View *view = listing->view;
    json_t *document = json_pack("{si}", "schema", JSON_SCHEMA);
    if (view->to_json || view->document)
        json_object_update_new(
            document, view->to_json ? view->to_json(view, (Excerpt){printer->limit, listing->top->order})
                                    : json_pack("{so}", "text", json_of_text(view->document)));
    if (view->state && !dump_is_complete(view->state))
        json_object_set_new(document, "complete", json_false());
    if (view->state && view->state->cuts->len) {
        json_t *cuts = json_array();
        for (size_t i = 0; i < view->state->cuts->len; i++)
            json_array_append_new(cuts, json_of_cut(view, view->state->cuts->pdata[i]));
        json_object_set_new(document, "cuts_in_force", cuts);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    append_json(out, document);
    if (!view->to_json && !view->document) {
        g_string_append(g_string_truncate(out, out->len - 1), ",\"rows\":[");
        g_auto(Walk) walk = walk_start(printer, listing, view_cells(view, true));
        for (const char *before = ""; walk_step(&walk); print_flush(printer, out)) {
            if (!walk.left_out)
                append_json_row(listing, &walk, g_string_append(out, before));
            before = ",";
        }
        g_string_append(out, "]}");
    }
    print_flush(printer, g_string_append_c(out, '\n'));
}

/* The walk is NULL for the header. */
static void append_csv_line(const Listing *listing, const Walk *walk, GString *out)
{
    for (size_t i = 0; i < listing->view->columns->len; i++) {
        const Column *column = view_column(listing->view, i);
        if (!column->key)
            continue;
        if (!walk)
            g_string_append(out, column->key);
        else if (cell_is_text(column->cell))
            print_escaped(out, walk->row.text[column->cell]->str, markup_append_csv);
        else if (row_has(&walk->row, column->cell))
            append_integer(out, walk->row.number[column->cell]);
        g_string_append_c(out, ',');
    }
    if (is_tree(listing) && walk)
        g_string_append_printf(out, "%u,", walk->position.branch->depth);
    else if (is_tree(listing))
        g_string_append(out, "depth,");
    out->str[out->len - 1] = '\n';
}

void print_csv(const Printer *printer, const Listing *listing)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_auto(Walk) walk = walk_start(printer, listing, view_cells(listing->view, true));
    append_csv_line(listing, NULL, out);
    for (print_flush(printer, out); walk_step(&walk); print_flush(printer, out))
        if (!walk.left_out)
            append_csv_line(listing, &walk, out);
}

void print_folded(const Printer *printer, const Listing *listing)
{
    const View *view = listing->view;
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) safe = g_string_new(NULL);
    for (uint32_t i = 1; i < view->breakdown->shares->len && !task_cancelled(printer->task); i++) {
        Mass own = breakdown_share(view->breakdown, i)->own;
        int64_t weight = (int64_t)(view->request.by_count ? own.objects : mass_weight(own));
        if (weight <= 0)
            continue;
        for (uint32_t at = i; at; at = breakdown_share(view->breakdown, at)->parent) {
            flame_append_name(view, at, g_string_truncate(name, 0));
            text_append_safe(g_string_truncate(safe, 0), g_strdelimit(name->str, ";", ','), false);
            g_string_prepend(g_string_prepend(line, at == i ? "" : ";"), safe->str);
        }
        g_string_append_printf(line, " %" PRId64 "\n", weight);
        print_flush(printer, line);
    }
}
