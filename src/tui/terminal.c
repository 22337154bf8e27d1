#include "tui/terminal.h"

#include "base/fatal.h"
#include "base/text.h"

#include <langinfo.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 25 };

static struct {
    SCREEN *screen;
    FILE *input;
    struct termios original;
    char farewell[256]; /* undoes all that curses turns on */
    sigset_t original_mask;
    attr_t paints[PAINTS];
    bool ascii;
} terminal;

/* In a signal handler, where curses cannot be called. */
static void restore(void)
{
    ssize_t written = write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
    (void)written;
    tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.original);
}

static void prepare_farewell(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_strlcpy(terminal.farewell, "\033[?1000;1006l\033[r", sizeof terminal.farewell);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence && !strstr(sequence, "$<"))
            g_strlcat(terminal.farewell, sequence, sizeof terminal.farewell);
    }
}

bool terminal_start(GError **error)
{
    /* The dump may be arriving on standard input. */
    terminal.input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal.input)
        return failure(error, "there is no keyboard to read; name a command, such as `heaptui leaks FILE`");
    tcgetattr(STDOUT_FILENO, &terminal.original);
    terminal.screen = newterm(NULL, stdout, terminal.input);
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_stop();
        return failure(
            error, "the terminal type '%s' cannot show the explorer; set TERM, or use `heaptui leaks FILE`",
            g_getenv("TERM") ? g_getenv("TERM") : "");
    }
    prepare_farewell();
    fatal_set_restorer(restore);
    /* Curses handles these two, and may do so only while this thread waits. Other threads inherit the mask.
     */
    sigset_t deferred;
    sigemptyset(&deferred);
    sigaddset(&deferred, SIGWINCH);
    sigaddset(&deferred, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &deferred, &terminal.original_mask);
    terminal.ascii = !g_str_equal(nl_langinfo(CODESET), "UTF-8");
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    idlok(stdscr, true);
    typeahead(-1);
    if (!g_getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    start_color();
    use_default_colors();
    mouseinterval(0);
    return true;
}

void terminal_stop(void)
{
    if (terminal.screen) {
        endwin();
        fatal_set_restorer(NULL);
    }
    if (terminal.input != stdin)
        fclose(terminal.input);
}

bool terminal_ascii(void)
{
    return terminal.ascii;
}

void terminal_set_theme(const Theme *theme)
{
    for (int paint = 0; paint < PAINTS; paint++) {
        const Style *style = &theme->styles[paint];
        bool rich = COLORS >= 256;
        short foreground = rich ? style->foreground.rich : style->foreground.basic,
              background = rich ? style->background.rich : style->background.basic;
        bool coloured = (foreground != COLOUR_DEFAULT || background != COLOUR_DEFAULT) && has_colors() &&
                        init_pair((short)(paint + 1), foreground, background) == OK;
        /* What a background would have marked must stand out without one too. */
        bool reverse = style->reverse || (!coloured && style->background.rich != COLOUR_DEFAULT);
        terminal.paints[paint] = (coloured ? COLOR_PAIR(paint + 1) : 0) | (style->bold ? A_BOLD : 0) |
                                 (style->dim ? A_DIM : 0) | (style->underline ? A_UNDERLINE : 0) |
                                 (reverse ? A_REVERSE : 0);
    }
}

void terminal_set_mouse(bool on)
{
    mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
}

/* Bytes, not wget_wch: after one undecodable byte that swallows the keys that follow. */
static size_t read_keys(GArray *keys, Wakening *wakening)
{
    size_t count = 0;
    for (Key key = {0}; (key.code = getch()) != ERR; count++) {
        if (key.code == KEY_RESIZE)
            wakening->resized = true;
        else if (key.code == CONTROL('z'))
            raise(SIGTSTP);
        else if (key.code != KEY_MOUSE || getmouse(&key.mouse) == OK)
            g_array_append_val(keys, key);
    }
    return count;
}

Wakening terminal_wait(GArray *keys, int descriptor, int milliseconds)
{
    Wakening wakening = {0};
    struct pollfd watched[] = {{fileno(terminal.input), POLLIN, 0}, {descriptor, POLLIN, 0}};
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    wakening.resized = ppoll(watched, 2, milliseconds < 0 ? NULL : &limit, &terminal.original_mask) < 0;
    wakening.readable = watched[1].revents != 0;
    if ((watched[0].revents || wakening.resized) && read_keys(keys, &wakening) == 0 &&
        (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL)))
        fatal("the terminal is gone");
    return wakening;
}

const char *terminal_key_name(int code)
{
    static const struct {
        int code;
        const char *name;
    } named[] = {{KEY_UP, "Up"},
                 {KEY_DOWN, "Down"},
                 {KEY_LEFT, "Left"},
                 {KEY_RIGHT, "Right"},
                 {KEY_PPAGE, "PgUp"},
                 {KEY_NPAGE, "PgDn"},
                 {KEY_HOME, "Home"},
                 {KEY_END, "End"},
                 {KEY_ENTER, "Enter"},
                 {'\r', "Enter"},
                 {'\n', "Enter"},
                 {'\t', "Tab"},
                 {KEY_BTAB, "S-Tab"},
                 {' ', "Space"},
                 {KEY_BACKSPACE, "Backspace"},
                 {KEY_RUBOUT, "Backspace"},
                 {'\b', "Backspace"},
                 {KEY_DC, "Delete"},
                 {KEY_ESCAPE, "Esc"}};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i].code == code)
            return g_intern_static_string(named[i].name);
    g_autofree char *name = code >= KEY_F(1) && code <= KEY_F(12) ? g_strdup_printf("F%d", code - KEY_F0)
                            : code < ' '                          ? g_strdup_printf("C-%c", code + 'a' - 1)
                            : code < KEY_RUBOUT                   ? g_strdup_printf("%c", code)
                                                                  : NULL;
    return g_intern_string(name);
}

static void unblock_signals(void *context)
{
    (void)context;
    sigprocmask(SIG_SETMASK, &terminal.original_mask, NULL);
    signal(SIGINT, SIG_DFL);
    dup2(fileno(terminal.input), STDIN_FILENO);
}

bool terminal_run(char **arguments, GError **error)
{
    struct sigaction ours;
    sigset_t mask;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &ours);
    endwin();
    pthread_sigmask(SIG_SETMASK, &terminal.original_mask, &mask);
    bool ran = g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN,
                            unblock_signals, NULL, NULL, NULL, NULL, error);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGINT, &ours, NULL);
    refresh();
    return ran;
}

void terminal_copy(const char *text)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    printf("\033]52;c;%s\a", encoded);
    fflush(stdout);
}

int paint_width(const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text, terminal.ascii);
    return (int)text_width(safe->str);
}

int paint_text(int row, int column, int width, Paint paint, const char *text)
{
    if (width <= 0)
        return 0;
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text, terminal.ascii);
    if (text_width(safe->str) > (size_t)width)
        g_string_append(g_string_truncate(safe, text_fit(safe->str, (size_t)width - 1)),
                        terminal.ascii ? "~" : "…");
    attrset((int)terminal.paints[paint]);
    mvaddstr(row, column, safe->str);
    return (int)text_width(safe->str);
}

void paint_fill(int row, int column, int width, Paint paint, const char *glyph)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < width; i++)
        g_string_append(line, glyph);
    paint_text(row, column, width, paint, line->str);
}
