/* Counts that a small file merely claims, and input past each limit, are dealt with in a second of processor
 * time and a gigabyte of address space. */
#include "analysis/report_file.h"
#include "fuzz/samples.h"
#include "input/input.h"
#include "input/leak_list.h"
#include "input/unpack.h"
#include "query/filter.h"
#include "support/hprof_writer.h"
#include "support/pack.h"
#include "support/perfetto_writer.h"
#include "support/rawheap_scenes.h"
#include "support/support.h"
#include "symbols/symbols.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

/* Sanitizers reserve terabytes, and are several times slower. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): gcc lacks it */
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer) || \
    __has_feature(thread_sanitizer)
enum { SANITIZED = true, SECONDS = 20 };
#else
enum { SANITIZED = false, SECONDS = 1 };
#endif

enum { MEMORY = 1000 * 1000 * 1000, DEEP = 1000000 };

/* Each thread reserves address space for its stack and its arena. */
static Task task = {.threads = 2};

static void on_overtime(int number G_GNUC_UNUSED)
{
    static const char message[] = "an input took too much processor time\n";
    _exit(write(STDERR_FILENO, message, strlen(message)) < 0 ? 2 : 1);
}

static void allow(int seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

typedef void Attempt(const char *path, GError **error);

static void open_as_dump(const char *path, GError **error)
{
    Dump *dump = dump_open(path, &(LoadOptions){0}, NULL, &task, error);
    if (dump)
        check_field_counts(dump->heap);
    g_clear_pointer(&dump, dump_unref);
}

static void open_as_operand(const char *path, GError **error)
{
    GPtrArray *inputs = input_find(path, NULL, &task, error);
    g_clear_pointer(&inputs, g_ptr_array_unref);
}

/* With no cause, it is enough that the attempt ends. Frees the file. */
static void expect(Attempt *attempt, GString *file, const char *cause)
{
    const char *path = memory_file((Bytes){(const uint8_t *)file->str, file->len});
    g_string_free(file, true);
    g_autoptr(GError) error = NULL;
    allow(SECONDS);
    attempt(path, &error);
    allow(0);
    if (cause && !(error && strstr(error->message, cause)))
        fail_msg("expected \"%s\", got \"%s\"", cause, error ? error->message : "no error");
}

static GString *read_file(const char *path)
{
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    return g_string_new_len((const char *)file->bytes.data, (gssize)file->bytes.size);
}

static GString *spliced(const GString *file, size_t at, size_t length, const void *bytes, size_t size)
{
    GString *copy =
        g_string_erase(g_string_new_len(file->str, (gssize)file->len), (gssize)at, (gssize)length);
    return g_string_insert_len(copy, (gssize)at, bytes, (gssize)size);
}

static GString *with_word(const GString *file, size_t at, uint32_t word)
{
    return spliced(file, at, sizeof word, &word, sizeof word);
}

static GString *repeated(const char *start, const char *piece, size_t size, size_t times)
{
    GString *text = g_string_new(start);
    while (times-- > 0)
        g_string_append_len(text, piece, (gssize)size);
    return text;
}

static uint32_t word_at(const GString *file, size_t at)
{
    return bytes_le32((Bytes){(const uint8_t *)file->str, file->len}, at);
}

static void memory_is_capped(void **state G_GNUC_UNUSED)
{
    if (SANITIZED)
        skip();
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY, MEMORY}), 0);
    assert_null(g_try_malloc(MEMORY));
}

/* Just within the limit on objects, so that only the file's size speaks against it. */
enum { CLAIM = MOST_OBJECTS - 1 };

/* Whatever the word at each place counts, it now claims a vast number. */
static void claim_in_words(const GString *file, size_t begin, size_t end, size_t step, bool big_endian)
{
    for (size_t at = begin; at + 4 <= MIN(end, file->len); at += step)
        expect(open_as_dump, with_word(file, at, big_endian ? GUINT32_TO_BE(CLAIM) : GUINT32_TO_LE(CLAIM)),
               NULL);
}

static void claim_in_varints(const GString *file)
{
    static const char *const varints[] = {"\xf0\xff\xff\x7f", "\xff\xff\xff\xff\xff\xff\xff\xff\x7f"};
    for (size_t at = 0; at < file->len; at++)
        expect(open_as_dump, spliced(file, at, 1, varints[at % 2], strlen(varints[at % 2])), NULL);
}

