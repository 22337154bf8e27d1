/* The commands that are about files of dumps: listing, choosing and comparing them, and their cache. */
#include "commands/handlers.h"

#include "base/text.h"
#include "heap/cache.h"
#include "views/views.h"

bool run_dumps(Session *session, CommandCall *call, GError **error)
{
    Request request = request_for(session, call);
    return (session->inputs || failure(error, "no dump is open")) &&
           call_show(session, call, dumps_view(session->state, session->inputs, &request), error);
}

bool call_show_home(Session *session, CommandCall *call, bool must_pick, GError **error)
{
    g_autoptr(CommandCall) home = line_run(session, home_command(session, must_pick), error);
    return home && (call->listing = g_steal_pointer(&home->listing));
}

/* The number and the leak list that were given belong to the open dump, and go only when it does. */
static bool open_files(Session *session, const CommandCall *call, bool *must_pick, GError **error)
{
    Settings old = session->settings;
    g_autoptr(State) was_open = session->state ? state_ref(session->state) : NULL;
    session->settings.dump = session->settings.leak_list = NULL;
    if (session_open(session, (const char *const *)call->words, must_pick, error))
        return true;
    if (session->state == was_open)
        session->settings = old;
    return false;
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
    } else if (!open_files(session, call, &must_pick, error)) {
        return false;
    }
    session->filter = NULL;
    return !session->interactive || call_show_home(session, call, must_pick, error);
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

bool run_cache(Session *session, CommandCall *call, GError **error)
{
    bool clear = g_strcmp0(call->words[0], "clear") == 0;
    if (call->words[0] && (call->words[1] || (!clear && !g_str_equal(call->words[0], "list"))))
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
