/* Reads back what write.c wrote. */
#include "formats/snapshot/exported.h"

typedef struct {
    Load *load;
    const uint32_t *links;
} Reading;

static NameId name_of(const Load *load, uint32_t string)
{
    return builder_text(load->builder, load_text(load, string));
}

static NameId name_of_json(const Load *load, const json_t *text)
{
    return json_is_string(text) ? builder_text(load->builder, json_string_value(text)) : 0;
}

static void read_facts(const Load *load, const json_t *ours)
{
    Builder *builder = load->builder;
    const char *format = json_string_value(json_object_get(ours, "format"));
    builder->facts.format = builder_text(builder, "heaptui heapsnapshot");
    builder->facts.has = (uint32_t)json_integer_value(json_object_get(ours, "has")) & ~HAS_CALLS;
    if (json_integer_value(json_object_get(ours, "incomplete"))) {
        builder->facts.incomplete = true;
        builder_warn(builder, "Cut short: the dump that this was exported from was not whole.");
    }
    if (json_is_true(json_object_get(ours, "lacks_predicates"))) {
        builder->facts.incomplete = true;
        builder_warn(builder,
                     "The leak tests that are built into the original format cannot run on an export.");
    }
    builder->facts.exhausted = name_of_json(load, json_object_get(ours, "exhausted"));
    builder->facts.advice = name_of_json(load, json_object_get(ours, "advice"));
    builder_note(builder, "Exported from", "%s", format ? format : "");
    size_t index;
    const json_t *note;
    json_array_foreach(json_object_get(ours, "notes"), index, note) {
        const char *label = json_string_value(json_array_get(note, 0));
        const char *text = json_string_value(json_array_get(note, 1));
        if (label && text)
            builder_note(builder, label, "%s", text);
    }
    builder_limit(builder, "An export keeps no primitives in containers, and no numbers but small integers.");
}

/* Returns our ids of the file's classes, and one more for any other. */
static ClassId *read_classes(const Load *load, size_t *count)
{
    auto_pages uint32_t *records = document_flat(&load->document, ARRAY_OUR_CLASSES, load->task);
    *count = load->document.arrays[ARRAY_OUR_CLASSES].count / CLASS_FIELDS;
    ClassId *ids = g_new(ClassId, *count + 1);
    for (size_t i = 0; i < *count; i++) {
        const uint32_t *field = records + i * CLASS_FIELDS;
        Class class = {.line = field[4],
                       .super = field[5] - 1 < i ? ids[field[5] - 1] : NO_CLASS,
                       .tag = field[6],
                       .role = (uint8_t)MIN(field[7], ROLE_COUNT - 1),
                       .origin = (uint8_t)MIN(field[8], ORIGIN_VM),
                       .lasting = field[9] != 0};
        class.name = name_of(load, field[0]);
        class.file = name_of(load, field[1]);
        class.package = name_of(load, field[2]);
        class.unit = name_of(load, field[3]);
        ids[i] = builder_class(load->builder, class);
    }
    Class unknown = {builder_text(load->builder, "(unknown)"), .super = NO_CLASS, .role = ROLE_VM,
                     .origin = ORIGIN_VM};
    ids[*count] = builder_class(load->builder, unknown);
    return ids;
}

static bool read_nodes(Load *load, json_int_t objects, GError **error)
{
    auto_pages uint32_t *records = document_flat(&load->document, ARRAY_OUR_NODES, load->task);
    size_t class_count, described = load->document.arrays[ARRAY_OUR_NODES].count / EXTRA_FIELDS;
    for (Node node = 0; node < load->node_count; node++)
        if (node < FIRST_OBJECT_NODE || node - FIRST_OBJECT_NODE >= objects)
            load->codes[node] = node < described && !code_is_object(records[EXTRA_FIELDS * node])
                                    ? records[EXTRA_FIELDS * node]
                                    : CODE_UNKNOWN;
    if (!load_number_objects(load, error))
        return false;
    g_autofree ClassId *classes = read_classes(load, &class_count);
    for (Object object = 0; object < load->builder->count; object++) {
        Node node = load->nodes[object];
        const uint32_t *field =
            node < described ? records + EXTRA_FIELDS * node : (const uint32_t[]){NO_CLASS, 0, 0};
        ClassId class = load->builder->class_ids[object] = classes[MIN(field[0], class_count)];
        if (builder_class_at(load->builder, class)->role != ROLE_STRING)
            load->details[object] = field[1];
        else if (load->types[node] == NODE_STRING)
            load->details[object] = load->names[node] + 1;
        if (field[2])
            keyed_append(load->hashes, object, field[2]);
    }
    return true;
}

