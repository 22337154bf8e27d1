/* In rounds: list the cuts on the paths that are left, take those that cover the most, and look for paths
 * again. Every cut is tried on the real graph before it is kept. Finding the fewest is a hitting-set problem,
 * so this is greedy, and then drops whatever turns out needless. */
#include "analysis/fix.h"

#include "analysis/candidates.h"

enum { MOST_RIVALS = 12, PATIENCE = 4 };

typedef struct {
    CutKey key;
    GArray *entries;
    Cut *cut;
    unsigned rounds; /* in which it has grown */
    GArray *witness; /* Steps: the path that this cut was chosen to break */
} Choice;

typedef struct {
    Goal goal;
    const Heap *heap;
    Task *task;
    WhatIf *what_if;
    GArray *choices;
} Search;

static void clear_choice(void *item)
{
    Choice *choice = item;
    g_array_unref(choice->entries);
    g_clear_pointer(&choice->witness, g_array_unref);
    g_clear_pointer(&choice->cut, cut_unref);
}

static Choice *find_choice(const Search *search, CutKey key)
{
    for (size_t i = 0; (key.shape == ENTRIES || key.shape == HANDLES) && i < search->choices->len; i++)
        if (memcmp(&g_array_index(search->choices, Choice, i).key, &key, sizeof key) == 0)
            return &g_array_index(search->choices, Choice, i);
    return NULL;
}

static int compare_objects(const void *left, const void *right)
{
    return ORDER(*(const Object *)left, *(const Object *)right);
}

/* Applies a cut, and returns how many targets it frees; or -1 if it frees something that is rightly alive. */
static int64_t try_cut(Search *search, const Cut *cut)
{
    WhatIf *what_if = search->what_if;
    Checkpoint before = what_if_checkpoint(what_if);
    int64_t freed = 0;
    cut_apply(cut, what_if);
    for (size_t i = before.touched; i < what_if->touched->len; i++) {
        Object object = g_array_index(what_if->touched, Touched, i).object;
        if (what_if->cost[object] == UNREACHABLE && goal_protects(&search->goal, object))
            return -1;
        freed += what_if->cost[object] == UNREACHABLE && bitset_has(search->goal.targets, object);
    }
    return what_if->cuts->len > before.cuts ? freed : -1;
}

/* More entries of a container that is already being cut are part of that same cut. */
static Choice make_choice(Search *search, const Candidate *candidate)
{
    const Choice *earlier = find_choice(search, candidate->key);
    GArray *entries = g_array_copy(candidate->entries);
    if (earlier)
        g_array_append_vals(entries, earlier->entries->data, earlier->entries->len);
    g_array_sort(entries, compare_objects);
    unsigned kept = 0;
    for (size_t i = 0; i < entries->len; i++)
        if (i == 0 || g_array_index(entries, Object, i) != g_array_index(entries, Object, kept - 1))
            g_array_index(entries, Object, kept++) = g_array_index(entries, Object, i);
    g_array_set_size(entries, kept);
    CutShape shape = candidate->key.shape;
    Selector selector = {candidate->holder, shape == CLASS_FIELD, candidate->field,
                         shape == ENTRIES || shape == HANDLES ? entries : NULL};
    /* One that grows round after round is tried whole, once: there may be a million entries still to come. */
    unsigned rounds = earlier ? earlier->rounds + 1 : 0;
    if (rounds == PATIENCE) {
        Selector whole = {candidate->holder, shape == HANDLES, NULL, shape == HANDLES ? entries : NULL};
        g_autoptr(Cut) cut = cut_new(&search->goal.findings->graph, search->goal.names, &whole);
        Checkpoint before = what_if_checkpoint(search->what_if);
        bool allowed = cut && try_cut(search, cut) >= 0;
        what_if_roll_back(search->what_if, before);
        if (allowed)
            return (Choice){candidate->key, entries, g_steal_pointer(&cut), rounds, NULL};
    }
    return (Choice){candidate->key, entries,
                    cut_new(&search->goal.findings->graph, search->goal.names, &selector), rounds, NULL};
}

