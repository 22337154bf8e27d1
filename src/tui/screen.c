/* Lays the panes out and draws the whole screen. Curses sends only what changed. */
#include "tui/explorer.h"

enum { LEAST_COLUMNS = 24, LEAST_LINES = 8, SPLIT_COLUMNS = 60, SPLIT_LINES = 16 };

static void draw_rule(const Pane *pane, const char *name, Area area, bool focused)
{
    const Request *request = pane->listing ? &pane->listing->view->request : &(Request){0};
    g_autoptr(GString) title = g_string_new(pane->listing ? pane->listing->view->title : name);
    if (request->filter)
        g_string_append_printf(title, ": %s", request->filter);
    if (request->narrowing && pane->listing->view->narrowable)
        g_string_append_printf(title, " · filter: %s", request->narrowing);
    if (request->raw)
        g_string_append(title, " · raw");
    g_autofree char *extent = pane_extent(pane);
    int right = area.width - 1 - paint_width(extent);
    Paint paint = focused ? PAINT_RULE_FOCUSED : PAINT_TAB;
    paint_fill(area.top, area.left, area.width, PAINT_RULE, "─");
    paint_text(area.top, area.left + 1, right - 1, paint, " ");
    int end = 2 + paint_text(area.top, area.left + 2, right - (*extent ? 2 : 3), paint, title->str);
    paint_text(area.top, area.left + end, right - end, paint, " ");
    paint_text(area.top, area.left + right, area.width - right, PAINT_FAINT, extent);
}

/* Returns the lines used. */
static int draw_notes(const Pane *pane, Area area)
{
    const View *view = pane->listing->view;
    int used = 0, most = MAX(area.height / 3, area.height - 2 - (int)MIN(2 * view->rows->count, 100));
    for (size_t i = 0; i < view->notes->len && pane->kind != PANE_DOCUMENT; i++) {
        g_autoptr(GPtrArray) lines = paint_wrap(view->notes->pdata[i], area.width - 2);
        /* Each note keeps a line for itself before any gets a second. */
        size_t allowed = (size_t)MAX(most - used - (int)(view->notes->len - i - 1), 1);
        for (size_t k = 0; k < MIN(lines->len, allowed) && used < most; k++) {
            g_autofree char *line = paint_wrapped_line(lines, k, allowed);
            paint_text(area.top + used++, area.left + 1, area.width - 2, PAINT_TEXT, line);
        }
    }
    return used;
}

static Area below(Area area, int lines)
{
    return (Area){area.top + lines, area.left, area.height - lines, area.width};
}

static void draw_pane(Place *place, PaneId id, Area area)
{
    Pane *pane = &place->panes[id];
    if (pane->listing)
        pane_draw(pane, below(area, 1 + (id == PANE_VIEW ? draw_notes(pane, below(area, 1)) : 0)),
                  place->focus == id);
    else if (id == PANE_RETAINERS && place->subject == NO_OBJECT)
        paint_text(area.top + 1, area.left + 1, area.width - 1, PAINT_FAINT, "The cursor is on no object.");
    draw_rule(pane, id == PANE_RETAINERS ? "Retainers" : "Properties", area, place->focus == id);
}

static void draw_panes(const Explorer *explorer, Place *place, Area area)
{
    for (PaneId id = 0; id < PANES; id++)
        place->panes[id].area = (Area){0};
    if (!place_has_objects(place) || explorer->maximised || COLS < SPLIT_COLUMNS || LINES < SPLIT_LINES) {
        draw_pane(place, place->focus, area);
        return;
    }
    int upper = CLAMP(area.height * explorer->view_height / 100, 4, area.height - 3),
        left = area.width * explorer->retainers_width / 100;
    draw_pane(place, PANE_VIEW, (Area){area.top, 0, upper, area.width});
    draw_pane(place, PANE_RETAINERS, (Area){area.top + upper, 0, area.height - upper, left});
    draw_pane(place, PANE_PROPERTIES,
              (Area){area.top + upper, left + 1, area.height - upper, area.width - left - 1});
    /* Plain, since it is sent again with each line that changes on both sides of it. */
    for (int row = upper; row < area.height; row++)
        paint_text(area.top + row, left, 1, row == upper ? PAINT_RULE : PAINT_TEXT, row == upper ? "┬" : "│");
}

void screen_draw(Explorer *explorer)
{
    Place *place = explorer_place(explorer);
    erase();
    if (COLS < LEAST_COLUMNS || LINES < LEAST_LINES) {
        paint_text(0, 0, COLS, PAINT_TEXT, "Window too small");
    } else {
        bars_draw_header(explorer);
        if (place) {
            bars_draw_tabs(explorer);
            draw_panes(explorer, place, (Area){2, 0, LINES - 3, COLS});
        }
        status_draw(explorer);
    }
    terminal_show(explorer->prompt_lead != NULL);
}
