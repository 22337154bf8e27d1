/* Help, written from the tables of commands, options and keys as they are now. */
#include "commands/handlers.h"

#include "base/embedded.h"
#include "base/text.h"
#include "views/common_rows.h"

enum { LEFT_COLUMN = 26 };

static void append_entry(GString *out, const char *left, const char *right)
{
    g_string_append(out, "  ");
    text_append_safe(out, left, false);
    if (strlen(left) < LEFT_COLUMN)
        g_string_append_printf(out, "%*s", LEFT_COLUMN - (int)strlen(left), "");
    else
        g_string_append_printf(out, "\n  %*s", LEFT_COLUMN, "");
    text_append_safe(out, right, false);
    g_string_append_c(out, '\n');
}

static void append_commands(GString *out, bool steering)
{
    g_string_append(out, steering ? "\n# Commands that steer the explorer\n\n" : "# Commands\n\n");
    for (const Command *command = command_table; command->name; command++) {
        g_autofree char *usage = g_strchomp(g_strconcat(command->name, " ", command->usage, NULL));
        if (steering == ((command->use & USE_STEERING) != 0))
            append_entry(out, usage, command->summary);
    }
}

static void append_options(GString *out)
{
    g_string_append(out, "# Options\n\n");
    for (const Setting *setting = settings_table; setting->name; setting++) {
        g_autofree char *usage = g_strchomp(g_strconcat("--", setting->name, " ", setting->value, NULL));
        if (setting->scope == SCOPE_CAPTURE && setting[-1].scope != SCOPE_CAPTURE)
            g_string_append(out, "\n# Options of capture\n\n");
        append_entry(out, usage, setting->help);
    }
}

static void append_keys(const Session *session, GString *out)
{
    const GArray *bindings = session->bindings;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_string_append(out, "# Keys\n\n");
    for (size_t i = 0; i < bindings->len; i++) {
        const char *line = g_array_index(bindings, Binding, i).command;
        if (!g_hash_table_add(done, (void *)line))
            continue;
        g_autoptr(GString) keys = g_string_new(NULL);
        for (size_t k = i; k < bindings->len; k++)
            if (g_array_index(bindings, Binding, k).command == line)
                g_string_append(g_string_append(keys, keys->len ? " " : ""),
                                g_array_index(bindings, Binding, k).key);
        const Command *command = command_find(line, false, NULL);
        g_string_append_printf(out, "  %-14s ", keys->str);
        text_append_safe(out, line, false);
        g_string_append_printf(out, "%*s%s\n", command ? MAX(17 - (int)strlen(line), 1) : 0, "",
                               command ? command->summary : "");
    }
    g_string_append(out, "\nEsc cancels the command line and any long work. See also :help commands, :help "
                         "filters and :help options.\n");
}

static void append_command(const Command *command, GString *out)
{
    g_string_append_printf(out, "# %s %s\n\n%c%s.\n", command->name, command->usage,
                           g_ascii_toupper(command->summary[0]), command->summary + 1);
    if (command->details)
        g_string_append_printf(out, "\n%s\n", command->details);
    g_auto(GStrv) examples = g_strsplit(command->examples ? command->examples : "", "\n", -1);
    for (size_t i = 0; examples[i]; i++)
        g_string_append_printf(out, "%s    :%s\n", i ? "" : "\n", examples[i]);
}

static void append_usage(GString *out)
{
    g_string_append(
        out, "Usage: heaptui [OPTIONS] FILE...              explore; with no terminal, print the leaks\n"
             "       heaptui COMMAND [OPTIONS] FILE [ARGS]  print one view\n"
             "       heaptui FILE -e 'COMMAND; COMMAND'     run commands, and print their views\n\n");
    append_commands(out, false);
    append_options(g_string_append_c(out, '\n'));
    g_string_append(out, "\nSee also `heaptui help COMMAND`, `help commands`, `help filters`, `help keys`, "
                         "and `man heaptui`.\n");
}

bool run_help(Session *session, CommandCall *call, GError **error)
{
    const char *topic = call->words[0] ? call->words[0] : session->interactive ? "keys" : "usage";
    g_autoptr(GString) out = g_string_new(NULL);
    if (g_str_equal(topic, "usage")) {
        append_usage(out);
    } else if (g_str_equal(topic, "keys")) {
        append_keys(session, out);
    } else if (g_str_equal(topic, "options")) {
        append_options(out);
    } else if (g_str_equal(topic, "filters")) {
        g_string_append(out, embedded_text("src/commands/filters.txt"));
    } else if (g_str_equal(topic, "commands")) {
        append_commands(out, false);
        append_commands(out, true);
    } else {
        const Command *command = command_find(topic, true, error);
        if (!command)
            return false;
        append_command(command, out);
        if (command->run == run_filter)
            g_string_append(g_string_append_c(out, '\n'), embedded_text("src/commands/filters.txt"));
    }
    Request request = request_for(session, call);
    request.sort = NULL;
    return call_show(session, call,
                     document_view(NULL, &request, g_strconcat("Help: ", topic, NULL),
                                   g_string_free(g_steal_pointer(&out), false), false),
                     error);
}
