/* HPROF framing, values, sizes and roots, in sound files and in damaged ones. */
#include "formats/formats.h"
#include "heap/builder.h"
#include "support/hprof_checks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void values_of_every_type(void **state)
{
    (void)state;
    for (unsigned id_size = 4; id_size <= 8; id_size += 4) {
        g_autoptr(Hprof) hprof = hprof_new("1.0.2", id_size);
        hprof_class(hprof, "Base", NULL, "Ii");
        uint64_t class = hprof_class(hprof, "All", "Base", "Zz Cc Ff Dd Bb Ss Ii Jj Lnone Lgone Ltext");
        uint64_t text = hprof_string(hprof, "caf\xe9");
        uint64_t all = hprof_object(hprof, "All", {"z", 1}, {"c", 0xffff}, {"f", 0x3dcccccd},
                                    {"d", 0xbfd0000000000000}, {"b", 0xff}, {"s", 0xfffe}, {"i", 0xfffffffd},
                                    {"j", UINT64_C(1) << 63}, {"gone", 0x7770}, {"text", text});
        uint64_t shorts = hprof_primitives(hprof, 'S', "\0\1\xff\xff", 2);
        uint64_t stripped = hprof_primitives(hprof, 'I', NULL, 2);
        hprof_static(hprof, "All", "Jtotal", 7);
        hprof_static(hprof, "All", "L<resolved_references>", shorts);
        hprof_static(hprof, "All", "Lone", all);
        g_autoptr(Dump) dump = hprof_open(hprof);
        const Heap *heap = dump->heap;
        assert_string_equal(spell_contents(heap, all),
                            ".z=true .c=65535 .f=0.1 .d=-0.25 .b=-1 .s=-2 .i=-3 .j=-9223372036854775808 "
                            ".none=null .gone=? .text=\"café\" .Base.i=0");
        assert_string_equal(spell_hop(heap, object_with_id(heap, all), object_with_id(heap, text)), ".text");
        assert_string_equal(spell_hop(heap, object_with_id(heap, all), object_with_id(heap, class)),
                            "classclass");
        assert_string_equal(spell_contents(heap, class),
                            ".total=7 .one=All vm:class loader=null classsuperclass=Base");
        assert_int_equal(heap_property(heap, object_with_id(heap, class), "total").integer, 7);
        assert_int_equal(heap_property(heap, object_with_id(heap, all), "total").kind, VALUE_ABSENT);
        assert_string_equal(spell_contents(heap, shorts), "[0]=1 [1]=-1");
        assert_string_equal(spell_contents(heap, stripped), "");
        assert_int_equal(heap_outline(heap, object_with_id(heap, stripped)).length, 2);
        assert_string_equal(class_name_of(heap, object_with_id(heap, stripped)), "int[]");
    }
}

static void strings_of_every_runtime(void **state)
{
    (void)state;
    static const struct {
        const char *fields, *data, *expected;
        char type;
        size_t length;
        HprofValue values[3];
        int high_byte_shift;
    } cases[] = {
        {"Lvalue Ioffset Icount", "\0a\0b\0c\0d", "\"bc\"", 'C', 4, {{"offset", 1}, {"count", 2}}},
        {"Lvalue Ioffset Icount", "\0a\0b", "\"b\"", 'C', 2, {{"offset", 1}, {"count", 99}}},
        {"Lvalue", "\x4e\x2d\xd8\x3d\xde\x00\xdc\x00", "\"中😀\uFFFD\"", 'C', 4},
        {"Lvalue Bcoder", "\x2d\x4e", "\"中\"", 'B', 2, {{"coder", 1}}},
        {"Lvalue Bcoder", "\x4e\x2d", "\"中\"", 'B', 2, {{"coder", 1}}, 8},
        {"Icount Lvalue", "art", "\"art\"", 'B', 3, {{"count", 6}}},
        {"Icount Lvalue", NULL, "java.lang.String", 'B', 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Hprof) hprof = hprof_new("1.0.2", 8);
        hprof_class(hprof, "java/lang/String", NULL, cases[i].fields);
        hprof_class(hprof, "java/lang/StringUTF16", NULL, "");
        hprof_static(hprof, "java/lang/StringUTF16", "IHI_BYTE_SHIFT", cases[i].high_byte_shift);
        uint64_t string = hprof_instance(hprof, "java/lang/String", cases[i].values);
        hprof_set(hprof, string, "value",
                  hprof_primitives(hprof, cases[i].type, cases[i].data, cases[i].length));
        g_autoptr(Dump) dump = hprof_open(hprof);
        assert_string_equal(spell_value(dump->heap, value_object(object_with_id(dump->heap, string))),
                            cases[i].expected);
    }
}