static void keep_choice(Search *search, Choice choice, Object target)
{
    choice.witness = route_to(&search->what_if->paths, target, true);
    cut_apply(choice.cut, search->what_if);
    Choice *earlier = find_choice(search, choice.key);
    if (earlier) {
        clear_choice(earlier);
        *earlier = choice;
    } else {
        g_array_append_val(search->choices, choice);
    }
}

/* Keeps whichever of a candidate's rivals frees the most, and returns it; NULL if none is allowed. */
static const Candidate *choose_among_rivals(Search *search, const Candidates *found,
                                            const Candidate *candidate)
{
    g_autoptr(GPtrArray) rivals = candidates_rivals(found, candidate);
    const Candidate *winner = NULL;
    Choice best = {0};
    int64_t most = -1;
    for (size_t i = 0;
         i < MIN(rivals->len, MOST_RIVALS) && most < candidate->covered->len && !task_cancelled(search->task);
         i++) {
        Checkpoint before = what_if_checkpoint(search->what_if);
        Choice choice = make_choice(search, rivals->pdata[i]);
        int64_t freed = choice.cut ? try_cut(search, choice.cut) : -1;
        what_if_roll_back(search->what_if, before);
        if (freed < 0)
            interner_add(search->goal.banned, &choice.key, sizeof choice.key, 0);
        if (freed > most) {
            Choice loser = best;
            best = choice, choice = loser;
            most = freed, winner = rivals->pdata[i];
        }
        if (choice.entries)
            clear_choice(&choice);
    }
    if (winner)
        keep_choice(search, best,
                    g_array_index(found->alive, Object, g_array_index(winner->covered, uint32_t, 0)));
    return winner;
}

static bool covers_any(const Candidate *candidate, const Bitset *handled)
{
    for (size_t i = 0; i < candidate->covered->len; i++)
        if (bitset_has(handled, g_array_index(candidate->covered, uint32_t, i)))
            return true;
    return false;
}

/* Tells whether it kept any cut. */
static bool run_round(Search *search)
{
    g_auto(Candidates) found = candidates_survey(&search->goal, &search->what_if->paths, search->task);
    g_autoptr(GPtrArray) ranked = candidates_ranked(&found);
    auto_pages Bitset *handled = bitset_new(found.alive->len);
    bool kept = false;
    for (size_t i = 0; i < ranked->len && !task_cancelled(search->task); i++) {
        const Candidate *winner = covers_any(ranked->pdata[i], handled)
                                      ? NULL
                                      : choose_among_rivals(search, &found, ranked->pdata[i]);
        for (size_t k = 0; winner && k < winner->covered->len; k++)
            bitset_add(handled, g_array_index(winner->covered, uint32_t, k));
        kept |= winner != NULL;
    }
    return kept;
}

static size_t count_alive(const Search *search, Object *example)
{
    size_t count = 0;
    BITSET_FOREACH(target, search->goal.targets, search->heap->count)
        if (search->what_if->cost[target] != UNREACHABLE && count++ == 0 && example)
            *example = target;
    return count;
}

/* A cut is needed if it alone breaks a path whose target is now free. `owners` gives each cut reference's
 * choice. */
static bool is_plainly_needed(const Search *search, const Choice *choice, GHashTable *owners)
{
    if (choice->witness->len == 0)
        return false;
    Object target = g_array_index(choice->witness, Step, choice->witness->len - 1).target;
    for (size_t i = 0; i < choice->witness->len; i++) {
        const Step *step = &g_array_index(choice->witness, Step, i);
        void *owner;
        if (step->skipped || step->hop.last == NO_REF ||
            (search->heap->refs.items[step->hop.last] & REF_JOINT) ||
            (g_hash_table_lookup_extended(owners, GUINT_TO_POINTER(step->hop.last), NULL, &owner) &&
             owner != choice->cut))
            return false;
    }
    return search->what_if->cost[target] == UNREACHABLE;
}

