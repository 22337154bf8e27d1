/* Real HPROF dumps against the answers of VisualVM, igraph and the JVM itself. */
#include "support/hprof_checks.h"

#include <inttypes.h>
#include <jansson.h>

typedef struct {
    Dump *dump;
    const Heap *heap;
    json_t *expected;
    const char *name;
} Case;

#define NUMBER(json, key) ((uint64_t)json_integer_value(json_object_get(json, key)))
#define TEXT(json, key) json_string_value(json_object_get(json, key))
#define ROWS(json, key) json_object_get(json, key)

static uint64_t id_in(const json_t *row, const char *key)
{
    return g_ascii_strtoull(TEXT(row, key), NULL, 16);
}

static Object object_of(const Heap *heap, const json_t *row)
{
    return object_with_id(heap, id_in(row, "id"));
}

/* Of all that is reachable: id, dominator, distance, and how many objects it retains. */
static void check_dominators(const Case *test)
{
    const Heap *heap = test->heap;
    const Graph *graph = &test->dump->graph;
    g_autofree Keyed *order = g_new(Keyed, heap->count);
    g_autofree uint32_t *retained = g_new0(uint32_t, heap->count + 1);
    size_t count = 0;
    for (Object object = 0; object < heap->count; object++)
        if (graph_reachable(graph, object))
            order[count++] = (Keyed){~graph_distance(graph, object), object};
    assert_int_equal(count, NUMBER(test->expected, "reachable"));
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++) {
        retained[graph_dominator(graph, order[i].item)] += ++retained[order[i].item];
        order[i].key = heap_id(heap, order[i].item);
    }
    sort_keyed(order, count);
    g_autoptr(GString) table = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        Object object = order[i].item;
        g_string_append_printf(table, "%" PRIx64 "\t%" PRIx64 "\t%u\t%u\n", order[i].key,
                               heap_id(heap, graph_dominator(graph, object)), graph_distance(graph, object),
                               retained[object]);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, table->str, -1);
    assert_string_equal(digest, TEXT(test->expected, "tsv_sha256"));
}

typedef struct {
    uint64_t count, bytes, reachable;
} Tally;

static Tally tally(const Case *test, const char *class)
{
    Tally total = {0};
    for (Object object = 0; object < test->heap->count; object++) {
        if (heap_role(test->heap, object) != ROLE_CLASS &&
            g_str_equal(class_name_of(test->heap, object), class)) {
            total.count++;
            total.bytes += heap_shallow(test->heap, object);
            total.reachable += graph_reachable(&test->dump->graph, object);
        }
    }
    return total;
}

static void check_counts(const Case *test)
{
    const json_t *expected = test->expected, *row;
    size_t i;
    assert_int_equal(test->heap->facts.objects, NUMBER(expected, "classes") + NUMBER(expected, "instances") +
                                                    NUMBER(expected, "arrays"));
    assert_false(test->heap->facts.incomplete);
    json_array_foreach(ROWS(expected, "top_by_count"), i, row) {
        assert_int_equal(tally(test, TEXT(row, "name")).count, NUMBER(row, "count"));
        assert_int_equal(tally(test, TEXT(row, "name")).reachable, NUMBER(row, "reachable"));
    }
    json_array_foreach(ROWS(expected, "planted"), i, row)
        assert_int_equal(tally(test, TEXT(row, "class")).reachable, NUMBER(row, "strongly_reachable"));
}

static void check_sizes(const Case *test)
{
    const json_t *row;
    size_t i;
    json_array_foreach(ROWS(test->expected, "jvm_histogram"), i, row) {
        Tally ours = tally(test, TEXT(row, "name"));
        assert_int_equal(ours.count, NUMBER(row, "count"));
        if (!g_str_has_suffix(TEXT(row, "name"), "Loader")) /* the VM adds a field that no dump shows */
            assert_int_equal(ours.bytes, NUMBER(row, "bytes"));
    }
    /* VisualVM mistakes an array's header where references are wide, and the agent's ids for addresses. */
    if (strstr(test->name, "wide") || strstr(test->name, "64") || strstr(test->name, "agent"))
        return;
    assert_int_equal(test->dump->graph.reachable.bytes, NUMBER(test->expected, "reachable_size"));
    json_array_foreach(ROWS(test->expected, "objects"), i, row)
        assert_int_equal(graph_retained(&test->dump->graph, object_of(test->heap, row)),
                         NUMBER(row, "retained"));
}

static void check_string(const Heap *heap, const json_t *string)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *hex = TEXT(string, "utf16be");
    for (size_t at = 0; hex[at]; at += 4) {
        gunichar2 units[2] = {0};
        for (size_t i = 0; i < 8 && hex[at + i]; i++)
            units[i / 4] = (gunichar2)(units[i / 4] << 4 | g_ascii_xdigit_value(hex[at + i]));
        g_autofree gunichar *pair =
            units[0] >> 10 == 0x36 ? g_utf16_to_ucs4(units, 2, NULL, NULL, NULL) : NULL;
        g_string_append_unichar(expected, pair ? *pair : units[0] >> 11 == 0x1b ? 0xfffd : units[0]);
        at += pair ? 4 : 0;
    }
    assert_true(heap_text(heap, object_of(heap, string), SIZE_MAX, text));
    assert_true(g_string_equal(text, expected));
    assert_int_equal(heap_outline(heap, object_of(heap, string)).length, strlen(hex) / 4);
}

