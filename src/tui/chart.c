/* Draws a pane as an icicle chart and moves in it. The zoomed node fills the width, under its ancestors. */
#include "tui/pane.h"

#include "base/text.h"
#include "views/views.h"

enum { ANCESTORS_SHOWN = 2 };

typedef struct {
    uint32_t share;
    int row;
    double left, width;
} Box;

static const Share *share_of(const Pane *pane, uint32_t share)
{
    return breakdown_share(pane->listing->view->breakdown, share);
}

static double weight_of(const Pane *pane, uint32_t share)
{
    return (double)flame_weight(pane->listing->view, share);
}

/* The boxes that are at least one cell wide, from the top. */
static GArray *lay_out(const Pane *pane)
{
    GArray *boxes = g_array_new(false, false, sizeof(Box));
    int row =
        (int)MIN(share_of(pane, pane->zoomed)->depth, (uint32_t)MIN(ANCESTORS_SHOWN, pane->area.height / 3));
    for (uint32_t share = pane->zoomed, above = 0; (int)above <= row;
         share = share_of(pane, share)->parent, above++)
        g_array_prepend_vals(boxes, &(Box){share, row - (int)above, 0, pane->area.width}, 1);
    for (size_t next = boxes->len - 1; next < boxes->len; next++) {
        Box parent = g_array_index(boxes, Box, next), box = {.row = parent.row + 1, .left = parent.left};
        for (uint32_t i = 0; i < share_of(pane, parent.share)->child_count && box.row < pane->area.height;
             i++, box.left += box.width) {
            box.share = breakdown_child(pane->listing->view->breakdown, parent.share, i);
            box.width = parent.width * weight_of(pane, box.share) / MAX(weight_of(pane, parent.share), 1);
            if (box.width < 1)
                break;
            g_array_append_val(boxes, box);
        }
    }
    return boxes;
}

static bool shows(const GArray *boxes, uint32_t share)
{
    for (size_t i = 0; i < boxes->len; i++)
        if (g_array_index(boxes, Box, i).share == share)
            return true;
    return false;
}

/* Zooms as little as brings the selected node into view. */
static GArray *lay_out_with_selection(Pane *pane)
{
    for (;;) {
        uint32_t toward = pane->selected;
        while (toward && share_of(pane, toward)->parent != pane->zoomed && toward != pane->zoomed)
            toward = share_of(pane, toward)->parent;
        bool outside = toward == 0 && pane->zoomed != 0;
        if (outside) {
            pane->zoomed = share_of(pane, pane->zoomed)->parent;
            continue;
        }
        g_autoptr(GArray) boxes = lay_out(pane);
        if (shows(boxes, pane->selected) || toward == pane->zoomed)
            return g_steal_pointer(&boxes);
        pane->zoomed = toward;
    }
}

static Paint paint_of(const Pane *pane, uint32_t share)
{
    const State *state = pane->listing->view->state;
    Object example = share_of(pane, share)->example;
    if (example == NO_OBJECT)
        return share ? PAINT_FLAME_APP + share_of(pane, share)->depth % 2 : PAINT_FLAME_VM;
    return bitset_has(state->paths->leaked, example)
               ? PAINT_FLAME_LEAK
               : PAINT_FLAME_APP + MIN(heap_class_of(state->heap, example)->origin, ORIGIN_VM);
}

static void append_weight(const Pane *pane, uint32_t share, GString *out)
{
    const View *view = pane->listing->view;
    (view->request.by_count ? text_append_count : text_append_size)(out, flame_weight(view, share));
}

static void draw_caption(const Pane *pane, Area area)
{
    const Share *share = share_of(pane, pane->selected);
    g_autoptr(GString) text = g_string_new(NULL);
    flame_append_name(pane->listing->view, pane->selected, text);
    if (share->merged > 1)
        g_string_append_printf(text, " × %s", figure_count(share->merged).text);
    append_weight(pane, pane->selected, g_string_append(text, " · "));
    g_string_append_printf(text, " · %.1f%% of all",
                           100 * weight_of(pane, pane->selected) / MAX(weight_of(pane, 0), 1));
    paint_text(area.top, area.left + 1, area.width - 1, PAINT_HEADING, text->str);
}

