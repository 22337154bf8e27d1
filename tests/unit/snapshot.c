/* JSON snapshots that the tests write themselves: the scanner, both readers, and export. */
#include "formats/formats.h"
#include "formats/snapshot/numbers.h"
#include "formats/snapshot/string_table.h"
#include "formats/snapshot/write.h"
#include "support/snapshot_writer.h"
#include "support/spelling.h"

#include <inttypes.h>

static const char *save(GString *file)
{
    const char *path = scratch_file("sample", file->str, file->len);
    g_string_free(file, true);
    return path;
}

static GString *replaced(GString *file, const char *old, const char *new)
{
    assert_true(g_string_replace(file, old, new, 0) > 0);
    return file;
}

static const char *export(const Heap *heap, const Adjacency *refs, unsigned threads)
{
    const char *path = scratch_path(threads == 1 ? "export-alone" : "export");
    g_autoptr(Draft) draft = draft_new(path, NULL);
    assert_true(snapshot_write(heap, refs, draft, &(Task){.threads = threads}, NULL));
    assert_true(draft_publish(draft, true, NULL));
    return path;
}

static const char *class_name(const Heap *heap, ClassId class)
{
    return heap_name(heap, heap_class(heap, class)->name);
}

static size_t count_retainers(const Dump *dump, Object object)
{
    Span span = adjacency_span(&dump->graph.retainers, object);
    return span.end - span.begin;
}

static Value field_at(const Heap *heap, Object object, size_t position)
{
    Field field;
    assert_true(heap_fields(heap, object, false, position, 1, &field) > position);
    return field.value;
}

static void numbers_of_any_length_cross_chunks(void **state)
{
    (void)state;
    enum { COUNT = 150000 };
    static const char *const separators[] = {",", ", ", "\n,", ",\r\n\t  "};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    auto_pages uint64_t *wanted = pages_new(uint64_t, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        wanted[i] = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int(random) % 64;
        /* Runs of short numbers are read in another way. */
        if (i > COUNT / 2 && g_rand_int(random) % 500)
            wanted[i] %= 10000000;
        g_string_append_printf(text, "%s%" PRIu64, i ? separators[g_rand_int(random) % 4] : "", wanted[i]);
    }
    size_t length = text->len;
    g_string_append(text, "],1,2,3");
    auto_pages uint64_t *wide = pages_new(uint64_t, COUNT);
    auto_pages uint32_t *quotients = pages_new(uint32_t, COUNT);
    auto_pages uint8_t *narrow = pages_new(uint8_t, COUNT);
    Task task = {.threads = 3};
    Numbers numbers = numbers_measure((Bytes){(uint8_t *)text->str, text->len}, &task);
    assert_int_equal(numbers.count, COUNT);
    assert_int_equal(numbers.text.size, length);
    numbers_parse(&numbers, (Column[]){{narrow, 1}, {quotients, 4, 7}, {wide, 8}}, 3, &task);
    numbers_clear(&numbers);
    for (size_t i = 0; i < COUNT / 3; i++) {
        uint64_t offset = wanted[3 * i + 1];
        assert_int_equal(narrow[i], MIN(wanted[3 * i], UINT8_MAX));
        assert_int_equal(wide[i], wanted[3 * i + 2]);
        if (offset <= UINT32_MAX || offset % 7)
            assert_int_equal(quotients[i], offset % 7 ? UINT32_MAX : offset / 7);
    }
    numbers = numbers_measure((Bytes){(uint8_t *)text->str, length}, &task);
    assert_int_equal(numbers.count, COUNT - 1);
    numbers_clear(&numbers);
}

static void assert_decodes(const char *raw, bool split_bytes, size_t limit, const char *wanted)
{
    g_autoptr(GString) text = g_string_new(NULL);
    strings_decode(&(Strings){{(const uint8_t *)raw, strlen(raw)}, &(uint64_t){0}, 1, split_bytes}, 0, limit,
                   text);
    assert_string_equal(text->str, wanted);
}

static void strings_are_unescaped_and_mended(void **state)
{
    (void)state;
    assert_decodes("a\\\"\\n\\/\\\\\",\"next", false, 99, "a\"\n/\\");
    assert_decodes("\\u00e9\\ud83d\\ude00\\ud800\\u0000\"", false, 99, "é😀\uFFFD\uFFFD");
    assert_decodes("x\\uffe8\\uffb4\\uffady\"", true, 99, "x购y");
    assert_decodes("\uffe8\uffb4\uffad\"", true, 99, "购");
    assert_decodes("\\uff8a\\uff9d\"", true, 99, "ﾊﾝ");
    assert_decodes("\\uffe8\\uffb4\\uffad\"", false, 99, "\uffe8\uffb4\uffad");
    assert_decodes("\uffe8\uffb4\uffad\uffe8\uffb4\uffad\uffe8\uffb4\uffad\uffe8\uffb4\uffad\"", true, 2,
                   "购购购");
}

