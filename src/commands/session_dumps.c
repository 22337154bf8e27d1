/* From what the user names to states: opening dumps, picking among them and comparing them. */
#include "commands/session.h"

#include "heap/cache.h"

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

static bool explore(Session *session, GPtrArray *inputs, unsigned input, unsigned dump, GError **error)
{
    State *state = load_named(session, inputs, input, dump, true, error);
    if (state)
        session_adopt(session, state);
    return state != NULL;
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
    return explore(session, session->inputs, input, dump, error);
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

State *session_load_baseline(Session *session, const char *operand, GError **error)
{
    g_autoptr(GPtrArray) states = states_new();
    if (!load_operand(session, operand, states, false, error) ||
        (session->state && !compare_with(session, states, error)))
        return NULL;
    return state_ref(states->pdata[0]);
}

/* The operands that stand for dumps. A leak list beside one dump is that dump's, and so goes into the
 * settings; with no dump, each list stands for its own. */
static GPtrArray *set_leak_lists_apart(const char *const *operands, Settings *settings)
{
    g_autoptr(GPtrArray) dumps = g_ptr_array_new();
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    for (const char *const *operand = operands; *operand; operand++)
        g_ptr_array_add(operands[1] && leak_list_recognise(*operand) ? lists : dumps, (void *)*operand);
    if (dumps->len == 1 && lists->len > 0)
        settings->leak_list = g_intern_string(lists->pdata[lists->len - 1]);
    return g_ptr_array_ref(dumps->len > 0 ? dumps : lists);
}

static bool open_several(Session *session, const GPtrArray *operands, GError **error)
{
    g_autoptr(GPtrArray) states = states_new();
    for (size_t i = 0; i < operands->len; i++)
        if (!load_operand(session, operands->pdata[i], states, i + 1 == operands->len, error))
            return false;
    session_adopt(session, g_ptr_array_steal_index(states, states->len - 1));
    return compare_with(session, states, error);
}

static void offer(Session *session, GPtrArray *inputs)
{
    g_clear_pointer(&session->state, state_unref);
    g_clear_pointer(&session->inputs, g_ptr_array_unref);
    session->inputs = g_ptr_array_ref(inputs);
}

static bool open_one(Session *session, const char *operand, bool *must_pick, GError **error)
{
    const char *which = session->settings.dump;
    g_autoptr(GPtrArray) inputs = find_inputs(session, operand, error);
    unsigned input = 0, dump = 0;
    if (!inputs || (which && !parse_choice(inputs, which, &input, &dump, error)))
        return false;
    if (which || inputs->len == 1) {
        if (!explore(session, inputs, input, dump, error))
            return false;
    } else {
        offer(session, inputs);
    }
    *must_pick = !which && (!session->state || session->state->heap->dump_count > 1);
    return true;
}

bool session_open(Session *session, const char *const *operands, bool *must_pick, GError **error)
{
    g_autoptr(GPtrArray) dumps = set_leak_lists_apart(operands, &session->settings);
    *must_pick = false;
    return dumps->len > 1 ? open_several(session, dumps, error)
                          : open_one(session, dumps->pdata[0], must_pick, error);
}

bool session_offer(Session *session, const char *const *operands, GError **error)
{
    g_autoptr(GPtrArray) all = find_inputs(session, *operands, error);
    if (!all)
        return false;
    while (*++operands) {
        GPtrArray *more = find_inputs(session, *operands, error);
        if (!more)
            return false;
        g_ptr_array_extend_and_steal(all, more);
    }
    offer(session, all);
    return true;
}