/* A file that is cut short may lack the edge's link. */
static uint32_t link_of(const Reading *reading, RefId edge)
{
    const Load *load = reading->load;
    if (edge < load->document.arrays[ARRAY_OUR_LINKS].count)
        return reading->links[edge];
    return pack_link(LINK_INTERNAL, edge_type(load, edge) == BY_WEAK ? REF_WEAK : 0);
}

static void read_roots(const Reading *reading)
{
    const Load *load = reading->load;
    auto_pages uint32_t *records = document_flat(&load->document, ARRAY_OUR_ROOTS, load->task);
    size_t described = load->document.arrays[ARRAY_OUR_ROOTS].count / ROOT_FIELDS;
    Span span = node_edges(load, FIRST_OBJECT_NODE - 1);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        Root root = {0};
        if (edge - span.begin < described) {
            const uint32_t *field = records + (size_t)(edge - span.begin) * ROOT_FIELDS;
            root.kind = name_of(load, field[0]);
            root.detail = name_of(load, field[1]);
            root.sort = MIN(field[2], ROOT_FRAME);
        }
        builder_add_root(load->builder, load->codes[edge_node(load, edge)], root,
                         unpack_marks(link_of(reading, edge)) & ~REF_JOINT);
    }
}

/* An edge that gets its label from this list becomes one of the type that has an index. */
static void read_labels(const Load *load)
{
    auto_pages uint32_t *pairs = document_flat(&load->document, ARRAY_OUR_LABELS, load->task);
    uint8_t indexed = (uint8_t)document_position(&load->document, "edge_types", "hidden");
    for (size_t i = 0; i + 1 < load->document.arrays[ARRAY_OUR_LABELS].count; i += 2) {
        if (pairs[i] < load->edge_count) {
            load->edges.kind[pairs[i]] = indexed;
            load->edges.label[pairs[i]] = pairs[i + 1];
        }
    }
}

static void rewrite_edges(const Reading *reading, Object object)
{
    const Load *load = reading->load;
    Span span = object_edges(load, object);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        uint32_t link = link_of(reading, edge);
        unsigned kind = unpack_kind(link) & ~EDGE_REF;
        Ref marks = unpack_marks(link);
        EdgeType type = edge_type(load, edge);
        bool labelled = (kind & EDGE_NAMED) || type == BY_ELEMENT || type == BY_HIDDEN;
        uint32_t label = labelled                            ? load->edges.label[edge]
                         : (kind & EDGE_KINDS) == LINK_ENTRY ? CODE_UNKNOWN
                                                             : NO_LABEL;
        /* The prototype is listed last, apart from the shown edges. */
        edge_rewrite(load, edge, (kind & EDGE_KINDS) == LINK_PROTOTYPE ? kind & ~EDGE_SHOWN : kind, label,
                     marks);
        if (!(marks & REF_JOINT))
            continue;
        edge_release(&load->edges, edge);
        if (marks & REF_NO_PATH) {
            builder_add_entry(load->builder, label, object, load->edges.target[edge], marks);
            load->edges.kind[edge] = EDGE_INVENTED;
        }
    }
}

LOAD_RANGE_FUNCTION(rewrite_range, Reading, rewrite_edges)

bool exported_read(Load *load, GError **error)
{
    const json_t *ours = json_object_get(load->document.header, "heaptui");
    if (json_integer_value(json_object_get(ours, "version")) != EXPORT_VERSION)
        return failure(error, "was exported by another version of heaptui");
    if (!read_nodes(load, json_integer_value(json_object_get(ours, "objects")), error))
        return false;
    read_facts(load, ours);
    auto_pages uint32_t *links = document_flat(&load->document, ARRAY_OUR_LINKS, load->task);
    Reading reading = {load, links};
    read_roots(&reading);
    read_labels(load);
    task_begin(load->task, "Reading edges", load->builder->count);
    task_for(load->task, load->builder->count, LOAD_GRAIN, rewrite_range, &reading);
    return true;
}
