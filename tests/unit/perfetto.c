/* The Perfetto reader on traces that are built here: framing, graphs, collections and bad input. */
#include "formats/formats.h"
#include "support/perfetto_checks.h"
#include "support/states.h"
#include "views/views.h"

#define GRAPH(...) PB_GRAPH(1, 10, 2, 0, false, __VA_ARGS__)
#define SIZE(bytes) pb_number(3, bytes)

static const char *class_of_id(const Heap *heap, uint64_t id)
{
    return heap_name(heap, heap_class_of(heap, object_with_id(heap, id))->name);
}

static void append_value(const Heap *heap, Value value, GString *out)
{
    if (value.kind == VALUE_OBJECT)
        heap_append_id(heap, value.object, g_string_append(out, value.weak ? "weak@" : "@"));
    else if (value.kind == VALUE_INTEGER)
        g_string_append_printf(out, "%d", (int)value.integer);
    else
        g_string_append(out, value.kind == VALUE_NULL ? "null" : "?");
}

static void append_link(const Heap *heap, Link link, GString *out)
{
    if (link.kind == LINK_ENTRY)
        append_value(heap, link.key, out);
    else if (link.name)
        g_string_append(out, link.name);
    else if (link.index != NO_INDEX)
        g_string_append_printf(out, link.kind == LINK_ELEMENT ? "[%d]" : "#%d", (int)link.index);
    else
        g_string_append(out, link.kind == LINK_MEMBER ? "member" : "[*]");
}

static const char *fields_of(const Heap *heap, uint64_t id, bool raw)
{
    Field fields[16];
    g_autoptr(GString) out = g_string_new(NULL);
    size_t count = heap_fields(heap, object_with_id(heap, id), raw, 0, G_N_ELEMENTS(fields), fields);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(fields)); i++) {
        append_link(heap, fields[i].link, g_string_append(out, i ? " " : ""));
        append_value(heap, fields[i].value, g_string_append_c(out, '='));
    }
    return lasting_text(out->str);
}

/* The hop from the owner, by its reference to `storage`, to the holder's reference to the target. */
static const char *label(const Heap *heap, uint64_t owner, uint64_t storage, uint64_t holder, uint64_t target)
{
    Hop hop = {object_with_id(heap, owner), object_with_id(heap, holder)};
    hop.first = heap_find_ref(heap, hop.owner, object_with_id(heap, storage), 0);
    hop.last = heap_find_ref(heap, hop.holder, object_with_id(heap, target), 0);
    g_autoptr(GString) out = g_string_new(NULL);
    append_link(heap, heap_link(heap, &hop), out);
    return lasting_text(out->str);
}

static bool is_trace(const void *data, size_t size)
{
    return perfetto_reader.recognise((Bytes){data, size});
}

static void test_other_files_are_not_claimed(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "\n",
                                        "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n",
                                        "\n{\"snapshot\": {}}\n",
                                        "\nPlease send the dump again.\n",
                                        "\n\x04\x08\x01\x10\x02\x12\x01\x01"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(is_trace(texts[i], strlen(texts[i])));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        uint8_t text[300] = {'\n'};
        for (size_t i = 1; i < sizeof text; i++)
            text[i] = (uint8_t)(g_rand_int(random) % 30 ? g_rand_int_range(random, ' ', '~') : '\n');
        assert_false(is_trace(text, sizeof text));
    }
}

static void test_trace_is_known_from_its_start(void **state)
{
    (void)state;
    g_autoptr(GString) trace = PB_NOTHING;
    perfetto_write_app(trace, 20000, 1);
    assert_true(is_trace(trace->str, 64 << 10));
    g_autoptr(GString) packed = pb_compressed(g_string_new_len(trace->str, (gssize)trace->len), false);
    assert_true(is_trace(packed->str, 64 << 10));
    assert_refused(save_trace(pb_process(1, "init", 0)), "without heap data");
    assert_refused(scratch_file("cut", trace->str, 1000), "cut short before its first heap dump");
}

