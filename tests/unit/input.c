#include "input/input.h"

#include "heap/cache.h"
#include "input/unpack.h"
#include "support/pack.h"
#include "support/support.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALL = 1000, LARGE = 1500000 };

/* Each test runs in an empty folder, and what it makes lives until it ends. */
static GPtrArray *contents, *results;
static const char *cache;

static int enter_folder(G_GNUC_UNUSED void **state)
{
    static unsigned serial;
    g_autofree char *folder = g_strdup_printf("test%u", serial),
                    *cache_name = g_strdup_printf("cache%u", serial);
    serial++;
    contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    results = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    cache = scratch_path(cache_name);
    return mkdir(cache, 0700) || mkdir(scratch_path(folder), 0700) || chdir(scratch_path(folder));
}

static int leave_folder(G_GNUC_UNUSED void **state)
{
    g_ptr_array_unref(contents);
    g_ptr_array_unref(results);
    return chdir("/");
}

static GBytes *own(GBytes *bytes)
{
    g_ptr_array_add(contents, bytes);
    return bytes;
}

#define archived(...) own(pack_members(__VA_ARGS__))
#define compressed(...) own(pack_stream(__VA_ARGS__))

static GBytes *text(const char *content)
{
    return own(g_bytes_new(content, strlen(content)));
}

static GBytes *part(GBytes *bytes, size_t start, size_t end)
{
    return own(g_bytes_new_from_bytes(bytes, start, end - start));
}

static GBytes *joined(GBytes *first, GBytes *second)
{
    GByteArray *both = g_bytes_unref_to_array(g_bytes_ref(first));
    g_byte_array_append(both, g_bytes_get_data(second, NULL), (guint)g_bytes_get_size(second));
    return own(g_byte_array_free_to_bytes(both));
}

/* Enough of a rawheap to be recognised, then noise. */
static GBytes *dump(unsigned seed, size_t size)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint8_t *data = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)g_rand_int(random);
    memcpy(data, "1.0.0", sizeof "1.0.0");
    return own(g_bytes_new_take(data, size));
}

static GBytes *list_for(GBytes *partner)
{
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, partner);
    g_autofree char *upper = g_ascii_strup(checksum, -1);
    g_autofree char *json = g_strdup_printf("{\"snapshot_hash\":\"%s\",\"leakObjList\":[]}", upper);
    return text(json);
}

static GBytes *bare_list(void)
{
    return text("[{\"hash\":7,\"name\":\"Page\",\"msg\":\"\"}]");
}

static const char *put(const char *name, GBytes *content)
{
    g_autofree char *folder = g_path_get_dirname(name);
    gsize size;
    const char *data = g_bytes_get_data(content, &size);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(
        g_file_set_contents_full(name, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return name;
}

static GBytes *content_of(const char *path)
{
    char *data;
    gsize size;
    assert_non_null(path);
    assert_true(g_file_get_contents(path, &data, &size, NULL));
    return own(g_bytes_new_take(data, size));
}

static Input **find(const char *operand, size_t count)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *inputs = input_find(operand, cache, &(Task){0}, &error);
    assert_string_equal(error ? error->message : "", "");
    g_ptr_array_add(results, inputs);
    assert_int_equal(inputs->len, count);
    return (Input **)inputs->pdata;
}

static const Input *assert_gives(const char *operand, GBytes *expected, GBytes *list)
{
    const Input *input = find(operand, 1)[0];
    assert_true(g_bytes_equal(content_of(input->path), expected));
    assert_int_equal(input->bytes, g_bytes_get_size(expected));
    assert_false(input->cut_short);
    if (list)
        assert_true(g_bytes_equal(content_of(input->leak_list), list));
    else
        assert_null(input->leak_list);
    return input;
}

static void assert_says(const char *message, const char *cause)
{
    assert_string_equal(message && strstr(message, cause) ? cause : message ? message : "nothing", cause);
}

static void assert_fails(const char *operand, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(input_find(operand, cache, &(Task){0}, &error));
    assert_says(error->message, cause);
}

static size_t files_in(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(listing))
        count++;
    return count;
}

