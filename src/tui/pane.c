#include "tui/pane.h"

#include "views/views.h"

Pane pane_new(Listing *listing)
{
    Pane pane = {.listing = listing, .cursor = listing_first(listing), .top = listing_first(listing)};
    /* A source file opens at the line that it marks. */
    g_auto(Row) row = row_new(0);
    for (Position at = pane.cursor;
         listing->view->maker == source_view && at.branch && row.tone != TONE_SUSPECT; at = position_next(at))
        position_load(pane.cursor = at, &row);
    pane.top.index = pane.cursor.index > 5 ? pane.cursor.index - 5 : 0;
    return pane;
}

void pane_clear(Pane *pane)
{
    listing_free(pane->listing);
    *pane = (Pane){0};
}

bool pane_load(const Pane *pane, Row *row)
{
    if (pane_is_chart(pane))
        flame_load_row(pane->listing->view, pane->selected, row);
    else if (pane->cursor.branch)
        position_load(pane->cursor, row);
    return pane->cursor.branch != NULL;
}

static Position step_from(Position position, long lines)
{
    for (Position next;
         lines != 0 && (next = lines > 0 ? position_next(position) : position_previous(position)).branch;
         lines += lines > 0 ? -1 : 1)
        position = next;
    return position;
}

void pane_move(Pane *pane, long lines)
{
    if (pane_is_chart(pane)) {
        chart_move_down(pane, lines);
    } else if (pane->cursor.branch && (lines == LONG_MIN || lines == LONG_MAX)) {
        pane->cursor = lines > 0 ? listing_last(pane->listing) : listing_first(pane->listing);
    } else if (pane->cursor.branch) {
        pane->cursor = step_from(pane->cursor, lines);
        /* A page turns the view as well; and in a document, where the cursor marks nothing, so does a line.
         */
        if (labs(lines) > 1 || pane->listing->view->document)
            pane->top = step_from(pane->top, lines);
    }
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

void pane_follow_cursor(Pane *fresh, const Pane *old, Task *task)
{
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(Position));
    for (Position at = old->cursor; at.branch; at = position_parent(at))
        g_array_append_val(trail, at);
    g_auto(Row) row = row_new(0);
    Branch *branch = fresh->listing->top;
    for (size_t i = trail->len; i-- > 0 && branch && branch->rows->count;) {
        bool found;
        Position was = g_array_index(trail, Position, i);
        fresh->cursor = find_again(branch, was, &found);
        position_load(fresh->cursor, &row);
        branch = found ? position_opened(fresh->cursor) : NULL;
        if (found && !branch && row.opens && position_opened(was) &&
            (branch = listing_prepare(fresh->listing, fresh->cursor, task)))
            listing_attach(branch);
    }
}

static bool row_matches(const Row *row, Pattern *pattern)
{
    for (Cell cell = 0; cell < CELL_COUNT; cell++)
        if (row_wants(row, cell) && row_has(row, cell) && pattern_matches(pattern, row->text[cell]->str))
            return true;
    return false;
}

bool pane_search(Pane *moved, Pattern *pattern, int step, const Task *task)
{
    if (pane_is_chart(moved))
        return chart_search(moved, pattern, step);
    g_auto(Row) row = row_new(moved->listing ? view_cells(moved->listing->view, false) : 0);
    for (Position at = moved->cursor; at.branch && !task_cancelled(task);) {
        at = step > 0 ? position_next(at) : position_previous(at);
        if (!at.branch)
            at = step > 0 ? listing_first(moved->listing) : listing_last(moved->listing);
        position_load(at, &row);
        if (row_matches(&row, pattern)) {
            moved->cursor = at;
            return true;
        }
        if (position_equal(at, moved->cursor))
            break;
    }
    return false;
}