static void test_state_carries_over_packets(void **state)
{
    (void)state;
    enum { BASE = 6, DELTA = 7, HEAP = 9, INTERNALS = 10 };
    g_autoptr(Dump) dump = open_trace(
        pb_join(PB_GRAPH(1, 10, 2, 0, true,
                         PB_OBJECT(100, 1, pb_number(BASE, 100), PB_TARGETS(1), pb_number(5, 0),
                                   PB_TARGETS(9), PB_LIST(INTERNALS, 103)),
                         PB_MESSAGE(2, pb_number(DELTA, 1), pb_number(2, 2), pb_number(HEAP, 2))),
                PB_GRAPH(5, 10, 3, 0, false, PB_OBJECT(7, 1, SIZE(8))),
                PB_GRAPH(
                    1, 10, 2, 1, false, PB_MESSAGE(2, pb_number(DELTA, 1), pb_number(2, 2)),
                    PB_MESSAGE(2, pb_number(DELTA, 1), pb_number(2, 9), pb_number(HEAP, 1), SIZE(1ULL << 33)),
                    PB_TYPE(1, "Sub", PB_SUPER(2), PB_FIELDS(5)),
                    PB_TYPE(2, "Base", PB_FIELDS(6, 7), pb_number(4, 12)), PB_FIELD_NAME(5, "Base Sub.own"),
                    PB_FIELD_NAME(6, "Base.empty"), PB_FIELD_NAME(7, "int[] Base.lost")),
                NULL),
        0);
    const Heap *heap = dump->heap;
    assert_false(heap->facts.incomplete);
    assert_string_equal(fields_of(heap, 100, false),
                        "own=@101 empty=null lost=? runtimeInternalObjects=@103");
    assert_true(notes_mention(heap, "objects that the dump lacks: 1"));
    assert_true(notes_mention(heap, "no field values"));
    assert_true(heap_knows_field(heap, "empty"));
    assert_int_equal(heap->root_count, 2);
    assert_string_equal(heap_name(heap, heap->roots[1].detail), "zygote heap");
    assert_int_equal(dump->graph.reachable.bytes, 24);
    assert_int_equal(heap_shallow(heap, object_with_id(heap, 103)), 1ULL << 33);
    assert_string_equal(class_of_id(heap, 103), "(unknown class)");
}

static void test_only_soft_references_retain(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(
        GRAPH(PB_ROOTS(PB_JAVA_FRAME, 1, 2), PB_ROOTS(PB_STICKY_CLASS, 2), PB_ROOTS(PB_JNI_GLOBAL, 2, 77),
              PB_OBJECT(1, 2, PB_TARGETS(3)), PB_OBJECT(2, 3, PB_TARGETS(4)), PB_OBJECT(3, 1, SIZE(10)),
              PB_OBJECT(4, 1, SIZE(100)), PB_TYPE(1, "java.lang.ref.Reference", PB_FIELDS(1)),
              PB_TYPE(2, "Soft", PB_SUPER(1), PB_KIND(PB_SOFT)),
              PB_TYPE(3, "Weak", PB_SUPER(1), PB_KIND(PB_WEAK)),
              PB_FIELD_NAME(1, "java.lang.Object java.lang.ref.Reference.referent")),
        0);
    assert_int_equal(dump->graph.reachable.bytes, 10);
    assert_string_equal(fields_of(dump->heap, 2, false), "referent=weak@4");
    assert_int_equal(dump->heap->root_count, 2);
    assert_string_equal(heap_name(dump->heap, dump->heap->roots[1].kind), "sticky class");
}

static void test_references_come_in_order_of_first_mention(void **state)
{
    (void)state;
    g_autoptr(Dump) dump =
        open_trace(GRAPH(PB_OBJECT(1, 1, PB_TARGETS(4)), PB_OBJECT(2, 1, PB_TARGETS(3, 0, 4, 1)),
                         PB_OBJECT(3, 1, SIZE(8)), PB_OBJECT(4, 1, SIZE(8)),
                         PB_TYPE(1, "Foo[]", PB_KIND(PB_ARRAY)), PB_ROOTS(PB_JNI_GLOBAL, 3, 4)),
                   0);
    const uint64_t targets[] = {4, 1, 4, 3, 4, 3};
    for (RefId ref = 0; ref < G_N_ELEMENTS(targets); ref++)
        assert_int_equal(heap_id(dump->heap, heap_target(dump->heap, ref)), targets[ref]);
    assert_string_equal(label(dump->heap, 2, 1, 2, 1), "[3]");
    assert_string_equal(fields_of(dump->heap, 2, false), "[0]=@3 [1]=null [2]=@4 [3]=@1");
}