static void names_read_as_in_source(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        {"[[Ljava/util/Map$Entry;", "java.util.Map$Entry[][]"}, {"[[Z", "boolean[][]"},
        {"a/B$$Lambda$3+0x00007f3c2c003c00", "a.B$$Lambda"},    {"a/B$$Lambda$3/1831932724", "a.B$$Lambda"},
        {"a/B$$Lambda.0x00007f3c2c003c00", "a.B$$Lambda"},      {"a.B$$Lambda$3", "a.B$$Lambda$3"},
        {"LambdaForm$MH+0x00007f3c2c003c00", "LambdaForm$MH"},  {"X\xed\xa0\xb5\xed\xb2\xb3", "X𝒳"},
    };
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 8);
    uint64_t ids[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ids[i] = hprof_class(hprof, names[i][0], NULL, "");
    g_autoptr(Dump) dump = hprof_open(hprof);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(class_name_of(dump->heap, object_with_id(dump->heap, ids[i])), names[i][1]);
}

static void sizes_follow_the_vm(void **state)
{
    (void)state;
    static const struct {
        const char *version;
        unsigned id_size, reference, array_header; /* the last two as Unsafe states them */
        uint64_t instance, array;
    } cases[] = {
        {"1.0.2", 8, 4, 16, 24, 32}, {"1.0.2", 8, 8, 16, 32, 40}, {"1.0.2", 8, 8, 24, 40, 48},
        {"1.0.2", 8, 4, 12, 24, 24}, {"1.0.1", 8, 0, 0, 40, 48},  {"1.0.1", 4, 0, 0, 24, 24},
        {"1.0.3", 4, 0, 0, 17, 24},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Hprof) hprof = hprof_new(cases[i].version, cases[i].id_size);
        hprof_class(hprof, "jdk.internal.misc.Unsafe", NULL, "");
        hprof_static(hprof, "jdk.internal.misc.Unsafe", "IARRAY_OBJECT_INDEX_SCALE", cases[i].reference);
        hprof_static(hprof, "jdk.internal.misc.Unsafe", "IARRAY_BYTE_BASE_OFFSET", cases[i].array_header);
        hprof_class(hprof, "Pair", NULL, "La Lb Zflag");
        uint64_t pair = hprof_object(hprof, "Pair", {0}), array = hprof_array(hprof, 0, 0, 0);
        g_autoptr(Dump) dump = hprof_open(hprof);
        assert_int_equal(heap_shallow(dump->heap, object_with_id(dump->heap, pair)), cases[i].instance);
        assert_int_equal(heap_shallow(dump->heap, object_with_id(dump->heap, array)), cases[i].array);
    }
}

static void only_the_referent_is_weak(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 8);
    hprof_class(hprof, "Entry", "java.lang.ref.WeakReference", "Lvalue");
    hprof_class(hprof, "Impostor", NULL, "Lreferent");
    uint64_t key = hprof_string(hprof, "key"), value = hprof_string(hprof, "value");
    uint64_t held = hprof_string(hprof, "held"), listed = hprof_string(hprof, "listed as unreachable");
    hprof_root(hprof, 0x01, hprof_object(hprof, "Entry", {"referent", key}, {"value", value}));
    hprof_root(hprof, 0x01, hprof_object(hprof, "Impostor", {"referent", held}));
    hprof_root(hprof, 0x90, listed);
    hprof_root(hprof, 0x01, 0x7770);
    g_autoptr(Dump) dump = hprof_open(hprof);
    assert_false(graph_reachable(&dump->graph, object_with_id(dump->heap, key)));
    assert_true(graph_reachable(&dump->graph, object_with_id(dump->heap, value)));
    assert_true(graph_reachable(&dump->graph, object_with_id(dump->heap, held)));
    assert_false(graph_reachable(&dump->graph, object_with_id(dump->heap, listed)));
}

