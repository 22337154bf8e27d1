/* The index file: what is saved comes back, and no damage to it goes unnoticed. */
#include "base/pages.h"
#include "heap/cache.h"
#include "support/support.h"

#include <fcntl.h>
#include <unistd.h>

enum { BLOCK = 1 << 20, LARGE = 3 * BLOCK + 5, COLUMNS = 3, FIXED_FIELDS = 24, ENTRY_SIZE = 56 };

static const char key[] = "key", word[] = "a small column";

typedef struct {
    const char *folder;
    char *path, *seal;
    int descriptor;
    off_t small, large; /* where the columns lie */
} Saved;

static Store *fill(const char *folder)
{
    Store *store = store_new(folder, key);
    uint8_t *large = pages_new(uint8_t, LARGE);
    for (size_t i = 0; i < LARGE; i++)
        large[i] = (uint8_t)(i % 251);
    store_put_copy(store, "small", word, sizeof word);
    store_put_copy(store, "empty", NULL, 0);
    store_put(store, "large", large, LARGE);
    return store;
}

static void assert_whole(const Store *store)
{
    assert_non_null(store);
    assert_string_equal(store_exactly(store, "small", 1, sizeof word), word);
    assert_non_null(store_exactly(store, "empty", 1, 0));
    assert_null(store_get(store, "absent").data);
    const uint8_t *large = store_exactly(store, "large", 1, LARGE);
    for (size_t i = 0; i < LARGE; i += 997)
        assert_int_equal(large[i], i % 251);
}

static const char *new_folder(void)
{
    return g_mkdtemp((char *)scratch_path("cache-XXXXXX"));
}

static int save(void **state)
{
    Saved *saved = *state = g_new(Saved, 1);
    const char *folder = new_folder();
    g_autoptr(Store) store = fill(folder);
    store_finish(store);
    assert_whole(store);
    off_t page = (off_t)pages_page_size();
    *saved = (Saved){folder, cache_path(folder, key, CACHE_INDEX), cache_path(folder, key, CACHE_SEAL),
                     .small = page, .large = 2 * page};
    saved->descriptor = open(saved->path, O_RDWR);
    return saved->descriptor < 0;
}

static int release(void **state)
{
    Saved *saved = *state;
    close(saved->descriptor);
    g_free(saved->path);
    g_free(saved->seal);
    g_free(saved);
    return 0;
}

static bool opens(const Saved *saved)
{
    g_autoptr(Store) store = store_open(saved->folder, key);
    if (store)
        assert_whole(store);
    return store != NULL;
}

static void flip(const Saved *saved, off_t offset, uint8_t bits)
{
    uint8_t byte;
    assert_int_equal(pread(saved->descriptor, &byte, 1, offset), 1);
    byte ^= bits;
    assert_int_equal(pwrite(saved->descriptor, &byte, 1, offset), 1);
}

static void assert_noticed(const Saved *saved, off_t offset, uint8_t bits)
{
    flip(saved, offset, bits);
    if (opens(saved))
        fail_msg("damage at %jd went unnoticed", (intmax_t)offset);
    flip(saved, offset, bits);
}

static void every_field_of_the_header_is_checked(void **state)
{
    for (off_t offset = 0; offset < FIXED_FIELDS + COLUMNS * ENTRY_SIZE; offset++)
        for (int bit = 0; bit < 8; bit++)
            assert_noticed(*state, offset, 1 << bit);
    assert_true(opens(*state));
}

static void every_block_is_checked(void **state)
{
    const Saved *saved = *state;
    for (off_t offset = 0; offset < (off_t)sizeof word; offset++)
        assert_noticed(saved, saved->small + offset, 1);
    for (off_t block = 0; block < LARGE; block += BLOCK) {
        assert_noticed(saved, saved->large + block, 1);
        assert_noticed(saved, saved->large + MIN(block + BLOCK, LARGE) - 1, 0x80);
        assert_true(opens(saved));
    }
}

static void a_file_cut_short_is_not_used(void **state)
{
    const Saved *saved = *state;
    const off_t sizes[] = {saved->large + LARGE - 1, saved->large + BLOCK, saved->small, FIXED_FIELDS, 1, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        assert_int_equal(ftruncate(saved->descriptor, sizes[i]), 0);
        assert_false(opens(saved));
    }
}

