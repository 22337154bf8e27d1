#include "commands/batch.h"

#include "base/text.h"
#include "commands/handlers.h"

typedef struct {
    GPtrArray *operands, *scripts;
    size_t literal_from; /* the operands after -- */
    bool help, version;
} Arguments;

static bool read_arguments(char **words, Settings *settings, Arguments *arguments, GError **error)
{
    arguments->literal_from = SIZE_MAX;
    g_ptr_array_set_size(arguments->operands, 0);
    g_ptr_array_set_size(arguments->scripts, 0);
    for (size_t at = 0; words[at]; at++) {
        const char *word = words[at];
        if (arguments->literal_from != SIZE_MAX || word[0] != '-' || !word[1] || g_ascii_isdigit(word[1])) {
            g_ptr_array_add(arguments->operands, words[at]);
        } else if (g_str_equal(word, "--")) {
            arguments->literal_from = arguments->operands->len;
        } else if (g_str_equal(word, "-h") || g_str_equal(word, "--help")) {
            arguments->help = true;
        } else if (g_str_equal(word, "-V") || g_str_equal(word, "--version")) {
            arguments->version = true;
        } else if (g_str_equal(word, "-e")) {
            if (!words[++at])
                return failure(error, "-e needs commands");
            g_ptr_array_add(arguments->scripts, words[at]);
        } else if (word[1] != '-') {
            return failure(error, "unknown option '%s'; see `heaptui --help`", word);
        } else if (!settings_take_option(words, &at, settings, error)) {
            return false;
        }
    }
    return true;
}

/* A second dump would otherwise be read as a filter that nothing passes, and so pass --check. */
static bool refuse_file_as_filter(const Command *command, const char *word, GError **error)
{
    bool filters = command->argument == ARGUMENT_FILTER || command->argument == ARGUMENT_NONE;
    return !filters || !word || !strpbrk(word, "./") || !g_file_test(word, G_FILE_TEST_IS_REGULAR) ||
           failure(error, "%s: is no leak list, and `%s` takes one dump; `diff` and `triage` take several",
                   word, command->name);
}

static bool refuse_misspelt_command(const char *const *operands, GError **error)
{
    if (!operands[0] || !operands[1] || g_file_test(operands[0], G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Command *command = command_table; command->name; command++)
        if (!(command->use & USE_STEERING))
            g_ptr_array_add(names, (void *)command->name);
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(operands[0], (const char *const *)names->pdata);
    return !nearest ||
           failure(error, "%s: is no file and no command; did you mean '%s'?", operands[0], nearest);
}

/* Sorts the operands into files and a subcommand with its arguments. */
static bool read_operands(Invocation *invocation, const Arguments *arguments, GError **error)
{
    const char *const *operand = (const char *const *)arguments->operands->pdata;
    const Command *command =
        *operand && arguments->literal_from > 0 ? command_find(*operand, false, NULL) : NULL;
    command = command && !(command->use & USE_STEERING) ? command : NULL;
    if (arguments->help) {
        g_ptr_array_add(invocation->calls,
                        call_from_words(command_find("help", false, NULL),
                                        (const char *[]){command ? command->name : NULL, NULL}));
        return true;
    }
    if (!command && arguments->literal_from > 0 && !refuse_misspelt_command(operand, error))
        return false;
    operand += command != NULL;
    size_t files = !command || (command->use & USE_MANY_DUMPS) ? SIZE_MAX
                   : command->use & USE_NO_DUMP                ? 0
                                                               : 1;
    if (files && !*operand)
        return failure(error, "no dump was given; see `heaptui --help`");
    while (*operand && invocation->files->len < files)
        g_ptr_array_add(invocation->files, (void *)*operand++);
    /* A dump's leak list may follow it wherever a dump may stand. */
    if (files == 1 && *operand && command->run != run_export && leak_list_recognise(*operand))
        g_ptr_array_add(invocation->files, (void *)*operand++);
    if (command)
        g_ptr_array_add(invocation->calls, call_from_words(command, operand));
    return !command || refuse_file_as_filter(command, *operand, error);
}

bool invocation_parse(Invocation *invocation, Session *session, char **words, GError **error)
{
    *invocation = (Invocation){g_ptr_array_new(), g_ptr_array_new_with_free_func((GDestroyNotify)call_free)};
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(GPtrArray) scripts = g_ptr_array_new();
    Arguments arguments = {operands, scripts};
    /* Twice: the options say which config to read, and then override it. */
    Settings first = settings_default();
    if (!read_arguments(words, &first, &arguments, error))
        return false;
    if ((invocation->version = arguments.version))
        return true;
    invocation->asks_for_format = first.format != NULL;
    config_load(session, first.config, arguments.help ? NULL : &invocation->config_error);
    if (!read_arguments(words, &session->settings, &arguments, error) ||
        (first.theme && !theme_load(&session->theme, first.theme, error)))
        return false;
    g_ptr_array_add(operands, NULL);
    if (!read_operands(invocation, &arguments, error))
        return false;
    g_ptr_array_add(invocation->files, NULL);
    for (size_t i = 0; i < scripts->len && !arguments.help; i++) {
        GPtrArray *calls = line_parse(scripts->pdata[i], true, error);
        if (!calls)
            return false;
        g_ptr_array_extend_and_steal(invocation->calls, calls);
    }
    return true;
}

void invocation_clear(Invocation *invocation)
{
    g_clear_pointer(&invocation->files, g_ptr_array_unref);
    g_clear_pointer(&invocation->calls, g_ptr_array_unref);
    g_clear_error(&invocation->config_error);
    g_clear_pointer(&invocation->choices, listing_free);
}

bool invocation_explores(const Invocation *invocation, const Session *session)
{
    const Settings *settings = &session->settings;
    if (invocation->calls->len == 0)
        return !settings->check && !settings->output && !invocation->asks_for_format;
    return invocation->calls->len == 1 &&
           ((const CommandCall *)invocation->calls->pdata[0])->command->run == run_capture;
}
