/* Completion at the prompt. */
#include "commands/handlers.h"

enum { MOST_CANDIDATES = 500 };

typedef struct {
    const char *prefix;
    GHashTable *found;
} Completion;

static void offer(Completion *completion, const char *before, const char *word)
{
    size_t skipped = strlen(before);
    if (g_hash_table_size(completion->found) < MOST_CANDIDATES && *word &&
        (strlen(completion->prefix) <= skipped ? g_str_has_prefix(before, completion->prefix)
                                               : g_str_has_prefix(completion->prefix, before) &&
                                                     g_str_has_prefix(word, completion->prefix + skipped)))
        g_hash_table_add(completion->found, g_strconcat(before, word, NULL));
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
    g_autofree char *folder = g_str_has_prefix(typed, "~/")
                                  ? g_build_filename(g_get_home_dir(), typed + 2, NULL)
                                  : g_strdup(*typed ? typed : ".");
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

static void offer_filter_words(Completion *completion, const Session *session)
{
    const State *state = session->state;
    const char *dot = completion->prefix[0] == '.' ? strrchr(completion->prefix, '.') : NULL;
    g_autofree char *path = g_strndup(completion->prefix, dot ? (size_t)(dot + 1 - completion->prefix) : 0);
    for (size_t i = 0; state && dot && i < state->heap->field_name_count; i++)
        offer(completion, path,
              symbols_property(state->names.symbols, heap_name(state->heap, state->heap->field_names[i])));
    for (const char *const *word = filter_words; !dot && *word; word++)
        offer(completion, "", *word);
    for (ClassId class = 0; state && !dot && *completion->prefix && class < state->heap->class_count;
         class ++)
        offer(completion, "", names_symbol(&state->names, class).name);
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
        const char *title = view_column(session->shown->view, i)->title;
        g_autofree char *word = g_strdelimit(g_ascii_strdown(title ? title : "", -1), " ", '-');
        offer(completion, *completion->prefix == '-' ? "-" : "", word);
    }
}

static void offer_arguments(Completion *completion, const Session *session, const Command *command,
                            const char *previous, size_t position)
{
    const Setting *setting =
        setting_find(command->run == run_setting ? command->name
                     : command->run == run_set   ? previous
                                                 : previous + MIN(strspn(previous, "-"), 2),
                     NULL);
    bool option_value = g_str_has_prefix(previous, "--") && setting && setting->takes != TAKES_NOTHING;
    if (g_str_has_prefix(completion->prefix, "--") || (command->run == run_set && position == 1)) {
        for (const Setting *each = settings_table; each->name; each++)
            if (command->run == run_set ||
                each->scope == (command->run == run_capture ? SCOPE_CAPTURE : SCOPE_VIEW))
                offer(completion, command->run == run_set ? "" : "--", each->name);
    } else if (setting && (option_value || command->run == run_set || command->run == run_setting)) {
        offer_values(completion, setting);
    } else if (*completion->prefix == '@') {
        offer_marks(completion, session);
    } else if (command->argument == ARGUMENT_FILTER || command->run == run_leak_rule ||
               (command->run == run_cut && *completion->prefix == '.')) {
        offer_filter_words(completion, session);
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
