/* Runs a line of commands: the actions here and in the files that actions.h names, and the rest as jobs. */
#include "tui/actions.h"

enum { RESIZE_STEP = 8, LEAST_SHARE = 15, MOST_SHARE = 85 };

int action_choice(const CommandCall *call, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (g_strcmp0(call->words[0], choices[i]) == 0)
            return i;
    call_usage(call, error);
    return -1;
}

static bool change_pane(Explorer *explorer, const CommandCall *call, GError **error)
{
    Place *place = explorer_place(explorer);
    int choice = action_choice(call, (const char *[]){"next", "previous", NULL}, error);
    if (choice < 0)
        return false;
    do
        place->focus = (place->focus + (choice == 0 ? 1 : PANES - 1)) % PANES;
    while (!place->panes[place->focus].listing);
    return true;
}

static bool resize(Explorer *explorer, const CommandCall *call, GError **error)
{
    PaneId focus = explorer_place(explorer)->focus;
    int choice = action_choice(call, (const char *[]){"taller", "shorter", "wider", "narrower", NULL}, error);
    if (choice < 0)
        return false;
    /* The shares are those of the upper and the left pane, which shrink as the others grow. */
    bool vertical = choice < 2, larger = choice % 2 == 0;
    bool has_the_share = vertical ? focus == PANE_VIEW : focus != PANE_PROPERTIES;
    int *share = vertical ? &explorer->view_height : &explorer->retainers_width;
    *share = CLAMP(*share + (larger == has_the_share ? RESIZE_STEP : -RESIZE_STEP), LEAST_SHARE, MOST_SHARE);
    return true;
}

/* A mistake at a column opens the line again, with the cursor there. */
static bool ask_for_command(Explorer *explorer, const CommandCall *call, GError **error)
{
    const char *filter = g_str_equal(call->text, "filter") ? explorer->session->filter : NULL;
    bool spaced = *call->text && !g_str_has_suffix(call->text, "@");
    g_autofree char *line = g_strconcat(call->text, spaced ? " " : "", filter, NULL);
    for (size_t cursor = SIZE_MAX;;) {
        g_autofree char *initial = g_steal_pointer(&line);
        g_autoptr(GError) mistake = NULL;
        if (!(line = prompt_read(explorer->prompt, ":", initial, cursor)) ||
            explorer_run_line(explorer, line, JOB_WAITED_FOR, &mistake))
            return true;
        if (!error_column(mistake)) {
            g_propagate_error(error, g_steal_pointer(&mistake));
            return false;
        }
        status_complain(explorer, mistake);
        cursor = error_column(mistake) - 1;
    }
}

static void close_place(Explorer *explorer)
{
    if (explorer->current == 0)
        explorer->quitting = true;
    else
        places_close(explorer);
}

static bool apply(Explorer *explorer, const CommandCall *call G_GNUC_UNUSED, GError **error)
{
    g_autofree char *commands = g_strdup(place_view(explorer_place(explorer))->apply);
    if (!commands || !*commands)
        return failure(error, "there are no cuts to apply: `fix` finds them");
    if (explorer->current > 0)
        places_close(explorer);
    return explorer_run_line(explorer, commands, JOB_WAITED_FOR, error);
}

static bool travel(Explorer *explorer, const CommandCall *call, GError **error)
{
    bool back = call->command->action == ACTION_BACK;
    size_t place = back ? explorer->current - 1 : explorer->current + 1;
    if (place >= explorer->places->len)
        return failure(error, "this is the %s view", back ? "first" : "latest");
    places_go(explorer, place);
    return true;
}

static bool act(Explorer *explorer, const CommandCall *call, GError **error)
{
    static ActionFunction *const functions[ACTION_QUIT + 1] = {
        [ACTION_MOVE] = action_move,
        [ACTION_EXPAND] = action_expand,
        [ACTION_COLLAPSE] = action_collapse,
        [ACTION_ENTER] = action_enter,
        [ACTION_PANE] = change_pane,
        [ACTION_RESIZE] = resize,
        [ACTION_BACK] = travel,
        [ACTION_FORWARD] = travel,
        [ACTION_TO_ROOT] = action_step_along_path,
        [ACTION_FROM_ROOT] = action_step_along_path,
        [ACTION_NEXT_PATH] = action_step_along_path,
        [ACTION_PROMPT] = ask_for_command,
        [ACTION_SEARCH] = action_search,
        [ACTION_SEARCH_NEXT] = action_search,
        [ACTION_SEARCH_PREVIOUS] = action_search,
        [ACTION_COPY] = action_copy,
        [ACTION_EDIT] = action_edit,
        [ACTION_APPLY] = apply,
    };
    Action action = call->command->action;
    if (functions[action])
        return functions[action](explorer, call, error);
    if (action == ACTION_MAXIMISE)
        explorer->maximised = !explorer->maximised;
    else if (action == ACTION_REPAINT)
        terminal_repaint();
    else if (action == ACTION_CLOSE)
        close_place(explorer);
    else
        explorer->quitting = true;
    return true;
}

/* While keys pour in, the lower panes lag behind a cursor in the view. */
static bool needs_lower_panes(const Place *place, Action action)
{
    return place->focus != PANE_VIEW || action == ACTION_TO_ROOT || action == ACTION_FROM_ROOT ||
           action == ACTION_NEXT_PATH || action == ACTION_PANE || action == ACTION_COPY;
}

bool explorer_run_line(Explorer *explorer, const char *line, JobManner manner, GError **error)
{
    const Session *session = explorer->session;
    g_autoptr(GPtrArray) calls = line_parse(line, true, error);
    bool done = calls != NULL;
    for (size_t i = 0; done && i < calls->len && !explorer->quitting; i++) {
        CommandCall *call = calls->pdata[i];
        Action action = call->command->action;
        if (explorer_place(explorer) && needs_lower_panes(explorer_place(explorer), action))
            follow_cursor(explorer, JOB_WAITED_FOR);
        done = action ? act(explorer, call, error) : places_call(explorer, call, manner, error);
    }
    /* The views follow cuts only now, with what the cuts free already on show. */
    if (explorer_place(explorer) && !explorer->quitting && session->state &&
        session->cuts != session->state->cuts && !task_cancelled(session->task))
        places_go(explorer, explorer->current);
    return done;
}
