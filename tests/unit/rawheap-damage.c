/* Rawheaps that are cut short, corrupt, without metadata or past 4 GiB. */
#include "formats/rawheap/types.h"
#include "support/rawheap_checks.h"
#include "support/rawheap_scenes.h"
#include "support/spelling.h"

#include <fcntl.h>
#include <unistd.h>

enum { DEMO_COMPONENTS = 22, ENTRY = 24, INDEX = 32 };

/* The demo without a trailer, and where its sections start. */
typedef struct {
    GByteArray *bytes;
    size_t roots, groups, names, objects, table, data, index, count;
} Sample;

static uint32_t get(const Sample *sample, size_t at)
{
    return bytes_le32((Bytes){sample->bytes->data, sample->bytes->len}, at);
}

static void put(Sample *sample, size_t at, uint64_t value)
{
    uint32_t stored = GUINT32_TO_LE((uint32_t)value);
    memcpy(sample->bytes->data + at, &stored, sizeof stored);
}

static Sample sample_new(bool version_2)
{
    const char *path = scratch_path("sample");
    assert_true(scene_write("demo", 0, (RawheapStyle){.version_2 = version_2, .bare = true}, path, NULL));
    Sample sample = {.bytes = read_dump(path)};
    sample.index = sample.bytes->len - INDEX;
    sample.roots = get(&sample, sample.index);
    sample.groups = sample.roots + get(&sample, sample.index + 4);
    sample.names = get(&sample, sample.index + 8);
    sample.objects = get(&sample, sample.index + 16);
    sample.count = get(&sample, sample.objects);
    sample.table = sample.objects + 8;
    sample.data = sample.table + sample.count * ENTRY;
    return sample;
}