static void claim_in_decimals(const GString *file)
{
    g_autofree char *claim = g_strdup_printf("%d", CLAIM);
    for (size_t at = 0, digits; at < file->len; at += MAX(digits, 1)) {
        digits = strspn(file->str + at, "0123456789");
        if (digits)
            expect(open_as_dump, spliced(file, at, digits, claim, strlen(claim)), NULL);
    }
}

static GString *small_rawheap(bool version_2)
{
    assert_true(scene_write("many-roots", 3, (RawheapStyle){.version_2 = version_2, .bare = true},
                            scratch_path("small"), NULL));
    return read_file(scratch_path("small"));
}

enum { RAWHEAP_INDEX = 32 };

static void rawheap_claims(void **state G_GNUC_UNUSED)
{
    for (int version_2 = 0; version_2 < 2; version_2++) {
        g_autoptr(GString) file = small_rawheap(version_2);
        size_t index = file->len - RAWHEAP_INDEX, roots = word_at(file, index),
               names = word_at(file, index + 8), objects = word_at(file, index + 16);
        expect(open_as_dump, with_word(file, roots, GUINT32_TO_LE(CLAIM)), "root count");
        expect(open_as_dump, with_word(file, names, GUINT32_TO_LE(CLAIM)), "name section");
        expect(open_as_dump, with_word(file, objects, GUINT32_TO_LE(CLAIM)), "object count");
        claim_in_words(file, roots, names + 16, 4, false);
        claim_in_words(file, objects, objects + 128, 4, false);
        claim_in_words(file, index, file->len, 4, false);
        /* A file that was cut short may claim more than it has, and is loaded. */
        claim_in_words(g_string_truncate(file, index), objects, objects + 128, 4, false);
    }
}

static void a_rawheap_cannot_list_one_section_many_times(void **state G_GNUC_UNUSED)
{
    enum { TIMES = 100000 };
    g_autoptr(GString) file = small_rawheap(false);
    g_autoptr(GString) more = repeated("", file->str + file->len - 16, 8, TIMES);
    g_string_insert_len(file, (gssize)file->len - 8, more->str, (gssize)more->len);
    expect(open_as_dump, with_word(file, file->len - 8, GUINT32_TO_LE(6 + 2 * TIMES)), "sections overlap");
}

static void static_rawheap_claims(void **state G_GNUC_UNUSED)
{
    enum { FIRST_RECORD_COUNT = 33 + 13 };
    g_autoptr(GString) file = read_file(sample_path(SAMPLE_STATIC_RAWHEAP));
    expect(open_as_dump, with_word(file, FIRST_RECORD_COUNT, GUINT32_TO_LE(CLAIM)), "do not fill it");
    claim_in_words(file, 0, file->len, 1, false);
}

static void hprof_claims(void **state G_GNUC_UNUSED)
{
    enum { HEADER = 31 };
    g_autoptr(GString) file = read_file(sample_path(SAMPLE_HPROF));
    expect(open_as_dump, spliced(file, HEADER, 0, "\1\0\0\0\0\xff\xff\xff\xf0", 9),
           "before its first object");
    claim_in_words(file, 0, file->len, 1, true);

    g_autoptr(Hprof) hprof = hprof_new("1.0.3", 4);
    hprof_root(hprof, 0x01, hprof_primitives(hprof, 'B', NULL, CLAIM));
    hprof_end_dump(hprof);
    expect(open_as_dump, g_string_new_len((const char *)hprof_bytes(hprof)->data, hprof_bytes(hprof)->len),
           NULL);
}

static void snapshot_claims(void **state G_GNUC_UNUSED)
{
    for (Sample sample = SAMPLE_ARK_JSON; sample <= SAMPLE_V8; sample++) {
        g_autoptr(GString) file = read_file(sample_path(sample));
        const char *edge_count = strstr(file->str, "\"nodes\":[");
        for (int field = 0; field < 4; field++)
            edge_count = strchr(edge_count, ',') + 1;
        expect(open_as_dump, spliced(file, (size_t)(edge_count - file->str), 0, "40000000", 8),
               "nodes claim");
        size_t node_count =
            (size_t)(strstr(file->str, "\"node_count\":") - file->str) + strlen("\"node_count\":");
        expect(open_as_dump, spliced(file, node_count, 0, "100000", 6), "its header claims more nodes");
        claim_in_decimals(file);
    }
}

static GString *dart_claiming(const char *counts, size_t size)
{
    static const char header[] = "dartheap\0\0\0\0\0";
    return g_string_append_len(g_string_new_len(header, sizeof header - 1), counts, (gssize)size);
}

