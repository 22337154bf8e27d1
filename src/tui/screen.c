/* Lays the screen out and draws all of it. Curses sends only what changed. */
#include "tui/explorer.h"

#include "base/text.h"
#include "views/label.h"
#include "views/views.h"

enum { LEAST_COLUMNS = 24, LEAST_LINES = 8, SPLIT_COLUMNS = 60, SPLIT_LINES = 16, MOST_MESSAGE_LINES = 6 };

void screen_say(Explorer *explorer, bool is_error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(explorer->message, format, arguments);
    va_end(arguments);
    explorer->message_is_error = is_error;
}

bool place_has_objects(const Place *place)
{
    const View *view = place->panes[PANE_VIEW].listing->view;
    return view->maker && view->maker != summary_view && !view->document &&
           heap_has(view->state->heap, HAS_OBJECTS);
}

static void append_verdict(const State *state, GString *out)
{
    const Findings *findings = state->findings;

    if (state_verdict(state) != VERDICT_LEAKS)
        g_string_append(out, state_verdict(state) == VERDICT_CLEAN ? "no leaks" : "leaks unknown");
    else if (findings->member_count == 0)
        g_string_append(out, "all leaks cut free");
    else
        g_string_append_printf(out, "%s leaked: %s of the heap", figure_count(findings->member_count).text,
                               label_share(state, findings->overview.mass).text);
}

static void draw_header(const State *state)
{
    g_autoptr(GString) left = g_string_new(" heaptui  ");
    g_autoptr(GString) right = g_string_new(NULL);
    if (state && heap_has(state->heap, HAS_OBJECTS)) {
        append_verdict(state, g_string_append_c(right, ' '));
        g_string_append_c(right, ' ');
    }
    int room = COLS - paint_width(right->str);
    if (state) {
        const Facts *facts = &state->heap->facts;
        g_autofree char *objects = g_strdup_printf(" · %s objects", figure_count(facts->objects).text);
        g_autofree char *size =
            g_strconcat(" · ", label_mass((Mass){0, facts->shallow_bytes, facts->native_bytes}).text, NULL);
        g_string_append(left, state->title);
        for (size_t i = 0;
             i < 2 && facts->objects && paint_width(left->str) + paint_width(i ? size : objects) < room; i++)
            g_string_append(left, i ? size : objects);
    }
    paint_fill(0, 0, COLS, PAINT_HEADER, " ");
    paint_text(0, 0, room, PAINT_HEADER, left->str);
    paint_text(0, MAX(room, 0), COLS, state && state->findings->member_count ? PAINT_ALERT : PAINT_HEADER,
               right->str);
}

/* The tabs are whatever the digits are bound to. */
static void draw_tabs(Explorer *explorer, const char *current)
{
    for (int digit = 1, left = 0; digit <= 9; digit++) {
        const char *line = bound_command(explorer->bindings, terminal_key_name('0' + digit));
        g_autofree char *name = line ? g_strndup(line, strcspn(line, " ;")) : NULL;
        g_autofree char *tab = name && *name
                                   ? g_strdup_printf(" %d %c%s%s", digit, g_ascii_toupper(*name), name + 1,
                                                     COLS > 90 || g_strcmp0(name, current) == 0 ? " " : "")
                                   : NULL;
        if (tab && left + paint_width(tab) <= COLS)
            left +=
                paint_text(1, left, COLS, g_strcmp0(name, current) == 0 ? PAINT_TAB_CURRENT : PAINT_TAB, tab);
        explorer->tab_ends[digit] = left;
    }
}

static void draw_rule(const Pane *pane, Area area, bool focused)
{
    paint_fill(area.top, area.left, area.width, PAINT_RULE, "─");
    if (!pane->listing)
        return;
    const View *view = pane->listing->view;
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, " %s", view->title);
    if (view->request.filter)
        g_string_append_printf(title, ": %s", view->request.filter);
    if (view->request.narrowing && view_is_narrowed(view))
        g_string_append_printf(title, " · filter: %s", view->request.narrowing);
    g_string_append(title, view->request.raw ? " · raw " : " ");
    g_autofree char *place =
        pane->cursor.branch && !pane_is_chart(pane) && pane->cursor.branch->rows->count > 1
            ? g_strdup_printf(" %s/%s ", figure_count(pane->cursor.index + 1).text,
                              figure_count(pane->cursor.branch->rows->count).text)
            : g_strdup("");
    int right = area.width - 1 - paint_width(place);
    paint_text(area.top, area.left + 1, right - 1, focused ? PAINT_RULE_FOCUSED : PAINT_TAB, title->str);
    paint_text(area.top, area.left + right, area.width - right, PAINT_FAINT, place);
}

