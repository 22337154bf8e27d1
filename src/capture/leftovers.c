#include "capture/leftovers.h"

#include "base/sort.h"
#include "capture/harmony.h"
#include "capture/remote.h"

#include <string.h>

#define EVENT_FOLDER "data/storage/el2/log/resourcelimit"
#define EVENT_PREFIX "RESOURCE_OVERLIMIT_"
#define WATCHER_NAMES "(?:jsleakwatcher-\\d+-\\d+-)?\\d+\\.(?:rawheap|heapsnapshot|jsleaklist)"

/* Under the app's folder. Older versions write straight into the files folder of the app or its module. */
static const char *const watcher_folders[] = {"files/jsleak", "files", "haps/entry/files/jsleak",
                                              "haps/entry/files"};

/* The time in a file's name: its last number, or the first in that of an event's log. */
static uint64_t time_of(const RemoteFile *file)
{
    const char *name = strrchr(file->path, '/') + 1, *dash = strrchr(name, '-');
    if (g_str_has_prefix(name, EVENT_PREFIX))
        return g_ascii_strtoull(name + strlen(EVENT_PREFIX), NULL, 10);
    return g_ascii_strtoull(dash ? dash + 1 : name, NULL, 10);
}

static int compare_times(const void *left, const void *right)
{
    uint64_t a = time_of(*(const RemoteFile *const *)left), b = time_of(*(const RemoteFile *const *)right);
    return ORDER(a, b);
}

static bool list_watcher_folders(RemoteListing *listing, const Capture *capture, const char *base,
                                 bool in_sandbox, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(watcher_folders); i++) {
        g_autofree char *folder = g_strconcat(base, "/", watcher_folders[i], NULL);
        if (!remote_listing_add(listing, capture, folder, in_sandbox, WATCHER_NAMES, error))
            return false;
    }
    return true;
}

/* The sandbox is open only while a debug-signed app runs, and the real path only on some devices. */
static bool list_watcher_files(RemoteListing *listing, const Capture *capture, GError **error)
{
    g_autoptr(GError) closed = NULL;
    list_watcher_folders(listing, capture, "data/storage/el2/base", true, &closed);
    if (listing->files->len > 0)
        return true;
    g_autofree char *base = g_strconcat("/data/app/el2/100/base/", capture->request->app, NULL);
    if (!list_watcher_folders(listing, capture, base, false, error))
        return false;
    if (listing->files->len == 0 && listing->denied > 0 && closed)
        return failure(error, "%s", closed->message);
    return true;
}

/* The leak list of the same name, or NULL if there is none or the file is no dump. */
static const RemoteFile *list_beside(const RemoteListing *listing, const RemoteFile *dump)
{
    int stem = (int)(strrchr(dump->path, '.') - dump->path);
    g_autofree char *path = g_strdup_printf("%.*s.jsleaklist", stem, dump->path);
    const RemoteFile *list = remote_listing_find(listing, path);
    return list == dump ? NULL : list;
}

bool leftovers_pull_watcher(Capture *capture, GError **error)
{
    task_begin(capture->task, "Looking for dumps", 0);
    g_auto(RemoteListing) listing = remote_listing_new();
    if (!list_watcher_files(&listing, capture, error))
        return false;
    g_ptr_array_sort(listing.files, compare_times);
    for (unsigned i = listing.files->len; i-- > 0;) {
        const RemoteFile *file = listing.files->pdata[i], *beside = list_beside(&listing, file);
        g_auto(Pulled) dump = {0};
        g_auto(Pulled) list = {0};
        if (beside)
            return remote_pull(capture, file, FILE_LEFT, &dump, error) &&
                   remote_pull(capture, beside, FILE_LEFT, &list, error) &&
                   destination_save(capture, NULL, &dump, &list, error);
    }
    return failure(
        error,
        "JsLeakWatcher has left no dump with a leak list: turn it on in the app, or with `hdc shell "
        "param set hiviewdfx.hichecker.jsleakwatcher.leak.check enable.%s`, and restart the app",
        capture->request->app);
}

static bool list_oom_files(RemoteListing *listing, const Capture *capture, GError **error)
{
    g_autofree char *app = g_regex_escape_string(capture->request->app, -1);
    g_autofree char *names = g_strdup_printf("memleak-js-%s-\\d+-\\d+-\\d+(?:\\.\\w+)?", app);
    if (!remote_listing_add(listing, capture, HARMONY_LEAK_FOLDER, false, names, error))
        return false;
    /* An app that subscribes to the event is given the dump, in a sandbox that may well be closed to us. */
    if (listing->files->len == 0)
        remote_listing_add(listing, capture, EVENT_FOLDER, true, EVENT_PREFIX "\\d+_\\d+\\.log", NULL);
    return task_check(capture->task, error);
}

bool leftovers_pull_oom(Capture *capture, GError **error)
{
    task_begin(capture->task, "Looking for dumps", 0);
    g_auto(RemoteListing) listing = remote_listing_new();
    if (!list_oom_files(&listing, capture, error))
        return false;
    g_ptr_array_sort(listing.files, compare_times);
    for (unsigned i = 0; i < listing.files->len; i++) {
        const RemoteFile *file = listing.files->pdata[i];
        g_autofree char *label = g_strdup_printf("oom%u", capture->saved->len + 1);
        g_auto(Pulled) dump = {0};
        if (file->size > 0 && !remote_pull(capture, file, FILE_LEFT, &dump, error))
            return false;
        /* Events about other resources leave text logs under the same names. */
        if (dump.content.extension &&
            !destination_save(capture, listing.files->len > 1 ? label : NULL, &dump, NULL, error))
            return false;
    }
    if (capture->saved->len == 0 && listing.denied > 0)
        return failure(error, "the system's dumps cannot be read on this device: turn on its developer mode");
    return capture->saved->len > 0 ||
           failure(error,
                   "the system has left no dump of %s: a retail device takes one only if app.json5 sets "
                   "DFX_RESOURCE_OVERLIMIT_OPTIONS to oomdump:enable",
                   capture->request->app);
}
