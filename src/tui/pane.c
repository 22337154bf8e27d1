#include "tui/pane.h"

#include "base/text.h"
#include "views/views.h"

Pane pane_new(Listing *listing)
{
    const View *view = listing->view;
    Pane pane = {.listing = listing, .cursor = listing_first(listing), .top = listing_first(listing)};
    if (view->rows->count)
        pane.kind = view->document ? PANE_DOCUMENT : view->icicle ? PANE_CHART : PANE_TABLE;
    if (pane.kind == PANE_DOCUMENT)
        document_prepare(&pane);
    else if (pane.kind == PANE_CHART)
        chart_move_down(&pane, 1);
    return pane;
}

void pane_clear(Pane *pane)
{
    listing_free(pane->listing);
    g_clear_pointer(&pane->lines, g_ptr_array_unref);
    *pane = (Pane){0};
}

static Position step_from(Position position, long lines)
{
    for (Position next;
         lines != 0 && (next = lines > 0 ? position_next(position) : position_previous(position)).branch;
         lines += lines > 0 ? -1 : 1)
        position = next;
    return position;
}

/* The row of this name nearest the top; failing that, the one at the old place. */
static Position find_again(Branch *branch, Position old, bool *found)
{
    enum { SEARCHED = 5000 };
    g_auto(Row) wanted = row_new(UINT32_C(1) << CELL_NAME);
    g_auto(Row) row = row_new(UINT32_C(1) << CELL_NAME);
    position_load(old, &wanted);
    Position same_place = {branch, MIN(old.index, branch->rows->count - 1)};
    for (size_t i = 0; i <= MIN(branch->rows->count, SEARCHED); i++) {
        Position at = i == 0 ? same_place : (Position){branch, i - 1};
        position_load(at, &row);
        if ((*found = g_string_equal(row.text[CELL_NAME], wanted.text[CELL_NAME])))
            return at;
    }
    return same_place;
}

void pane_keep_cursor(Pane *fresh, const Pane *old, Task *task)
{
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(Position));
    for (Position at = old->cursor; at.branch; at = position_parent(at))
        g_array_append_val(trail, at);
    g_auto(Row) row = row_new(0);
    bool narrowed = fresh->listing->view->request.narrowing != old->listing->view->request.narrowing;
    Branch *branch = fresh->listing->top;
    for (size_t i = trail->len; i-- > 0 && branch && branch->rows->count;) {
        bool found;
        Position was = g_array_index(trail, Position, i);
        Position again = find_again(branch, was, &found);
        fresh->cursor = found || !narrowed ? again : (Position){branch, 0};
        position_load(fresh->cursor, &row);
        branch = found ? position_opened(fresh->cursor) : NULL;
        if (found && !branch && row.opens && position_opened(was) &&
            (branch = listing_prepare(fresh->listing, fresh->cursor, task)))
            listing_attach(branch);
    }
}

void pane_replace(Pane *pane, Pane fresh)
{
    long line = 0;
    for (Position at = pane->top; at.branch && line < pane->page && !position_equal(at, pane->cursor); line++)
        at = position_next(at);
    if (fresh.cursor.branch)
        fresh.top = step_from(fresh.cursor, -line);
    fresh.page = pane->page;
    pane_clear(pane);
    *pane = fresh;
}

void pane_draw(Pane *pane, Area area, bool focused)
{
    if (pane->kind == PANE_CHART)
        chart_draw(pane, area, focused);
    else if (pane->kind == PANE_DOCUMENT)
        document_draw(pane, area);
    else
        table_draw(pane, area, focused);
}

char *pane_extent(const Pane *pane)
{
    size_t count = pane->cursor.branch && pane->kind != PANE_CHART ? pane->cursor.branch->rows->count : 0;
    if (count < 2)
        return g_strdup("");
    if (pane->kind == PANE_DOCUMENT)
        return g_strdup_printf(" %zu-%zu/%zu ", pane->top.index + 1, pane->top.index + (size_t)pane->page,
                               count);
    return g_strdup_printf(" %s/%s ", figure_count(pane->cursor.index + 1).text, figure_count(count).text);
}

