/* Android's leak tests, heaps and native sizes, and ProGuard mappings. */
#include "support/hprof_checks.h"

#define NEW(...) hprof_object(hprof, __VA_ARGS__)

static Hprof *android_dump(void)
{
    Hprof *hprof = hprof_new("1.0.3", 4);
    hprof_android_classes(hprof);
    return hprof;
}

static void views_and_contexts(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = android_dump();
    uint64_t dead = NEW("android.app.Activity", {"mDestroyed", 1}), live = NEW("android.app.Activity", {0});
    uint64_t wrapper = NEW("android.content.ContextWrapper", {"mBase", dead});
    uint64_t loop = NEW("android.content.ContextWrapper", {0}), other = NEW("java.lang.Object", {0});
    hprof_set(hprof, loop, "mBase", loop);
    uint64_t top = NEW("android.view.View", {"mContext", wrapper}, {"mAttachInfo", other});
    uint64_t attached = NEW("android.view.View", {"mContext", live}, {"mAttachInfo", other});
    const struct {
        const char *predicate;
        uint64_t id;
        Outcome outcome;
    } cases[] = {
        {"dead-context", wrapper, PASSES},
        {"dead-context", loop, FAILS},
        {"dead-context", other, UNTESTED},
        {"dead-view", top, PASSES},
        {"dead-view", attached, FAILS},
        {"dead-view", NEW("android.view.View", {"mContext", dead}, {"mParent", top}), FAILS},
        {"dead-view", NEW("android.view.View", {"mWindowAttachCount", 1}), FAILS},
        {"dead-view", NEW("android.view.View", {"mWindowAttachCount", 1}, {"mParent", other}), PASSES},
        {"dead-view", NEW("com.android.internal.policy.DecorView", {"mWindowAttachCount", 1}), PASSES},
        {"dead-view", NEW("com.android.internal.policy.DecorView", {0}), FAILS},
        {"dead-view-root", NEW("android.view.ViewRootImpl", {"mContext", live}), PASSES},
        {"dead-view-root", NEW("android.view.ViewRootImpl", {"mContext", wrapper}, {"mView", top}), PASSES},
        {"dead-view-root", NEW("android.view.ViewRootImpl", {"mContext", live}, {"mView", attached}), FAILS},
    };
    g_autoptr(Dump) dump = hprof_open(hprof);
    const Heap *heap = dump->heap;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(predicate_outcome(heap, cases[i].predicate, cases[i].id), cases[i].outcome);
    assert_true(heap_class_of(heap, object_with_id(heap, live))->lasting);
    assert_true(heap_class_of(heap, object_with_id(heap, attached))->lasting);
    assert_false(heap_class_of(heap, object_with_id(heap, dead))->lasting);
    assert_false(heap_class_of(heap, object_with_id(heap, top))->lasting);
}

static void a_service_is_judged_only_beside_its_list(void **state)
{
    (void)state;
    for (int has_list = 0; has_list < 2; has_list++) {
        g_autoptr(Hprof) hprof = android_dump();
        uint64_t running = NEW("android.app.Service", {0}), stopped = NEW("android.app.Service", {0});
        uint64_t pairs = hprof_array(hprof, 0, running, 0, stopped);
        uint64_t services = NEW("android.util.ArrayMap", {"mArray", pairs}, {"mSize", 1});
        NEW("android.app.ActivityThread", {"mServices", has_list ? services : 0});
        g_autoptr(Dump) dump = hprof_open(hprof);
        assert_int_equal(predicate_outcome(dump->heap, "unlisted-service", running),
                         has_list ? FAILS : UNTESTED);
        assert_int_equal(predicate_outcome(dump->heap, "unlisted-service", stopped),
                         has_list ? PASSES : UNTESTED);
    }
}

static void heaps_end_with_their_segment(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = android_dump();
    hprof_heap(hprof, 'I');
    uint64_t image = NEW("java.lang.Object", {0});
    hprof_heap(hprof, 'A');
    uint64_t app = NEW("java.lang.Object", {0});
    hprof_end_segment(hprof);
    uint64_t neither = NEW("java.lang.Object", {0});
    g_autoptr(Dump) dump = hprof_open(hprof);
    assert_int_equal(predicate_outcome(dump->heap, "image-heap", image), PASSES);
    assert_int_equal(predicate_outcome(dump->heap, "app-heap", app), PASSES);
    assert_int_equal(predicate_outcome(dump->heap, "app-heap", neither), FAILS);
    assert_true(notes_mention(dump->heap, "1 object, 8 B"));
}

