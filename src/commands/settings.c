#include "commands/settings.h"

#include "base/text.h"

#include <string.h>

#define AT(field) offsetof(Settings, field)

const Setting settings_table[] = {
    {"format", TAKES_WORD, AT(format), SCOPE_VIEW, "text|json|csv|markdown|html|folded|heapsnapshot",
     "how to print; by default as the output's extension says, else text"},
    {"output", TAKES_PATH, AT(output), SCOPE_VIEW, "FILE", "write there instead of to standard output"},
    {"limit", TAKES_NUMBER, AT(limit), SCOPE_VIEW, "N",
     "rows to print, 0 for all; by default 50 as text and all otherwise"},
    {"sort", TAKES_WORD, AT(sort), SCOPE_VIEW, "COLUMN", "order of the rows; a minus before it reverses"},
    {"group", TAKES_WORD, AT(group), SCOPE_VIEW, "class|cause|file|package|module|origin",
     "how leaks or classes are grouped"},
    {"by", TAKES_WORD, AT(by), SCOPE_VIEW, "dominators|paths", "which tree the flame chart shows"},
    {"bottom-up", TAKES_NOTHING, AT(bottom_up), SCOPE_VIEW, "",
     "call stacks from the allocating function up"},
    {"count", TAKES_NOTHING, AT(count), SCOPE_VIEW, "",
     "weigh the flame chart and call stacks by count, not bytes"},
    {"paths", TAKES_NOTHING, AT(paths), SCOPE_VIEW, "", "list each leak's path from its root"},
    {"raw", TAKES_NOTHING, AT(raw), SCOPE_VIEW, "", "show the VM's plumbing instead of folding it away"},
    {"show-strings", TAKES_NOTHING, AT(show_strings), SCOPE_VIEW, "",
     "keep strings and Map keys in what is made to be passed on"},
    {"check", TAKES_NOTHING, AT(check), SCOPE_VIEW, "",
     "exit 1 if there are leaks, and 3 if the file cannot tell"},

    {"baseline", TAKES_PATH, AT(baseline), SCOPE_SESSION, "FILE",
     "saved leaks, or an earlier dump, whose leaks pass --check"},
    {"leak-list", TAKES_PATH, AT(leak_list), SCOPE_SESSION, "FILE",
     "JSLeakWatcher's list, if it is not beside the dump"},
    {"source-map", TAKES_PATHS, AT(source_maps), SCOPE_SESSION, "PATH",
     "a sourceMaps.map or a build folder; repeatable"},
    {"name-cache", TAKES_PATHS, AT(name_caches), SCOPE_SESSION, "PATH",
     "a nameCache.json or a build folder; repeatable"},
    {"source-root", TAKES_PATH, AT(source_root), SCOPE_SESSION, "FOLDER",
     "the project, for source excerpts and the editor"},
    {"mapping", TAKES_PATHS, AT(mappings), SCOPE_INDEX, "FILE", "a ProGuard or R8 mapping; repeatable"},
    {"metadata", TAKES_PATH, AT(metadata), SCOPE_INDEX, "FILE", "the device's metadata.json, for a rawheap"},
    {"dump", TAKES_WORD, AT(dump), SCOPE_INDEX, "N", "which of a file's dumps to open, from 1"},
    {"theme", TAKES_WORD, AT(theme), SCOPE_SESSION, "NAME", "a theme's name, or the path of its file"},
    {"mouse", TAKES_NOTHING, AT(mouse), SCOPE_SESSION, "", "let the wheel and clicks steer the explorer"},
    {"config", TAKES_PATH, AT(config), SCOPE_SESSION, "FILE",
     "read this instead of ~/.config/heaptui/config; /dev/null for none"},
    {"threads", TAKES_NUMBER, AT(threads), SCOPE_SESSION, "N", "by default one for each core"},
    {"no-cache", TAKES_NOTHING, AT(no_cache), SCOPE_SESSION, "", "neither use nor keep an index"},
    {"cache-limit", TAKES_SIZE, AT(cache_limit), SCOPE_SESSION, "SIZE",
     "drop the least recently used indexes past this; 16G"},

    {"device", TAKES_WORD, AT(device), SCOPE_CAPTURE, "KEY", "the device to capture from"},
    {"platform", TAKES_WORD, AT(platform), SCOPE_CAPTURE, "harmony|android",
     "by default whichever has a device"},
    {"hdc-server", TAKES_WORD, AT(hdc_server), SCOPE_CAPTURE, "[IP:]PORT", "a remote hdc server"},
    {"thread", TAKES_NUMBER, AT(thread), SCOPE_CAPTURE, "TID", "dump this thread instead of the main one"},
    {"whole-process", TAKES_NOTHING, AT(whole_process), SCOPE_CAPTURE, "", "one dump of all threads"},
    {"with-leak-list", TAKES_NOTHING, AT(with_leak_list), SCOPE_CAPTURE, "", "take JSLeakWatcher's list too"},
    {"leak-watcher", TAKES_NOTHING, AT(leak_watcher), SCOPE_CAPTURE, "",
     "pull JSLeakWatcher's newest dump and list"},
    {"oom", TAKES_NOTHING, AT(oom), SCOPE_CAPTURE, "",
     "pull the dumps that the system left when memory ran out"},
    {"for", TAKES_NUMBER, AT(duration), SCOPE_CAPTURE, "SECONDS",
     "watch the heap, and dump at the start, the peak and the end"},
    {"timeout", TAKES_NUMBER, AT(timeout), SCOPE_CAPTURE, "SECONDS", "how long to wait for the device"},
    {"perfetto", TAKES_NOTHING, AT(perfetto), SCOPE_CAPTURE, "", "a Perfetto heap dump instead of HPROF"},
    {"sample", TAKES_NOTHING, AT(sample), SCOPE_CAPTURE, "", "Perfetto heap sampling"},
    {"every", TAKES_NUMBER, AT(every), SCOPE_CAPTURE, "SECONDS", "continuous Perfetto dumps"},
    {0},
};