static void plain_dump_is_used_where_it_lies(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    const Input *input = assert_gives(put("a/misnamed.zip", heap), heap, NULL);
    assert_string_equal(input->path, "a/misnamed.zip");
    assert_string_equal(input->title, "misnamed.zip");
    assert_int_equal(files_in(cache), 0);
}

static void every_packing_gives_the_same_file(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, 600000), *zstd = compressed("zstd", heap);
    GBytes *packings[] = {
        zstd,
        compressed("gzip", heap),
        compressed("xz", heap),
        compressed("bzip2", heap),
        joined(compressed("gzip", part(heap, 0, 3)), compressed("gzip", part(heap, 3, 600000))),
        archived("zip", NULL, {"readme", text("hello")}, {"empty", text("")}, {"d", heap}),
        archived("pax", NULL, {"noise", part(heap, 1, 600000)}, {"d", heap}),
        archived("pax", "gzip", {"d", heap}),
        archived("zip", NULL, {"d.zst", zstd}),
        archived("pax", "zstd", {"inner.zip", archived("zip", NULL, {"readme", text("hello")}, {"d", zstd})}),
    };
    const char *first = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(packings); i++) {
        g_autofree char *name = g_strdup_printf("%zu.log", i);
        const Input *input = assert_gives(put(name, packings[i]), heap, NULL);
        assert_null(input->note);
        first = first ? first : input->path;
        assert_string_equal(input->path, first);
    }
}

static char *identity_of(const char *path)
{
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    GString *identity = g_string_new(NULL);
    mapping_append_identity(identity, &file->status);
    return g_string_free(identity, false);
}

static void second_open_unpacks_nothing(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    g_autofree char *before = identity_of(find(put("d", compressed("gzip", heap)), 1)[0]->path);
    Task task = {0};
    g_autoptr(GPtrArray) again = input_find("d", cache, &task, NULL);
    g_autofree char *after = identity_of(((Input *)again->pdata[0])->path);
    assert_string_equal(before, after);
    assert_null(task.stage);
}

static void damaged_or_trimmed_cache_is_made_again(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    const char *path = find(put("d", compressed("gzip", heap)), 1)[0]->path;
    assert_int_equal(unlink(path), 0);
    assert_gives("d", heap, NULL);
    g_autoptr(GArray) entries = cache_list(cache);
    for (size_t i = 0; i < entries->len; i++)
        put(g_array_index(entries, CacheEntry, i).path, dump(2, SMALL));
    assert_gives("d", heap, NULL);
    cache_trim(cache, 0);
    assert_int_equal(files_in(cache), 0);
}

static void without_a_cache_nothing_has_a_name(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    cache = NULL;
    const Input *input = assert_gives(put("d", archived("zip", NULL, {"x", heap}, {"y", list_for(heap)})),
                                      heap, list_for(heap));
    struct stat status;
    assert_int_equal(stat(input->path, &status), 0);
    assert_int_equal(status.st_nlink, 0);
}

static void pipe_is_read_to_its_end(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL), *forms[] = {heap, archived("zip", NULL, {"d", heap})};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        assert_true(write(ends[1], g_bytes_get_data(forms[i], NULL), g_bytes_get_size(forms[i])) > 0);
        close(ends[1]);
        assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
        close(ends[0]);
        assert_gives("-", heap, NULL);
    }
    assert_fails("-", "is empty");
}

static void member_names_never_become_paths(G_GNUC_UNUSED void **state)
{
    const char *name = "../escaped";
    assert_string_equal(find(put("a/d", archived("pax", NULL, {name, dump(1, SMALL)})), 1)[0]->title, name);
    assert_int_equal(files_in("."), 1);
    assert_false(g_file_test(scratch_path("escaped"), G_FILE_TEST_EXISTS));
}

static void member_names_do_not_depend_on_the_locale(G_GNUC_UNUSED void **state)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    put("d", archived("zip", NULL, {"购物车", dump(1, SMALL)}));
    setlocale(LC_CTYPE, "C");
    assert_string_equal(find("d", 1)[0]->title, "购物车");
}

