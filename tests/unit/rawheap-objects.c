/* The rawheap reader on small heaps written here. */
#include "support/rawheap_checks.h"
#include "support/rawheap_scenes.h"
#include "support/spelling.h"

typedef struct {
    Js *js;
    JsFile file;
    JsClass page;
    Dump *dump;
    const Heap *heap;
} Fixture;

static int set_up(void **state)
{
    Fixture *f = *state = g_new0(Fixture, 1);
    f->js = js_new();
    f->file = js_module(f->js, "pages/Index", 1);
    f->page = js_class(f->js, f->file, "Page", 7, NULL, NO_PROPERTIES);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *f = *state;
    js_free(f->js);
    g_clear_pointer(&f->dump, dump_unref);
    g_free(f);
    return 0;
}

static const RawheapStyle V1 = {0}, V2 = {.version_2 = true};

static void read_back(Fixture *f, RawheapStyle style)
{
    static unsigned files;
    g_autofree char *name = g_strdup_printf("%u.rawheap", files++);
    assert_true(rawheap_save(f->js->writer, style, scratch_path(name), NULL));
    g_clear_pointer(&f->dump, dump_unref);
    f->dump = open_dump(scratch_path(name));
    f->heap = f->dump->heap;
    exercise_reader(f->heap);
}

static Object at(Fixture *f, Word word)
{
    return object_with_id(f->heap, rawheap_id(f->js->writer, word));
}

static Word page(Fixture *f)
{
    return js_object(f->js, &f->page, NO_PROPERTIES);
}

static Word rooted(Fixture *f, Word object)
{
    rawheap_root(f->js->writer, object, IN_GLOBAL_HANDLE);
    return object;
}

#define assert_shown(word, text) assert_string_equal(show_value(f->heap, value_object(at(f, word))), text)
#define assert_fields(word, text) assert_string_equal(show_fields(f->heap, at(f, word)), text)
#define assert_hop(owner, target, text) \
    assert_string_equal(show_hop(f->heap, at(f, owner), at(f, target)), text)
#define assert_property(word, name, text) \
    assert_string_equal(show_value(f->heap, heap_property(f->heap, at(f, word), name)), text)

static void properties_read_alike_wherever_they_lie(void **state)
{
    Fixture *f = *state;
    Word first = page(f), last = page(f);
    const Property properties[] = {{"first", first}, {"n", js_integer(-5)}, {"x", js_double(2.5)},
                                   {"yes", JS_TRUE}, {"gone", JS_HOLE},     {"none", JS_NULL},
                                   {"last", last}};
    Word objects[3] = {js_object(f->js, &f->page, properties, G_N_ELEMENTS(properties))};
    objects[1] = js_dictionary_object(f->js, &f->page, properties, G_N_ELEMENTS(properties));
    f->js->most_inline = 2;
    objects[2] = js_object(f->js, &f->page, properties, G_N_ELEMENTS(properties));
    read_back(f, V1);
    assert_true(heap_has(f->heap, HAS_FIELD_NAMES | HAS_VALUES) && heap_knows_field(f->heap, "yes"));
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++) {
        assert_fields(objects[i],
                      ".first = Page, .n = -5, .x = 2.5, .yes = true, .none = null, .last = Page");
        assert_hop(objects[i], first, ".first");
        assert_hop(objects[i], last, ".last");
        assert_property(objects[i], "yes", "true");
        assert_property(objects[i], "gone", "absent");
        assert_property(objects[i], "other", "absent");
    }
    read_back(f, V2);
    assert_false(heap_has(f->heap, HAS_FIELD_NAMES) || heap_has(f->heap, HAS_VALUES));
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i += 2) {
        assert_fields(objects[i], ".[0] = Page, .[6] = Page");
        assert_hop(objects[i], last, ".[6]");
    }
}

