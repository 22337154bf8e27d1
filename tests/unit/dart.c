#include "formats/dart/record.h"
#include "formats/formats.h"
#include "support/dart_writer.h"
#include "support/spelling.h"

#define APP "package:app/main.dart"

/* The snapshot that a test is writing, and once it is opened, its heap. */
static DartWriter *writer;
static Dump *dump;
static const Heap *heap;

static int start(void **state)
{
    (void)state;
    writer = dart_writer_new();
    return 0;
}

static int end(void **state)
{
    (void)state;
    g_clear_pointer(&writer, dart_writer_free);
    g_clear_pointer(&dump, dump_unref);
    return 0;
}

static const char *save(const GByteArray *file)
{
    return scratch_file("heap", file->data, file->len);
}

static void open_file(const GByteArray *file)
{
    g_clear_pointer(&dump, dump_unref);
    dump = open_dump(save(file));
    heap = dump->heap;
    assert_ptr_equal(heap->reader, &dart_reader);
    exercise_reader(heap);
}

/* With these objects on the stack of an isolate. */
static void open_holding(const DartId *ids, size_t count)
{
    dart_isolate(writer, "1", "", ids, count);
    g_autoptr(GByteArray) file = dart_writer_finish(writer, true);
    open_file(file);
}

static Object at(DartId id)
{
    return object_with_id(heap, id);
}

static DartId thing(const char *class)
{
    return dart_new(writer, dart_class(writer, APP, class, ""), NULL, 0);
}

static DartId instance(const char *library, const char *class, const char *fields, const DartId *slots,
                       size_t count)
{
    return dart_new(writer, dart_class(writer, library, class, fields), slots, count);
}

static bool is_alive(DartId id)
{
    return graph_reachable(&dump->graph, at(id));
}

#define assert_fields(id, expected) assert_string_equal(spell_fields(heap, at(id), false), expected)
#define assert_hop(owner, target, expected) \
    assert_string_equal(spell_hop(heap, at(owner), at(target)), expected)

static void quick_numbers_agree_with_plain_ones(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    uint8_t bytes[4000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)g_rand_int(random) & (i % 9 == 0 || i == sizeof bytes - 1 ? 0x7f : 0xff);
    Cursor plain = {.bytes = {bytes, sizeof bytes}}, quick = plain;
    for (uint64_t count = 1; cursor_left(&plain); count++) {
        Cursor skipping = {.bytes = plain.bytes};
        dart_skip_numbers(&skipping, count);
        assert_int_equal(dart_number(&quick), cursor_varint(&plain));
        assert_int_equal(quick.at, plain.at);
        assert_int_equal(skipping.at, plain.at);
    }
    dart_skip_numbers(&quick, UINT64_MAX);
    assert_true(quick.overrun);
}

static void reads_both_encodings_of_integers(void **state)
{
    (void)state;
    DartId list = dart_fixed_list(
        writer, DART_IDS(dart_smi(writer, 100), dart_smi(writer, -5), dart_mint(writer, 100),
                         dart_mint(writer, -28), dart_mint(writer, INT64_MIN), dart_mint(writer, INT64_MAX),
                         dart_double(writer, -0.25), DART_TRUE, DART_NULL, DART_UNSET, DART_UNBOXED));
    open_holding(DART_IDS(list));
    assert_fields(list, "[0]=100 [1]=-5 [2]=100 [3]=-28 [4]=-9223372036854775808 [5]=9223372036854775807 "
                        "[6]=-0.25 [7]=true [8]=null [9]=undefined [10]=?");
    assert_fields(dart_smi(writer, -5), "vm:value=-5");
}

