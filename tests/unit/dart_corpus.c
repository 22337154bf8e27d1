/* Snapshots from a real Dart VM, against answers that another program and the VM itself computed. */
#include "formats/formats.h"
#include "support/spelling.h"

#include <inttypes.h>
#include <jansson.h>

typedef struct {
    Dump *dump;
    json_t *expected;
} Sample;

static Sample samples[2];

static const Sample *sample(size_t round)
{
    Sample *found = &samples[round];
    if (!found->dump) {
        const char *path = round ? "dart/leaky-2.dartheap" : "dart/leaky-1.dartheap";
        json_t *all = json_load_file(corpus_file("dart/expected.json"), 0, NULL);
        found->expected = json_incref(json_object_get(json_object_get(all, "files"), strchr(path, '/') + 1));
        json_decref(all);
        found->dump = open_dump(corpus_file(path));
        assert_ptr_equal(found->dump->heap->reader, &dart_reader);
    }
    return found;
}

static int close_samples(void **state)
{
    (void)state;
    for (size_t round = 0; round < G_N_ELEMENTS(samples); round++) {
        g_clear_pointer(&samples[round].dump, dump_unref);
        json_decref(samples[round].expected);
    }
    return 0;
}

static json_int_t number(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_t *list(const json_t *object, const char *key)
{
    assert_true(json_array_size(json_object_get(object, key)) > 0);
    return json_object_get(object, key);
}

/* The made-up root stands for the file's object 1. */
static uint64_t file_id(const Heap *heap, Object object)
{
    return object == heap->count ? 1 : heap_id(heap, object);
}

static bool is_of(const Heap *heap, Object object, const char *name, const char *library)
{
    const Class *class = heap_class_of(heap, object);
    return g_str_equal(heap_name(heap, class->name), name) &&
           (!library || g_str_equal(heap_name(heap, class->file), library));
}

static void every_dominator_distance_and_retained_size(void **state)
{
    (void)state;
    for (size_t round = 0; round < G_N_ELEMENTS(samples); round++) {
        const Graph *graph = &sample(round)->dump->graph;
        const Heap *heap = graph->heap;
        const json_t *expected = sample(round)->expected;
        g_autoptr(GString) table = g_string_new(NULL);
        g_string_printf(table, "1\t0\t0\t%" PRIu64 "\n", graph_retained(graph, heap->count));
        for (Object object = 0; object < heap->count; object++)
            if (graph_reachable(graph, object))
                g_string_append_printf(table, "%" PRIu64 "\t%" PRIu64 "\t%u\t%" PRIu64 "\n",
                                       heap_id(heap, object), file_id(heap, graph_dominator(graph, object)),
                                       graph_distance(graph, object), graph_retained(graph, object));
        g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, table->str, -1);
        assert_string_equal(sum, text(expected, "tsv_sha256"));
        assert_int_equal(heap->count + 1, number(expected, "object_count"));
        assert_int_equal(heap->facts.shallow_bytes, number(expected, "shallow_total"));
        assert_int_equal(heap->facts.native_bytes, number(expected, "external_total"));
        assert_false(heap->facts.incomplete);
        size_t i;
        json_t *row;
        json_array_foreach(list(expected, "objects"), i, row) {
            Object object = number(row, "id") == 1 ? heap->count : object_with_id(heap, number(row, "id"));
            assert_int_equal(graph_retained_native(graph, object), number(row, "retained_external"));
        }
    }
}

typedef struct {
    Mass all;
    uint64_t reachable;
} Tally;

static Tally tally(const Graph *graph, const char *name, const char *library)
{
    const Heap *heap = graph->heap;
    Tally sum = {0};
    for (Object object = 0; object < heap->count; object++) {
        if (is_of(heap, object, name, library)) {
            mass_add(&sum.all, (Mass){1, heap_shallow(heap, object), heap_native(heap, object)});
            sum.reachable += graph_reachable(graph, object);
        }
    }
    return sum;
}

static void classes_and_planted_objects(void **state)
{
    (void)state;
    static const char *const tables[] = {"top_by_count", "top_by_shallow", "named_classes"};
    for (size_t round = 0; round < G_N_ELEMENTS(samples); round++) {
        const Graph *graph = &sample(round)->dump->graph;
        size_t i;
        json_t *row;
        for (size_t table = 0; table < G_N_ELEMENTS(tables); table++) {
            json_array_foreach(list(sample(round)->expected, tables[table]), i, row) {
                Tally sum = tally(graph, text(row, "name"), text(row, "library"));
                assert_int_equal(sum.all.objects, number(row, "count"));
                assert_int_equal(sum.all.bytes, number(row, "shallow"));
                assert_int_equal(sum.all.native, number(row, "external"));
                assert_int_equal(sum.reachable, number(row, "reachable"));
            }
        }
        json_array_foreach(list(sample(round)->expected, "planted"), i, row)
            assert_int_equal(tally(graph, text(row, "class"), NULL).reachable,
                             number(row, "strongly_reachable"));
    }
}

