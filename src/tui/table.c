/* Draws a pane as a table. */
#include "tui/pane.h"

#include "base/text.h"

/* A name or a detail gets a comfortable width before any optional column gets room. */
enum {
    GAP = 2,
    READABLE = 16,
    COMFORTABLE = 34,
    COMFORTABLE_FOLLOWER = 28,
    WIDEST_FOLLOWER = 110,
    FIRST_LOOK = 100
};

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
        position_append_name(position, row, true, terminal_ascii(), out);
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

/* The higher, the sooner a column goes; 0 for the name and the first column, which stay. */
static unsigned expendability(const View *view, size_t index)
{
    const Column *column = view_column(view, index);
    return column->optional ? CELLS + column->optional : column->cell == CELL_NAME ? 0 : (unsigned)index;
}

/* Drops the optional columns, then narrows the flexible ones while they can still be read, then drops others.
 */
static bool make_room(const Pane *pane, Layout *layout)
{
    const View *view = pane->listing->view;
    size_t dropped = 0, widest = CELLS;
    for (size_t i = 0; i < view->columns->len; i++) {
        Cell cell = view_column(view, i)->cell;
        bool value = pane->follows && cell == CELL_DETAIL;
        if (layout->width[i] && !value &&
            expendability(view, i) > (dropped ? expendability(view, dropped) : 0))
            dropped = i;
        if (layout->width[i] > 1 && is_flexible(cell) &&
            (widest == CELLS || layout->width[i] > layout->width[widest]))
            widest = i;
    }
    if (dropped &&
        (view_column(view, dropped)->optional || widest == CELLS || layout->width[widest] <= READABLE))
        layout->width[dropped] = 0;
    else if (widest < CELLS)
        layout->width[widest]--;
    return dropped || widest < CELLS;
}

/* A pane that follows the cursor lays itself out by its width alone, so that its columns hold still. */
static int wanted_width(const Pane *pane, size_t index, int width)
{
    const View *view = pane->listing->view;
    const Column *column = view_column(view, index);
    if (!column->title || !pane->widths[index])
        return 0;
    if (pane->follows && is_flexible(column->cell))
        return COMFORTABLE_FOLLOWER;
    if (pane->follows && column->cell == CELL_SOURCE)
        return MIN(pane->widths[index], READABLE);
    int natural = MAX(pane->widths[index],
                      pane->follows ? 0 : (int)strlen(column->title) + 2 * (column->cell == CELL_NAME));
    return cell_is_text(column->cell) ? MIN(natural, MIN(COMFORTABLE, width * 3 / 5)) : natural;
}

static Layout lay_out(const Pane *pane, int width)
{
    const View *view = pane->listing->view;
    Layout layout = {{0}, {0}};
    for (size_t i = 0; i < view->columns->len; i++)
        layout.width[i] = wanted_width(pane, i, width);
    while (total_width(&layout) > width && make_room(pane, &layout))
        continue;
    /* What is left goes to the flexible columns in turn, as far as they have use for it. */
    for (int spare = width - total_width(&layout), before = 0; spare > 0 && spare != before;) {
        before = spare;
        for (size_t i = 0; i < view->columns->len && spare > 0; i++)
            if (layout.width[i] && is_flexible(view_column(view, i)->cell) &&
                (pane->follows || layout.width[i] < pane->widths[i])) {
                layout.width[i]++;
                spare--;
            }
    }
    for (size_t i = 0, left = 0; i < view->columns->len; i++) {
        layout.left[i] = (int)left;
        left += (size_t)(layout.width[i] ? layout.width[i] + GAP : 0);
    }
    return layout;
}

static Paint paint_of(const Pane *pane, const Row *row, Cell cell)
{
    /* Such a pane is sent anew at each move of the cursor, and a change of colour costs as much as a cell's
     * text. */
    if (pane->follows)
        return (Paint)row->tone;
    if (row->tone == TONE_FAINT || cell == CELL_SOURCE || cell == CELL_ID || cell == CELL_SIGNATURE)
        return PAINT_FAINT;
    if (cell_is_text(cell))
        return cell == CELL_NAME || cell == CELL_NOTE ? (Paint)row->tone : PAINT_TEXT;
    return cell == CELL_SHARE ? PAINT_BAR : PAINT_NUMBER;
}

/* Stands for the paint of the cursor in a row that it is not on. */
#define NO_CURSOR PAINTS

/* From the right, so that text may run on into the empty cells after it, and may push the next text aside as
 * far as that has room to spare. */
