/* Draws a pane as running text: help, an explanation or a source file. Long lines wrap, and Markdown is shown
 * without its marks. It scrolls by the lines of the text. */
#include "tui/pane.h"

#include "views/views.h"

enum { LINES_BEFORE_MATCH = 4 };

static char *without_marks(const char *line)
{
    GString *text = g_string_new(NULL);
    for (; *line; line++) {
        if (*line == '\\' && g_ascii_ispunct(line[1]))
            g_string_append_c(text, *++line);
        else if (g_str_has_prefix(line, "**"))
            line++;
        else if (*line != '`')
            g_string_append_c(text, *line);
    }
    g_string_replace(text, "&lt;", "<", 0);
    g_string_replace(text, "&gt;", ">", 0);
    g_string_replace(text, "&amp;", "&", 0);
    return g_string_free(text, false);
}

void document_prepare(Pane *pane)
{
    const View *view = pane->listing->view;
    g_auto(Row) row = row_new(UINT32_C(1) << CELL_NAME);
    size_t fence = 0;
    pane->lines = g_ptr_array_new_with_free_func(g_free);
    for (Position at = pane->cursor; at.branch; at = position_next(at)) {
        position_load(at, &row);
        const char *line = row.text[CELL_NAME]->str;
        size_t ticks = view->markdown ? strspn(line, "`") : 0, level = fence ? 0 : strspn(line, "#");
        if (ticks >= MAX(fence, 3)) {
            fence = fence ? 0 : ticks;
            line = "";
        } else if (level && line[level] == ' ') {
            line += level + 1;
        }
        g_ptr_array_add(pane->lines, view->markdown && !fence ? without_marks(line) : g_strdup(line));
        /* A source file opens at the line that it marks. */
        if (view->maker == source_view && row.tone == TONE_SUSPECT) {
            pane->cursor = at;
            pane->matched = true;
        }
    }
}

/* Where a wrapped line goes on: under the text of a list's item, or of a table's last column. */
static int hanging_indent(const char *line, int width)
{
    int indent = g_str_has_prefix(line, "- ") ? 2 : 0;
    for (int at = 0; at < width / 2 && line[at] > 0 && line[at + 1]; at++)
        if (line[at] == ' ' && line[at + 1] == ' ')
            indent = at + 2;
    return indent;
}

/* Returns the screen lines that it needs, and draws as many as the area has. */
static int draw_line(const Pane *pane, size_t index, Area area)
{
    const char *line = pane->lines->pdata[index];
    int indent = paint_width(line) > area.width ? hanging_indent(line, area.width) : 0;
    g_autoptr(GPtrArray) parts = paint_wrap(line + indent, area.width - indent);
    g_autofree char *lead = g_strndup(line, (size_t)indent);
    g_auto(Row) row = row_new(0);
    position_load((Position){pane->top.branch, index}, &row);
    Paint paint = pane->matched && index == pane->cursor.index ? PAINT_CURSOR : (Paint)row.tone;
    for (int i = 0; i < MIN((int)parts->len, area.height); i++) {
        paint_text(area.top + i, area.left, area.width, paint, i == 0 ? lead : "");
        paint_text(area.top + i, area.left + indent, area.width - indent, paint, parts->pdata[i]);
    }
    return MAX((int)parts->len, 1);
}

/* The first line of the fullest screen that ends with this one. */
static size_t top_for_last(const Pane *pane, size_t last)
{
    Area nowhere = {.width = pane->area.width};
    int room = pane->area.height - draw_line(pane, last, nowhere);
    while (last > 0 && (room -= draw_line(pane, last - 1, nowhere)) >= 0)
        last--;
    return last;
}

void document_draw(Pane *pane, Area area)
{
    Area rest = pane->area = (Area){area.top, area.left + 1, area.height, area.width - 2};
    size_t *top = &pane->top.index, cursor = pane->cursor.index;
    if (pane->matched && (cursor < *top || top_for_last(pane, cursor) > *top))
        *top = MAX(cursor - MIN(cursor, LINES_BEFORE_MATCH), top_for_last(pane, cursor));
    *top = MIN(*top, top_for_last(pane, pane->lines->len - 1));
    for (pane->page = 0; rest.height > 0 && *top + (size_t)pane->page < pane->lines->len; pane->page++) {
        int used = draw_line(pane, *top + (size_t)pane->page, rest);
        rest.top += used;
        rest.height -= used;
    }
}

void document_scroll(Pane *pane, long lines)
{
    long last = (long)pane->lines->len - 1;
    pane->top.index = (size_t)CLAMP((long)pane->top.index + CLAMP(lines, -last, last), 0, last);
    pane->cursor = pane->top;
    pane->matched = false;
}
