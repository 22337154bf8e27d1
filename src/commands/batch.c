#include "commands/batch.h"

#include "commands/destination.h"
#include "commands/handlers.h"
#include "commands/progress.h"
#include "views/context.h"
#include "views/views.h"

#include <stdio.h>

/* Keeps the list of dumps, to be printed after the error. */
static bool refuse_to_pick(Session *session, Invocation *invocation, GError **error)
{
    Request request = {.object = NO_OBJECT, .printing = true};
    invocation->choices =
        listing_open(dumps_view(session->state, session->inputs, &request), session->task, error);
    return invocation->choices &&
           failure(error,
                   "%s holds %zu dumps; choose one with --dump N, or give them all to `diff` or `triage`",
                   (const char *)invocation->files->pdata[0], invocation->choices->view->rows->count);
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
        return refuse_to_pick(session, invocation, error);
    if (invocation->calls->len == 0)
        g_ptr_array_add(
            invocation->calls,
            call_from_words(command_find(home_command(session, false), false, NULL), (const char *[]){NULL}));
    return true;
}

static bool is_for_programs(const Settings *settings)
{
    return !g_strv_contains((const char *[]){"text", "markdown", "html", NULL},
                            destination_format(settings, "text"));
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
        /* A program wants one document, not another for each cut before it; and a stand-in view gives way. */
        bool superseded = last && last->aside && (last->replaces || is_for_programs(&last->settings));
        if (last && call->replaces && last->listing == session->shown) {
            call->settings = last->settings;
            call->aside = last->aside;
            superseded = true;
        }
        if (superseded)
            g_ptr_array_remove(printed, last);
        g_ptr_array_add(printed, call);
        if (call->listing->view->maker || !call->aside)
            session->shown = call->listing;
    }
    return true;
}

/* Judges the leaks that the call shows, or all of them, as they are without cuts. */
static int check(Session *session, const CommandCall *call, GError **error)
{
    const View *shown = call->listing ? call->listing->view : NULL;
    if (shown && call->command->run == run_triage)
        return triage_has_new_leaks(shown) ? EXIT_LEAKS : triage_is_certain(shown) ? EXIT_DONE : EXIT_UNKNOWN;
    const State *state = session_state_uncut(session, error);
    g_autoptr(GPtrArray) no_cuts = cuts_new();
    g_autoptr(State) uncut =
        state ? state_revise(state, &state->premises, no_cuts, session->task, error) : NULL;
    Request request = shown && shown->maker == leaks_view ? shown->request : (Request){.object = NO_OBJECT};
    request.known = session->known;
    g_autoptr(View) leaks = uncut ? leaks_view(uncut, &request, session->task, error) : NULL;
    if (!leaks)
        return EXIT_TROUBLE;
    if (!leaks_all_known(leaks))
        return EXIT_LEAKS;
    return state_verdict(uncut) == VERDICT_UNKNOWN || !dump_is_complete(uncut) ? EXIT_UNKNOWN : EXIT_DONE;
}

/* Views for one file go into it together, and so do those that are printed alike. */
static bool go_together(const CommandCall *first, const CommandCall *second)
{
    const Settings *a = &first->settings, *b = &second->settings;
    return a->output == b->output && (a->output || (a->format == b->format && a->limit == b->limit));
}

static bool print_results(Session *session, const GPtrArray *calls, const GPtrArray *printed, GError **error)
{
    g_autoptr(GPtrArray) listings = g_ptr_array_new();
    bool started = false;
    for (size_t i = 0; i < printed->len; i++) {
        const CommandCall *call = printed->pdata[i];
        const Settings *settings = &call->settings;
        g_ptr_array_add(listings, call->listing);
        if (i + 1 < printed->len && go_together(call, printed->pdata[i + 1]))
            continue;
        if (!settings->output && started && !is_for_programs(settings))
            putchar('\n');
        started |= !settings->output;
        if (!destination_print(session, settings, destination_format(settings, "text"), NULL, listings,
                               error))
            return false;
        g_ptr_array_set_size(listings, 0);
    }
    for (size_t i = 0; i < calls->len; i++) {
        const CommandCall *call = calls->pdata[i];
        if (call->message)
            puts(call->message);
    }
    return true;
}

static int work(Session *session, Invocation *invocation, GPtrArray *printed, GError **error)
{
    if (!open_files(session, invocation, error) || !run_calls(session, invocation->calls, printed, error))
        return EXIT_TROUBLE;
    if (session->state && !mapping_check_unchanged(session->state->uncut->dump->file, error)) {
        g_prefix_error(error, "%s: ", session->state->title);
        return EXIT_TROUBLE;
    }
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
    if (status == EXIT_TROUBLE || !print_results(session, invocation->calls, printed, error))
        return EXIT_TROUBLE;
    return status;
}
