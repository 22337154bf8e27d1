#include "symbols/symbols.h"

#include "support/support.h"
#include "symbols/source.h"

#include <unistd.h>

#define BOM "\xef\xbb\xbf"
#define PAGE "entry|entry|1.0.0|src/a.ts"
#define MAP_OF(key, source, mappings, more) \
    "'" key "':{'sources':['" source "'],'mappings':'" mappings "'" more "}"
/* Lines 1 to 4 lead to 1, nothing, 5 and 8. */
#define PAGE_MAP \
    MAP_OF(PAGE, "entry/src/Page.ets", "AAAA;;IAIE,EACA;IAEA", ",'entry-package-info':'entry|1.0.0'")
#define OTHER_PAGE_MAP MAP_OF(PAGE, "entry/src/Page.ets", "AACA", "")

/* JSON is written here with single quotes. */
static const char *file_with(const char *name, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"'),
                    *folder = g_path_get_dirname(scratch_path(name));
    g_mkdir_with_parents(folder, 0700);
    return scratch_file(name, json, strlen(json));
}

static Symbols *add(Symbols *old, SymbolsKind kind, const char *path)
{
    g_autoptr(GError) error = NULL;
    Symbols *symbols = symbols_add(old, kind, path, &(Task){0}, &error);
    assert_string_equal(error ? error->message : "", "");
    return symbols;
}

/* Adds a map with these members, saved as on Windows. */
static Symbols *with_files(Symbols *old, const char *first, const char *second)
{
    g_autofree char *text =
        g_strdup_printf(BOM "{\r\n%s%s%s}\r\n", first, second ? ",\r\n" : "", second ? second : "");
    return add(old, SYMBOLS_SOURCE_MAP, file_with("map", text));
}

static Symbols *with_names(Symbols *old, const char *text)
{
    return add(old, SYMBOLS_NAME_CACHE, file_with("names", text));
}

/* `expected` is `NAME FILE:LINE`, with a `?` in front if no map knows the place. */
static void assert_resolves(const Symbols *symbols, const char *unit, Symbol symbol, const char *expected)
{
    bool mapped;
    symbols_resolve_all(symbols, &unit, &symbol, &mapped, 1);
    g_autofree char *found =
        g_strdup_printf("%s%s %s:%u", mapped ? "" : "?", symbol.name, symbol.file, symbol.line);
    assert_string_equal(found, expected);
}

static Symbol at(const char *name, uint32_t line)
{
    return (Symbol){name, "a.ts", line};
}

static void assert_not_added(SymbolsKind kind, const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(symbols_add(NULL, kind, path, &(Task){0}, &error));
    assert_true(g_str_has_prefix(error->message, path));
    assert_string_equal(strstr(error->message, cause) ? cause : error->message, cause);
}

static void line_takes_its_first_segment_or_an_earlier_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols = with_files(NULL, PAGE_MAP, NULL);
    assert_resolves(symbols, PAGE, at("f", 1), "f entry/src/Page.ets:1");
    assert_resolves(symbols, PAGE, at("f", 2), "f entry/src/Page.ets:1");
    assert_resolves(symbols, PAGE, at("f", 3), "f entry/src/Page.ets:5");
    assert_resolves(symbols, PAGE, at("f", 4), "f entry/src/Page.ets:8");
    assert_resolves(symbols, PAGE, at("f", 12), "f entry/src/Page.ets:8");
    assert_resolves(symbols, PAGE, at("f", 0), "f entry/src/Page.ets:0");
    assert_resolves(NULL, PAGE, at("f", 3), "?f a.ts:3");
}

static void segments_may_be_short_long_or_negative(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols = with_files(NULL, MAP_OF("a.ts", "x','y", ";C,CA+BAA;AC\\u0044A", ""),
                                            MAP_OF("damaged.ts", "c", "AA!A", ""));
    assert_resolves(symbols, "a.ts", at("f", 1), "f x:0");
    assert_resolves(symbols, "a.ts", at("f", 2), "f x:32");
    assert_resolves(symbols, "a.ts", at("f", 3), "f y:31");
    assert_resolves(symbols, "damaged.ts", at("f", 1), "?f a.ts:1");
}

static void javascript_keeps_its_lines(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols = with_files(NULL, MAP_OF("b.js", "lib/b.js", "AAEA", ""), NULL);
    assert_resolves(symbols, "b.js", at("f", 90), "f lib/b.js:90");
}