static void check_v8_sample(const Dump *dump)
{
    const Heap *heap = dump->heap;
    Object global = object_of_class(heap, "Window", ROLE_GLOBAL), array = object_at(heap, global, "dialogs");
    Object closed = field_at(heap, array, 0).object, map = object_at(heap, global, "byName");
    Object open = field_at(heap, map, 0).object;
    assert_string_equal(spell_fields(heap, array, false), "[2]=Dialog");
    assert_string_equal(spell_fields(heap, map, false), "{\"聊😀\"}=Dialog");
    assert_string_equal(spell_hop(heap, map, open), "{\"聊😀\"}");
    assert_string_equal(spell_value(heap, heap_property(heap, closed, "closed")), "true");
    assert_string_equal(spell_value(heap, heap_property(heap, open, "closed")), "false");
    assert_string_equal(spell_value(heap, heap_property(heap, global, "title")), "\"a \"b\"\\聊😀\"");
    assert_string_equal(spell_value(heap, heap_property(heap, object_at(heap, global, "from"), "x")), "-7");
    assert_string_equal(class_name(heap, heap_class_id(heap, object_at(heap, global, "to"))), "{x}");

    const Class *dialog = heap_class_of(heap, closed);
    assert_string_equal(heap_name(heap, dialog->file), "app.js");
    assert_int_equal(dialog->line, 20);
    assert_string_equal(class_name(heap, dialog->super), "View");
    assert_int_equal(heap_role(heap, object_at(heap, global, "Dialog")), ROLE_CLASS);
    assert_int_equal(heap_role(heap, object_at(heap, global, "Dialog.prototype")), ROLE_PROTOTYPE);

    /* The array takes its backing store's size, and a handle does not take its element from it. */
    assert_int_equal(heap_shallow(heap, array), 80);
    assert_int_equal(graph_dominator(&dump->graph, closed), array);
    assert_int_equal(count_retainers(dump, closed), 2);
    assert_int_equal(graph_dominator(&dump->graph, object_of_class(heap, "Note", ROLE_INSTANCE)), open);

    auto_pages Bitset *subjects = bitset_new(heap->count);
    auto_pages Bitset *matches = bitset_new(heap->count);
    heap->reader->predicate(heap, "detached-dom", subjects, matches);
    assert_int_equal(bitset_count(subjects, heap->count), 4);
    assert_int_equal(bitset_count(matches, heap->count), 2);
    assert_true(bitset_has(matches, object_of_class(heap, "Detached <section>", ROLE_INSTANCE)));
    assert_true(bitset_has(matches, object_of_class(heap, "Detached <button>", ROLE_INSTANCE)));
    assert_false(heap->facts.incomplete);
}

static void v8_heaps_read_as_in_devtools(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_dump(save(snapshot_sample_v8()));
    const Heap *heap = dump->heap;
    check_v8_sample(dump);
    Object global = object_of_class(heap, "Window", ROLE_GLOBAL);
    assert_string_equal(spell_value(heap, heap_property(heap, object_at(heap, global, "to"), "x")), "2.5");
    Object scope = field_at(heap, object_at(heap, global, "onresize"), 0).object;
    assert_int_equal(heap_role(heap, scope), ROLE_SCOPE);
    assert_int_equal(object_at(heap, scope, "title"), object_at(heap, global, "title"));
}

static void layout_does_not_matter(void **state)
{
    (void)state;
    GString *file = replaced(replaced(snapshot_sample_v8(), "\n", "\r\n"), ",", " ,\r\n\t");
    replaced(replaced(file, "\":", "\" : "), "\"strings\"", "\"scopes\": [-1, [2], {\"]\": 3}], \"strings\"");
    g_autoptr(Dump) dump = open_dump(save(g_string_prepend(file, "\xef\xbb\xbf ")));
    check_v8_sample(dump);
}

