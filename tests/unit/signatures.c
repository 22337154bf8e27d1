/* One bug has one signature however the heap is laid out, and two bugs have two. */
#include "analysis/fix.h"
#include "support/states.h"
#include "support/support.h"

#include <unistd.h>

typedef struct {
    Js *js;
    ArkUi ui;
    JsFile file;
    JsClass page;
} App;

static App app_new(unsigned line)
{
    App app = {.js = js_new()};
    app.ui = arkui_new(app.js);
    app.file = js_module(app.js, "pages/Main", 1);
    app.page = arkui_struct(&app.ui, app.file, "Page", line);
    return app;
}

static Word leak(App *app)
{
    return arkui_component(&app->ui, &app->page, JS_UNDEFINED, true, NO_PROPERTIES);
}

static void export_store(App *app, const Property *statics, size_t count)
{
    JsClass store = js_class(app->js, app->file, "Store", 1, NULL, statics, count);
    js_exports(app->js, app->file, PROPERTIES({"Store", store.constructor}));
}

static State *finish(App *app)
{
    State *state = state_of_js(app->js);
    js_free(app->js);
    return state;
}

/* Of the one chain that there must be. */
static char *only_signature(App *app)
{
    g_autoptr(State) state = finish(app);
    assert_int_equal(state->findings->chain_count, 1);
    return g_strdup(findings_text(state->findings, state->findings->chains[0].signature));
}

static char *signature_of_list(unsigned links, unsigned line)
{
    App app = app_new(line);
    JsClass node = js_class(app.js, app.file, "Node", line, NULL, NO_PROPERTIES);
    Word head = JS_UNDEFINED;
    for (unsigned i = 0; i < links; i++)
        head = js_object(app.js, &node, PROPERTIES({"next", head}, {"item", leak(&app)}));
    export_store(&app, PROPERTIES({"head", head}));
    return only_signature(&app);
}

static void test_lines_and_the_length_of_a_list_change_nothing(void **state)
{
    (void)state;
    g_autofree char *one = signature_of_list(1, 10), *many = signature_of_list(500, 77);
    assert_string_equal(one, many);
    assert_non_null(strstr(one, "Node.item"));
}

static char *signature_of_tie(bool reversed)
{
    App app = app_new(1);
    Word page = leak(&app), first = js_array(app.js, WORDS(page)), second = js_array(app.js, WORDS(page));
    export_store(&app,
                 PROPERTIES({reversed ? "zebra" : "apple", first}, {reversed ? "apple" : "zebra", second}));
    return only_signature(&app);
}

static void test_ties_break_by_names_not_by_the_order_of_the_file(void **state)
{
    (void)state;
    g_autofree char *forward = signature_of_tie(false), *backward = signature_of_tie(true);
    assert_string_equal(forward, backward);
    assert_non_null(strstr(forward, "Store.apple"));
}

static void test_two_fields_are_two_bugs_but_numbered_fields_are_one(void **state)
{
    (void)state;
    App app = app_new(1);
    export_store(&app, PROPERTIES({"slot1", leak(&app)}, {"slot22", leak(&app)}, {"current", leak(&app)}));
    g_autoptr(State) found = finish(&app);
    assert_int_equal(found->findings->chain_count, 2);
    assert_int_equal(found->findings->chains[0].count, 2);
}

static void test_a_stack_frame_is_the_last_resort(void **state)
{
    (void)state;
    App app = app_new(1);
    Word page = leak(&app);
    rawheap_root(app.js->writer, page, IN_FRAME);
    export_store(&app, PROPERTIES({"pages", js_array(app.js, WORDS(page))}));
    g_autofree char *signature = only_signature(&app);
    assert_non_null(strstr(signature, "Store.pages"));
}

static void test_a_weak_map_value_leaks_only_while_its_key_lives(void **state)
{
    (void)state;
    App app = app_new(1);
    Word kept = js_object(app.js, NULL, NO_PROPERTIES), lost = js_object(app.js, NULL, NO_PROPERTIES);
    export_store(&app, PROPERTIES({"key", kept},
                                  {"table", js_weak_map(app.js, WORDS(kept, leak(&app), lost, leak(&app)))}));
    g_autoptr(State) found = finish(&app);
    assert_int_equal(count_passing(found, "is Page"), 2);
    assert_int_equal(count_passing(found, "leaked and through(is WeakMap)"), 1);
    assert_int_equal(count_passing(found, "leaked"), 1);
}

