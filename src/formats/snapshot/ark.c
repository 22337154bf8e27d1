/* Ark's JSON snapshots, as the runtime writes them and as each release of rawheap_translator does. This file
 * tells the writers apart, mends their faults, and sorts the nodes into objects, values and roots. */
#include "formats/snapshot/ark.h"

#include "base/text.h"
#include "formats/ark_names.h"
#include "formats/formats.h"
#include "formats/snapshot/inspect.h"

#define REFERENCE_PREFIX "ReferenceAddress:"

static bool is_tracked_reference(const Load *load, Node node)
{
    return load->ids[node] == 0 && load->types[node] == NODE_OBJECT &&
           node_name_starts(load, node, REFERENCE_PREFIX);
}

/* A tracked reference whose target is not in the dump claims an edge that was never written. */
static void drop_unwritten_edges(Load *load)
{
    uint64_t edge = 0, excess = load->edges_claimed - MIN(load->edges_claimed, load->edge_count);
    for (Node node = 0; node < load->node_count && excess; edge += load->first[node++]) {
        if (load->first[node] == 1 && is_tracked_reference(load, node) &&
            (edge >= load->edge_count || edge_word(load, (RefId)edge) != ARK_HANDLE_TARGET)) {
            load->first[node] = 0;
            excess--;
        }
    }
}

/* The first objects with properties tell the writer, and whether it knows their names. */
static void find_writer(Ark *ark)
{
    enum { ENOUGH = 20000 };
    const Load *load = ark->load;
    bool known = false;
    size_t seen = 0;
    for (Node node = 0; node < load->node_count && seen < ENOUGH && !ark->named_properties; node++) {
        Span span = load->types[node] == NODE_OBJECT ? node_edges(load, node) : (Span){0};
        for (RefId edge = span.begin; edge < span.end; edge = next_landmark(span, edge)) {
            Word word = edge_word(load, edge);
            if (!known && (word == ARK_PROPERTIES || word == WORD_PROTO)) {
                ark->runtime = word == WORD_PROTO;
                known = true;
            }
            ark->named_properties |= ark->runtime || (word == WORD_OTHER &&
                                                      load->edges.label[edge] < load->document.strings.count);
        }
        seen += span.begin < span.end;
    }
}

static Code code_of_name(const Load *load, Node node)
{
    static const struct {
        const char *name;
        Code code;
    } constants[] = {{"Boolean:true", CODE_TRUE}, {"Boolean:false", CODE_FALSE}, {"true", CODE_TRUE},
                     {"false", CODE_FALSE},       {"Undefined", CODE_UNDEFINED}, {"Null", CODE_NULL},
                     {"Hole", CODE_ABSENT}};
    const char *name = node_name(load, node);
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        if (g_str_equal(name, constants[i].name))
            return constants[i].code;
    /* A native address is nothing that the program sees. */
    if (g_str_has_prefix(name, "0x"))
        return CODE_ABSENT;
    return load_number(load, strchr(name, ':') ? strchr(name, ':') + 1 : name);
}

static Node only_target(const Load *load, Node node, Word word)
{
    Span span = node_edges(load, node);
    return span.end - span.begin == 1 && edge_word(load, span.begin) == word ? edge_node(load, span.begin)
                                                                             : load->node_count;
}

/* A translator gives what it makes up the id 0, or in static ArkTS no size; the runtime gives it no size.
 * Returns whether any node tells the value of a number. */
static bool find_values(Ark *ark)
{
    Load *load = ark->load;
    auto_pages Code *by_name = pages_new(Code, load->document.strings.count + 1);
    bool numbers = false;
    load->codes[0] = CODE_UNKNOWN;
    for (Node node = 1; node < load->node_count; node++) {
        NodeType type = load->types[node];
        if (load->ids[node] && type != NODE_HANDLE &&
            (load->sizes[node] || (type == NODE_STRING && !ark->runtime)))
            continue;
        load->codes[node] = type == NODE_CLOSURE ? CODE_ABSENT : CODE_UNKNOWN;
        if (type != NODE_NUMBER)
            continue;
        Code *code = &by_name[MIN(load->names[node], load->document.strings.count)];
        if (!*code)
            *code = code_of_name(load, node);
        load->codes[node] = *code;
        ark->primitives |= *code == CODE_UNDEFINED;
        numbers |= *code >= CODE_NUMBER;
    }
    return numbers;
}

/* The translator hangs a static array's elements from a made-up buffer, which becomes the array here, and
 * wraps each primitive among them. Returns the pairs of array and buffer. */