static void file_cut_short_yields_what_is_there(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, LARGE);
    GBytes *packings[] = {compressed("gzip", heap),
                          compressed("zstd", heap),
                          compressed("xz", heap),
                          archived("zip", NULL, {"d", heap}),
                          archived("pax", NULL, {"d", heap}),
                          archived("pax", "gzip", {"d", heap}),
                          archived("zip", NULL, {"d", compressed("zstd", heap)})};
    for (size_t i = 0; i < G_N_ELEMENTS(packings) * 2; i++) {
        g_autofree char *name = g_strdup_printf("%zu", i / 2);
        const Input *input = find(i % 2 ? name : put(name, part(packings[i / 2], 0, LARGE / 2)), 1)[0];
        assert_true(input->cut_short);
        assert_in_range(input->bytes, LARGE / 4, LARGE / 2);
        assert_true(g_bytes_equal(content_of(input->path), part(heap, 0, input->bytes)));
    }
    assert_fails(put("stub", part(packings[1], 0, 100)), "cut short");
}

static void archive_cut_after_its_dump_says_so(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL),
           *tar = archived("ustar", NULL, {"d", heap}, {"d.jsleaklist", list_for(heap)});
    assert_says(assert_gives(put("in-header", part(tar, 0, 1600)), heap, NULL)->note, "cut short");
    assert_says(assert_gives(put("in-list", part(tar, 0, 2148)), heap, NULL)->note, "cut short");
}

static GBytes *flipped(GBytes *bytes)
{
    GByteArray *copy = g_bytes_unref_to_array(g_bytes_ref(bytes));
    copy->data[copy->len / 2] ^= 1;
    return own(g_byte_array_free_to_bytes(copy));
}

static void damage_is_never_silent(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, 300000), *broken = flipped(archived("zip", NULL, {"d", dump(2, 300000)}));
    assert_fails(put("zip", broken), "cannot be unpacked");
    assert_fails(put("xz", flipped(compressed("xz", heap))), "cannot be unpacked");
    assert_says(find(put("gzip", flipped(compressed("gzip", heap))), 1)[0]->note, "checksum is wrong");
    const char *both = put("both", archived("pax", NULL, {"broken.zip", broken}, {"d", heap}));
    assert_says(assert_gives(both, heap, NULL)->note, "broken.zip: cannot be unpacked");
}

static void limits_stop_bombs(G_GNUC_UNUSED void **state)
{
    GBytes *zeros = own(g_bytes_new_take(g_malloc0(64 << 20), 64 << 20)), *nested = dump(1, SMALL);
    assert_fails(put("stream", compressed("zstd", zeros)), "is not a heap dump");
    assert_fails(put("tar", archived("pax", "zstd", {"zeros", zeros})), "decompression bomb");
    assert_fails(put("list", compressed("zstd", joined(bare_list(), zeros))), "decompression bomb");
    assert_int_equal(files_in(cache), 0);
    for (size_t i = 0; i < UNPACK_MOST_NESTING; i++)
        nested = i % 2 ? archived("zip", NULL, {"n", nested}) : archived("pax", "gzip", {"n", nested});
    find(put("deep", nested), 1);
    assert_fails(put("deeper", archived("zip", NULL, {"n", nested})), "nested more than 4 deep");

    g_autoptr(GPtrArray) items = item_array_new();
    g_autoptr(GError) error = NULL;
    int descriptor = open("deep", O_RDONLY);
    assert_false(unpack(descriptor, &(Unpacking){cache, SMALL - 1, &(Task){0}, items}, &error));
    assert_says(error->message, "more than the limit of 999 B");
    close(descriptor);
}