static void check_values(const Case *test)
{
    const Heap *heap = test->heap;
    const json_t *row, *fields = json_object_get(test->expected, "fields");
    const json_t *odd = json_object_get(test->expected, "odd_class");
    size_t i;
    json_array_foreach(ROWS(test->expected, "strings"), i, row)
        check_string(heap, row);
    json_array_foreach(ROWS(fields, "values"), i, row) {
        Field field;
        heap_fields(heap, object_of(heap, fields), false, i, 1, &field);
        assert_true(g_str_has_suffix(field.link.name, json_string_value(json_array_get(row, 1))));
        const char *value = json_string_value(json_array_get(row, 3));
        if (field.value.kind == VALUE_OBJECT)
            assert_int_equal(heap_id(heap, field.value.object), g_ascii_strtoull(value, NULL, 16));
        else
            assert_string_equal(spell_value(heap, field.value), value);
    }
    if (odd) {
        Object object = object_with_id(heap, id_in(odd, "instance"));
        assert_string_equal(class_name_of(heap, object), TEXT(odd, "name"));
        assert_string_equal(spell_value(heap, heap_property(heap, object, TEXT(odd, "field"))), "\"中文 😀\"");
    }
}

static void check_android(const Case *test)
{
    const Heap *heap = test->heap;
    const json_t *row, *android = json_object_get(test->expected, "android");
    size_t i;
    json_array_foreach(ROWS(android, "watched"), i, row) {
        const json_t *referent = json_object_get(row, "referent");
        if (json_is_object(referent))
            assert_int_equal(predicate_outcome(heap, "watched", id_in(referent, "id")) == PASSES,
                             json_is_true(json_object_get(row, "leak")));
    }
    json_array_foreach(ROWS(android, "views"), i, row)
        assert_int_equal(predicate_outcome(heap, "dead-view", id_in(row, "id")),
                         json_is_true(json_object_get(row, "leak")) ? PASSES : FAILS);
    json_array_foreach(ROWS(android, "live_activities"), i, row)
        assert_true(heap_class_of(heap, object_of(heap, row))->lasting);
    json_array_foreach(ROWS(android, "native_sizes"), i, row)
        assert_int_equal(heap_native(heap, object_of(heap, row)), NUMBER(row, "native"));
}

/* Whatever release of the library made it, a container lists as many entries as it claims, and nothing but
 * storage lies between it and them. */
static void check_containers(const Case *test)
{
    const Heap *heap = test->heap;
    size_t containers = 0;
    for (Object object = 0; object < heap->count; object++) {
        if (heap_role(heap, object) < ROLE_ARRAY || heap_role(heap, object) > ROLE_SET ||
            g_str_has_suffix(class_name_of(heap, object), "[]") ||
            !graph_reachable(&test->dump->graph, object))
            continue;
        size_t count = heap_fields(heap, object, false, 0, 0, NULL), entries = 0;
        g_autofree Field *fields = g_new(Field, count + 1);
        heap_fields(heap, object, false, 0, count, fields);
        for (size_t i = 0; i < count; i++) {
            if (fields[i].link.kind < LINK_ELEMENT || fields[i].link.kind > LINK_ENTRY)
                continue;
            if (entries++ == 0 && fields[i].value.kind == VALUE_OBJECT)
                assert_null(strstr(spell_hop(heap, object, fields[i].value.object), "vm:"));
        }
        assert_int_equal(entries, heap_outline(heap, object).length);
        Value size = heap_property(heap, object, "size");
        if (size.kind == VALUE_INTEGER && !strstr(class_name_of(heap, object), "Properties"))
            assert_int_equal(entries, size.integer);
        containers += entries > 0;
    }
    assert_true(containers > 10);
}

static const char *plain_file(const char *name)
{
    g_autofree char *in_corpus = g_strconcat("hprof/", name, NULL);
    const char *path = corpus_file(in_corpus), *plain = scratch_path("gunzipped.hprof");
    if (!g_str_has_suffix(name, ".gz"))
        return path;
    const char *command[] = {"sh", "-c", "gzip -dc <\"$0\" >\"$1\"", path, plain, NULL};
    assert_true(
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
    return plain;
}

static void check_dump(const char *name, unsigned number, json_t *expected)
{
    g_autoptr(Dump) dump = open_dump_with(plain_file(name), &(LoadOptions){.dump = number});
    Case test = {dump, dump->heap, expected, name};
    check_dominators(&test);
    check_counts(&test);
    check_sizes(&test);
    check_values(&test);
    check_android(&test);
    check_containers(&test);
    exercise_reader(dump->heap);
}

static void agrees_with_other_tools(void **state)
{
    json_t *all = json_load_file(corpus_file("hprof/expected.json"), 0, NULL);
    json_t *expected = json_object_get(json_object_get(all, "files"), *state);
    assert_non_null(expected);
    check_dump(*state, 0, expected);
    if (json_object_get(expected, "second_dump"))
        check_dump(*state, 1, json_object_get(expected, "second_dump"));
    json_decref(all);
}

#define CORPUS_TEST(name)                                      \
    {                                                          \
        name, agrees_with_other_tools, .initial_state = (name) \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        CORPUS_TEST("android-service-binder.hprof"), CORPUS_TEST("android-service-binder-ignored.hprof"),
        CORPUS_TEST("jdk17-android-shaped.hprof"),   CORPUS_TEST("jdk17-leaky-1.hprof"),
        CORPUS_TEST("jdk17-leaky-2.hprof.gz"),       CORPUS_TEST("jdk17-wide-all.hprof"),
        CORPUS_TEST("mat-jdk5-64bit.hprof"),         CORPUS_TEST("mat-jdk6-32bit.hprof"),
        CORPUS_TEST("mat-jdk6-x64.hprof"),           CORPUS_TEST("mat-jdk7-agent-two-dumps.hprof"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
