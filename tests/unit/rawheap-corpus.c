/* The rawheap reader on the corpus, against figures from a separate reader. */
#include "support/rawheap_checks.h"
#include "support/spelling.h"

#include <jansson.h>

typedef struct {
    const char *name, *metadata;
    uint64_t objects, size_fields, strong, weak, flagged;
} Revision;

static const Revision revisions[] = {
    {"a-5.0.3-v1", "5.0.3", 5410, 453384, 17987, 64, 0},
    {"b-5.1-v1", "5.1.0", 5407, 447520, 17975, 64, 0},
    {"c-6.0-v1", "6.0", 5407, 451400, 18818, 64, 0},
    {"c-6.0-v2", "6.0", 5407, 451400, 18818, 0, 0},
    {"c-6.1-v1-leakwatcher", "6.1", 5407, 443088, 18818, 64, 0},
    {"c-6.1-v2-leakwatcher", "6.1", 5407, 443088, 18818, 0, 0},
    {"d-weekly-v1", NULL, 5407, 443088, 18818, 64, 9},
    {"d-weekly-v2", NULL, 5407, 443088, 18818, 0, 0},
    {"e-7.0beta1-v1-oom", "7.0-beta1", 5407, 392758, 18818, 64, 9},
    {"e-7.0beta1-v2-oom", "7.0-beta1", 5407, 392758, 18818, 0, 0},
    {"f-7.0-v1", "7.0", 5407, 392758, 18818, 64, 9},
    {"f-7.0-v2", "7.0", 5407, 392758, 18818, 0, 0},
    {"f-7.0-v1-refs", NULL, 5407, 392758, 18818, 64, 9},
    {"f-7.0-v2-refs", NULL, 5407, 392758, 18818, 0, 0},
    {"f-7.0-v1-refs-oom", NULL, 5407, 392758, 18818, 64, 9},
    {"f-7.0-v1-refs-dangling", NULL, 5407, 392758, 18818, 64, 9},
    {"f-master-v1-leakwatcher", "master", 5407, 392918, 18818, 64, 9},
};

/* Objects of the program that all those samples hold. */
enum { FIRST_PAGE = 7847, WIDE = 6843, DICT_PAGE = 8753, ZOO = 8731 };

static const char *revision_file(const char *extension, const char *name)
{
    g_autofree char *path = g_strconcat("ark-revisions/", name, extension, NULL);
    return corpus_file(path);
}

static void check_revision(const Revision *revision, const Dump *dump)
{
    const Heap *heap = dump->heap;
    assert_false(heap->facts.incomplete);
    assert_int_equal(heap->facts.objects, revision->objects);
    assert_int_equal(heap->facts.references - heap->facts.weak_references, revision->strong);
    assert_int_equal(heap->facts.weak_references, revision->weak);
    assert_int_equal(heap->facts.native_bytes, 17251);
    assert_int_equal(count_flagged(dump, "isDeleting_"), revision->flagged);
    assert_int_equal(heap_has(heap, HAS_FIELD_NAMES), revision->flagged > 0);
    uint64_t size_fields = 0, roots = 0;
    for (Object object = 0; object < heap->count; object++) {
        int64_t length =
            heap_role(heap, object) == ROLE_STRING ? heap_outline(heap, object).length : NO_INDEX;
        size_fields += length == NO_INDEX ? heap_shallow(heap, object) : (uint64_t)length;
        roots += graph_distance(&dump->graph, object) == 1;
    }
    assert_int_equal(size_fields, revision->size_fields);
    assert_int_equal(roots, 621);
    const Class *page = heap_class_of(heap, object_with_id(heap, FIRST_PAGE));
    assert_string_equal(heap_name(heap, page->name), "Page");
    assert_string_equal(heap_name(heap, heap_class(heap, page->super)->name), "ViewPU");
}

static void assert_same_classes(const Heap *one, const Heap *other)
{
    for (Object object = 0; object < one->count; object++)
        assert_string_equal(show_value(one, value_object(object)), show_value(other, value_object(object)));
}

