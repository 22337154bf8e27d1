/* The : and / lines. libedit edits a buffer on a private pseudo-terminal that nobody reads, and gets its keys
 * from us; only curses touches the real terminal. */
#include "tui/explorer.h"

#include "tui/history.h"

#include <fcntl.h>
#include <histedit.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

/* wchar_t is UTF-32 here whatever the locale, so GLib's conversions serve. */
G_STATIC_ASSERT(sizeof(wchar_t) == sizeof(gunichar));

struct Prompt {
    Explorer *explorer;
    EditLine *editor;
    HistoryW *commands, *searches;
    int master;
    FILE *slave, *nowhere;

    /* Of the line being read. */
    GArray *ready;      /* characters for libedit */
    GString *undecoded; /* the start of a character */
    char *initial;
    size_t initial_cursor;
    bool cancelled;
    char *previewed; /* the filter last tried while typing */
};

static Prompt *prompt_of(EditLine *editor)
{
    void *prompt = NULL;
    el_wget(editor, EL_CLIENTDATA, &prompt);
    return prompt;
}

static wchar_t *widen(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return (wchar_t *)g_utf8_to_ucs4_fast(valid, -1, NULL);
}

/* During Ctrl-R the buffer also holds a newline and the search. */
static void copy_line(Prompt *prompt)
{
    const LineInfoW *line = el_wline(prompt->editor);
    GString *text = g_string_truncate(prompt->explorer->prompt_text, 0);
    prompt->explorer->prompt_cursor = 0;
    for (const wchar_t *at = line->buffer; at < line->lastchar; at++) {
        g_string_append_unichar(text, *at == L'\n' ? ' ' : (gunichar)*at);
        if (at < line->cursor)
            prompt->explorer->prompt_cursor = text->len;
    }
}

static void feed(Prompt *prompt, const wchar_t *characters)
{
    g_array_append_vals(prompt->ready, characters, (unsigned)wcslen(characters));
}

static void decode_byte(Prompt *prompt, int byte)
{
    GString *bytes = g_string_append_c(prompt->undecoded, (char)byte);
    gunichar character = g_utf8_get_char_validated(bytes->str, (gssize)bytes->len);
    if (character == (gunichar)-2)
        return;
    if (g_unichar_validate(character) && !terminal_ascii())
        g_array_append_val(prompt->ready, character);
    g_string_truncate(bytes, 0);
}

static void translate(Prompt *prompt, int code)
{
    static const struct {
        int code;
        const wchar_t *keys;
    } emacs[] = {{KEY_LEFT, L"\002"}, {KEY_RIGHT, L"\006"},     {KEY_UP, L"\020"},      {KEY_DOWN, L"\016"},
                 {KEY_HOME, L"\001"}, {KEY_END, L"\005"},       {KEY_BACKSPACE, L"\b"}, {KEY_RUBOUT, L"\b"},
                 {KEY_DC, L"\030d"},  {CONTROL('d'), L"\030d"}, {KEY_ENTER, L"\n"},     {'\r', L"\n"}};
    GArray *keys = prompt->explorer->keys;
    int next = keys->len ? g_array_index(keys, Key, 0).code : 0;
    bool erases = code == KEY_BACKSPACE || code == KEY_RUBOUT || code == '\b';
    /* Esc is Meta only with a key for words right behind it. */
    if (code == CONTROL('c') || (code == KEY_ESCAPE && next != 'b' && next != 'f' && next != 'd') ||
        (erases && !prompt->explorer->prompt_text->len)) {
        prompt->cancelled = true;
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(emacs); i++) {
        if (emacs[i].code == code) {
            feed(prompt, emacs[i].keys);
            return;
        }
    }
    if (code == CONTROL('l'))
        terminal_repaint();
    else if (code < 0x80)
        feed(prompt, (wchar_t[]){code, 0});
    else if (code <= 0xff)
        decode_byte(prompt, code);
}

