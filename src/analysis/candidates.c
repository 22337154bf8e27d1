#include "analysis/candidates.h"

enum { NEAREST_HOPS = 24 };

bool goal_protects(const Goal *goal, Object object)
{
    return !bitset_has(goal->doomed, object) &&
           blame_rightly_alive(&goal->findings->paths, goal->findings->tested, object);
}

static void clear_candidate(void *item)
{
    g_array_unref(((Candidate *)item)->entries);
    g_array_unref(((Candidate *)item)->covered);
}

static void propose(Candidates *found, CutKey key, const Step *step, const char *field, uint32_t hops)
{
    if (interner_has(found->goal->banned, &key, sizeof key))
        return;
    uint32_t number = interner_add(found->keys, &key, sizeof key, 0) / sizeof key, target = found->alive->len;
    if (number == found->all->len) {
        Candidate fresh = {key, step->hop.owner, field, g_array_new(false, false, sizeof(Object)),
                           g_array_new(false, false, sizeof(uint32_t))};
        g_array_append_val(found->all, fresh);
    }
    Candidate *candidate = &g_array_index(found->all, Candidate, number);
    if (candidate->covered->len &&
        g_array_index(candidate->covered, uint32_t, candidate->covered->len - 1) == target)
        return;
    g_array_append_val(candidate->covered, target);
    g_array_append_val(candidate->entries, step->target);
    g_array_append_val(found->on_path, number);
    candidate->hops += hops;
    candidate->several_holders |= candidate->holder != step->hop.owner;
}

static void propose_for_step(Candidates *found, const Step *step, uint32_t hops)
{
    const Heap *heap = found->goal->names->heap;
    Link link = heap_link(heap, &step->hop);
    Object owner = step->hop.owner;
    if (!route_can_cut(found->paths, step, link.kind))
        return;
    if (link.kind == LINK_ROOT) {
        propose(found, (CutKey){HANDLES, heap_class_id(heap, step->target), owner}, step, NULL, hops);
    } else if (link.kind == LINK_PROPERTY && link.name && link.name[0] != '(') {
        const char *field = symbols_property(found->goal->names->symbols, link.name);
        uint64_t hash = (uint64_t)g_str_hash(field) << 32 | strlen(field);
        propose(found, (CutKey){ONE_FIELD, owner, hash}, step, field, hops);
        /* Object literals often serve as tables. */
        if (heap_role(heap, owner) == ROLE_PLAIN)
            propose(found, (CutKey){ENTRIES, owner, 0}, step, NULL, hops);
        propose(found, (CutKey){CLASS_FIELD, heap_merged_class(heap, heap_class_id(heap, owner)), hash}, step,
                field, hops);
    } else {
        propose(found,
                (CutKey){link.kind == LINK_REACTION ? PROMISE : ENTRIES, owner,
                         link.kind == LINK_PROPERTY ? step->target + 1 : 0},
                step, NULL, hops);
    }
}

static void survey_target(Candidates *found, Object target)
{
    const Paths *paths = found->paths;
    Step steps[NEAREST_HOPS];
    uint32_t count = 0;
    for (Object at = target; count < NEAREST_HOPS && (count == 0 || !goal_protects(found->goal, at));
         at = steps[count++].hop.owner) {
        if (count > 0 && bitset_has(found->goal->targets, at))
            return;
        steps[count] = route_step(paths, at, false);
    }
    for (uint32_t i = 0; i < count; i++)
        propose_for_step(found, &steps[i], i);
    g_array_append_val(found->alive, target);
    g_array_append_val(found->path_start, found->on_path->len);
}

static int compare_candidates(const Candidate *a, const Candidate *b)
{
    if (a->covered->len != b->covered->len)
        return ORDER(b->covered->len, a->covered->len);
    bool a_wide = a->several_holders || a->key.shape == CLASS_FIELD,
         b_wide = b->several_holders || b->key.shape == CLASS_FIELD;
    if (a_wide != b_wide)
        return ORDER(a_wide, b_wide);
    return a->hops != b->hops ? ORDER(a->hops, b->hops) : ORDER(a->key.shape, b->key.shape);
}

static int compare_pointed(const void *left, const void *right)
{
    return compare_candidates(*(Candidate *const *)left, *(Candidate *const *)right);
}

GPtrArray *candidates_rivals(const Candidates *found, const Candidate *candidate)
{
    GPtrArray *rivals = g_ptr_array_new();
    uint32_t target = g_array_index(candidate->covered, uint32_t, 0);
    for (uint32_t i = g_array_index(found->path_start, uint32_t, target);
         i < g_array_index(found->path_start, uint32_t, target + 1); i++) {
        Candidate *rival = &g_array_index(found->all, Candidate, g_array_index(found->on_path, uint32_t, i));
        if (rival->covered->len == candidate->covered->len &&

            !interner_has(found->goal->banned, &rival->key, sizeof rival->key))
            g_ptr_array_add(rivals, rival);
    }
    g_ptr_array_sort(rivals, compare_pointed);
    return rivals;
}

GPtrArray *candidates_ranked(const Candidates *found)
{
    GPtrArray *ranked = g_ptr_array_new();
    for (size_t i = 0; i < found->all->len; i++)
        g_ptr_array_add(ranked, &g_array_index(found->all, Candidate, i));
    g_ptr_array_sort(ranked, compare_pointed);
    return ranked;
}

Candidates candidates_survey(const Goal *goal, const Paths *paths, const Task *task)
{
    Candidates found = {.goal = goal,
                        .paths = paths,
                        .alive = g_array_new(false, false, sizeof(Object)),
                        .all = g_array_new(false, false, sizeof(Candidate)),
                        .keys = interner_new(),
                        .on_path = g_array_new(false, false, sizeof(uint32_t)),
                        .path_start = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1)};
    g_array_set_clear_func(found.all, clear_candidate);
    BITSET_FOREACH(target, goal->targets, goal->names->heap->count)
        if (paths_cost(paths, target) != UNREACHABLE && !task_cancelled(task))
            survey_target(&found, target);
    return found;
}

void candidates_clear(Candidates *found)
{
    g_array_unref(found->alive);
    g_array_unref(found->all);
    g_array_unref(found->on_path);
    g_array_unref(found->path_start);
    interner_free(found->keys);
}
