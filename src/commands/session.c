#include "commands/session.h"

#include "analysis/report_file.h"
#include "heap/cache.h"
#include "views/label.h"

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
                         .focus = {.object = NO_OBJECT, .step.target = NO_OBJECT}};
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

static State *load_with(Session *session, GPtrArray *inputs, unsigned input, unsigned dump, const char *cache,
                        const Premises *premises, GError **error)
{
    LoadOptions options = {dump, session->settings.metadata, session->settings.mappings};
    State *state = state_open(inputs, input, &options, cache, premises, session->task, error);
    if (cache)
        cache_trim_sparing(cache, session->settings.cache_limit, session->started);
    if (state && !mapping_check_unchanged(state->uncut->dump->file, error))
        g_clear_pointer(&state, state_unref);
    return state;
}

State *session_load(Session *session, GPtrArray *inputs, unsigned input, unsigned dump, const char *cache,
                    GError **error)
{
    Premises premises;
    if (!session_premises(session, &premises, error))
        return NULL;
    premises.leak_list = NULL;
    return load_with(session, inputs, input, dump, cache, &premises, error);
}

/* A leak list that the user gave is for the dump that is explored, not for those that it is compared with. */
static State *load_named(Session *session, GPtrArray *inputs, unsigned input, unsigned dump, bool explored,
                         GError **error)
{
    Premises premises;
    if (!session_premises(session, &premises, error))
        return NULL;
    premises.leak_list = explored ? premises.leak_list : NULL;
    g_autofree char *cache = session_cache(session);
    State *state = load_with(session, inputs, input, dump, cache, &premises, error);
    g_prefix_error(error, "%s: ", ((const Input *)inputs->pdata[input])->title);
    return state;
}

static GPtrArray *find_inputs(Session *session, const char *operand, GError **error)
{
    g_autofree char *cache = session_cache(session);
    session->task->threads = (unsigned)session->settings.threads;
    g_ptr_array_add(session->operands, g_strdup(operand));
    GPtrArray *inputs = input_find(operand, cache, session->task, error);
    for (size_t i = 0; inputs && i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        g_ptr_array_add(session->operands, g_strdup(input->path));
        g_ptr_array_add(session->operands, g_strdup(input->leak_list));
    }
    g_prefix_error(error, "%s: ", g_str_equal(operand, "-") ? "standard input" : operand);
    return inputs;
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
    session->focus = (Focus){.object = NO_OBJECT, .step.target = NO_OBJECT};
    g_hash_table_remove_all(session->marks);
}

static bool parse_choice(const GPtrArray *inputs, const char *which, unsigned *input, unsigned *dump,
                         GError **error)
{
    g_auto(GStrv) parts = g_strsplit(which, ".", 2);
    guint64 first = 0, second = 1;
    if (!parts[0] || !g_ascii_string_to_unsigned(parts[0], 10, 1, G_MAXINT, &first, NULL) ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &second, NULL)))
        return failure(error, "dumps are numbered from 1, as `dumps` lists them; '%s' is none", which);
    bool within = inputs->len == 1 && !parts[1];
    *input = within ? 0 : (unsigned)first - 1;
    *dump = (unsigned)(within ? first : second) - 1;
    return *input < inputs->len || failure(error, "there is no dump %s; there are %u", which, inputs->len);
}

bool session_pick(Session *session, const char *which, GError **error)
{
    const State *old = session->state;
    unsigned input, dump;
    if (old && (g_str_equal(which, "next") || g_str_equal(which, "previous"))) {
        int step = *which == 'n' ? 1 : -1;
        bool within = old->dump + step < old->heap->dump_count;
        input = old->input + (within ? 0 : step);
        dump = within ? old->dump + step : 0;
        if (input >= session->inputs->len)
            return failure(error, "there is no %s dump", which);
    } else if (!parse_choice(session->inputs, which, &input, &dump, error)) {
        return false;
    }
    State *state = load_named(session, session->inputs, input, dump, true, error);
    if (state)
        session_adopt(session, state);
    return state != NULL;
}

