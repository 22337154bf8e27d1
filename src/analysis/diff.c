#include "analysis/diff.h"

#include "analysis/histogram.h"

#include <xxhash.h>

typedef struct {
    const Heap *heap;
    Keyed *identities;
    size_t count;
    uint64_t *class_hashes;
} Side;

static void sort_side(void *context, size_t index, size_t end)
{
    (void)end;
    Side *side = (Side *)context + index;
    const Heap *heap = side->heap;
    for (Object object = 0; object < heap->count; object++) {
        uint64_t identity = heap->reader->identity(heap, object);
        if (identity)
            side->identities[side->count++] = (Keyed){identity, object};
    }
    sort_keyed(side->identities, side->count);
    for (ClassId class = 0; class < heap->class_count; ++class) {
        const Class *named = heap_class(heap, class);
        const char *name = named->role == ROLE_INSTANCE ? heap_name(heap, named->name) : "";
        side->class_hashes[class] = XXH3_64bits_withSeed(name, strlen(name), named->role == ROLE_STRING);
    }
}

static uint64_t class_hash(const Side *side, size_t at)
{
    return side->class_hashes[heap_class_id(side->heap, side->identities[at].item)];
}

/* Ids that were handed out afresh still meet by chance, but then their objects' classes disagree. */
static Bitset *match_sides(const Side *old, const Side *new)
{
    enum { ONE_DISAGREEMENT_IN = 50 };
    auto_pages Bitset *fresh = bitset_new(new->heap->count + 1);
    size_t agreed = 0, disagreed = 0;
    for (size_t at = 0, before = 0; at < new->count; at++) {
        uint64_t identity = new->identities[at].key;
        while (before < old->count && old->identities[before].key < identity)
            before++;
        bool shared = false, same = false;
        for (size_t i = before; i < MIN(old->count, before + 8) && old->identities[i].key == identity; i++) {
            shared = true;
            same |= class_hash(old, i) == class_hash(new, at);
        }
        agreed += same;
        disagreed += shared && !same;
        if (!shared || (!same && new->heap->reader->identity != new->heap->reader->id))
            bitset_add(fresh, new->identities[at].item);
    }
    return agreed > disagreed * ONE_DISAGREEMENT_IN ? g_steal_pointer(&fresh) : NULL;
}

Bitset *diff_fresh_objects(const Heap *earlier, const Heap *later, Task *task)
{
    if (!earlier->reader->identity || !later->reader->identity || !heap_has(later, HAS_LASTING_IDS) ||
        earlier->facts.exhausted)
        return NULL;
    auto_pages Keyed *identities = pages_new(Keyed, (size_t)earlier->count + later->count);
    auto_pages uint64_t *hashes = pages_new(uint64_t, earlier->class_count + later->class_count);
    Side sides[] = {{earlier, identities, 0, hashes},
                    {later, identities + earlier->count, 0, hashes + earlier->class_count}};
    task_begin(task, "Matching objects", 0);
    task_each(task, 2, sort_side, sides);
    return task_cancelled(task) ? NULL : match_sides(&sides[0], &sides[1]);
}

typedef struct {
    size_t dumps, dump;
    GArray *changes;
    Interner *keys; /* hashes, which number the changes */
    GString *text;
} Ledger;

/* Classes go by name and file: lines move between builds. */
static Change *record(Ledger *ledger, const State *state, ClassId class, const char *signature, Mass mass,
                      Object example)
{
    names_append_title(&state->names, class, g_string_truncate(ledger->text, 0));
    g_string_append_printf(ledger->text, "\n%s\n%s", names_symbol(&state->names, class).file, signature);
    uint64_t key = XXH3_64bits(ledger->text->str, ledger->text->len);
    size_t number = interner_add(ledger->keys, &key, sizeof key, 0) / sizeof key;
    if (number == ledger->changes->len)
        g_array_append_vals(ledger->changes, &(Change){.counts = g_new0(uint64_t, ledger->dumps)}, 1);
    Change *change = &g_array_index(ledger->changes, Change, number);
    change->state = state;
    change->example = example;
    change->counts[ledger->dump] += mass.objects;
    change->bytes_delta += ledger->dump == 0                   ? -(int64_t)mass.bytes
                           : ledger->dump + 1 == ledger->dumps ? (int64_t)mass.bytes
                                                               : 0;
    return change;
}

