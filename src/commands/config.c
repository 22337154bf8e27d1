/* The config file, and the commands that it is made of. */
#include "commands/handlers.h"

#include "base/embedded.h"
#include "commands/lines.h"

static bool run_config_line(Session *session, const char *line, GError **error)
{
    g_autoptr(GPtrArray) calls = line_parse(line[strspn(line, " \t")] == '#' ? "" : line, false, error);
    for (size_t i = 0; calls && i < calls->len; i++) {
        CommandCall *call = calls->pdata[i];
        if (!(call->command->use & USE_IN_CONFIG))
            return failure(error, "`%s` cannot be used in the config", call->command->name);
        if (!call_run(session, call, error))
            return false;
    }
    return calls != NULL;
}

static bool run_config(Session *session, char **lines, const char *path, GError **error)
{
    bool sound = true;
    for (size_t i = 0; lines[i]; i++) {
        g_autoptr(GError) mistake = NULL;
        if (!run_config_line(session, lines[i], &mistake) && sound)
            sound = error_column(mistake) ? failure(error, "%s:%zu: column %zu: %s", path, i + 1,
                                                    error_column(mistake), mistake->message)
                                          : failure(error, "%s:%zu: %s", path, i + 1, mistake->message);
    }
    return sound;
}

bool config_load(Session *session, const char *path, GError **error)
{
    for (const Embedded *file = embedded_files; file->path; file++) {
        g_auto(GStrv) lines =
            g_str_has_prefix(file->path, "config/") ? g_strsplit(file->text, "\n", -1) : NULL;
        if (lines && !run_config(session, lines, file->path, error))
            return false;
    }
    g_autofree char *usual = g_build_filename(g_get_user_config_dir(), "heaptui", "config", NULL);
    if (!path && !g_file_test(usual, G_FILE_TEST_EXISTS))
        return true;
    path = path ? path : usual;
    g_ptr_array_add(session->operands, g_strdup(path));
    g_auto(GStrv) lines = lines_read(path, error);
    return lines && run_config(session, lines, path, error);
}

static bool take_effect(Session *session, CommandCall *call, const Setting *setting, GError **error)
{
    const State *state = session->state;
    if (setting->offset == offsetof(Settings, theme))
        return theme_load(&session->theme, session->settings.theme ? session->settings.theme : "dark", error);
    if (state && setting->scope == SCOPE_INDEX) {
        g_autofree char *same = g_strdup_printf("%u.%u", state->input + 1, state->dump + 1);
        if (!session_pick(session,
                          setting->offset == offsetof(Settings, dump) && session->settings.dump
                              ? session->settings.dump
                              : same,
                          error))
            return false;
    }
    return !state || call_refresh(session, call, error);
}

static bool change_setting(Session *session, CommandCall *call, const char *name, char **values,
                           GError **error)
{
    const Setting *setting = setting_find(name, error);
    if (!setting)
        return false;
    if (values[0] && values[1])
        return failure(error, "%s takes one value; put quotes around one that has spaces", name);
    Settings old = session->settings;
    if (setting_apply(setting, values[0], &session->settings, error) &&
        take_effect(session, call, setting, error))
        return true;
    session->settings = old;
    return false;
}

bool run_set(Session *session, CommandCall *call, GError **error)
{
    if (!call->words[0])
        return call_usage(call, error);
    /* `set name = value` and `set name=value` are what many would write. */
    g_auto(GStrv) joined = g_strsplit(call->words[0], "=", 2);
    char **values = joined[0] && joined[1] && *joined[1] ? joined + 1 : call->words + 1;
    return change_setting(session, call, joined[0] ? joined[0] : "", values + (g_strcmp0(*values, "=") == 0),
                          error);
}

bool run_setting(Session *session, CommandCall *call, GError **error)
{
    return change_setting(session, call, call->command->name, call->words, error);
}

/* The name as the explorer spells it, interned; NULL if it is no key. */
static const char *canonical_key(const char *key)
{
    static const char *const named[] = {"Up",  "Down",  "Left", "Right", "PgUp",  "PgDn",      "Home",
                                        "End", "Enter", "Tab",  "S-Tab", "Space", "Backspace", "Delete",
                                        "Esc", "F1",    "F2",   "F3",    "F4",    "F5",        "F6",
                                        "F7",  "F8",    "F9",   "F10",   "F11",   "F12"};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (g_ascii_strcasecmp(named[i], key) == 0)
            return g_intern_static_string(named[i]);
    if (g_ascii_strncasecmp(key, "C-", 2) == 0 && g_ascii_isalpha(key[2]) && !key[3])
        return g_intern_string((char[]){'C', '-', g_ascii_tolower(key[2]), '\0'});
    return g_ascii_isgraph(key[0]) && !key[1] ? g_intern_string(key) : NULL;
}

bool run_bind(Session *session, CommandCall *call, GError **error)
{
    if (!call->words[0] || !call->words[1])
        return call_usage(call, error);
    const char *line = call_text_after_first_word(call);
    Binding binding = {canonical_key(call->words[0]),
                       g_intern_string(call->words[2] ? line : call->words[1])};
    if (!binding.key)
        return failure(error, "'%s' is no key; keys are written as x, C-x, Enter, PgDn or F1",
                       call->words[0]);
    bool unbind = g_str_equal(binding.command, "none");
    g_autoptr(GPtrArray) calls = line_parse(unbind ? "" : binding.command, false, error);
    for (unsigned i = session->bindings->len; calls && i-- > 0;)
        if (g_array_index(session->bindings, Binding, i).key == binding.key)
            g_array_remove_index(session->bindings, i);
    if (calls && !unbind)
        g_array_append_val(session->bindings, binding);
    return calls != NULL;
}

bool run_leak_rule(Session *session, CommandCall *call, GError **error)
{
    if (!call->words[0] || !call->words[1])
        return call_usage(call, error);
    Rule *rule = rule_new(call->words[0], call_text_after_first_word(call), error);
    if (!rule)
        return false;
    g_ptr_array_add(session->rules, rule);
    if (call_refresh(session, call, error))
        return true;
    g_ptr_array_remove(session->rules, rule);
    return false;
}

bool run_ignore_leak(Session *session, CommandCall *call, GError **error)
{
    const char *signature = call->words[0];
    if (!signature || strlen(signature) != 16 || strspn(signature, "0123456789abcdefABCDEF") != 16)
        return failure(error, "give a signature of 16 hexadecimal digits, as `leaks --group cause` shows it, "
                              "and then optionally a class");
    g_autofree char *lower = g_ascii_strdown(signature, -1);
    if (call->words[1] && call->words[2])
        return failure(error,
                       "give one class; put quotes around a name that has spaces, and # before a comment");
    known_add(session->ignored, lower, call->words[1]);
    g_clear_pointer(&session->known, g_hash_table_unref);
    return call_refresh(session, call, error);
}
