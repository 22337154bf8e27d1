/* A heap graph's types and field names. */
#include "formats/perfetto/heap_graph.h"
#include "formats/perfetto/library.h"

enum { GRAPH_FIELD_NAMES = 4, GRAPH_ROOTS = 7, GRAPH_LOCATIONS = 8, GRAPH_TYPES = 9, GRAPH_HEAP_BYTES = 10 };
enum { TYPE_LOCATION = 2, TYPE_NAME = 3, TYPE_SIZE = 4, TYPE_SUPER = 5, TYPE_FIELDS = 6, TYPE_KIND = 7 };

static void gather_definitions(HeapGraph *graph, Bytes part)
{
    ProtoField field;
    for (Cursor cursor = {part}; proto_next(&cursor, &field);) {
        if (field.tag == BYTES_TAG(GRAPH_OBJECTS))
            proto_skip_short(&cursor, BYTES_TAG(GRAPH_OBJECTS));
        else if (field.tag == BYTES_TAG(GRAPH_TYPES))
            id_table_add(&graph->type_table, field.bytes);
        else if (field.tag == BYTES_TAG(GRAPH_FIELD_NAMES))
            id_table_add(&graph->field_table, field.bytes);
        else if (field.tag == BYTES_TAG(GRAPH_LOCATIONS))
            id_table_add(&graph->location_table, field.bytes);
        else if (field.tag == BYTES_TAG(GRAPH_ROOTS))
            g_array_append_val(graph->root_lists, field.bytes);
        else if (field.tag == NUMBER_TAG(GRAPH_HEAP_BYTES))
            graph->heap_bytes = field.number;
    }
}

/* The text is `[FieldType ]pkg.Class.field`. Android 11 gives an array's elements an empty one. */
static FieldRow read_field(const HeapGraph *graph, Bytes message)
{
    g_autofree char *text = proto_text(message, STRING_TEXT);
    const char *qualified = strchr(text, ' ') ? strchr(text, ' ') + 1 : text;
    const char *package = graph->load->process->package, *dot = strrchr(qualified, '.');
    const char *name = renames_field(graph->load->renames, package, qualified);
    if (!name)
        name = dot ? dot + 1 : qualified;
    g_autofree char *old_class = g_strndup(qualified, dot ? (size_t)(dot - qualified) : 0);
    g_autofree char *class = renames_type(graph->load->renames, package, old_class);
    FieldRow field = library_describe_field(class, name);
    field.name = builder_field_name(graph->builder, builder_text(graph->builder, name));
    return field;
}

static void read_fields(HeapGraph *graph)
{
    uint32_t count = graph->field_table.count;
    graph->element_field = count + 1;
    graph->internal_field = count + 2;
    graph->fields = g_new(FieldRow, count + 3);
    for (uint32_t row = 0; row <= count; row++)
        graph->fields[row] = read_field(graph, id_table_at(&graph->field_table, row));
    graph->fields[graph->element_field] = (FieldRow){.kind = LINK_ELEMENT};
    graph->fields[graph->internal_field] =
        (FieldRow){builder_text(graph->builder, "runtimeInternalObjects"), LINK_INTERNAL};
    graph->columns.field_count = count + 3;
    graph->columns.fields = store_put_copy(graph->builder->store, "perfetto.fields", graph->fields,
                                           (count + 3) * sizeof(FieldRow));
}

static GraphType read_type(HeapGraph *graph, Bytes message)
{
    uint64_t super_id = proto_number(message, TYPE_SUPER), field_id;
    uint32_t super = id_table_row(&graph->type_table, super_id);
    GraphType type = {
        .name = proto_text(message, TYPE_NAME),
        .object_size = proto_number(message, TYPE_SIZE),
        .location = id_table_row(&graph->location_table, proto_number(message, TYPE_LOCATION)),
        .super = super_id && super < graph->type_table.count ? super : NO_TYPE,
        .first_field = graph->type_fields->len,
        .kind = (TypeKind)proto_number(message, TYPE_KIND),
    };
    for (ProtoList list = proto_list(message, TYPE_FIELDS);
         graph->type_fields->len < G_MAXINT && proto_next_number(&list, &field_id);)
        g_array_append_vals(graph->type_fields, &(uint32_t){id_table_row(&graph->field_table, field_id)}, 1);
    type.end_field = graph->type_fields->len;
    TypeName name = type_name_parse(type.name);
    type.class_object = name.class_object;
    type.array = type.kind == TYPE_ARRAY || (name.array && !name.class_object);
    type.cleaner = g_str_equal(type.name, "sun.misc.Cleaner");
    return type;
}

uint32_t *types_in_order(HeapGraph *graph)
{
    enum { UNSEEN, CLIMBING, PLACED };
    uint32_t count = graph->type_table.count + 1, placed = 0;
    uint32_t *order = g_new(uint32_t, count);
    g_autofree uint32_t *chain = g_new(uint32_t, count);
    g_autofree uint8_t *states = g_new0(uint8_t, count);
    for (uint32_t start = 0; start < count; start++) {
        uint32_t length = 0;
        for (uint32_t row = start; row != NO_TYPE && states[row] == UNSEEN; row = graph->types[row].super) {
            states[row] = CLIMBING;
            chain[length++] = row;
            if (graph->types[row].super != NO_TYPE && states[graph->types[row].super] == CLIMBING)
                graph->types[row].super = NO_TYPE;
        }
        while (length > 0) {
            states[chain[--length]] = PLACED;
            order[placed++] = chain[length];
        }
    }
    return order;
}

static void find_inherited_fields(HeapGraph *graph)
{
    g_autofree uint32_t *order = types_in_order(graph);
    for (uint32_t i = 0; i <= graph->type_table.count; i++) {
        GraphType *type = &graph->types[order[i]];
        const GraphType *super = type->super == NO_TYPE ? NULL : &graph->types[type->super];
        type->inherits = super && super->first_field == super->end_field ? super->inherits : type->super;
    }
}

void types_read(HeapGraph *graph)
{
    const TraceDump *dump = graph->load->dump;
    graph->root_lists = g_array_new(false, false, sizeof(Bytes));
    graph->type_fields = g_array_new(false, false, sizeof(uint32_t));
    task_begin(graph->load->task, "Reading types", dump->parts->len);
    for (size_t i = 0; i < dump->parts->len && !task_cancelled(graph->load->task); i++) {
        gather_definitions(graph, dump_part(dump, i)->bytes);
        task_advance(graph->load->task, 1);
    }
    id_table_seal(&graph->type_table);
    id_table_seal(&graph->field_table);
    id_table_seal(&graph->location_table);
    read_fields(graph);

    uint32_t count = graph->type_table.count + 1;
    graph->types = g_new(GraphType, count);
    for (uint32_t row = 0; row < count; row++)
        graph->types[row] = read_type(graph, id_table_at(&graph->type_table, row));
    find_inherited_fields(graph);
}

void types_clear(HeapGraph *graph)
{
    for (uint32_t row = 0; row <= graph->type_table.count; row++)
        g_free(graph->types[row].name);
    g_free(graph->types);
    g_free(graph->fields);
    g_array_unref(graph->type_fields);
    g_array_unref(graph->root_lists);
    id_table_clear(&graph->type_table);
    id_table_clear(&graph->field_table);
    id_table_clear(&graph->location_table);
}
