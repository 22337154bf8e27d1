#include "analysis/state.h"

#include "analysis/diff.h"

static GPtrArray *copy_rules(const GPtrArray *rules)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func((GDestroyNotify)rule_unref);
    for (size_t i = 0; i < rules->len; i++)
        g_ptr_array_add(copy, rule_ref(rules->pdata[i]));
    return copy;
}

static State *state_new(const char *title, GPtrArray *inputs, unsigned input, unsigned dump,
                        const Premises *premises)
{
    State *state = g_atomic_rc_box_new(State);
    const char *found = ((const Input *)inputs->pdata[input])->leak_list;
    bool given = premises->leak_list && !premises->list_was_found;
    *state = (State){.title = g_strdup(title),
                     .inputs = g_ptr_array_ref(inputs),
                     .input = input,
                     .dump = dump,
                     .premises = {copy_rules(premises->rules),
                                  g_intern_string(given ? premises->leak_list : found), !given,
                                  premises->symbols ? symbols_ref(premises->symbols) : NULL}};
    return state;
}

static State *finish(State **state)
{
    Findings *findings = (*state)->findings;
    (*state)->heap = findings->graph.heap;
    (*state)->graph = &findings->graph;
    (*state)->paths = &findings->paths;
    (*state)->names = names_resolve(findings->graph.heap, (*state)->premises.symbols);
    return g_steal_pointer(state);
}

State *state_open(GPtrArray *inputs, unsigned input, const LoadOptions *options, const char *cache,
                  const Premises *premises, Task *task, GError **error)
{
    const Input *source = inputs->pdata[input];
    g_autoptr(State) state = state_new(source->title, inputs, input, options->dump, premises);
    state->uncut = findings_open_file(source->path, options, cache, &state->premises, task, error);
    if (!state->uncut)
        return NULL;
    const Dump *dump = state->uncut->dump;
    if (dump->heap->dump_count > 1) {
        g_free(state->title);
        state->title =
            g_strdup_printf("%s: %s", source->title, heap_name(dump->heap, dump->heap->dumps[options->dump]));
    }
    state->findings = findings_ref(state->uncut);
    state->cuts = cuts_new();
    state->earlier = states_new();
    return finish(&state);
}

static bool same_items(const GPtrArray *left, const GPtrArray *right)
{
    return left->len == right->len &&
           (!left->len || memcmp(left->pdata, right->pdata, left->len * sizeof(void *)) == 0);
}

static bool same_premises(const State *old, const Premises *premises)
{
    const char *given = old->premises.list_was_found ? NULL : old->premises.leak_list;
    return same_items(premises->rules, old->premises.rules) && premises->symbols == old->premises.symbols &&
           g_strcmp0(premises->list_was_found ? NULL : premises->leak_list, given) == 0;
}

static State *derive(const State *old, const Premises *premises, GPtrArray *cuts, Task *task, GError **error)
{
    g_autoptr(State) state = state_new(old->title, old->inputs, old->input, old->dump, premises);
    state->cuts = g_ptr_array_ref(cuts);
    state->earlier = g_ptr_array_ref(old->earlier);
    state->fresh = old->fresh ? g_bytes_ref(old->fresh) : NULL;
    Premises revised = state->premises;
    bool same = same_premises(old, premises);
    state->uncut = same ? findings_ref(old->uncut) : findings_open(old->uncut->dump, &revised, task, error);
    if (!state->uncut)
        return NULL;
    g_autoptr(GArray) refs = g_array_new(false, false, sizeof(RefId));
    for (size_t i = 0; i < cuts->len; i++)
        g_array_append_vals(refs, ((const Cut *)cuts->pdata[i])->refs->data,
                            ((const Cut *)cuts->pdata[i])->refs->len);
    revised.cuts = refs;
    if (cuts->len == 0 || (same && same_items(cuts, old->cuts)))
        state->findings = findings_ref(cuts->len ? old->findings : state->uncut);
    else
        state->findings = findings_open(old->uncut->dump, &revised, task, error);
    return state->findings ? finish(&state) : NULL;
}

