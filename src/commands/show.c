/* The commands that make views, and those that change the view on show. */
#include "commands/handlers.h"

#include "views/views.h"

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
    g_autoptr(GError) problem = NULL;
    call->listing = show_again(session, shown->view, &request, &problem);
    if (problem)
        g_propagate_error(error, g_error_copy(problem));
    return !problem;
}

static void change_nothing(const View *view, const char *word, Request *request)
{
    (void)view, (void)word, (void)request;
}

bool call_refresh(Session *session, CommandCall *call, GError **error)
{
    if (session->interactive && session->shown)
        return change_view(session, call, change_nothing, error) &&
               (!session->state || session_state(session, error));
    return !session->state || session_state(session, error);
}

bool view_is_narrowed(const View *view)
{
    ViewMaker *const narrowed[] = {leaks_view, classes_view, objects_view,    chains_view, flame_view,
                                   roots_view, strings_view, dominators_view, diff_view};
    for (size_t i = 0; i < G_N_ELEMENTS(narrowed); i++)
        if (view->maker == narrowed[i])
            return true;
    return false;
}

static const char *filter_of(const CommandCall *call)
{
    return call->words[0] ? g_intern_string(call->text) : NULL;
}

bool run_filter(Session *session, CommandCall *call, GError **error)
{
    const char *old = session->filter;
    session->filter = filter_of(call);
    Request request = request_for(session, call);
    if (!session->state || (session->filter && !view_needs_objects(session->state, error)))
        session->filter = old;
    else if (session->filter && session->shown && !view_is_narrowed(session->shown->view))
        call->listing = show(session, objects_view, &request, error);
    else if (change_view(session, call, change_nothing, error))
        return true;
    if (!call->listing)
        session->filter = old;
    return call->listing || (!session->state && session_state(session, error));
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
        g_autofree char *title = column->title && *column->title && column->cell != CELL_SHARE
                                     ? g_strdelimit(g_ascii_strdown(column->title, -1), " ", '-')
                                     : NULL;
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

bool run_view(Session *session, CommandCall *call, GError **error)
{
    Request request = request_for(session, call);
    request.filter = filter_of(call);
    return (call->listing = show(session, call->command->view, &request, error)) != NULL;
}

Object find_object(Session *session, const char *word, GError **error)
{
    const State *state = session_state_uncut(session, error);
    if (!state || !view_needs_objects(state, error))
        return NO_OBJECT;
    const char *name = word + (*word == '@');
    void *marked;
    if (g_hash_table_lookup_extended(session->marks, name, NULL, &marked))
        return GPOINTER_TO_UINT(marked);
    uint64_t id;
    const char *end = filter_parse_id(name, &id);
    Object object = end && !*end ? heap_find_id(state->heap, id, session->task) : NO_OBJECT;
    if (object == NO_OBJECT && task_check(session->task, error))
        error_set(error, "%s has no object %s", state->title, word);
    return object;
}

/* Rather than being a filter, which may also be one @word. */
static bool names_an_object(const Session *session, const CommandCall *call)
{
    const char *word = call->words[0];
    if (!word || call->words[1])
        return false;
    return g_ascii_isdigit(word[*word == '@']) ||
           (*word == '@' && (g_hash_table_contains(session->marks, word + 1) || !strchr(word, '-')));
}

/* Of the objects that pass a filter, a leak before any other, and then the one that retains the most. */
static Object find_heaviest(Session *session, const char *filter, GError **error)
{
    const State *state = session_state(session, error);
    auto_pages Bitset *selected = state && view_needs_objects(state, error)
                                      ? state_select(state, filter, NULL, session->task, error)
                                      : NULL;
    if (!selected)
        return NO_OBJECT;
    Object best = NO_OBJECT;
    uint64_t most = 0;
    BITSET_FOREACH(object, selected, state->heap->count) {
        uint64_t weight = (uint64_t)bitset_has(state->paths->leaked, object) << 62 |
                          (mass_weight(graph_mass(state->graph, object)) + 1);
        if (weight > most)
            most = weight, best = object;
    }
    if (best == NO_OBJECT)
        error_set(error, "no object passes this filter");
    return best;
}

static Object subject_of(Session *session, const CommandCall *call, GError **error)
{
    if (call->words[0])
        return names_an_object(session, call) ? find_object(session, call->words[0], error)
                                              : find_heaviest(session, call->text, error);
    if (session->focus.object == NO_OBJECT && session->interactive)
        error_set(error, "the cursor is on no object");
    else if (session->focus.object == NO_OBJECT)
        call_usage(call, error);
    return session->focus.object;
}

static bool show_object(Session *session, CommandCall *call, ViewMaker *maker, GError **error)
{
    Request request = request_for(session, call);
    request.object = subject_of(session, call, error);
    if (request.object != NO_OBJECT && !session->interactive)
        session->focus.object = request.object;
    return request.object != NO_OBJECT && (call->listing = show(session, maker, &request, error));
}

bool run_object_view(Session *session, CommandCall *call, GError **error)
{
    return show_object(session, call, call->command->view, error);
}

bool run_dominators(Session *session, CommandCall *call, GError **error)
{
    return names_an_object(session, call) ? run_object_view(session, call, error)
                                          : run_view(session, call, error);
}

bool run_goto(Session *session, CommandCall *call, GError **error)
{
    const char *filter = session->filter;
    session->filter = NULL;
    if (show_object(session, call, session->interactive ? dominators_view : object_view, error))
        return true;
    session->filter = filter;
    return false;
}

bool run_fix(Session *session, CommandCall *call, GError **error)
{
    bool on_object = !call->words[0] && !session->focus.filter && session->focus.object != NO_OBJECT;
    if (on_object || names_an_object(session, call))
        return run_object_view(session, call, error);
    Request request = request_for(session, call);
    request.filter = call->words[0] ? filter_of(call) : session->focus.filter;
    return (call->listing = show(session, fix_view, &request, error)) != NULL;
}

bool run_mark(Session *session, CommandCall *call, GError **error)
{
    const char *name = call->words[0] ? call->words[0] + (call->words[0][0] == '@') : "";
    if (!g_ascii_isalpha(*name))
        return failure(error, "a mark's name starts with a letter, as in `mark suspect`");
    g_autoptr(CommandCall) rest = call_from_words(call->command, (const char *const *)call->words + 1);
    Object object = subject_of(session, rest, error);
    if (object == NO_OBJECT)
        return false;
    g_hash_table_insert(session->marks, g_strdup(name), GUINT_TO_POINTER(object));
    call->message = session->interactive ? g_strdup_printf("Marked: `goto @%s` returns here.", name) : NULL;
    return true;
}
