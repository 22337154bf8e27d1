/* What keys and typed lines do. */
#include "tui/explorer.h"

#include "output/print.h"
#include "views/views.h"

enum { RESIZE_STEP = 8, WHEEL_LINES = 3 };

/* The position of an action's argument among its choices, or -1. */
static int choice_of(const CommandCall *call, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (g_strcmp0(call->words[0], choices[i]) == 0)
            return i;
    error_set(error, "usage: %s %s", call->command->name, call->command->usage);
    return -1;
}

static bool move_cursor(Pane *pane, const CommandCall *call, GError **error)
{
    long page = MAX(pane->area.height - 1, 2), half = MAX(page / 2, 2);
    int choice = choice_of(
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

static void expand(Explorer *explorer, Pane *pane)
{
    g_auto(Row) row = row_new(0);
    if (pane_is_chart(pane)) {
        chart_move_across(pane, 1);
    } else if (pane_load(pane, &row) && position_opened(pane->cursor)) {
        pane_move(pane, position_opened(pane->cursor)->rows->count > 0);
    } else if (row.opens) {
        OpenJob job = {pane, explorer->session->task, NULL};
        job_run(explorer, run_open, &job, JOB_WAITED_FOR);
        if (job.branch)
            listing_attach(job.branch);
    }
}

static void close_row(Pane *pane)
{
    for (Position at = pane->top; at.branch; at = position_parent(at))
        if (position_equal(at, pane->cursor))
            pane->top = pane->cursor;
    listing_close(pane->cursor);
}

static void collapse(Pane *pane)
{
    if (pane_is_chart(pane))
        chart_move_across(pane, -1);
    else if (pane->cursor.branch && position_opened(pane->cursor))
        close_row(pane);
    else if (pane->cursor.branch && pane->cursor.branch->parent)
        pane->cursor = position_parent(pane->cursor);
}

/* A reference or a single object is gone to; a group opens in place. */
static bool enter(Explorer *explorer, Pane *pane, GError **error)
{
    g_auto(Row) row = row_new(0);
    if (!pane_load(pane, &row))
        return true;
    bool lower = explorer_place(explorer)->focus != PANE_VIEW;
    if (pane_is_chart(pane))
        chart_toggle_zoom(pane);
    else if (row.command->len)
        return explorer_run_line(explorer, row.command->str, JOB_WAITED_FOR, error);
    else if (row.object != NO_OBJECT && (lower || !row.opens))
        return explorer_run_line(explorer, "goto", JOB_WAITED_FOR, error);
    else if (position_opened(pane->cursor))
        close_row(pane);
    else
        expand(explorer, pane);
    return true;
}

static bool step_along_path(Explorer *explorer, Action action, GError **error)
{
    Place *place = explorer_place(explorer);
    Pane *pane = &place->panes[PANE_RETAINERS];
    if (!pane->listing || !place_has_objects(place))
        return failure(error, "the cursor is on no object");
    place->focus = PANE_RETAINERS;
    if (action == ACTION_NEXT_PATH) {
        explorer_next_path(explorer);
    } else if (action == ACTION_FROM_ROOT) {
        place->focus = pane->cursor.branch->parent ? PANE_RETAINERS : PANE_VIEW;
        pane->cursor = pane->cursor.branch->parent ? position_parent(pane->cursor) : pane->cursor;
    } else {
        if (!position_opened(pane->cursor))
            expand(explorer, pane);
        if (position_opened(pane->cursor) && position_opened(pane->cursor)->rows->count)
            pane_move(pane, 1);
        else
            screen_say(explorer, false, "The path ends here.");
    }
    return true;
}

static bool change_pane(Explorer *explorer, const CommandCall *call, GError **error)
{
    Place *place = explorer_place(explorer);
    int choice = choice_of(call, (const char *[]){"next", "previous", NULL}, error);
    do
        place->focus = (place->focus + (choice < 0 ? 0 : 1 + (unsigned)choice)) % PANES;
    while (place->focus != PANE_VIEW && choice >= 0 &&
           (!place->panes[place->focus].listing || !place_has_objects(place)));
    return choice >= 0;
}

static bool resize(Explorer *explorer, const CommandCall *call, GError **error)
{
    PaneId focus = explorer_place(explorer)->focus;
    int choice = choice_of(call, (const char *[]){"taller", "shorter", "wider", "narrower", NULL}, error);
    int *share = choice < 2 ? &explorer->view_height : &explorer->retainers_width;
    bool grows = (choice % 2 == 0) == (choice < 2 ? focus == PANE_VIEW : focus != PANE_PROPERTIES);
    if (choice >= 0)
        *share = CLAMP(*share + (grows ? RESIZE_STEP : -RESIZE_STEP), 15, 85);
    return choice >= 0;
}

typedef struct {
    Pane moved;
    Pattern *pattern;
    int step;
    Task *task;
    bool found;
} SearchJob;

static void run_search(void *context)
{
    SearchJob *job = context;
    task_begin(job->task, "Searching", 0);
    job->found = pane_search(&job->moved, job->pattern, job->step, job->task);
}

static bool search(Explorer *explorer, const CommandCall *call, GError **error)
{
    Action action = call->command->action;
    g_autofree char *typed = action != ACTION_SEARCH ? g_strdup("")
                             : *call->text           ? g_strdup(call->text)
                                                     : prompt_read(explorer->prompt, "/", "", SIZE_MAX);
    if (!typed)
        return true;
    g_autoptr(GError) mistake = NULL;
    g_autoptr(Pattern) pattern =
        *typed || explorer->search ? pattern_new(*typed ? typed : explorer->search, true, &mistake) : NULL;
    if (!pattern)
        return failure(error, "%s", mistake ? mistake->message : "there is no search to repeat");
    if (*typed) {
        g_free(explorer->search);
        explorer->search = g_steal_pointer(&typed);
    }
    Pane *pane = explorer_pane(explorer);
    SearchJob job = {*pane, pattern, action == ACTION_SEARCH_PREVIOUS ? -1 : 1, explorer->session->task,
                     false};
    job_run(explorer, run_search, &job, JOB_WAITED_FOR);
    pane->cursor = job.moved.cursor;
    pane->selected = job.moved.selected;
    return job.found || (task_check(job.task, error) && pattern_check(pattern, error) &&
                         failure(error, "no row matches %s", explorer->search));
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
        screen_say(explorer, true, "column %zu: %s", error_column(mistake), mistake->message);
        cursor = error_column(mistake) - 1;
    }
}

typedef struct {
    const State *state;
    Object object;
    Task *task;
    char *text;
} ChainJob;

static void print_chain(void *context)
{
    ChainJob *job = context;
    Request request = {.object = job->object, .printing = true};
    g_autoptr(Listing) listing =
        listing_open(paths_view(job->state, &request, job->task, NULL), job->task, NULL);
    size_t size;
    FILE *memory = listing ? open_memstream(&job->text, &size) : NULL;
    if (memory) {
        print_listing(&(Printer){memory, FORMAT_TEXT, SIZE_MAX, SIZE_MAX, false, job->task}, listing);
        fclose(memory);
    }
}

static bool copy(Explorer *explorer, const CommandCall *call, GError **error)
{
    const Place *place = explorer_place(explorer);
    const Pane *pane = explorer_pane(explorer);
    int choice = choice_of(call, (const char *[]){"row", "chain", NULL}, error);
    g_auto(Row) row = row_new(view_cells(pane->listing->view, false));
    g_autoptr(GString) text = g_string_new(NULL);
    if (choice == 0 && pane_load(pane, &row)) {
        for (size_t i = 0; i < pane->listing->view->columns->len; i++) {
            Cell cell = view_column(pane->listing->view, i)->cell;
            if (row_wants(&row, cell) && row_has(&row, cell) && cell != CELL_SHARE)
                row_append_cell(&row, cell, false, g_string_append(text, text->len ? "  " : ""));
        }
    } else if (choice == 1 && place_has_objects(place) && place->subject != NO_OBJECT) {
        ChainJob job = {pane->listing->view->state, place->subject, explorer->session->task, NULL};
        if (job_run(explorer, print_chain, &job, JOB_WAITED_FOR) && job.text)
            g_string_assign(text, job.text);
        free(job.text);
    }
    if (text->len == 0)
        return choice >= 0 && failure(error, "there is nothing to copy");
    terminal_copy(text->str);
    screen_say(explorer, false, "Copied the %s, if your terminal takes OSC 52.", call->words[0]);
    return true;
}

static bool edit(Explorer *explorer, GError **error)
{
    const Pane *pane = explorer_pane(explorer);
    const View *view = pane->listing->view;
    g_auto(Row) row = row_new(0);
    Object object = view->document ? view->request.object : pane_load(pane, &row) ? row.object : NO_OBJECT;
    if (object == NO_OBJECT)
        return failure(error, "the cursor is on no object");
    uint32_t line;
    g_autofree char *path =
        source_find(view->state, explorer->session->settings.source_root, object, &line, error);
    const char *editor = g_getenv("VISUAL") && *g_getenv("VISUAL") ? g_getenv("VISUAL") : g_getenv("EDITOR");
    g_auto(GStrv) words = NULL;
    if (!path || !g_shell_parse_argv(editor && *editor ? editor : "vi", NULL, &words, error))
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *position = g_strdup_printf("+%u", line);
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_addv(builder, (const char *[]){position, path, NULL});
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return terminal_run(arguments, error);
}

static void close_place(Explorer *explorer)
{
    explorer->quitting = explorer->current == 0;
    if (explorer->quitting)
        return;
    g_ptr_array_set_size(explorer->places, (int)explorer->current);
    explorer_go(explorer, explorer->current - 1);
}

static bool apply(Explorer *explorer, GError **error)
{
    g_autofree char *commands = g_strdup(explorer_place(explorer)->panes[PANE_VIEW].listing->view->apply);
    if (!commands || !*commands)
        return failure(error, "there are no cuts to apply: `fix` finds them");
    if (explorer->current > 0)
        close_place(explorer);
    return explorer_run_line(explorer, commands, JOB_WAITED_FOR, error);
}

static bool travel(Explorer *explorer, bool back, GError **error)
{
    size_t place = back ? explorer->current - 1 : explorer->current + 1;
    if (place >= explorer->places->len)
        return failure(error, back ? "this is the first view" : "this is the latest view");
    explorer_go(explorer, place);
    return true;
}

static bool act(Explorer *explorer, const CommandCall *call, GError **error)
{
    Pane *pane = explorer_pane(explorer);
    switch (call->command->action) {
    case ACTION_MOVE:
        return move_cursor(pane, call, error);
    case ACTION_EXPAND:
        return expand(explorer, pane), true;
    case ACTION_COLLAPSE:
        return collapse(pane), true;
    case ACTION_ENTER:
        return enter(explorer, pane, error);
    case ACTION_TO_ROOT:
    case ACTION_FROM_ROOT:
    case ACTION_NEXT_PATH:
        return step_along_path(explorer, call->command->action, error);
    case ACTION_PANE:
        return change_pane(explorer, call, error);
    case ACTION_RESIZE:
        return resize(explorer, call, error);
    case ACTION_MAXIMISE:
        return explorer->maximised = !explorer->maximised, true;
    case ACTION_BACK:
    case ACTION_FORWARD:
        return travel(explorer, call->command->action == ACTION_BACK, error);
    case ACTION_PROMPT:
        return ask_for_command(explorer, call, error);
    case ACTION_SEARCH:
    case ACTION_SEARCH_NEXT:
    case ACTION_SEARCH_PREVIOUS:
        return search(explorer, call, error);
    case ACTION_COPY:
        return copy(explorer, call, error);
    case ACTION_EDIT:
        return edit(explorer, error);
    case ACTION_APPLY:
        return apply(explorer, error);
    case ACTION_REPAINT:
        return clearok(curscr, true), true;
    case ACTION_CLOSE:
        return close_place(explorer), true;
    default:
        return explorer->quitting = true;
    }
}

bool explorer_run_line(Explorer *explorer, const char *line, JobManner manner, GError **error)
{
    g_autoptr(GPtrArray) calls = line_parse(line, true, error);
    bool done = calls != NULL;
    for (size_t i = 0; done && i < calls->len && !explorer->quitting; i++) {
        CommandCall *call = calls->pdata[i];
        Action action = call->command->action;
        /* While keys pour in, the lower panes lag behind a cursor in the view; anything that needs them
         * waits. */
        if (explorer_place(explorer) && (explorer_place(explorer)->focus != PANE_VIEW ||
                                         (action >= ACTION_TO_ROOT && action <= ACTION_NEXT_PATH) ||
                                         action == ACTION_PANE || action == ACTION_COPY))
            explorer_follow(explorer, JOB_WAITED_FOR);
        done = action ? act(explorer, call, error) : explorer_call(explorer, call, manner, error);
    }
    /* After cuts, whose message is on show by now. */
    if (explorer_place(explorer) && explorer->session->state &&
        explorer->session->cuts != explorer->session->state->cuts && !task_cancelled(explorer->session->task))
        explorer_go(explorer, explorer->current);
    return done;
}

static const char *line_for_click(Explorer *explorer, const MEVENT *event)
{
    Place *place = explorer_place(explorer);
    for (int tab = 1; event->y == 1 && tab < (int)G_N_ELEMENTS(explorer->tab_ends); tab++)
        if (event->x < explorer->tab_ends[tab])
            return bound_command(explorer->bindings, terminal_key_name('0' + tab));
    for (PaneId id = 0; id < PANES; id++) {
        Pane *pane = &place->panes[id];
        int row = event->y - pane->area.top, column = event->x - pane->area.left;
        if (!pane->cursor.branch || row < 0 || row >= pane->area.height || column < -1 ||
            column >= pane->area.width)
            continue;
        Pane before = *pane;
        bool focused = place->focus == id;
        place->focus = id;
        if (!(event->bstate & BUTTON1_PRESSED)) {
            pane_move(pane, event->bstate & BUTTON4_PRESSED ? -WHEEL_LINES : WHEEL_LINES);
            return NULL;
        }
        if (pane_is_chart(pane))
            chart_click(pane, row, column);
        else
            for (pane->cursor = pane->top; row-- > 0 && position_next(pane->cursor).branch;)
                pane->cursor = position_next(pane->cursor);
        return focused && position_equal(before.cursor, pane->cursor) && before.selected == pane->selected
                   ? "enter"
                   : NULL;
    }
    return NULL;
}

void explorer_press(Explorer *explorer, Key key)
{
    g_string_truncate(explorer->message, 0);
    explorer->session->task->cancelled = false;
    const char *line = key.code == KEY_MOUSE ? line_for_click(explorer, &key.mouse)
                                             : bound_command(explorer->bindings, terminal_key_name(key.code));
    g_autoptr(GError) error = NULL;
    if (!line && key.code == CONTROL('c'))
        screen_say(explorer, false, "Type Q or :quit to quit.");
    else if (line && !explorer_run_line(explorer, line, JOB_WAITED_FOR, &error))
        screen_say(explorer, !error_is_cancellation(error), "%s",
                   error_is_cancellation(error) ? "Cancelled." : error->message);
}
