#include "commands/session.h"

#include "heap/cache.h"

static GHashTable *string_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Session *session_new(Task *task)
{
    Session *session = g_new(Session, 1);
    *session = (Session){.settings = settings_default(),
                         .task = task,
                         .started = g_get_real_time(),
                         .rules = g_ptr_array_new_with_free_func((GDestroyNotify)rule_unref),
                         .bindings = g_array_new(false, false, sizeof(Binding)),
                         .ignored = string_set_new(),
                         .operands = g_ptr_array_new_with_free_func(g_free),
                         .cuts = cuts_new(),
                         .marks = string_set_new(),
                         .focus = NO_FOCUS};
    return session;
}

void session_free(Session *session)
{
    g_autofree char *cache = session->operands->len ? session_cache(session) : NULL;
    if (cache)
        cache_trim(cache, session->settings.cache_limit);
    g_clear_pointer(&session->state, state_unref);
    g_clear_pointer(&session->inputs, g_ptr_array_unref);
    g_clear_pointer(&session->symbols, symbols_unref);
    g_clear_pointer(&session->known, g_hash_table_unref);
    g_ptr_array_unref(session->rules);
    g_ptr_array_unref(session->operands);
    g_ptr_array_unref(session->cuts);
    g_array_unref(session->bindings);
    g_hash_table_unref(session->ignored);
    g_hash_table_unref(session->marks);
    g_free(session);
}

char *session_cache(const Session *session)
{
    return session->settings.no_cache ? NULL : cache_folder();
}

static bool load_symbols(Session *session, SymbolsKind kind, const char *const *paths, size_t *loaded,
                         GError **error)
{
    for (; paths[*loaded]; ++*loaded) {
        Symbols *more = symbols_add(session->symbols, kind, paths[*loaded], session->task, error);
        if (!more)
            return false;
        g_clear_pointer(&session->symbols, symbols_unref);
        session->symbols = more;
    }
    return true;
}

bool session_premises(Session *session, Premises *premises, GError **error)
{
    const Settings *settings = &session->settings;
    session->task->threads = (unsigned)settings->threads;
    bool loaded =
        load_symbols(session, SYMBOLS_SOURCE_MAP, settings->source_maps, &session->maps_loaded, error) &&
        load_symbols(session, SYMBOLS_NAME_CACHE, settings->name_caches, &session->caches_loaded, error);
    *premises =
        (Premises){.rules = session->rules, .leak_list = settings->leak_list, .symbols = session->symbols};
    return loaded;
}

void session_adopt(Session *session, State *state)
{
    GPtrArray *inputs = g_ptr_array_ref(state->inputs);
    g_clear_pointer(&session->inputs, g_ptr_array_unref);
    g_clear_pointer(&session->state, state_unref);
    g_ptr_array_unref(session->cuts);
    session->inputs = inputs;
    session->state = state;
    session->cuts = g_ptr_array_ref(state->cuts);
    session->focus = NO_FOCUS;
    g_hash_table_remove_all(session->marks);
}

bool session_has_dump(const Session *session, GError **error)
{
    return session->state ||
           failure(error, "no dump is open%s", session->inputs ? ": pick one with `open N`" : "");
}

static const State *refresh(Session *session, bool cuts, GError **error)
{
    Premises premises;
    if (!session_has_dump(session, error) || !session_premises(session, &premises, error) ||
        !session_load_known(session, error))
        return NULL;
    State *state = state_revise(session->state, &premises, cuts ? session->cuts : session->state->cuts,
                                session->task, error);
    g_prefix_error(error, "%s: ", session->state->title);
    if (state) {
        state_unref(session->state);
        session->state = state;
    }
    return state;
}

const State *session_state(Session *session, GError **error)
{
    return refresh(session, true, error);
}

const State *session_state_uncut(Session *session, GError **error)
{
    return refresh(session, false, error);
}