static void test_flame_goes_by_name_root_and_heap(void **state)
{
    (void)state;
    enum { LOCATION = 2, LOCATION_NAME = 8, HEAP = 9, APP = 1, ZYGOTE = 2 };
    g_autoptr(State) opened = state_of_file(
        save_trace(GRAPH(PB_ROOTS(PB_JAVA_FRAME, 1, 2), PB_ROOTS(PB_JNI_GLOBAL, 3),
                         PB_ROOTS(PB_JAVA_FRAME, 4), PB_OBJECT(1, 1, SIZE(1), pb_number(HEAP, APP)),
                         PB_OBJECT(2, 2, SIZE(2)), PB_OBJECT(3, 1, SIZE(4)),
                         PB_OBJECT(4, 1, SIZE(8), pb_number(HEAP, ZYGOTE)), PB_TYPE(1, "Foo", PB_NOTHING),
                         PB_TYPE(2, "Foo", pb_number(LOCATION, 1)),
                         pb_string(LOCATION_NAME, 1, "/data/app/com.example-1/base.apk"))),
        NULL);
    assert_int_not_equal(heap_merged_class(opened->heap, heap_class_id(opened->heap, 0)),
                         heap_merged_class(opened->heap, heap_class_id(opened->heap, 1)));
    g_autoptr(View) view = flame_view(opened, &(Request){.by = "paths"}, &(Task){0}, NULL);
    g_autoptr(GString) nodes = g_string_new(NULL);
    for (uint32_t i = 0; i < breakdown_share(view->breakdown, 0)->child_count; i++) {
        flame_append_name(view, breakdown_child(view->breakdown, 0, i), nodes);
        g_string_append_printf(nodes, " %d; ",
                               (int)flame_weight(view, breakdown_child(view->breakdown, 0, i)));
    }
    assert_string_equal(nodes->str,
                        "Foo [Java frame] (zygote heap) 8; Foo [JNI global] 4; Foo [Java frame] 3; ");
}

static Proto *collection_types(void)
{
    return pb_join(
        PB_TYPE(1, "Item", PB_KIND(PB_NORMAL)), PB_TYPE(2, "java.lang.Object[]", PB_KIND(PB_ARRAY)),
        PB_TYPE(3, "java.util.ArrayList", PB_FIELDS(1)), PB_TYPE(4, "java.util.HashMap", PB_FIELDS(2)),
        PB_TYPE(5, "java.util.HashMap$Node", PB_FIELDS(3, 4, 5)),
        PB_TYPE(6, "java.util.HashSet", PB_FIELDS(6)), PB_TYPE(7, "android.util.ArrayMap", PB_FIELDS(7)),
        PB_TYPE(8, "Recent", PB_SUPER(3), PB_FIELDS(8)), PB_FIELD_NAME(1, "java.util.ArrayList.elementData"),
        PB_FIELD_NAME(2, "java.util.HashMap.table"), PB_FIELD_NAME(3, "java.util.HashMap$Node.key"),
        PB_FIELD_NAME(4, "java.util.HashMap$Node.next"), PB_FIELD_NAME(5, "java.util.HashMap$Node.value"),
        PB_FIELD_NAME(6, "java.util.HashSet.map"), PB_FIELD_NAME(7, "android.util.ArrayMap.mArray"),
        PB_FIELD_NAME(8, "Recent.table"), PB_OBJECT(1, 1, SIZE(8)), PB_OBJECT(2, 1, SIZE(8)),
        PB_OBJECT(3, 1, SIZE(8)), NULL);
}