static void every_spelling_finds_the_file(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols =
        with_files(NULL, PAGE_MAP, MAP_OF("lib/build/esmodule/release/lib/b.ts", "lib\\\\B.ets", "AACA", ""));
    assert_resolves(symbols, "entry|entry|1.0.0|src/a", at("f", 3), "f entry/src/Page.ets:5");
    assert_resolves(symbols, "entry/src/a", at("f", 3), "f entry/src/Page.ets:5");
    assert_resolves(symbols, "lib/b.ts", at("f", 1), "f lib/B.ets:2");
    assert_resolves(symbols, NULL, (Symbol){"a", "entry/src/a"}, "Page entry/src/Page.ets:0");
}

static void modules_keep_their_own_copies_of_a_package(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols = with_files(NULL, MAP_OF("one|@o/kit|2.0|w.ts", "w.ets", "AAAA", ""),
                                            MAP_OF("two|@o/kit|2.0|w.ts", "w.ets", "AACA", ""));
    assert_resolves(symbols, "one|@o/kit|2.0|w.ts", at("f", 1), "f w.ets:1");
    assert_resolves(symbols, "two|@o/kit|2.0|w.ts", at("f", 1), "f w.ets:2");
    assert_resolves(symbols, "three|@o/kit|2.0|w.ts", at("f", 1), "?f a.ts:1");
    assert_resolves(symbols, "@o/kit|@o/kit|2.0|w.ts", at("f", 1), "?f a.ts:1");
}

static void published_package_takes_a_second_pass(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) app = with_files(
        NULL, MAP_OF("entry|kit|2.0|w.ts", "oh_modules/kit/w.ts", "AACA", ",'package-info':'kit|2.0'"), NULL);
    g_autoptr(Symbols) both = with_files(
        app, MAP_OF("kit|kit|2.0|w.ts", "kit/Widget.ets", "AAAA;AAIA", ",'entry-package-info':'kit|2.0'"),
        NULL);
    assert_resolves(app, "entry|kit|2.0|w.ts", at("f", 1), "f oh_modules/kit/w.ts:2");
    assert_resolves(both, "entry|kit|2.0|w.ts", at("f", 1), "f kit/Widget.ets:5");
}

static void map_of_another_build_resolves_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols = with_files(NULL, PAGE_MAP, NULL);
    assert_resolves(symbols, "entry|entry|1.0.1|src/a.ts", at("f", 3), "?f a.ts:3");
    Symbol all[] = {at("f", 3), at("g", 40)};
    bool mapped[2];
    symbols_resolve_all(symbols, (const char *[]){PAGE, PAGE}, all, mapped, 2);
    assert_true(!mapped[0] && !mapped[1] && all[0].line == 3 && all[1].line == 40);
    symbols_resolve_all(symbols, (const char *[]){PAGE}, all, mapped, 1);
    assert_true(mapped[0] && all[0].line == 5);
}

static void later_map_corrects_an_earlier_one(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) wrong = with_files(NULL, OTHER_PAGE_MAP, NULL),
                       right = with_files(wrong, PAGE_MAP, NULL);
    assert_resolves(wrong, PAGE, at("f", 1), "f entry/src/Page.ets:2");
    assert_resolves(right, PAGE, at("f", 1), "f entry/src/Page.ets:1");
}

#define NAMES(module)                                                                \
    "{'entry/src/Page.ets':{'obfName':'entry/src/a.ts',"                             \
    "'IdentifierCache':{'#Page':'c','#Page#local':'c','#Page#build#inner:5:5':'m'}," \
    "'MemberMethodCache':{'open:1:1':'m','build:4:8':'m'}},"                         \
    "'PropertyCache':{'title':'t','Shared':'s'},'entryPackageInfo':'" module "'}"

static void name_is_that_of_the_range_around_the_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) mapped = with_files(NULL, PAGE_MAP, NULL),
                       symbols = with_names(mapped, NAMES("entry|1.0.0"));
    assert_resolves(symbols, PAGE, at("m", 1), "open entry/src/Page.ets:1");
    assert_resolves(symbols, PAGE, at("m", 3), "inner entry/src/Page.ets:5");
    assert_resolves(symbols, PAGE, at("m", 4), "build entry/src/Page.ets:8");
    assert_resolves(symbols, PAGE, at("c", 3), "Page entry/src/Page.ets:5");
    assert_resolves(symbols, PAGE, at("s", 3), "Shared entry/src/Page.ets:5");
    assert_resolves(symbols, NULL, at("s", 3), "?s a.ts:3");
    g_autoptr(Symbols) foreign = with_names(mapped, NAMES("entry|2.0.0"));
    assert_resolves(foreign, PAGE, at("c", 3), "c entry/src/Page.ets:5");
}

static void without_a_map_only_sure_names_change(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) symbols = with_names(NULL, NAMES("entry|1.0.0"));
    assert_resolves(symbols, PAGE, at("c", 3), "?Page a.ts:3");
    assert_resolves(symbols, PAGE, at("m", 1), "?m a.ts:1");
    assert_resolves(symbols, "", (Symbol){"a", "entry/src/a"}, "?Page entry/src/Page.ets:0");
}

