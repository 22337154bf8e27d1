/* Plays a tour of every view and key to the explorer, in a pseudo-terminal of 120x40, and prints what it
 * measured as lines of NAME<tab>VALUE<tab>UNIT<tab>BUDGET. It uses the index cache that the environment
 * names, and no config. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 4,
    SILENCE_MS = 150, /* after which a key is taken to have drawn nothing */
    IDLE_MS = 1000,
    PATIENCE_MS = 300000,
    MOVES = 24,
    VIEW_BUDGET_MS = 300,
    MOVE_BUDGET_BYTES = 2048,
};

typedef struct {
    GPid child;
    int terminal;
    GArray *latencies, *move_bytes; /* doubles */
    double peak_kib;
} Tour;

/* What came back for some keys. Times are in milliseconds, and negative for what never happened. */
typedef struct {
    double first, last, marker;
    size_t bytes;
} Response;

G_NORETURN static void give_up(const char *why)
{
    fprintf(stderr, "tour: %s\n", why);
    exit(2);
}

static void report(const char *name, double value, const char *unit, int budget)
{
    printf("%s\t%.*f\t%s\t%d\n", name, g_str_equal(unit, "B") ? 0 : 1, value, unit, budget);
}

static double now(void)
{
    return (double)g_get_monotonic_time() / 1000;
}

/* Also notes the peak of anonymous memory. */
static bool all_threads_sleep(Tour *tour)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", tour->child);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    bool asleep = true;
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "status", NULL), *status = NULL;
        const char *memory =
            g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "RssAnon:") : NULL;
        if (memory)
            tour->peak_kib = MAX(tour->peak_kib, g_ascii_strtod(memory + strlen("RssAnon:"), NULL));
        asleep &= memory && strstr(status, "State:\tS");
    }
    return asleep;
}

/* Reads until the explorer has nothing left to do. If it has sent nothing, waits at least `silence`. */
static Response await(Tour *tour, double start, double silence, const char *marker)
{
    Response response = {-1, -1, -1, 0};
    g_autoptr(GString) output = g_string_new(NULL);
    for (int calm = 0; calm < 2 || (output->len == 0 && now() - start < silence);) {
        if (now() - start > PATIENCE_MS)
            give_up("the explorer does not come to rest");
        if (poll(&(struct pollfd){tour->terminal, POLLIN, 0}, 1, TICK_MS) <= 0) {
            calm = all_threads_sleep(tour) ? calm + 1 : 0;
            continue;
        }
        char bytes[1 << 14];
        ssize_t count = read(tour->terminal, bytes, sizeof bytes);
        if (count <= 0)
            give_up("the explorer ended early; does `heaptui leaks DUMP` work?");
        response.last = now() - start;
        response.first = output->len ? response.first : response.last;
        g_string_append_len(output, bytes, count);
        if (marker && response.marker < 0 && strstr(output->str, marker))
            response.marker = response.last;
        calm = 0;
    }
    response.bytes = output->len;
    return response;
}

static void send_keys(const Tour *tour, const char *keys)
{
    if (write(tour->terminal, keys, strlen(keys)) < 0)
        give_up(g_strerror(errno));
}

/* One key, or a whole line as if pasted. */
static Response press_for(Tour *tour, const char *key, const char *marker)
{
    double start = now();
    send_keys(tour, key);
    Response response = await(tour, start, SILENCE_MS, marker);
    if (response.bytes)
        g_array_append_val(tour->latencies, response.first);
    return response;
}

static Response press(Tour *tour, const char *key)
{
    return press_for(tour, key, NULL);
}

static void type(Tour *tour, const char *keys)
{
    for (; *keys; keys++)
        press(tour, (char[]){*keys, '\0'});
}

static void take_terminal(void *path)
{
    setsid();
    int terminal = open(path, O_RDWR);
    for (int descriptor = 0; descriptor < 3; descriptor++)
        dup2(terminal, descriptor);
}

/* Returns the time until the first screen is complete. */
static double start(Tour *tour, char **command)
{
    static const char *const settings[][2] = {{"TERM", "xterm-256color"},
                                              {"LC_ALL", "C.UTF-8"},
                                              {"NO_COLOR", ""},
                                              {"XDG_CONFIG_HOME", "/dev/null"},
                                              {"XDG_STATE_HOME", "/dev/null"},
                                              {"COLUMNS", "120"},
                                              {"LINES", "40"}};
    g_auto(GStrv) environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
    tour->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (tour->terminal < 0 || grantpt(tour->terminal) != 0 || unlockpt(tour->terminal) != 0 ||
        ioctl(tour->terminal, TIOCSWINSZ, &(struct winsize){40, 120}) != 0)
        give_up(g_strerror(errno));
    g_autoptr(GError) error = NULL;
    double begun = now();
    if (!g_spawn_async(NULL, command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                       take_terminal, ptsname(tour->terminal), &tour->child, &error))
        give_up(error->message);
    return await(tour, begun, PATIENCE_MS, NULL).last;
}