static void a_file_of_another_key_is_not_used(void **state)
{
    const Saved *saved = *state;
    g_autofree char *other = cache_path(saved->folder, "other", CACHE_INDEX);
    assert_int_equal(link(saved->path, other), 0);
    assert_null(store_open(saved->folder, "other"));
}

static void a_lost_or_damaged_seal_is_made_again(void **state)
{
    const Saved *saved = *state;
    g_autofree char *first = NULL, *second = NULL;
    assert_true(g_file_get_contents(saved->seal, &first, NULL, NULL) && *first);
    assert_int_equal(unlink(saved->seal), 0);
    assert_true(opens(saved));
    assert_int_equal(truncate(saved->seal, 10), 0);
    assert_true(opens(saved));
    assert_true(g_file_get_contents(saved->seal, &second, NULL, NULL));
    assert_string_equal(first, second);
}

static void an_unfinished_store_leaves_nothing(void **state)
{
    (void)state;
    const char *folder = new_folder();
    store_free(fill(folder));
    assert_int_equal(rmdir(folder), 0);
}

static void a_store_works_without_its_folder(void **state)
{
    (void)state;
    g_autoptr(Store) store = fill(scratch_path("missing"));
    store_finish(store);
    assert_whole(store);
}

static void assert_copy_is_its_own(const Store *store)
{
    const uint8_t *large = store_get(store, "large").data;
    auto_pages uint8_t *copy = store_copy(store, "large");
    assert_memory_equal(copy, large, LARGE);
    memset(copy, 0xff, LARGE);
    assert_whole(store);
}

static void a_copy_changes_alone_whatever_became_of_the_file(void **state)
{
    const Saved *saved = *state;
    g_autoptr(Store) opened = store_open(saved->folder, key), unfinished = fill(saved->folder);
    assert_copy_is_its_own(opened);
    assert_true(opens(saved));
    store_flush(unfinished);
    assert_copy_is_its_own(unfinished);

    g_autoptr(Store) other = store_new(saved->folder, key);
    store_put(other, "large", pages_new(uint8_t, LARGE), LARGE);
    store_finish(other);
    assert_copy_is_its_own(opened);
    assert_int_equal(unlink(saved->path), 0);
    assert_copy_is_its_own(opened);
}

static void blocks_keep_their_contents_at_any_size(void **state)
{
    (void)state;
    const size_t sizes[] = {1, PAGES_MAPPED_FROM - 1, PAGES_MAPPED_FROM, LARGE, PAGES_MAPPED_FROM, 100};
    auto_pages uint8_t *block = NULL;
    for (size_t i = 0, kept = 0; i < G_N_ELEMENTS(sizes); kept = sizes[i++]) {
        block = pages_resize(block, sizes[i], 1);
        for (size_t at = 0; at < sizes[i]; block[at++] = 1)
            assert_int_equal(block[at], at < kept);
    }
}

static void a_large_block_can_lie_in_a_file_with_no_name(void **state)
{
    (void)state;
    const char *folders[] = {new_folder(), scratch_path("missing")};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        auto_pages uint32_t *block = pages_new_in(folders[i], uint32_t, LARGE);
        assert_int_equal(block[LARGE - 1]++, 0);
        g_autofree char *mappings = NULL;
        assert_true(g_file_get_contents("/proc/self/maps", &mappings, NULL, NULL));
        int nameless = open(folders[i], O_TMPFILE | O_RDWR, 0600);
        assert_int_equal(strstr(mappings, folders[i]) != NULL, nameless >= 0 && close(nameless) == 0);
    }
    assert_int_equal(rmdir(folders[0]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_field_of_the_header_is_checked, save, release),
        cmocka_unit_test_setup_teardown(every_block_is_checked, save, release),
        cmocka_unit_test_setup_teardown(a_file_cut_short_is_not_used, save, release),
        cmocka_unit_test_setup_teardown(a_file_of_another_key_is_not_used, save, release),
        cmocka_unit_test_setup_teardown(a_lost_or_damaged_seal_is_made_again, save, release),
        cmocka_unit_test_setup_teardown(a_copy_changes_alone_whatever_became_of_the_file, save, release),
        cmocka_unit_test(an_unfinished_store_leaves_nothing),
        cmocka_unit_test(a_store_works_without_its_folder),
        cmocka_unit_test(blocks_keep_their_contents_at_any_size),
        cmocka_unit_test(a_large_block_can_lie_in_a_file_with_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