static void roots_name_their_thread_and_frame(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 8);
    hprof_class(hprof, "shop/Job", NULL, "");
    hprof_class(hprof, "java/lang/OutOfMemoryError", NULL, "");
    uint64_t job = hprof_object(hprof, "shop/Job", {0});
    uint64_t worker = hprof_thread(hprof, "worker", "shop/Job", "run", 12, job);
    uint64_t main_thread = hprof_thread(hprof, "main", "java/lang/OutOfMemoryError", "<init>", -1, worker);
    g_autoptr(Dump) dump = hprof_open(hprof);
    const Heap *heap = dump->heap;
    assert_string_equal(root_detail(heap, object_with_id(heap, job), "Java frame"),
                        "thread \"worker\" at shop.Job.run(Source.java:12)");
    assert_string_equal(root_detail(heap, object_with_id(heap, worker), "thread object"),
                        "thread \"worker\"");
    assert_false(heap_class_of(heap, object_with_id(heap, worker))->lasting);
    assert_true(heap_class_of(heap, object_with_id(heap, main_thread))->lasting);
    assert_true(notes_mention(heap, "thread \"main\""));
}

static void dumps_of_one_file_stay_apart(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 4);
    uint64_t id = hprof_string(hprof, "first");
    hprof_end_dump(hprof);
    assert_int_equal(hprof_string(hprof, "second"), id);
    hprof_end_dump(hprof);
    const char *path = scratch_file("two.hprof", hprof_bytes(hprof)->data, hprof_bytes(hprof)->len - 1);
    for (unsigned number = 0; number < 2; number++) {
        g_autoptr(Dump) dump = open_dump_with(path, &(LoadOptions){.dump = number});
        assert_int_equal(dump->heap->dump_count, 2);
        assert_int_equal(dump->heap->facts.incomplete, number == 1);
        assert_string_equal(spell_value(dump->heap, value_object(object_with_id(dump->heap, id))),
                            number ? "\"second\"" : "\"first\"");
    }
    g_autoptr(GError) error = NULL;
    assert_null(dump_open(path, &(LoadOptions){.dump = 2}, NULL, &(Task){0}, &error));
    assert_string_equal(error->message, "has no dump 3; it holds 2");
}

/* Two records of nothing, which take no room on disk, put the whole dump past 4 GiB. */
static void offsets_past_32_bits(void **state)
{
    (void)state;
    enum { HEADER = 31, RECORD_HEADER = 9 };
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 8);
    uint64_t far = hprof_array(hprof, 0, hprof_string(hprof, "far"));
    hprof_end_dump(hprof);
    const GByteArray *bytes = hprof_bytes(hprof);
    const char *path = scratch_file("far.hprof", bytes->data, HEADER);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    off_t at = HEADER;
    for (int i = 0; i < 2; i++, at += RECORD_HEADER + (off_t)0x90000000)
        assert_int_equal(pwrite(file, "\x0d\0\0\0\0\x90\0\0\0", RECORD_HEADER, at), RECORD_HEADER);
    assert_int_equal(pwrite(file, bytes->data + HEADER, bytes->len - HEADER, at), bytes->len - HEADER);
    close(file);
    g_autoptr(Dump) dump = open_dump(path);
    assert_string_equal(spell_contents(dump->heap, far), "[0]=null [1]=\"far\"");
}