/* Counters that go round pack to bytes that repeat themselves, like zeros, but at a far lower rate. */
static void a_run_is_not_taken_for_what_follows_it(G_GNUC_UNUSED void **state)
{
    enum { ZEROS = 48 << 20, COUNTERS = 4 << 20, SIZE = ZEROS + COUNTERS * sizeof(uint32_t) };
    uint32_t *words = g_malloc0(SIZE);
    for (uint32_t i = 0; i < COUNTERS; i++)
        words[ZEROS / sizeof *words + i] = GUINT32_TO_BE(i < COUNTERS / 2 ? i % 1000 : i);
    GBytes *heap = joined(dump(1, SMALL), own(g_bytes_new_take(words, SIZE)));
    for (const char *const *filter = (const char *const[]){"gzip", "zstd", NULL}; *filter; filter++) {
        g_autoptr(GPtrArray) items = item_array_new();
        int descriptor = open(put(*filter, compressed(*filter, heap)), O_RDONLY);
        assert_true(unpack(descriptor, &(Unpacking){cache, UINT64_C(2) * SIZE, &(Task){0}, items}, NULL));
        assert_int_equal(((Item *)items->pdata[0])->bytes, SMALL + SIZE);
        close(descriptor);
    }
}

static void full_disk_is_an_error_and_leaves_nothing(G_GNUC_UNUSED void **state)
{
    put("d", compressed("zstd", dump(1, LARGE)));
    struct rlimit old;
    getrlimit(RLIMIT_FSIZE, &old);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGE - 1, old.rlim_max});
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = input_find("d", cache, &(Task){0}, &error);
    setrlimit(RLIMIT_FSIZE, &old);
    assert_null(inputs);
    assert_says(error->message, "XDG_CACHE_HOME");
    assert_int_equal(files_in(cache), 0);
}

static void wait_for_a_pipe_can_be_cancelled(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_null(input_find("pipe", cache, &(Task){.cancelled = true}, &error));
    assert_true(error_is_cancellation(error));
}

static void what_is_no_dump_gets_one_clear_line(G_GNUC_UNUSED void **state)
{
    assert_fails("missing", "No such file");
    assert_fails(".", "is an empty folder");
    assert_fails(put("empty", text("")), "is empty");
    assert_fails(put("notes.rawheap", text("hello")), "is not a heap dump");
    assert_fails(put("memleak-jsvm-1.rawheap", text("hello")), "JSVM");
    assert_fails(put("z", archived("zip", NULL, {"d.rawheap", text("hello")})), "holds no heap dump");
    assert_fails(".", "holds no heap dump of any known format");
    assert_fails(put("lone.jsleaklist", bare_list()), "no heap dump in its folder");
}

static void list_beside_a_dump_is_found_from_either(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL), *zstd = compressed("zstd", heap);
    const struct {
        const char *dump_name, *list_name;
        GBytes *dump, *list;
    } pairs[] = {
        {"a/17.rawheap", "a/17.jsleaklist", heap, bare_list()},
        {"b/Shop.V1.RAWHEAP.zst", "b/shop.v1.JsLeakList", zstd, bare_list()},
        {"c/17.zip", "c/17.jsleaklist.gz", archived("zip", NULL, {"other", heap}), bare_list()},
        {"d/hidumper-jsheap-7-7-1000", "d/hidumper-leaklist-7-3000", heap, bare_list()},
        {"e/jsheap-7-8-1000.rawheap", "e/leaklist-7-900", heap, bare_list()},
        {"f/oom.log", "f/17.jsleaklist", heap, list_for(heap)},
        {"g/oom.log", "g/renamed", zstd, list_for(heap)},
        {"h/17.rawheap", "h/17.jsleaklist", heap, list_for(zstd)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *folder = g_path_get_dirname(put(pairs[i].dump_name, pairs[i].dump));
        put(pairs[i].list_name,
            g_str_has_suffix(pairs[i].list_name, ".gz") ? compressed("gzip", pairs[i].list) : pairs[i].list);
        assert_gives(folder, heap, pairs[i].list);
        g_autofree char *decoy = g_build_filename(folder, "0.rawheap", NULL);
        assert_gives(put(decoy, dump(2, SMALL)), dump(2, SMALL), NULL);
        assert_gives(pairs[i].dump_name, heap, pairs[i].list);
        assert_gives(pairs[i].list_name, heap, pairs[i].list);
    }
}