static void sample_clear(Sample *sample)
{
    g_byte_array_unref(sample->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static const char *first_bytes(const Sample *sample, size_t size)
{
    return scratch_file("damaged", sample->bytes->data, size);
}

static const char *with_number(Sample *sample, size_t at, uint32_t value)
{
    uint32_t before = get(sample, at);
    put(sample, at, value);
    const char *path = first_bytes(sample, sample->bytes->len);
    put(sample, at, before);
    return path;
}

static void corrupt_counts_and_offsets_are_named(void **state G_GNUC_UNUSED)
{
    for (int version_2 = 0; version_2 < 2; version_2++) {
        g_auto(Sample) s = sample_new(version_2);
        const uint32_t huge = 0xfffffff0;
        assert_refused(with_number(&s, s.roots, huge), "root count");
        assert_refused(with_number(&s, s.roots + 4, 5), "address width");
        assert_refused(with_number(&s, s.groups, huge), "group of roots");
        assert_refused(with_number(&s, s.names, huge), "name section");
        assert_refused(with_number(&s, s.names + 8, huge), "name section");
        assert_refused(with_number(&s, s.names + 12, huge), "name section");
        assert_refused(with_number(&s, s.objects, MOST_OBJECTS), "object count");
        assert_refused(with_number(&s, s.objects, huge), "says that it has 4,294,967,280 objects");
        assert_refused(with_number(&s, s.objects, 0), "no objects");
        assert_refused(with_number(&s, s.objects + 4, 0), "no valid table");
        assert_refused(with_number(&s, s.index + 8, huge), "index points outside");
        assert_refused(with_number(&s, s.index + 20, huge), "past the end");
        if (version_2) {
            assert_refused(with_number(&s, s.table + 4, huge), "do not add up");
        } else {
            assert_refused(with_number(&s, s.table + 9 * ENTRY + 20, huge), "out of order");
            assert_refused(with_number(&s, s.roots + 4, 4), "32-bit");
        }
    }
}

static void a_cut_anywhere_is_noticed(void **state G_GNUC_UNUSED)
{
    for (int version_2 = 0; version_2 < 2; version_2++) {
        g_auto(Sample) s = sample_new(version_2);
        for (size_t size = 7; size < s.bytes->len; size += size < s.index - 500 ? 499 : 47) {
            if (size < s.table + ENTRY) {
                assert_refused(first_bytes(&s, size), "cut short before its first object");
                continue;
            }
            g_autoptr(Dump) dump = try_dump(first_bytes(&s, size), NULL);
            assert_non_null(dump);
            assert_true(dump->heap->facts.incomplete && notes_mention(dump->heap, "Cut short"));
            assert_int_equal(dump->heap->count, MIN(s.count, (size - s.table) / ENTRY));
            exercise_reader(dump->heap);
        }
    }
}

static void without_its_index_a_dump_has_all_its_leaks(void **state G_GNUC_UNUSED)
{
    g_auto(Sample) s = sample_new(false);
    g_autoptr(Dump) dump = open_dump(first_bytes(&s, s.index));
    assert_true(dump->heap->facts.incomplete);
    assert_int_equal(count_flagged(dump, "isDeleting_"), DEMO_COMPONENTS);
}

static void the_table_alone_names_objects_and_tells_strings(void **state G_GNUC_UNUSED)
{
    g_auto(Sample) s = sample_new(false);
    g_autoptr(Dump) whole = open_dump(first_bytes(&s, s.bytes->len));
    g_autoptr(Dump) cut = open_dump(first_bytes(&s, s.data));
    assert_int_equal(cut->heap->facts.shallow_bytes, whole->heap->facts.shallow_bytes);
    for (Object object = 0; object < s.count; object++) {
        const Class *class = heap_class_of(whole->heap, object);
        if (class->role == ROLE_STRING || (class->role == ROLE_INSTANCE && class->file))
            assert_string_equal(show_value(cut->heap, value_object(object)),
                                show_value(whole->heap, value_object(object)));
    }
}

static void a_trailer_after_a_cut_is_not_read_as_objects(void **state G_GNUC_UNUSED)
{
    g_auto(Sample) s = sample_new(false);
    g_autoptr(Dump) bare = open_dump(first_bytes(&s, s.data + 4000));
    g_byte_array_set_size(s.bytes, (guint)s.data + 4000 + 2008);
    memset(s.bytes->data + s.data + 4000, '{', 2000);
    put(&s, s.bytes->len - 8, s.data + 4000);
    put(&s, s.bytes->len - 4, 2000);
    g_autoptr(Dump) dump = open_dump(first_bytes(&s, s.bytes->len));
    assert_int_equal(dump->heap->note_count, bare->heap->note_count);
    for (size_t i = 0; i < bare->heap->note_count; i++)
        assert_true(notes_mention(dump->heap, heap_name(bare->heap, bare->heap->notes[i].text)));
}

static void random_damage_never_faults(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    size_t loaded = 0;
    for (int round = 0; round < 120; round++) {
        g_auto(Sample) s = sample_new(round % 2);
        /* Most rounds spare the layout, so that the damage gets as far as the objects. */
        size_t from = round % 8 < 2 ? 8 : s.data, width = round % 2 ? 1 : 8;
        for (int hits = round % 2 ? 2 : 200; hits > 0; hits--) {
            size_t at = from + g_rand_int(random) % (s.index - from - width) / width * width;
            size_t source = s.data + g_rand_int(random) % (s.index - s.data - width) / width * width;
            memmove(s.bytes->data + at, s.bytes->data + source, width);
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Dump) dump = try_dump(first_bytes(&s, s.bytes->len), &error);
        assert_true(dump || strstr(error->message, "is corrupt"));
        if (dump)
            exercise_reader(dump->heap);
        loaded += dump != NULL;
    }
    assert_true(loaded > 40);
}

static const char *metadata_file(size_t release)
{
    json_t *metadata = release_metadata(release);
    const char *path = scratch_path(releases[release]);
    assert_int_equal(json_dump_file(metadata, path, 0), 0);
    json_decref(metadata);
    return path;
}

static void metadata_is_guessed_or_given(void **state G_GNUC_UNUSED)
{
    enum { RELEASE_5_1 = 1, RELEASE_7_0 = 5 };
    g_auto(Sample) s = sample_new(false);
    const char *path = first_bytes(&s, s.bytes->len);
    g_autoptr(Dump) guessed = open_dump(path);
    assert_true(notes_mention(guessed->heap, "release 7.0 fits") && !guessed->heap->facts.incomplete);
    assert_int_equal(count_flagged(guessed, "isDeleting_"), DEMO_COMPONENTS);

    g_autoptr(Dump) given = open_dump_with(path, &(LoadOptions){.metadata = metadata_file(RELEASE_7_0)});
    assert_false(notes_mention(given->heap, "metadata") || given->heap->facts.incomplete);
    assert_int_equal(count_flagged(given, "isDeleting_"), DEMO_COMPONENTS);

    g_autoptr(Dump) wrong = open_dump_with(path, &(LoadOptions){.metadata = metadata_file(RELEASE_5_1)});
    assert_true(notes_mention(wrong->heap, "does not fit") && wrong->heap->facts.incomplete);

    static const char *const unusable[][2] = {{"{", "line 1"}, {"{}", "does not describe"}};
    for (size_t i = 0; i < G_N_ELEMENTS(unusable); i++) {
        LoadOptions options = {.metadata = scratch_file("bad.json", unusable[i][0], strlen(unusable[i][0]))};
        g_autoptr(GError) error = NULL;
        assert_null(dump_open(path, &options, NULL, &(Task){0}, &error));
        assert_non_null(strstr(error->message, unusable[i][1]));
    }
}

/* Writes the sample with each native pointer grown by a hole of 1.5 GiB, which takes no room on disk. */
static const char *write_stretched(Sample *s, const Heap *heap)
{
    const uint64_t hole = UINT64_C(3) << 29;
    const char *path = scratch_path("stretched");
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    uint64_t shift = 0;
    for (Object object = 0; object < s->count; object++) {
        size_t entry = s->table + object * ENTRY, start = s->table + get(s, entry + 20);
        size_t size = (object + 1 < s->count ? s->table + get(s, entry + ENTRY + 20) : s->index) - start;
        assert_int_equal(pwrite(file, s->bytes->data + start, size, (off_t)(start + shift)), size);
        put(s, entry + 20, start - s->table + shift);
        if (heap_native(heap, object)) {
            put(s, entry + 16, size + hole);
            shift += hole;
        }
    }
    put(s, s->index + 20, get(s, s->index + 20) + shift);
    assert_int_equal(pwrite(file, s->bytes->data, s->data, 0), s->data);
    assert_int_equal(pwrite(file, s->bytes->data + s->index, INDEX, (off_t)(s->index + shift)), INDEX);
    close(file);
    return path;
}

static void offsets_wrap_past_4_gib(void **state G_GNUC_UNUSED)
{
    g_auto(Sample) s = sample_new(false);
    g_autoptr(Dump) small = open_dump(first_bytes(&s, s.bytes->len));
    const char *path = write_stretched(&s, small->heap);
    g_autoptr(Dump) large = open_dump(path);
    assert_true(large->heap->file.size > UINT32_MAX && !large->heap->facts.incomplete);
    assert_int_equal(large->heap->facts.references, small->heap->facts.references);
    assert_int_equal(count_flagged(large, "isDeleting_"), DEMO_COMPONENTS);
    g_clear_pointer(&large, dump_unref);

    /* Offsets that wrapped must not be taken for small ones when the file ends before 4 GiB. */
    assert_int_equal(truncate(path, INT32_MAX), 0);
    g_autoptr(Dump) cut = open_dump(path);
    assert_true(cut->heap->facts.incomplete);
    for (Object object = (Object)s.count - 100; object < s.count; object++)
        assert_int_equal(heap_fields(cut->heap, object, true, 0, 0, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corrupt_counts_and_offsets_are_named),
        cmocka_unit_test(a_cut_anywhere_is_noticed),
        cmocka_unit_test(without_its_index_a_dump_has_all_its_leaks),
        cmocka_unit_test(the_table_alone_names_objects_and_tells_strings),
        cmocka_unit_test(a_trailer_after_a_cut_is_not_read_as_objects),
        cmocka_unit_test(random_damage_never_faults),
        cmocka_unit_test(metadata_is_guessed_or_given),
        cmocka_unit_test(offsets_wrap_past_4_gib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