static void raw_numbers_are_no_references(void **state)
{
    Fixture *f = *state;
    Word decoy = page(f), held = page(f), bits = js_double(0.25) - js_double(0);
    Word object = js_object(f->js, NULL,
                            PROPERTIES({"tiny", decoy, JS_RAW_DOUBLE}, {"seven", 7, JS_RAW_INTEGER},
                                       {"quarter", bits, JS_RAW_DOUBLE}, {"held", held}));
    read_back(f, V1);
    assert_hop(object, decoy, "not held");
    assert_hop(object, held, ".held");
    assert_property(object, "seven", "7");
    assert_property(object, "quarter", "0.25");
}

static void two_strings_may_spell_one_key(void **state)
{
    Fixture *f = *state;
    Word one = js_object(f->js, NULL, PROPERTIES({"flag", JS_TRUE}));
    g_hash_table_remove(f->js->keys, "flag");
    Word other = js_object(f->js, &f->page, PROPERTIES({"flag", JS_TRUE}));
    read_back(f, V1);
    Value values[2];
    f->heap->reader->read_property(f->heap, "flag", (Object[]){at(f, one), at(f, other)}, 2, values);
    assert_string_equal(show_value(f->heap, values[0]), "true");
    assert_string_equal(show_value(f->heap, values[1]), "true");
}

static void classes_are_told_apart(void **state)
{
    Fixture *f = *state;
    Js *js = f->js;
    JsClass detail = js_class(js, f->file, "Detail", 30, &f->page, NO_PROPERTIES),
            array = js_builtin(js, "Array");
    JsClass namesake = js_class(js, js_module(js, "view/Other", 0), "Page", 7, NULL, NO_PROPERTIES);
    JsClass list = js_class(js, f->file, "List", 40, &array, NO_PROPERTIES);
    JsClass wrapper =
        js_class(js, js_framework(js, "stateMgmt.js"), "observedClass", 3, &detail, NO_PROPERTIES);
    Word instance = js_object(js, &detail, NO_PROPERTIES), observed = js_object(js, &wrapper, NO_PROPERTIES);
    Word one = page(f), other = js_object(js, &namesake, NO_PROPERTIES);
    Word items = js_array_of(js, &list, &one, 1), literal = js_object(js, NULL, NO_PROPERTIES);
    for (int version_2 = 0; version_2 < 2; version_2++) {
        read_back(f, version_2 ? V2 : V1);
        assert_shown(instance, "Detail");
        assert_shown(observed, "Detail");
        assert_shown(detail.constructor, "class Detail");
        assert_shown(detail.prototype, "prototype Detail");
        assert_shown(items, "List");
        assert_shown(f->file.module, "Index");
        assert_int_equal(heap_role(f->heap, at(f, items)), ROLE_ARRAY);
        assert_int_equal(heap_role(f->heap, at(f, literal)), ROLE_PLAIN);
        const Class *class = heap_class_of(f->heap, at(f, instance));
        assert_string_equal(heap_name(f->heap, class->file), "entry/src/main/ets/pages/Index.ts");
        assert_int_equal(class->line, 30);
        assert_int_equal(class->super, heap_class_id(f->heap, at(f, one)));
        assert_int_not_equal(class->super, heap_class_id(f->heap, at(f, other)));
    }
}

static void classes_without_debug_information_keep_their_names(void **state)
{
    Fixture *f = *state;
    JsClass view = js_class(f->js, js_framework(f->js, "stateMgmt.js"), "ViewPU", 0, NULL, NO_PROPERTIES);
    JsClass card = js_class(f->js, f->file, "Card", 0, &view, NO_PROPERTIES);
    Word instance = js_object(f->js, &card, NO_PROPERTIES);
    for (int version_2 = 0; version_2 < 2; version_2++) {
        read_back(f, version_2 ? V2 : V1);
        assert_shown(instance, "Card");
        const Class *class = heap_class_of(f->heap, at(f, instance));
        assert_int_equal(class->origin, ORIGIN_APP);
        assert_string_equal(heap_name(f->heap, heap_class(f->heap, class->super)->name), "ViewPU");
    }
}

static void native_functions_are_called_by_their_property(void **state)
{
    Fixture *f = *state;
    JsClass map = js_builtin(f->js, "Map"), loose = js_builtin(f->js, "Set");
    Word global = js_global(f->js, PROPERTIES({"Map", map.constructor}, {"answer", js_integer(42)}));
    read_back(f, V1);
    assert_shown(map.prototype, "prototype Map");
    assert_shown(loose.constructor, "native function");
    assert_fields(global, ".Map = class Map, .answer = 42");
    assert_hop(global, map.constructor, ".Map");
    assert_property(global, "answer", "42");
}

