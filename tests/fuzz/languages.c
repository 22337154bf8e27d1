/* What users type: filters, commands, the config and themes. */
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "fuzz/wrap.h"

static char *text_of(Bytes input)
{
    return g_strndup(input.size ? (const char *)input.data : "", input.size);
}

/* No input may name a file to read or write, or turn the cache on. */
WRAP(bool, setting_apply, const Setting *setting, const char *value, Settings *settings, GError **error)
{
    Settings changed = *settings;
    if (!REAL(setting_apply)(setting, value, &changed, error))
        return false;
    if (setting->takes == TAKES_PATH || setting->takes == TAKES_PATHS || !changed.no_cache ||
        (changed.theme && strpbrk(changed.theme, "./")))
        return failure(error, "files are out of bounds here");
    *settings = changed;
    return true;
}

void fuzz_filter(Bytes input)
{
    g_autofree char *text = text_of(input);
    for (Sample sample = 0; sample < SAMPLES; sample++) {
        g_autoptr(Session) session = harness_session_on(sample);
        g_autoptr(GError) error = NULL;
        auto_pages Bitset *selected = state_select(session->state, text, NULL, session->task, &error);
        if (!selected && !error)
            g_error("a filter was refused without a reason");
    }
}

/* A line that starts with a space is run as the explorer runs it. */
void fuzz_command(Bytes input)
{
    g_autofree char *text = text_of(input);
    g_autoptr(Session) session = harness_session_on(SAMPLE_RAWHEAP);
    session->interactive = *text == ' ';
    harness_run(session, text);
    size_t start;
    /* Completion lists the folder that a path names. */
    if (!strchr(text, '/'))
        g_ptr_array_unref(complete_line(session, text, &start));
}

void fuzz_config(Bytes input)
{
    const char *path = memory_file(input);
    g_autoptr(Session) session = harness_session();
    g_ptr_array_set_size(session->rules, 0);
    theme_load(&session->theme, path, NULL);
    config_load(session, path, NULL);
    if (harness_open(session, sample_path(SAMPLE_HPROF), 0, NULL))
        harness_run(session, "leaks; help keys");
}
