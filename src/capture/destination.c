#include "capture/destination.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file that --output names, or NULL if files go to a folder under names of our choice. */
static const char *named_file(const Capture *capture)
{
    const char *output = capture->request->output;
    bool folder = !output || g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR);
    return folder ? NULL : output;
}

/* The end of the path, if it has no extension. */
static const char *extension_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* `copy` counts from 1, and makes another name where the first is taken. */
static char *dump_path(const Capture *capture, const char *label, unsigned copy, const char *extension)
{
    const char *file = named_file(capture), *folder = capture->request->output;
    GString *path = g_string_new(NULL);
    if (file) {
        extension = extension_of(file);
        g_string_append_len(path, file, extension - file);
    } else {
        g_autofree char *stem = g_build_filename(folder ? folder : "", capture->title, NULL);
        g_string_append(path, stem);
    }
    if (copy > 1)
        g_string_append_printf(path, "-%u", copy);
    if (label)
        g_string_append_printf(path, "-%s", label);
    return g_string_free(g_string_append(path, extension), false);
}

static char *list_path(const char *dump)
{
    return g_strdup_printf("%.*s.jsleaklist", (int)(extension_of(dump) - dump), dump);
}

static bool has_lists(const Capture *capture)
{
    return capture->request->with_leak_list || capture->request->leak_watcher;
}

static bool check_free(const char *path, GError **error)
{
    struct stat status;
    return lstat(path, &status) != 0 ||
           failure(error, "%s exists: remove it, or give another --output", path);
}

static bool check_names(const Capture *capture, const char *dump, GError **error)
{
    g_autofree char *list = list_path(dump);
    return check_free(dump, error) && (!has_lists(capture) || check_free(list, error));
}

Draft *destination_draft(const Capture *capture, GError **error)
{
    g_autofree char *path = dump_path(capture, NULL, 1, "");
    Draft *draft = draft_new(path, error);
    if (!draft)
        error_add(error, "give --output a place that can be written");
    return draft;
}

bool destination_check(const Capture *capture, const char *label, GError **error)
{
    g_autofree char *path = dump_path(capture, label, 1, "");
    if (named_file(capture) && !check_names(capture, path, error))
        return false;
    g_autoptr(Draft) draft = destination_draft(capture, error);
    return draft != NULL;
}

static bool publish_as(Draft *draft, const char *path, GError **error)
{
    draft_set_path(draft, path);
    /* The bridge, or its server, may have put a file of its own in the draft's place. */
    if (chmod(draft->hidden_path, 0600) != 0)
        return failure_errno(error, path);
    return draft_publish(draft, false, error);
}

static void discard_last(Capture *capture)
{
    g_autofree char *dump = g_ptr_array_steal_index(capture->saved, capture->saved->len - 1);
    g_autofree char *list = list_path(dump);
    unlink(dump);
    if (has_lists(capture))
        unlink(list);
}

bool destination_save(Capture *capture, const char *label, const Pulled *dump, const Pulled *list,
                      GError **error)
{
    if (!dump->content.extension)
        return failure(error, "what the device wrote is not a heap dump: try again");
    if (capture->replaces_last)
        discard_last(capture);
    g_autofree char *path = NULL;
    unsigned copy = 0;
    do {
        g_free(path);
        path = dump_path(capture, label, ++copy, dump->content.extension);
    } while (!check_names(capture, path, NULL));
    if (!publish_as(dump->draft, path, error))
        return false;
    g_ptr_array_add(capture->saved, g_strdup(path));
    g_autofree char *beside = list_path(path);
    return !list || !list->draft || publish_as(list->draft, beside, error);
}
