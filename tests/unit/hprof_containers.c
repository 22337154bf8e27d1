/* The JDK's and Android's collections, folded to their entries. */
#include "support/hprof_checks.h"

/* A dump with the strings "a", "b" and "c" to put in a container. */
typedef struct {
    Hprof *hprof;
    uint64_t a, b, c;
} Scene;

#define NEW(...) hprof_object(scene->hprof, __VA_ARGS__)
#define ARRAY(...) hprof_array(scene->hprof, __VA_ARGS__)
#define DEFINE(name, super, fields) hprof_class(scene->hprof, name, super, fields)

static int set_up(void **state)
{
    Scene *scene = *state = g_new(Scene, 1);
    scene->hprof = hprof_new("1.0.2", 8);
    scene->a = hprof_string(scene->hprof, "a");
    scene->b = hprof_string(scene->hprof, "b");
    scene->c = hprof_string(scene->hprof, "c");
    DEFINE("java.util.HashMap", NULL, "Ltable Isize LentryForNullKey");
    DEFINE("java.util.HashMap$Node", NULL, "Lkey Lvalue Lnext");
    return 0;
}

static int tear_down(void **state)
{
    hprof_free(((Scene *)*state)->hprof);
    g_free(*state);
    return 0;
}

/* The container's fields, its length, and the label of its hop to "b" if it has one. */
static void check(const Scene *scene, uint64_t id, const char *fields, int64_t length, const char *hop)
{
    g_autoptr(Dump) dump = hprof_open(scene->hprof);
    Object container = object_with_id(dump->heap, id);
    assert_string_equal(spell_contents(dump->heap, id), fields);
    assert_int_equal(heap_outline(dump->heap, container).length, length);
    if (hop)
        assert_string_equal(spell_hop(dump->heap, container, object_with_id(dump->heap, scene->b)), hop);
    exercise_reader(dump->heap);
}

static void a_subclass_keeps_its_own_fields(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.ArrayList", NULL, "LelementData Isize");
    DEFINE("Cart", "java.util.ArrayList", "Itotal");
    uint64_t array = ARRAY(scene->a, 0, scene->b, 0);
    check(scene, NEW("Cart", {"elementData", array}, {"size", 3}, {"total", 9}),
          ".total=9 [0]=\"a\" [1]=null [2]=\"b\"", 3, "[2]");
}

static void a_deque_wraps_around(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.ArrayDeque", NULL, "Lelements Ihead Itail");
    uint64_t array = ARRAY(scene->b, scene->c, 0, scene->a);
    check(scene, NEW("java.util.ArrayDeque", {"elements", array}, {"head", 3}, {"tail", 2}),
          "[0]=\"a\" [1]=\"b\" [2]=\"c\"", 3, "[1]");
}

static void a_tiny_list_has_no_array(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.ImmutableCollections$List12", NULL, "Le0 Le1");
    uint64_t none = NEW("java.lang.Object", {0});
    check(scene, NEW("java.util.ImmutableCollections$List12", {"e0", scene->b}, {"e1", none}), "[0]=\"b\"", 1,
          "[0]");
}

static void a_tiny_map_has_no_table(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.Collections$SingletonMap", NULL, "Lk Lv");
    check(scene, NEW("java.util.Collections$SingletonMap", {"k", scene->a}, {"v", scene->b}), "{\"a\"}=\"b\"",
          1, "{\"a\"}");
}

static void an_old_linked_list_is_a_ring(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.LinkedList", NULL, "Lheader Isize");
    DEFINE("java.util.LinkedList$Entry", NULL, "Lelement Lnext");
    uint64_t header = NEW("java.util.LinkedList$Entry", {0});
    uint64_t second = NEW("java.util.LinkedList$Entry", {"element", scene->b}, {"next", header});
    hprof_set(scene->hprof, header, "next", NEW("java.util.LinkedList$Entry", {"next", second}));
    check(scene, NEW("java.util.LinkedList", {"header", header}, {"size", 2}), "[0]=null [1]=\"b\"", 2,
          "[1]");
}

static void a_hash_map_shows_boxed_keys_as_numbers(void **state)
{
    Scene *scene = *state;
    DEFINE("java.lang.Integer", NULL, "Ivalue");
    uint64_t seven = NEW("java.lang.Integer", {"value", 7});
    uint64_t second = NEW("java.util.HashMap$Node", {"key", seven}, {"value", scene->b});
    uint64_t first = NEW("java.util.HashMap$Node", {"key", scene->a}, {"next", second});
    uint64_t apart = NEW("java.util.HashMap$Node", {"value", scene->c}), table = ARRAY(0, first);
    check(scene, NEW("java.util.HashMap", {"table", table}, {"size", 3}, {"entryForNullKey", apart}),
          "{null}=\"c\" {\"a\"}=null {7}=\"b\"", 3, "{7}");
}

static void a_linked_set_keeps_its_order(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.LinkedHashMap", "java.util.HashMap", "Lhead");
    DEFINE("java.util.LinkedHashMap$Entry", "java.util.HashMap$Node", "Lafter");
    DEFINE("java.util.HashSet", NULL, "Lmap");
    uint64_t second = NEW("java.util.LinkedHashMap$Entry", {"key", scene->a}, {"value", scene->c});
    uint64_t first = NEW("java.util.LinkedHashMap$Entry", {"key", scene->b}, {"after", second});
    uint64_t table = ARRAY(second, first);
    uint64_t map = NEW("java.util.LinkedHashMap", {"table", table}, {"size", 2}, {"head", first});
    check(scene, NEW("java.util.HashSet", {"map", map}), "member=\"b\" member=\"a\"", 2, "member");
}

