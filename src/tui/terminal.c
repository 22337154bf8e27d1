#include "tui/terminal.h"

#include "base/fatal.h"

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

/* Over SSH, TERM often names a terminal that spells these keys differently from the real one. */
static void define_common_keys(void)
{
    static const struct {
        const char *sequence;
        int code;
    } keys[] = {{"\033[1~", KEY_HOME},  {"\033[7~", KEY_HOME},  {"\033[H", KEY_HOME},  {"\033OH", KEY_HOME},
                {"\033[4~", KEY_END},   {"\033[8~", KEY_END},   {"\033[F", KEY_END},   {"\033OF", KEY_END},
                {"\033[A", KEY_UP},     {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
                {"\033[5~", KEY_PPAGE}, {"\033[6~", KEY_NPAGE}, {"\033[3~", KEY_DC},   {"\033[Z", KEY_BTAB}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (key_defined(keys[i].sequence) == 0)
            define_key(keys[i].sequence, keys[i].code);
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
    /* Curses handles these two, and may do so only while this thread waits. */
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
    define_common_keys();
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

void terminal_set_mouse(bool on)
{
    mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
}

void terminal_show(bool cursor)
{
    curs_set(cursor);
    leaveok(stdscr, !cursor);
    refresh();
}

void terminal_repaint(void)
{
    clearok(curscr, true);
}

/* Stops the whole job, as the terminal itself would: the shell may be waiting for a script that runs us. */
static void suspend(void)
{
    struct sigaction ours;
    sigset_t mask;
    endwin();
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    pthread_sigmask(SIG_SETMASK, &terminal.original_mask, &mask);
    kill(0, SIGTSTP);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGTSTP, &ours, NULL);
    refresh();
}

/* Bytes, not wget_wch: after one undecodable byte that swallows the keys that follow. */
static size_t read_keys(GArray *keys, Wakening *wakening)
{
    size_t count = 0;
    for (Key key = {0}; (key.code = getch()) != ERR; count++) {
        if (key.code == KEY_RESIZE)
            wakening->resized = true;
        else if (key.code == CONTROL('z'))
            suspend();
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

static void unblock_signals(void *context G_GNUC_UNUSED)
{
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