/* Dumps whose titles differ only in their last part, the time, are of one process. */
static bool same_series(const Heap *heap, unsigned left, unsigned right)
{
    const char *a = heap_name(heap, heap->dumps[left]), *b = heap_name(heap, heap->dumps[right]),
               *time = g_strrstr(a, " · ");
    return !time || strncmp(a, b, (size_t)(time - a) + strlen(" · ")) == 0;
}

static unsigned count_series(const Heap *heap, unsigned member)
{
    unsigned count = 0;
    for (unsigned dump = 0; dump < heap->dump_count; dump++)
        count += same_series(heap, member, dump);
    return count;
}

/* Adds every dump of an operand: each of its files, or the series within its one file that `chosen` belongs
 * to. With none chosen, that is the first series of several dumps. */
static bool load_series(Session *session, GPtrArray *inputs, const State *chosen, GPtrArray *states,
                        GError **error)
{
    g_autoptr(State) first = chosen ? state_ref(chosen) : load_named(session, inputs, 0, 0, false, error);
    if (!first)
        return false;
    const Heap *heap = first->heap;
    bool within = heap->dump_count > 1 && (chosen || inputs->len == 1);
    unsigned member = first->dump;
    while (within && !chosen && member + 1 < heap->dump_count && count_series(heap, member) < 2)
        member++;
    for (unsigned i = 0; i < (within ? heap->dump_count : inputs->len); i++) {
        if (within && !same_series(heap, member, i))
            continue;
        State *state =
            i == (within ? first->dump : first->input)
                ? state_ref(first)
                : load_named(session, inputs, within ? first->input : i, within ? i : 0, false, error);
        if (!state)
            return false;
        g_ptr_array_add(states, state);
    }
    return true;
}

static bool load_operand(Session *session, const char *operand, GPtrArray *states, bool explored,
                         GError **error)
{
    g_autoptr(GPtrArray) inputs = find_inputs(session, operand, error);
    unsigned input = 0, dump = 0;
    if (!inputs ||
        (session->settings.dump && !parse_choice(inputs, session->settings.dump, &input, &dump, error)))
        return false;
    State *state = load_named(session, inputs, input, dump, explored, error);
    if (!state)
        return false;
    g_ptr_array_add(states, state);
    return session->settings.dump || (inputs->len == 1 && state->heap->dump_count < 2) ||
           failure(error, "%s: holds several dumps; choose with --dump N, or compare them alone", operand);
}

static bool compare_with(Session *session, GPtrArray *earlier, GError **error)
{
    for (size_t i = 0; i < earlier->len; i++)
        if (heap_has(((const State *)earlier->pdata[i])->heap, HAS_OBJECTS) !=
            heap_has(session->state->heap, HAS_OBJECTS))
            return failure(error, "a dump of objects cannot be compared with one of call stacks");
    State *compared = state_compare(session->state, earlier, session->task, error);
    if (!compared)
        return false;
    state_unref(session->state);
    session->state = compared;
    return true;
}

bool session_compare(Session *session, const char *const *operands, GError **error)
{
    g_autoptr(GPtrArray) states = states_new();
    for (const char *const *operand = operands; *operand; operand++)
        if (!load_operand(session, *operand, states, false, error))
            return false;
    if (!*operands) {
        bool chosen = session->state && (session->interactive || session->settings.dump);
        if (!load_series(session, session->inputs, chosen ? session->state : NULL, states, error))
            return false;
        if (states->len < 2)
            return failure(error, "nothing to compare with: give an earlier dump, as in `diff OLD`");
        session_adopt(session, g_ptr_array_steal_index(states, states->len - 1));
    }
    return compare_with(session, states, error);
}

