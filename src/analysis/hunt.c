#include "analysis/hunt.h"

#include "analysis/route.h"
#include "base/text.h"

bool premises_test(const Premises *premises, Test test)
{
    for (size_t i = 0; i < premises->rules->len; i++)
        if (filter_find(((const Rule *)premises->rules->pdata[i])->filter, test))
            return true;
    return false;
}

const char *hunt_why_unknown(const Hunt *hunt)
{
    const Heap *heap = hunt->names.heap;
    if (!heap_has(heap, HAS_OBJECTS))
        return "this file holds call stacks, not objects";
    if (heap->facts.incomplete)
        return "the dump is incomplete";
    if (hunt->list_speaks)
        return NULL;
    if (!heap_has(heap, HAS_FIELD_NAMES))
        return "the dump has no property names, so no leak flag can be read";
    if (!heap_has(heap, HAS_VALUES))
        return "the dump has no property values, so no leak flag can be read";
    return bitset_count(hunt->suspects.tested, heap->count)
               ? NULL
               : "not one object is of a kind that a leak rule tests";
}

/* Notes how well the list fits, and fails if it plainly belongs to another dump. */
static bool judge_list(Hunt *hunt, GError **error)
{
    enum { FEW = 3 };
    const LeakList *list = hunt->list;
    bool fits = leak_list_checksum_fits(list, hunt->names.heap->file), vouched = fits && list->dump_checksum;
    size_t unmatched = hunt->suspects.unmatched_entries, joined = list->count - unmatched;
    if (list->count && hunt->suspects.objects_with_hash == 0)
        return failure(error, "the dump holds no identity hashes, so the leak list cannot be joined to it");
    if (!vouched && joined * 10 <= list->count && (!fits || list->count >= FEW))
        return failure(error,
                       "the leak list belongs to another dump: %s%zu of its %zu entries match an object",
                       fits ? "" : "its snapshot_hash differs, and ", joined, list->count);
    hunt->list_speaks = vouched;
    GString *note = g_string_new(NULL);
    g_string_printf(note, "The leak list has %s entr%s", figure_count(list->count).text,
                    list->count == 1 ? "y" : "ies");
    if (unmatched)
        g_string_append_printf(note, ", %s with no object in the dump", figure_count(unmatched).text);
    hunt->list_note =
        g_string_free(g_string_append(note, fits ? "." : "; its snapshot_hash is not this dump's."), false);
    return true;
}

static bool find_suspects(Hunt *hunt, const Graph *graph, Task *task)
{
    const Premises *premises = hunt->premises;
    FilterScope scope = {.graph = graph, .names = hunt->names};
    g_autoptr(GError) misfit = NULL;
    if (premises->leak_list && !(hunt->list = leak_list_read(premises->leak_list, &misfit)))
        g_prefix_error(&misfit, "the leak list %s ", premises->leak_list);
    if (!suspects_find(&hunt->suspects, &scope, premises->rules, hunt->list, task, &hunt->error))
        return false;
    if (!misfit && (!hunt->list || judge_list(hunt, &misfit)))
        return true;
    if (!premises->list_was_found)
        return failure(&hunt->error, "%s", misfit->message);
    hunt->list_note = g_strdup_printf("The list beside the dump was left out: %s.", misfit->message);
    g_clear_pointer(&hunt->list, leak_list_free);
    suspects_clear(&hunt->suspects);
    return suspects_find(&hunt->suspects, &scope, premises->rules, NULL, task, &hunt->error);
}

static void run(void *context, const Graph *graph, Task *task)
{
    Hunt *hunt = context;
    hunt->names = names_resolve(graph->heap, hunt->premises->symbols);
    if (!find_suspects(hunt, graph, task))
        return;
    hunt->what_if = what_if_search(graph, hunt->suspects.leaked, task);
    if (!task_check(task, &hunt->error))
        return;
    route_settle_ties(hunt->what_if, hunt->suspects.leaked);
    suspects_find_flagged(&hunt->suspects, &(FilterScope){.graph = graph, .names = hunt->names},
                          hunt->premises->rules, task, &hunt->error);
}

static void run_if_possible(void *context, const Graph *graph, Task *task)
{
    const Premises *premises = ((const Hunt *)context)->premises;
    if (!premises_test(premises, TEST_RETAINED) && !premises_test(premises, TEST_NATIVE))
        run(context, graph, task);
}

Meanwhile hunt_meanwhile(Hunt *hunt)
{
    return (Meanwhile){run_if_possible, hunt};
}

bool hunt_finish(Hunt *hunt, const Graph *graph, Task *task, GError **error)
{
    task_begin(task, "Finding leaks", 0);
    if (!hunt->names.heap)
        run(hunt, graph, task);
    if (!hunt->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&hunt->error));
    return false;
}

void hunt_clear(Hunt *hunt)
{
    names_release(&hunt->names);
    suspects_clear(&hunt->suspects);
    g_clear_pointer(&hunt->list, leak_list_free);
    g_clear_pointer(&hunt->what_if, what_if_free);
    g_clear_error(&hunt->error);
    g_free(hunt->list_note);
}
