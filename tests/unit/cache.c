/* What the cache removes, and what it leaves. */
#include "heap/cache.h"

#include "base/draft.h"
#include "support/support.h"

#include <unistd.h>

static const char *folder;

static int make_folder(void **state)
{
    (void)state;
    folder = g_mkdtemp((char *)scratch_path("cache-XXXXXX"));
    return !folder;
}

/* Valid until the next call. */
static const char *path_of(const char *key, const char *suffix)
{
    static char *path;
    g_free(path);
    return path = cache_path(folder, key, suffix);
}

static void add(const char *key, const char *suffix, size_t size)
{
    g_autofree char *content = g_malloc0(size);
    assert_true(draft_save(path_of(key, suffix), content, size, NULL));
    cache_touch(path_of(key, suffix));
    g_usleep(2); /* uses are told apart by the microsecond */
}

static bool has(const char *key, const char *suffix)
{
    struct stat status;
    return lstat(path_of(key, suffix), &status) == 0;
}

static void the_least_recently_used_go_first(void **state)
{
    (void)state;
    add("a", CACHE_INDEX, 100);
    add("b", CACHE_INDEX, 10);
    add("c", CACHE_UNPACKED, 100);
    add("d", CACHE_INDEX, 100);
    cache_touch(path_of("a", CACHE_INDEX));
    assert_int_equal(cache_trim(folder, 310), 0);
    assert_int_equal(cache_trim(folder, 250), 110);
    assert_true(has("a", CACHE_INDEX) && has("d", CACHE_INDEX));
    assert_int_equal(cache_trim(folder, 100), 100);
    assert_true(has("a", CACHE_INDEX));
    assert_int_equal(cache_trim(folder, 0), 100);
    assert_int_equal(rmdir(folder), 0);
}

static void an_entry_that_can_never_fit_goes_alone(void **state)
{
    (void)state;
    add("small", CACHE_INDEX, 10);
    add("huge", CACHE_INDEX, 1000);
    assert_int_equal(cache_trim(folder, 100), 1000);
    assert_true(has("small", CACHE_INDEX));
}

static void what_a_running_command_unpacked_is_spared(void **state)
{
    (void)state;
    add("earlier", CACHE_UNPACKED, 1);
    int64_t start = g_get_real_time();
    add("needed", CACHE_UNPACKED, 10);
    add("index", CACHE_INDEX, 100);
    assert_int_equal(cache_trim_sparing(folder, 0, start), 101);
}

static void only_regular_files_with_our_names_are_removed(void **state)
{
    (void)state;
    const char *target = scratch_file("target", "text", 4);
    assert_int_equal(symlink(target, path_of("link", CACHE_INDEX)), 0);
    assert_int_equal(mkdir(path_of("folder", CACHE_UNPACKED), 0700), 0);
    assert_int_equal(mkfifo(path_of("pipe", CACHE_SEAL), 0600), 0);
    assert_true(draft_save(path_of("copy", "index.bak"), "text", 4, NULL));
    assert_int_equal(cache_trim(folder, 0), 0);
    assert_true(has("link", CACHE_INDEX) && has("folder", CACHE_UNPACKED) && has("pipe", CACHE_SEAL) &&
                has("copy", "index.bak"));
    assert_int_equal(access(target, F_OK), 0);
}

static void litter_goes_and_live_drafts_stay(void **state)
{
    (void)state;
    cache_touch(path_of("gone", CACHE_INDEX));
    g_autoptr(Draft) live = draft_new(path_of("live", CACHE_INDEX), NULL);
    g_autoptr(Draft) abandoned = draft_new(path_of("abandoned", CACHE_INDEX), NULL);
    close(abandoned->descriptor);
    abandoned->descriptor = -1;
    g_array_unref(cache_list(folder));
    assert_false(has("gone", CACHE_SEAL));
    assert_int_not_equal(access(abandoned->hidden_path, F_OK), 0);
    assert_true(draft_publish(live, true, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_least_recently_used_go_first, make_folder),
        cmocka_unit_test_setup(an_entry_that_can_never_fit_goes_alone, make_folder),
        cmocka_unit_test_setup(what_a_running_command_unpacked_is_spared, make_folder),
        cmocka_unit_test_setup(only_regular_files_with_our_names_are_removed, make_folder),
        cmocka_unit_test_setup(litter_goes_and_live_drafts_stay, make_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