Settings settings_default(void)
{
    return (Settings){.limit = UNSET, .cache_limit = UINT64_C(16) << 30};
}

const Setting *setting_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(settings_table)] = {0};
    for (size_t i = 0; settings_table[i].name; i++)
        if (g_str_equal(names[i] = settings_table[i].name, name))
            return &settings_table[i];
    const char *nearest = text_nearest(name, names);
    error_set(error, nearest ? "unknown option '%s'; did you mean '%s'?" : "unknown option '%s'%s", name,
              nearest ? nearest : "");
    return NULL;
}

static bool apply_flag(const Setting *setting, const char *value, bool *flag, GError **error)
{
    static const char *const yes[] = {"on", "true", "yes", "1", NULL};
    static const char *const no[] = {"off", "false", "no", "0", NULL};
    g_autofree char *word = g_ascii_strdown(value ? value : "on", -1);
    if (!g_strv_contains(yes, word) && !g_strv_contains(no, word) && !g_str_equal(word, "toggle"))
        return failure(error, "%s is on or off, not '%s'", setting->name, value);
    *flag = g_str_equal(word, "toggle") ? !*flag : g_strv_contains(yes, word);
    return true;
}

static bool apply_number(const Setting *setting, const char *value, uint64_t *number, GError **error)
{
    double size;
    const char *end = setting->takes == TAKES_SIZE ? text_parse_size(value, &size) : NULL;
    if (end && !*end && size >= 0 && size < 1e18)
        *number = (uint64_t)size;
    else if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT, number, NULL))
        return failure(error, "%s takes a %s, not '%s'", setting->name,
                       setting->takes == TAKES_SIZE ? "size" : "whole number", value);
    return true;
}

char *path_expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL) : g_strdup(path);
}

static bool apply_word(const Setting *setting, const char *value, const char **word, GError **error)
{
    g_auto(GStrv) choices = strchr(setting->value, '|') ? g_strsplit(setting->value, "|", -1) : NULL;
    g_autofree char *lower = g_ascii_strdown(value, -1);
    if (choices && *value && !g_strv_contains((const char *const *)choices, lower))
        return failure(error, "%s is one of %s, not '%s'", setting->name, setting->value, value);
    g_autofree char *expanded = path_expand_home(choices ? lower : value);
    *word = *value ? g_intern_string(expanded) : NULL;
    return true;
}

bool setting_apply(const Setting *setting, const char *value, Settings *settings, GError **error)
{
    void *field = (char *)settings + setting->offset;
    if (setting->takes == TAKES_NOTHING)
        return apply_flag(setting, value, field, error);
    if (!value)
        return failure(error, "%s needs a value: %s", setting->name, setting->value);
    if (setting->takes == TAKES_NUMBER || setting->takes == TAKES_SIZE)
        return apply_number(setting, value, field, error);
    size_t used = setting->takes == TAKES_PATHS ? g_strv_length(field) : 0;
    if (used == MOST_PATHS_IN_LIST)
        return failure(error, "%s can be given at most %d times; give a folder instead", setting->name,
                       MOST_PATHS_IN_LIST);
    return apply_word(setting, value, (const char **)field + used, error);
}

const Setting *settings_take_option(char **words, size_t *at, Settings *settings, GError **error)
{
    const char *word = words[*at] + 2, *equals = strchr(word, '=');
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const Setting *setting = setting_find(name, error);
    if (!setting)
        return NULL;
    const char *value = equals ? equals + 1 : NULL;
    if (!value && setting->takes != TAKES_NOTHING && words[*at + 1])
        value = words[++*at];
    return setting_apply(setting, value, settings, error) ? setting : NULL;
}
