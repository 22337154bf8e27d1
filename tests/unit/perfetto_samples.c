/* heapprofd samples: totals, the names of frames, and demangling. */
#include "formats/perfetto/demangle.h"
#include "support/perfetto_checks.h"

#include <inttypes.h>

#define PROFILE(index, continued, ...) \
    PB_MESSAGE(37, __VA_ARGS__, pb_number(6, continued), pb_number(7, index))
#define SAMPLES(heap, time, ...) \
    PB_MESSAGE(5, pb_number(1, 9), pb_text(11, heap), pb_number(9, time), __VA_ARGS__)
#define STACK(id, ...) PB_MESSAGE(7, pb_number(1, id), PB_LIST(2, __VA_ARGS__))
#define RESET pb_number(13, 1)

static Proto *sample(uint64_t stack, uint64_t allocated, uint64_t freed)
{
    return PB_MESSAGE(2, pb_number(1, stack), pb_number(2, allocated * 100), pb_number(3, freed * 100),
                      pb_number(5, allocated), pb_number(6, freed));
}

static Proto *frame(uint64_t id, const char *name, uint64_t line)
{
    return pb_join(pb_string(5, id, name),
                   PB_MESSAGE(6, pb_number(1, id), pb_number(2, id), pb_number(3, 1), pb_number(4, id * 16),
                              pb_number(6, line)),
                   NULL);
}

static Proto *tables(void)
{
    return PB_MESSAGE(12, pb_string(17, 1, "system"), pb_string(17, 2, "libapp.so"),
                      pb_string(16, 1, "build"),
                      PB_MESSAGE(19, pb_number(1, 1), pb_number(2, 1), PB_LIST(7, 1, 2)), frame(1, "main", 0),
                      frame(2, "_ZN5Cache3putEi", 0), frame(3, "main", 0), frame(4, "", 0),
                      frame(5, "a.b", 7), frame(6, "a.b", 0), STACK(1, 1, 2), STACK(2, 3, 2), STACK(3, 1, 4),
                      STACK(4, 5), STACK(5, 6), STACK(6, 1, 99));
}

/* One stack a line, with its bytes and count. */
static const char *folded(const Heap *heap)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (uint32_t leaf = 0; leaf < heap->call_count; leaf++) {
        gssize start = (gssize)out->len;
        if (heap->calls[leaf].bytes == 0)
            continue;
        for (uint32_t call = leaf; call != NO_CALLER; call = heap->calls[call].caller)
            g_string_insert(g_string_insert(out, start, call == leaf ? " " : ";"), start,
                            heap_name(heap, heap->calls[call].name));
        g_string_append_printf(out, "%" PRIu64 " %" PRIu64 "\n", heap->calls[leaf].bytes,
                               heap->calls[leaf].count);
    }
    return lasting_text(out->str);
}

static Proto *series(void)
{
    Proto *clocks = PB_MESSAGE(6, PB_MESSAGE(1, pb_number(1, 4), pb_number(2, 0)),
                               PB_MESSAGE(1, pb_number(1, 6), pb_number(2, 5000000000)));
    return pb_join(
        PB_PACKET(1, 0, clocks),
        PB_PACKET(3, 0, RESET, PROFILE(0, true, SAMPLES("libc.malloc", 0, sample(1, 5, 1)))),
        PB_PACKET(4, 0, RESET, PB_MESSAGE(12, frame(1, "of another sequence", 0))),
        PB_PACKET(3, 0, tables(),
                  PROFILE(1, false, SAMPLES("libc.malloc", 0, sample(2, 2, 0), sample(3, 1, 0)),
                          SAMPLES("com.android.art", 0, sample(1, 3, 3)))),
        PB_PACKET(3, 0,
                  PROFILE(2, false, SAMPLES("libc.malloc", 1000000000, sample(1, 9, 1), sample(3, 1, 1)))),
        PB_PACKET(3, 0, RESET, PROFILE(3, false, SAMPLES("libc.malloc", 2000000000, sample(1, 1, 0)))), NULL);
}