static void stop(Tour *tour)
{
    send_keys(tour, "Q");
    for (char bytes[4096]; read(tour->terminal, bytes, sizeof bytes) > 0;)
        continue;
    int status;
    if (waitpid(tour->child, &status, 0) < 0 || status != 0)
        give_up("the explorer did not end well");
    close(tour->terminal);
}

static void browse_view(Tour *tour, const char *name, const char *keys)
{
    g_autofree char *figure = g_strconcat("view-", name, NULL);
    report(figure, press(tour, keys).last, "ms", VIEW_BUDGET_MS);
    for (int i = 0; i < MOVES; i++) {
        double bytes = (double)press(tour, "j").bytes;
        if (bytes == 0)
            break;
        g_array_append_val(tour->move_bytes, bytes);
    }
    type(tour, " \002\004\025Gglljjkhh");
}

static void browse_views(Tour *tour)
{
    static const char *const views[][2] = {
        {"chains", "2"}, {"classes", "3"},     {"dominators", "4"}, {"flame", "5"},
        {"roots", "6"},  {"summary", "8"},     {"strings", "9"},    {"objects", ":objects reachable\r"},
        {"help", "?"},   {"leaks", ":leaks\r"}};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        browse_view(tour, views[i][0], views[i][1]);
}

static void try_other_keys(Tour *tour)
{
    type(tour, "[[[]]pp\tjjl\t\r\r+-z[)(z]]]]rrcc/a\rnNyY\014vE7{}");
    type(tour, "o<><Pqeqmhere\r'here\rqw\003D<3cccc5\rjl\rcc1");
}

/* A filter that this dump cannot answer is left out of the figures. */
static void try_filters(Tour *tour)
{
    static const char *const filters[][2] = {{"filter-class", ":filter Card\r"},
                                             {"filter-size", ":filter retained > 1K\r"},
                                             {"filter-property", ":filter .isDeleting_ == true\r"}};
    press(tour, "3");
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        Response response = press_for(tour, filters[i][1], "column");
        if (response.marker < 0)
            report(filters[i][0], response.last, "ms", VIEW_BUDGET_MS);
        press(tour, "\003");
    }
    type(tour, "f\025filter is ViewPU\r\0331");
}

static void try_cuts_and_sorts(Tour *tour)
{
    type(tour, "3sSs1g");
    report("fix-cluster", press(tour, "F").last, "ms", 1000);
    Response cut = press_for(tour, "a", "Frees");
    if (cut.marker >= 0)
        report("cut-message", cut.marker, "ms", VIEW_BUDGET_MS);
    type(tour, "u[xU");
}

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double percentile(GArray *values, unsigned percent)
{
    g_array_sort(values, compare_doubles);
    return values->len ? g_array_index(values, double, (values->len * percent + 99) / 100 - 1) : 0;
}

static double mean(const GArray *values)
{
    double sum = 0;
    for (size_t i = 0; i < values->len; i++)
        sum += g_array_index(values, double, i);
    return sum / MAX(values->len, 1);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        give_up("usage: tour HEAPTUI DUMP [OPTION...]");
    g_autoptr(GArray) latencies = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) move_bytes = g_array_new(false, false, sizeof(double));
    Tour tour = {.latencies = latencies, .move_bytes = move_bytes};
    start(&tour, argv + 1);
    stop(&tour);
    tour.peak_kib = 0;
    report("first-screen", start(&tour, argv + 1), "ms", 30);
    browse_views(&tour);
    try_other_keys(&tour);
    try_filters(&tour);
    report("browsing-memory", tour.peak_kib * 1024 / 1e6, "MB", 64);
    try_cuts_and_sorts(&tour);
    report("idle-bytes", (double)await(&tour, now(), IDLE_MS, NULL).bytes, "B", 0);
    stop(&tour);
    report("key-p99", percentile(latencies, 99), "ms", 16);
    report("key-worst", percentile(latencies, 100), "ms", 100);
    report("move-bytes-worst", percentile(move_bytes, 100), "B", MOVE_BUDGET_BYTES);
    report("move-bytes-mean", mean(move_bytes), "B", MOVE_BUDGET_BYTES);
    return 0;
}
