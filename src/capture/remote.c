#include "capture/remote.h"

#include "base/text.h"
#include "capture/app.h"
#include "capture/bridge.h"

#include <string.h>
#include <sys/stat.h>

enum { SHORTEST_POLL_MS = 100, LONGEST_POLL_MS = 2000, REMOVE_SECONDS = 2 };

/* How long an unfinished file has to rest before it is taken as it is. */
enum { LEFT_FILE_SECONDS = 3, TRAILER_SECONDS = 10 };

/* A row of `ls -l` for a regular file. The date takes two fields or three. */
#define LISTING_ROW "^-\\S+\\h+\\d+\\h+\\S+\\h+\\S+\\h+(\\d+)\\h+(?:\\S+\\h+){2,3}(%s)$"

#define DISK_FULL "the disk is full: make room, or give another --output"

static const Complaint transfer_complaints[] = {
    {"No space left", DISK_FULL},
    {"no space left", DISK_FULL},
    {0},
};

static void remote_file_free(void *pointer)
{
    RemoteFile *file = pointer;
    g_free(file->path);
    g_free(file);
}

RemoteListing remote_listing_new(void)
{
    return (RemoteListing){g_ptr_array_new_with_free_func(remote_file_free)};
}

void remote_listing_clear(RemoteListing *listing)
{
    g_clear_pointer(&listing->files, g_ptr_array_unref);
}

bool remote_listing_add(RemoteListing *listing, const Capture *capture, const char *folder, bool in_sandbox,
                        const char *names, GError **error)
{
    g_autofree char *command = g_strconcat("ls -l ", folder, NULL);
    g_auto(Answer) answer =
        bridge_shell_with(capture, command, in_sandbox, (Patience){capture_answer_limit(capture)}, error);
    if (!answer.output)
        return false;
    g_autofree char *source = g_strdup_printf(LISTING_ROW, names);
    g_autoptr(GRegex) pattern = g_regex_new(source, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) row = NULL;
    if (!g_regex_match(pattern, answer.output, 0, &row) && strstr(answer.output, "Permission denied"))
        listing->denied++;
    for (; g_match_info_matches(row); g_match_info_next(row, NULL)) {
        g_autofree char *size = g_match_info_fetch(row, 1), *name = g_match_info_fetch(row, 2);
        RemoteFile file = {NULL, in_sandbox, g_ascii_strtoull(size, NULL, 10)};
        if (!bridge_is_plain_word(name))
            continue;
        file.path = g_strconcat(folder, "/", name, NULL);
        g_ptr_array_add(listing->files, g_memdup2(&file, sizeof file));
    }
    return true;
}

const RemoteFile *remote_listing_find(const RemoteListing *listing, const char *path)
{
    for (unsigned i = 0; i < listing->files->len; i++) {
        const RemoteFile *file = listing->files->pdata[i];
        if (g_str_equal(file->path, path))
            return file;
    }
    return NULL;
}

static bool measure(const Capture *capture, const RemoteFile *file, uint64_t *size, Pulled *pulled,
                    GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_auto(RemoteListing) listing = remote_listing_new();
    if (!remote_listing_add(&listing, capture, folder, file->in_sandbox, "\\S+", error))
        return false;
    const RemoteFile *found = remote_listing_find(&listing, file->path);
    pulled->vanished = !found;
    if (!found)
        return failure(
            error, "%s has gone from the device, which removes dumps that are old or too large: try again",
            file->path);
    *size = found->size;
    return true;
}

typedef struct {
    Task *task;
    char *path;
    uint64_t received;
} Transfer;

static bool transfer_progressed(void *context)
{
    Transfer *transfer = context;
    struct stat status;
    if (stat(transfer->path, &status) != 0 || (uint64_t)status.st_size <= transfer->received)
        return false;
    task_advance(transfer->task, (uint64_t)status.st_size - transfer->received);
    transfer->received = (uint64_t)status.st_size;
    return true;
}

