/* Turns types into classes. Types of one name, which several loaders can make, become one class. */
#include "formats/perfetto/heap_graph.h"
#include "formats/perfetto/library.h"
#include "formats/perfetto/packages.h"
#include "formats/storage.h"

/* The type of the instances of a class object's class: one from the same location if there is one.
 * `by_name` has each type's row plus one, under "LOCATION NAME" and under " NAME". */
static uint32_t type_of_instances(const HeapGraph *graph, GHashTable *by_name, Object class_object)
{
    if (class_object == NO_OBJECT)
        return NO_TYPE;
    const GraphType *type = type_of(graph, class_object);
    TypeName name = type_name_parse(type->name);
    if (!name.class_object || name.array)
        return NO_TYPE;
    g_autofree char *key =
        g_strdup_printf("%u %.*s", type->location, (int)name.length, type->name + name.start);
    void *row = g_hash_table_lookup(by_name, key);
    if (!row)
        row = g_hash_table_lookup(by_name, strchr(key, ' '));
    return row ? GPOINTER_TO_UINT(row) - 1 : NO_TYPE;
}

/* Android 11 does not write a type's superclass, but its class object refers to it. */
static void find_missing_supers(HeapGraph *graph)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t row = 0; row < graph->type_table.count; row++) {
        const GraphType *type = &graph->types[row];
        if (type->class_object || type->array)
            continue;
        g_hash_table_insert(by_name, g_strdup_printf("%u %s", type->location, type->name),
                            GUINT_TO_POINTER(row + 1));
        g_hash_table_insert(by_name, g_strconcat(" ", type->name, NULL), GUINT_TO_POINTER(row + 1));
    }
    for (Object object = 0; object < graph->columns.count; object++) {
        uint32_t row =
            type_of(graph, object)->class_object ? type_of_instances(graph, by_name, object) : NO_TYPE;
        if (row != NO_TYPE && graph->types[row].super == NO_TYPE)
            graph->types[row].super =
                type_of_instances(graph, by_name, objects_follow(graph, object, FIELD_SUPERCLASS));
    }
}

/* `package` is the app that the type's location names, or NULL. */
static ClassId make_class(const HeapGraph *graph, const GraphType *type, const char *package)
{
    const TraceLoad *load = graph->load;
    g_autofree char *name =
        renames_type(load->renames, package ? package : load->process->package, type->name);
    Class class = {.super = NO_CLASS};
    if (type->super != NO_TYPE && !type->class_object) {
        const Class *super = builder_class_at(graph->builder, graph->types[type->super].class);
        class = (Class){.super = graph->types[type->super].class,
                        .tag = super->tag,
                        .role = super->role,
                        .lasting = super->lasting};
    }
    class.name = builder_text(graph->builder, *name ? name : "(unknown class)");
    class.package = package ? builder_text(graph->builder, package) : 0;
    class.lasting |= type->kind == TYPE_CLASS_LOADER;
    library_describe_class(name + type_name_parse(name).start, &class);
    if (type->class_object || type->array || type->kind == TYPE_DEX_CACHE) {
        class.role = type->class_object ? ROLE_CLASS : type->array ? ROLE_ARRAY : ROLE_VM;
        class.tag = class.role == ROLE_ARRAY ? BARE_ARRAY : UNORDERED;
    }
    return builder_class(graph->builder, class);
}

static void make_classes(HeapGraph *graph)
{
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t row = 0; row <= graph->location_table.count; row++) {
        g_autofree char *location = proto_text(id_table_at(&graph->location_table, row), STRING_TEXT);
        g_ptr_array_add(packages, package_of_location(location));
    }
    g_autofree uint32_t *order = types_in_order(graph);
    for (uint32_t i = 0; i <= graph->type_table.count; i++) {
        GraphType *type = &graph->types[order[i]];
        type->class = make_class(graph, type, packages->pdata[type->location]);
        Role role = builder_class_at(graph->builder, type->class)->role;
        type->has_store = !type->array && (role_is_container(role) || role == ROLE_STORAGE);
    }
}

static void note_stores(const Columns *columns, Object container, Bitset *storage)
{
    Span span = columns_slots(columns, container);
    for (uint32_t at = span.begin; at < span.end; at++)
        if (columns_field(columns, at).use == FIELD_STORE)
            storage_note(storage, slot_object(columns->slots[at], columns->count));
}

void classes_assign(HeapGraph *graph)
{
    find_missing_supers(graph);
    make_classes(graph);
    auto_pages Bitset *storage = bitset_new(graph->columns.count);
    for (Object object = 0; object < graph->columns.count; object++) {
        graph->builder->class_ids[object] = type_of(graph, object)->class;
        if (type_of(graph, object)->has_store)
            note_stores(&graph->columns, object, storage);
    }
    storage_reclassify(graph->builder, storage);
}