static void native_sizes_skip_cleaners_that_have_run(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = android_dump();
    uint64_t bitmap = NEW("java.lang.Object", {0});
    uint64_t registry = NEW("libcore.util.NativeAllocationRegistry", {"size", 4097});
    uint64_t thunk = NEW("libcore.util.NativeAllocationRegistry$CleanerThunk", {"this$0", registry});
    uint64_t done = NEW("sun.misc.Cleaner", {"referent", bitmap}, {"thunk", thunk});
    hprof_set(hprof, done, "next", done);
    NEW("sun.misc.Cleaner", {"referent", bitmap}, {"thunk", thunk});
    NEW("sun.misc.Cleaner", {"referent", bitmap}, {"thunk", thunk}, {"next", done});
    NEW("sun.misc.Cleaner", {"thunk", thunk});
    g_autoptr(Dump) dump = hprof_open(hprof);
    assert_int_equal(heap_native(dump->heap, object_with_id(dump->heap, bitmap)), 8192);
    assert_int_equal(dump->heap->facts.native_bytes, 8192);
}

static const char *mapping_file(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

static void mappings_restore_names_before_anything_is_recognised(void **state)
{
    (void)state;
    g_autoptr(Hprof) hprof = android_dump();
    hprof_class(hprof, "a/a", NULL, "La Ib");
    hprof_class(hprof, "a/b", "a/a", "Ia Jc Zc");
    uint64_t array_class = hprof_class(hprof, "[La/b;", NULL, "");
    uint64_t pairs = hprof_array(hprof, 0, 0), map = NEW("a/a", {"a", pairs}, {"b", 1}),
             cart = NEW("a/b", {"a", 3});
    hprof_thread(hprof, "worker", "a/b", "a", 6, cart);
    hprof_end_dump(hprof);
    const char *mappings[] = {mapping_file("app.txt", "\xef\xbb\xbf# compiler: R8\r\n"
                                                      "shop.Cart -> a.b:\r\n"
                                                      "# {\"id\":\"sourceFile\",\"fileName\":\"Cart.kt\"}\r\n"
                                                      "    int items -> a\r\n"
                                                      "    long shop.Merged.total -> c\r\n"
                                                      "    boolean paid -> c\r\n"
                                                      "    1:4:void clear():10:13 -> a\r\n"
                                                      "    5:8:int shop.Util.inlined(int,long):70:73 -> a\r\n"
                                                      "    5:8:void add(int):21 -> a\r\n"),
                              mapping_file("library.txt", "androidx.collection.SimpleArrayMap -> a.a:\n"
                                                          "\tjava.lang.Object[] mArray -> a\n"
                                                          "\tint mSize -> b"),
                              NULL};
    g_autoptr(Dump) dump = open_dump_with(hprof_save(hprof), &(LoadOptions){.mappings = mappings});
    const Heap *heap = dump->heap;
    assert_string_equal(class_name_of(heap, object_with_id(heap, array_class)), "shop.Cart[]");
    assert_string_equal(spell_contents(heap, cart), ".items=3 .total=0 .paid=false");
    assert_string_equal(spell_contents(heap, map), "{null}=null");
    assert_string_equal(root_detail(heap, object_with_id(heap, cart), "Java frame"),
                        "thread \"worker\" at shop.Cart.add(Source.java:21)");
}

static void bad_mappings_name_the_file_and_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a.B -> a:\r\n\r\n    int x => y\r\n", "bad.txt:3: expected"},
        {"a.B -> a:\na.C -> b\n", "bad.txt:2: expected"},
        {"    int x -> y\n", "bad.txt:1: a member comes before any class"},
        {"a.\xe9 -> a:\n", "bad.txt:1: is not UTF-8 text"},
        {"# nothing\n", "bad.txt: names no class"},
        {NULL, "absent.txt: No such file"},
    };
    g_autoptr(Hprof) hprof = android_dump();
    hprof_end_dump(hprof);
    const char *path = hprof_save(hprof);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *mappings[] = {
            cases[i][0] ? mapping_file("bad.txt", cases[i][0]) : scratch_path("absent.txt"), NULL};
        g_autoptr(GError) error = NULL;
        assert_null(dump_open(path, &(LoadOptions){.mappings = mappings}, NULL, &(Task){0}, &error));
        assert_non_null(strstr(error->message, cases[i][1]));
    }
    const char *other[] = {mapping_file("other.txt", "other.App -> z:\n"), NULL};
    g_autoptr(Dump) dump = open_dump_with(path, &(LoadOptions){.mappings = other});
    assert_true(notes_mention(dump->heap, "renames no class"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_and_contexts),
        cmocka_unit_test(a_service_is_judged_only_beside_its_list),
        cmocka_unit_test(heaps_end_with_their_segment),
        cmocka_unit_test(native_sizes_skip_cleaners_that_have_run),
        cmocka_unit_test(mappings_restore_names_before_anything_is_recognised),
        cmocka_unit_test(bad_mappings_name_the_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