static void a_tree_map_is_in_order(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.TreeMap", NULL, "Lroot Isize");
    DEFINE("java.util.TreeMap$Entry", NULL, "Lkey Lvalue Lleft Lright");
    uint64_t left = NEW("java.util.TreeMap$Entry", {"key", scene->a});
    uint64_t right = NEW("java.util.TreeMap$Entry", {"key", scene->c});
    uint64_t root = NEW("java.util.TreeMap$Entry", {"key", scene->b}, {"left", left}, {"right", right});
    check(scene, NEW("java.util.TreeMap", {"root", root}, {"size", 3}),
          "{\"a\"}=null {\"b\"}=null {\"c\"}=null", 3, "member");
}

static void a_concurrent_map_has_bins_without_entries(void **state)
{
    Scene *scene = *state;
#define MAP "java.util.concurrent.ConcurrentHashMap"
    DEFINE(MAP, NULL, "Ltable");
    DEFINE(MAP "$Node", NULL, "Lkey Lval Lnext");
    DEFINE(MAP "$TreeBin", MAP "$Node", "Lfirst");
    uint64_t node = NEW(MAP "$Node", {"key", scene->a}, {"val", scene->b});
    uint64_t bin = NEW(MAP "$TreeBin", {"first", node}), table = ARRAY(NEW(MAP "$Node", {0}), bin);
    check(scene, NEW(MAP, {"table", table}), "{\"a\"}=\"b\"", 1, "{\"a\"}");
}

static void an_array_map_alternates(void **state)
{
    Scene *scene = *state;
    DEFINE("androidx.collection.SimpleArrayMap", NULL, "LmArray ImSize");
    uint64_t array = ARRAY(scene->a, 0, scene->c, scene->b, 0, 0);
    check(scene, NEW("androidx.collection.SimpleArrayMap", {"mArray", array}, {"mSize", 2}),
          "{\"a\"}=null {\"c\"}=\"b\"", 2, "{\"c\"}");
}

static void a_sparse_array_hides_what_was_deleted(void **state)
{
    Scene *scene = *state;
    DEFINE("android.util.SparseArray", NULL, "LmKeys LmValues ImSize ZmGarbage");
    uint64_t keys = hprof_primitives(scene->hprof, 'I', "\0\0\0\5\0\0\0\6", 2);
    uint64_t values = ARRAY(NEW("java.lang.Object", {0}), scene->b);
    check(
        scene,
        NEW("android.util.SparseArray", {"mKeys", keys}, {"mValues", values}, {"mSize", 2}, {"mGarbage", 1}),
        "{6}=\"b\"", 1, "{6}");
}

static void an_unknown_layout_stays_unfolded(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.ArrayList", NULL, "Lfuture");
    check(scene, NEW("java.util.ArrayList", {"future", scene->b}), ".future=\"b\"", NO_INDEX, ".future");
}

static void loops_end(void **state)
{
    Scene *scene = *state;
    DEFINE("java.util.HashSet", NULL, "Lmap");
    uint64_t node = NEW("java.util.HashMap$Node", {0}), set = NEW("java.util.HashSet", {0});
    hprof_set(scene->hprof, node, "next", node);
    uint64_t table = ARRAY(node, node);
    NEW("java.util.HashMap", {"table", table});
    hprof_set(scene->hprof, set, "map", set);
    check(scene, set, ".map=java.util.HashSet", NO_INDEX, NULL);
}

static void every_place_in_a_long_container_is_found(void **state)
{
    enum { LENGTH = 1500 };
    Scene *scene = *state;
    DEFINE("java.util.LinkedList", NULL, "Lfirst Isize");
    DEFINE("java.util.LinkedList$Node", NULL, "Litem Lnext");
    uint64_t items[LENGTH], node = 0;
    for (size_t i = LENGTH; i-- > 0;) {
        bool gap = i % 7 == 0 || (i > 500 && i < 1000);
        items[i] = gap ? i % 2 * 0x7770 : NEW("java.lang.Object", {0});
        node = NEW("java.util.LinkedList$Node", {"item", items[i]}, {"next", node});
    }
    uint64_t owners[] = {hprof_elements(scene->hprof, items, LENGTH),
                         NEW("java.util.LinkedList", {"first", node}, {"size", LENGTH})};
    g_autoptr(Dump) dump = hprof_open(scene->hprof);
    for (size_t which = 0; which < G_N_ELEMENTS(owners); which++) {
        Object owner = object_with_id(dump->heap, owners[which]);
        for (size_t i = 0; i < LENGTH; i++) {
            Field field;
            assert_int_equal(heap_fields(dump->heap, owner, false, i, 1, &field), LENGTH + 1);
            if (field.value.kind != VALUE_OBJECT)
                continue;
            g_autofree char *label = g_strdup_printf("[%zu]", i);
            assert_int_equal(heap_id(dump->heap, field.value.object), items[i]);
            assert_string_equal(spell_hop(dump->heap, owner, field.value.object), label);
        }
    }
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_subclass_keeps_its_own_fields),
        SCENE_TEST(a_deque_wraps_around),
        SCENE_TEST(a_tiny_list_has_no_array),
        SCENE_TEST(a_tiny_map_has_no_table),
        SCENE_TEST(an_old_linked_list_is_a_ring),
        SCENE_TEST(a_hash_map_shows_boxed_keys_as_numbers),
        SCENE_TEST(a_linked_set_keeps_its_order),
        SCENE_TEST(a_tree_map_is_in_order),
        SCENE_TEST(a_concurrent_map_has_bins_without_entries),
        SCENE_TEST(an_array_map_alternates),
        SCENE_TEST(a_sparse_array_hides_what_was_deleted),
        SCENE_TEST(an_unknown_layout_stays_unfolded),
        SCENE_TEST(loops_end),
        SCENE_TEST(every_place_in_a_long_container_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