static void test_lists_are_folded(void **state)
{
    (void)state;
    g_autoptr(Dump) dump =
        open_trace(GRAPH(collection_types(), PB_OBJECT(10, 8, PB_TARGETS(12, 11)),
                         PB_OBJECT(11, 2, PB_TARGETS(2, 1, 0, 0)), PB_OBJECT(12, 2, PB_TARGETS(3))),
                   0);
    const Heap *heap = dump->heap;
    assert_string_equal(fields_of(heap, 10, false), "table=@12 [0]=@2 [1]=@1");
    assert_string_equal(fields_of(heap, 10, true), "table=@12 elementData=@11");
    assert_string_equal(label(heap, 10, 11, 11, 1), "[1]");
    assert_int_equal(heap_outline(heap, object_with_id(heap, 10)).length, 2);
    assert_int_equal(heap_role(heap, object_with_id(heap, 11)), ROLE_STORAGE);
    assert_int_equal(heap_role(heap, object_with_id(heap, 12)), ROLE_ARRAY);
}

static void test_maps_and_sets_are_folded(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(
        GRAPH(collection_types(), PB_OBJECT(10, 4, PB_TARGETS(11)), PB_OBJECT(11, 2, PB_TARGETS(0, 12)),
              PB_OBJECT(12, 5, PB_TARGETS(1, 13, 2)), PB_OBJECT(13, 5, PB_TARGETS(3, 12, 0)),
              PB_OBJECT(20, 6, PB_TARGETS(21)), PB_OBJECT(21, 4, PB_TARGETS(11)),
              PB_OBJECT(30, 7, PB_TARGETS(31)), PB_OBJECT(31, 2, PB_TARGETS(1, 2, 0, 0))),
        0);
    const Heap *heap = dump->heap;
    assert_string_equal(fields_of(heap, 10, false), "@3=null @1=@2");
    assert_string_equal(label(heap, 10, 11, 12, 2), "@1");
    assert_string_equal(label(heap, 10, 11, 13, 3), "member");
    assert_string_equal(fields_of(heap, 20, false), "member=@1 member=@3");
    assert_string_equal(fields_of(heap, 30, false), "@1=@2");
    exercise_reader(heap);
}

static Dump *open_app(uint64_t objects, unsigned threads)
{
    Proto *trace = PB_NOTHING;
    perfetto_write_app(trace, objects, 1);
    Dump *dump = dump_open(save_trace(trace), &(LoadOptions){0}, NULL, &(Task){.threads = threads}, NULL);
    assert_non_null(dump);
    return dump;
}

static void test_app_has_native_sizes_and_a_leak(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_app(1000, 1);
    const Heap *heap = dump->heap;
    Object bitmap = (Object)heap->native.items[0].object;
    assert_string_equal(fields_of(heap, heap_id(heap, bitmap), false), "mWidth=64 mHeight=32");
    assert_int_equal(heap_native(heap, bitmap), 64 * 32 * 4);
    auto_pages Bitset *subjects = bitset_new(heap->count), *matches = bitset_new(heap->count);
    heap->reader->predicate(heap, "unlisted-service", subjects, matches);
    assert_int_equal(bitset_count(subjects, heap->count), 2);
    assert_int_equal(bitset_count(matches, heap->count), 1);
    assert_int_equal(graph_retained(&dump->graph, (Object)bitset_next(matches, 0, heap->count)),
                     48 + (1 << 20));
    auto_pages Bitset *inherited = bitset_new(heap->count);
    heap->reader->predicate(heap, "zygote-heap", subjects, inherited);
    assert_int_equal(bitset_count(inherited, heap->count), 1000 / 20 + 1);
    exercise_reader(heap);
}

static void test_index_is_the_same_on_any_threads(void **state)
{
    (void)state;
    static const char *const columns[] = {
        "class",           "classes",      "names",          "refs",
        "native",          "perfetto.ids", "perfetto.slots", "perfetto.ref-slots",
        "perfetto.numbers"};
    g_autoptr(Dump) one = open_app(100000, 1);
    g_autoptr(Dump) many = open_app(100000, 5);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        Bytes expected = store_get(one->store, columns[i]), actual = store_get(many->store, columns[i]);
        assert_true(expected.size > 0 && actual.size == expected.size);
        assert_memory_equal(actual.data, expected.data, expected.size);
    }
}