static GArray *unwrap_static_arrays(const Load *load)
{
    GArray *pairs = g_array_new(false, true, sizeof(Keyed));
    if (!memchr(load->types, NODE_CLASS, load->node_count))
        return pairs;
    for (Node node = 1; node < load->node_count; node++) {
        Node inner = only_target(load, node, load->types[node] == NODE_ARRAY ? V8_BUFFER : V8_VALUE);
        if (inner == load->node_count)
            continue;
        if (load->codes[node] && load->codes[inner]) {
            load->codes[node] = load->codes[inner];
        } else if (!load->codes[node] && load->codes[inner] && load->types[node] == NODE_ARRAY &&
                   load->types[inner] == NODE_ARRAY) {
            load->ids[inner] = load->ids[node];
            load->sizes[inner] = load->sizes[node];
            load->codes[inner] = 0;
            load->codes[node] = CODE_UNKNOWN;
            keyed_append(pairs, node, inner);
        }
    }
    return pairs;
}

static bool is_shape_name(const Load *load, Node node)
{
    return node_name_starts(load, node, "HiddenClass");
}

/* With reference tracking, the translator of 2.0.0 dumps inserts a node without renumbering, so that every
 * edge to an object points at the object before it. Hidden classes are their own kind's, which shows the
 * slip. */
static void mend_slipped_edges(const Ark *ark)
{
    enum { SAMPLE = 64 };
    const Load *load = ark->load;
    Node first = load->nodes[0];
    if (ark->runtime || ark->primitives || !node_name_starts(load, first - 1, "GlobalHandleObject["))
        return;
    int balance = 0;
    for (Object object = 0; object < load->builder->count; object += load->builder->count / SAMPLE + 1) {
        Node shape = node_follow(load, load->nodes[object], BY_PROPERTY, ARK_SHAPE);
        balance += is_shape_name(load, MIN(shape + 1, load->node_count)) - is_shape_name(load, shape);
    }
    for (RefId edge = 0; edge < load->edge_count && balance > 0; edge++) {
        Node target = edge_node(load, edge);
        /* Nodes that were made after the slip are pointed at rightly. */
        if (target < load->node_count && (target == first - 1 || code_is_object(load->codes[target])))
            load->edges.target[edge] =
                code_is_object(load->codes[target + 1]) ? target + 1 : load->node_count;
    }
}

/* Reads the nodes that describe the dump. Their edges may have been dealt out in the wrong order. */
static void read_made_up_nodes(const Load *load, GHashTable *details)
{
    Builder *builder = load->builder;
    Node heap_node = load->node_count, space_node = load->node_count;
    for (Node node = 1; node < load->node_count; node++) {
        if (load->ids[node] || load->types[node] == NODE_NUMBER)
            continue;
        heap_node = MIN(heap_node, node_follow(load, node, BY_PROPERTY, ARK_HEAP));
        space_node = MIN(space_node, node_follow(load, node, BY_PROPERTY, ARK_SPACE));
        if (!is_tracked_reference(load, node))
            continue;
        g_autofree char *detail =
            g_strconcat("napi_ref ", node_name(load, node) + strlen(REFERENCE_PREFIX), NULL);
        g_hash_table_insert(details, GUINT_TO_POINTER(only_target(load, node, ARK_HANDLE_TARGET)),
                            GUINT_TO_POINTER(builder_text(builder, detail)));
    }
    g_autofree char *heap = g_strdup(node_name(load, heap_node));
    const char *space = node_name(load, space_node);
    g_autofree char *exhausted = g_strconcat(heap, *space ? ", " : "", space, NULL);
    builder->facts.exhausted = *heap ? builder_text(builder, exhausted) : 0;
}

static void add_group(const Load *load, Node group, Root root, GHashTable *details, Bitset *grouped)
{
    Span span = node_edges(load, group);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        Node node = edge_node(load, edge);
        root.detail = root.sort == ROOT_NATIVE
                          ? GPOINTER_TO_UINT(g_hash_table_lookup(details, GUINT_TO_POINTER(node)))
                          : 0;
        if (bitset_claim(grouped, node) || group != 0)
            builder_add_root(load->builder, load->codes[node], root, 0);
    }
}

static void add_roots(const Load *load)
{
    enum { USUAL_GROUPS = 4 }; /* the last is only in a snapshot with static ArkTS */
    static const struct {
        const char *group, *kind;
        RootSort sort;
    } groups[] = {{"LocalHandleRoot[", "local handle", ROOT_LOCAL},
                  {"GlobalHandleRoot[", "global handle", ROOT_NATIVE},
                  {"VMRoot[", "VM", ROOT_VM},
                  {"FrameRoot[", "stack frame", ROOT_FRAME},
                  {"StaticRoot[", "static", ROOT_VM}};
    g_autoptr(GHashTable) details = g_hash_table_new(NULL, NULL);
    auto_pages Bitset *grouped = bitset_new(load->node_count + 1);
    read_made_up_nodes(load, details);
    size_t found = 0;
    for (Node node = 1; node < load->node_count; node++) {
        for (size_t i = 0; i < G_N_ELEMENTS(groups) && load->types[node] == NODE_HANDLE; i++) {
            if (node_name_starts(load, node, groups[i].group)) {
                add_group(load, node, (Root){builder_text(load->builder, groups[i].kind), 0, groups[i].sort},
                          details, grouped);
                found++;
            }
        }
    }
    add_group(load, 0, (Root){builder_text(load->builder, "unspecified")}, details, grouped);
    if (found < USUAL_GROUPS && !load->document.cut_short)
        builder_limit(load->builder, "This release does not tell all kinds of root apart.");
}