static void every_revision_with_and_without_metadata(void **state G_GNUC_UNUSED)
{
    for (const Revision *revision = revisions; revision < revisions + G_N_ELEMENTS(revisions); revision++) {
        const char *path = revision_file(".rawheap", revision->name);
        g_autoptr(Dump) dump = open_dump(path);
        check_revision(revision, dump);
        exercise_reader(dump->heap);
        assert_false(notes_mention(dump->heap, "metadata"));

        g_autoptr(GByteArray) bytes = read_dump(path);
        const char *bare = scratch_file(revision->name, bytes->data, length_without_trailer(bytes));
        g_autoptr(Dump) guessed = open_dump(bare);
        check_revision(revision, guessed);
        assert_true(notes_mention(guessed->heap, "fits it and was used"));
        assert_same_classes(dump->heap, guessed->heap);
        if (!revision->metadata)
            continue;

        g_autofree char *name = g_strconcat("metadata/", revision->metadata, NULL);
        g_autoptr(Dump) given =
            open_dump_with(bare, &(LoadOptions){.metadata = revision_file(".json", name)});
        check_revision(revision, given);
        assert_false(notes_mention(given->heap, "metadata"));
    }
}

/* Returns how many of the cuts loaded. */
static size_t cut_at_twentieths(const char *path)
{
    g_autoptr(GByteArray) bytes = read_dump(path);
    size_t loaded = 0;
    for (size_t part = 1; part < 20; part++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Dump) dump = try_dump(scratch_file("cut", bytes->data, bytes->len / 20 * part), &error);
        assert_true(dump ? dump->heap->facts.incomplete && notes_mention(dump->heap, "Cut short")
                         : strstr(error->message, "cut short") != NULL);
        if (dump && part % 6 == 0)
            exercise_reader(dump->heap);
        loaded += dump != NULL;
    }
    return loaded;
}

static void cuts_load_or_name_the_cause(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"a-5.0.3-v1", "b-5.1-v1",    "c-6.0-v1",
                                        "c-6.0-v2",   "d-weekly-v1", "f-7.0-v2-refs"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_true(cut_at_twentieths(revision_file(".rawheap", names[i])) >= 16);
    assert_int_equal(cut_at_twentieths(corpus_file("ark/shop/shop.v1.rawheap")), 19);
}

static void all_sections_are_found_without_the_index(void **state G_GNUC_UNUSED)
{
    for (const Revision *revision = revisions; revision < revisions + G_N_ELEMENTS(revisions); revision++) {
        g_autoptr(GByteArray) bytes = read_dump(revision_file(".rawheap", revision->name));
        g_autoptr(Dump) dump =
            try_dump(scratch_file("cut", bytes->data, length_without_trailer(bytes) - 9), NULL);
        assert_int_equal(dump->heap->facts.objects, revision->objects);
        assert_int_equal(dump->heap->facts.references, revision->strong + revision->weak);
    }
}

static void napi_refs_name_their_roots(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"f-7.0-v1-refs", "f-7.0-v2-refs", "f-7.0-v1-refs-dangling"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Dump) dump = open_dump(revision_file(".rawheap", names[i]));
        const Heap *heap = dump->heap;
        const Root *root = heap_root(heap, heap_find_ref(heap, heap->count, object_with_id(heap, WIDE), 0));
        assert_string_equal(heap_name(heap, root->kind), "global handle");
        assert_true(g_str_has_prefix(heap_name(heap, root->detail), "napi_ref 0x"));
    }
}

static void the_zoo_reads_as_the_program_wrote_it(void **state G_GNUC_UNUSED)
{
    static const char *const expected[][2] = {
        {"wm", "entry weak WeakKey = WeakVal"},
        {"ws", "member = weak WeakKey"},
        {"wr", "target = weak WeakKey"},
        {"m", "entry \"alpha\" = 1, entry WeakKey = 2.5, entry 7 = true"},
        {"set", "member = WeakKey, member = \"member\""},
        {"sparse", ".length = 100001, [100000] = WeakKey"},
        {"holey", "[0] = 1, [1] = absent, [2] = 3"},
        {"dbl", "[0] = 1.5, [1] = 2.5"},
        {"priv", ".(symbol) = Object"},
        {"al", "[0] = Orphan"},
        {"promise", "reaction = AsyncAwaitStatusFunction, reaction = AsyncAwaitStatusFunction"},
    };
    g_autoptr(Dump) dump = open_dump(revision_file(".rawheap", "f-master-v1-leakwatcher"));
    const Heap *heap = dump->heap;
    Object zoo = object_with_id(heap, ZOO);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(show_fields(heap, heap_property(heap, zoo, expected[i][0]).object),
                            expected[i][1]);
    assert_true(g_str_has_suffix(show_fields(heap, heap_property(heap, zoo, "hm").object), " = Orphan"));
    assert_int_equal(heap_outline(heap, heap_property(heap, zoo, "al").object).length, 1);
    assert_string_equal(show_value(heap, heap_property(heap, zoo, "list")), "MyList");
    assert_string_equal(show_value(heap, heap_property(heap, zoo, "emoji😀")), "2");
    assert_string_equal(show_value(heap, heap_property(heap, object_with_id(heap, WIDE), "p39")), "117");
    assert_string_equal(show_value(heap, heap_property(heap, object_with_id(heap, DICT_PAGE), "id_")), "200");
}

