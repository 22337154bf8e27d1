/* The reader of version 3 rawheaps, on files written here and on the corpus. */
#include "formats/formats.h"
#include "support/spelling.h"
#include "support/static_writer.h"

static GByteArray *app_file(void)
{
    g_autoptr(StaticWriter) writer = static_writer_new();
    static_write_app(writer);
    return static_writer_finish(writer);
}

static const char *save(const GByteArray *file)
{
    return scratch_file("static.rawheap", file->data, file->len);
}

/* Takes over the file. */
static Dump *open_file(GByteArray *file)
{
    Dump *dump = open_dump(save(file));
    g_byte_array_unref(file);
    assert_ptr_equal(dump->heap->reader, &rawheap_static_reader);
    exercise_reader(dump->heap);
    return dump;
}

static Object global(const Heap *heap, const char *name)
{
    return object_at(heap, object_of_class(heap, "app.ETSGLOBAL", ROLE_GLOBAL), name);
}

static void reads_every_type_of_value(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_file(app_file());
    const Heap *heap = dump->heap;
    Object values = global(heap, "values");
    assert_string_equal(
        spell_fields(heap, values, false),
        ".z=true .c=65509 .f=1.5 .d=-2.25 .b=-7 .s=-300 .i=-123456 .l=-1099511627776 .nothing=null "
        ".undefined=undefined .weak=~std.core.Object .text=\"详情 😀\" .boxed=42 class=app.Values");
    assert_non_null(strstr(spell_fields(heap, values, true), ".boxed=std.core.Int"));
    assert_false(graph_reachable(&dump->graph, object_at(heap, values, "weak")));
    assert_string_equal(spell_value(heap, heap_property(heap, object_at(heap, values, "text"), "length")),
                        "5");
    assert_string_equal(spell_value(heap, heap_property(heap, values, "id")), "-");

    g_autoptr(GString) start = g_string_new(NULL);
    heap_text(heap, object_at(heap, values, "text"), 1, start);
    assert_string_equal(start->str, "详");
}

static void folds_containers(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_file(app_file());
    const Heap *heap = dump->heap;
    Object pages = global(heap, "pages"), map = global(heap, "byName"), set = global(heap, "open");
    Object second = object_of_class(heap, "app.Page", ROLE_INSTANCE) + 1;
    assert_string_equal(spell_fields(heap, pages, false),
                        "[0]=app.Page [1]=app.Page [2]=app.Page class=std.core.Array");
    assert_string_equal(spell_fields(heap, map, false),
                        "{\"home\"}=app.Page {\"cart\"}=app.Page class=std.core.Map");
    assert_string_equal(spell_page(heap, map, 0, 1), "{\"home\"}=app.Page of 3");
    assert_string_equal(spell_fields(heap, set, false), "member=app.Page member=app.Page class=std.core.Set");
    assert_int_equal(heap_outline(heap, set).length, 2);
    assert_string_equal(spell_hop(heap, pages, second), "[1]");
    assert_string_equal(spell_hop(heap, map, second), "{\"cart\"}");
    assert_string_equal(spell_hop(heap, set, second), "member");
    assert_string_equal(spell_hop(heap, global(heap, "callback"), second + 1), "variable:$this");
}

static void a_class_is_one_object_with_its_statics(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_file(app_file());
    const Heap *heap = dump->heap;
    Object page = object_of_class(heap, "app.Page", ROLE_CLASS);
    Object holder = object_of_class(heap, "app.ETSGLOBAL", ROLE_GLOBAL);
    assert_string_equal(spell_hop(heap, holder, global(heap, "open")), ".open");
    assert_string_equal(spell_hop(heap, object_of_class(heap, "app.Page", ROLE_INSTANCE), page), "class");
    assert_string_equal(spell_fields(heap, page, false), "vm:superclass=app.Base");
    assert_int_equal(heap_shallow(heap, page), 16);
    assert_int_equal(graph_dominator(&dump->graph, global(heap, "values")), holder);
}

