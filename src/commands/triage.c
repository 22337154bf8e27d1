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
    /* Ranking needs neither, and they are most of what thousands of reports would take. */
    size_t i, k;
    json_t *cluster, *chain;
    json_array_foreach(json_object_get(report, "clusters"), i, cluster) {
        json_object_del(cluster, "ids");
        json_array_foreach(json_object_get(cluster, "chains"), k, chain)
            json_object_del(chain, "hops");
    }
    json_array_append_new(triage->reports, report);
}

static void note_failure(Triage *triage, const char *path, const GError *problem)
{
    json_array_append_new(triage->failures, json_pack("{so so}", "file", json_of_text(path), "error",
                                                      json_of_text(problem->message)));
}

/* Every dump of one input. Without a cache, so that nothing is left behind. */
static void triage_input(Triage *triage, const char *path, GPtrArray *inputs, unsigned input)
{
    Session *session = triage->session;
    for (unsigned dump = 0, dumps = 1; dump < dumps && !task_cancelled(session->task); dump++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(State) state = session_load(session, inputs, input, dump, NULL, &problem);
        g_autoptr(View) leaks = state ? leaks_view(state, &triage->request, session->task, &problem) : NULL;
        dumps = state ? (unsigned)state->heap->dump_count : dumps;
        const char *part = state ? state->title : ((const Input *)inputs->pdata[input])->title;
        g_autofree char *title =
            inputs->len > 1 || dumps > 1 ? g_strconcat(path, ": ", part, NULL) : g_strdup(path);
        if (leaks)
            add_report(triage, leaks->to_json(leaks, EVERY_ROW), title);
        else
            note_failure(triage, title, problem);
    }
}

static void triage_file(Triage *triage, const char *path)
{
    g_autoptr(GError) problem = NULL;
    bool saved = report_file_recognise(path);
    json_t *report = saved ? report_file_read(path, &problem) : NULL;
    g_autoptr(GPtrArray) inputs = saved ? NULL : input_find(path, NULL, triage->session->task, &problem);
    if (report)
        add_report(triage, report, path);
    if (problem)
        note_failure(triage, path, problem);
    for (unsigned input = 0; inputs && input < inputs->len; input++)
        triage_input(triage, path, inputs, input);
}

/* A leak list is found again from its dump; and DUMP.json, saved beside DUMP, would count that dump twice. */
static bool belongs_to_a_dump(const char *path)
{
    g_autofree char *dump =
        g_str_has_suffix(path, ".json") ? g_strndup(path, strlen(path) - strlen(".json")) : NULL;
    return leak_list_recognise(path) ||
           (dump && g_file_test(dump, G_FILE_TEST_IS_REGULAR) && report_file_recognise(path));
}

static void triage_operand(Triage *triage, const char *operand)
{
    Session *session = triage->session;
    g_ptr_array_add(session->operands, g_strdup(operand));
    if (!g_file_test(operand, G_FILE_TEST_IS_DIR)) {
        triage_file(triage, operand);
        return;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) files = folder_files(operand, FOLDER_DEPTH, session->task, &problem);
    if (!files)
        note_failure(triage, operand, problem);
    for (size_t i = 0; files && i < files->len && !task_cancelled(session->task); i++) {
        char *path = g_build_filename(operand, files->pdata[i], NULL);
        g_ptr_array_add(session->operands, path);
        if (!belongs_to_a_dump(path))
            triage_file(triage, path);
    }
}

bool run_triage(Session *session, CommandCall *call, GError **error)
{
    Premises premises;
    if (!call->words[0])
        return call_usage(call, error);
    if (!session_premises(session, &premises, error) || !session_load_known(session, error))
        return false;
    json_auto_t *reports = json_array(), *failures = json_array();
    Request request = request_for(session, call);
    request.known = session->known;
    Triage triage = {
        session, {.object = NO_OBJECT, .strings = request.strings, .section = true}, reports, failures};
    for (char **operand = call->words; *operand; operand++)
        triage_operand(&triage, *operand);
    if (!task_check(session->task, error))
        return false;
    const json_t *first = json_array_get(failures, 0);
    if (json_array_size(reports) == 0 && first)
        return failure(error, "%s: %s", json_string_value(json_object_get(first, "file")),
                       json_string_value(json_object_get(first, "error")));
    if (json_array_size(reports) == 0)
        return failure(error, "%s: holds no dump and no saved leaks", call->words[0]);
    return call_show(session, call, triage_view(&request, reports, failures), error);
}
