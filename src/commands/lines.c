#include "commands/lines.h"

#include "base/json_text.h"

#include <sys/stat.h>

char **lines_read(const char *path, GError **error)
{
    struct stat status;
    if (g_str_equal(path, "/dev/null") ||
        (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0))
        return g_new0(char *, 1);
    g_autoptr(GString) text = json_text_read(path, error);
    g_prefix_error(error, "%s: ", path);
    if (!text)
        return NULL;
    g_string_replace(text, "\r\n", "\n", 0);
    g_auto(GStrv) lines = g_strsplit_set(text->str, "\r\n", -1);
    if (strlen(text->str) == text->len)
        return g_steal_pointer(&lines);
    error_set(error, "%s:%u: holds a NUL byte; save it as UTF-8 text", path, MAX(g_strv_length(lines), 1));
    return NULL;
}