static void check_ark_sample(const Dump *dump)
{
    const Heap *heap = dump->heap;
    Object global = object_of_class(heap, "globalThis", ROLE_GLOBAL),
           array = object_at(heap, global, "pages");
    Object live = object_at(heap, global, "live"), outside = object_at(heap, global, "outside"),
           listed = field_at(heap, array, 0).object;
    assert_true(heap_has(heap, HAS_FIELD_NAMES | HAS_VALUES));
    assert_int_equal(heap->facts.objects, 35);
    assert_string_equal(spell_fields(heap, array, false), "[0]=Page");
    assert_int_equal(heap_outline(heap, array).length, 1);
    assert_string_equal(spell_fields(heap, object_at(heap, global, "byName"), false), "{\"购物\"}=Page");
    assert_string_equal(spell_value(heap, heap_property(heap, listed, "isDeleting_")), "true");
    assert_string_equal(heap_name(heap, heap_class_of(heap, live)->file), "entry/src/main/ets/Page.ts");
    assert_string_equal(class_name(heap, heap_class_of(heap, live)->super), "ViewPU");
    assert_int_equal(heap->reader->hash(heap, listed), 1965104017);
    assert_int_equal(graph_retained_native(&dump->graph, array), 5000000000);
    assert_string_equal(heap_name(heap, heap->roots[0].kind), "global handle");
    assert_int_equal(heap->root_count, 1);

    /* An edge that is given twice is one reference, and that is the storage's. */
    assert_int_equal(count_retainers(dump, listed), 1);
    assert_int_equal(count_retainers(dump, outside), 1);
    assert_string_equal(spell_hop(heap, array, listed), "[0]");
    assert_string_equal(spell_hop(heap, global, outside), ".outside");
    assert_int_equal(heap_role(heap, graph_dominator(&dump->graph, outside)), ROLE_STORAGE);

    Object bound = object_at(heap, global, "onTap");
    assert_int_equal(heap_outline(heap, bound).target, object_of_class(heap, "Page", ROLE_CLASS));
    assert_int_equal(heap_find_ref(heap, bound, live, 0), NO_REF);
    Value note = field_at(heap, object_at(heap, global, "notes"), 0);
    assert_int_equal(graph_dominator(&dump->graph, note.object), live);
    assert_int_equal(heap_shallow(heap, note.object), 24);
}

static void both_ark_writers_give_one_heap(void **state)
{
    (void)state;
    for (int translated = 0; translated < 2; translated++) {
        g_autoptr(Dump) dump = open_dump(save(snapshot_sample_ark(translated)));
        assert_ptr_equal(dump->heap->reader, &ark_json_reader);
        assert_int_equal(heap_has(dump->heap, HAS_TEXT), !translated);
        check_ark_sample(dump);
    }
}

static void long_arrays_are_paged_and_labelled(void **state)
{
    (void)state;
    enum { LENGTH = 20000 };
    SnapshotWriter *writer = snapshot_writer_new(false);
    unsigned array = snapshot_node(writer, "object", "Array", UINT64_C(5) << 32);
    snapshot_edge(writer, 0, "shortcut", "1", array);
    for (unsigned i = 0; i < LENGTH; i++)
        snapshot_slot(writer, array, i % 3 ? "element" : "hidden", i,
                      snapshot_node(writer, "object", "Item", 16));
    g_autoptr(Dump) dump = open_dump(save(snapshot_writer_finish(writer)));
    const Heap *heap = dump->heap;
    assert_string_equal(spell_page(heap, 0, 10001, 2), "[15002]=Item [15004]=Item of 13333");
    for (unsigned i = 1; i < LENGTH; i += 3)
        assert_int_equal(heap_link(heap, &(Hop){0, 0, i, i}).index, i);
    assert_int_equal(heap_shallow(heap, 0), UINT64_C(5) << 32);

    g_autoptr(Mapping) alone = mapping_open(export(heap, &heap->refs, 1), NULL);
    g_autoptr(Mapping) together = mapping_open(export(heap, &heap->refs, 3), NULL);
    assert_int_equal(alone->bytes.size, together->bytes.size);
    assert_memory_equal(alone->bytes.data, together->bytes.data, alone->bytes.size);
}

static void a_rope_that_holds_itself_has_no_text(void **state)
{
    (void)state;
    SnapshotWriter *writer = snapshot_writer_new(false);
    unsigned rope = snapshot_node(writer, "concatenated string", "", 32);
    snapshot_edge(writer, rope, "internal", "first", rope);
    snapshot_edge(writer, rope, "internal", "second", rope);
    g_autoptr(Dump) dump = open_dump(save(snapshot_writer_finish(writer)));
    g_autoptr(GString) text = g_string_new(NULL);
    assert_false(heap_text(dump->heap, 0, SIZE_MAX, text));
}

