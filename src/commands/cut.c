/* cut and uncut. A cut says at once what it frees; the state follows when a view next needs it. */
#include "commands/handlers.h"

#include "base/text.h"
#include "views/common_rows.h"
#include "views/views.h"

static bool parse_selector(Session *session, const CommandCall *call, Selector *selector, GArray *targets,
                           GError **error)
{
    char **word = call->words;
    selector->all = g_str_equal(*word, "all");
    word += selector->all;
    if (!word[0] || !word[1])
        return call_usage(call, error);
    bool root = g_str_equal(*word, "root");
    selector->holder = root ? session->state->heap->count : find_object(session, *word, error);
    if (selector->holder == NO_OBJECT)
        return false;
    if (!root && !word[2] && (word[1][0] == '.' || g_str_equal(word[1], "[*]"))) {
        selector->field = word[1][0] == '.' ? word[1] + 1 : NULL;
        return true;
    }
    selector->targets = targets;
    /* There may be very many targets, so their ids are first looked for among the holder's references. */
    g_autoptr(GHashTable) held =
        word[2] ? cut_held_ids(&session->state->uncut->graph, selector->holder) : NULL;
    for (word++; *word; word++) {
        uint64_t id = 0;
        void *found = NULL;
        const char *end = filter_parse_id(*word + (**word == '@'), &id);
        bool known =
            held && end && !*end && g_hash_table_lookup_extended(held, GSIZE_TO_POINTER(id), NULL, &found);
        Object target = known ? GPOINTER_TO_UINT(found) : find_object(session, *word, error);
        if (target == NO_OBJECT)
            return false;
        g_array_append_val(targets, target);
    }
    return true;
}

static bool selector_at_cursor(const Session *session, Selector *selector, GArray *targets, GError **error)
{
    const Heap *heap = session->state->heap;
    const Focus *focus = &session->focus;
    const Step *step = &focus->step;
    if (step->target == NO_OBJECT)
        return failure(error,
                       "the cursor is on no reference: move it to one in the retainers, or see `help cut`");
    *selector = (Selector){step->hop.owner, focus->reach != THIS_ONE, NULL,
                           g_array_append_val(targets, step->target)};
    if (focus->reach == LIKE_TARGETS && step->hop.owner < heap->count) {
        Link link = heap_link(heap, &step->hop);
        selector->targets = NULL;
        selector->field =
            link.kind == LINK_PROPERTY && link.name ? symbols_property(session->symbols, link.name) : NULL;
        /* All arrays are of one class, so there `all` would reach far beyond this row. */
        selector->all = heap_role(heap, step->hop.owner) == ROLE_INSTANCE ||
                        heap_role(heap, step->hop.owner) == ROLE_PLAIN;
    }
    return true;
}

static void keep_cuts(Session *session, size_t count, Cut *another)
{
    GPtrArray *cuts = cuts_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(cuts, cut_ref(session->cuts->pdata[i]));
    if (another)
        g_ptr_array_add(cuts, cut_ref(another));
    g_ptr_array_unref(session->cuts);
    session->cuts = cuts;
}

bool run_cut(Session *session, CommandCall *call, GError **error)
{
    const State *state = session_state_uncut(session, error);
    g_autoptr(GArray) targets = objects_new();
    Selector selector = {0};
    if (!state || !view_needs_objects(state, error))
        return false;
    if (!call->words[0] && !session->interactive)
        return call_usage(call, error);
    if (!(call->words[0] ? parse_selector(session, call, &selector, targets, error)
                         : selector_at_cursor(session, &selector, targets, error)))
        return false;
    g_autoptr(Cut) cut = cut_new(&state->uncut->graph, &state->names, &selector);
    if (!cut)
        return failure(error, "there is no such reference, or it keeps nothing alive");
    keep_cuts(session, session->cuts->len, cut);
    Request request = request_for(session, call);
    call->aside = true;
    return call_show(session, call, cut_view(state, &request, session->cuts), error);
}

bool run_uncut(Session *session, CommandCall *call, GError **error)
{
    bool all = g_strcmp0(call->words[0], "all") == 0;
    if (call->words[0] && !all)
        return call_usage(call, error);
    if (session->cuts->len == 0)
        return failure(error, "no cut is in force");
    keep_cuts(session, all ? 0 : session->cuts->len - 1, NULL);
    if (session->interactive)
        call->message =
            g_strdup_printf("Undone. %u cut%s in force.", session->cuts->len, plural(session->cuts->len));
    return !session->interactive || call_refresh(session, call, error);
}