static void containers_show_their_contents(void **state)
{
    Fixture *f = *state;
    Js *js = f->js;
    Word a = page(f), b = page(f), key = js_key(js, "键");
    Word array = js_array(js, WORDS(js_integer(1), JS_HOLE, a));
    Word sparse = js_sparse_array(js, WORDS(js_double(3e9), b, js_integer(90000), a));
    Word map = js_map(js, WORDS(key, a, JS_HOLE, JS_HOLE, b, js_integer(2)));
    Word set = js_set_of(js, WORDS(js_integer(3), JS_HOLE, a));
    Word hash_map = js_hash_map(js, WORDS(js_integer(1), JS_TRUE, b, JS_NULL, key, a));
    read_back(f, V1);
    assert_fields(array, "[0] = 1, [1] = absent, [2] = Page");
    assert_fields(sparse, "[90000] = Page, [3000000000] = Page");
    assert_fields(map, "entry \"键\" = Page, entry Page = 2");
    assert_fields(set, "member = 3, member = Page");
    assert_fields(hash_map, "entry 1 = true, entry Page = null, entry \"键\" = Page");
    assert_hop(array, a, "[2]");
    assert_hop(sparse, b, "[3000000000]");
    assert_hop(map, a, "entry \"键\"");
    assert_hop(map, b, "member");
    assert_hop(set, a, "member");
    assert_hop(hash_map, a, "entry \"键\"");
    assert_property(array, "length", "3");
    assert_int_equal(heap_outline(f->heap, at(f, map)).length, 2);

    read_back(f, V2);
    assert_fields(array, "[2] = Page");
    assert_fields(map, "entry string = Page, entry Page = ?");
    assert_fields(set, "member = Page");
    assert_hop(array, a, "[2]");
    assert_hop(map, a, "entry string");
}

/* Long enough for bookmarks and for listings that are kept. */
static void long_containers_are_labelled_and_paged(void **state)
{
    enum { LENGTH = 3000 };
    Fixture *f = *state;
    Word items[LENGTH], pairs[2 * LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        bool gap = i % 3 == 0 || (i > 500 && i < 1400);
        pairs[2 * i] = gap ? JS_HOLE : js_integer((int64_t)i);
        pairs[2 * i + 1] = items[i] = gap ? JS_HOLE : page(f);
    }
    Word array = js_array(f->js, items, LENGTH), map = js_map(f->js, pairs, 2 * LENGTH);
    for (int version_2 = 0; version_2 < 2; version_2++) {
        read_back(f, version_2 ? V2 : V1);
        size_t present = 0;
        for (size_t i = 0; i < LENGTH; i++) {
            if (items[i] == JS_HOLE)
                continue;
            char expected[32];
            g_snprintf(expected, sizeof expected, "[%zu]", i);
            assert_hop(array, items[i], expected);
            Field field;
            heap_fields(f->heap, at(f, array), false, version_2 ? present : i, 1, &field);
            assert_int_equal(field.link.index, i);
            assert_int_equal(field.value.object, at(f, items[i]));
            heap_fields(f->heap, at(f, map), false, present++, 1, &field);
            assert_int_equal(field.value.object, at(f, items[i]));
        }
        assert_hop(map, items[LENGTH - 1], version_2 ? "entry ?" : "entry 2999");
    }
}