static void system_classes_go_by_their_own_names(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_file(app_file());
    const Heap *heap = dump->heap;
    const Class *banner = heap_class_of(heap, global(heap, "node")), *base = heap_class(heap, banner->super);
    assert_string_equal(heap_name(heap, banner->name), "app.BannerNode");
    assert_int_equal(banner->origin, ORIGIN_APP);
    assert_string_equal(heap_name(heap, base->name), "FrameNode");
    assert_string_equal(heap_name(heap, base->file), "arkui.FrameNode");
    assert_int_equal(base->origin, ORIGIN_FRAMEWORK);
}

static void what_the_dynamic_half_holds_is_a_root(void **state)
{
    (void)state;
    g_autoptr(Dump) dump = open_file(app_file());
    const Heap *heap = dump->heap;
    Object first = object_of_class(heap, "app.Page", ROLE_INSTANCE);
    assert_true(notes_mention(heap, "static half of a hybrid pair"));
    assert_string_equal(spell_hop(heap, heap->count, first + 3), "root:dynamic object");
    assert_int_not_equal(graph_distance(&dump->graph, first), 1);
}

static void copes_with_unlisted_unknown_and_circular_classes(void **state)
{
    (void)state;
    g_autoptr(StaticWriter) writer = static_writer_new();
    uint32_t text = static_add_string(writer, "kept");
    uint32_t stray = static_add_instance(writer, 0, CELLS(INT_CELL(1), OBJECT_CELL(text), OBJECT_CELL(9998)));
    uint32_t unlisted = static_add_class(writer, (StaticClass){"app.Hen", stray + 4, NULL, "stray",
                                                               CELLS(OBJECT_CELL(stray)), .unlisted = true});
    uint32_t egg = static_add_class(writer, (StaticClass){"app.Egg", unlisted});
    g_autoptr(Dump) dump = open_file(static_writer_finish(writer));
    const Heap *heap = dump->heap;
    assert_string_equal(spell_fields(heap, object_with_id(heap, stray), false),
                        ".[0]=1 .[1]=\"kept\" .[2]=?");
    assert_string_equal(spell_hop(heap, object_with_id(heap, unlisted), object_with_id(heap, egg)),
                        "vm:superclass");
    assert_int_equal(graph_retained(&dump->graph, object_with_id(heap, unlisted)), 32 + 20);
    assert_true(notes_mention(heap, "1 object is of a class"));
    assert_false(notes_mention(heap, "hybrid"));
}

static void pages_and_labels_long_arrays(void **state)
{
    (void)state;
    enum { LENGTH = 30000 };
    g_autoptr(StaticWriter) writer = static_writer_new();
    g_autofree Cell *objects = g_new(Cell, LENGTH), *mixed = g_new(Cell, LENGTH);
    for (size_t i = 0; i < LENGTH; i++) {
        objects[i] =
            OBJECT_CELL(i % 3 || i / 1000 == 7 ? 0 : static_add_instance(writer, STATIC_OBJECT, NULL, 0));
        mixed[i] = objects[i].bits ? objects[i] : (Cell){i % 2 ? TYPE_LONG : TYPE_SHORT, i};
    }
    uint32_t arrays[] = {static_add_array(writer, STATIC_ANY_ARRAY, TYPE_OBJECT, objects, LENGTH), 0};
    arrays[1] = static_add_array(writer, STATIC_ANY_ARRAY, TYPE_TAGGED, mixed, LENGTH);
    g_autoptr(Dump) dump = open_file(static_writer_finish(writer));
    const Heap *heap = dump->heap;
    static const unsigned indexes[] = {0, 63, 192, 6999, 8001, 29997};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes) * 2; i++) {
        g_autofree char *label = g_strdup_printf("[%u]", indexes[i / 2]);
        assert_string_equal(spell_hop(heap, object_with_id(heap, arrays[i % 2]),
                                      object_with_id(heap, objects[indexes[i / 2]].bits)),
                            label);
    }
    assert_string_equal(
        spell_hop(heap, object_with_id(heap, arrays[1]), object_with_id(heap, STATIC_ANY_ARRAY)), "class");
    assert_string_equal(spell_page(heap, object_with_id(heap, arrays[1]), 29951, 3),
                        "[29951]=29951 [29952]=std.core.Object [29953]=29953 of 30000");
}

