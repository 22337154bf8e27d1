/* Completion scripts for shells, written from the tables of commands and options. */
#include "commands/handlers.h"

#include "views/common_rows.h"

static void append_bash(GString *out)
{
    g_string_append(out, "_heaptui() {\n"
                         "    local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
                         "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n");
    for (const Setting *setting = settings_table; setting->name; setting++) {
        g_autofree char *choices = g_strdelimit(g_strdup(setting->value), "|", ' ');
        if (strchr(setting->value, '|'))
            g_string_append_printf(out, "    --%s) choices='%s' ;;\n", setting->name, choices);
    }
    g_string_append(out, "    *)\n"
                         "        if [[ $word == -* ]]; then\n"
                         "            choices='--help --version");
    for (const Setting *setting = settings_table; setting->name; setting++)
        g_string_append_printf(out, " --%s", setting->name);
    g_string_append(out, "'\n"
                         "        elif ((COMP_CWORD == 1)); then\n"
                         "            compopt -o filenames 2>/dev/null\n"
                         "            mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n"
                         "            choices='");
    for (const Command *command = command_table; command->name && !(command->use & USE_STEERING); command++)
        g_string_append_printf(out, "%s ", command->name);
    g_string_append(
        out, "'\n"
             "        fi\n"
             "        ;;\n"
             "    esac\n"
             "    mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
             "}\n"
             "complete -o default -F _heaptui heaptui\n");
}

static void append_zsh(GString *out)
{
    g_string_append(out, "#compdef heaptui\nlocal state\nlocal -a subcommands=(\n");
    for (const Command *command = command_table; command->name && !(command->use & USE_STEERING); command++) {
        g_autofree char *entry = g_strconcat(command->name, ":", command->summary, NULL),
                        *quoted = g_shell_quote(entry);
        g_string_append_printf(out, "    %s\n", quoted);
    }
    g_string_append(out, ")\n_arguments --help --version '*-e[run commands]:commands:' \\\n");
    for (const Setting *setting = settings_table; setting->name; setting++) {
        g_autofree char *choices = g_strdelimit(g_strconcat(":value:(", setting->value, ")", NULL), "|", ' ');
        const char *value = setting->takes == TAKES_NOTHING ? ""
                            : setting->takes >= TAKES_PATH  ? ":path:_files"
                            : strchr(setting->value, '|')   ? choices
                                                            : ":value:";
        g_autofree char *entry = g_strconcat(setting->takes == TAKES_PATHS ? "*--" : "--", setting->name,
                                             *value ? "=[" : "[", setting->help, "]", value, NULL);
        g_autofree char *quoted = g_shell_quote(entry);
        g_string_append_printf(out, "    %s \\\n", quoted);
    }
    g_string_append(out, "    '1: :->first' '*:file:_files'\n"
                         "if [[ $state == first ]]; then\n"
                         "    _describe command subcommands\n"
                         "    _files\n"
                         "fi\n");
}

bool run_completion(Session *session, CommandCall *call, GError **error)
{
    bool bash = g_strcmp0(call->words[0], "bash") == 0;
    if (!bash && g_strcmp0(call->words[0], "zsh") != 0)
        return call_usage(call, error);
    GString *script = g_string_new(NULL);
    (bash ? append_bash : append_zsh)(script);
    Request request = request_for(session, call);
    return call_show(
        session, call,
        document_view(NULL, &request, g_strdup("Completion"), g_string_free(script, false), false), error);
}
