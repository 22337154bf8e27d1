/* Every trace of the corpus against expected.json: its decoded dumps and samples, and the tables of
 * Perfetto's own tests. */
#include "formats/formats.h"
#include "support/support.h"

#include <inttypes.h>
#include <jansson.h>

static json_int_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const char *class_name(const Heap *heap, Object object)
{
    return heap_name(heap, heap_class_of(heap, object)->name);
}

static uint64_t dominator_id(const Dump *dump, Object object)
{
    return heap_id(dump->heap, graph_dominator(&dump->graph, object));
}

/* As Perfetto spells it, ROOT_JAVA_FRAME; empty if the object is no root. */
static const char *root_type(const Heap *heap, Object object)
{
    RefId ref = heap_find_ref(heap, heap->count, object, 0);
    if (ref == NO_REF)
        return "";
    g_autofree char *upper = g_ascii_strup(heap_name(heap, heap_root(heap, ref)->kind), -1);
    g_autofree char *type = g_strconcat("ROOT_", g_strdelimit(upper, " ", '_'), NULL);
    return lasting_text(type);
}

static uint64_t count_dominated(const Dump *dump, Object top)
{
    uint64_t count = 0;
    for (Object object = 0; object < dump->heap->count; object++) {
        Object above = object;
        while (above != top && above != NO_OBJECT)
            above = graph_dominator(&dump->graph, above);
        count += above == top;
    }
    return count;
}

/* expected.json has names as they were before deobfuscation, which in the corpus are all `a`. */
static void check_object(const Dump *dump, const json_t *expected)
{
    const Heap *heap = dump->heap;
    Object object = object_with_id(heap, (uint64_t)number_at(expected, "id"));
    if (!g_regex_match_simple("^(java.lang.Class<)?a\\b(?!\\.)", text_at(expected, "name"), 0, 0))
        assert_string_equal(class_name(heap, object), text_at(expected, "name"));
    assert_int_equal(heap_shallow(heap, object), number_at(expected, "shallow"));
    assert_int_equal(heap_native(heap, object), number_at(expected, "native"));
    assert_string_equal(root_type(heap, object), text_at(expected, "root") ? text_at(expected, "root") : "");
    assert_int_equal(graph_reachable(&dump->graph, object), number_at(expected, "distance") != 0);
    if (!graph_reachable(&dump->graph, object))
        return;
    assert_int_equal(graph_distance(&dump->graph, object), number_at(expected, "distance"));
    assert_int_equal(dominator_id(dump, object), number_at(expected, "idom"));
    assert_int_equal(graph_retained(&dump->graph, object), number_at(expected, "retained"));
    assert_int_equal(count_dominated(dump, object), number_at(expected, "retained_count"));
}

static void check_checksum(const Dump *dump, const char *expected)
{
    const Graph *graph = &dump->graph;
    g_autofree Keyed *by_id = g_new(Keyed, dump->heap->count);
    for (Object object = 0; object < dump->heap->count; object++)
        by_id[object] = (Keyed){heap_id(dump->heap, object), object};
    sort_keyed(by_id, dump->heap->count);
    g_autoptr(GString) table = g_string_new(NULL);
    for (const Keyed *row = by_id; row < by_id + dump->heap->count; row++)
        if (graph_reachable(graph, row->item))
            g_string_append_printf(table, "%" PRIu64 "\t%" PRIu64 "\t%u\t%" PRIu64 "\n", row->key,
                                   dominator_id(dump, row->item), graph_distance(graph, row->item),
                                   graph_retained(graph, row->item));
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, table->str, -1);
    assert_string_equal(checksum, expected);
}

typedef struct {
    uint64_t count, shallow, reachable;
} Tally;

static Tally tally_class(const Dump *dump, const char *name)
{
    Tally tally = {0};
    for (Object object = 0; object < dump->heap->count; object++) {
        if (g_str_equal(class_name(dump->heap, object), name)) {
            tally.count++;
            tally.shallow += heap_shallow(dump->heap, object);
            tally.reachable += graph_reachable(&dump->graph, object);
        }
    }
    return tally;
}