static void read_hashes(const Load *load)
{
    for (Object object = 0; object < load->builder->count; object++) {
        Node number = node_follow(load, load->nodes[object], BY_PROPERTY, ARK_HASH);
        const char *digits = number < load->node_count ? strchr(node_name(load, number), ':') : NULL;
        if (digits)
            keyed_append(load->hashes, object, (uint32_t)g_ascii_strtoll(digits + 1, NULL, 10));
    }
}

/* Links strings to their texts. Where a translator gives their lengths as sizes, estimates the sizes. */
static void read_strings(const Ark *ark)
{
    const Load *load = ark->load;
    Builder *builder = load->builder;
    bool lengths = false;
    size_t strings = 0;
    for (Object object = 0; object < builder->count; object++) {
        Node node = load->nodes[object];
        if (ark_kind(ark, node) != KIND_STRING)
            continue;
        strings++;
        lengths |= ark_cannot_be_size(load->sizes[node]);
        if (ark->runtime ? load->names[node] < load->document.strings.count
                         : strings_raw(&load->document.strings, load->names[node], 1).size)
            load->details[object] = load->names[node] + 1;
    }
    for (Node node = 0; node < load->node_count && lengths && !ark->runtime; node++)
        if (ark_kind(ark, node) == KIND_STRING)
            load->sizes[node] = ark_string_size(load->sizes[node]);
    if (lengths && !ark->runtime)
        builder_limit(builder, "Sizes of strings are estimated from their lengths.");
    if (ark->runtime && strings > 1)
        builder->facts.has |= HAS_TEXT;
    else
        builder_limit(builder, ark->runtime ? "A private snapshot has no string contents."
                                            : "A translated rawheap has no string contents, except keys.");
}

static void describe(const Ark *ark, bool numbers)
{
    const Load *load = ark->load;
    Builder *builder = load->builder;
    bool carried = ark->runtime, values = ark->primitives || load->types[load->nodes[0]] == NODE_CLASS;
    for (Object object = 0; object < builder->count && !carried; object++)
        carried = load->ids[load->nodes[object]] != ark_fresh_id(object);
    builder->facts.format =
        builder_text(builder, ark->runtime ? "Ark heapsnapshot" : "Ark heapsnapshot (translated)");
    builder->facts.advice = builder_text(builder, ARK_ADVICE);
    builder->facts.has |= HAS_OBJECTS | (values ? HAS_VALUES : 0) |
                          (ark->named_properties ? HAS_FIELD_NAMES : 0) |
                          (carried && !builder->facts.exhausted ? HAS_LASTING_IDS : 0);
    if (load->document.cut_short)
        return;
    if (!ark->named_properties)
        builder_limit(builder, "This file has no property names.");
    if (!values)
        builder_limit(builder, "This file has no booleans or numbers.");
    else if (!ark->runtime || !numbers)
        builder_limit(builder, "This file has booleans, but not the values of numbers.");
    builder_limit(builder, "Ark's JSON has no names of captured variables. It omits some of the runtime's "
                           "own references, so what only those hold is missing or seems unreachable.");
}

static bool read_ark(Load *load, GError **error)
{
    g_autoptr(GArray) types = g_array_new(false, true, sizeof(ArkType));
    auto_pages uint16_t *type_of = pages_new(uint16_t, load->node_count + 1);
    /* Scopes got a slot for the global environment in the release that brought the type `framework`. */
    Ark ark = {load, .parent_slot = document_position(&load->document, "node_types", "framework") >= 0,
               .types = types, .type_of = type_of};
    load->document.strings.split_bytes = true;
    task_begin(load->task, "Reading types", 0);
    find_writer(&ark);
    bool numbers = find_values(&ark);
    g_autoptr(GArray) arrays = unwrap_static_arrays(load);
    if (!load_number_objects(load, error))
        return false;
    for (size_t i = 0; i < arrays->len; i++)
        load->codes[g_array_index(arrays, Keyed, i).key] = load->codes[g_array_index(arrays, Keyed, i).item];
    mend_slipped_edges(&ark);
    ark_find_types(&ark);
    ark_name_objects(&ark);
    add_roots(load);
    if (numbers)
        read_hashes(load);
    read_strings(&ark);
    describe(&ark, numbers);
    ark_rewrite_edges(&ark);
    ark_fold_storage(&ark);
    return true;
}

static bool recognise(Bytes start)
{
    return document_dialect(start) == DIALECT_ARK;
}

static bool load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    (void)options;
    return load_snapshot(builder, file, drop_unwritten_edges, read_ark, task, error);
}

const Reader ark_json_reader = {.name = "ark-json",
                                .recognise = recognise,
                                .load = load,
                                .identity = snapshot_id,
                                SNAPSHOT_READER_FUNCTIONS};
