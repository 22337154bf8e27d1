/* Names that the class table lacks: of closures, and of the fields of records. */
#include "formats/dart/load.h"

enum { LONGEST_NAME = 400, DEEPEST_NESTING = 8, MOST_RECORD_SHAPES = 1 << 16 };

static Record owning_class(const Dart *dart, const Record *function)
{
    Record owner = dart_follow(dart, function, PART_OWNER);
    return owner.layout->parts[PART_WRAPPED] == NO_SLOT ? owner : dart_follow(dart, &owner, PART_WRAPPED);
}

/* The function that a local one is declared in. A tear-off's parent is the method of the same name. */
static Record enclosing_function(const Dart *dart, const Record *function)
{
    Record data = dart_follow(dart, function, PART_DATA);
    return dart_follow(dart, &data, PART_PARENT);
}

static bool same_text(Bytes left, Bytes right)
{
    return left.size == right.size && memcmp(left.data, right.data, MIN(left.size, LONGEST_NAME)) == 0;
}

static void prepend_part(GString *name, const char *part)
{
    if (name->len && !g_str_has_suffix(part, "."))
        g_string_prepend_c(name, '.');
    g_string_prepend(name, part);
}

static char *name_of(const Record *record)
{
    GString *name = g_string_new(NULL);
    dart_append_text(record, LONGEST_NAME, name);
    return g_string_free(name, false);
}

/* As in a stack trace: ChatState.initState.<anonymous closure>. */
static char *qualified_name(const Dart *dart, Record function, const Record *owner)
{
    GString *name = g_string_new(NULL);
    for (size_t depth = 0; function.tag == DATA_NAME && depth < DEEPEST_NESTING; depth++) {
        Record outer = enclosing_function(dart, &function);
        g_autofree char *part = name_of(&function);
        if (outer.tag != DATA_NAME || !same_text(outer.text, function.text) || part[0] == '<')
            prepend_part(name, part);
        function = outer;
    }
    g_autofree char *class = name_of(owner);
    bool constructor = g_str_has_prefix(name->str, class) && name->str[strlen(class)] == '.';
    if (*class && !g_str_equal(class, "::") && !constructor)
        prepend_part(name, class);
    return g_string_free(name, false);
}

static ClassId class_of_closures(Load *load, const Record *function, ClassId closure_class)
{
    const Dart *dart = &load->dart;
    Record owner = owning_class(dart, function), library = dart_follow(dart, &owner, PART_LIBRARY);
    g_autofree char *name = qualified_name(dart, *function, &owner), *uri = name_of(&library);
    Class class = {.name = builder_text(load->builder, name), .super = closure_class, .role = ROLE_FUNCTION};
    dart_place_class(load->builder, uri, &class);
    return class.name ? builder_class(load->builder, class) : closure_class;
}

void dart_name_closures(Load *load)
{
    const Dart *dart = &load->dart;
    ClassId *class_ids = load->builder->class_ids;
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < load->closures->len && !task_cancelled(load->task); i++) {
        Record closure = dart_record(dart, g_array_index(load->closures, Object, i));
        Object function = dart_target(dart, &closure, closure.layout->parts[PART_FUNCTION]);
        void *class;
        if (!g_hash_table_lookup_extended(by_function, GUINT_TO_POINTER(function), NULL, &class)) {
            Record record = dart_record(dart, function);
            class = GUINT_TO_POINTER(class_of_closures(load, &record, class_ids[closure.object]));
            g_hash_table_insert(by_function, GUINT_TO_POINTER(function), class);
        }
        class_ids[closure.object] = GPOINTER_TO_UINT(class);
    }
}

static Record element_of(const Dart *dart, const Record *list, uint64_t index)
{
    return dart_record(dart, dart_target(dart, list, list->layout->slot_count + index));
}

/* The VM keeps a list of names for each shape of record. They belong to the record's last fields. */
void dart_name_record_fields(Load *load, const Record *object_store)
{
    const Dart *dart = &load->dart;
    Record shapes = dart_follow(dart, object_store, PART_RECORD_NAMES);
    g_autoptr(GArray) names = g_array_new(false, true, sizeof(Keyed));
    for (uint64_t shape = 0; shape < MIN(dart_rest_count(&shapes), MOST_RECORD_SHAPES); shape++) {
        Record list = element_of(dart, &shapes, shape);
        uint64_t count = dart_rest_count(&list);
        if (count >= MOST_RECORD_FIELDS || names->len + count > dart->count)
            break;
        for (uint64_t following = 0; following < count; following++) {
            Record string = element_of(dart, &list, count - 1 - following);
            g_autofree char *text = name_of(&string);
            g_array_set_size(names, names->len + 1);
            Keyed *name = &g_array_index(names, Keyed, names->len - 1);
            name->key = dart_field_key(shape, following);
            name->item = builder_field_name(load->builder, builder_text(load->builder, text));
        }
    }
    for (size_t i = 0; i < NAMED_POSITIONS; i++)
        builder_field_name(load->builder, builder_text(load->builder, dart_positions[i]));
    store_put_copy(load->builder->store, "dart.record-names", names->data, names->len * sizeof(Keyed));
}