static void test_like_stacks_are_merged_and_dumps_are_not(void **state)
{
    (void)state;
    g_autoptr(Dump) first = open_trace(series(), 1);
    assert_string_equal(heap_name(first->heap, first->heap->dumps[1]),
                        "process (pid 9) native heap samples · 5.000 s");
    assert_string_equal(folded(first->heap), "main;Cache::put(int) 600 6\nmain;libapp.so+0x40 100 1\n");
    assert_string_equal(heap_name(first->heap, first->heap->facts.calls_are), "unreleased");
    assert_int_equal(first->heap->facts.has, HAS_CALLS);
    assert_false(first->heap->facts.incomplete);
    g_autoptr(Dump) second = open_trace(series(), 2);
    assert_string_equal(folded(second->heap), "main;Cache::put(int) 800 8\n");
}

static void test_java_samples_are_allocations(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(series(), 0);
    assert_string_equal(heap_name(dump->heap, dump->heap->dumps[0]),
                        "process (pid 9) Java allocations · 5.000 s");
    assert_string_equal(folded(dump->heap), "main;Cache::put(int) 300 3\n");
    assert_string_equal(heap_name(dump->heap, dump->heap->facts.calls_are), "allocated (not live memory)");
}

static void test_reset_forgets_stacks_but_not_bytes(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(series(), 3);
    assert_string_equal(folded(dump->heap), "(not in the trace) 100 1\n");
    assert_true(dump->heap->facts.incomplete);
}

static void test_trouble_is_reported(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(
        PB_PACKET(3, 0, tables(), PROFILE(4, true, SAMPLES("", 0, pb_number(7, 1), sample(6, 1, 0)))), 0);
    assert_string_equal(folded(dump->heap), "main;(not in the trace) 100 1\n");
    assert_true(notes_mention(dump->heap, "filled its buffer"));
    assert_true(notes_mention(dump->heap, "packets were lost"));
    assert_true(notes_mention(dump->heap, "the end of this dump is missing"));
}

static Proto *symbols(const char *build, const char *inner)
{
    return PB_MESSAGE(1, PB_MESSAGE(61, pb_text(1, "/system/libapp.so"), pb_text(2, build),
                                    PB_MESSAGE(3, pb_number(1, 0x40), PB_MESSAGE(2, pb_text(1, inner)),
                                               PB_MESSAGE(2, pb_text(1, "outer")))));
}

static Proto *method(const char *name, uint64_t first_line, uint64_t last_line)
{
    return PB_MESSAGE(4, pb_text(1, "b"), pb_text(2, name), pb_number(3, first_line),
                      pb_number(4, last_line));
}

static Proto *symbolized(void)
{
    return pb_join(
        PB_PACKET(3, 0, tables(),
                  PROFILE(0, false, SAMPLES("", 0, sample(3, 1, 0), sample(4, 2, 0), sample(5, 3, 0)))),
        symbols("build", "_Z5innerv"), symbols("other build", "wrong"),
        PB_MESSAGE(1, PB_MESSAGE(64, pb_text(1, "app"),
                                 PB_MESSAGE(3, pb_text(1, "a"), pb_text(2, "Feed"), method("load", 1, 3),
                                            method("Util.copy", 6, 8), method("load", 6, 8)))),
        NULL);
}

static void test_symbols_and_mappings_name_inlined_calls(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_trace(symbolized(), 0);
    assert_string_equal(folded(dump->heap),
                        "main;outer;inner() 100 1\nFeed.load;Util.copy 200 2\nFeed.load | Util.copy 300 3\n");
}

