#include "symbols/source.h"

#include "base/json_text.h"

#include <stdlib.h>

char *source_locate(const char *root, const char *file, GError **error)
{
    g_autofree char *top = realpath(root, NULL);
    if (!top) {
        failure_errno(error, root);
        return NULL;
    }
    g_autofree char *prefix = g_str_has_suffix(top, "/") ? g_strdup(top) : g_strconcat(top, "/", NULL);
    /* Builds on Windows write their own separator. */
    g_autofree char *slashed = g_strdelimit(g_strdup(file), "\\", '/');
    g_autofree char *joined = g_strconcat(g_path_is_absolute(slashed) ? "" : prefix, slashed, NULL);
    g_autofree char *path = realpath(joined, NULL);
    if (!path)
        error_set(error, "%s is not in the source root %s", file, root);
    else if (!g_str_has_prefix(path, prefix))
        error_set(error, "%s lies outside the source root %s", file, root);
    else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        error_set(error, "%s is not a regular file", file);
    else
        return g_steal_pointer(&path);
    return NULL;
}

char **source_lines(const char *path, GError **error)
{
    g_autofree char *content = NULL;
    gsize size;
    if (!g_file_get_contents(path, &content, &size, error))
        return NULL;
    g_autoptr(GString) text = json_text_decode((Bytes){(const uint8_t *)content, size});
    GPtrArray *lines = g_ptr_array_new();
    for (const char *at = text->str; *at;) {
        size_t length = strcspn(at, "\r\n");
        g_ptr_array_add(lines, g_strndup(at, length));
        at += length;
        if (*at)
            at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}
