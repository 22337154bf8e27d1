/* The commands that change the view on show: filter, sort and group. */
#include "commands/handlers.h"

#include "views/views.h"

/* With nothing shown yet, a command that changes the view acts on the one that the explorer would open on. */
static bool change_view(Session *session, CommandCall *call,
                        void (*change)(const View *, const char *, Request *), GError **error)
{
    g_autoptr(CommandCall) home =
        session->shown ? NULL : line_run(session, home_command(session, false), error);
    const Listing *shown = home ? home->listing : session->shown;
    if (!shown)
        return false;
    Request request = shown->view->request;
    change(shown->view, call->words[0], &request);
    call->replaces = true;
    call->aside = home != NULL;
    /* A view that cannot be made again gives no listing, and that is no error. */
    GError *problem = NULL;
    call->listing = show_again(session, shown->view, &request, &problem);
    if (problem)
        g_propagate_error(error, problem);
    return !problem;
}

static void change_nothing(const View *view G_GNUC_UNUSED, const char *word G_GNUC_UNUSED,
                           Request *request G_GNUC_UNUSED)
{
}

bool call_refresh(Session *session, CommandCall *call, GError **error)
{
    if (session->interactive && session->shown && !change_view(session, call, change_nothing, error))
        return false;
    return !session->state || session_state(session, error);
}

/* A view that cannot be narrowed gives way to the objects that pass. */
static bool show_filtered(Session *session, CommandCall *call, GError **error)
{
    if (session->filter && !view_needs_objects(session->state, error))
        return false;
    if (!session->filter || !session->shown || session->shown->view->narrowable)
        return change_view(session, call, change_nothing, error);
    Request request = request_for(session, call);
    return (call->listing = show(session, objects_view, &request, error)) != NULL;
}

bool run_filter(Session *session, CommandCall *call, GError **error)
{
    if (!session_has_dump(session, error))
        return false;
    const char *old = session->filter;
    session->filter = call_filter(call);
    if (show_filtered(session, call, error))
        return true;
    session->filter = old;
    return false;
}

/* With no column, the next one; after the last, the view's own order. */
static void change_sort(const View *view, const char *word, Request *request)
{
    const char *current = request->sort ? request->sort + (*request->sort == '-') : NULL;
    if (word && g_str_equal(word, "-")) {
        g_autofree char *reversed =
            current ? g_strconcat(current == request->sort ? "-" : "", current, NULL) : NULL;
        request->sort = g_intern_string(reversed);
        return;
    }
    request->sort = g_intern_string(word);
    for (size_t i = 0; !word && i < view->columns->len && !request->sort; i++) {
        const Column *column = view_column(view, i);
        g_autofree char *title = column->cell != CELL_SHARE ? column_word(column) : NULL;
        if (title && !current)
            request->sort = g_intern_string(title);
        else if (title && g_ascii_strcasecmp(title, current) == 0)
            current = NULL;
    }
}

bool run_sort(Session *session, CommandCall *call, GError **error)
{
    return change_view(session, call, change_sort, error) &&
           (call->listing || failure(error, "this view cannot be sorted"));
}

/* NULL, which stands for the first, comes after the last. */
static const char *next_of(const char *const *choices, const char *current)
{
    while (choices[1] && current && !g_str_equal(*choices, current))
        choices++;
    return choices[1];
}

static void change_group(const View *view, const char *word, Request *request)
{
    if (view->breakdown && !heap_has(view->state->heap, HAS_OBJECTS))
        request->bottom_up = word ? g_str_equal(word, "bottom-up") : !request->bottom_up;
    else if (view->maker == flame_view)
        request->by = word ? g_intern_string(word)
                           : next_of((const char *[]){"dominators", "paths", NULL}, request->by);
    else if (word)
        request->group = g_intern_string(word);
    else if (view->maker == leaks_view)
        request->group = next_of((const char *[]){"class", "cause", NULL}, request->group);
    else
        request->group =
            next_of((const char *[]){"class", "file", "package", "origin", NULL}, request->group);
    request->sort = NULL;
}

bool run_group(Session *session, CommandCall *call, GError **error)
{
    ViewMaker *maker = session->shown ? session->shown->view->maker : leaks_view;
    if (maker != leaks_view && maker != classes_view && maker != flame_view && maker != calls_view)
        return failure(error, "only leaks, classes, flame and calls can be grouped another way");
    return change_view(session, call, change_group, error);
}