static void doubtful_list_is_not_paired(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    put("other.jsleaklist", bare_list());
    put("foreign.jsleaklist", list_for(dump(2, SMALL)));
    put("d.json", text("[]"));
    assert_gives(put("d.rawheap", heap), heap, NULL);

    put("leaklist-7-100000", bare_list());
    const char *strangers[] = {"jsheap-8-8-100000", "jsheap-7-7-900000", "jsheap-7-7-95000",
                               "jsheap-7-9-100000"};
    assert_gives(put("jsheap-7-7-99000", heap), heap, bare_list());
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++)
        assert_gives(put(strangers[i], heap), heap, NULL);

    GBytes *mixed = archived("zip", NULL, {"x", heap}, {"y", list_for(dump(2, SMALL))});
    assert_says(assert_gives(put("a/mixed", mixed), heap, NULL)->note, "y was not used");
    assert_gives(put("a/sole", archived("zip", NULL, {"x", heap}, {"y", bare_list()})), heap, bare_list());
}

static void list_prefers_the_dump_that_it_was_written_for(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    put("17.heapsnapshot", dump(2, SMALL));
    put("17.rawheap", heap);
    assert_gives(put("17.jsleaklist", list_for(heap)), heap, list_for(heap));
}

static void dynamic_half_of_a_hybrid_pair_says_so(G_GNUC_UNUSED void **state)
{
    GBytes *heap = dump(1, SMALL);
    put("static_jsheap-7-1000.rawheap", dump(2, SMALL));
    assert_says(find(put("jsheap-7-7-1000.rawheap", heap), 1)[0]->note, "in static_jsheap-7-1000.rawheap");
    assert_null(find(put("jsheap-7-7-2000.rawheap", heap), 1)[0]->note);
    assert_says(find(".", 3)[0]->note, "dynamic half");
}

static void several_dumps_are_sorted_and_keep_their_own_lists(G_GNUC_UNUSED void **state)
{
    GBytes *first = dump(1, SMALL), *second = dump(2, SMALL);
    put("all/z.zip",
        archived("zip", NULL, {"b.rawheap", second}, {"lists/1", list_for(first)}, {"a.rawheap", first}));
    put("all/sub/a.rawheap", second);
    assert_int_equal(symlink("..", "all/sub/loop"), 0);
    assert_string_equal(find("all/z.zip", 2)[0]->title, "a.rawheap");
    Input **inputs = find("all", 3);
    assert_string_equal(inputs[0]->title, "sub/a.rawheap");
    assert_string_equal(inputs[1]->title, "z.zip/a.rawheap");
    assert_true(!inputs[0]->leak_list && inputs[1]->leak_list && !inputs[2]->leak_list);
}

#define IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(plain_dump_is_used_where_it_lies),
        IN_FOLDER(every_packing_gives_the_same_file),
        IN_FOLDER(second_open_unpacks_nothing),
        IN_FOLDER(damaged_or_trimmed_cache_is_made_again),
        IN_FOLDER(without_a_cache_nothing_has_a_name),
        IN_FOLDER(pipe_is_read_to_its_end),
        IN_FOLDER(member_names_never_become_paths),
        IN_FOLDER(member_names_do_not_depend_on_the_locale),
        IN_FOLDER(file_cut_short_yields_what_is_there),
        IN_FOLDER(archive_cut_after_its_dump_says_so),
        IN_FOLDER(damage_is_never_silent),
        IN_FOLDER(limits_stop_bombs),
        IN_FOLDER(a_run_is_not_taken_for_what_follows_it),
        IN_FOLDER(full_disk_is_an_error_and_leaves_nothing),
        IN_FOLDER(wait_for_a_pipe_can_be_cancelled),
        IN_FOLDER(what_is_no_dump_gets_one_clear_line),
        IN_FOLDER(list_beside_a_dump_is_found_from_either),
        IN_FOLDER(doubtful_list_is_not_paired),
        IN_FOLDER(list_prefers_the_dump_that_it_was_written_for),
        IN_FOLDER(dynamic_half_of_a_hybrid_pair_says_so),
        IN_FOLDER(several_dumps_are_sorted_and_keep_their_own_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