/* A filter narrows the view as it is typed. One that is not yet whole is passed over in silence. */
static void preview(Prompt *prompt)
{
    Explorer *explorer = prompt->explorer;
    const char *line = explorer->prompt_text->str;
    if (*explorer->prompt_lead != ':' || !g_str_has_prefix(line, "filter ") || strchr(line, ';') ||
        strstr(line, " --") || g_strcmp0(line, prompt->previewed) == 0 ||
        !place_view(explorer_place(explorer))->narrowable)
        return;
    g_free(prompt->previewed);
    prompt->previewed = g_strdup(line);
    screen_draw(explorer);
    explorer->session->task->cancelled = false;
    g_autoptr(GError) unfinished = NULL;
    if (!explorer_run_line(explorer, prompt->previewed, JOB_YIELDING, &unfinished) &&
        error_is_cancellation(unfinished))
        *prompt->previewed = '\0';
}

static void insert_initial(Prompt *prompt)
{
    g_autofree char *initial = g_steal_pointer(&prompt->initial);
    g_autofree wchar_t *wide = widen(initial);
    if (*wide)
        el_winsertstr(prompt->editor, wide);
    if (prompt->initial_cursor < wcslen(wide))
        el_cursor(prompt->editor, (int)prompt->initial_cursor - (int)wcslen(wide));
}

/* libedit's source of keys, and so the explorer's event loop while the prompt is open. */
static int next_character(EditLine *editor, wchar_t *character)
{
    Prompt *prompt = prompt_of(editor);
    Explorer *explorer = prompt->explorer;
    if (prompt->initial)
        insert_initial(prompt);
    while (prompt->ready->len == 0 && !prompt->cancelled) {
        copy_line(prompt);
        if (explorer->keys->len == 0) {
            preview(prompt);
            follow_cursor(explorer, JOB_YIELDING);
        }
        if (explorer->keys->len == 0) {
            screen_draw(explorer);
            terminal_wait(explorer->keys, -1, -1);
            continue;
        }
        status_clear(explorer);
        translate(prompt, explorer_next_key(explorer).code);
    }
    if (prompt->cancelled)
        return 0;
    *character = g_array_index(prompt->ready, wchar_t, 0);
    g_array_remove_index(prompt->ready, 0);
    return 1;
}

static unsigned char complete(EditLine *editor, wint_t key G_GNUC_UNUSED)
{
    Explorer *explorer = prompt_of(editor)->explorer;
    g_autofree char *line = g_strndup(explorer->prompt_text->str, explorer->prompt_cursor);
    size_t start;
    explorer->session->shown = explorer_place(explorer)->panes[PANE_VIEW].listing;
    g_autoptr(GPtrArray) candidates = complete_line(explorer->session, line, &start);
    explorer->session->shown = NULL;
    if (candidates->len == 0 || *explorer->prompt_lead != ':')
        return CC_NORM;
    /* They are sorted, so all share what the first and the last do. */
    const char *first = candidates->pdata[0], *last = candidates->pdata[candidates->len - 1];
    size_t shared = 0, typed = strlen(line) - start;
    while (first[shared] && first[shared] == last[shared])
        shared++;
    while (shared > typed && (first[shared] & 0xc0) == 0x80)
        shared--;
    bool finished =
        candidates->len == 1 && !g_str_has_suffix(first, "/") && !(start > 0 && line[start - 1] == '"');
    g_autofree char *addition =
        g_strdup_printf("%.*s%s", (int)(shared - typed), first + typed, finished ? " " : "");
    g_autofree wchar_t *wide = widen(addition);
    if (*wide)
        el_winsertstr(editor, wide);
    if (candidates->len > 1) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (size_t i = 0; i < candidates->len; i++)
            g_string_append(g_string_append(list, i ? "  " : ""), candidates->pdata[i]);
        status_say(explorer, "%s", list->str);
    }
    return CC_REFRESH;
}

static wchar_t *no_prompt(EditLine *editor G_GNUC_UNUSED)
{
    return L"";
}

static void remember(HistoryW *history, const char *line)
{
    HistEventW event;
    g_autofree wchar_t *wide = widen(line);
    if (*wide)
        history_w(history, &event, H_ENTER, wide);
}

static HistoryW *history_new(void)
{
    HistEventW event;
    HistoryW *history = history_winit();
    history_w(history, &event, H_SETSIZE, HISTORY_LINES);
    history_w(history, &event, H_SETUNIQUE, 1);
    return history;
}