static void properties_change_unless_modules_disagree(G_GNUC_UNUSED void **state)
{
    g_autoptr(Symbols) one = with_names(NULL, NAMES("entry|1.0.0"));
    g_autoptr(Symbols) two =
        with_names(one, "{'PropertyCache':{'total':'t'},'entryPackageInfo':'lib|1.0.0'}");
    assert_string_equal(symbols_property(one, "t"), "title");
    assert_string_equal(symbols_obfuscated_property(one, "title"), "t");
    assert_string_equal(symbols_property(one, "other"), "other");
    assert_string_equal(symbols_property(two, "t"), "t");
    assert_string_equal(symbols_property(two, "s"), "Shared");
    g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
    symbols_append_key(one, first);
    symbols_append_key(two, second);
    assert_string_not_equal(first->str, second->str);
}

static void build_folder_must_hold_one_build(G_GNUC_UNUSED void **state)
{
    file_with("app/release/sourceMaps.map", "{" PAGE_MAP "}");
    file_with("app/outputs/sourceMaps.map", "{ " PAGE_MAP " }");
    assert_not_added(SYMBOLS_NAME_CACHE, scratch_path("app"), "holds no nameCache.json");
    file_with("app/release/obfuscation/nameCache.json", NAMES("entry|1.0.0"));
    g_autoptr(Symbols) mapped = add(NULL, SYMBOLS_SOURCE_MAP, scratch_path("app"));
    g_autoptr(Symbols) symbols = add(mapped, SYMBOLS_NAME_CACHE, scratch_path("app"));
    assert_resolves(symbols, PAGE, at("c", 3), "Page entry/src/Page.ets:5");
    file_with("app/debug/sourceMaps.map", "{" OTHER_PAGE_MAP "}");
    assert_not_added(SYMBOLS_SOURCE_MAP, scratch_path("app"), "of another build than");
}

static void wrong_files_are_refused(G_GNUC_UNUSED void **state)
{
    assert_not_added(SYMBOLS_SOURCE_MAP, scratch_path("missing"), "No such file");
    assert_not_added(SYMBOLS_SOURCE_MAP, file_with("bad", NAMES("a|1")), "is not a sourceMaps.map");
    assert_not_added(SYMBOLS_NAME_CACHE, file_with("bad", "{" PAGE_MAP "}"), "is not a nameCache.json");
    assert_not_added(SYMBOLS_SOURCE_MAP, file_with("bad", "{'version':3,'mappings':'AAAA'}"), "single file");
    assert_not_added(SYMBOLS_SOURCE_MAP, file_with("bad", "[]"), "not a JSON object");
    static const char whole[] = "{" PAGE_MAP "}";
    for (size_t length = 1; length < strlen(whole); length++) {
        g_autofree char *start = g_strndup(whole, length);
        assert_not_added(SYMBOLS_SOURCE_MAP, file_with("bad", start), "cut short");
    }
}

static void sources_lie_beneath_the_root(G_GNUC_UNUSED void **state)
{
    const char *root = scratch_path("root"), *outside = file_with("root-next/outside", "x");
    file_with("root/src/a.ets", BOM "one\r\n\ntwo\rthree\n");
    assert_int_equal(symlink(outside, scratch_path("root/link")), 0);
    const char *refused[] = {"../root-next/outside", outside, "link", "src", "missing", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_null(source_locate(root, refused[i], NULL));
    g_autofree char *path = source_locate(root, "src\\a.ets", NULL);
    g_auto(GStrv) lines = source_lines(path, NULL);
    g_autofree char *text = g_strjoinv("|", lines);
    assert_string_equal(text, "one||two|three");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_takes_its_first_segment_or_an_earlier_line),
        cmocka_unit_test(segments_may_be_short_long_or_negative),
        cmocka_unit_test(javascript_keeps_its_lines),
        cmocka_unit_test(every_spelling_finds_the_file),
        cmocka_unit_test(modules_keep_their_own_copies_of_a_package),
        cmocka_unit_test(published_package_takes_a_second_pass),
        cmocka_unit_test(map_of_another_build_resolves_nothing),
        cmocka_unit_test(later_map_corrects_an_earlier_one),
        cmocka_unit_test(name_is_that_of_the_range_around_the_line),
        cmocka_unit_test(without_a_map_only_sure_names_change),
        cmocka_unit_test(properties_change_unless_modules_disagree),
        cmocka_unit_test(build_folder_must_hold_one_build),
        cmocka_unit_test(wrong_files_are_refused),
        cmocka_unit_test(sources_lie_beneath_the_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