/* Copies a file that was listed with this size. If more arrives, its writer had only paused. */
static bool receive(const Capture *capture, const RemoteFile *file, uint64_t size, Pulled *pulled,
                    GError **error)
{
    pulled_clear(pulled);
    pulled->content = (Content){0};
    if (!(pulled->draft = destination_draft(capture, error)))
        return false;
    /* hdc's server may be the one that writes, and it has another working directory. */
    g_autofree char *here = g_get_current_dir();
    const char *hidden = pulled->draft->hidden_path;
    g_autofree char *local = g_build_filename(g_path_is_absolute(hidden) ? "" : here, hidden, NULL);
    const char *android[] = {"pull", file->path, local, NULL};
    const char *outside[] = {"file", "recv", file->path, local, NULL};
    const char *inside[] = {"file", "recv", "-b", capture->request->app, file->path, local, NULL};
    const char **words = capture->platform == PLATFORM_ANDROID ? android
                         : file->in_sandbox                    ? inside
                                                               : outside;

    task_begin(capture->task, "Pulling the dump", size);
    capture_report(capture, "%s from %s", figure_size(size).text, capture->device);
    Transfer transfer = {capture->task, local};
    Patience patience = {capture_answer_limit(capture), transfer_progressed, &transfer};
    g_autofree char *output = bridge_run(capture, words, patience, error);
    if (!output)
        return false;
    transfer_progressed(&transfer);
    pulled->vanished = strstr(output, "Error opening file") != NULL;
    if (pulled->vanished)
        return bridge_fail(NULL, output, "the file could not be opened: check that it may be read", error);
    if (transfer.received < size || strstr(output, "[Fail]") || strstr(output, "adb: error")) {
        g_autofree char *failed =
            g_strdup_printf("the transfer broke after %s of %s bytes: check the cable and try again",
                            figure_count(transfer.received).text, figure_count(size).text);
        return bridge_fail(transfer_complaints, output, failed, error);
    }
    return content_inspect(local, &pulled->content, error);
}

/* A pull that comes too early has to be repeated, so a larger file is watched for longer. */
static unsigned poll_interval(uint64_t size)
{
    return (unsigned)MIN(SHORTEST_POLL_MS + (size >> 16), LONGEST_POLL_MS);
}

/* Whether to make do with a file that has not changed since it was pulled, though its last bytes are wrong.
 */
static bool settle_for(const Pulled *pulled, FileOrigin origin, gint64 resting_since, gint64 deadline)
{
    gint64 rested = (g_get_monotonic_time() - resting_since) / G_USEC_PER_SEC;
    if (origin == FILE_LEFT)
        return has_passed(deadline) || rested >= LEFT_FILE_SECONDS;
    return pulled->content.bare &&
           (has_passed(deadline) || (origin == FILE_AWAITED_BARE && rested >= TRAILER_SECONDS));
}

/* Nothing tells that a dump is complete but its last bytes. So it is pulled whenever it rests at a new size,
 * until those are right. */
bool remote_pull(const Capture *capture, const RemoteFile *file, FileOrigin origin, Pulled *pulled,
                 GError **error)
{
    gint64 resting_since = g_get_monotonic_time(), deadline = seconds_from_now(capture_dump_limit(capture));
    for (uint64_t size = file->size, size_pulled = 0;;) {
        uint64_t before = size;
        task_begin(capture->task, "Waiting for the dump", 0);
        capture_report(capture, "%s written on %s", figure_size(size).text, capture->device);
        if (!capture_sleep(capture, poll_interval(size), error) ||
            !measure(capture, file, &size, pulled, error))
            return false;
        gint64 now = g_get_monotonic_time();
        if (size != before) {
            resting_since = now;
        } else if (size != size_pulled) {
            if (!receive(capture, file, size, pulled, error))
                return false;
            if (pulled->content.finished)
                return true;
            size_pulled = size;
            deadline += g_get_monotonic_time() - now;
            continue;
        } else if (settle_for(pulled, origin, resting_since, deadline)) {
            return size > 0 || failure(error, "%s is empty: try again", file->path);
        } else if (origin != FILE_LEFT && !pulled->content.bare && !app_check_alive(capture, error)) {
            return false;
        }
        if (now >= deadline)
            return failure(error,
                           "the dump was still unfinished after %u s, at %s bytes: keep the app in the "
                           "foreground, or allow longer with --timeout",
                           capture_dump_limit(capture), figure_count(size).text);
    }
}

void remote_remove(const Capture *capture, const char *path)
{
    Task uncancelled = {0};
    Capture cleaner = *capture;
    cleaner.task = &uncancelled;
    g_autofree char *command = g_strconcat("rm -f ", path, NULL);
    Answer answer = bridge_shell_with(&cleaner, command, false, (Patience){REMOVE_SECONDS}, NULL);
    answer_clear(&answer);
}
