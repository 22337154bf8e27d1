/* The JSON snapshots of the corpus, against DevTools' answers and against the rawheaps that they were made
 * from. */
#include "support/spelling.h"

#include <inttypes.h>
#include <jansson.h>

/* From DevTools' engine: `devtools.mjs FILE --tsv | tail -n +2 | cut -f 1,2,4,5 | sha256sum`. That is the id,
 * the dominator and both sizes of every node but the root. The corpus's own digest includes distances, which
 * DevTools counts from other roots. */
static const char *const digests[][2] = {
    {"chrome-example.heapsnapshot", "d49d1ca1d9d2495c"},
    {"chrome-series-1.heapsnapshot", "99952e014e10b9a6"},
    {"chrome-series-2.heapsnapshot", "9f9a5ba4d8239167"},
    {"chrome-series-3.heapsnapshot", "bb728bcbcfdf71a1"},
    {"chromium-detached.heapsnapshot", "86f3fbeab0e12315"},
    {"node20-alloc.heaptimeline", "8a9e45d36e79ca0f"},
    {"node20-internals.heapsnapshot", "eb914a4e39d459e0"},
    {"node20-leaky-1.heapsnapshot", "66e075d92eb93401"},
    {"node20-leaky-2.heapsnapshot", "06e2edf84e1e6fdb"},
    {"node20-leaky-3.heapsnapshot", "fa963db5a013617e"},
};

static Dump *open_named(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *path = g_strconcat(folder, "/", name, suffix, NULL);
    return open_dump(corpus_file(path));
}

static void assert_digest(const Dump *dump, const char *wanted)
{
    const Heap *heap = dump->heap;
    g_autoptr(GString) table = g_string_new(NULL);
    for (Object object = 0; object < heap->count; object++) {
        Object dominator = graph_dominator(&dump->graph, object);
        g_string_append_printf(table, "%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n",
                               heap_id(heap, object), dominator == heap->count ? 1 : heap_id(heap, dominator),
                               heap_shallow(heap, object), graph_retained(&dump->graph, object));
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, table->str, -1);
    assert_memory_equal(digest, wanted, strlen(wanted));
}

static json_int_t count_instances(const Heap *heap, const char *name)
{
    json_int_t count = 0;
    for (Object object = 0; object < heap->count; object++)
        count += heap_role(heap, object) <= ROLE_PLAIN &&
                 g_str_equal(heap_name(heap, heap_class_of(heap, object)->name), name);
    return count;
}

static void every_v8_object_agrees_with_devtools(void **state)
{
    (void)state;
    json_auto_t *expected = json_load_file(corpus_file("v8/expected.json"), 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(digests); i++) {
        g_autoptr(Dump) dump = open_named("v8", digests[i][0], "");
        const json_t *entry = json_object_get(json_object_get(expected, "files"), digests[i][0]), *row;
        assert_digest(dump, digests[i][1]);
        size_t index;
        json_array_foreach(json_object_get(entry, "planted"), index, row)
            assert_int_equal(count_instances(dump->heap, json_string_value(json_object_get(row, "class"))),
                             json_integer_value(json_object_get(row, "count")));
        json_array_foreach(json_object_get(entry, "top_by_count"), index, row) {
            const char *name = json_string_value(json_object_get(row, "name"));
            if (name[0] == '{' && !strstr(name, "constructor"))
                assert_int_equal(count_instances(dump->heap, name),
                                 json_integer_value(json_object_get(row, "count")));
        }
        assert_int_equal(heap_has(dump->heap, HAS_CALLS), json_object_get(entry, "timeline") != NULL);
    }
}

static size_t count_destroyed(const Heap *heap)
{
    size_t count = 0;
    for (Object object = 0; object < heap->count; object++) {
        Value flag = heap_property(heap, object, "isDeleting_");
        count += flag.kind == VALUE_BOOLEAN && flag.boolean;
    }
    return count;
}

static void every_translator_gives_the_rawheaps_objects(void **state)
{
    (void)state;
    static const char *const names[] = {"a-5.0.3-v1",
                                        "b-5.1-v1",
                                        "c-6.0-v1",
                                        "c-6.0-v2",
                                        "c-6.1-v1-leakwatcher",
                                        "c-6.1-v2-leakwatcher",
                                        "d-weekly-v1",
                                        "d-weekly-v2",
                                        "e-7.0beta1-v1-oom",
                                        "e-7.0beta1-v2-oom",
                                        "f-7.0-v1",
                                        "f-7.0-v2",
                                        "f-master-v1-leakwatcher"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Dump) raw = open_named("ark-revisions", names[i], ".rawheap");
        g_autoptr(Dump) json = open_named("ark-revisions", names[i], ".heapsnapshot");
        const Heap *heap = json->heap;
        assert_int_equal(heap->facts.objects, raw->heap->facts.objects);
        assert_int_equal(heap->facts.shallow_bytes, raw->heap->facts.shallow_bytes);
        assert_int_equal(heap->facts.native_bytes, raw->heap->facts.native_bytes);
        assert_int_equal(heap->root_count, raw->heap->root_count);
        assert_int_equal(heap_has(heap, HAS_FIELD_NAMES), heap_has(raw->heap, HAS_FIELD_NAMES));
        /* One of the nine is in dictionary mode. */
        assert_int_equal(count_destroyed(heap) + notes_mention(heap, "dictionary mode"),
                         heap_has(heap, HAS_FIELD_NAMES | HAS_VALUES) ? 9 : 0);
        assert_int_equal(count_instances(heap, "Page"), count_instances(raw->heap, "Page"));
        if (strstr(names[i], "leakwatcher"))
            assert_int_equal(heap->reader->hash(heap, object_with_id(heap, 7847)), 1965104017);
    }
}

/* With reference tracking, the translator misplaces edges in three ways. */
static void misplaced_edges_are_put_back(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {{"f-7.0-v1", "-refs"},
                                           {"f-7.0-v1", "-refs-oom"},
                                           {"f-7.0-v1", "-refs-dangling"},
                                           {"f-7.0-v2", "-refs"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *name = g_strconcat(pairs[i][0], pairs[i][1], NULL);
        g_autoptr(Dump) sound = open_named("ark-revisions", pairs[i][0], ".heapsnapshot");
        g_autoptr(Dump) mended = open_named("ark-revisions", name, ".heapsnapshot");
        assert_int_equal(mended->heap->facts.references, sound->heap->facts.references);
        assert_int_equal(mended->heap->facts.exhausted != 0, strstr(name, "oom") != NULL);
        for (Object object = 0; object < sound->heap->count; object++)
            assert_int_equal(
                graph_retained(&mended->graph, object_with_id(mended->heap, heap_id(sound->heap, object))),
                graph_retained(&sound->graph, object));
    }
}

static void static_objects_have_fields_and_superclasses(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_named("ark-revisions", "hybrid", ".heapsnapshot");
    const Heap *heap = dump->heap;
    Object page = object_with_id(heap, 32);
    assert_string_equal(heap_name(heap, heap_class(heap, heap_class_of(heap, page)->super)->name),
                        "app.Component");
    assert_string_equal(spell_value(heap, heap_property(heap, page, "isDeleting_")), "true");
    assert_string_equal(spell_page(heap, object_at(heap, page, "pixels"), 0, 1), "[0]=0 of 32");
    exercise_reader(heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_v8_object_agrees_with_devtools),
        cmocka_unit_test(every_translator_gives_the_rawheaps_objects),
        cmocka_unit_test(misplaced_edges_are_put_back),
        cmocka_unit_test(static_objects_have_fields_and_superclasses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