static void functions_lead_to_what_they_hold(void **state)
{
    Fixture *f = *state;
    Js *js = f->js;
    Word self = page(f), scope = js_scope(js, f->file.scope, WORDS(js_integer(1), self));
    Word closure = js_closure(js, js_code(js, f->file, "onTap", 12), scope);
    Word bound = js_bound(js, closure, self), promise = js_promise(js, closure), proxy = js_proxy(js, self);
    Word accessor = js_object(js, NULL, PROPERTIES({"size", js_accessor(js, closure)}));
    js_exports(js, f->file, PROPERTIES({"Page", f->page.constructor}, {"current", self}));
    for (int version_2 = 0; version_2 < 2; version_2++) {
        read_back(f, version_2 ? V2 : V1);
        assert_fields(closure, "scope = scope");
        assert_fields(bound, "bound function = onTap, bound this = Page, bound arguments = (slots)");
        assert_fields(promise, "reaction = onTap");
        assert_fields(proxy, "target = Page, internal Handler = Object");
        assert_hop(scope, self, "variable[1]");
        assert_hop(scope, f->file.scope, "scope");
        assert_hop(bound, self, "bound this");
        assert_hop(promise, closure, "reaction");
        assert_hop(accessor, closure, version_2 ? ".[0]" : ".size");
        assert_hop(f->file.module, self, version_2 ? "export [1]" : "export current");
        assert_int_equal(heap_outline(f->heap, at(f, proxy)).target, at(f, self));
        assert_int_equal(heap_outline(f->heap, at(f, bound)).target, at(f, closure));
    }
}

static void weak_holders_keep_nothing_alive(void **state)
{
    Fixture *f = *state;
    Word key = rooted(f, page(f)), value = page(f), dead_key = page(f), dead_value = page(f),
         orphan = page(f);
    Word map = rooted(f, js_weak_map(f->js, WORDS(key, value, dead_key, dead_value, JS_UNDEFINED, orphan)));
    Word ref = rooted(f, js_weak_ref(f->js, dead_key));
    read_back(f, V1);
    const Graph *graph = &f->dump->graph;
    assert_int_equal(graph_dominator(graph, at(f, value)), at(f, key));
    assert_false(graph_reachable(graph, at(f, dead_key)));
    assert_false(graph_reachable(graph, at(f, dead_value)));
    assert_false(graph_reachable(graph, at(f, orphan)));
    assert_hop(map, value, "entry Page");
    assert_fields(ref, "target = weak Page");

    read_back(f, V2);
    assert_int_equal(f->heap->facts.weak_references, 0);
    assert_true(graph_reachable(&f->dump->graph, at(f, dead_value)));
}

static void sizes_and_hashes(void **state)
{
    Fixture *f = *state;
    Word string = js_string(f->js, 1001), plain = page(f), wrapped = rooted(f, page(f));
    js_set_hash(f->js, plain, 77);
    js_set_hash(f->js, wrapped, 88);
    read_back(f, (RawheapStyle){.version_2 = true, .hashes_in_ids = true});
    assert_int_equal(f->heap->reader->hash(f->heap, at(f, plain)), 77);
    js_set_native(f->js, wrapped, 12345);
    for (int version_2 = 0; version_2 < 2; version_2++) {
        read_back(f, version_2 ? V2 : V1);
        assert_int_equal(heap_shallow(f->heap, at(f, string)), 1024);
        assert_int_equal(heap_outline(f->heap, at(f, string)).length, 1001);
        assert_int_equal(graph_retained_native(&f->dump->graph, at(f, wrapped)), 12345);
        assert_int_equal(f->heap->reader->hash(f->heap, at(f, plain)), version_2 ? 0 : 77);
        assert_int_equal(f->heap->reader->hash(f->heap, at(f, wrapped)), version_2 ? 0 : 88);
    }
}

static void roots_have_kinds(void **state)
{
    static const char *const kinds[] = {"local handle", "global handle", "VM", "stack frame", "unspecified"};
    Fixture *f = *state;
    Word roots[IN_NO_GROUP + 1];
    for (RootGroup group = 0; group <= IN_NO_GROUP; group++)
        rawheap_root(f->js->writer, roots[group] = page(f), group);
    Word weakly_held = page(f);
    rawheap_napi_ref(f->js->writer, 0x7f001230, roots[IN_GLOBAL_HANDLE]);
    rawheap_napi_ref(f->js->writer, 0x7f004560, weakly_held);
    for (int version_2 = 0; version_2 < 2; version_2++) {
        read_back(f, (RawheapStyle){.version_2 = version_2, .out_of_memory = true});
        for (RootGroup group = 0; group <= IN_NO_GROUP; group++) {
            RefId ref = heap_find_ref(f->heap, f->heap->count, at(f, roots[group]), 0);
            const Root *root = heap_root(f->heap, ref);
            assert_string_equal(heap_name(f->heap, root->kind), kinds[group]);
            assert_string_equal(heap_name(f->heap, root->detail),
                                group == IN_GLOBAL_HANDLE ? "napi_ref 0x7f001230" : "");
        }
        assert_false(graph_reachable(&f->dump->graph, at(f, weakly_held)));
        assert_string_equal(heap_name(f->heap, f->heap->facts.exhausted), "local heap, old space");
        assert_false(heap_has(f->heap, HAS_LASTING_IDS));
    }
}

