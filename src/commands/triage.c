/* The triage command: finds the leaks of many dumps, or reads them as they were saved. */
#include "commands/handlers.h"

#include "analysis/report_file.h"
#include "base/folder.h"
#include "views/views.h"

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
