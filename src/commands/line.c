/* From a typed line to calls. */
#include "commands/handlers.h"

#include "base/text.h"

const Command *command_find(const char *name, bool abbreviated, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GString) candidates = g_string_new(NULL);
    const Command *only = NULL;
    for (const Command *command = command_table; command->name; command++) {
        if (g_str_equal(command->name, name) ||
            (abbreviated && g_str_equal(name, "q") && command->action == ACTION_QUIT))
            return command;
        g_ptr_array_add(all, (void *)command->name);
        if (abbreviated && g_str_has_prefix(command->name, name)) {
            only = candidates->len ? NULL : command;
            g_string_append(g_string_append(candidates, candidates->len ? ", " : ""), command->name);
        }
    }
    g_ptr_array_add(all, NULL);
    const char *nearest = text_nearest(name, (const char *const *)all->pdata);
    if (!only && candidates->len)
        error_set(error, "'%s' could be %s", name, candidates->str);
    else if (!only)
        error_set(error, nearest ? "unknown command '%s'; did you mean '%s'?" : "unknown command '%s'%s",
                  name, nearest ? nearest : "");
    return only;
}

void call_free(CommandCall *call)
{
    if (!call)
        return;
    listing_free(call->listing);
    g_ptr_array_unref(call->options);
    g_strfreev(call->words);
    g_free(call->message);
    g_free(call->text);
    g_free(call);
}

/* Whether a character begins a quoted text or a pattern. An apostrophe or a slash within a word does not. */
static bool opens_quote(char character, char previous, bool patterns)
{
    return character == '"' || (character == '\'' && strchr(" (=~.", previous)) ||
           (character == '/' && patterns && strchr(" (~", previous));
}

/* Reads a word into `word` without its quotes, and returns its end; NULL if a quote is never closed. */
static const char *read_word(const char *at, bool patterns, GString *word)
{
    char previous = ' ';
    for (g_string_truncate(word, 0); *at && *at != ';' && !g_ascii_isspace(*at); previous = *at++) {
        if (!opens_quote(*at, previous, patterns)) {
            g_string_append_c(word, *at);
            continue;
        }
        char delimiter = *at;
        for (at++; *at != delimiter; at++) {
            if (!*at)
                return NULL;
            at += *at == '\\' && (at[1] == delimiter || at[1] == '\\');
            g_string_append_c(word, *at);
        }
    }
    return at;
}

/* In characters, from 0. The line need not be valid UTF-8. */
static size_t column_of(const char *line, const char *at)
{
    size_t column = 0;
    for (; line < at; line++)
        column += (*line & 0xc0) != 0x80;
    return column;
}

static const char *skip_spaces(const char *at)
{
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

static void locate_error(GError **error, size_t column)
{
    if (!error || !*error || error_is_cancellation(*error))
        return;
    g_autoptr(GError) plain = g_steal_pointer(error);
    error_set_at(error, column + MAX(error_column(plain), 1), "%s", plain->message);
}

/* Reads a call's arguments, and returns their end. */
static const char *read_arguments(CommandCall *call, const char *line, const char *start, GError **error)
{
    Argument argument = call->command->argument;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    bool options = argument != ARGUMENT_VERBATIM, wants_value = false;
    bool patterns = argument == ARGUMENT_FILTER || call->command->run == run_leak_rule;
    const char *at = start;
    for (const char *end; *at && *at != ';'; at = end) {
        /* A line of the config may end in a comment; but # is also a key to bind. */
        if (*at == '#' && at > start && (call->command->use & USE_IN_CONFIG)) {
            at += strlen(at);
            break;
        }
        if (!(end = read_word(at, patterns && !wants_value, word))) {
            error_set_at(error, column_of(line, at) + 1, "a quote or pattern here is never closed");
            return NULL;
        }
        bool option = options && (wants_value || g_str_has_prefix(at, "--"));
        const Setting *setting = option && !wants_value ? setting_find(word->str + 2, NULL) : NULL;
        wants_value = setting && setting->takes != TAKES_NOTHING;
        end = skip_spaces(end);
        if (option && g_str_equal(word->str, "--"))
            options = false;
        else if (option)
            g_ptr_array_add(call->options, g_strdup(word->str));
        else
            g_strv_builder_add(words, word->str);
        if (option)
            g_string_append_printf(text, "%*s", (int)column_of(at, end), "");
        else
            g_string_append_len(text, at, end - at);
    }
    call->column = column_of(line, start);
    call->words = g_strv_builder_end(words);
    call->text = g_strchomp(g_strdup(text->str));
    return at;
}

static CommandCall *call_new(const Command *command)
{
    CommandCall *call = g_new0(CommandCall, 1);
    call->command = command;
    call->options = g_ptr_array_new_with_free_func(g_free);
    return call;
}

GPtrArray *line_parse(const char *line, bool abbreviated, GError **error)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    for (const char *at = line; *(at += strspn(at, " \t\r\n;:"));) {
        g_autofree char *name = g_strndup(at, strcspn(at, " \t\r\n;"));
        bool bare_id = *name == '@';
        const Command *command = command_find(bare_id ? "goto" : name, abbreviated, error);
        if (!command) {
            locate_error(error, column_of(line, at));
            return NULL;
        }
        g_ptr_array_add(calls, call_new(command));
        if (!(at = read_arguments(calls->pdata[calls->len - 1], line,
                                  bare_id ? at : skip_spaces(at + strlen(name)), error)))
            return NULL;
    }
    return g_steal_pointer(&calls);
}

CommandCall *call_from_words(const Command *command, const char *const *words)
{
    CommandCall *call = call_new(command);
    call->words = g_strdupv((char **)words);
    call->text = g_strjoinv(" ", call->words);
    return call;
}

static bool apply_options(CommandCall *call, GError **error)
{
    g_autofree char **words = g_new0(char *, call->options->len + 1);
    for (size_t i = 0; i < call->options->len; i++)
        words[i] = call->options->pdata[i];
    for (size_t at = 0; words[at]; at++) {
        const Setting *setting = settings_take_option(words, &at, &call->settings, error);
        if (!setting)
            return false;
        if (setting->scope >= SCOPE_SESSION)
            return failure(error, "--%s holds for all commands: use `set %s`", setting->name, setting->name);
    }
    return true;
}

const char *call_text_after_first_word(CommandCall *call)
{
    const char *first = skip_spaces(call->text), *rest = skip_spaces(first + strcspn(first, " \t"));
    call->column += column_of(call->text, rest);
    return rest;
}

bool call_usage(const CommandCall *call, GError **error)
{
    const Command *command = call->command;
    return *command->usage ? failure(error, "usage: %s %s", command->name, command->usage)
                           : failure(error, "`%s` takes no arguments", command->name);
}

bool call_run(Session *session, CommandCall *call, GError **error)
{
    const Command *command = call->command;
    call->settings = session->settings;
    if (!command->run)
        return failure(error, "`%s` works only in the explorer", command->name);
    if (command->argument == ARGUMENT_NONE && call->words[0])
        return call_usage(call, error);
    if (apply_options(call, error) && command->run(session, call, error))
        return true;
    if (error && error_column(*error))
        locate_error(error, call->column);
    return false;
}

CommandCall *line_run(Session *session, const char *line, GError **error)
{
    g_autoptr(GPtrArray) calls = line_parse(line, false, error);
    for (size_t i = 0; calls && i < calls->len; i++)
        if (!call_run(session, calls->pdata[i], error))
            return NULL;
    return calls && calls->len ? g_ptr_array_steal_index(calls, calls->len - 1) : NULL;
}
