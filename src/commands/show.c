/* Making a view for a command, and making it again when the session has changed. */
#include "commands/handlers.h"

Request request_for(const Session *session, const CommandCall *call)
{
    const Settings *settings = &call->settings;
    bool printing = !session->interactive || settings->output;
    return (Request){.narrowing = session->filter,
                     .object = NO_OBJECT,
                     .group = settings->group,
                     .by = settings->by,
                     .sort = settings->sort,
                     .source_root = settings->source_root,
                     .raw = settings->raw,
                     .bottom_up = settings->bottom_up,
                     .by_count = settings->count,
                     .strings = settings->show_strings || !(call->command->use & USE_SHARED),
                     .routes = settings->paths,
                     .printing = printing};
}

Listing *show(Session *session, ViewMaker *maker, const Request *request, GError **error)
{
    const State *state = session_state(session, error);
    Request current = *request;
    current.known = session->known;
    View *view = state ? maker(state, &current, session->task, error) : NULL;
    if (!view)
        return NULL;
    view->maker = maker;
    return listing_open(view, session->task, error);
}

bool call_show(Session *session, CommandCall *call, View *view, GError **error)
{
    return view && (call->listing = listing_open(view, session->task, error));
}

const char *home_command(const Session *session, bool must_pick)
{
    const State *state = session->state;
    if (must_pick || !state)
        return "dumps";
    if (state->earlier->len && !session->settings.baseline && !session->settings.check)
        return "diff";
    if (!heap_has(state->heap, HAS_OBJECTS) && !session->settings.check)
        return session->interactive ? "flame" : "calls";
    return session->interactive && state->uncut->member_count == 0 ? "dominators" : "leaks";
}

bool view_is_stale(const Session *session, const View *view)
{
    return view->maker &&
           (view->state != session->state || view->request.narrowing != session->filter ||
            view->request.raw != session->settings.raw || view->request.known != session->known);
}

Listing *show_again(Session *session, const View *view, const Request *request, GError **error)
{
    Request again = *request;
    again.narrowing = session->filter;
    again.raw = session->interactive ? session->settings.raw : again.raw || session->settings.raw;
    again.source_root = session->settings.source_root;
    again.strings |= session->settings.show_strings;
    if (!view->maker ||
        (again.object != NO_OBJECT && (!session->state || view->state->heap != session->state->heap)))
        return NULL;
    return show(session, view->maker, &again, error);
}

const char *call_filter(const CommandCall *call)
{
    return call->words[0] ? g_intern_string(call->text) : NULL;
}

bool run_view(Session *session, CommandCall *call, GError **error)
{
    Request request = request_for(session, call);
    request.filter = call_filter(call);
    return (call->listing = show(session, call->command->view, &request, error)) != NULL;
}
