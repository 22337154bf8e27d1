/* Every size and every cut, against brute force on seeded random heaps. */
#include "analysis/fix.h"
#include "analysis/histogram.h"
#include "support/support.h"
#include "support/toy.h"

enum { SEEDS = 400 };

#define assert_mass_equal(left, right) assert_memory_equal(((Mass[]){left}), ((Mass[]){right}), sizeof(Mass))

static void for_each_toy(void (*check)(Findings *findings, GRand *random))
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Findings) findings = toy_open(seed, 1 + seed % 4);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        check(findings, random);
    }
}

static uint64_t dominated_by(const Heap *heap, Object object)
{
    return toy_alive_for_dominators(heap, 0) & ~toy_alive_for_dominators(heap, toy_bit(object));
}

static uint64_t going_with(const Heap *heap, const Object *objects, size_t count)
{
    uint64_t removed = 0;
    for (size_t i = 0; i < count; i++)
        removed |= toy_bit(objects[i]);
    return toy_alive(heap, 0, NULL) & ~toy_alive(heap, removed, NULL);
}

static void check_dominators(Findings *findings, GRand *random)
{
    (void)random;
    const Graph *graph = &findings->graph;
    const Heap *heap = graph->heap;
    uint64_t alive = toy_alive(heap, 0, NULL), shares[TOY_MOST_OBJECTS];
    for (Object object = 0; object < heap->count; object++)
        shares[object] = dominated_by(heap, object);
    for (Object object = 0; object < heap->count; object++) {
        assert_int_equal(graph_reachable(graph, object), (alive & toy_bit(object)) != 0);
        assert_int_equal(graph_retained(graph, object), toy_weigh(heap, shares[object]).bytes);
        assert_int_equal(graph_retained_native(graph, object), toy_weigh(heap, shares[object]).native);
        Object nearest = heap->count;
        for (Object other = 0; other < heap->count; other++)
            if (other != object && (shares[other] & toy_bit(object)) &&
                (nearest == heap->count || (shares[nearest] & toy_bit(other))))
                nearest = other;
        assert_int_equal(graph_dominator(graph, object), alive & toy_bit(object) ? nearest : NO_OBJECT);
    }
    assert_mass_equal(graph->reachable, toy_weigh(heap, alive));
}

static void test_dominators_and_retained_sizes(void **state)
{
    (void)state;
    for_each_toy(check_dominators);
}

static void check_histogram(Findings *findings, GRand *random)
{
    (void)random;
    const Heap *heap = findings->graph.heap;
    Task task = {0};

    auto_pages Tally *tallies = histogram_count(&findings->graph, NULL, NULL,
                                                findings_tree(findings, TREE_DOMINATORS, &task, NULL), &task);
    for (ClassId class = 0; class + 1 < heap->class_count; ++class) {
        uint64_t members = 0, dominated = 0;
        for (Object object = 0; object < heap->count; object++)
            if (heap_merged_class(heap, heap_class_id(heap, object)) == class)
                members |= toy_bit(object), dominated |= dominated_by(heap, object);
        assert_int_equal(tallies[class].count, toy_weigh(heap, members).objects);
        assert_int_equal(tallies[class].shallow, toy_weigh(heap, members).bytes);
        assert_mass_equal(tallies[class].retained, toy_weigh(heap, dominated));
    }
}

static void test_a_class_retains_each_byte_once(void **state)
{
    (void)state;
    for_each_toy(check_histogram);
}

static void check_groups(Findings *findings, GRand *random)
{
    (void)random;
    const Heap *heap = findings->graph.heap;
    assert_mass_equal(findings->overview.mass,
                      toy_weigh(heap, going_with(heap, findings->members, findings->member_count)));
    for (const Cluster *cluster = findings->clusters; cluster < findings->clusters + findings->cluster_count;
         cluster++)
        assert_mass_equal(cluster->mass, toy_weigh(heap, going_with(heap, findings->members + cluster->first,
                                                                    cluster->count)));
    for (const Chain *chain = findings->chains; chain < findings->chains + findings->chain_count; chain++)
        assert_mass_equal(chain->mass,
                          toy_weigh(heap, going_with(heap, findings->members + chain->first, chain->count)));
}

static void test_a_group_weighs_what_goes_with_all_its_members(void **state)
{
    (void)state;
    for_each_toy(check_groups);
}

/* Every hop of a best path is a reference that keeps its target alive, and leaks are passed only if there is
 * no other way. */