static void half_of_a_hybrid_heap_says_so(void **state)
{
    Fixture *f = *state;
    read_back(f, V1);
    assert_false(notes_mention(f->heap, "hybrid"));
    js_builtin_object(f->js, "Object", "JS_XREF_OBJECT", WORDS(JS_UNDEFINED));
    read_back(f, V1);
    assert_true(notes_mention(f->heap, "hybrid"));
}

static void scenes_hold_the_leaks_that_they_promise(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *name;
        size_t components;
    } scenes[] = {{"demo", 22},        {"clean", 0},         {"hostile", 9},        {"app", 20},
                  {"many-leaks", 750}, {"no-leaks", 0},      {"deep-list", 1},      {"deep-leaks", 100},
                  {"wide-array", 1},   {"list-in-array", 1}, {"many-retainers", 1}, {"many-classes", 1},
                  {"weak-chain", 1},   {"many-roots", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        assert_true(scene_write(scenes[i].name, 3000, V1, scratch_path(scenes[i].name), NULL));
        g_autoptr(Dump) dump = open_dump(scratch_path(scenes[i].name));
        assert_int_equal(count_flagged(dump, "isDeleting_"), scenes[i].components);
    }
}

static void assert_same_column(const Dump *one, const Dump *other, const char *name)
{
    Bytes left = store_get(one->store, name), right = store_get(other->store, name);
    assert_true(left.size > 0 && left.size == right.size);
    assert_memory_equal(left.data, right.data, left.size);
}

/* Large enough to be read in several ranges, and for the writer to spill. */
static void threads_and_versions_change_nothing(void **state G_GNUC_UNUSED)
{
    const char *path = scratch_path("large.v1"), *twin = scratch_path("large.v2");
    assert_true(scene_write("many-leaks", 200000, V1, path, NULL));
    assert_true(scene_write("many-leaks", 200000, V2, twin, NULL));
    g_autoptr(Dump) one = dump_open(path, &(LoadOptions){0}, NULL, &(Task){.threads = 1}, NULL);
    g_autoptr(Dump) five = dump_open(path, &(LoadOptions){0}, NULL, &(Task){.threads = 5}, NULL);
    g_autoptr(Dump) version_2 = try_dump(twin, NULL);
    for (const char *const *name =
             (const char *[]){"refs", "class", "classes", "names", "rawheap.bookmarks", NULL};
         *name; name++)
        assert_same_column(one, five, *name);
    assert_same_column(one, version_2, "refs");
    assert_same_column(one, version_2, "shallow");
    assert_int_equal(count_flagged(five, "isDeleting_"), 50000);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(properties_read_alike_wherever_they_lie),
        TEST(raw_numbers_are_no_references),
        TEST(two_strings_may_spell_one_key),
        TEST(classes_are_told_apart),
        TEST(classes_without_debug_information_keep_their_names),
        TEST(native_functions_are_called_by_their_property),
        TEST(containers_show_their_contents),
        TEST(long_containers_are_labelled_and_paged),
        TEST(functions_lead_to_what_they_hold),
        TEST(weak_holders_keep_nothing_alive),
        TEST(sizes_and_hashes),
        TEST(roots_have_kinds),
        TEST(half_of_a_hybrid_heap_says_so),
        cmocka_unit_test(scenes_hold_the_leaks_that_they_promise),
        cmocka_unit_test(threads_and_versions_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
