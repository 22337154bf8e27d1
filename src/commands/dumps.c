/* The commands that are about files of dumps: choosing, comparing, capturing, and ranking many. */
#include "commands/handlers.h"

#include "analysis/report_file.h"
#include "base/folder.h"
#include "base/text.h"
#include "heap/cache.h"
#include "views/views.h"

bool run_dumps(Session *session, CommandCall *call, GError **error)
{
    Request request = request_for(session, call);
    return (session->inputs || failure(error, "no dump is open")) &&
           call_show(session, call, dumps_view(session->state, session->inputs, &request), error);
}

static bool show_home(Session *session, CommandCall *call, bool must_pick, GError **error)
{
    g_autoptr(CommandCall) home = line_run(session, home_command(session, must_pick), error);
    return home && (call->listing = g_steal_pointer(&home->listing));
}

bool run_open(Session *session, CommandCall *call, GError **error)
{
    const char *which = call->words[0];
    if (!which)
        return call_usage(call, error);
    bool stepping = g_str_equal(which, "next") || g_str_equal(which, "previous"), must_pick = false;
    if (session->inputs && (stepping || which[strspn(which, "0123456789.")] == '\0')) {
        if (!session_pick(session, which, error))
            return false;
        if (stepping && session->interactive && call_refresh(session, call, NULL) && call->listing)
            return true;
        call->replaces = false;
    } else {
        session->settings.dump = session->settings.leak_list = NULL;
        if (!session_open(session, (const char *const *)call->words, &must_pick, error))
            return false;
    }
    session->filter = NULL;
    return !session->interactive || show_home(session, call, must_pick, error);
}

bool run_diff(Session *session, CommandCall *call, GError **error)
{
    bool compared = session->state && session->state->earlier->len && !call->words[0];
    if (!session->inputs || (call->words[0] && !session->state))
        return failure(error, "no dump is open");
    if (!compared && !session_compare(session, (const char *const *)call->words, error))
        return false;
    Request request = request_for(session, call);
    return (call->listing = show(session, diff_view, &request, error)) != NULL;
}

typedef struct {
    Session *session;
    Request request;
    json_t *reports, *failures;
} Triage;

static void add_report(Triage *triage, json_t *report, const char *file)
{
    json_object_set_new(report, "file", json_of_text(file));
    json_array_append_new(triage->reports, report);
}

/* Without a cache, so that nothing is left behind. */
static bool triage_dumps(Triage *triage, const char *path, GError **error)
{
    Session *session = triage->session;
    g_autoptr(GPtrArray) inputs = input_find(path, NULL, session->task, error);
    for (unsigned input = 0; inputs && input < inputs->len; input++) {
        for (unsigned dump = 0, dumps = 1; dump < dumps; dump++) {
            g_autoptr(State) state = session_load(session, inputs, input, dump, NULL, error);
            g_autoptr(View) leaks = state ? leaks_view(state, &triage->request, session->task, error) : NULL;
            if (!leaks)
                return false;
            dumps = (unsigned)state->heap->dump_count;
            g_autofree char *title =
                inputs->len > 1 || dumps > 1 ? g_strconcat(path, ": ", state->title, NULL) : g_strdup(path);
            add_report(triage, leaks->to_json(leaks, SIZE_MAX), title);
        }
    }
    return inputs != NULL;
}

static void note_failure(Triage *triage, const char *path, const GError *problem)
{
    json_array_append_new(triage->failures, json_pack("{so so}", "file", json_of_text(path), "error",
                                                      json_of_text(problem->message)));
}

static void triage_file(Triage *triage, const char *path)
{
    g_autoptr(GError) problem = NULL;
    g_ptr_array_add(triage->session->operands, g_strdup(path));
    json_t *report = report_file_recognise(path) ? report_file_read(path, &problem) : NULL;
    if (report)
        add_report(triage, report, path);
    else if (problem || !triage_dumps(triage, path, &problem))
        note_failure(triage, path, problem);
}

static void triage_operand(Triage *triage, const char *operand)
{
    if (!g_file_test(operand, G_FILE_TEST_IS_DIR)) {
        triage_file(triage, operand);
        return;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) files = folder_files(operand, FOLDER_DEPTH, triage->session->task, &problem);
    if (!files)
        note_failure(triage, operand, problem);
    for (size_t i = 0; files && i < files->len && !task_cancelled(triage->session->task); i++) {
        g_autofree char *path = g_build_filename(operand, files->pdata[i], NULL);
        /* A leak list is found again from its dump. */
        if (!leak_list_recognise(path))
            triage_file(triage, path);
    }
}

bool run_triage(Session *session, CommandCall *call, GError **error)
{
    Premises premises;
    if (!(call->words[0] ? session_premises(session, &premises, error) : call_usage(call, error)))
        return false;
    json_auto_t *reports = json_array(), *failures = json_array();
    Request request = request_for(session, call);
    Triage triage = {session, {.object = NO_OBJECT, .strings = request.strings}, reports, failures};
    for (char **operand = call->words; *operand; operand++)
        triage_operand(&triage, *operand);
    const json_t *first = json_array_get(failures, 0);
    if (!task_check(session->task, error))
        return false;
    if (json_array_size(reports) == 0)
        return failure(
            error, "%s: %s", first ? json_string_value(json_object_get(first, "file")) : call->words[0],
            first ? json_string_value(json_object_get(first, "error")) : "holds no dump and no saved leaks");
    return call_show(session, call, triage_view(&request, reports, failures), error);
}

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
    bool must_pick;
    session->settings.dump = session->settings.leak_list = session->settings.output = NULL;
    session->settings.duration = 0;
    session->filter = NULL;
    g_ptr_array_add(paths, NULL);
    if (!session_open(session, (const char *const *)paths->pdata, &must_pick, error))
        return false;
    if (old && !must_pick && paths->len == 2 &&
        heap_has(old->heap, HAS_OBJECTS) == heap_has(session->state->heap, HAS_OBJECTS)) {
        g_autoptr(GPtrArray) earlier = states_new();
        for (size_t i = 0; i <= old->earlier->len; i++)
            g_ptr_array_add(earlier, state_ref(i < old->earlier->len ? old->earlier->pdata[i] : old));
        State *compared = state_compare(session->state, earlier, session->task, error);
        if (!compared)
            return false;
        session_adopt(session, compared);
    }
    return show_home(session, call, must_pick, error);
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
    for (size_t i = 0; i < paths->len; i++)
        text_append_safe(g_string_append(saved, i == 0                 ? ""
                                                : session->interactive ? ", "
                                                                       : "\n"),
                         paths->pdata[i], false);
    call->message = g_string_free(saved, false);
    if (!session->interactive || explore_capture(session, call, paths, error))
        return true;
    g_prefix_error(error, "%s, but ", call->message);
    return false;
}

bool run_cache(Session *session, CommandCall *call, GError **error)
{
    bool clear = g_strcmp0(call->words[0], "clear") == 0;
    if (call->words[0] && !clear && !g_str_equal(call->words[0], "list"))
        return call_usage(call, error);
    g_autofree char *folder = cache_folder();
    if (!folder)
        return failure(error, "there is no cache: %s/heaptui cannot be made, or is another user's",
                       g_get_user_cache_dir());
    if (clear) {
        call->message = g_strdup_printf("Freed %s.", figure_size(cache_trim(folder, 0)).text);
        return true;
    }
    Request request = request_for(session, call);
    return call_show(session, call, cache_view(&request, folder), error);
}