static void check_paths(Findings *findings, GRand *random)
{
    (void)random;
    const Heap *heap = findings->graph.heap;
    for (Object object = 0; object < heap->count; object++) {
        g_autoptr(GArray) route = route_to(&findings->paths, object, true);
        assert_int_equal(route->len > 0, graph_reachable(&findings->graph, object));
        bool through_leak = false, poor = false, joint = false;
        for (size_t i = 0; i < route->len; i++) {
            const Step *step = &g_array_index(route, Step, i);
            Ref ref = heap->refs.items[step->hop.last];
            assert_false(ref & REF_NO_PATH);
            assert_int_equal(heap_target(heap, step->hop.last), step->target);
            if (!step->skipped)
                assert_int_equal(heap_holder(heap, step->hop.last), i ? step[-1].target : heap->count);
            through_leak |= i + 1 < route->len && bitset_has(findings->paths.leaked, step->target);
            poor |= (ref & REF_POOR) != 0;
            joint |= (ref & REF_JOINT) != 0;
        }
        g_autoptr(GArray) poor_refs = g_array_new(false, false, sizeof(RefId));
        for (RefId at = 0; at < heap->refs.total; at++)
            if (heap->refs.items[at] & (REF_POOR | REF_JOINT))
                g_array_append_val(poor_refs, at);
        if (poor && !joint)
            assert_false(toy_alive(heap, 0, poor_refs) & toy_bit(object));
        if (through_leak && !joint)
            assert_false(toy_alive(heap, findings->paths.leaked[0] & ~toy_bit(object), poor_refs) &
                         toy_bit(object));
    }
}

static void test_best_paths_avoid_leaks_and_poor_references(void **state)
{
    (void)state;
    for_each_toy(check_paths);
}

static void check_cuts(Findings *findings, GRand *random)
{
    const Heap *heap = findings->graph.heap;
    g_autoptr(WhatIf) what_if = what_if_copy(&findings->paths);
    g_autoptr(GArray) cut = g_array_new(false, false, sizeof(RefId));
    for (int round = 0; round < 6; round++) {
        uint64_t before = toy_alive(heap, 0, cut);
        unsigned first = cut->len;
        route_append_refs(heap, (RefId)g_rand_int_range(random, 0, (int32_t)heap->refs.total), cut);
        Mass freed = what_if_remove(what_if, NULL, 0, &g_array_index(cut, RefId, first), cut->len - first);
        assert_mass_equal(freed, toy_weigh(heap, before & ~toy_alive(heap, 0, cut)));
    }
    g_autoptr(GPtrArray) no_rules = g_ptr_array_new();
    g_autoptr(Findings) after =
        findings_open(findings->dump, &(Premises){.rules = no_rules, .cuts = cut}, &(Task){0}, NULL);
    assert_mass_equal(after->graph.reachable, toy_weigh(heap, toy_alive(heap, 0, cut)));
    what_if_undo(what_if);
    assert_memory_equal(what_if->parent, findings->paths.parent, heap->count * sizeof(Object));
}

static void test_stacked_cuts_free_what_brute_force_says(void **state)
{
    (void)state;
    for_each_toy(check_cuts);
}

static uint64_t alive_with_cuts(const Heap *heap, const GPtrArray *cuts, size_t left_out)
{
    g_autoptr(GArray) refs = g_array_new(false, false, sizeof(RefId));
    for (size_t i = 0; i < cuts->len; i++)
        if (i != left_out)
            g_array_append_vals(refs, ((const Cut *)cuts->pdata[i])->refs->data,
                                ((const Cut *)cuts->pdata[i])->refs->len);
    return toy_alive(heap, 0, refs);
}

static size_t fixes_of_several_cuts;

static void check_fix_of(const Findings *findings, uint64_t targets)
{
    const Heap *heap = findings->graph.heap;
    Bitset set[] = {targets, 0};
    g_autoptr(Fix) fix = fix_find(findings, &(Names){.heap = heap}, set, &(Task){0}, NULL);
    uint64_t before = toy_alive(heap, 0, NULL), after = alive_with_cuts(heap, fix->cuts, SIZE_MAX);
    assert_int_equal(toy_weigh(heap, after & targets).objects, fix->stuck);
    assert_mass_equal(fix->freed, toy_weigh(heap, before & ~after));
    for (size_t i = 0; i < fix->cuts->len; i++)
        assert_int_not_equal(alive_with_cuts(heap, fix->cuts, i) & targets, after & targets);
    uint64_t spared = toy_alive(heap, targets, NULL);
    for (Object object = 0; object < heap->count; object++)
        if ((spared & toy_bit(object)) && blame_rightly_alive(&findings->paths, findings->tested, object))
            assert_true(after & toy_bit(object));
    fixes_of_several_cuts += fix->cuts->len > 1 && fix->stuck == 0;
}

static void check_fixes(Findings *findings, GRand *random)
{
    check_fix_of(findings, findings->paths.leaked[0]);
    check_fix_of(findings,
                 toy_bit((Object)g_rand_int_range(random, 0, (int32_t)findings->graph.heap->count)));
    for (size_t i = 0; i < MIN(findings->member_count, 3); i++)
        check_fix_of(findings, toy_bit(findings->members[i]));
}

static void test_a_fix_is_enough_has_no_needless_cut_and_spares_the_living(void **state)
{
    (void)state;
    for_each_toy(check_fixes);
    assert_true(fixes_of_several_cuts > SEEDS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_dominators_and_retained_sizes),
        cmocka_unit_test(test_a_class_retains_each_byte_once),
        cmocka_unit_test(test_a_group_weighs_what_goes_with_all_its_members),
        cmocka_unit_test(test_best_paths_avoid_leaks_and_poor_references),
        cmocka_unit_test(test_stacked_cuts_free_what_brute_force_says),
        cmocka_unit_test(test_a_fix_is_enough_has_no_needless_cut_and_spares_the_living),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