static void record_classes(Ledger *ledger, const State *state, const Bitset *members, Task *task)
{
    auto_pages Tally *tallies = histogram_count(state->graph, NULL, members, NULL, task);
    auto_pages uint64_t *fresh = pages_new(uint64_t, state->heap->class_count);
    if (state->fresh && ledger->dump + 1 == ledger->dumps)
        BITSET_FOREACH(object, g_bytes_get_data(state->fresh, NULL), state->heap->count)
            fresh[heap_merged_class(state->heap, heap_class_id(state->heap, object))] +=
                bitset_has(members, object);
    for (ClassId class = 0; class < state->heap->class_count; ++class)
        if (tallies[class].count)
            record(ledger, state, class, "", (Mass){tallies[class].count, tallies[class].shallow, 0},
                   tallies[class].largest)
                ->fresh += fresh[class];
}

static void record_leaks(Ledger *ledger, const State *state, const Bitset *members)
{
    const Findings *findings = state->findings;
    const Bitset *fresh =
        state->fresh && ledger->dump + 1 == ledger->dumps ? g_bytes_get_data(state->fresh, NULL) : NULL;
    for (const Chain *chain = findings->chains; chain < findings->chains + findings->chain_count; chain++) {
        uint64_t count = 0, fresh_count = 0;
        for (size_t i = chain->first; i < chain->first + chain->count; i++) {
            Object member = MIN(findings->members[i], state->heap->count);
            count += bitset_has(members, member);
            fresh_count += bitset_has(members, member) && fresh && bitset_has(fresh, member);
        }
        if (count == 0)
            continue;
        Change *change = record(ledger, state, findings->clusters[chain->cluster].class,
                                findings_text(findings, chain->signature),
                                (Mass){count, chain->mass.bytes, 0}, findings->members[chain->first]);
        change->chain = chain;
        change->fresh += fresh_count;
    }
}

static Trend trend_of(const Change *change, size_t dumps)
{
    bool always = dumps > 2;
    for (size_t i = 1; i < dumps; i++)
        always &= change->counts[i] > change->counts[i - 1];
    if (change->counts[dumps - 1] == 0)
        return TREND_GONE;
    if (always || change->counts[0] == 0)
        return always ? TREND_GROWING : TREND_NEW;
    int64_t delta = change->count_delta || change->chain ? change->count_delta : change->bytes_delta;
    return delta > 0 ? TREND_GREW : delta < 0 ? TREND_SHRANK : TREND_STEADY;
}

static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    if ((a->trend == TREND_GROWING) != (b->trend == TREND_GROWING))
        return a->trend == TREND_GROWING ? -1 : 1;
    return a->bytes_delta != b->bytes_delta ? ORDER(b->bytes_delta, a->bytes_delta)
                                            : ORDER(b->count_delta, a->count_delta);
}

static void clear_change(void *change)
{
    g_free(((Change *)change)->counts);
}

static void conclude(GArray *changes, size_t dumps)
{
    for (unsigned i = changes->len; i-- > 0;) {
        Change *change = &g_array_index(changes, Change, i);
        change->count_delta = (int64_t)(change->counts[dumps - 1] - change->counts[0]);
        change->trend = trend_of(change, dumps);
        /* Some objects have no identity, but at least as many are new as were added. */
        change->fresh = MAX(change->fresh, (uint64_t)MAX(change->count_delta, 0));
        if (!change->chain && !change->count_delta && !change->bytes_delta && !change->fresh)
            g_array_remove_index_fast(changes, i);
    }
    g_array_sort(changes, compare_changes);
}

Diff *diff_new(const State *state, const char *filter, Task *task, GError **error)
{
    g_autoptr(Diff) diff = g_new(Diff, 1);
    *diff = (Diff){state->earlier->len + 1, g_array_new(false, false, sizeof(Change)),
                   g_array_new(false, false, sizeof(Change))};
    g_array_set_clear_func(diff->leaks, clear_change);
    g_array_set_clear_func(diff->classes, clear_change);
    g_autoptr(Interner) leak_keys = interner_new();
    g_autoptr(Interner) class_keys = interner_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *wanted = filter ? g_strdup_printf("(%s) and reachable", filter) : g_strdup("reachable");
    for (size_t dump = 0; dump < diff->dumps; dump++) {
        const State *each = dump < state->earlier->len ? state->earlier->pdata[dump] : state;
        auto_pages Bitset *members = state_select(each, wanted, NULL, task, error);
        if (!members)
            return NULL;
        record_classes(&(Ledger){diff->dumps, dump, diff->classes, class_keys, text}, each, members, task);
        record_leaks(&(Ledger){diff->dumps, dump, diff->leaks, leak_keys, text}, each, members);
    }
    conclude(diff->leaks, diff->dumps);
    conclude(diff->classes, diff->dumps);
    return task_check(task, error) ? g_steal_pointer(&diff) : NULL;
}

void diff_free(Diff *diff)
{
    g_array_unref(diff->leaks);
    g_array_unref(diff->classes);
    g_free(diff);
}