static void converts_strings_and_drops_half_a_pair(void **state)
{
    (void)state;
    uint16_t units[130];
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        units[i] = i == 127 ? 0xd83d : i == 128 ? 0xde00 : 'a';
    DartId cut = dart_utf16(writer, units, G_N_ELEMENTS(units));
    DartId list = dart_fixed_list(
        writer, DART_IDS(dart_latin1(writer, "caf\xe9"),
                         dart_utf16(writer, (uint16_t[]){0x4e2d, 0xd83d, 0xde00, 0xd83d}, 4)));
    open_holding(DART_IDS(list, cut));
    assert_fields(list, "[0]=\"café\" [1]=\"中😀\xef\xbf\xbd\"");
    assert_int_equal(strlen(spell_value(heap, value_object(at(cut)))), 127 + 2);
    assert_int_equal(heap_outline(heap, at(cut)).length, 130);
}

static void folds_lists_maps_and_sets(void **state)
{
    (void)state;
    DartId a = thing("A"), b = thing("B"), key = dart_latin1(writer, "key"), seven = dart_smi(writer, 7);
    DartId fixed = dart_fixed_list(writer, DART_IDS(a, b));
    DartId list = dart_growable_list(writer, DART_IDS(DART_NULL, a, b));
    DartId map = dart_map(writer, DART_IDS(key, a, DART_UNSET, DART_UNSET, seven, b));
    DartId set = dart_set(writer, DART_IDS(DART_UNSET, DART_NULL, b));
    open_holding(DART_IDS(fixed, list, map, set));
    assert_int_equal(heap_role(heap, at(fixed)), ROLE_ARRAY);
    assert_int_equal(heap_role(heap, object_at(heap, at(list), "data_")), ROLE_STORAGE);
    assert_fields(list, "[0]=null [1]=A [2]=B");
    assert_fields(map, "{\"key\"}=A {7}=B");
    assert_fields(set, "member=null member=B");
    assert_string_equal(spell_page(heap, at(map), 1, 1), "{7}=B of 2");
    assert_string_equal(spell_fields(heap, at(list), true),
                        "vm:type_arguments_=null vm:length_=3 vm:data_=_List");
    assert_string_equal(spell_value(heap, heap_property(heap, at(map), "length")), "2");
    assert_hop(fixed, b, "[1]");
    assert_hop(list, b, "[2]");
    assert_hop(map, b, "{7}");
    assert_hop(map, key, "member");
    assert_hop(set, b, "member");
}

static void folds_hash_maps_and_maps_with_unboxed_counts(void **state)
{
    (void)state;
    DartId a = thing("A"), b = thing("B"), one = dart_smi(writer, 1), two = dart_smi(writer, 2);
    DartId last = instance("dart:collection", "_HashMapEntry", "key value hashCode next",
                           DART_IDS(two, b, 0, DART_NULL));
    DartId first = instance("dart:collection", "_HashMapEntry", "", DART_IDS(one, a, 0, last));
    DartId chained = instance("dart:collection", "_HashMap", "_elementCount _buckets",
                              DART_IDS(two, dart_fixed_list(writer, DART_IDS(DART_NULL, first))));
    DartId identity =
        instance("dart:_compact_hash", "CompactLinkedIdentityHashMap", "_data _usedData _deletedKeys",
                 DART_IDS(dart_fixed_list(writer, DART_IDS(a, b, DART_NULL, DART_NULL)), 0, 0));
    open_holding(DART_IDS(chained, identity));
    assert_fields(chained, "{1}=A {2}=B");
    assert_hop(chained, b, "{2}");
    assert_int_equal(heap_outline(heap, at(chained)).length, 2);
    assert_fields(identity, "{A}=B");
    assert_int_equal(heap_outline(heap, at(identity)).length, NO_INDEX);
}

