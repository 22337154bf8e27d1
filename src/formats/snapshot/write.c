/* The second half of an export: numbers the strings and nodes, and writes the arrays that exported.h
 * describes. An array is written in pieces: one for the two root nodes, one for each part of the plan, one
 * for the primitives. */
#include "formats/snapshot/write.h"

#include "formats/formats.h"
#include "formats/snapshot/exported.h"
#include "formats/snapshot/write_plan.h"
#include "formats/snapshot/write_text.h"

#include <jansson.h>

#define META                                                                                                 \
    "{\"snapshot\":{\"meta\":{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\","       \
    "\"trace_node_id\",\"detachedness\",\"native_size\"],\"node_types\":[[\"hidden\",\"array\",\"string\","  \
    "\"object\",\"code\",\"closure\",\"regexp\",\"number\",\"native\",\"synthetic\"],\"string\",\"number\"," \
    "\"number\",\"number\",\"number\",\"number\",\"number\"],\"edge_fields\":[\"type\",\"name_or_index\","   \
    "\"to_node\"],\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\","            \
    "\"shortcut\",\"weak\"],\"string_or_number\",\"node\"]},\n"

enum { NODE_FIELDS = 8, EDGE_FIELDS = 3 };

/* The first strings. */
enum { NAME_DUMMY, NAME_EMPTY, NAME_GC_ROOTS };

typedef struct {
    const Heap *heap;
    const Plan *plan;
    GPtrArray *names;       /* the first strings; the texts of string objects follow them */
    GHashTable *name_index; /* text to its index plus one */
    GStringChunk *made_names;
    uint32_t kind_names[EDGE_KINDS + 1]; /* for edges that need a name and have none */
    uint32_t *class_names;
    uint32_t **part_labels; /* for each part, the string of each of its names */
    uint32_t *first_text;   /* for each part */
    uint64_t *first_edge;   /* for each piece; then the total */
    GArray *roots;          /* RefIds */
    uint32_t primitive_nodes[PRIMITIVES], primitive_names[PRIMITIVES], node_count;
} Export;

static uint32_t add_name(Export *job, const char *name)
{
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(job->name_index, name));
    if (!index) {
        g_ptr_array_add(job->names, (void *)name);
        index = job->names->len;
        g_hash_table_insert(job->name_index, (void *)name, GUINT_TO_POINTER(index));
    }
    return index - 1;
}

/* Only adds while the export is being numbered: later, every name asked for is there. */
static uint32_t add_heap_name(Export *job, NameId name)
{
    return add_name(job, heap_name(job->heap, name));
}

static void number_primitives(Export *job)
{
    static const char *const constants[CONSTANTS] = {"", "(value)", "null", "undefined", "false", "true"};
    job->node_count = FIRST_OBJECT_NODE + job->heap->count;
    for (uint32_t i = 0; i < PRIMITIVES; i++) {
        if (!job->plan->used[i])
            continue;
        g_autofree char *integer = g_strdup_printf("%d", (int)i - CONSTANTS + LEAST_INTEGER);
        job->primitive_nodes[i] = job->node_count++;
        job->primitive_names[i] =
            add_name(job, i < CONSTANTS ? constants[i] : g_string_chunk_insert(job->made_names, integer));
    }
}

static void number_names(Export *job)
{
    const Heap *heap = job->heap;
    const Plan *plan = job->plan;
    add_name(job, "<dummy>");
    add_name(job, "");
    add_name(job, "(GC roots)");
    for (unsigned kind = 0; kind <= EDGE_KINDS; kind++)
        job->kind_names[kind] = add_name(job, kind == LINK_SCOPE       ? "context"
                                              : kind == LINK_PROTOTYPE ? "__proto__"
                                              : kind == LINK_ENTRY     ? "value"
                                              : kind == LINK_REACTION  ? "reaction"
                                                                       : "slot");
    for (ClassId id = 0; id < heap->class_count; id++) {
        const Class *class = heap_class(heap, id);
        job->class_names[id] = add_heap_name(job, class->name);
        add_heap_name(job, class->file);
        add_heap_name(job, class->package);
        add_heap_name(job, class->unit);
    }
    Span roots = adjacency_span(plan->refs, heap->count);
    for (RefId ref = roots.begin; ref < roots.end; ref++) {
        if (!ref_is_cut(plan->refs->items[ref]))
            g_array_append_val(job->roots, ref);
        add_heap_name(job, heap_root(heap, ref)->kind);
        add_heap_name(job, heap_root(heap, ref)->detail);
    }
    for (size_t part = 0; part < plan->part_count; part++) {
        const GPtrArray *names = plan->parts[part].names;
        job->part_labels[part] = g_new(uint32_t, names->len + 1);
        for (size_t i = 0; i < names->len; i++)
            job->part_labels[part][i] = add_name(job, names->pdata[i]);
    }
}