static GPtrArray *wrap(const char *text, int width)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text, terminal_ascii());
    return text_wrap(safe->str, (size_t)MAX(width, 2));
}

/* Returns the lines used. */
static int draw_notes(const View *view, Area area)
{
    int used = 0, most = view->rows->count ? MAX(area.height / 3, 1) : area.height - 1;
    for (size_t i = 0; i < view->notes->len && !view->document; i++) {
        g_autoptr(GPtrArray) lines = wrap(view->notes->pdata[i], area.width - 2);
        /* Each note keeps a line for itself before any gets a second. */
        size_t allowed = (size_t)MAX(most - used - (int)(view->notes->len - i - 1), 1);
        for (size_t k = 0; k < MIN(lines->len, allowed) && used < most; k++) {
            g_autofree char *line = k + 1 == allowed && k + 1 < lines->len
                                        ? g_strjoin(" ", lines->pdata[k], lines->pdata[k + 1], NULL)
                                        : g_strdup(lines->pdata[k]);
            paint_text(area.top + used++, area.left + 1, area.width - 2, PAINT_TEXT, line);
        }
    }
    return used;
}

static void draw_pane(Place *place, PaneId id, Area area)
{
    Pane *pane = &place->panes[id];
    draw_rule(pane, area, place->focus == id);
    if (!pane->listing)
        return;
    int above = 1 + (id == PANE_VIEW ? draw_notes(pane->listing->view, (Area){area.top + 1, area.left,
                                                                              area.height - 1, area.width})
                                     : 0);
    Area rest = {area.top + above, area.left, area.height - above, area.width};
    if (pane_is_chart(pane))
        chart_draw(pane, rest, place->focus == id);
    else
        table_draw(pane, rest, id == PANE_VIEW, place->focus == id);
}

static void draw_panes(const Explorer *explorer, Place *place, Area area)
{
    for (PaneId id = 0; id < PANES; id++)
        place->panes[id].area.width = 0;
    if (!place_has_objects(place) || explorer->maximised || COLS < SPLIT_COLUMNS || LINES < SPLIT_LINES) {
        draw_pane(place, place_has_objects(place) ? place->focus : PANE_VIEW, area);
        return;
    }
    int upper = CLAMP(area.height * explorer->view_height / 100, 4, area.height - 3),
        left = area.width * explorer->retainers_width / 100;
    draw_pane(place, PANE_VIEW, (Area){area.top, 0, upper, area.width});
    draw_pane(place, PANE_RETAINERS, (Area){area.top + upper, 0, area.height - upper, left});
    draw_pane(place, PANE_PROPERTIES,
              (Area){area.top + upper, left + 1, area.height - upper, area.width - left - 1});
    for (int row = upper; row < area.height; row++)
        paint_text(area.top + row, left, 1, PAINT_RULE, row == upper ? "┬" : "│");
}

/* The shortest name among the keys that run a command. */
static const char *key_for(const GArray *bindings, const char *command)
{
    const char *key = NULL;
    for (size_t i = 0; i < bindings->len; i++) {
        const Binding *binding = &g_array_index(bindings, Binding, i);
        if (g_str_equal(binding->command, command) && (!key || strlen(binding->key) < strlen(key)))
            key = binding->key;
    }
    return key;
}