bool pane_load(const Pane *pane, Row *row)
{
    if (pane->kind == PANE_CHART)
        flame_load_row(pane->listing->view, pane->selected, row);
    else if (pane->cursor.branch)
        position_load(pane->cursor, row);
    return pane->cursor.branch != NULL;
}

Object pane_object(const Pane *pane)
{
    g_auto(Row) row = row_new(0);
    return pane->kind == PANE_DOCUMENT ? pane->listing->view->request.object
           : pane_load(pane, &row)     ? row.object
                                       : NO_OBJECT;
}

char *pane_row_text(const Pane *pane)
{
    const View *view = pane->listing->view;
    g_auto(Row) row = row_new(view_cells(view, false));
    GString *text = g_string_new(NULL);
    for (size_t i = 0, count = pane_load(pane, &row) ? view->columns->len : 0; i < count; i++) {
        Cell cell = view_column(view, i)->cell;
        if (row_wants(&row, cell) && row_has(&row, cell) && cell != CELL_SHARE)
            row_append_cell(&row, cell, false, g_string_append(text, text->len ? "  " : ""));
    }
    return g_string_free(text, false);
}

void pane_move(Pane *pane, long lines)
{
    if (pane->kind == PANE_CHART) {
        chart_move_down(pane, lines);
    } else if (pane->kind == PANE_DOCUMENT) {
        document_scroll(pane, lines);
    } else if (pane->cursor.branch && (lines == LONG_MIN || lines == LONG_MAX)) {
        pane->cursor = lines > 0 ? listing_last(pane->listing) : listing_first(pane->listing);
    } else if (pane->cursor.branch) {
        pane->cursor = step_from(pane->cursor, lines);
        /* A page turns the view as well. */
        if (labs(lines) > 1)
            pane->top = step_from(pane->top, lines);
    }
}

bool pane_click(Pane *pane, int row, int column)
{
    Pane before = *pane;
    if (pane->kind == PANE_CHART)
        return chart_click(pane, row, column) && pane->selected == before.selected;
    Position clicked = pane->kind == PANE_TABLE ? pane->top : (Position){0};
    for (; clicked.branch && row > 0; row--)
        clicked = position_next(clicked);
    if (clicked.branch)
        pane->cursor = clicked;
    return clicked.branch && position_equal(clicked, before.cursor);
}

static bool line_matches(const Pane *pane, Position line, Row *row, Pattern *pattern)
{
    if (pane->kind == PANE_DOCUMENT)
        return pattern_matches(pattern, pane->lines->pdata[line.index]);
    position_load(line, row);
    for (Cell cell = 0; cell < CELL_COUNT; cell++)
        if (row_wants(row, cell) && row_has(row, cell) && pattern_matches(pattern, row->text[cell]->str))
            return true;
    return false;
}

bool pane_search(Pane *moved, Pattern *pattern, int step, const Task *task)
{
    if (moved->kind == PANE_CHART)
        return chart_search(moved, pattern, step, task);
    g_auto(Row) row = row_new(moved->listing ? view_cells(moved->listing->view, false) : 0);
    for (Position at = moved->cursor; at.branch && !task_cancelled(task);) {
        at = step > 0 ? position_next(at) : position_previous(at);
        if (!at.branch)
            at = step > 0 ? listing_first(moved->listing) : listing_last(moved->listing);
        if (line_matches(moved, at, &row, pattern)) {
            moved->cursor = at;
            return true;
        }
        if (position_equal(at, moved->cursor))
            break;
    }
    return false;
}

void pane_show_match(Pane *pane, const Pane *moved)
{
    pane->cursor = moved->cursor;
    pane->selected = moved->selected;
    pane->matched = true;
}
