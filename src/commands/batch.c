#include "commands/batch.h"

#include "base/text.h"
#include "commands/handlers.h"
#include "commands/progress.h"
#include "views/views.h"

#include <stdio.h>

static bool refuse_to_pick(Session *session, const char *operand, GError **error)
{
    enum { NAMED = 20 };
    g_autoptr(CommandCall) dumps = line_run(session, "dumps", error);
    if (!dumps)
        return false;
    const Rows *rows = dumps->listing->view->rows;
    g_auto(Row) row = row_new(UINT32_MAX);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(rows->count, NAMED); i++) {
        row_load(&row, rows, i);
        g_string_append_printf(list, "%s%s: %s", i ? "; " : "", row.text[CELL_KIND]->str,
                               row.text[CELL_NAME]->str);
    }
    return failure(error, "%s holds %zu dumps; choose one with --dump N (%s%s)", operand, rows->count,
                   list->str, rows->count > NAMED ? "; `heaptui dumps` lists the rest" : "");
}

static bool open_files(Session *session, Invocation *invocation, GError **error)
{
    const char *const *files = (const char *const *)invocation->files->pdata;
    bool must_pick = false;
    if (*files && !session_open(session, files, &must_pick, error))
        return false;
    CommandFunction *first =
        invocation->calls->len ? ((const CommandCall *)invocation->calls->pdata[0])->command->run : NULL;
    if (must_pick && first != run_dumps && first != run_diff && first != run_open)
        return refuse_to_pick(session, *files, error);
    if (invocation->calls->len == 0)
        g_ptr_array_add(
            invocation->calls,
            call_from_words(command_find(home_command(session, false), false, NULL), (const char *[]){NULL}));
    return true;
}

/* Leaves in `printed` the calls whose listings are to be printed. */
static bool run_calls(Session *session, const GPtrArray *calls, GPtrArray *printed, GError **error)
{
    for (size_t i = 0; i < calls->len; i++) {
        CommandCall *call = calls->pdata[i], *last = printed->len ? printed->pdata[printed->len - 1] : NULL;
        if (call->command->action == ACTION_QUIT)
            break;
        if (!call_run(session, call, error))
            return false;
        if (last && call->command->run == run_write)
            g_ptr_array_remove(printed, last);
        if (!call->listing)
            continue;
        /* A view lists the cuts in force, so JSON needs no document for each; and a stand-in view gives way.
         */
        bool superseded =
            last && last->aside && (last->replaces || g_strcmp0(last->settings.format, "json") == 0);
        if (last && call->replaces && last->listing == session->shown) {
            call->settings = last->settings;
            call->aside = last->aside;
            superseded = true;
        }
        if (superseded)
            g_ptr_array_remove(printed, last);
        g_ptr_array_add(printed, call);
        session->shown = call->listing->view->maker || !call->aside ? call->listing : session->shown;
    }
    return true;
}

static int check_triage(const View *view)
{
    json_auto_t *json = view->to_json(view, 0);
    const json_t *verdicts = json_object_get(json, "verdicts");
    if (json_integer_value(json_object_get(verdicts, "leaks")))
        return EXIT_LEAKS;
    return json_integer_value(json_object_get(verdicts, "unknown")) ||
                   json_array_size(json_object_get(json, "failed"))
               ? EXIT_UNKNOWN
               : EXIT_DONE;
}

/* Judges the leaks that the call shows, or all of them, as they are without cuts. */
static int check(Session *session, const CommandCall *call, GError **error)
{
    const View *shown = call->listing ? call->listing->view : NULL;
    if (shown && call->command->run == run_triage)
        return check_triage(shown);
    const State *state = session_state_uncut(session, error);
    g_autoptr(GPtrArray) no_cuts = cuts_new();
    g_autoptr(State) uncut =
        state ? state_revise(state, &state->premises, no_cuts, session->task, error) : NULL;
    Request request = shown && shown->maker == leaks_view ? shown->request : (Request){.object = NO_OBJECT};
    request.known = session->known;
    g_autoptr(View) leaks = uncut ? leaks_view(uncut, &request, session->task, error) : NULL;
    if (!leaks)
        return EXIT_TROUBLE;
    return !leaks_all_known(leaks) ? EXIT_LEAKS
           : *state_why_unknown(uncut) &&
                   (state_verdict(uncut) == VERDICT_UNKNOWN || uncut->heap->facts.incomplete)
               ? EXIT_UNKNOWN
               : EXIT_DONE;
}

static bool print_results(Session *session, const GPtrArray *calls, const GPtrArray *printed, GError **error)
{
    g_autoptr(GPtrArray) listings = g_ptr_array_new();
    for (size_t i = 0; i < printed->len; i++) {
        const CommandCall *call = printed->pdata[i],
                          *next = i + 1 < printed->len ? printed->pdata[i + 1] : NULL;
        const Settings *settings = &call->settings;
        g_ptr_array_add(listings, call->listing);
        /* Views for one file go into it together. */
        if (next && next->settings.output == settings->output &&
            (settings->output ||
             (next->settings.format == settings->format && next->settings.limit == settings->limit)))
            continue;
        if (!print_to_destination(session, settings, listings, error))
            return false;
        g_ptr_array_set_size(listings, 0);
    }
    for (size_t i = 0; i < calls->len; i++)
        if (((const CommandCall *)calls->pdata[i])->message)
            puts(((const CommandCall *)calls->pdata[i])->message);
    return true;
}

static int work(Session *session, Invocation *invocation, GPtrArray *printed, GError **error)
{
    if (!open_files(session, invocation, error) || !run_calls(session, invocation->calls, printed, error))
        return EXIT_TROUBLE;
    const CommandCall *checked = NULL;
    for (size_t i = 0; i < invocation->calls->len; i++) {
        const CommandCall *call = invocation->calls->pdata[i];
        if (call->settings.check && (!checked || (call->listing && call->listing->view->maker == leaks_view)))
            checked = call;
    }
    return checked ? check(session, checked, error) : EXIT_DONE;
}

int batch_run(Session *session, Invocation *invocation, GError **error)
{
    if (invocation->config_error) {
        g_propagate_error(error, g_steal_pointer(&invocation->config_error));
        return EXIT_TROUBLE;
    }
    Progress progress = {.task = session->task};
    session->capture = (CaptureRequest){.report = progress_remark, .context = &progress};
    g_autoptr(GPtrArray) printed = g_ptr_array_new();
    progress_start(&progress);
    int status = work(session, invocation, printed, error);
    progress_stop(&progress);
    return status != EXIT_TROUBLE && print_results(session, invocation->calls, printed, error) ? status
                                                                                               : EXIT_TROUBLE;
}
