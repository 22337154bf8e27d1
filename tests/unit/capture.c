#include "support/support.h"

#include "base/mapping.h"
#include "capture/child.h"
#include "capture/content.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static char *run_script(const char *script, Patience patience, Task *task, GError **error)
{
    return child_run((const char *[]){"sh", "-c", script, NULL}, patience, task, error);
}

static void gathers_both_streams_and_gives_no_input(void **state)
{
    (void)state;
    g_autofree char *output =
        run_script("printf 'a\\r\\n'; cat; echo b >&2; exit 3", (Patience){60}, &(Task){0}, NULL);
    assert_string_equal(output, "a\nb\n");
}

static void does_not_wait_for_a_server_that_the_child_starts(void **state)
{
    (void)state;
    g_autofree char *output = run_script("sleep 100 & echo $!", (Patience){60}, &(Task){0}, NULL);
    assert_non_null(output);
    pid_t server = (pid_t)strtol(output, NULL, 10);
    assert_true(server > 1);
    assert_int_equal(kill(server, SIGTERM), 0);
}

static bool cancel_once_started(void *task)
{
    g_autofree char *pid = NULL;
    if (g_file_get_contents(scratch_path("pid"), &pid, NULL, NULL) && *pid)
        ((Task *)task)->cancelled = true;
    return false;
}

static void cancelling_kills_the_child(void **state)
{
    (void)state;
    Task task = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *script = g_strdup_printf("echo $$ >'%s'; exec sleep 100", scratch_path("pid")),
                    *pid = NULL;
    assert_null(run_script(script, (Patience){60, cancel_once_started, &task}, &task, &error));
    assert_true(error_is_cancellation(error));
    assert_true(g_file_get_contents(scratch_path("pid"), &pid, NULL, NULL));
    assert_int_equal(kill((pid_t)strtol(pid, NULL, 10), 0), -1);
}

static void stops_a_child_that_prints_without_end(void **state)
{
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(run_script("yes", (Patience){60}, &(Task){0}, &error));
    assert_non_null(strstr(error->message, "prints without end"));
}

static Content inspect(const char *data, size_t size)
{
    Content content;
    assert_true(content_inspect(scratch_file("pulled", data, size), &content, NULL));
    return content;
}

static void assert_finished_only_when_whole(const char *data, size_t size, const char *extension)
{
    for (size_t length = 0; length < size; length++)
        assert_false(inspect(data, length).finished);
    Content whole = inspect(data, size);
    assert_true(whole.finished);
    assert_int_equal(g_strcmp0(whole.extension, extension), 0);
}

#define WHOLE(text) text, sizeof(text) - 1

static void a_file_is_finished_only_at_its_last_byte(void **state)
{
    (void)state;
    assert_finished_only_when_whole(WHOLE("1.0.0\0\0\0body{}\x0c\0\0\0\x02\0\0\0"), ".rawheap");
    assert_finished_only_when_whole(WHOLE("JAVA PROFILE 1.0.3\0records\x2c\0\0\0\0\0\0\0\0"), ".hprof");
    assert_finished_only_when_whole(WHOLE("{\"snapshot\":{\"meta\":{}},\n\"strings\":[\"a\"b\"]\n}"),
                                    ".heapsnapshot");
    assert_finished_only_when_whole(WHOLE("{\"leakObjList\":[{\"name\":\"\\\"}]}\"}]}"), NULL);
}

static void real_dumps_are_finished(void **state)
{
    (void)state;
    static const char *const names[] = {
        "ark/shop/shop.v2.rawheap",           "ark-revisions/a-5.0.3-v1.rawheap",
        "ark/shop/shop.runtime.heapsnapshot", "hprof/android-service-binder.hprof",
        "perfetto/android-one-dump.pftrace",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Content content;
        assert_true(content_inspect(corpus_file(names[i]), &content, NULL));
        assert_true(content.finished && !content.bare);
        assert_string_equal(content.extension, strrchr(names[i], '.'));
    }
}

static void a_rawheap_without_its_trailer_is_bare(void **state)
{
    (void)state;
    g_autoptr(Mapping) mapping = mapping_open(corpus_file("ark/shop/shop.v1.rawheap"), NULL);
    const char *data = (const char *)mapping->bytes.data;
    size_t body = bytes_le32(mapping->bytes, mapping->bytes.size - 8);
    Content content = inspect(data, body);
    assert_true(content.bare && !content.finished);
    assert_false(inspect(data, body - 4).bare);
    assert_false(inspect(data, body + 4).bare);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gathers_both_streams_and_gives_no_input),
        cmocka_unit_test(does_not_wait_for_a_server_that_the_child_starts),
        cmocka_unit_test(cancelling_kills_the_child),
        cmocka_unit_test(stops_a_child_that_prints_without_end),
        cmocka_unit_test(a_file_is_finished_only_at_its_last_byte),
        cmocka_unit_test(real_dumps_are_finished),
        cmocka_unit_test(a_rawheap_without_its_trailer_is_bare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