bool session_open(Session *session, const char *const *operands, bool *must_pick, GError **error)
{
    g_autoptr(GPtrArray) dumps = g_ptr_array_new();
    for (const char *const *operand = operands; *operand; operand++)
        if (!operands[1] || !leak_list_recognise(*operand))
            g_ptr_array_add(dumps, (void *)*operand);
    /* A list beside one dump is that dump's. Beside several, each list stands for its own dump. */
    for (const char *const *operand = operands; *operand && dumps->len == 1 && operands[1]; operand++)
        if (*operand != dumps->pdata[0])
            session->settings.leak_list = g_intern_string(*operand);
    for (size_t i = 0, dumps_named = dumps->len; dumps_named == 0 && operands[i]; i++)
        g_ptr_array_add(dumps, (void *)operands[i]);

    *must_pick = false;
    if (dumps->len > 1) {
        g_autoptr(GPtrArray) states = states_new();
        for (size_t i = 0; i < dumps->len; i++)
            if (!load_operand(session, dumps->pdata[i], states, i + 1 == dumps->len, error))
                return false;
        session_adopt(session, g_ptr_array_steal_index(states, states->len - 1));
        return compare_with(session, states, error);
    }
    g_clear_pointer(&session->inputs, g_ptr_array_unref);
    session->inputs = find_inputs(session, dumps->pdata[0], error);
    if (!session->inputs)
        return false;
    const char *which = session->settings.dump;
    if ((which || session->inputs->len == 1) && !session_pick(session, which ? which : "1", error))
        return false;
    *must_pick = !which && (!session->state || session->state->heap->dump_count > 1);
    return true;
}

bool session_offer(Session *session, const char *const *operands, GError **error)
{
    g_autoptr(GPtrArray) all = find_inputs(session, *operands, error);
    while (all && *++operands) {
        GPtrArray *more = find_inputs(session, *operands, error);
        if (!more)
            return false;
        g_ptr_array_extend_and_steal(all, more);
    }
    if (!all)
        return false;
    g_clear_pointer(&session->state, state_unref);
    g_clear_pointer(&session->inputs, g_ptr_array_unref);
    session->inputs = g_steal_pointer(&all);
    return true;
}

static bool know_report(Session *session, const char *path, GError **error)
{
    json_auto_t *report = report_file_read(path, error);
    g_prefix_error(error, "%s: ", path);
    size_t i, k;
    const json_t *cluster, *chain;
    json_array_foreach(json_object_get(report, "clusters"), i, cluster)
        json_array_foreach(json_object_get(cluster, "chains"), k, chain)
            known_add(session->known, json_string_value(json_object_get(chain, "signature")),
                      json_string_value(json_object_get(cluster, "class")));
    return report != NULL;
}

/* An open dump is also compared with it, for the filter `new`. */
static bool know_dump(Session *session, const char *path, GError **error)
{
    g_autoptr(GPtrArray) states = states_new();
    if (!load_operand(session, path, states, false, error) ||
        (session->state && !compare_with(session, states, error)))
        return false;
    const View old = {.state = states->pdata[0]};
    const Findings *findings = old.state->findings;
    for (const Chain *chain = findings->chains; chain < findings->chains + findings->chain_count; chain++) {
        json_auto_t *class = json_of_class(&old, findings->clusters[chain->cluster].class);
        known_add(session->known, signature_of(findings_text(findings, chain->signature)).text,
                  json_string_value(class));
    }
    return true;
}

bool session_load_known(Session *session, GError **error)
{
    const char *baseline = session->settings.baseline;
    if (session->known && baseline == session->baseline_loaded)
        return true;
    g_clear_pointer(&session->known, g_hash_table_unref);
    session->known = string_set_new();
    GHashTableIter ignored;
    g_hash_table_iter_init(&ignored, session->ignored);
    for (void *key; g_hash_table_iter_next(&ignored, &key, NULL);)
        g_hash_table_add(session->known, g_strdup(key));
    session->baseline_loaded = baseline;
    if (!baseline || (report_file_recognise(baseline) ? know_report : know_dump)(session, baseline, error))
        return true;
    g_prefix_error(error, "the baseline ");
    g_clear_pointer(&session->known, g_hash_table_unref);
    return false;
}

static const State *refresh(Session *session, bool cuts, GError **error)
{
    Premises premises;
    if (!session->state) {
        error_set(error, "no dump is open%s", session->inputs ? ": pick one with `open N`" : "");
        return NULL;
    }
    if (!session_premises(session, &premises, error) || !session_load_known(session, error))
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
