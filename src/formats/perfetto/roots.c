/* A heap graph's roots, in the order in which Perfetto searches them: by class name, then by first mention.
 */
#include "formats/perfetto/heap_graph.h"

enum { ROOT_OBJECTS = 1, ROOT_TYPE = 2 };

/* HeapGraphRoot.Type. Of several on one object, the highest rank counts, and else the first. */
static const struct {
    const char *name;
    RootSort sort;
    uint8_t rank;
} root_types[] = {
    {"unknown", ROOT_VM},           {"JNI global", ROOT_NATIVE, 2}, {"JNI local", ROOT_LOCAL, 1},
    {"Java frame", ROOT_FRAME},     {"native stack", ROOT_FRAME},   {"sticky class", ROOT_VM, 3},
    {"thread block", ROOT_FRAME},   {"monitor used", ROOT_LOCAL},   {"thread object", ROOT_VM},
    {"interned string", ROOT_VM},   {"finalizing", ROOT_VM},        {"debugger", ROOT_VM},
    {"reference cleanup", ROOT_VM}, {"VM internal", ROOT_VM},       {"JNI monitor", ROOT_LOCAL},
};

enum { ROOT_TYPE_VM_INTERNAL = 13 };

/* For each object its root type plus one, or 0. */
static uint8_t *find_listed_roots(const HeapGraph *graph)
{
    uint8_t *types = pages_new(uint8_t, graph->columns.count);
    for (size_t i = 0; i < graph->root_lists->len; i++) {
        Bytes roots = g_array_index(graph->root_lists, Bytes, i);
        uint64_t type = proto_number(roots, ROOT_TYPE), id;
        type = type < G_N_ELEMENTS(root_types) ? type : 0;
        for (ProtoList list = proto_list(roots, ROOT_OBJECTS); proto_next_number(&list, &id);) {
            Object object = address_map_find(&graph->addresses, id);
            if (object != NO_OBJECT &&
                (!types[object] || root_types[type].rank > root_types[types[object] - 1].rank))
                types[object] = (uint8_t)(type + 1);
        }
    }
    return types;
}

static int compare_type_names(const void *left, const void *right, void *types)
{
    return strcmp(((const GraphType *)types)[*(const uint32_t *)left].name,
                  ((const GraphType *)types)[*(const uint32_t *)right].name);
}

/* By the names that the dump has, obfuscated or not. Keeps the order among objects of one name. */
static void sort_by_type_name(const HeapGraph *graph, Keyed *objects, size_t count)
{
    uint32_t types = graph->type_table.count + 1;
    auto_pages uint32_t *rows = pages_new(uint32_t, types);
    auto_pages uint32_t *ranks = pages_new(uint32_t, types);
    for (uint32_t row = 0; row < types; row++)
        rows[row] = row;
    g_qsort_with_data(rows, (int)types, sizeof *rows, compare_type_names, graph->types);
    for (uint32_t i = 1; i < types; i++)
        ranks[rows[i]] = ranks[rows[i - 1]] + (compare_type_names(rows + i - 1, rows + i, graph->types) != 0);
    for (size_t i = 0; i < count; i++)
        objects[i].key = ranks[graph->type_rows[objects[i].item]];
    sort_keyed(objects, count);
}

/* What the app inherits from the zygote or maps from the boot image is never collected. */
void roots_add(const HeapGraph *graph, const uint32_t *mention)
{
    Builder *builder = graph->builder;
    auto_pages uint8_t *types = find_listed_roots(graph);
    auto_pages Keyed *roots = pages_new(Keyed, graph->columns.count);
    size_t count = 0;
    for (Object object = 0; object < graph->columns.count; object++)
        if (types[object] || columns_space(&graph->columns, object))
            roots[count++] = (Keyed){mention[object], object};
    sort_keyed(roots, count);
    sort_by_type_name(graph, roots, count);

    NameId kinds[G_N_ELEMENTS(root_types)];
    for (size_t type = 0; type < G_N_ELEMENTS(root_types); type++)
        kinds[type] = builder_text(builder, root_types[type].name);

    for (size_t i = 0; i < count; i++) {
        Object object = roots[i].item;
        size_t type = types[object] ? types[object] - 1 : ROOT_TYPE_VM_INTERNAL;
        NameId detail = types[object] ? 0 : builder_text(builder, columns_space(&graph->columns, object));
        builder_add_root(builder, object, (Root){kinds[type], detail, root_types[type].sort}, 0);
    }
}