static void check_top_classes(const Dump *dump, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        Tally tally = tally_class(dump, text_at(row, "name"));
        assert_int_equal(tally.count, number_at(row, "count"));
        assert_int_equal(tally.shallow, number_at(row, "shallow"));
        assert_int_equal(tally.reachable, number_at(row, "reachable"));
    }
}

static void check_graph(const Dump *dump, const json_t *expected)
{
    const Heap *heap = dump->heap;
    assert_int_equal(!heap->facts.incomplete, json_is_true(json_object_get(expected, "complete")));
    assert_int_equal(heap->facts.objects, number_at(expected, "object_count"));
    assert_int_equal(heap->facts.references, number_at(expected, "references"));
    assert_int_equal(heap->facts.shallow_bytes, number_at(expected, "shallow_total"));
    assert_int_equal(heap->root_count, number_at(expected, "roots"));
    assert_int_equal(dump->graph.reachable.objects, number_at(expected, "reachable"));
    assert_int_equal(dump->graph.reachable.bytes, number_at(expected, "reachable_size"));
    const json_t *objects = json_object_get(expected, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++)
        check_object(dump, json_array_get(objects, i));
    if (text_at(expected, "tsv_sha256"))
        check_checksum(dump, text_at(expected, "tsv_sha256"));
    check_top_classes(dump, json_object_get(expected, "top_by_count"));
    check_top_classes(dump, json_object_get(expected, "top_by_shallow"));
    exercise_reader(heap);
}

/* By process, time and heap. Graphs have a `ts`, and samples a `timestamp` and a `heap`. */
static int compare_entries(const void *left, const void *right)
{
    static const char *const keys[] = {"pid", "ts", "timestamp"};
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (number_at(a, keys[i]) != number_at(b, keys[i]))
            return ORDER(number_at(a, keys[i]), number_at(b, keys[i]));
    return g_strcmp0(text_at(a, "heap"), text_at(b, "heap"));
}

static GPtrArray *in_order(const json_t *entries)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(entries); i++)
        g_ptr_array_add(sorted, json_array_get(entries, i));
    g_ptr_array_sort(sorted, compare_entries);
    return sorted;
}

static GPtrArray *open_all(const char *file)
{
    g_autofree char *name = g_strconcat("perfetto/", file, NULL);
    const char *path = corpus_file(name);
    GPtrArray *dumps = g_ptr_array_new_with_free_func((GDestroyNotify)dump_unref);
    do
        g_ptr_array_add(dumps, open_dump_with(path, &(LoadOptions){.dump = dumps->len}));
    while (dumps->len < ((Dump *)dumps->pdata[0])->heap->dump_count);
    assert_ptr_equal(((Dump *)dumps->pdata[0])->heap->reader, &perfetto_reader);
    return dumps;
}

static void check_graphs(const GPtrArray *dumps, const json_t *graphs)
{
    g_autoptr(GPtrArray) expected = in_order(graphs);
    assert_int_equal(dumps->len, expected->len);
    for (size_t i = 0; i < dumps->len; i++)
        check_graph(dumps->pdata[i], expected->pdata[i]);
}

static Call total_of_calls(const Heap *heap)
{
    Call total = {0};
    for (size_t i = 0; i < heap->call_count; i++) {
        total.bytes += heap->calls[i].bytes;
        total.count += heap->calls[i].count;
    }
    return total;
}

/* Symbols and mappings rename frames, and nameless ones get an address. */
static bool spells_stack(const Heap *heap, uint32_t call, const json_t *stack)
{
    for (size_t depth = json_array_size(stack); depth-- > 0; call = heap->calls[call].caller) {
        const char *expected = json_string_value(json_array_get(stack, depth));
        if (call == NO_CALLER ||
            !g_str_has_suffix(heap_name(heap, heap->calls[call].name),
                              g_str_equal(expected, "a.f1") ? "Bar.function1" : expected))
            return false;
    }
    return call == NO_CALLER;
}