static void test_mapping_file_names_methods(void **state)
{
    (void)state;
    static const char text[] = "Feed -> a:\n    1:3:void open() -> b\n    6:8:void load() -> b\n";
    const char *mappings[] = {scratch_file("mapping.txt", text, strlen(text)), NULL};
    const char *path =
        save_trace(PB_PACKET(3, 0, tables(), PROFILE(0, false, SAMPLES("", 0, sample(4, 1, 0)))));
    g_autoptr(Dump) dump = open_dump_with(path, &(LoadOptions){.mappings = mappings});
    assert_string_equal(folded(dump->heap), "Feed.load 100 1\n");
}

static void assert_demangles(const char *name, const char *expected)
{
    g_autofree char *actual = demangle_symbol(name);
    assert_string_equal(actual, expected);
}

static void test_cxx_names_are_demangled(void **state)
{
    (void)state;
    assert_demangles("_Znwm", "operator new(unsigned long)");
    assert_demangles("_ZNK2cv3Mat5cloneEv.cfi", "cv::Mat::clone() const [clone .cfi]");
    assert_demangles("_ZNSt3__16vectorIiNS_9allocatorIiEEE12emplace_backIJRiEEEvDpOT_",
                     "void std::__1::vector<int, std::__1::allocator<int> >::emplace_back<int&>(int&)");
    assert_demangles("f", "f");
    assert_demangles("_Zoo", "operator||");
    assert_demangles("_ZN3cut", "_ZN3cut");
}

/* libiberty leaves in a new tree what an earlier one had in that memory. */
static void test_one_name_does_not_disturb_the_next(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const char *const parameters[] = {"iii", "PKc", "PPb", "RKd", "1ai", "P1b"};
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) name = g_string_new("_ZN1a4spinE");
        for (int i = 0; i < 8; i++)
            g_string_append(name, parameters[g_rand_int_range(random, 0, G_N_ELEMENTS(parameters))]);
        g_autofree char *demangled = demangle_symbol(name->str);
        assert_true(g_str_has_prefix(demangled, "a::spin("));
    }
}

/* Each level names the one below it twice. */
static void append_doubling_type(GString *name, int levels)
{
    g_string_append(name, "1p");
    for (int level = 0; level < levels; level++)
        g_string_append(name, level ? "S_I" : "I");
    g_string_append(name, "iE");
    for (int level = 0; level < levels - 1; level++)
        g_string_append_printf(name, "S%s%c_E", level < 36 ? "" : "1",
                               "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[level % 36]);
}

static void test_explosive_names_stay_mangled(void **state)
{
    (void)state;
    g_autoptr(GString) name = g_string_new("_Z1f");
    append_doubling_type(name, 2);
    assert_demangles(name->str, "f(p<p<int>, p<int> >)");
    append_doubling_type(g_string_assign(name, "_Z1f"), 70);
    assert_demangles(name->str, name->str);
    append_doubling_type(g_string_assign(name, "_Z1fDp"), 70);
    assert_demangles(name->str, name->str);
    g_string_assign(name, "_ZN1acv");
    for (int level = 0; level < 100; level++)
        g_string_append(name, "T_I");
    assert_demangles(name->str, name->str);
    for (g_string_assign(name, "_Z1f"); name->len < 100000;)
        g_string_append_c(name, 'P');
    assert_demangles(name->str, name->str);
}

static void test_any_damage_is_survived(void **state)
{
    (void)state;
    assert_in_range(load_damaged_copies(pb_join(symbolized(), series(), NULL), 1), 500, SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_like_stacks_are_merged_and_dumps_are_not),
        cmocka_unit_test(test_java_samples_are_allocations),
        cmocka_unit_test(test_reset_forgets_stacks_but_not_bytes),
        cmocka_unit_test(test_trouble_is_reported),
        cmocka_unit_test(test_symbols_and_mappings_name_inlined_calls),
        cmocka_unit_test(test_mapping_file_names_methods),
        cmocka_unit_test(test_cxx_names_are_demangled),
        cmocka_unit_test(test_one_name_does_not_disturb_the_next),
        cmocka_unit_test(test_explosive_names_stay_mangled),
        cmocka_unit_test(test_any_damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