void chart_draw(Pane *pane, Area area, bool focused)
{
    pane->area = (Area){area.top + 1, area.left, area.height - 1, area.width};
    pane->page = pane->area.height;
    draw_caption(pane, area);
    if (pane->area.height < 1)
        return;
    g_autoptr(GArray) boxes = lay_out_with_selection(pane);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < boxes->len; i++) {
        const Box *box = &g_array_index(boxes, Box, i);
        int left = (int)(box->left + 0.5), width = (int)(box->left + box->width + 0.5) - left,
            row = pane->area.top + box->row;
        Paint paint = box->share != pane->selected ? paint_of(pane, box->share)
                      : focused                    ? PAINT_CURSOR
                                                   : PAINT_CURSOR_UNFOCUSED;
        /* Among so many colours, the cursor's alone would not stand out. */
        const char *edge = box->share == pane->selected ? "▸" : "▏";
        flame_append_name(pane->listing->view, box->share, g_string_assign(text, edge));
        if (width > paint_width(text->str) + 10)
            append_weight(pane, box->share, g_string_append_c(text, ' '));
        paint_fill(row, area.left + left, width, paint, " ");
        paint_text(row, area.left + left, width, paint, width > 4 ? text->str : edge);
    }
}

void chart_move_down(Pane *pane, long levels)
{
    for (; levels < 0 && pane->selected; levels++)
        pane->selected = share_of(pane, pane->selected)->parent;
    for (; levels > 0 && share_of(pane, pane->selected)->child_count; levels--)
        pane->selected = breakdown_child(pane->listing->view->breakdown, pane->selected, 0);
}

void chart_move_across(Pane *pane, int step)
{
    /* To the next box on show in this row; past the last, to a sibling too thin to be shown. */
    g_autoptr(GArray) boxes = pane->area.height > 0 ? lay_out_with_selection(pane) : NULL;
    for (size_t i = 0; boxes && i < boxes->len; i++) {
        size_t next = i + (size_t)step;
        if (g_array_index(boxes, Box, i).share == pane->selected && next < boxes->len &&
            g_array_index(boxes, Box, next).row == g_array_index(boxes, Box, i).row) {
            pane->selected = g_array_index(boxes, Box, next).share;
            return;
        }
    }
    const Breakdown *breakdown = pane->listing->view->breakdown;
    uint32_t parent = share_of(pane, pane->selected)->parent, count = share_of(pane, parent)->child_count;
    for (uint32_t i = 0; pane->selected && i < count; i++) {
        if (breakdown_child(breakdown, parent, i) == pane->selected && i + (uint32_t)step < count) {
            pane->selected = breakdown_child(breakdown, parent, i + (uint32_t)step);
            return;
        }
    }
}

void chart_toggle_zoom(Pane *pane)
{
    pane->zoomed = pane->zoomed == pane->selected ? 0 : pane->selected;
}

bool chart_click(Pane *pane, int row, int column)
{
    g_autoptr(GArray) boxes = lay_out(pane);
    for (size_t i = 0; i < boxes->len; i++) {
        const Box *box = &g_array_index(boxes, Box, i);
        if (box->row == row && column + 0.5 >= box->left && column + 0.5 < box->left + box->width) {
            pane->selected = box->share;
            return true;
        }
    }
    return false;
}

/* Matches come in the order of their weight, the heaviest first. */
bool chart_search(Pane *moved, Pattern *pattern, int step, const Task *task)
{
    const View *view = moved->listing->view;
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Keyed));
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t share = 1; share < view->breakdown->shares->len && !task_cancelled(task); share++) {
        flame_append_name(view, share, g_string_truncate(name, 0));
        if (pattern_matches(pattern, name->str))
            g_array_append_vals(matches, &(Keyed){~flame_weight(view, share), share}, 1);
    }
    sort_keyed((Keyed *)(void *)matches->data, matches->len);
    size_t next = 0;
    for (size_t i = 0; i < matches->len; i++)
        if (g_array_index(matches, Keyed, i).item == moved->selected)
            next = (i + matches->len + (size_t)step) % matches->len;
    if (matches->len)
        moved->selected = g_array_index(matches, Keyed, next).item;
    return matches->len > 0;
}
