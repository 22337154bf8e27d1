/* The lines around the panes: the header, the tabs and the key bar. */
#include "tui/explorer.h"

#include "base/text.h"
#include "views/label.h"
#include "views/views.h"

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

/* The dump's name with as many of its totals as fit. */
static char *describe_dump(const State *state, int room)
{
    const Facts *facts = &state->heap->facts;
    g_autofree char *objects = g_strdup_printf(" · %s objects", figure_count(facts->objects).text);
    g_autofree char *size =
        g_strconcat(" · ", label_mass((Mass){0, facts->shallow_bytes, facts->native_bytes}).text, NULL);
    g_autofree char *bytes = g_strconcat(" · ", figure_size(facts->shallow_bytes).text, NULL);
    const char *totals[][2] = {{objects, size}, {objects, bytes}, {objects, ""}, {bytes, ""}};
    for (size_t i = 0; facts->objects && i < G_N_ELEMENTS(totals); i++) {
        g_autofree char *text = g_strconcat(state->title, totals[i][0], totals[i][1], NULL);
        if (paint_width(text) <= room)
            return g_steal_pointer(&text);
    }
    return paint_without_middle(state->title, room);
}

void bars_draw_header(const Explorer *explorer)
{
    const State *state = explorer->state;
    g_autoptr(GString) verdict = g_string_new(NULL);
    if (state && heap_has(state->heap, HAS_OBJECTS)) {
        append_verdict(state, g_string_append_c(verdict, ' '));
        g_string_append_c(verdict, ' ');
    }
    int right = MAX(COLS - paint_width(verdict->str), 0);
    paint_fill(0, 0, COLS, PAINT_HEADER, " ");
    int left = paint_text(0, 0, right, PAINT_HEADER, right >= 40 ? " heaptui  " : " ");
    g_autofree char *dump = state ? describe_dump(state, right - left - 1) : g_strdup(explorer->opening);
    paint_text(0, left, right - left - 1, PAINT_HEADER, dump ? dump : "");
    paint_text(0, right, COLS, state && state->findings->member_count ? PAINT_ALERT : PAINT_HEADER,
               verdict->str);
}

typedef enum { TABS_ROOMY, TABS_TIGHT, TABS_DIGITS } TabStyle;

/* The tabs are whatever the digits are bound to. Returns the cells that they need. */
static int draw_tabs(Explorer *explorer, TabStyle style)
{
    int left = 0;
    paint_fill(1, 0, COLS, PAINT_TEXT, " ");
    for (int digit = 1; digit <= TABS; digit++) {
        const char *key = terminal_key_name('0' + digit), *line = bound_command(explorer->bindings, key);
        g_autofree char *name = g_strndup(line, line ? strcspn(line, " ;") : 0);
        explorer->tabs[digit] = (Area){0};
        if (!name || !*name)
            continue;
        bool current = g_strcmp0(name, explorer_place(explorer)->command) == 0;
        *name = g_ascii_toupper(*name);
        g_autofree char *label = style == TABS_ROOMY ? g_strdup_printf(" %s ", name)
                                                     : g_strdup(style == TABS_TIGHT || current ? name : "");
        int start = left++;
        if (current && style == TABS_ROOMY)
            paint_text(1, start, COLS - start, PAINT_TAB_CURRENT, " ");
        paint_text(1, left, COLS - left, current ? PAINT_TAB_CURRENT : PAINT_KEY, key);
        paint_text(1, left + 1, COLS - left - 1, current ? PAINT_TAB_CURRENT : PAINT_TAB, label);
        left += 1 + paint_width(label);
        explorer->tabs[digit] = (Area){1, start, 1, left - start};
    }
    return left;
}

void bars_draw_tabs(Explorer *explorer)
{
    for (TabStyle style = TABS_ROOMY; draw_tabs(explorer, style) > COLS - 3 && style < TABS_DIGITS;)
        style++;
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

typedef struct {
    const char *command, *label;
} Hint;

/* The most useful first, since a narrow screen shows only so many. */
static const Hint *hints_for(const Place *place)
{
    static const Hint leaks[] = {{"enter", "open"},
                                 {"toward-root", "to root"},
                                 {"fix", "fix"},
                                 {"explain", "explain"},
                                 {"prompt filter", "filter"},
                                 {"group", "group"},
                                 {"pane next", "pane"},
                                 {"search", "search"},
                                 {"sort", "sort"},
                                 {"prompt", "command"},
                                 {0}};
    static const Hint objects[] = {{"enter", "open"},
                                   {"toward-root", "to root"},
                                   {"prompt filter", "filter"},
                                   {"sort", "sort"},
                                   {"pane next", "pane"},
                                   {"search", "search"},
                                   {"back", "back"},
                                   {"goto", "go to"},
                                   {"fix", "fix"},
                                   {"prompt", "command"},
                                   {0}};
    static const Hint retainers[] = {{"toward-root", "to root"},
                                     {"toward-object", "to object"},
                                     {"next-path", "next path"},
                                     {"cut", "cut"},
                                     {"pane next", "pane"},
                                     {"enter", "go to"},
                                     {"uncut", "uncut"},
                                     {"source", "source"},
                                     {"copy chain", "copy"},
                                     {"set raw toggle", "raw"},
                                     {0}};
    static const Hint properties[] = {
        {"expand", "open"},       {"collapse", "fold"},      {"enter", "go to"},
        {"cut", "cut"},           {"pane next", "pane"},     {"search", "search"},
        {"maximise", "maximise"}, {"set raw toggle", "raw"}, {0}};
    static const Hint fix[] = {
        {"apply", "apply these cuts"}, {"copy row", "copy"}, {"prompt write", "write"}, {0}};
    static const Hint chart[] = {{"enter", "zoom"},
                                 {"group", "other tree"},
                                 {"search", "search"},
                                 {"maximise", "maximise"},
                                 {"goto", "go to"},
                                 {"prompt filter", "filter"},
                                 {0}};
    static const Hint document[] = {{"move page-down", "page"}, {"search", "search"},  {"copy row", "copy"},
                                    {"prompt write", "write"},  {"prompt", "command"}, {0}};
    static const Hint other[] = {
        {"enter", "open"}, {"search", "search"}, {"copy row", "copy"}, {"prompt", "command"}, {0}};
    PaneKind kind = place->panes[PANE_VIEW].kind;
    return place->focus == PANE_RETAINERS           ? retainers
           : place->focus == PANE_PROPERTIES        ? properties
           : place_view(place)->apply               ? fix
           : kind == PANE_CHART                     ? chart
           : kind == PANE_DOCUMENT                  ? document
           : !place_has_objects(place)              ? other
           : place_view(place)->maker == leaks_view ? leaks
                                                    : objects;
}

/* Returns where the next one goes. */
static int draw_hint(const GArray *bindings, Hint hint, int left)
{
    const char *key = key_for(bindings, hint.command);
    if (!key || left + paint_width(key) + 1 + paint_width(hint.label) > COLS)
        return left;
    left += paint_text(LINES - 1, left, COLS, PAINT_KEY, key) + 1;
    return left + paint_text(LINES - 1, left, COLS, PAINT_TAB, hint.label) + 2;
}

void bars_draw_keys(const Explorer *explorer)
{
    int left = draw_hint(explorer->bindings, (Hint){"help", "help"}, 1);
    left = draw_hint(explorer->bindings, (Hint){"close", explorer->current ? "close" : "quit"}, left);
    for (const Hint *hint = hints_for(explorer_place(explorer)); hint->command; hint++)
        left = draw_hint(explorer->bindings, *hint, left);
}
