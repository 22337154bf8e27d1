/* What readers feed: the numbering of classes, and the limits that no small file can reach. */
#include "heap/builder.h"
#include "heap/class_table.h"
#include "support/support.h"

#include <sys/wait.h>
#include <unistd.h>

static bool look_alike(const Class *left, const Class *right)
{
    return left->name == right->name && left->line == right->line && titled_role(left) == titled_role(right);
}

/* Name 0 has far more classes than a chain holds, and neighbouring names share chains. */
static void equal_classes_share_a_number_and_like_ones_are_merged(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(Class));
    ClassTable *table = class_table_new();
    for (int round = 0; round < 3000; round++) {
        Class class = {.name = g_rand_boolean(random) ? 0 : g_rand_int(random) % 2000,
                       .line = g_rand_int(random) % 9,
                       .tag = g_rand_int(random) % 3,
                       .role = (uint8_t)(g_rand_int(random) % 4)};
        ClassId equal = 0, like = 0;
        while (equal < known->len && memcmp(&g_array_index(known, Class, equal), &class, sizeof class) != 0)
            equal++;
        if (equal == known->len)
            g_array_append_val(known, class);
        while (!look_alike(&g_array_index(known, Class, like), &class))
            like++;
        assert_int_equal(class_table_add(table, &class), equal);
        assert_int_equal(table->merged[equal], like);
    }
    assert_memory_equal(table->classes, known->data, known->len * sizeof(Class));
    class_table_free(table);
}

static void refer_thrice(void *context G_GNUC_UNUSED, Object begin, Object end, RefSink *sink)
{
    for (Object object = begin; object < end; object++) {
        for (int i = 0; i < 3; i++)
            sink_add(sink, object, 0);
        sink_end_object(sink);
    }
}

/* The limit is the lesser of MOST_REFS and what the reader announced. */
static bool load_too_many(Builder *builder, Bytes file G_GNUC_UNUSED,
                          const LoadOptions *options G_GNUC_UNUSED, Task *task, GError **error)
{
    return builder_set_count(builder, 100000, error) &&
           builder_scan(builder, 200000, refer_thrice, NULL, task, error);
}

static void references_past_the_limit_are_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(Store) store = store_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    assert_false(builder_run(&(Reader){.load = load_too_many}, (Bytes){0}, NULL, store, &(Task){.threads = 1},
                             &error));
    assert_string_equal(error->message, "has 300,000 references, past the limit of 200,000");
}

static void names_past_the_limit_end_the_program(void **state G_GNUC_UNUSED)
{
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        Interner *names = interner_new();
        names->size = UINT32_MAX - 3;
        interner_add(names, "name", 4, 1);
        _exit(0);
    }
    close(ends[1]);
    assert_true(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 2);
    char message[100] = "";
    assert_true(read(ends[0], message, sizeof message - 1) > 0);
    assert_string_equal(message, "heaptui: the dump's names pass the limit of 4 GiB\n");
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_classes_share_a_number_and_like_ones_are_merged),
        cmocka_unit_test(references_past_the_limit_are_refused),
        cmocka_unit_test(names_past_the_limit_end_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
