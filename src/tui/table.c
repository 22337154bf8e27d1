/* Draws a pane as a table. */
#include "tui/pane.h"

#include "base/text.h"

/* A name or a detail gets this much room before any optional column does. */
enum { GAP = 2, COMFORTABLE = 34, FIRST_LOOK = 100 };

typedef struct {
    int left[CELLS], width[CELLS]; /* by the view's columns; a width of 0 leaves one out */
} Layout;

static bool is_flexible(Cell cell)
{
    return cell == CELL_NAME || cell == CELL_DETAIL;
}

static void append_cell(Position position, const Row *row, Cell cell, GString *out)
{
    if (cell == CELL_NAME)
        position_append_name(position, row, !position.branch->rows->view->document, terminal_ascii(), out);
    else
        row_append_cell(row, cell, terminal_ascii(), out);
}

static void measure(Pane *pane, Position from, int lines)
{
    const View *view = pane->listing->view;
    g_auto(Row) row = row_new(view_cells(view, false));
    g_autoptr(GString) text = g_string_new(NULL);
    for (; from.branch && lines-- > 0; from = position_next(from)) {
        position_load(from, &row);
        for (size_t i = 0; i < view->columns->len; i++) {
            append_cell(from, &row, view_column(view, i)->cell, g_string_truncate(text, 0));
            pane->widths[i] = MAX(pane->widths[i], (int)MIN(text_width(text->str), 1000));
        }
    }
}

static int total_width(const Layout *layout)
{
    int total = -GAP;
    for (size_t i = 0; i < CELLS; i++)
        total += layout->width[i] ? layout->width[i] + GAP : 0;
    return total;
}

/* Drops the most optional column; or with none left, narrows the widest flexible one. */
static bool make_room(const View *view, Layout *layout)
{
    size_t dropped = CELLS, narrowed = CELLS;
    for (size_t i = 0; i < view->columns->len; i++) {
        const Column *column = view_column(view, i);
        if (layout->width[i] && column->optional &&
            (dropped == CELLS || column->optional > view_column(view, dropped)->optional))
            dropped = i;
        if (layout->width[i] > 4 && is_flexible(column->cell) &&
            (narrowed == CELLS || layout->width[i] > layout->width[narrowed]))
            narrowed = i;
    }
    if (dropped < CELLS)
        layout->width[dropped] = 0;
    else if (narrowed < CELLS)
        layout->width[narrowed]--;
    return dropped < CELLS || narrowed < CELLS;
}

static Layout lay_out(const Pane *pane, int width, bool titles)
{
    const View *view = pane->listing->view;
    Layout layout = {{0}, {0}};
    for (size_t i = 0; i < view->columns->len; i++) {
        const Column *column = view_column(view, i);
        int natural = column->title && pane->widths[i]
                          ? MAX(pane->widths[i], titles ? (int)strlen(column->title) + 1 : 0)
                          : 0;
        layout.width[i] =
            cell_is_text(column->cell) ? MIN(natural, MIN(COMFORTABLE, width * 3 / 5)) : natural;
    }
    while (total_width(&layout) > width && make_room(view, &layout))
        continue;
    /* What is left goes to the flexible columns in turn, as far as they have use for it. */
    for (int spare = width - total_width(&layout), before = 0; spare > 0 && spare != before;) {
        before = spare;
        for (size_t i = 0; i < view->columns->len && spare > 0; i++)
            if (layout.width[i] && is_flexible(view_column(view, i)->cell) &&
                layout.width[i] < pane->widths[i])
                layout.width[i]++, spare--;
    }
    for (size_t i = 0, left = 0; i < view->columns->len; i++) {
        layout.left[i] = (int)left;
        left += (size_t)(layout.width[i] ? layout.width[i] + GAP : 0);
    }
    return layout;
}

static Paint paint_of(const Row *row, Cell cell)
{
    if (row->tone == TONE_FAINT || cell == CELL_SOURCE || cell == CELL_ID || cell == CELL_SIGNATURE)
        return PAINT_FAINT;
    if (cell_is_text(cell))
        return cell == CELL_NAME || cell == CELL_NOTE ? (Paint)row->tone : PAINT_TEXT;
    return cell == CELL_SHARE ? PAINT_BAR : PAINT_NUMBER;
}

/* From the right, so that text may run on into the empty cells after it. `cursor` is PAINTS for any other
 * row. */