static void set_up_editor(Prompt *prompt)
{
    static const wchar_t *const bindings[][2] = {{L"^I", L"complete"},
                                                 {L"^R", L"em-inc-search-prev"},
                                                 {L"^W", L"ed-delete-prev-word"},
                                                 {L"^Xd", L"ed-delete-next-char"},
                                                 {L"^U", L"em-kill-line"}};
    EditLine *editor = prompt->editor = el_init("heaptui", prompt->slave, prompt->slave, prompt->nowhere);
    el_wset(editor, EL_SETFP, 1, prompt->nowhere);
    el_wset(editor, EL_CLIENTDATA, prompt);
    el_wset(editor, EL_PROMPT, no_prompt);
    el_wset(editor, EL_EDITOR, L"emacs");
    el_wset(editor, EL_SIGNAL, 0);
    el_wset(editor, EL_GETCFN, next_character);
    el_wset(editor, EL_ADDFN, L"complete", L"Complete the word", complete);
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        el_wset(editor, EL_BIND, bindings[i][0], bindings[i][1], NULL);
}

Prompt *prompt_new(Explorer *explorer, GError **error)
{
    Prompt *prompt = g_new(Prompt, 1);
    *prompt = (Prompt){.explorer = explorer,
                       .commands = history_new(),
                       .searches = history_new(),
                       .master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC),
                       .nowhere = fopen("/dev/null", "we"),
                       .ready = g_array_new(false, false, sizeof(wchar_t)),
                       .undecoded = g_string_new(NULL)};
    const char *name = prompt->master >= 0 && grantpt(prompt->master) == 0 && unlockpt(prompt->master) == 0
                           ? ptsname(prompt->master)
                           : NULL;
    prompt->slave = name ? fdopen(open(name, O_RDWR | O_NOCTTY | O_CLOEXEC), "r+") : NULL;
    if (!prompt->slave || !prompt->nowhere) {
        failure_errno(error, "no pseudo-terminal can be had for the command line");
        prompt_free(prompt);
        return NULL;
    }
    set_up_editor(prompt);
    g_auto(GStrv) lines = history_file_read();
    for (char **line = lines; *line; line++)
        remember(prompt->commands, *line);
    return prompt;
}

void prompt_free(Prompt *prompt)
{
    g_clear_pointer(&prompt->editor, el_end);
    g_clear_pointer(&prompt->slave, fclose);
    g_clear_pointer(&prompt->nowhere, fclose);
    if (prompt->master >= 0)
        close(prompt->master);
    history_wend(prompt->commands);
    history_wend(prompt->searches);
    g_array_unref(prompt->ready);
    g_string_free(prompt->undecoded, true);
    g_free(prompt);
}

char *prompt_read(Prompt *prompt, const char *lead, const char *initial, size_t cursor)
{
    Explorer *explorer = prompt->explorer;
    HistoryW *history = *lead == ':' ? prompt->commands : prompt->searches;
    g_autofree char *old_filter = g_strconcat("filter ", explorer->session->filter, NULL);
    el_wset(prompt->editor, EL_HIST, history_w, history);
    prompt->initial = g_strdup(initial);
    prompt->initial_cursor = cursor;
    prompt->cancelled = false;
    explorer->prompt_lead = lead;
    int count;
    const wchar_t *wide = el_wgets(prompt->editor, &count);
    explorer->prompt_lead = NULL;
    explorer->session->task->cancelled = false;
    g_array_set_size(prompt->ready, 0);
    g_autofree char *previewed = g_steal_pointer(&prompt->previewed);
    char *line =
        wide && !prompt->cancelled ? g_ucs4_to_utf8((const gunichar *)wide, -1, NULL, NULL, NULL) : NULL;
    if (previewed && (!line || !g_str_has_prefix(line, "filter ")))
        explorer_run_line(explorer, old_filter, JOB_WAITED_FOR, NULL);
    if (line && *g_strchomp(line)) {
        remember(history, line);
        if (*lead == ':')
            history_file_add(line);
    }
    return line;
}