static void dart_claims(void **state G_GNUC_UNUSED)
{
    expect(open_as_dump, dart_claiming("\xf0\xff\xff\x7f", 4), "too small for its");
    expect(open_as_dump, dart_claiming("\0\0\xf0\xff\xff\x7f\0\0\0\0", 10), "before its first object");
    expect(open_as_dump, dart_claiming("\0\0\xff\xff\xff\xff\x7f\0\0\0\0", 11), "past the limit");
    g_autoptr(GString) file = read_file(sample_path(SAMPLE_DART));
    claim_in_varints(file);
}

static void perfetto_claims(void **state G_GNUC_UNUSED)
{
    expect(open_as_dump, g_string_new("\x0a\xf0\xff\xff\x7f\xc2\x03\xe0\xff\xff\x7f"), "cut short");
    g_autoptr(GString) file = read_file(sample_path(SAMPLE_PERFETTO));
    claim_in_varints(file);
}

static Proto *many(Proto *message, size_t times)
{
    g_autoptr(GString) one = message;
    return repeated("", one->str, one->len, times);
}

static void perfetto_bombs(void **state G_GNUC_UNUSED)
{
    for (int zstd = 0; zstd < 2; zstd++) {
        expect(open_as_dump, pb_compressed(many(PB_MESSAGE(1, pb_text(56, "")), 3000000), zstd),
               "unpack to more than");
        /* The most that may be unpacked, of the smallest objects. */
        expect(open_as_dump, pb_compressed(PB_GRAPH(1, 1, 1, 0, 0, many(pb_text(2, ""), 500000)), zstd),
               NULL);
    }
    expect(open_as_dump, many(PB_MESSAGE(1, pb_text(56, "")), 1000000), "more heap dumps than the limit");
}

static void a_large_trace_is_a_bomb_from_its_first_packets(void **state G_GNUC_UNUSED)
{
    Proto *trace = many(pb_compressed(repeated("", "\0\0\0\0", 4, 4 << 20), true), 100);
    expect(open_as_dump, pb_join(trace, PB_MESSAGE(1, pb_nest(99, repeated("", "0123", 4, 5 << 20))), NULL),
           "100 times their size");
}

/* Each stack leaves the others at another depth. */
static void perfetto_stacks_cannot_make_endless_calls(void **state G_GNUC_UNUSED)
{
    enum { STACKS = 90, DEPTH = 9000 };
    Proto *tables = PB_NOTHING, *samples = PB_NOTHING;
    for (uint64_t id = 1; id <= 2; id++)
        pb_append(tables, pb_join(pb_string(5, id, id == 1 ? "a" : "b"),
                                  PB_MESSAGE(6, pb_number(1, id), pb_number(2, id)), NULL));
    for (uint64_t id = 1; id <= STACKS; id++) {
        g_autoptr(GString) start = repeated("", "\1", 1, id);
        pb_append(tables, PB_MESSAGE(7, pb_number(1, id), pb_nest(2, repeated(start->str, "\2", 1, DEPTH))));
        pb_append(samples, PB_MESSAGE(2, pb_number(1, id), pb_number(2, 8)));
    }
    Proto *packet =
        PB_PACKET(1, 1, pb_nest(12, tables), PB_MESSAGE(37, PB_MESSAGE(5, pb_number(1, 1), samples)));
    expect(open_as_dump, pb_compressed(packet, true), "its stacks make more than");
}

/* Frees the content. */
static GString *packed(const char *format, const char *filter, GString *content, size_t copies)
{
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(content);
    g_autofree Member *members = g_new0(Member, copies + 1);
    for (size_t i = 0; i < copies; i++)
        members[i] = (Member){"member", bytes};
    g_autoptr(GBytes) archive = pack(format, filter, members);
    return g_string_new_len(g_bytes_get_data(archive, NULL), (gssize)g_bytes_get_size(archive));
}

static GString *tar_claiming(uint64_t size)
{
    enum { BLOCK = 512, SIZE_AT = 124, CHECKSUM_AT = 148 };
    GString *tar = packed("ustar", NULL, read_file(sample_path(SAMPLE_HPROF)), 1);
    uint64_t stored = GUINT64_TO_BE(size);
    g_string_overwrite_len(tar, SIZE_AT, "\x80\0\0\0", 4);
    g_string_overwrite_len(tar, SIZE_AT + 4, (const char *)&stored, sizeof stored);
    g_string_overwrite(tar, CHECKSUM_AT, "        ");
    unsigned checksum = 0;
    for (size_t at = 0; at < BLOCK; at++)
        checksum += (uint8_t)tar->str[at];
    snprintf(tar->str + CHECKSUM_AT, 8, "%06o", checksum);
    return tar;
}