static void assert_refused_with(size_t at, uint8_t byte, const char *cause)
{
    g_autoptr(GByteArray) file = app_file();
    file->data[at] = byte;
    assert_refused(save(file), cause);
}

static void refuses_with_the_cause(void **state)
{
    (void)state;
    assert_refused_with(8, 8, "ids of 8 bytes");
    assert_refused_with(21, 3, "header claims to be 3 bytes");
    assert_refused_with(29, 2, "unknown features 0x2");
    assert_refused_with(33 + 16, 0x7f, "record at byte 33");
    assert_refused_with(2, 'x', "any known format");
    g_autoptr(GByteArray) file = app_file();
    assert_refused(save(g_byte_array_set_size(file, 100)), "cut short before its first object");
    assert_refused(save(g_byte_array_set_size(file, 20)), "cut short in its header");
}

static void accepts_later_versions_and_unknown_records(void **state)
{
    (void)state;
    GByteArray *file = app_file();
    memcpy(file->data, "3.12.1", sizeof "3.12.1");
    g_byte_array_append(file, (const uint8_t[20]){0x77, [9] = 3, [13] = 200}, 20);
    g_autoptr(Dump) dump = open_file(file);
    assert_string_equal(heap_name(dump->heap, dump->heap->facts.format), "rawheap 3.12.1");
    assert_false(dump->heap->facts.incomplete);
}

static void survives_damage_and_is_never_complete_when_cut(void **state)
{
    (void)state;
    g_autoptr(GByteArray) file = app_file();
    assert_int_equal(open_damaged(&rawheap_static_reader, file), 0);
}

static void check_sample(const char *name, bool hybrid)
{
    g_autoptr(Dump) dump = open_dump(corpus_file(name));
    const Heap *heap = dump->heap;
    exercise_reader(heap);
    assert_int_equal(heap->facts.objects, 2537);
    assert_int_equal(heap->facts.shallow_bytes, 81104);
    assert_int_equal(heap->root_count, hybrid ? 2517 : 2515);
    assert_int_equal(notes_mention(heap, "hybrid"), hybrid);
    size_t classes = 0, deleting = 0;
    for (Object object = 0; object < heap->count; object++) {
        classes += heap_role(heap, object) == ROLE_CLASS;
        Value flag = heap_property(heap, object, "isDeleting_");
        if (flag.kind == VALUE_BOOLEAN && flag.boolean)
            deleting |= 1U << heap_property(heap, object, "id").integer;
    }
    assert_int_equal(classes, 13);
    assert_int_equal(deleting, 1 << 0 | 1 << 1 | 1 << 2 | 1 << 5);
    assert_string_equal(spell_fields(heap, object_with_id(heap, 66), false),
                        "[0]=1 [1]=2.5 [2]=false [3]=null [4]=app.DetailPage [5]=~app.DetailPage [6]=null");
    assert_string_equal(
        spell_fields(heap, object_with_id(heap, 38), false),
        ".pixels=i8[] .peer=null .id=1 .isDeleting_=true .title=\"详情页 1\" class=app.DetailPage");
}

static void corpus_samples_have_their_counts(void **state)
{
    (void)state;
    check_sample("ark-revisions/static-v3.rawheap", false);
    check_sample("ark-revisions/static_jsheap-4242-1767225600000.rawheap", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_type_of_value),
        cmocka_unit_test(folds_containers),
        cmocka_unit_test(a_class_is_one_object_with_its_statics),
        cmocka_unit_test(system_classes_go_by_their_own_names),
        cmocka_unit_test(what_the_dynamic_half_holds_is_a_root),
        cmocka_unit_test(copes_with_unlisted_unknown_and_circular_classes),
        cmocka_unit_test(pages_and_labels_long_arrays),
        cmocka_unit_test(refuses_with_the_cause),
        cmocka_unit_test(accepts_later_versions_and_unknown_records),
        cmocka_unit_test(survives_damage_and_is_never_complete_when_cut),
        cmocka_unit_test(corpus_samples_have_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