State *state_revise(const State *old, const Premises *premises, GPtrArray *cuts, Task *task, GError **error)
{
    if (same_premises(old, premises) && same_items(cuts, old->cuts))
        return state_ref(old);
    g_autoptr(State) state = derive(old, premises, cuts, task, error);
    if (!state || same_premises(old, premises))
        return g_steal_pointer(&state);
    /* What it is compared with must go by the same names and rules. */
    Premises shared = {.rules = premises->rules, .symbols = premises->symbols};
    g_ptr_array_unref(state->earlier);
    state->earlier = states_new();
    for (size_t i = 0; i < old->earlier->len; i++) {
        const State *earlier = old->earlier->pdata[i];
        State *revised = derive(earlier, &shared, earlier->cuts, task, error);
        if (!revised)
            return NULL;
        g_ptr_array_add(state->earlier, revised);
    }
    return g_steal_pointer(&state);
}

State *state_compare(const State *old, GPtrArray *earlier, Task *task, GError **error)
{
    g_autoptr(State) state = derive(old, &old->premises, old->cuts, task, error);
    if (!state)
        return NULL;
    g_ptr_array_unref(state->earlier);
    state->earlier = g_ptr_array_ref(earlier);
    g_clear_pointer(&state->fresh, g_bytes_unref);
    Bitset *fresh =
        earlier->len ? diff_fresh_objects(((const State *)earlier->pdata[0])->heap, state->heap, task) : NULL;
    if (fresh)
        state->fresh = g_bytes_new_with_free_func(fresh, 1, pages_free, fresh);
    return task_check(task, error) ? g_steal_pointer(&state) : NULL;
}

State *state_ref(const State *state)
{
    return g_atomic_rc_box_acquire((State *)state);
}

static void clear(void *box)
{
    State *state = box;
    g_clear_pointer(&state->findings, findings_unref);
    g_clear_pointer(&state->uncut, findings_unref);
    g_clear_pointer(&state->cuts, g_ptr_array_unref);
    g_clear_pointer(&state->earlier, g_ptr_array_unref);
    g_clear_pointer(&state->fresh, g_bytes_unref);
    g_clear_pointer(&state->premises.symbols, symbols_unref);
    g_ptr_array_unref(state->premises.rules);
    g_ptr_array_unref(state->inputs);
    names_release(&state->names);
    g_free(state->title);
}

void state_unref(State *state)
{
    g_atomic_rc_box_release_full(state, clear);
}

Verdict state_verdict(const State *state)
{
    Verdict verdict = state->uncut->overview.verdict;
    return verdict == VERDICT_CLEAN && state_input(state)->cut_short ? VERDICT_UNKNOWN : verdict;
}

const char *state_why_unknown(const State *state)
{
    const char *why = findings_text(state->uncut, state->uncut->overview.why_unknown);
    return *why || !state_input(state)->cut_short ? why : "the compressed file was cut short";
}

static bool leak_passes(const void *context, Object leak, const Filter *filter)
{
    const Findings *findings = context;
    const Chain *chain = findings_chain_of(findings, leak);
    if (chain && filter->test == TEST_SIGNATURE)
        return filter_passes_text(filter, signature_of(findings_text(findings, chain->signature)).text);
    return chain &&
           filter_passes_text(filter, findings_text(findings, findings->clusters[chain->cluster].kind));
}

static const char *root_kind(const void *findings, Object root)
{
    return route_root_kind(&((const Findings *)findings)->paths, root);
}

Bitset *state_select(const State *state, const char *text, const Bitset *candidates, Task *task,
                     GError **error)
{
    g_autoptr(Filter) filter = filter_parse(text, error);
    FilterScope scope = {state->graph,
                         state->names,
                         state_verdict(state) == VERDICT_UNKNOWN ? NULL : state->paths->leaked,
                         state->fresh ? g_bytes_get_data(state->fresh, NULL) : NULL,
                         state->paths->parent,
                         leak_passes,
                         root_kind,
                         state->findings};
    task_begin(task, "Filtering", 0);
    return filter ? filter_run(filter, &scope, candidates, task, error) : NULL;
}
