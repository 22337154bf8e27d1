/* A listing on the screen, with its cursor. It asks for the rows that are on show and keeps none. */
#ifndef HEAPTUI_TUI_PANE_H
#define HEAPTUI_TUI_PANE_H

#include "query/pattern.h"
#include "tui/paint.h"
#include "views/listing.h"

typedef enum { PANE_TABLE, PANE_CHART, PANE_DOCUMENT } PaneKind;

/* A zeroed Pane is empty. */
typedef struct {
    Listing *listing;
    PaneKind kind;
    bool follows; /* the cursor of another */
    Position cursor, top;
    Area area; /* of its rows, if it is on the screen */
    int page;  /* how many rows it showed when last drawn */

    /* Of a table. */
    int widths[CELLS]; /* the widest seen, so that columns hold still */
    bool measured;
    bool just_opened; /* the cursor's row was, so what is beneath it should come into view */

    /* Of a chart: nodes of its breakdown. */
    uint32_t selected, zoomed;

    /* Of a document, whose cursor shows only while it is on what a search found. */
    GPtrArray *lines;
    bool matched;
} Pane;

/* Takes the listing over. Any thread. */
Pane pane_new(Listing *listing);
void pane_clear(Pane *pane);

/* Opens a fresh pane's rows down to the line that has the same name as the old one's cursor. Any thread. */
void pane_keep_cursor(Pane *fresh, const Pane *old, Task *task);

/* Puts a fresh pane in the place of another, with the cursor on the same line of the screen. */
void pane_replace(Pane *pane, Pane fresh);

void pane_draw(Pane *pane, Area area, bool focused);

/* Where the pane is in its rows, such as " 3/40 ". May be empty. */
char *pane_extent(const Pane *pane);

/* Loads the row under the cursor; false if there is none. */
bool pane_load(const Pane *pane, Row *row);

/* The object under the cursor, or that a document is about; or NO_OBJECT. */
Object pane_object(const Pane *pane);

/* Every cell of the row under the cursor, in one line. */
char *pane_row_text(const Pane *pane);

/* Negative is up. Stops at the ends. */
void pane_move(Pane *pane, long lines);

/* Selects what is at that place of its area. True if that was selected already. */
bool pane_click(Pane *pane, int row, int column);

/* Finds the next line, or with a negative step the one before, whose text matches, going round the ends. Any
 * thread: it changes only `moved`, a copy of the pane, which is then for pane_show_match. */
bool pane_search(Pane *moved, Pattern *pattern, int step, const Task *task);
void pane_show_match(Pane *pane, const Pane *moved);

/* table.c */
void table_draw(Pane *pane, Area area, bool focused);

/* document.c */
void document_prepare(Pane *pane);
void document_draw(Pane *pane, Area area);
void document_scroll(Pane *pane, long lines);

/* chart.c */
void chart_draw(Pane *pane, Area area, bool focused);
void chart_move_down(Pane *pane, long levels);
void chart_move_across(Pane *pane, int step);
void chart_toggle_zoom(Pane *pane);
bool chart_click(Pane *pane, int row, int column);
bool chart_search(Pane *moved, Pattern *pattern, int step, const Task *task);

#endif