static void pages_and_labels_long_lists_with_gaps(void **state)
{
    (void)state;
    enum { LENGTH = 20000 };
    g_autofree DartId *items = g_new(DartId, LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        items[i] = i % 7 == 3 || i / 500 == 9 ? DART_UNBOXED : dart_mint(writer, (int64_t)i);
    DartId list = dart_growable_list(writer, items, LENGTH);
    open_holding(DART_IDS(list));
    assert_string_equal(spell_page(heap, at(list), 19997, 9),
                        "[19997]=19997 [19998]=19998 [19999]=19999 of 20000");
    assert_string_equal(spell_page(heap, at(list), 4999, 2), "[4999]=? [5000]=5000 of 20000");
    assert_hop(list, items[62], "[62]");
    assert_hop(list, items[5000], "[5000]");
    assert_hop(list, items[19999], "[19999]");
}

static void names_closures_by_their_functions(void **state)
{
    (void)state;
    DartId page = thing("Page"), init = dart_function(writer, APP, "Page", "initState", DART_NULL);
    DartId outer = dart_context(writer, DART_NULL, DART_IDS(DART_TRUE, page));
    DartId inner = dart_context(writer, outer, NULL, 0);
    DartId local =
        dart_closure(writer, dart_function(writer, APP, "Page", "<anonymous closure>", init), inner);
    DartId torn_off = dart_closure(writer, dart_function(writer, APP, "Page", "initState", init), page);
    DartId top = dart_closure(writer, dart_function(writer, "dart:async", "::", "run", DART_NULL), DART_NULL);
    DartId all =
        dart_fixed_list(writer, DART_IDS(local, torn_off, top, dart_closure(writer, DART_NULL, DART_NULL)));
    open_holding(DART_IDS(all));
    assert_fields(all, "[0]=Page.initState.<anonymous closure> [1]=Page.initState [2]=run [3]=_Closure");
    assert_string_equal(heap_name(heap, heap_class_of(heap, at(local))->file), APP);
    assert_int_equal(heap_class_of(heap, at(local))->origin, ORIGIN_APP);
    assert_hop(local, inner, "scope");
    assert_hop(inner, outer, "scope");
    assert_hop(outer, page, "variable[1]");
    assert_hop(torn_off, page, "target:bound this");
}

static void a_future_holds_the_frame_that_awaits_it(void **state)
{
    (void)state;
    DartId local = thing("Local");
    DartId frame = instance("dart:async", "_SuspendState", "function_data_ then_callback_ error_callback_",
                            DART_IDS(DART_NULL, DART_NULL, DART_NULL, DART_UNBOXED, local));
    DartId resume = dart_closure(writer, DART_NULL, dart_context(writer, DART_NULL, DART_IDS(frame)));
    DartId second =
        instance("dart:async", "_FutureListener", "_nextListener callback", DART_IDS(DART_NULL, resume));
    DartId first = instance("dart:async", "_FutureListener", "", DART_IDS(second, DART_NULL));
    DartId future = instance("dart:async", "_Future", "_resultOrListeners", DART_IDS(first));
    open_holding(DART_IDS(future));
    assert_int_equal(heap_role(heap, at(future)), ROLE_PROMISE);
    assert_hop(future, resume, "reaction");
    assert_hop(frame, local, "variable[1]");
}

static void names_the_fields_of_records(void **state)
{
    (void)state;
    DartId a = thing("A"), b = thing("B");
    DartId names =
        dart_fixed_list(writer, DART_IDS(dart_latin1(writer, "left"), dart_latin1(writer, "right")));
    DartId shapes = dart_fixed_list(writer, DART_IDS(dart_fixed_list(writer, NULL, 0), names));
    dart_add_root(writer, instance("", "ObjectStore", "record_field_names_", DART_IDS(shapes)));
    DartId named =
        instance("dart:core", "_Record", "", DART_IDS(dart_smi(writer, 1 << 16 | 3), a, b, DART_TRUE));
    DartId shapeless = instance("dart:core", "_Record", "", DART_IDS(a, b));
    open_holding(DART_IDS(named, shapeless));
    assert_fields(named, ".$1=A .left=B .right=true");
    assert_int_equal(object_at(heap, at(named), "$1"), at(a));
    assert_hop(named, b, ".left");
    assert_fields(shapeless, ".[0]=A .[1]=B");
}

static void weak_slots_keep_nothing_alive(void **state)
{
    (void)state;
    DartId weak = thing("Weak"), token = thing("Token"), lookalike = thing("Strong");
    DartId reference = instance("dart:core", "_WeakReference", "target_", DART_IDS(weak));
    open_holding(DART_IDS(reference, instance("dart:core", "_WeakReferenceImpl", "target_", DART_IDS(weak)),
                          instance("", "WeakArray", "length_", DART_IDS(DART_NULL, weak)),
                          instance("dart:_internal", "FinalizerEntry", "value_ detach_ token_ finalizer_",
                                   DART_IDS(weak, weak, token, weak)),
                          instance(APP, "_WeakReference", "target_", DART_IDS(lookalike))));
    assert_false(is_alive(weak));
    assert_true(is_alive(token));
    assert_true(is_alive(lookalike));
    assert_fields(reference, "target:target_=~Weak");
}

static void an_expando_value_needs_its_key_and_its_table(void **state)
{
    (void)state;
    DartId key = thing("Key"), value = thing("Value"), further = thing("Further"),
           dead_key = thing("DeadKey");
    DartId lost[] = {thing("Lost"), thing("Lost"), thing("Lost")};
    DartId table =
        dart_expando(writer, DART_IDS(value, further, key, value, dead_key, lost[0], DART_NULL, lost[1]));
    dart_expando(writer, DART_IDS(key, lost[2]));
    open_holding(DART_IDS(table, key, DART_NULL));
    assert_int_equal(graph_dominator(&dump->graph, at(value)), at(key));
    assert_int_equal(graph_dominator(&dump->graph, at(further)), at(value));
    for (size_t i = 0; i < G_N_ELEMENTS(lost); i++)
        assert_false(is_alive(lost[i]));
    assert_fields(table, "{~Value}=Further {~Key}=Value {~DeadKey}=Lost");
    assert_hop(table, further, "{Value}");
}

static void isolates_hold_statics_and_stacks(void **state)
{
    (void)state;
    DartId cache = thing("Cache"), local = thing("Local"), handle = thing("Handle");
    DartId main = dart_isolate(writer, "11", "unused cache", DART_IDS(DART_UNSET, cache, local));
    DartId worker = dart_isolate(writer, "22", "", DART_IDS(DART_UNSET, DART_NULL));
    DartId slice =
        dart_named(writer, dart_class(writer, "", "Root slice", ""), "api state", DART_IDS(handle));
    dart_add_root(writer, slice);
    dart_add_external(writer, cache, 1000);
    dart_add_external(writer, cache, 24);
    dart_add_external(writer, DART_UNBOXED, 300);
    g_autoptr(GByteArray) file = dart_writer_finish(writer, true);
    open_file(file);
    assert_fields(main, ".cache=Cache vm:stack or VM slot[0]=Local");
    assert_fields(worker, ".cache=null");
    assert_true(heap->refs.items[heap_find_ref(heap, at(main), at(local), 0)] & REF_POOR);
    assert_string_equal(
        heap_name(heap, heap_root(heap, heap_find_ref(heap, heap->count, at(worker), 0))->detail), "port 22");
    assert_string_equal(spell_hop(heap, heap->count, at(slice)), "root:persistent handle");
    assert_int_equal(graph_retained_native(&dump->graph, at(main)), 1024);
    assert_true(notes_mention(heap, "main and 1 more"));
    assert_true(notes_mention(heap, "Another 300 B of native memory"));
}

/* For each object: x if it matches, o if it was tested and does not, and - if it was not tested. */
static void assert_verdicts(const char *predicate, const DartId *ids, size_t count, const char *expected)
{
    auto_pages Bitset *subjects = bitset_new(heap->count), *matches = bitset_new(heap->count);
    heap->reader->predicate(heap, predicate, subjects, matches);
    g_autofree char *verdicts = g_strnfill(count, '-');
    for (size_t i = 0; i < count; i++)
        if (bitset_has(subjects, at(ids[i])))
            verdicts[i] = bitset_has(matches, at(ids[i])) ? 'x' : 'o';
    assert_string_equal(verdicts, expected);
}

static void tells_disposed_states_in_every_build(void **state)
{
    (void)state;
    DartId widget = thing("Widget"), element = thing("Stand-in");
    DartId created = dart_enum(writer, "_StateLifecycle", 0, "created");
    DartId defunct = dart_enum(writer, "_StateLifecycle", 3, "defunct");
    unsigned profile = dart_class(writer, APP, "ProfileState", "_widget _element");
    unsigned debug =
        dart_class(writer, APP, "DebugState", "_widget _debugLifecycleState _element _parent _element");
    DartId ids[] = {dart_new(writer, profile, DART_IDS(widget, element)),
                    dart_new(writer, profile, DART_IDS(DART_NULL, DART_NULL)),
                    dart_new(writer, profile, DART_IDS(widget, DART_NULL)),
                    dart_new(writer, debug, DART_IDS(widget, created, element, DART_NULL, DART_NULL)),
                    dart_new(writer, debug, DART_IDS(widget, created, DART_NULL, DART_NULL, element)),
                    dart_new(writer, debug, DART_IDS(widget, defunct, element, DART_NULL, DART_NULL)),
                    instance(APP, "Holder", "_element", DART_IDS(DART_NULL)),
                    widget};
    open_holding(ids, G_N_ELEMENTS(ids));
    assert_verdicts("disposed-state", ids, G_N_ELEMENTS(ids), "ooxoxx--");
    assert_verdicts("defunct-element", ids, G_N_ELEMENTS(ids), "--------");
    assert_string_equal(heap_name(heap, heap_class(heap, heap_class_of(heap, at(ids[0]))->super)->name),
                        "State");
}

static void tells_defunct_elements_by_the_name_of_their_stage(void **state)
{
    (void)state;
    DartId widget = thing("Widget");
    unsigned new = dart_class(writer, DART_FLUTTER, "Element", "_parent _widget _lifecycleState");
    unsigned old = dart_class(writer, APP, "OldElement", "_parent _widget _debugLifecycleState");
    static const char *const stages[] = {"initial", "active", "inactive", "failed", "defunct"};
    DartId ids[7];
    for (int i = 0; i < 5; i++)
        ids[i] = dart_new(
            writer, new,
            DART_IDS(DART_NULL, i < 4 ? widget : DART_NULL, dart_enum(writer, "Stage", i, stages[i])));
    ids[5] =
        dart_new(writer, old, DART_IDS(DART_NULL, widget, dart_enum(writer, "Stage", 3, "Stage.defunct")));
    ids[6] = dart_new(writer, new, DART_IDS(DART_NULL, DART_NULL, DART_UNBOXED));
    open_holding(ids, G_N_ELEMENTS(ids));
    assert_verdicts("defunct-element", ids, G_N_ELEMENTS(ids), "ooooxxx");
}

static void identity_is_class_and_hash(void **state)
{
    (void)state;
    DartId a = thing("A"), b = thing("B"), twin = thing("A"), text = dart_latin1(writer, "text");
    dart_set_hash(writer, a, UINT32_MAX);
    dart_set_hash(writer, b, UINT32_MAX);
    dart_set_hash(writer, twin, UINT32_MAX);
    open_holding(DART_IDS(a, b));
    assert_true(heap_has(heap, HAS_LASTING_IDS));
    assert_int_equal(dart_reader.identity(heap, at(a)), dart_reader.identity(heap, at(twin)));
    assert_int_not_equal(dart_reader.identity(heap, at(a)), dart_reader.identity(heap, at(b)));
    assert_int_equal(dart_reader.identity(heap, at(text)), 0);

    g_autoptr(GByteArray) old = dart_writer_finish(writer, false);
    open_file(old);
    assert_false(heap_has(heap, HAS_LASTING_IDS) || heap->facts.incomplete);
    assert_int_equal(dart_reader.identity(heap, at(a)), 0);
}

static void threads_do_not_change_the_index(void **state)
{
    (void)state;
    static const char *const columns[] = {"class", "classes", "refs", "waypoints", "dominator"};
    dart_write_app(writer, 30000);
    g_autoptr(GByteArray) file = dart_writer_finish(writer, true);
    g_autoptr(Dump) one = dump_open(save(file), &(LoadOptions){0}, NULL, &(Task){.threads = 1}, NULL);
    g_autoptr(Dump) five = dump_open(save(file), &(LoadOptions){0}, NULL, &(Task){.threads = 5}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        Bytes left = store_get(one->store, columns[i]), right = store_get(five->store, columns[i]);
        assert_true(left.size > 0 && left.size == right.size);
        assert_memory_equal(left.data, right.data, left.size);
    }
}

#define HEADER "dartheap\0\0\0\0\0"
#define ONE_CLASS HEADER "\1\0\1A\0\0\0\0"
#define assert_text_refused(text, cause) assert_refused(scratch_file("bad", text, sizeof(text) - 1), cause)

static void refuses_with_the_cause(void **state)
{
    (void)state;
    assert_text_refused("dartheap\0\4ma", "cut short in its header");
    assert_text_refused("dartheap\4\0\0\0\0", "unknown flags 0x4");
    assert_text_refused(HEADER "\377\377\377\177", "too small for its 268,435,455 classes");
    assert_text_refused(HEADER "\1\0\7Produ", "cut short in its class table");
    assert_text_refused(HEADER "\1\0\1A\0\0\0\1\1\377\377\377\177\1x\0", "impossible slot");
    assert_text_refused(ONE_CLASS "\0\1\1\0\0\0", "holds no objects");
    assert_text_refused(ONE_CLASS "\0\377\377\377\377\177\1\0\0\0", "past the limit");
    assert_text_refused(ONE_CLASS "\0\377\377\377\77\1\0\0\0", "cut short before its first object");
    assert_text_refused(ONE_CLASS "\0\2\1\0\0\0\2\0\0\0", "object 2 has a class that is not in the table");
    assert_text_refused(ONE_CLASS "\0\2\1\0\0\0\1\0\11\0", "object 2 has data of unknown type 9");
}

/* A cut just before the hashes leaves what an old VM would have written. */
static void survives_damage_and_knows_when_it_is_cut(void **state)
{
    (void)state;
    dart_write_app(writer, 0);
    g_autoptr(GByteArray) file = dart_writer_finish(writer, true);
    assert_int_equal(open_damaged(&dart_reader, file), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(quick_numbers_agree_with_plain_ones),
        TEST(reads_both_encodings_of_integers),
        TEST(converts_strings_and_drops_half_a_pair),
        TEST(folds_lists_maps_and_sets),
        TEST(folds_hash_maps_and_maps_with_unboxed_counts),
        TEST(pages_and_labels_long_lists_with_gaps),
        TEST(names_closures_by_their_functions),
        TEST(a_future_holds_the_frame_that_awaits_it),
        TEST(names_the_fields_of_records),
        TEST(weak_slots_keep_nothing_alive),
        TEST(an_expando_value_needs_its_key_and_its_table),
        TEST(isolates_hold_statics_and_stacks),
        TEST(tells_disposed_states_in_every_build),
        TEST(tells_defunct_elements_by_the_name_of_their_stage),
        TEST(identity_is_class_and_hash),
        TEST(threads_do_not_change_the_index),
        TEST(refuses_with_the_cause),
        TEST(survives_damage_and_knows_when_it_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
