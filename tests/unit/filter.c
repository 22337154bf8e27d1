/* The filter language, on the demo dump. */
#include "support/rawheap_scenes.h"
#include "support/states.h"
#include "support/support.h"

static State *open_demo(RawheapStyle style)
{
    const char *path = scratch_path(style.version_2 ? "demo2.rawheap" : "demo.rawheap");
    assert_true(scene_write("demo", 0, style, path, NULL));
    return state_of_file(path, NULL);
}

static int set_up(void **state)
{
    *state = open_demo((RawheapStyle){0});
    return 0;
}

static int tear_down(void **state)
{
    state_unref(*state);
    return 0;
}

static void test_names_match_by_part_by_pattern_and_whole(void **state)
{
    assert_int_equal(count_passing(*state, "class == OrderRow"), 12);
    /* With its class and its prototype. */
    assert_int_equal(count_passing(*state, "OrderRow"), 14);
    assert_int_equal(count_passing(*state, "orderrow"), 14);
    assert_int_equal(count_passing(*state, "Orderrow"), 0);
    assert_int_equal(count_passing(*state, "/^Order(Row|List)$/"), 13);
    assert_int_equal(count_passing(*state, "class == \"class OrderRow\""), 1);
    assert_int_equal(count_passing(*state, "class == 购物车"), 1);
    assert_int_equal(count_passing(*state, "is CheckoutAbility and file ~ /^entry\\/.*\\.ts$/"), 3);
}

static void test_is_takes_whole_names_and_subclasses(void **state)
{
    assert_int_equal(count_passing(*state, "is FrameNode and ._isDisposed == true"), 3);
    assert_int_equal(count_passing(*state, "is Frame"), 0);
    assert_int_equal(count_passing(*state, "is CheckoutAbility"), 3);
}

static void test_properties_compare_by_their_kind(void **state)
{
    assert_int_equal(count_passing(*state, "has .instance"), 3);
    assert_int_equal(count_passing(*state, "has .instance and .id > 1"), 2);
    assert_int_equal(count_passing(*state, "has .instance and .id <= 1.5"), 1);
    assert_int_equal(count_passing(*state, "has .instance and .id != 2"), 2);
    assert_int_equal(count_passing(*state, ".instance.isDestroyed == true"), 3);
    assert_int_equal(count_passing(*state, ".alive == 1 or .alive == null or .alive == false"), 0);
    assert_int_equal(count_passing(*state, ".noSuchProperty != 1"), 0);
}

static void test_not_binds_before_and_before_or(void **state)
{
    assert_int_equal(count_passing(*state, "is OrderList or is OrderRow and not leaked"), 1);
    assert_int_equal(count_passing(*state, "(is OrderList or is OrderRow) and leaked"), 13);
    assert_int_equal(count_passing(*state, "not not is OrderList"), 1);
    assert_int_equal(count_passing(*state, "reachable or not reachable"),
                     ((const State *)*state)->heap->count);
}

static void test_sizes_paths_and_shares(void **state)
{
    const State *demo = *state;
    assert_int_equal(count_passing(demo, "leaked and native >= 12M"), 4);
    assert_int_equal(count_passing(demo, "leaked and through(is OrderList)"), 12);
    assert_int_equal(
        count_passing(demo, "is SearchBar and leaked and root == \"global handle\" and distance == 3"), 2);
    assert_int_equal(count_passing(demo, "kind == Component"), demo->findings->member_count);
    auto_pages Bitset *list = state_select(demo, "is OrderList", NULL, &(Task){0}, NULL);
    g_autoptr(GString) filter = g_string_new("leaked and dominated-by(@");
    heap_append_id(demo->heap, (Object)bitset_next(list, 0, demo->heap->count), filter);
    assert_int_equal(count_passing(demo, g_string_append_c(filter, ')')->str), 13);
}

static void assert_mistake(const State *state, const char *filter, size_t column, const char *words)
{
    g_autoptr(GError) error = NULL;
    assert_null(state_select(state, filter, NULL, &(Task){0}, &error));
    if (error_column(error) != column || !strstr(error->message, words))
        fail_msg("%s: column %zu: %s", filter, error_column(error), error->message);
}

static void test_a_mistake_has_its_column_and_the_nearest_word(void **state)
{
    assert_mistake(*state, "Card and retianed > 1M", 10, "did you mean 'retained'");
    assert_mistake(*state, "购物 adn leaked", 4, "did you mean 'and'");
    assert_mistake(*state, ".alive == ture", 11, "did you mean 'true'");
    assert_mistake(*state, "isDeleting_ == true", 1, ".isDeleting_");
    assert_mistake(*state, "retained > lots", 12, "a number");
    assert_mistake(*state, "(leaked", 8, "')'");
    assert_mistake(*state, "leaked and", 11, "expected a test");
    assert_mistake(*state, "/a(/", 4, "bad pattern");
    assert_mistake(*state, "/购物(/", 5, "bad pattern");
    assert_mistake(*state, "/购\\/物\\/)\\//", 8, "bad pattern");
    assert_mistake(*state, "/a\xf0/", 3, "bad pattern");
    assert_mistake(*state, "class == \"open", 10, "never closed");
    assert_mistake(*state, "dominated-by(@4)", 1, "no object");
    g_autofree char *deep = g_strnfill(100000, '(');
    assert_mistake(*state, deep, 101, "limit");
}

static void test_what_the_dump_lacks_is_an_error_not_an_empty_list(void **state)
{
    g_autoptr(State) trimmed = open_demo((RawheapStyle){.version_2 = true});
    assert_mistake(trimmed, "is ViewPU and .isDeleting_ == true", 15, "no property names");
    assert_mistake(*state, "text ~ secret", 1, "contents of strings");
    assert_mistake(*state, "new", 1, "earlier dump");
    assert_mistake(*state, "@unlisted-service", 1, "no such test");
}

static void test_a_rule_cannot_depend_on_the_leaks(void **state)
{
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(rule_new("Kind", "is Page and not through(Card)", &error));
    assert_int_equal(error_column(error), 17);
}

static void test_a_pattern_that_takes_too_much_work_is_an_error(void **state)
{
    (void)state;
    g_autoptr(Pattern) pattern = pattern_new("^(a|aa)+$", true, NULL);
    g_autofree char *text = g_strnfill(80, 'a');
    text[79] = 'b';
    assert_false(pattern_matches(pattern, text));
    assert_false(pattern_check(pattern, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_match_by_part_by_pattern_and_whole),
        cmocka_unit_test(test_is_takes_whole_names_and_subclasses),
        cmocka_unit_test(test_properties_compare_by_their_kind),
        cmocka_unit_test(test_not_binds_before_and_before_or),
        cmocka_unit_test(test_sizes_paths_and_shares),
        cmocka_unit_test(test_a_mistake_has_its_column_and_the_nearest_word),
        cmocka_unit_test(test_what_the_dump_lacks_is_an_error_not_an_empty_list),
        cmocka_unit_test(test_a_rule_cannot_depend_on_the_leaks),
        cmocka_unit_test(test_a_pattern_that_takes_too_much_work_is_an_error),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