static void test_fix_takes_entries_out_of_a_list_that_also_holds_the_living(void **state)
{
    (void)state;
    App app = app_new(1);
    Word alive = arkui_component(&app.ui, &app.page, JS_UNDEFINED, false, NO_PROPERTIES);
    export_store(&app, PROPERTIES({"pages", js_array(app.js, WORDS(leak(&app), alive, leak(&app)))}));
    g_autoptr(State) found = finish(&app);
    g_autoptr(Fix) fix = fix_find(found->findings, &found->names, found->paths->leaked, &(Task){0}, NULL);
    assert_int_equal(fix->cuts->len, 1);
    assert_int_equal(((const Cut *)fix->cuts->pdata[0])->count, 2);
    assert_int_equal(fix->stuck, 0);
}

static size_t count_listed_through_a_pipe(const char *dump, const char *list)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], list, strlen(list)), strlen(list));
    close(ends[1]);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[0]);
    g_autoptr(State) found = state_of_file(dump, path);
    close(ends[0]);
    return found->findings->member_count;
}

static void test_a_piped_leak_list_never_gets_the_findings_of_another(void **state)
{
    (void)state;
    App app = app_new(1);
    for (int i = 0; i < 2; i++)
        arkui_mounted(&app.ui, &app.page, JS_UNDEFINED, NO_PROPERTIES);
    const char *dump = scratch_path("piped.rawheap");
    assert_true(rawheap_save(app.js->writer, (RawheapStyle){0}, dump, NULL));
    js_free(app.js);
    assert_int_equal(count_listed_through_a_pipe(dump, "[{\"hash\":1,\"name\":\"Page\"}]"), 1);
    assert_int_equal(
        count_listed_through_a_pipe(dump, "[{\"hash\":1,\"name\":\"Page\"},{\"hash\":2,\"name\":\"Page\"}]"),
        2);
}

/* Whether or not a field's value tells which reference it is. */
static void test_a_cut_of_a_whole_class_is_those_of_its_objects(void **state)
{
    (void)state;
    App app = app_new(10);
    JsClass pair = js_class(app.js, app.file, "Pair", 1, NULL, NO_PROPERTIES);
    Word one = leak(&app), other = leak(&app);
    Word pairs[] = {js_object(app.js, &pair, PROPERTIES({"left", one}, {"right", other})),
                    js_object(app.js, &pair, PROPERTIES({"left", one}, {"right", one})),
                    js_object(app.js, &pair, PROPERTIES({"left", JS_NULL}, {"right", other})),
                    js_object(app.js, &pair, PROPERTIES({"right", one}, {"left", other}))};
    export_store(&app, PROPERTIES({"pairs", js_array(app.js, pairs, G_N_ELEMENTS(pairs))}));
    g_autoptr(State) found = finish(&app);
    auto_pages Bitset *holders = state_select(found, "is Pair", NULL, &(Task){0}, NULL);
    g_autoptr(GArray) refs = g_array_new(false, false, sizeof(RefId));
    BITSET_FOREACH(holder, holders, found->heap->count) {
        g_autoptr(Cut) single = cut_new(found->graph, &found->names, &(Selector){holder, false, "left"});
        if (single)
            g_array_append_vals(refs, single->refs->data, single->refs->len);
    }
    assert_int_equal(refs->len, 3);
    BITSET_FOREACH(holder, holders, found->heap->count) {
        g_autoptr(Cut) whole = cut_new(found->graph, &found->names, &(Selector){holder, true, "left"});
        assert_int_equal(whole->refs->len, refs->len);
        assert_memory_equal(whole->refs->data, refs->data, refs->len * sizeof(RefId));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines_and_the_length_of_a_list_change_nothing),
        cmocka_unit_test(test_ties_break_by_names_not_by_the_order_of_the_file),
        cmocka_unit_test(test_two_fields_are_two_bugs_but_numbered_fields_are_one),
        cmocka_unit_test(test_a_stack_frame_is_the_last_resort),
        cmocka_unit_test(test_a_weak_map_value_leaks_only_while_its_key_lives),
        cmocka_unit_test(test_fix_takes_entries_out_of_a_list_that_also_holds_the_living),
        cmocka_unit_test(test_a_cut_of_a_whole_class_is_those_of_its_objects),
        cmocka_unit_test(test_a_piped_leak_list_never_gets_the_findings_of_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