static void check_sample(const Heap *heap, const json_t *sample, Call *total)
{
    bool frees = !g_str_equal(text_at(sample, "heap"), "com.android.art");
    uint64_t bytes = (uint64_t)(number_at(sample, "self_allocated") + number_at(sample, "self_max") -
                                frees * number_at(sample, "self_freed"));
    total->bytes += bytes;
    total->count += (uint64_t)(number_at(sample, "alloc_count") - frees * number_at(sample, "free_count"));
    bool found = bytes == 0;
    for (uint32_t call = 0; call < heap->call_count; call++)
        found |=
            heap->calls[call].bytes == bytes && spells_stack(heap, call, json_object_get(sample, "stack"));
    assert_true(found);
}

static void check_samples(const GPtrArray *dumps, const json_t *samples)
{
    g_autoptr(GPtrArray) expected = in_order(samples);
    size_t at = 0, number = 0;
    for (; at < expected->len; number++) {
        assert_in_range(number, 0, dumps->len - 1);
        const Heap *heap = ((Dump *)dumps->pdata[number])->heap;
        assert_int_equal(heap->facts.has, HAS_CALLS);
        assert_false(heap->facts.incomplete);
        Call total = {0};
        size_t first = at;
        for (; at < expected->len && compare_entries(&expected->pdata[first], &expected->pdata[at]) == 0;
             at++)
            check_sample(heap, expected->pdata[at], &total);
        assert_int_equal(total_of_calls(heap).bytes, total.bytes);
        /* Whether counts at the peak are sound shows only in the upstream tables. */
        if (!number_at(expected->pdata[first], "self_max"))
            assert_int_equal(total_of_calls(heap).count, total.count);
    }
    assert_int_equal(number, dumps->len);
}

/* An upstream table's rows, as objects. */
static json_t *name_columns(const json_t *table)
{
    const json_t *columns = json_object_get(table, "columns"), *rows = json_object_get(table, "rows");
    json_t *named = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_object();
        for (size_t column = 0; column < json_array_size(columns); column++)
            json_object_set(row, json_string_value(json_array_get(columns, column)),
                            json_array_get(json_array_get(rows, i), column));
        json_array_append_new(named, row);
    }
    return named;
}

static Object first_of_class(const Heap *heap, const char *name)
{
    for (Object object = 0; object < heap->count; object++)
        if (g_str_equal(class_name(heap, object), name))
            return object;
    fail_msg("no %s", name);
    return 0;
}

/* In these tests the rows are the objects of all dumps in the order of their ids. */
static void check_object_row(const GPtrArray *dumps, const json_t *row)
{
    Object object = (Object)number_at(row, "id");
    Dump **dump = (Dump **)dumps->pdata;
    for (; object >= (*dump)->heap->count; dump++)
        object -= (*dump)->heap->count;
    const Heap *heap = (*dump)->heap;
    const char *renamed = text_at(row, "deobfuscated_type_name");
    assert_string_equal(class_name(heap, object), renamed ? renamed : text_at(row, "type_name"));
    assert_int_equal(heap_shallow(heap, object), number_at(row, "self_size"));
    assert_int_equal(graph_reachable(&(*dump)->graph, object), number_at(row, "reachable"));
    assert_string_equal(root_type(heap, object), text_at(row, "root_type") ? text_at(row, "root_type") : "");
}

static void check_reference_row(const Heap *heap, const json_t *row)
{
    const char *renamed = text_at(row, "deobfuscated_field_name");
    const char *name = strrchr(renamed ? renamed : text_at(row, "field_name"), '.') + 1;
    Value value = heap_property(heap, (Object)number_at(row, "owner_id"), name);
    assert_int_equal(value.kind, json_is_null(json_object_get(row, "owned_id")) ? VALUE_NULL : VALUE_OBJECT);
    if (value.kind == VALUE_OBJECT)
        assert_int_equal(value.object, number_at(row, "owned_id"));
}

static void check_dominator_row(const Dump *dump, const json_t *row, const json_t *rows)
{
    Object object = first_of_class(dump->heap, text_at(row, "type_name"));
    const char *dominator = "GC roots";
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_equal(json_object_get(json_array_get(rows, i), "id"), json_object_get(row, "idom_id")))
            dominator = text_at(json_array_get(rows, i), "type_name");
    assert_string_equal(class_name(dump->heap, graph_dominator(&dump->graph, object)), dominator);
    assert_int_equal(graph_retained(&dump->graph, object), number_at(row, "dominated_size_bytes"));
    assert_int_equal(count_dominated(dump, object), number_at(row, "dominated_obj_count"));
}

