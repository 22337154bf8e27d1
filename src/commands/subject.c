/* The commands that are about one object, and the ways of naming it. */
#include "commands/handlers.h"

#include "views/views.h"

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
        if (weight > most) {
            most = weight;
            best = object;
        }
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
    request.filter = call->words[0] ? call_filter(call) : session->focus.filter;
    return (call->listing = show(session, fix_view, &request, error)) != NULL;
}

bool run_mark(Session *session, CommandCall *call, GError **error)
{
    const char *name = call->words[0] ? call->words[0] + (call->words[0][0] == '@') : "";
    if (!g_ascii_isalpha(*name))
        return failure(error, "a mark's name starts with a letter, as in `mark suspect`");
    g_autoptr(CommandCall) rest = call_from_words(call->command, (const char *const *)call->words + 1);
    g_free(rest->text);
    rest->text = g_strdup(call_text_after_first_word(call));
    Object object = subject_of(session, rest, error);
    if (object == NO_OBJECT)
        return false;
    g_hash_table_insert(session->marks, g_strdup(name), GUINT_TO_POINTER(object));
    call->message = session->interactive ? g_strdup_printf("Marked: `goto @%s` returns here.", name) : NULL;
    return true;
}
