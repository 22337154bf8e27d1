#include "tui/history.h"

#include "base/draft.h"

static char *history_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "heaptui", "history", NULL);
}

char **history_file_read(void)
{
    g_autofree char *path = history_path(), *text = NULL;
    return g_strsplit_set(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\r\n", -1);
}

void history_file_add(const char *line)
{
    g_autofree char *path = history_path(), *folder = g_path_get_dirname(path);
    g_auto(GStrv) lines = history_file_read();
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = g_strv_length(lines);
    for (size_t i = count > HISTORY_LINES ? count - HISTORY_LINES : 0; i < count; i++)
        if (*lines[i] && !g_str_equal(lines[i], line))
            g_string_append_printf(text, "%s\n", lines[i]);
    g_string_append_printf(text, "%s\n", line);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        draft_save(path, text->str, text->len, NULL);
}