static void draw_row(const Pane *pane, Position position, const Row *row, const Layout *layout, Area line,
                     Paint cursor)
{
    const View *view = pane->listing->view;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    int reached[CELLS + 1] = {0}; /* by the whole text before each column */
    for (size_t i = 0; i < view->columns->len; i++) {
        GString *text = g_string_new(NULL);
        if (layout->width[i])
            append_cell(position, row, view_column(view, i)->cell, text);
        reached[i + 1] = text->len ? layout->left[i] + (int)text_width(text->str) + 1 : reached[i];
        g_ptr_array_add(texts, g_string_free(text, false));
    }
    if (pane->follows && cursor == NO_CURSOR) {
        int indent = (int)strspn(texts->pdata[0], " ");
        paint_fill(line.top, line.left + indent, line.width - indent, paint_of(pane, row, CELL_NAME), " ");
    }
    for (int i = (int)view->columns->len - 1, limit = line.width; i >= 0; i--) {
        Cell cell = view_column(view, (size_t)i)->cell;
        int width = (int)text_width(texts->pdata[i]), left = layout->left[i];
        if (width == 0)
            continue;
        /* Rather than cut a retainer's name short, leave out where its source is. */
        if (cell == CELL_SOURCE && pane->follows && reached[i] > limit - width)
            continue;
        if (!cell_is_text(cell) || (cell == CELL_NOTE && pane->follows))
            left += MAX(layout->width[i] - width, 0);
        else
            left = MAX(left, MIN(reached[i], limit - width));
        const char *text = texts->pdata[i];
        int indent = MIN((int)strspn(text, " "), MAX(limit - left - 1, 0));
        paint_text(line.top, line.left + left + indent, limit - left - indent,
                   cursor == NO_CURSOR ? paint_of(pane, row, cell) : cursor, text + indent);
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
        const char *indent = column->cell == CELL_NAME ? "  " : "";
        g_autofree char *title =
            right ? g_strconcat(arrow, column->title, NULL) : g_strconcat(indent, column->title, arrow, NULL);
        int left = layout->left[i] + (right ? layout->width[i] - paint_width(title) : 0);
        paint_text(line.top, line.left + left, layout->left[i] + layout->width[i] + 1 - left, PAINT_COLUMNS,
                   title);
    }
}

/* Scrolls down as far as shows what is beneath the cursor, without losing the cursor. */
static void reveal_opened(Pane *pane, int height)
{
    int lines = 0;
    Position at = pane->top;
    for (; at.branch && lines < height && !position_equal(at, pane->cursor); lines++)
        at = position_next(at);
    for (bool first = true; at.branch && (first || at.branch->depth > pane->cursor.branch->depth);
         first = false) {
        if (++lines > height && position_equal(pane->top, pane->cursor))
            return;
        if (lines > height)
            pane->top = position_next(pane->top);
        at = position_next(at);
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

void table_draw(Pane *pane, Area area, bool focused)
{
    const View *view = pane->listing->view;
    bool titles = !pane->follows && has_titles(view) && area.height > 1;
    pane->area = (Area){area.top + titles, area.left, area.height - titles, area.width};
    pane->page = pane->area.height;
    if (!pane->cursor.branch) {
        paint_text(area.top, area.left + 1, area.width - 1, PAINT_FAINT, view->empty);
        return;
    }
    scroll_to_cursor(pane, pane->page);
    if (pane->just_opened)
        reveal_opened(pane, pane->page);
    if (!pane->measured && !pane->follows)
        measure(pane, listing_first(pane->listing), FIRST_LOOK);
    pane->just_opened = false;
    pane->measured = true;
    measure(pane, pane->top, pane->page);
    Area line = {area.top, area.left + 1, 1,
                 pane->follows ? MIN(area.width - 2, WIDEST_FOLLOWER) : area.width - 2};
    Layout layout = lay_out(pane, line.width);
    if (titles)
        draw_titles(pane->listing, &layout, line);
    g_auto(Row) row = row_new(view_cells(view, false));
    line.top = pane->area.top;
    for (Position at = pane->top; at.branch && line.top < area.top + area.height;
         at = position_next(at), line.top++) {
        position_load(at, &row);
        /* A pane that merely follows marks its cursor only once that has been moved. */
        bool marked =
            position_equal(at, pane->cursor) && (focused || !pane->follows || at.branch->depth || at.index);
        Paint cursor = !marked ? NO_CURSOR : focused ? PAINT_CURSOR : PAINT_CURSOR_UNFOCUSED;
        if (marked)
            paint_fill(line.top, area.left, area.width, cursor, " ");
        draw_row(pane, at, &row, &layout, line, cursor);
    }
}
