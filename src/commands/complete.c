/* Completion at the prompt. */
#include "commands/handlers.h"

enum { MOST_CANDIDATES = 500 };

typedef struct {
    const char *prefix;
    GHashTable *found;
} Completion;

static void offer(Completion *completion, const char *before, const char *word)
{
    g_autofree char *candidate = g_strconcat(before, word, NULL);
    if (*word && g_str_has_prefix(candidate, completion->prefix) &&
        g_hash_table_size(completion->found) < MOST_CANDIDATES)
        g_hash_table_add(completion->found, g_steal_pointer(&candidate));
}

static void offer_choices(Completion *completion, const char *choices)
{
    g_auto(GStrv) words = g_strsplit_set(choices, "|[] ", -1);
    for (char **word = words; *word; word++)
        if (g_ascii_islower(**word))
            offer(completion, "", *word);
}

static void offer_commands(Completion *completion)
{
    for (const Command *command = command_table; command->name; command++)
        offer(completion, "", command->name);
}

static void offer_files(Completion *completion)
{
    const char *slash = strrchr(completion->prefix, '/');
    g_autofree char *typed =
        g_strndup(completion->prefix, slash ? (size_t)(slash + 1 - completion->prefix) : 0);
    g_autofree char *folder = path_expand_home(*typed ? typed : ".");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *start = completion->prefix + strlen(typed);
        if (!g_str_has_prefix(name, start) || (*name == '.' && !*start))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL),
                        *word = g_strconcat(name, g_file_test(path, G_FILE_TEST_IS_DIR) ? "/" : "", NULL);
        offer(completion, typed, word);
    }
}

static void offer_values(Completion *completion, const Setting *setting)
{
    g_autoptr(GPtrArray) themes = g_ptr_array_new_with_free_func(g_free);
    if (setting->offset == offsetof(Settings, theme))
        theme_list(themes);
    for (size_t i = 0; i < themes->len; i++)
        offer(completion, "", themes->pdata[i]);
    if (setting->takes >= TAKES_PATH)
        offer_files(completion);
    else
        offer_choices(completion, setting->takes == TAKES_NOTHING ? "on|off|toggle" : setting->value);
}

/* The last step of a path such as .parent.na */
static void offer_properties(Completion *completion, const State *state)
{
    const char *last_step = strrchr(completion->prefix, '.') + 1;
    g_autofree char *path = g_strndup(completion->prefix, (size_t)(last_step - completion->prefix));
    for (size_t i = 0; state && i < state->heap->field_name_count; i++)
        offer(completion, path,
              symbols_property(state->names.symbols, heap_name(state->heap, state->heap->field_names[i])));
}

static void offer_filter_words(Completion *completion, const State *state)
{
    if (*completion->prefix == '.') {
        offer_properties(completion, state);
        return;
    }
    for (const char *const *word = filter_words; *word; word++)
        offer(completion, "", *word);
    for (ClassId id = 0; state && *completion->prefix && id < state->heap->class_count; id++)
        offer(completion, "", names_symbol(&state->names, id).name);
}

static void offer_marks(Completion *completion, const Session *session)
{
    GHashTableIter marks;
    g_hash_table_iter_init(&marks, session->marks);
    for (void *name; g_hash_table_iter_next(&marks, &name, NULL);)
        offer(completion, "@", name);
}

static void offer_columns(Completion *completion, const Session *session)
{
    for (size_t i = 0; session->shown && i < session->shown->view->columns->len; i++) {
        g_autofree char *word = column_word(view_column(session->shown->view, i));
        if (word)
            offer(completion, *completion->prefix == '-' ? "-" : "", word);
    }
}

static void offer_options(Completion *completion, const Command *command)
{
    Scope scope = command->run == run_capture ? SCOPE_CAPTURE : SCOPE_VIEW;
    for (const Setting *setting = settings_table; setting->name; setting++)
        if (command->run == run_set)
            offer(completion, "", setting->name);
        else if (setting->scope == scope)
            offer(completion, "--", setting->name);
}

/* The setting whose value comes after the previous word, if any. */
static const Setting *setting_awaited(const Command *command, const char *previous)
{
    if (command->run == run_setting || command->run == run_set)
        return setting_find(command->run == run_set ? previous : command->name, NULL);
    const Setting *option = g_str_has_prefix(previous, "--") ? setting_find(previous + 2, NULL) : NULL;
    return option && option->takes != TAKES_NOTHING ? option : NULL;
}

static void offer_arguments(Completion *completion, const Session *session, const Command *command,
                            const char *previous, size_t position)
{
    const Setting *setting = setting_awaited(command, previous);
    if (g_str_has_prefix(completion->prefix, "--") || (command->run == run_set && position == 1)) {
        offer_options(completion, command);
    } else if (setting) {
        offer_values(completion, setting);
    } else if (*completion->prefix == '@') {
        offer_marks(completion, session);
    } else if (command->argument == ARGUMENT_FILTER || command->run == run_leak_rule ||
               (command->run == run_cut && *completion->prefix == '.')) {
        offer_filter_words(completion, session->state);
    } else if (command->argument == ARGUMENT_PATHS) {
        offer_files(completion);
    } else if (command->run == run_help || command->run == run_bind) {
        offer_commands(completion);
        offer_choices(completion, command->run == run_help ? "commands|filters|keys|options" : "none");
    } else if (command->run == run_sort) {
        offer_columns(completion, session);
    } else {
        offer_choices(completion, command->run == run_group
                                      ? "class|cause|file|package|origin|dominators|paths"
                                      : command->usage);
    }
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *complete_line(const Session *session, const char *line, size_t *start)
{
    const char *statement = strrchr(line, ';') ? strrchr(line, ';') + 1 : line, *word = line + strlen(line);
    while (word > statement && !strchr(" (\"", word[-1]))
        word--;
    *start = (size_t)(word - line);
    g_autofree char *before = g_strstrip(g_strndup(statement, (size_t)(word - statement)));
    g_auto(GStrv) words = g_strsplit(before, " ", -1);
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Completion completion = {word, found};
    const Command *command = words[0] ? command_find(words[0], true, NULL) : NULL;
    if (command)
        offer_arguments(&completion, session, command, words[g_strv_length(words) - 1], g_strv_length(words));
    else if (!words[0])
        offer_commands(&completion);
    GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (void *candidate; g_hash_table_iter_next(&each, &candidate, NULL);)
        g_ptr_array_add(candidates, g_strdup(candidate));
    g_ptr_array_sort(candidates, compare_words);
    return candidates;
}