static Span objects_of_piece(const Export *job, size_t piece)
{
    size_t count = job->heap->count;
    return piece
               ? (Span){(Object)MIN((piece - 1) * PLAN_GRAIN, count), (Object)MIN(piece * PLAN_GRAIN, count)}
               : (Span){0};
}

static void number_pieces(Export *job)
{
    const Plan *plan = job->plan;
    uint64_t edges = 1 + job->roots->len;
    uint32_t text = job->names->len;
    for (size_t part = 0; part < plan->part_count; part++) {
        job->first_text[part] = text;
        text += plan->parts[part].text_count;
        job->first_edge[part + 1] = edges;
        Span objects = objects_of_piece(job, part + 1);
        for (Object object = objects.begin; object < objects.end; object++)
            edges += plan->nodes[object].count;
    }
    job->first_edge[plan->part_count + 1] = edges;
}

static bool is_last(const Export *job, size_t piece)
{
    return piece == job->plan->part_count + 1;
}

/* DevTools moves the sizes of `hidden` and `array` nodes and hides their names, so neither type is used. */
static NodeType node_type(Role role, bool has_text)
{
    if (has_text)
        return NODE_STRING;
    if (role == ROLE_FUNCTION || role == ROLE_BOUND || role == ROLE_CLASS)
        return NODE_CLOSURE;
    if (role == ROLE_ROOT_GROUP)
        return NODE_SYNTHETIC;
    return role == ROLE_VM || role == ROLE_STORAGE ? NODE_NATIVE : NODE_OBJECT;
}

static void put_nodes(void *context, size_t piece, GString *out)
{
    const Export *job = context;
    const Heap *heap = job->heap;
    if (piece == 0) {
        put_record(out, (uint64_t[NODE_FIELDS]){NODE_SYNTHETIC, NAME_EMPTY, 0, 0, 1}, NODE_FIELDS);
        put_record(out, (uint64_t[NODE_FIELDS]){NODE_SYNTHETIC, NAME_GC_ROOTS, 0, 0, job->roots->len},
                   NODE_FIELDS);
        return;
    }
    for (uint32_t i = 0; i < PRIMITIVES && is_last(job, piece); i++)
        if (job->primitive_nodes[i])
            put_record(out, (uint64_t[NODE_FIELDS]){NODE_NUMBER, job->primitive_names[i]}, NODE_FIELDS);
    Span objects = objects_of_piece(job, piece);
    uint32_t text = job->first_text[piece - 1];
    for (Object object = objects.begin; object < objects.end; object++) {
        bool has_text = bitset_has(job->plan->with_text, object);
        Role role = heap_role(heap, object);
        char *at = put_number(record_begin(out, NODE_FIELDS), node_type(role, has_text));
        at = put_number(at, has_text ? text++ : job->class_names[heap_class_id(heap, object)]);
        at = put_number(at, heap_id(heap, object));
        at = put_number(at, heap_shallow(heap, object));
        at = put_number(at, job->plan->nodes[object].count);
        at = put_number(mempcpy(at, ",0,0", 4), heap_native(heap, object));
        *at++ = '\n';
        record_end(out, at);
    }
}

static void put_node_extras(void *context, size_t piece, GString *out)
{
    const Export *job = context;
    if (piece == 0)
        put_record(out, (uint64_t[]){CODE_UNKNOWN, 0, 0, CODE_UNKNOWN, 0, 0}, 2 * EXTRA_FIELDS);
    for (uint32_t i = 0; i < PRIMITIVES && is_last(job, piece); i++)
        if (job->primitive_nodes[i])
            put_record(out, (uint64_t[]){primitive_code(i), 0, 0}, EXTRA_FIELDS);
    Span objects = objects_of_piece(job, piece);
    for (Object object = objects.begin; object < objects.end; object++) {
        char *at = put_number(record_begin(out, EXTRA_FIELDS), heap_class_id(job->heap, object));
        at = put_number(at, job->plan->nodes[object].length);
        record_end(out, put_number(at, job->plan->nodes[object].hash));
    }
}

static Ref marks_of(PlannedEdge edge)
{
    return edge.kind & EDGE_REF ? edge.target & REF_MARKS : 0;
}

/* DevTools follows a shortcut but leaves it out of the dominators. */
static unsigned type_in_file(PlannedEdge edge)
{
    unsigned kind = edge.kind & EDGE_KINDS;
    if (marks_of(edge) & REF_NO_DOMINATOR)
        return ref_keeps_alive(edge.target) ? BY_SHORTCUT : BY_WEAK;
    if (edge.kind & EDGE_NAMED)
        return kind == LINK_VARIABLE ? BY_CONTEXT : kind < LINK_VARIABLE ? BY_PROPERTY : BY_INTERNAL;
    if (edge.label == NO_LABEL || kind == LINK_ENTRY)
        return kind == LINK_PROTOTYPE ? BY_PROPERTY : BY_INTERNAL;
    return kind == LINK_ELEMENT ? BY_ELEMENT : BY_HIDDEN;
}