static Object object_named_by(const Heap *heap, const json_t *id)
{
    return json_is_null(id) ? heap->count
                            : object_with_id(heap, g_ascii_strtoull(json_string_value(id), NULL, 10));
}

static void shop_equals_the_exact_figures(void **state G_GNUC_UNUSED)
{
    g_autoptr(Dump) dump = open_dump(corpus_file("ark/shop/shop.v1.rawheap"));
    const Heap *heap = dump->heap;
    json_t *exact = json_load_file(corpus_file("ark/shop/exact.json"), 0, NULL), *item, *id;
    assert_int_equal(heap->facts.objects, json_integer_value(json_object_get(exact, "objects")));
    assert_int_equal(heap->facts.shallow_bytes, json_integer_value(json_object_get(exact, "shallow_bytes")));
    size_t index, inner, leaks = 0;
    json_array_foreach(json_object_get(exact, "clusters"), index, item)
        json_array_foreach(json_object_get(item, "ids"), inner, id) {
            assert_string_equal(show_value(heap, value_object(object_named_by(heap, id))),
                                json_string_value(json_object_get(item, "class")));
            leaks++;
        }
    assert_int_equal(leaks, 583);
    json_array_foreach(json_object_get(exact, "objects_sample"), index, item) {
        Object object = object_named_by(heap, json_object_get(item, "id"));
        assert_int_equal(graph_retained(&dump->graph, object),
                         json_integer_value(json_object_get(item, "retained_bytes")));
        assert_int_equal(graph_dominator(&dump->graph, object),
                         object_named_by(heap, json_object_get(item, "dominator")));
    }
    json_array_foreach(json_object_get(exact, "values"), index, item) {
        Value value = heap_property(heap, object_named_by(heap, json_object_get(item, "id")),
                                    json_string_value(json_object_get(item, "name")));
        json_t *found = value.kind == VALUE_BOOLEAN   ? json_boolean(value.boolean)
                        : value.kind == VALUE_INTEGER ? json_integer(value.integer)
                        : value.kind == VALUE_REAL    ? json_real(value.real)
                                                      : NULL;
        assert_true(json_equal(found, json_object_get(item, "value")));
        json_decref(found);
    }
    json_decref(exact);
}

static void version_2_names_the_apps_objects_as_version_1_does(void **state G_GNUC_UNUSED)
{
    g_autoptr(Dump) one = open_dump(corpus_file("ark/shop/shop.v1.rawheap"));
    g_autoptr(Dump) two = open_dump(corpus_file("ark/shop/shop.v2.rawheap"));
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    for (Object object = 0; object < two->heap->count; object++)
        g_hash_table_insert(by_id, GSIZE_TO_POINTER(heap_id(two->heap, object)),
                            (void *)show_value(two->heap, value_object(object)));
    size_t compared = 0;
    for (Object object = 0; object < one->heap->count; object++) {
        const char *twin = g_hash_table_lookup(by_id, GSIZE_TO_POINTER(heap_id(one->heap, object)));
        if (twin && heap_class_of(one->heap, object)->origin != ORIGIN_VM) {
            assert_string_equal(twin, show_value(one->heap, value_object(object)));
            compared++;
        }
    }
    assert_true(compared > 3000);
}

static void the_older_framework_has_its_leaks(void **state G_GNUC_UNUSED)
{
    g_autoptr(Dump) dump = open_dump(corpus_file("ark/classic/classic.v1.rawheap"));
    assert_int_equal(count_flagged(dump, "isDeleting_"), 9);
    exercise_reader(dump->heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_revision_with_and_without_metadata),
        cmocka_unit_test(cuts_load_or_name_the_cause),
        cmocka_unit_test(all_sections_are_found_without_the_index),
        cmocka_unit_test(napi_refs_name_their_roots),
        cmocka_unit_test(the_zoo_reads_as_the_program_wrote_it),
        cmocka_unit_test(shop_equals_the_exact_figures),
        cmocka_unit_test(version_2_names_the_apps_objects_as_version_1_does),
        cmocka_unit_test(the_older_framework_has_its_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