static void bad_headers_are_refused(void **state)
{
    (void)state;
#define REFUSED(text, cause) assert_refused(scratch_file("bad.hprof", text, sizeof(text) - 1), cause)
    REFUSED("JAVA PROFILE 1.0.2\0\0", "cut short inside its HPROF header");
    REFUSED("JAVA PROFILE 1.0.1, created Mon Jan  4 10:00:00 2010\n", "format=b");
    REFUSED("JAVA PROFILE 6.0.1\0\0\0\0\4________", "version");
    REFUSED("JAVA PROFILE 1.0.2\0\0\0\0\5________", "5 bytes, not 4 or 8");
    REFUSED("JAVA PROFILE 1.0.2\0\0\0\0\4________", "without a heap dump");
    REFUSED("JAVA PROFILE 1.0.2\0\0\0\0\4________\1____\0\0\1\0abc", "cut short before its first object");
}

static void damage_loses_only_its_segment(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        size_t size;
    } faults[] = {{"\x77", 1}, {"\x22IDID____\xff\xff\xff\xffIDID", 17}, {"\x23IDID____\0\0\0\0\3", 14}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(Hprof) hprof = hprof_new("1.0.2", 4);
        uint64_t before = hprof_string(hprof, "before");
        hprof_raw(hprof, faults[i].bytes, faults[i].size);
        uint64_t lost = hprof_string(hprof, "lost");
        hprof_end_segment(hprof);
        uint64_t array = hprof_array(hprof, before, lost);
        g_autoptr(Dump) dump = hprof_open(hprof);
        assert_true(dump->heap->facts.incomplete);
        assert_true(notes_mention(dump->heap, "1 segment could not be read to the end"));
        assert_string_equal(spell_contents(dump->heap, array), "[0]=\"before\" [1]=?");
    }
}

static void a_segment_whose_length_was_never_written(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 8);
    hprof_end_segment(hprof);
    uint64_t string = hprof_string(hprof, "text");
    g_autoptr(Dump) dump = open_dump(hprof_save(hprof));
    assert_true(notes_mention(dump->heap, "cut short"));
    assert_string_equal(class_name_of(dump->heap, object_with_id(dump->heap, string)), "java.lang.String");
}

static void superclasses_may_be_deep_or_loop(void **state)
{
    (void)state;
    enum { DEPTH = 2000 };
    g_autoptr(Hprof) hprof = hprof_new("1.0.2", 4);
    hprof_class(hprof, "Egg", "Hen", "");
    hprof_class(hprof, "Hen", "Egg", "");
    hprof_class(hprof, "C0", "Egg", "");
    for (int i = 1; i <= DEPTH; i++) {
        g_autofree char *name = g_strdup_printf("C%d", i), *super = g_strdup_printf("C%d", i - 1);
        hprof_class(hprof, name, super, i == 1 ? "Ideep" : "");
    }
    uint64_t id = hprof_object(hprof, "C2000", {"deep", 5});
    g_autoptr(Dump) dump = hprof_open(hprof);
    assert_string_equal(spell_contents(dump->heap, id), ".deep=5");
}

/* Tells whether the bytes make a complete heap. They are copied so that a sanitizer sees reads past the end.
 */
static bool opens_whole(const uint8_t *data, size_t size)
{
    g_autofree uint8_t *copy = g_memdup2(data, size);
    g_autoptr(Store) store = store_new(NULL, "damaged");
    Bytes file = {copy, size};
    if (!builder_run(&hprof_reader, file, &(LoadOptions){0}, store, &(Task){.threads = 1}, NULL))
        return false;
    g_autoptr(Heap) heap = heap_attach(&hprof_reader, file, store);
    exercise_reader(heap);
    for (const char *const *name = hprof_reader.predicates; *name && heap->count; name++)
        predicate_outcome(heap, *name, heap_id(heap, 0));
    return !heap->facts.incomplete;
}

static void no_cut_passes_for_whole_and_no_byte_faults(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = hprof_new("1.0.3", 4);
    hprof_sample(hprof);
    const GByteArray *bytes = hprof_bytes(hprof);
    assert_true(opens_whole(bytes->data, bytes->len));
    for (size_t at = 0; at < bytes->len; at += 3) {
        assert_false(opens_whole(bytes->data, at));
        g_autofree uint8_t *changed = g_memdup2(bytes->data, bytes->len);
        changed[at] ^= 1 << at % 8;
        opens_whole(changed, bytes->len);
    }
}