static bool is_indexed(unsigned type)
{
    return type == BY_ELEMENT || type == BY_HIDDEN;
}

static const PlannedEdge *edges_of(const Plan *plan, Object object)
{
    return plan->parts[plan->owner[object] / PLAN_GRAIN].edges + plan->nodes[object].first;
}

static uint64_t node_offset(Ref ref)
{
    return ((uint64_t)(ref & ~REF_MARKS) + FIRST_OBJECT_NODE) * NODE_FIELDS;
}

static void put_edges(void *context, size_t piece, GString *out)
{
    Export *job = context;
    const Plan *plan = job->plan;
    if (piece == 0)
        put_record(out, (uint64_t[]){BY_ELEMENT, 1, NODE_FIELDS}, EDGE_FIELDS);
    for (size_t i = 0; piece == 0 && i < job->roots->len; i++) {
        RefId id = g_array_index(job->roots, RefId, i);
        Ref ref = plan->refs->items[id];
        unsigned type = type_in_file((PlannedEdge){0, ref, EDGE_REF | EDGE_NAMED | LINK_INTERNAL});
        put_record(out,
                   (uint64_t[]){type, add_heap_name(job, heap_root(job->heap, id)->kind), node_offset(ref)},
                   EDGE_FIELDS);
    }
    Span objects = objects_of_piece(job, piece);
    for (Object object = objects.begin; object < objects.end; object++) {
        const uint32_t *labels = job->part_labels[plan->owner[object] / PLAN_GRAIN];
        const PlannedEdge *edge = edges_of(plan, object);
        for (const PlannedEdge *end = edge + plan->nodes[object].count; edge < end; edge++) {
            unsigned type = type_in_file(*edge);
            char *at = put_number(record_begin(out, EDGE_FIELDS), type);
            at = put_number(at, edge->kind & EDGE_NAMED ? labels[edge->label]
                                : is_indexed(type)      ? edge->label
                                                        : job->kind_names[edge->kind & EDGE_KINDS]);
            at = put_number(at, edge->kind & EDGE_REF
                                    ? node_offset(edge->target)
                                    : (uint64_t)job->primitive_nodes[edge->target] * NODE_FIELDS);
            *at = '\n';
            record_end(out, at + (edge + 1 == end));
        }
    }
}

static void put_links(void *context, size_t piece, GString *out)
{
    const Export *job = context;
    const Plan *plan = job->plan;
    if (piece == 0)
        put_record(out, (uint64_t[]){0}, 1);
    for (size_t i = 0; piece == 0 && i < job->roots->len; i++) {
        Ref marks = plan->refs->items[g_array_index(job->roots, RefId, i)] & REF_MARKS;
        put_record(out, (uint64_t[]){pack_link(USUAL_FLAGS, marks)}, 1);
    }
    Span objects = objects_of_piece(job, piece);
    for (Object object = objects.begin; object < objects.end; object++) {
        const PlannedEdge *edge = edges_of(plan, object);
        for (const PlannedEdge *end = edge + plan->nodes[object].count; edge < end; edge++)
            record_end(out, put_number(record_begin(out, 1), pack_link(edge->kind, marks_of(*edge))));
    }
}

static void put_labels(void *context, size_t piece, GString *out)
{
    const Export *job = context;
    const Plan *plan = job->plan;
    uint64_t position = job->first_edge[piece];
    Span objects = objects_of_piece(job, piece);
    for (Object object = objects.begin; object < objects.end; object++) {
        const PlannedEdge *edge = edges_of(plan, object);
        for (const PlannedEdge *end = edge + plan->nodes[object].count; edge < end; edge++, position++)
            if (!(edge->kind & EDGE_NAMED) && edge->label != NO_LABEL && !is_indexed(type_in_file(*edge)))
                put_record(out, (uint64_t[]){position, edge->label}, 2);
    }
}

static void put_classes(void *context, size_t piece, GString *out)
{
    (void)piece;
    Export *job = context;
    for (ClassId id = 0; id < job->heap->class_count; id++) {
        const Class *class = heap_class(job->heap, id);
        uint64_t fields[CLASS_FIELDS] = {job->class_names[id],
                                         add_heap_name(job, class->file),
                                         add_heap_name(job, class->package),
                                         add_heap_name(job, class->unit),
                                         class->line,
                                         (ClassId)(class->super + 1),
                                         class->tag,
                                         class->role,
                                         class->origin,
                                         class->lasting};
        put_record(out, fields, CLASS_FIELDS);
    }
}