static void apply_all_but(Search *search, const GPtrArray *cuts, const Cut *left_out)
{
    g_autoptr(GArray) refs = g_array_new(false, false, sizeof(RefId));
    for (size_t i = 0; i < cuts->len; i++) {
        const Cut *cut = cuts->pdata[i];
        if (cut != left_out)
            g_array_append_vals(refs, cut->refs->data, cut->refs->len);
    }
    what_if_undo(search->what_if);
    what_if_remove(search->what_if, NULL, 0, (const RefId *)(void *)refs->data, refs->len);
}

static GPtrArray *without_needless(Search *search, size_t stuck)
{
    GPtrArray *cuts = cuts_new();
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < search->choices->len; i++) {
        Cut *cut = cut_ref(g_array_index(search->choices, Choice, i).cut);
        g_ptr_array_add(cuts, cut);
        for (size_t k = 0; search->choices->len > 1 && k < cut->refs->len; k++) {
            void *ref = GUINT_TO_POINTER(g_array_index(cut->refs, RefId, k));
            g_hash_table_insert(owners, ref, g_hash_table_contains(owners, ref) ? NULL : cut);
        }
    }
    for (size_t i = 0; i < search->choices->len; i++)
        if (!is_plainly_needed(search, &g_array_index(search->choices, Choice, i), owners))
            g_ptr_array_add(doubtful, cuts->pdata[i]);
    for (size_t i = 0; i < doubtful->len && !task_cancelled(search->task); i++) {
        apply_all_but(search, cuts, doubtful->pdata[i]);
        if (count_alive(search, NULL) == stuck)
            g_ptr_array_remove(cuts, doubtful->pdata[i]);
    }
    return cuts;
}

/* A cut of all a container's entries need not name them. */
static void shorten_commands(const Search *search)
{
    for (size_t i = 0; i < search->choices->len; i++) {
        Choice *choice = &g_array_index(search->choices, Choice, i);
        if (choice->key.shape != ENTRIES || choice->entries->len < 2)
            continue;
        g_autoptr(Cut) whole = cut_new(&search->goal.findings->graph, search->goal.names,
                                       &(Selector){.holder = choice->cut->holder});
        const GArray *refs = choice->cut->refs;
        if (whole && whole->refs->len == refs->len &&
            memcmp(whole->refs->data, refs->data, refs->len * sizeof(RefId)) == 0) {
            cut_unref(choice->cut);
            choice->cut = g_steal_pointer(&whole);
        }
    }
}

static void find_doomed(Search *search)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(Object));
    BITSET_FOREACH(target, search->goal.targets, search->heap->count)
        g_array_append_val(targets, target);
    what_if_remove(search->what_if, (const Object *)(void *)targets->data, targets->len, NULL, 0);
    for (size_t i = 0; i < search->what_if->touched->len; i++) {
        Object object = g_array_index(search->what_if->touched, Touched, i).object;
        if (search->what_if->cost[object] == UNREACHABLE)
            bitset_add(search->goal.doomed, object);
    }
    what_if_undo(search->what_if);
}

Fix *fix_find(const Findings *findings, const Names *names, const Bitset *targets, Task *task, GError **error)
{
    g_autoptr(WhatIf) what_if = what_if_copy(&findings->paths);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Choice));
    g_autoptr(Interner) banned = interner_new();
    g_array_set_clear_func(choices, clear_choice);
    auto_pages Bitset *doomed = bitset_new(names->heap->count + 1);
    Search search = {{findings, names, targets, doomed, banned}, names->heap, task, what_if, choices};
    task_begin(task, "Looking for cuts", 0);
    find_doomed(&search);
    g_autoptr(Fix) fix = g_new0(Fix, 1);
    fix->targets = count_alive(&search, NULL);
    while (run_round(&search))
        continue;
    fix->stuck = count_alive(&search, &fix->stuck_example);
    shorten_commands(&search);
    fix->cuts = without_needless(&search, fix->stuck);
    what_if_undo(what_if);
    for (size_t i = 0; i < fix->cuts->len; i++) {
        Cut *cut = fix->cuts->pdata[i];
        mass_add(&fix->freed, cut->freed = cut_apply(cut, what_if));
    }
    return task_check(task, error) ? g_steal_pointer(&fix) : NULL;
}

void fix_free(Fix *fix)
{
    g_ptr_array_unref(fix->cuts);
    g_free(fix);
}