static void draw_row(Position position, const Row *row, const Layout *layout, Area line, Paint cursor)
{
    const View *view = position.branch->rows->view;
    g_autoptr(GString) text = g_string_new(NULL);
    if (cursor != PAINTS)
        paint_fill(line.top, line.left - 1, line.width + 1, cursor, " ");
    for (int i = (int)view->columns->len - 1, limit = line.width; i >= 0; i--) {
        Cell cell = view_column(view, (size_t)i)->cell;
        if (layout->width[i])
            append_cell(position, row, cell, g_string_truncate(text, 0));
        if (!layout->width[i] || !text->len)
            continue;
        int left = layout->left[i] +
                   (cell_is_text(cell) ? 0 : MAX(layout->width[i] - (int)text_width(text->str), 0));
        paint_text(line.top, line.left + left, limit - left, cursor == PAINTS ? paint_of(row, cell) : cursor,
                   text->str);
        limit = MIN(limit, left - 1);
    }
}

static void draw_titles(const Listing *listing, const Layout *layout, Area line)
{
    for (size_t i = 0; i < listing->view->columns->len; i++) {
        const Column *column = view_column(listing->view, i);
        if (!layout->width[i])
            continue;
        bool sorted = listing->sorted_by == column->cell,
             right = !cell_is_text(column->cell) && column->cell != CELL_SHARE;
        const char *arrow = !sorted ? "" : listing->reversed == cell_is_text(column->cell) ? "↓" : "↑";
        g_autofree char *title = g_strconcat(right                       ? arrow
                                             : column->cell == CELL_NAME ? "  "
                                                                         : "",
                                             column->title, right ? "" : arrow, NULL);
        int left = layout->left[i] + (right ? MAX(layout->width[i] - paint_width(title), 0) : 0);
        paint_text(line.top, line.left + left, line.width - left, PAINT_COLUMNS, title);
    }
}

/* Scrolls as little as brings the cursor into view, and leaves no room unused at the end. */
static void scroll_to_cursor(Pane *pane, int height)
{
    Position at = pane->top;
    int below = 0, above = 0;
    for (; at.branch && below < height && !position_equal(at, pane->cursor); below++)
        at = position_next(at);
    if (!at.branch || below == height) {
        bool just_below = at.branch && position_equal(at, pane->cursor);
        bool just_above = position_equal(position_previous(pane->top), pane->cursor);
        above = just_below ? height - 1 : just_above ? 0 : height / 2;
        pane->top = pane->cursor;
    }
    int lines = 0;
    for (at = pane->top; at.branch && lines < height; at = position_next(at))
        lines++;
    for (above = MAX(above, height - lines); above > 0 && position_previous(pane->top).branch; above--)
        pane->top = position_previous(pane->top);
}

static bool has_titles(const View *view)
{
    return view_column(view, 0)->title == NULL || *view_column(view, 0)->title;
}

void table_draw(Pane *pane, Area area, bool titles, bool focused)
{
    const View *view = pane->listing->view;
    titles = titles && has_titles(view) && area.height > 1;
    pane->area = (Area){area.top + titles, area.left + 1, area.height - titles, area.width - 2};
    if (!pane->cursor.branch) {
        paint_text(area.top, area.left + 1, area.width - 1, PAINT_FAINT, view->empty);
        return;
    }
    scroll_to_cursor(pane, pane->area.height);
    if (memcmp(pane->widths, (int[CELLS]){0}, sizeof pane->widths) == 0)
        measure(pane, listing_first(pane->listing), titles ? FIRST_LOOK : 0);
    measure(pane, pane->top, pane->area.height);
    Layout layout = lay_out(pane, pane->area.width, titles);
    if (titles)
        draw_titles(pane->listing, &layout, (Area){area.top, pane->area.left, 1, pane->area.width});
    g_auto(Row) row = row_new(view_cells(view, false));
    Area line = pane->area;
    for (Position at = pane->top; at.branch && line.top < area.top + area.height;
         at = position_next(at), line.top++) {
        position_load(at, &row);
        bool marked = position_equal(at, pane->cursor) && (focused || titles || at.branch->depth || at.index);
        draw_row(at, &row, &layout, line, !marked ? PAINTS : focused ? PAINT_CURSOR : PAINT_CURSOR_UNFOCUSED);
    }
}