static void archives_past_their_limits(void **state G_GNUC_UNUSED)
{
    expect(open_as_operand, tar_claiming(UNPACK_MOST_BYTES + 1),
           SANITIZED ? "more than the limit of 16.0 GiB for its format"
                     : "more than the limit of 954 MiB on this process's memory");
    expect(open_as_operand, packed("ustar", "zstd", repeated("", "\0\0\0\0", 4, 1 << 20), 100),
           "decompression bomb");
    GString *nested = read_file(sample_path(SAMPLE_DART));
    for (int level = 0; level <= UNPACK_MOST_NESTING; level++)
        nested = packed("zip", NULL, nested, 1);
    expect(open_as_operand, nested, "nested more than");
    expect(open_as_operand,
           packed("ustar", "zstd", read_file(sample_path(SAMPLE_DART)), UNPACK_MOST_ITEMS + 1),
           "holds more than");
}

static void read_as_leak_list(const char *path, GError **error)
{
    LeakList *list = leak_list_read(path, error);
    g_clear_pointer(&list, leak_list_free);
}

static void read_as_report(const char *path, GError **error)
{
    json_decref(report_file_read(path, error));
}

static void read_as_source_map(const char *path, GError **error)
{
    Symbols *symbols = symbols_add(NULL, SYMBOLS_SOURCE_MAP, path, &task, error);
    g_clear_pointer(&symbols, symbols_unref);
}

static void read_as_metadata(const char *path, GError **error)
{
    Dump *dump = dump_open(sample_path(SAMPLE_RAWHEAP), &(LoadOptions){.metadata = path}, NULL, &task, error);
    g_clear_pointer(&dump, dump_unref);
}

static void json_nested_too_deeply(void **state G_GNUC_UNUSED)
{
    expect(open_as_dump, repeated("{\"snapshot\":{\"meta\":", "[", 1, DEEP), "in its header");
    expect(read_as_leak_list, repeated("[{\"hash\":", "[", 1, DEEP), "depth");
    expect(read_as_report, repeated("{\"schema\":", "[", 1, DEEP), "depth");
    expect(read_as_source_map, repeated("{\"a.ts\":", "[", 1, DEEP), "depth");
    expect(read_as_metadata, repeated("", "[", 1, DEEP), "depth");
}

static void run_as_filter(const char *path, GError **error)
{
    g_autoptr(GString) text = read_file(path);
    g_autoptr(Dump) dump = dump_open(sample_path(SAMPLE_HPROF), &(LoadOptions){0}, NULL, &task, NULL);
    g_autoptr(Filter) filter = filter_parse(text->str, error);
    FilterScope scope = {.graph = &dump->graph, .names = names_resolve(dump->heap, NULL)};
    if (filter)
        pages_free(filter_run(filter, &scope, NULL, &task, error));
    names_release(&scope.names);
}

static void filters_past_their_limits(void **state G_GNUC_UNUSED)
{
    expect(run_as_filter, repeated("", "(", 1, DEEP), "nested past the limit");
    expect(run_as_filter, repeated("", "not ", 4, DEEP), "nested past the limit");
    expect(run_as_filter, repeated("", "through(", 8, DEEP), "nested past the limit");
    expect(run_as_filter, g_string_append_c(repeated("/", "(", 1, DEEP), '/'), "too deeply nested");
    expect(run_as_filter, g_string_new("/^(.*.*.*)*(.|..)*\\d\\d\\d/"), "too much work");
}

int main(void)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_overtime}, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_capped), /* for those that follow too */
        cmocka_unit_test(rawheap_claims),
        cmocka_unit_test(a_rawheap_cannot_list_one_section_many_times),
        cmocka_unit_test(static_rawheap_claims),
        cmocka_unit_test(hprof_claims),
        cmocka_unit_test(snapshot_claims),
        cmocka_unit_test(dart_claims),
        cmocka_unit_test(perfetto_claims),
        cmocka_unit_test(perfetto_bombs),
        cmocka_unit_test(a_large_trace_is_a_bomb_from_its_first_packets),
        cmocka_unit_test(perfetto_stacks_cannot_make_endless_calls),
        cmocka_unit_test(archives_past_their_limits),
        cmocka_unit_test(json_nested_too_deeply),
        cmocka_unit_test(filters_past_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
