#include "input/leak_list.h"

#include "support/support.h"

#define ENTRIES \
    "[{\"hash\":7,\"name\":\"购物车\",\"msg\":\"gone\"},{\"name\":null,\"hash\":-2},{\"hash\":\"9\"}]"

static const char *file_with(const char *text)
{
    return scratch_file("list", text, strlen(text));
}

static void assert_entries(const char *path, const char *checksum)
{
    assert_true(leak_list_recognise(path));
    g_autoptr(LeakList) list = leak_list_read(path, NULL);
    assert_non_null(list);
    assert_int_equal(list->count, 3);
    assert_int_equal(list->entries[0].hash, 7);
    assert_string_equal(list->entries[0].name, "购物车");
    assert_string_equal(list->entries[0].message, "gone");
    assert_int_equal(list->entries[1].hash, UINT32_MAX - 1);
    assert_string_equal(list->entries[1].name, "");
    assert_int_equal(list->entries[2].hash, 9);
    assert_int_equal(g_strcmp0(list->dump_checksum, checksum), 0);
}

static void every_shape_is_read(G_GNUC_UNUSED void **state)
{
    assert_entries(file_with(ENTRIES), NULL);
    assert_entries(file_with("{\"snapshot_hash\":\"AB\",\"leakObjList\":" ENTRIES "}"), "AB");
    assert_entries(file_with("{\"version\":\"2.0.0\",\"snapshot_hash\":\"\",\"leakObjList\":" ENTRIES "}"),
                   NULL);
    g_autoptr(LeakList) empty = leak_list_read(file_with("[ ]\n"), NULL);
    assert_int_equal(empty->count, 0);
}

static void editors_may_have_saved_it(G_GNUC_UNUSED void **state)
{
    static const char text[] =
        "\xef\xbb\xbf\r\n{\r\n\t\"leakObjList\" : " ENTRIES ",\r\n\"snapshot_hash\": \"AB\"}\r\n";
    assert_entries(file_with(text), "AB");
    gsize size;
    g_autofree char *wide = g_convert(text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    const char *path = scratch_file("wide", wide, size);
    assert_entries(path, "AB");
    g_autofree char *checksum = leak_list_peek_checksum(path);
    assert_string_equal(checksum, "AB");
}

static void garbled_name_keeps_its_hash(G_GNUC_UNUSED void **state)
{
    g_autoptr(LeakList) list = leak_list_read(file_with("[{\"hash\":7,\"name\":\"a\xe8\"}]"), NULL);
    assert_int_equal(list->entries[0].hash, 7);
    assert_string_equal(list->entries[0].name, "a\xef\xbf\xbd");
}

static void faults_are_named(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"hello", "not a leak list"},
        {"{\"a\":1}", "leakObjList"},
        {"[{\"hash\":1},{\"hash\":1.5}]", "entry 2"},
        {"[{\"hash\":4294967296}]", "entry 1"},
        {"[{\"hash\":1},{\"ha", "cut short"},
        {"[\n{hash:1}]", "line 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(leak_list_read(file_with(cases[i][0]), &error));
        assert_non_null(strstr(error->message, cases[i][1]));
        assert_false(leak_list_recognise(file_with(cases[i][0])));
    }
}

static void checksum_may_leave_out_the_trailer(G_GNUC_UNUSED void **state)
{
    static const uint8_t dump[] = "abc{}\3\0\0\0\2\0\0";
    char of_abc[] = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD";
    LeakList list = {.dump_checksum = of_abc};
    assert_true(leak_list_checksum_fits(&list, (Bytes){dump, 3}));
    assert_true(leak_list_checksum_fits(&list, (Bytes){dump, sizeof dump}));
    assert_false(leak_list_checksum_fits(&list, (Bytes){dump, 4}));
    assert_true(leak_list_checksum_fits(&(LeakList){0}, (Bytes){dump, 4}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_read),
        cmocka_unit_test(editors_may_have_saved_it),
        cmocka_unit_test(garbled_name_keeps_its_hash),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(checksum_may_leave_out_the_trailer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
