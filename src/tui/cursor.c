/* The actions that move the cursor and open rows. */
#include "tui/actions.h"

bool action_move(Explorer *explorer, const CommandCall *call, GError **error)
{
    Pane *pane = explorer_pane(explorer);
    /* Typed ahead, the key may come before the pane knows its height. */
    if (pane->page == 0)
        screen_draw(explorer);
    long page = MAX(pane->page - 1, 2), half = MAX(page / 2, 2);
    int choice = action_choice(
        call,
        (const char *[]){"up", "down", "page-up", "page-down", "half-up", "half-down", "top", "bottom", NULL},
        error);
    if (choice >= 0)
        pane_move(pane, (long[]){-1, 1, -page, page, -half, half, LONG_MIN, LONG_MAX}[choice]);
    return choice >= 0;
}

typedef struct {
    const Pane *pane;
    Task *task;
    Branch *branch;
} OpenJob;

static void run_open(void *context)
{
    OpenJob *job = context;
    job->branch = listing_prepare(job->pane->listing, job->pane->cursor, job->task);
}

static void open_row(Explorer *explorer, Pane *pane)
{
    g_auto(Row) row = row_new(0);
    if (!pane_load(pane, &row) || !row.opens || position_opened(pane->cursor))
        return;
    OpenJob job = {pane, explorer->session->task, NULL};
    job_run(explorer, run_open, &job, JOB_WAITED_FOR);
    if (job.branch)
        listing_attach(job.branch);
    pane->just_opened = true;
}

/* False if the row is closed or has nothing beneath it. */
static bool step_into_row(Pane *pane)
{
    Branch *branch = position_opened(pane->cursor);
    if (!branch || branch->rows->count == 0)
        return false;
    pane->cursor = (Position){branch, 0};
    return true;
}

static void close_row(Pane *pane)
{
    for (Position at = pane->top; at.branch; at = position_parent(at))
        if (position_equal(at, pane->cursor))
            pane->top = pane->cursor;
    listing_close(pane->cursor);
}

/* A row with nothing to open is spelt out instead, since its columns may have cut it short. */
bool action_expand(Explorer *explorer, const CommandCall *call G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Pane *pane = explorer_pane(explorer);
    g_auto(Row) row = row_new(0);
    if (pane->kind == PANE_CHART) {
        chart_move_across(pane, 1);
    } else if (pane->kind == PANE_TABLE && pane_load(pane, &row) && !step_into_row(pane)) {
        g_autofree char *text = row.opens ? NULL : pane_row_text(pane);
        if (text)
            status_say(explorer, "%s", text);
        open_row(explorer, pane);
    }
    return true;
}

bool action_collapse(Explorer *explorer, const CommandCall *call G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Pane *pane = explorer_pane(explorer);
    if (pane->kind == PANE_CHART)
        chart_move_across(pane, -1);
    else if (pane->cursor.branch && position_opened(pane->cursor))
        close_row(pane);
    else if (pane->cursor.branch && pane->cursor.branch->parent)
        pane->cursor = position_parent(pane->cursor);
    return true;
}

/* A reference or a single object is gone to; a group opens in place. */
bool action_enter(Explorer *explorer, const CommandCall *call G_GNUC_UNUSED, GError **error)
{
    Pane *pane = explorer_pane(explorer);
    g_auto(Row) row = row_new(0);
    if (!pane_load(pane, &row))
        return true;
    if (pane->kind == PANE_CHART)
        chart_toggle_zoom(pane);
    else if (row.command->len)
        return explorer_run_line(explorer, row.command->str, JOB_WAITED_FOR, error);
    else if (row.object != NO_OBJECT && (pane->follows || !row.opens))
        return explorer_run_line(explorer, "goto", JOB_WAITED_FOR, error);
    else if (position_opened(pane->cursor))
        close_row(pane);
    else
        open_row(explorer, pane);
    return true;
}

bool action_step_along_path(Explorer *explorer, const CommandCall *call, GError **error)
{
    Place *place = explorer_place(explorer);
    Pane *pane = &place->panes[PANE_RETAINERS];
    if (!pane->cursor.branch)
        return failure(error, "the cursor is on no object");
    place->focus = PANE_RETAINERS;
    if (call->command->action == ACTION_NEXT_PATH) {
        follow_next_path(explorer);
    } else if (call->command->action == ACTION_TO_ROOT) {
        open_row(explorer, pane);
        if (!step_into_row(pane))
            status_say(explorer, "The path ends here.");
    } else if (pane->cursor.branch->parent) {
        pane->cursor = position_parent(pane->cursor);
    } else {
        place->focus = PANE_VIEW;
    }
    return true;
}