static Proto *part(uint32_t pid, uint64_t time, uint64_t index, bool continued)
{
    return PB_GRAPH(pid, time, pid, index, continued, PB_OBJECT(index + 1, 1, SIZE(8)));
}

static void test_dumps_are_listed_by_process_and_time(void **state)
{
    (void)state;
    const char *path = save_trace(
        pb_join(pb_process(9, "zygote64", 0),
                pb_compressed(pb_join(part(9, 2500000000, 0, true), part(7, 1, 0, true), NULL), true),
                pb_compressed(part(9, 2500000000, 1, false), false), part(7, 4000000000, 0, true),
                part(7, 4000000000, 2, false), part(9, 1000000000, 0, false),
                pb_process(9, "com.example", 10001), NULL));
    static const struct {
        const char *title, *trouble;
        Object objects;
    } expected[] = {{"process (pid 7) Java heap · 0.000 s", "the end of this dump is missing", 1},
                    {"process (pid 7) Java heap · 4.000 s", "packets were lost", 2},
                    {"com.example (pid 9) Java heap · 1.000 s", NULL, 1},
                    {"com.example (pid 9) Java heap · 2.500 s", NULL, 2}};
    for (unsigned i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(Dump) dump = open_dump_with(path, &(LoadOptions){.dump = i});
        assert_int_equal(dump->heap->dump_count, G_N_ELEMENTS(expected));
        assert_string_equal(heap_name(dump->heap, dump->heap->dumps[i]), expected[i].title);
        assert_int_equal(dump->heap->count, expected[i].objects);
        assert_int_equal(dump->heap->facts.incomplete, expected[i].trouble != NULL);
        assert_true(!expected[i].trouble || notes_mention(dump->heap, expected[i].trouble));
    }
    g_autoptr(GError) error = NULL;
    assert_null(dump_open(path, &(LoadOptions){.dump = 4}, NULL, &(Task){0}, &error));
    assert_string_equal(error->message, "has no dump 5; it holds 4");
}

static Proto *renaming(const char *package, const char *name)
{
    return PB_MESSAGE(1, PB_MESSAGE(64, pb_text(1, package),
                                    PB_MESSAGE(3, pb_text(1, "a"), pb_text(2, name),
                                               PB_MESSAGE(3, pb_text(1, "b"), pb_text(2, package)))));
}

static void test_mapping_is_that_of_the_code_or_the_process(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(
        pb_join(pb_process(2, "app", 1010001),
                PB_MESSAGE(1, PB_MESSAGE(47, PB_MESSAGE(1, pb_text(1, "own"), pb_number(2, 10001)))),
                GRAPH(PB_OBJECT(1, 1, PB_TARGETS(2)), PB_OBJECT(2, 2, SIZE(8)), PB_OBJECT(3, 3, SIZE(8)),
                      PB_TYPE(1, "a", PB_FIELDS(1)), PB_TYPE(2, "java.lang.Class<a[][]>", pb_number(2, 1)),
                      PB_TYPE(3, "a", pb_number(2, 2)), PB_FIELD_NAME(1, "a a.b"),
                      pb_string(8, 1, "/data/app/~~x-y==/plugin-z==/base.apk"),
                      pb_string(8, 2, "/product/app/Maps/Maps.apk")),
                renaming("own", "Own"), renaming("plugin", "Plugin"), NULL),
        0);
    assert_string_equal(class_of_id(dump->heap, 1), "Own");
    assert_string_equal(class_of_id(dump->heap, 2), "java.lang.Class<Plugin[][]>");
    assert_string_equal(class_of_id(dump->heap, 3), "a");
    assert_string_equal(fields_of(dump->heap, 1, false), "own=@2");
}

