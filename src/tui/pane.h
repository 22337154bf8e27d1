/* A listing on the screen, with its cursor. It asks for the rows that are on show and keeps none. */
#ifndef HEAPTUI_TUI_PANE_H
#define HEAPTUI_TUI_PANE_H

#include "query/pattern.h"
#include "tui/terminal.h"
#include "views/listing.h"

/* A zeroed Pane is empty. */
typedef struct {
    Listing *listing;
    Position cursor, top;
    uint32_t selected, zoomed; /* instead of those, in a flame chart: nodes of its breakdown */
    int widths[CELLS];         /* the widest seen, so that columns hold still */
    Area area;                 /* of its rows, when last drawn */
} Pane;

/* Takes the listing over. */
Pane pane_new(Listing *listing);
void pane_clear(Pane *pane);

static inline bool pane_is_chart(const Pane *pane)
{
    return pane->listing && pane->listing->view->icicle && pane->listing->view->rows->count;
}

/* Loads the row under the cursor; false if there is none. */
bool pane_load(const Pane *pane, Row *row);

/* Negative is up. Stops at the ends. */
void pane_move(Pane *pane, long lines);

/* Opens a fresh pane's rows down to the line that has the same name as the old one's cursor. Any thread. */
void pane_follow_cursor(Pane *fresh, const Pane *old, Task *task);

/* Finds the next line, or with a negative step the one before, whose text matches, going round the ends. Any
 * thread: it changes only `moved`, a copy of the pane. */
bool pane_search(Pane *moved, Pattern *pattern, int step, const Task *task);

/* table.c */
void table_draw(Pane *pane, Area area, bool titles, bool focused);

/* chart.c */
void chart_draw(Pane *pane, Area area, bool focused);
void chart_move_down(Pane *pane, long levels);
void chart_move_across(Pane *pane, int step);
void chart_toggle_zoom(Pane *pane);
void chart_click(Pane *pane, int row, int column);
bool chart_search(Pane *moved, Pattern *pattern, int step);

#endif