static void values_and_names(void **state)
{
    (void)state;
    const Heap *heap = sample(1)->dump->heap;
    exercise_reader(heap);
    Object isolate = object_of_class(heap, "Isolate", ROLE_GLOBAL), odd = object_at(heap, isolate, "odd");
    g_autofree char *kept = g_strnfill(128, 'x');
    g_autofree char *fields =
        g_strconcat(".unboxedInt=7 .unboxedDouble=? .negativeSmi=-5 .mint=4611686018427387904 "
                    ".negativeMint=-4611686018427387905 "
                    ".boxedDouble=-0.25 .yes=true .nothing=null .latin1=\"café\" .utf16=\"中文 😀\" .long=\"",
                    kept, "\" .record=_Record .map=_Map", NULL);
    assert_string_equal(spell_fields(heap, odd, false), fields);
    assert_int_equal(heap_outline(heap, object_at(heap, odd, "long")).length, 300);
    assert_string_equal(spell_fields(heap, object_at(heap, odd, "record"), false), ".$1=1 .name=\"r\"");
    assert_string_equal(spell_fields(heap, object_at(heap, odd, "map"), false),
                        "{\"a\"}=1 {\"b\"}=2 {\"c\"}=3");
    assert_string_equal(spell_page(heap, object_at(heap, isolate, "shoppers"), 199, 5),
                        "{200}=Shopper of 200");
    assert_string_equal(spell_page(heap, object_at(heap, isolate, "meta"), 0, 1),
                        "{~Ticket}=TicketMeta of 80");

    Object listener = object_at(heap, isolate, "bus._firstSubscription._onData");
    assert_true(is_of(heap, listener, "ChatState.<anonymous closure>", "package:shop/leaky.dart"));
    assert_string_equal(spell_fields(heap, object_at(heap, listener, "context_"), false),
                        "variable[0]=ChatState");
}

static void assert_dead(const Sample *from, const char *predicate, const char *key)
{
    const Heap *heap = from->dump->heap;
    auto_pages Bitset *subjects = bitset_new(heap->count), *matches = bitset_new(heap->count);
    heap->reader->predicate(heap, predicate, subjects, matches);
    json_t *ids = list(json_object_get(from->expected, "flutter"), key);
    size_t found = 0, living = 0;
    BITSET_FOREACH(object, subjects, heap->count) {
        if (!bitset_has(matches, object))
            living++;
        else if (graph_reachable(&from->dump->graph, object))
            assert_int_equal(heap_id(heap, object), json_integer_value(json_array_get(ids, found++)));
    }
    assert_int_equal(found, json_array_size(ids));
    assert_int_equal(living, 1);
}

static void disposed_states_and_defunct_elements(void **state)
{
    (void)state;
    for (size_t round = 0; round < G_N_ELEMENTS(samples); round++) {
        assert_dead(sample(round), "disposed-state", "disposed_states");
        assert_dead(sample(round), "defunct-element", "defunct_elements");
    }
}

static GHashTable *identities(const Graph *graph, const char *class)
{
    GHashTable *set = g_hash_table_new(NULL, NULL);
    for (Object object = 0; object < graph->heap->count; object++)
        if (graph_reachable(graph, object) && is_of(graph->heap, object, class, NULL))
            g_hash_table_add(set, GSIZE_TO_POINTER(graph->heap->reader->identity(graph->heap, object)));
    return set;
}

static void identities_last_from_round_to_round(void **state)
{
    (void)state;
    size_t i;
    json_t *row;
    json_array_foreach(list(json_object_get(sample(1)->expected, "diff"), "classes"), i, row) {
        g_autoptr(GHashTable) before = identities(&sample(0)->dump->graph, text(row, "name"));
        g_autoptr(GHashTable) after = identities(&sample(1)->dump->graph, text(row, "name"));
        unsigned count, kept = 0;
        g_autofree void **keys = g_hash_table_get_keys_as_array(after, &count);
        for (size_t key = 0; key < count; key++)
            kept += g_hash_table_contains(before, keys[key]);
        assert_int_equal(kept, number(row, "kept"));
        assert_int_equal(count - kept, number(row, "added"));
        assert_int_equal(g_hash_table_size(before) - kept, number(row, "removed"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dominator_distance_and_retained_size),
        cmocka_unit_test(classes_and_planted_objects),
        cmocka_unit_test(values_and_names),
        cmocka_unit_test(disposed_states_and_defunct_elements),
        cmocka_unit_test(identities_last_from_round_to_round),
    };
    return cmocka_run_group_tests(tests, NULL, close_samples);
}