static void check_superclass_row(const Heap *heap, const json_t *row)
{
    ClassId super = heap_class_of(heap, first_of_class(heap, text_at(row, "name")))->super;
    assert_int_equal(super != NO_CLASS, text_at(row, "superclass_name") != NULL);
    if (super != NO_CLASS)
        assert_string_equal(heap_name(heap, heap_class(heap, super)->name), text_at(row, "superclass_name"));
}

/* A table is known by a column that only its kind has. tests/cli/perfetto.sh checks the flame tables. */
static bool check_row(const GPtrArray *dumps, const json_t *rows, size_t index)
{
    const json_t *row = json_array_get(rows, index);
    const Dump *dump = dumps->pdata[0];
    const Heap *heap = dump->heap;
    if (json_object_get(row, "deobfuscated_type_name")) {
        check_object_row(dumps, row);
    } else if (json_object_get(row, "owned_id")) {
        check_reference_row(heap, row);
    } else if (json_object_get(row, "idom_id")) {
        check_dominator_row(dump, row, rows);
    } else if (json_object_get(row, "superclass_name")) {
        check_superclass_row(heap, row);
    } else if (json_object_get(row, "native_size")) {
        assert_int_equal(heap_native(heap, first_of_class(heap, text_at(row, "type_name"))),
                         number_at(row, "native_size"));
    } else if (json_object_get(row, "obj_count")) {
        assert_int_equal(tally_class(dump, text_at(row, "type_name")).count, number_at(row, "obj_count"));
        assert_int_equal(tally_class(dump, text_at(row, "type_name")).shallow, number_at(row, "size_bytes"));
    } else if (json_object_get(row, "long_value")) {
        assert_int_equal(heap_property(heap, 0, strrchr(text_at(row, "field_name"), '.') + 1).integer,
                         number_at(row, "long_value") + number_at(row, "int_value"));
    } else if (json_object_get(row, "owned")) {
        assert_string_equal(heap_link(heap, &(Hop){0}).name, text_at(row, "field_name"));
    } else if (json_object_get(row, "is_out_of_memory_error")) {
        assert_int_equal(heap->facts.exhausted != 0, number_at(row, "is_out_of_memory_error"));
    } else if (json_object_get(row, "retained")) {
        assert_int_equal(total_of_calls(((Dump *)dumps->pdata[index])->heap).bytes,
                         number_at(row, "retained"));
    } else if (json_object_get(row, "callsite_id") && number_at(row, "size") > 1) {
        const Call *call = &heap->calls[2 - index];
        assert_int_equal(call->bytes, number_at(row, "size"));
        assert_int_equal(call->count, number_at(row, "count"));
    } else {
        return false;
    }
    return true;
}

static size_t check_upstream(const GPtrArray *dumps, const json_t *tables)
{
    size_t checked = 0;
    for (size_t i = 0; i < json_array_size(tables); i++) {
        json_auto_t *rows = name_columns(json_array_get(tables, i));
        for (size_t row = 0; row < json_array_size(rows); row++)
            checked += check_row(dumps, rows, row);
    }
    return checked;
}

static void test_every_file_agrees_with_its_answers(void **state)
{
    (void)state;
    json_auto_t *answers = json_load_file(corpus_file("perfetto/expected.json"), 0, NULL);
    json_t *files = json_object_get(answers, "files"), *entry;
    const char *file;
    size_t upstream_rows = 0;
    json_object_foreach(files, file, entry) {
        print_message("%s\n", file);
        g_autoptr(GPtrArray) dumps = open_all(file);
        if (text_at(entry, "same_as"))
            entry = json_object_get(files, text_at(entry, "same_as"));
        if (json_object_get(entry, "dumps"))
            check_graphs(dumps, json_object_get(entry, "dumps"));
        else
            check_samples(dumps, json_object_get(entry, "samples"));
        upstream_rows += check_upstream(dumps, json_object_get(entry, "upstream"));
    }
    assert_in_range(upstream_rows, 100, SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_file_agrees_with_its_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
