#include "base/text.h"
#include "base/markup.h"
#include "base/sort.h"
#include "support/support.h"

static void assert_made_safe(const char *text, bool ascii, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    text_append_safe(out, text, ascii);
    assert_string_equal(out->str, expected);
}

static void test_nothing_that_a_terminal_obeys_gets_through(void **state)
{
    (void)state;
    assert_made_safe("a\033[2J\a\r\n\177", false, "a\\x1b[2J\\x07\\x0d\\n\\x7f");
    assert_made_safe("\xc2\x9b"
                     "31m",
                     false, "\\u009b31m");
    assert_made_safe("\xe2\x80\xae"
                     "fed"
                     "\xe2\x80\xac",
                     false, "\\u202efed\\u202c");
    assert_made_safe("\xff\xed\xa0\x80\xe6", false, "\\xff\\xed\\xa0\\x80\\xe6");
    assert_made_safe("泄漏 😀", false, "泄漏 😀");
}

static void test_ascii_has_stand_ins_for_our_glyphs_and_escapes_the_rest(void **state)
{
    (void)state;
    assert_made_safe("▸ a › 泄 😀", true, "+ a > \\u6cc4 \\U0001f600");
}

static void test_width_counts_cells_and_fitting_splits_no_character(void **state)
{
    (void)state;
    assert_int_equal(text_width("a泄😀e\xcc\x81"), 6);
    assert_int_equal(text_fit("a泄b", 2), 1);
    assert_int_equal(text_fit("e\xcc\x81x", 1), 3);
    g_autoptr(GPtrArray) lines = text_wrap("one two 泄漏泄漏泄", 7);
    assert_int_equal(lines->len, 3);
    assert_string_equal(lines->pdata[0], "one two");
    assert_string_equal(lines->pdata[1], "泄漏泄");
}

static void test_figures(void **state)
{
    (void)state;
    assert_string_equal(figure_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(figure_size(999).text, "999 B");
    assert_string_equal(figure_size(1000).text, "1.0 KiB");
    assert_string_equal(figure_size(603072).text, "589 KiB");
    assert_string_equal(figure_size(96 << 20).text, "96.0 MiB");
    double bytes;
    assert_string_equal(text_parse_size("1.5M)", &bytes), ")");
    assert_true(bytes == 1572864);
    assert_null(text_parse_size("M", &bytes));
}

static void assert_escaped(void (*escape)(GString *, const char *), const char *text, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    escape(out, text);
    assert_string_equal(out->str, expected);
}

static void test_markup_stays_text(void **state)
{
    (void)state;
    assert_escaped(markup_append_csv, " =SUM(A1),\"x\"", "\"' =SUM(A1),\"\"x\"\"\"");
    assert_escaped(markup_append_markdown, "<b>[a](http://x)|", "&lt;b&gt;\\[a\\](http\\://x)\\|");
    assert_escaped(markup_append_html, "</td>\"&", "&lt;/td&gt;&quot;&amp;");
    g_autoptr(GString) out = g_string_new(NULL);
    markup_append_fenced(out, "text", "````\n");
    assert_string_equal(out->str, "`````text\n````\n`````\n");
}

static void test_sorting_is_stable_at_any_size(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t count = 0; count < 100000; count = count * 7 + 1) {
        g_autofree Keyed *items = g_new(Keyed, count + 1);
        for (uint32_t i = 0; i < count; i++)
            items[i] =
                (Keyed){(uint64_t)g_rand_int_range(random, 0, 300) << g_rand_int_range(random, 0, 56), i};
        sort_keyed(items, count);
        for (uint32_t i = 1; i < count; i++)
            assert_true(items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].item < items[i].item));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_that_a_terminal_obeys_gets_through),
        cmocka_unit_test(test_ascii_has_stand_ins_for_our_glyphs_and_escapes_the_rest),
        cmocka_unit_test(test_width_counts_cells_and_fitting_splits_no_character),
        cmocka_unit_test(test_figures),
        cmocka_unit_test(test_markup_stays_text),
        cmocka_unit_test(test_sorting_is_stable_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