static void only_the_whole_of_a_long_rope_has_text(void **state)
{
    (void)state;
    SnapshotWriter *writer = snapshot_writer_new(false);
    unsigned letter = snapshot_node(writer, "string", "a", 24), rope = letter;
    for (int i = 0; i < 1000; i++) {
        unsigned longer = snapshot_node(writer, "concatenated string", "", 32);
        snapshot_edge(writer, longer, "internal", "first", rope);
        snapshot_edge(writer, longer, "internal", "second", letter);
        rope = longer;
    }
    g_autoptr(Dump) dump = open_dump(save(snapshot_writer_finish(writer)));
    g_autoptr(GString) text = g_string_new(NULL);
    assert_false(heap_text(dump->heap, 999, SIZE_MAX, text));
    assert_true(heap_text(dump->heap, 1000, SIZE_MAX, text));
    assert_int_equal(text->len, 1001);
}

static void exports_read_back(void **state)
{
    (void)state;
    g_autoptr(Dump) ark = open_dump(save(snapshot_sample_ark(false)));
    g_autoptr(Dump) ark_again = open_dump(export(ark->heap, &ark->heap->refs, 0));
    check_ark_sample(ark_again);
    g_autoptr(Dump) v8 = open_dump(save(snapshot_sample_v8()));
    g_autoptr(Dump) v8_again = open_dump(export(v8->heap, &v8->heap->refs, 0));
    check_v8_sample(v8_again);
}

static void an_export_leaves_out_cuts(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_dump(save(snapshot_sample_ark(true)));
    const Heap *heap = dump->heap;
    Object outside = object_at(heap, object_of_class(heap, "globalThis", ROLE_GLOBAL), "outside");
    RefId cut = heap_find_ref(heap, graph_dominator(&dump->graph, outside), outside, 0);
    g_autoptr(Store) store = store_new(NULL, "");
    Graph graph;
    assert_true(graph_build(&graph, heap, &cut, 1, NULL, store, &(Task){0}, NULL));
    g_autoptr(Dump) again = open_dump(export(heap, &graph.refs, 0));
    assert_false(graph_reachable(&again->graph, outside));
    assert_int_equal(again->heap->facts.references, heap->facts.references - 1);
    assert_int_equal(again->graph.reachable.bytes, graph.reachable.bytes);
}

static void faults_are_named(void **state)
{
    (void)state;
    assert_refused(save(g_string_truncate(snapshot_sample_v8(), 100)), "cut short in its header");
    assert_refused(save(replaced(snapshot_sample_v8(), "\"self_size\"", "\"size\"")), "no \"self_size\"");
    assert_refused(save(replaced(snapshot_sample_v8(), "\"edges\":[", "\"edges\":[-")), "breaks off at byte");
    assert_refused(save(replaced(snapshot_sample_v8(), "\"edges\":[", "\"edges\":[1,1,0,")), "nodes claim");
    GString *file = snapshot_sample_ark(true);
    g_autoptr(Dump) dump = open_dump(
        save(g_string_truncate(file, (size_t)(strstr(file->str, "\"locations\"") - file->str) - 40)));
    assert_true(dump->heap->facts.incomplete);
    assert_true(notes_mention(dump->heap, "edges, and all names, are missing"));
}

static void assert_survives_damage(const Reader *reader, GString *text)
{
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(g_string_free_to_bytes(text));
    assert_int_equal(open_damaged(reader, file), 0);
}

static void damage_is_harmless(void **state)
{
    (void)state;
    assert_survives_damage(&v8_reader, snapshot_sample_v8());
    assert_survives_damage(&ark_json_reader, snapshot_sample_ark(true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_any_length_cross_chunks),
        cmocka_unit_test(strings_are_unescaped_and_mended),
        cmocka_unit_test(v8_heaps_read_as_in_devtools),
        cmocka_unit_test(layout_does_not_matter),
        cmocka_unit_test(both_ark_writers_give_one_heap),
        cmocka_unit_test(long_arrays_are_paged_and_labelled),
        cmocka_unit_test(a_rope_that_holds_itself_has_no_text),
        cmocka_unit_test(only_the_whole_of_a_long_rope_has_text),
        cmocka_unit_test(exports_read_back),
        cmocka_unit_test(an_export_leaves_out_cuts),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(damage_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