static void test_mapping_file_is_applied(void **state)
{
    (void)state;
    static const char text[] = "com.example.Feed -> a:\n    int count -> b\n    java.util.List posts -> b\n";
    const char *path = save_trace(
        GRAPH(PB_OBJECT(1, 1, PB_TARGETS(2)), PB_OBJECT(2, 2, SIZE(8)), PB_TYPE(1, "a", PB_FIELDS(1)),
              PB_TYPE(2, "java.lang.Class<a[]>", PB_KIND(PB_CLASS)), PB_FIELD_NAME(1, "c a.b")));
    const char *mappings[] = {scratch_file("mapping.txt", text, strlen(text)), NULL};
    g_autoptr(Dump) dump = open_dump_with(path, &(LoadOptions){.mappings = mappings});
    assert_string_equal(class_of_id(dump->heap, 2), "java.lang.Class<com.example.Feed[]>");
    assert_string_equal(fields_of(dump->heap, 1, false), "posts=@2");
}

static void test_malformed_objects_are_reported(void **state)
{
    (void)state;
    g_autoptr(Dump) dump =
        open_trace(GRAPH(PB_TYPE(1, "A", PB_SUPER(2), PB_FIELDS(1)), PB_TYPE(2, "B", PB_SUPER(1)),
                         PB_FIELD_NAME(1, "A.x"), PB_OBJECT(1, 1, PB_TARGETS(2, 2)),
                         PB_OBJECT(2, 1, PB_LIST(4, 1), PB_TARGETS(1, 1)), PB_OBJECT(2, 2, SIZE(8))),
                   0);
    assert_string_equal(fields_of(dump->heap, 1, false), "x=@2 #1=@2");
    assert_true(notes_mention(dump->heap, "records are malformed: 1"));
    assert_true(notes_mention(dump->heap, "the id of an earlier one, and so no retainers: 1"));
}

static void test_unpacking_is_bounded(void **state)
{
    (void)state;
    enum { HUGE = 40 << 20 };
    Proto *zeros = g_string_set_size(PB_NOTHING, HUGE);
    memset(zeros->str, 0, HUGE);
    assert_refused(save_trace(pb_compressed(g_string_new_len(zeros->str, HUGE), false)),
                   "unpack to more than");
    assert_refused(save_trace(pb_compressed(zeros, true)), "unpack to more than");
    assert_refused(save_trace(pb_compressed(pb_compressed(part(1, 1, 0, false), true), true)), "is damaged");
}

static void test_cut_trace_loads_what_is_there(void **state)
{
    (void)state;
    for (int packing = 0; packing < 3; packing++) {
        Proto *plain = PB_NOTHING;
        perfetto_write_app(plain, 60000, 1);
        Proto *trace = packing ? pb_compressed(plain, packing == 2) : plain;
        g_autoptr(Dump) dump = open_trace(g_string_truncate(trace, trace->len * 2 / 3), 0);
        assert_in_range(dump->heap->count, 20000, 50000);
        assert_true(dump->heap->facts.incomplete);
        assert_true(notes_mention(dump->heap, "Cut short"));
        assert_true(notes_mention(dump->heap, "Field names are missing"));
    }
}

static void test_any_damage_is_survived(void **state)
{
    (void)state;
    Proto *trace = renaming("own", "Own");
    perfetto_write_app(trace, 10, 1);
    assert_in_range(load_damaged_copies(trace, 3), 500, SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_other_files_are_not_claimed),
        cmocka_unit_test(test_trace_is_known_from_its_start),
        cmocka_unit_test(test_state_carries_over_packets),
        cmocka_unit_test(test_only_soft_references_retain),
        cmocka_unit_test(test_references_come_in_order_of_first_mention),
        cmocka_unit_test(test_flame_goes_by_name_root_and_heap),
        cmocka_unit_test(test_lists_are_folded),
        cmocka_unit_test(test_maps_and_sets_are_folded),
        cmocka_unit_test(test_app_has_native_sizes_and_a_leak),
        cmocka_unit_test(test_index_is_the_same_on_any_threads),
        cmocka_unit_test(test_dumps_are_listed_by_process_and_time),
        cmocka_unit_test(test_mapping_is_that_of_the_code_or_the_process),
        cmocka_unit_test(test_mapping_file_is_applied),
        cmocka_unit_test(test_malformed_objects_are_reported),
        cmocka_unit_test(test_unpacking_is_bounded),
        cmocka_unit_test(test_cut_trace_loads_what_is_there),
        cmocka_unit_test(test_any_damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
