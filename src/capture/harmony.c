#include "capture/harmony.h"

#include "capture/app.h"
#include "capture/bridge.h"
#include "capture/remote.h"

#include <string.h>

#define UNKNOWN_OPTION "option pid missed"

enum { FIRST_POLL_MS = 100, LONGEST_POLL_MS = 1000, LEAK_LIST_SECONDS = 10 };

/* The runtime writes here. Commercial builds then add the trailer and move the file to the other folder. */
#define FIRST_FOLDER "/data/log/faultlog/temp"

static const char *const dump_folders[] = {HARMONY_LEAK_FOLDER, FIRST_FOLDER};

#define RELEASE_SIGNED                                                                                   \
    "the system does not dump a release-signed app: install a debug-signed build, or use --oom for the " \
    "dumps that the system took itself"

static const Complaint hidumper_complaints[] = {
    {"No such process", "the app ended before it could be dumped: start it again"},
    {"[Permission Check Failed]", RELEASE_SIGNED},
    {"debug-signed application", RELEASE_SIGNED},
    {"mem-jsheap paramerr", "hidumper refused to dump the whole process: leave out --whole-process"},
    {0},
};

static unsigned thread_of(const Capture *capture)
{
    return capture->request->thread ? capture->request->thread : capture->pid;
}

static bool list_folders(RemoteListing *listing, const Capture *capture, const char *names, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dump_folders); i++)
        if (!remote_listing_add(listing, capture, dump_folders[i], false, names, error))
            return false;
    return listing->denied < G_N_ELEMENTS(dump_folders) ||
           failure(error, "the folders for dumps cannot be read on this device: turn on its developer mode");
}

static Answer run_hidumper(const Capture *capture, bool raw, GError **error)
{
    g_autofree char *scope =
        capture->request->whole_process ? g_strdup("--single") : g_strdup_printf("-T %u", thread_of(capture));
    return bridge_shell(capture, error, "hidumper --mem-jsheap %u %s%s%s", capture->pid, scope,
                        raw ? " --raw" : "", capture->request->with_leak_list ? " --leakobj" : "");
}

/* Asks for a rawheap, or for JSON where the system has none. */
static bool request_dump(const Capture *capture, GError **error)
{
    const CaptureRequest *request = capture->request;
    /* A 32-bit runtime accepts the request for a rawheap, and then writes nothing. */
    g_auto(Answer) width = bridge_shell(capture, error, "getconf LONG_BIT");
    if (!width.output)
        return false;
    bool raw = !g_str_equal(width.output, "32");
    if (!raw && request->whole_process)
        return failure(error,
                       "--whole-process needs a 64-bit device: dump one thread at a time with --thread");

    g_auto(Answer) answer = run_hidumper(capture, raw, error);
    if (answer.output && strstr(answer.output, UNKNOWN_OPTION) && raw && !request->whole_process) {
        answer_clear(&answer);
        answer = run_hidumper(capture, false, error);
    }
    if (!answer.output)
        return false;
    if (strstr(answer.output, UNKNOWN_OPTION))
        return failure(error, "this system is too old: %s",
                       request->whole_process    ? "--whole-process needs 7.0; dump one thread with --thread"
                       : request->with_leak_list ? "--with-leak-list needs 5.0.1; leave it out"
                                                 : "heap dumps need 5.0; update it");
    if (strstr(answer.output, "invalid arg") && request->thread)
        return failure(error, "hidumper refused --thread %u: list the threads with `hdc shell ps -T -p %u`",
                       request->thread, capture->pid);
    if (answer.status != 0 || strstr(answer.output, "hidumper:") ||
        complaint_advice(hidumper_complaints, answer.output))
        return bridge_fail(hidumper_complaints, answer.output, "hidumper refused the request", error);
    return true;
}

/* The files that our request makes are those with the right names that were not there before it. */
typedef struct {
    const RemoteListing *before;
    const char *names;
} Expected;