static void threads_do_not_change_the_index(void **state)
{
    (void)state;
    static const char filler[60000];
    g_autoptr(Hprof) hprof = hprof_new("1.0.3", 4);
    uint64_t last = 0;
    for (int i = 0; i < 20000; i++) {
        last = hprof_array(hprof, last, hprof_primitives(hprof, 'B', filler, i % 100 ? 1 : sizeof filler));
        if (i % 1000 == 0)
            hprof_end_segment(hprof);
    }
    hprof_root(hprof, 0x01, last);
    hprof_end_dump(hprof);
    const char *path = hprof_save(hprof);
    g_autoptr(Dump) one = dump_open(path, &(LoadOptions){0}, NULL, &(Task){.threads = 1}, NULL);
    g_autoptr(Dump) many = dump_open(path, &(LoadOptions){0}, NULL, &(Task){.threads = 5}, NULL);
    assert_true(one->graph.reachable.objects > 40000);
    static const char *const columns[] = {"class", "refs", "shallow", "hprof.low-offsets"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        Bytes left = store_get(one->store, columns[i]), right = store_get(many->store, columns[i]);
        assert_true(left.size > 0 && left.size == right.size);
        assert_memory_equal(left.data, right.data, left.size);
    }
    g_autoptr(GError) error = NULL;
    assert_null(dump_open(path, &(LoadOptions){0}, NULL, &(Task){.cancelled = true}, &error));
    assert_true(error_is_cancellation(error));
}

/* The file is one segment of empty arrays, mapped over and over. */
static void too_many_objects_are_only_counted(G_GNUC_UNUSED void **state)
{
    enum { SEGMENT = 1 << 20, ARRAY = 14, TIMES = MOST_OBJECTS / (SEGMENT / ARRAY - 1) + 1 };
    static const char header[] = "JAVA PROFILE 1.0.2\0\0\0\0\4\0\0\0\0\0\0\0\0";
    g_autoptr(GString) segment = g_string_new_len("\x1c\0\0\0\0\0\x0f\xff\xf7"
                                                  "\1\0\0\0\1\0\0\0\1",
                                                  18);
    while (segment->len < SEGMENT)
        g_string_append_len(segment, "\x23\0\0\0\1\0\0\0\0\0\0\0\0\x08", ARRAY);
    int file = open(scratch_file("segment", segment->str, segment->len), O_RDONLY | O_CLOEXEC);
    size_t size = (size_t)SEGMENT * (TIMES + 1);
    uint8_t *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (size_t at = SEGMENT; at < size; at += SEGMENT)
        assert_true(mmap(memory + at, SEGMENT, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
    uint8_t *start = memcpy(memory + SEGMENT - (sizeof header - 1), header, sizeof header - 1);

    g_autoptr(Store) store = store_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    assert_false(builder_run(&hprof_reader, (Bytes){start, (size_t)(memory + size - start)},
                             &(LoadOptions){0}, store, &(Task){0}, &error));
    assert_string_equal(error->message, "has more objects than the limit of 268,435,454");
    munmap(memory, size);
    close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_every_type),
        cmocka_unit_test(strings_of_every_runtime),
        cmocka_unit_test(names_read_as_in_source),
        cmocka_unit_test(sizes_follow_the_vm),
        cmocka_unit_test(only_the_referent_is_weak),
        cmocka_unit_test(roots_name_their_thread_and_frame),
        cmocka_unit_test(dumps_of_one_file_stay_apart),
        cmocka_unit_test(offsets_past_32_bits),
        cmocka_unit_test(too_many_objects_are_only_counted),
        cmocka_unit_test(bad_headers_are_refused),
        cmocka_unit_test(damage_loses_only_its_segment),
        cmocka_unit_test(a_segment_whose_length_was_never_written),
        cmocka_unit_test(superclasses_may_be_deep_or_loop),
        cmocka_unit_test(no_cut_passes_for_whole_and_no_byte_faults),
        cmocka_unit_test(threads_do_not_change_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
