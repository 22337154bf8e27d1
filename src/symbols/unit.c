#include "symbols/unit.h"

#include <string.h>

char *unit_stem(const char *path)
{
    static const char *const build_folders[] = {"/esmodule/release/", "/esmodule/debug/"};
    static const char *const extensions[] = {".ets", ".ts", ".js", ".mjs", ".cjs", NULL};
    g_autofree char *copy = g_strdelimit(g_strdup(path), "\\", '/');
    char *dot = strrchr(copy, '.'), *stem = copy;
    if (dot && g_strv_contains(extensions, dot))
        *dot = '\0';
    /* Older builds name a file by its place in the build cache. */
    for (size_t i = 0; i < G_N_ELEMENTS(build_folders); i++)
        if (strstr(stem, build_folders[i]))
            stem = strstr(stem, build_folders[i]) + strlen(build_folders[i]);
    return g_strdup(stem);
}

Unit unit_parse(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "|", 4);
    if (g_strv_length(parts) < 4)
        return (Unit){.stem = unit_stem(text)};
    g_autofree char *path = g_strconcat(parts[1], "/", parts[3], NULL);
    return (Unit){g_strdup(parts[0]), g_strdup(parts[1]), g_strdup(parts[2]), unit_stem(path)};
}

void unit_clear(Unit *unit)
{
    g_free(unit->module);
    g_free(unit->package);
    g_free(unit->version);
    g_free(unit->stem);
}