static void draw_key_bar(const Explorer *explorer, const Place *place)
{
    static const char *const hints[][2 * 12 + 1] = {
        {"help",    "help",    "enter",         "open",   "toward-root", "to root", "fix",       "fix",
         "explain", "explain", "prompt filter", "filter", "group",       "group",   "pane next", "pane",
         "search",  "search",  "sort",          "sort",   "prompt",      "command", "close",     "close"},
        {"help",      "help",  "toward-root", "to root", "toward-object", "to object", "next-path",
         "next path", "cut",   "cut",         "enter",   "go to",         "pane next", "pane",
         "uncut",     "uncut", "source",      "source",  "copy chain",    "copy",      "set raw toggle",
         "raw"},
        {"help", "help", "expand", "open", "collapse", "close", "enter", "go to", "back", "back", "cut",
         "cut", "pane next", "pane", "search", "search", "set raw toggle", "raw"},
        {"help", "help", "apply", "apply these cuts", "close", "close", "copy row", "copy"},
        {"help", "help", "enter", "zoom", "group", "other tree", "search", "search", "goto", "go to",
         "prompt filter", "filter", "maximise", "maximise", "close", "close"},
        {"close", "close", "move page-down", "page", "search", "search", "prompt", "command", "help", "help"},
    };
    const Pane *pane = &place->panes[place->focus];
    size_t set = !pane->listing               ? 0
                 : pane->listing->view->apply ? 3
                 : pane_is_chart(pane)        ? 4
                 : !place_has_objects(place)  ? 5
                                              : place->focus;
    int left = 1;
    for (const char *const *hint = hints[set]; *hint; hint += 2) {
        const char *key = key_for(explorer->bindings, hint[0]);
        if (!key || left + paint_width(key) + 1 + paint_width(hint[1]) >= COLS)
            continue;
        left += paint_text(LINES - 1, left, COLS, PAINT_KEY, key) + 1;
        left += paint_text(LINES - 1, left, COLS, PAINT_TAB, hint[1]) + 2;
    }
}

static void draw_line_over(int row, Paint paint, const char *text)
{
    paint_fill(row, 0, COLS, PAINT_TEXT, " ");
    paint_text(row, 1, COLS - 2, paint, text);
}

/* Upward from a row, over whatever is there. */
static void draw_message(const Explorer *explorer, int last_row)
{
    g_autoptr(GPtrArray) lines = wrap(explorer->message->str, COLS - 2);
    int count = (int)MIN(lines->len, MOST_MESSAGE_LINES);
    for (int i = 0; i < count; i++)
        draw_line_over(last_row - count + 1 + i, explorer->message_is_error ? PAINT_ERROR : PAINT_HEADING,
                       lines->pdata[i]);
}

static void draw_progress(Explorer *explorer)
{
    const char *const *choices = explorer->choices;
    int count = choices ? (int)MIN(g_strv_length((char **)choices), 9) : 0;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        g_string_printf(line, "%d  %s", i + 1, choices[i]);
        draw_line_over(LINES - 1 - count + i, PAINT_HEADING, line->str);
    }
    progress_append(&explorer->progress, terminal_ascii(), g_string_truncate(line, 0));
    draw_line_over(LINES - 1, PAINT_TEXT,
                   g_string_append(line, count ? "  Type its number, or Esc." : "  Esc cancels.")->str);
}

/* Scrolls sideways to keep the cursor in view, and leaves the terminal's cursor there. */
static void draw_prompt(const Explorer *explorer)
{
    g_autofree char *before = g_strndup(explorer->prompt_text->str, explorer->prompt_cursor);
    size_t skipped = 0;
    while (before[skipped] && paint_width(before + skipped) > COLS - 4)
        skipped = (size_t)(g_utf8_next_char(before + skipped) - before);
    paint_fill(LINES - 1, 0, COLS, PAINT_TEXT, " ");
    paint_text(LINES - 1, 0, 1, PAINT_KEY, explorer->prompt_lead);
    paint_text(LINES - 1, 1, COLS - 2, PAINT_TEXT, explorer->prompt_text->str + skipped);
    move(LINES - 1, 1 + paint_width(before + skipped));
}

void screen_draw(Explorer *explorer)
{
    Place *place = explorer_place(explorer);
    erase();
    if (COLS < LEAST_COLUMNS || LINES < LEAST_LINES) {
        paint_text(0, 0, COLS, PAINT_TEXT, "Window too small");
        refresh();
        return;
    }
    draw_header(explorer->state);
    if (place) {
        draw_tabs(explorer, place->command);
        draw_panes(explorer, place, (Area){2, 0, LINES - 3, COLS});
    }
    bool busy = explorer->prompt_lead || explorer->shows_progress;
    if (explorer->message->len)
        draw_message(explorer, LINES - 1 - busy);
    else if (place && !busy)
        draw_key_bar(explorer, place);
    if (explorer->prompt_lead)
        draw_prompt(explorer);
    else if (explorer->shows_progress)
        draw_progress(explorer);
    curs_set(explorer->prompt_lead != NULL);
    leaveok(stdscr, explorer->prompt_lead == NULL);
    refresh();
}