static void put_roots(void *context, size_t piece, GString *out)
{
    (void)piece;
    Export *job = context;
    for (size_t i = 0; i < job->roots->len; i++) {
        const Root *root = heap_root(job->heap, g_array_index(job->roots, RefId, i));
        put_record(out,
                   (uint64_t[]){add_heap_name(job, root->kind), add_heap_name(job, root->detail), root->sort},
                   ROOT_FIELDS);
    }
}

static void put_strings(void *context, size_t piece, GString *out)
{
    const Export *job = context;
    for (size_t i = 0; piece == 0 && i < job->names->len; i++)
        put_string(out, job->names->pdata[i]);
    if (piece == 0 || is_last(job, piece))
        return;
    const GString *texts = job->plan->parts[piece - 1].texts;
    for (size_t at = 0; at < texts->len; at += strlen(texts->str + at) + 1)
        put_string(out, texts->str + at);
}

static json_t *json_of_name(const Heap *heap, NameId name)
{
    g_autofree char *valid = g_utf8_make_valid(heap_name(heap, name), -1);
    return json_string(valid);
}

static void write_header(const Export *job, Output *output)
{
    const Heap *heap = job->heap;
    const Facts *facts = &heap->facts;
    json_t *notes = json_array();
    for (const Note *note = heap->notes; note < heap->notes + heap->note_count; note++)
        json_array_append_new(
            notes, json_pack("[oo]", json_of_name(heap, note->label), json_of_name(heap, note->text)));
    json_auto_t *ours =
        json_pack("{si si si si so so so so}", "version", EXPORT_VERSION, "objects", (int)heap->count, "has",
                  (int)(facts->has & ~HAS_CALLS), "incomplete", (int)facts->incomplete, "format",
                  json_of_name(heap, facts->format), "exhausted", json_of_name(heap, facts->exhausted),
                  "advice", json_of_name(heap, facts->advice), "notes", notes);
    /* V8's one predicate reads nothing but the classes. */
    if (heap->reader->predicates && heap->reader != &v8_reader)
        json_object_set_new(ours, "lacks_predicates", json_true());
    char *text = json_dumps(ours, JSON_COMPACT);
    g_autofree char *header =
        g_strdup_printf(META "\"node_count\":%u,\"edge_count\":%" G_GUINT64_FORMAT
                             ",\"trace_function_count\":0,\n\"heaptui\":%s}",
                        job->node_count, job->first_edge[job->plan->part_count + 1], text);
    free(text);
    output_text(output, header);
}

static bool write_arrays(Export *job, Draft *draft, Task *task, GError **error)
{
    size_t pieces = job->plan->part_count + 2;
    Output output;
    output_init(&output, draft, task);
    task_begin(task, "Writing", 6 * pieces + 2);
    write_header(job, &output);
    output_array(&output, "nodes", pieces, put_nodes, job);
    output_array(&output, "edges", pieces, put_edges, job);
    output_array(&output, "heaptui_classes", 1, put_classes, job);
    output_array(&output, "heaptui_roots", 1, put_roots, job);
    output_array(&output, "heaptui_nodes", pieces, put_node_extras, job);
    output_array(&output, "heaptui_links", pieces, put_links, job);
    output_array(&output, "heaptui_labels", pieces, put_labels, job);
    output_array(&output, "strings", pieces, put_strings, job);
    output_text(&output, "}\n");
    if (output.error)
        g_propagate_error(error, output.error);
    return !output.error && task_check(task, error);
}

bool snapshot_write(const Heap *heap, const Adjacency *refs, Draft *draft, Task *task, GError **error)
{
    g_autoptr(Plan) plan = plan_new(heap, refs, task);
    if (!task_check(task, error))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) name_index = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) made_names = g_string_chunk_new(4096);
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(RefId));
    g_autofree uint32_t *class_names = g_new(uint32_t, heap->class_count);
    g_autofree uint32_t **part_labels = g_new0(uint32_t *, plan->part_count + 1);
    g_autofree uint32_t *first_text = g_new0(uint32_t, plan->part_count + 1);
    g_autofree uint64_t *first_edge = g_new0(uint64_t, plan->part_count + 2);
    Export job = {.heap = heap,
                  .plan = plan,
                  .names = names,
                  .name_index = name_index,
                  .made_names = made_names,
                  .class_names = class_names,
                  .part_labels = part_labels,
                  .first_text = first_text,
                  .first_edge = first_edge,
                  .roots = roots};
    number_names(&job);
    number_primitives(&job);
    number_pieces(&job);
    bool written = write_arrays(&job, draft, task, error);
    for (size_t part = 0; part < plan->part_count; part++)
        g_free(part_labels[part]);
    return written;
}