/* Sets `*path` to that of such a file, other than `known`, or leaves it NULL if none comes in time. */
static bool await_file(const Capture *capture, Expected expected, const char *known, unsigned seconds,
                       char **path, GError **error)
{
    gint64 deadline = seconds_from_now(seconds);
    for (unsigned pause = FIRST_POLL_MS;; pause = MIN(pause * 3 / 2, LONGEST_POLL_MS)) {
        g_auto(RemoteListing) now = remote_listing_new();
        if (!list_folders(&now, capture, expected.names, error))
            return false;
        for (unsigned i = 0; i < now.files->len; i++) {
            const RemoteFile *file = now.files->pdata[i];
            if (!remote_listing_find(expected.before, file->path) && g_strcmp0(file->path, known) != 0) {
                *path = g_strdup(file->path);
                return true;
            }
        }
        if (has_passed(deadline))
            return true;
        if (!app_check_alive(capture, error) || !capture_sleep(capture, pause, error))
            return false;
    }
}

/* The file is removed from the device only once it is here, since the moment that it shows may not come
 * again. */
static bool take_file(const Capture *capture, char *path, Pulled *pulled, GError **error)
{
    FileOrigin origin = g_str_has_prefix(path, FIRST_FOLDER) ? FILE_AWAITED_BARE : FILE_AWAITED;
    if (remote_pull(capture, &(RemoteFile){path}, origin, pulled, error)) {
        remote_remove(capture, path);
        return true;
    }
    if (!pulled->vanished)
        error_add(error, "on the device it is %s", path);
    return false;
}

/* Pulls the expected file, and follows it if the system moves it. `pulled` stays empty if none comes. */
static bool collect(const Capture *capture, Expected expected, unsigned seconds, Pulled *pulled,
                    GError **error)
{
    g_autofree char *path = NULL, *moved = NULL;
    if (!await_file(capture, expected, NULL, seconds, &path, error))
        return false;
    if (!path)
        return true;
    g_autoptr(GError) first_error = NULL;
    bool taken = take_file(capture, path, pulled, &first_error);
    bool may_have_moved =
        g_str_has_prefix(path, FIRST_FOLDER) && (taken ? pulled->content.bare : pulled->vanished);
    if (may_have_moved && !await_file(capture, expected, path, 0, &moved, error))
        return false;
    if (moved)
        return take_file(capture, moved, pulled, error);
    if (!taken)
        g_propagate_error(error, g_steal_pointer(&first_error));
    return taken;
}

static bool collect_dump(const Capture *capture, const RemoteListing *before, Pulled *dump, GError **error)
{
    g_autofree char *names =
        capture->request->whole_process
            ? g_strdup_printf("(?:hidumper-)?jsheap-%u-\\S+", capture->pid)
            : g_strdup_printf("(?:hidumper-)?jsheap-%u-%u-\\S+", capture->pid, thread_of(capture));
    unsigned limit = capture_dump_limit(capture);
    if (!collect(capture, (Expected){before, names}, limit, dump, error))
        return false;
    return dump->draft ||
           failure(error, "no dump appeared in %u s: %s, or allow longer with --timeout", limit,
                   capture->request->thread ? "check that --thread names a thread that runs ArkTS"
                                            : "unlock the device and bring the app to the foreground");
}

static bool collect_leak_list(const Capture *capture, const RemoteListing *before, Pulled *list,
                              GError **error)
{
    g_autofree char *names = g_strdup_printf("(?:hidumper-)?leaklist-%u-\\S+", capture->pid);
    if (!collect(capture, (Expected){before, names}, MIN(capture_dump_limit(capture), LEAK_LIST_SECONDS),
                 list, error))
        return false;
    return list->draft || failure(error, "the app wrote no leak list: turn on JsLeakWatcher in it, or leave "
                                         "out --with-leak-list");
}

bool harmony_dump(Capture *capture, const char *label, GError **error)
{
    g_auto(RemoteListing) before = remote_listing_new();
    g_auto(Pulled) dump = {0};
    g_auto(Pulled) list = {0};
    if (!list_folders(&before, capture, "\\S+", error) || !request_dump(capture, error) ||
        !collect_dump(capture, &before, &dump, error))
        return false;
    if (capture->request->with_leak_list && !collect_leak_list(capture, &before, &list, error)) {
        /* The dump is worth having without its list. */
        destination_save(capture, label, &dump, NULL, NULL);
        return false;
    }
    return destination_save(capture, label, &dump, &list, error);
}
