/* The capture command, and exploring what it saved. */
#include "commands/handlers.h"

#include "base/text.h"

/* Asks once: the device is then remembered for later captures. */
static int choose_device(void *context, const char *question, const char *const *choices)
{
    Session *session = context;
    int chosen = session->capture.choose(session->capture.context, question, choices);
    g_autofree char *key = chosen < 0 ? NULL : g_strndup(choices[chosen], strcspn(choices[chosen], " "));
    session->settings.device = g_intern_string(key);
    return chosen;
}

static void report_progress(void *context, const char *line)
{
    const Session *session = context;
    if (session->capture.report)
        session->capture.report(session->capture.context, line);
}

static GPtrArray *capture(Session *session, const CommandCall *call, GError **error)
{
    const Settings *settings = &call->settings;
    CaptureRequest request = {.app = session->capture.app,
                              .device = settings->device,
                              .platform = settings->platform,
                              .hdc_server = settings->hdc_server,
                              .output = settings->output,
                              .thread = (unsigned)settings->thread,
                              .for_seconds = (unsigned)settings->duration,
                              .timeout_seconds = (unsigned)settings->timeout,
                              .whole_process = settings->whole_process,
                              .with_leak_list = settings->with_leak_list,
                              .leak_watcher = settings->leak_watcher,
                              .oom = settings->oom,
                              .perfetto = settings->perfetto,
                              .sample = settings->sample,
                              .every_seconds = (unsigned)settings->every,
                              .choose = session->capture.choose ? choose_device : NULL,
                              .report = report_progress,
                              .context = session};
    return capture_run(&request, session->task, error);
}

/* Opens what was saved, and compares it with the dump that was on screen, if any. */
static bool explore_capture(Session *session, CommandCall *call, GPtrArray *paths, GError **error)
{
    g_autoptr(State) old = session->state ? state_ref(session->state) : NULL;
    session->settings.dump = session->settings.leak_list = session->settings.output = NULL;
    session->settings.duration = 0;
    session->filter = NULL;
    /* Dumps left by crashes are of different processes, and no series. */
    bool unrelated = call->settings.oom && paths->len > 1;
    bool must_pick = unrelated, single = paths->len == 1;
    g_ptr_array_add(paths, NULL);
    const char *const *operands = (const char *const *)paths->pdata;
    if (!(unrelated ? session_offer(session, operands, error)
                    : session_open(session, operands, &must_pick, error)))
        return false;
    if (old && !must_pick && single &&
        heap_has(old->heap, HAS_OBJECTS) == heap_has(session->state->heap, HAS_OBJECTS)) {
        g_autoptr(GPtrArray) earlier = states_new();
        for (size_t i = 0; i < old->earlier->len; i++)
            g_ptr_array_add(earlier, state_ref(old->earlier->pdata[i]));
        g_ptr_array_add(earlier, state_ref(old));
        State *compared = state_compare(session->state, earlier, session->task, error);
        if (!compared)
            return false;
        session_adopt(session, compared);
    }
    return call_show_home(session, call, must_pick, error);
}

bool run_capture(Session *session, CommandCall *call, GError **error)
{
    if (call->words[0])
        session->capture.app = g_intern_string(call->words[0]);
    if (!session->capture.app || (call->words[0] && call->words[1]))
        return call_usage(call, error);
    g_autoptr(GPtrArray) paths = capture(session, call, error);
    if (!paths)
        return false;
    GString *saved = g_string_new(session->interactive ? "Saved " : "");
    const char *separator = session->interactive ? ", " : "\n";
    for (size_t i = 0; i < paths->len; i++)
        text_append_safe(g_string_append(saved, i ? separator : ""), paths->pdata[i], false);
    call->message = g_string_free(saved, false);
    if (!session->interactive || explore_capture(session, call, paths, error))
        return true;
    g_prefix_error(error, "%s, but ", call->message);
    return false;
}
