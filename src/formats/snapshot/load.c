#include "formats/snapshot/load.h"

#include "base/text.h"
#include "formats/snapshot/ranks.h"

enum { LONGEST_NAME = 4096 };

const char *const node_type_names[NODE_OTHER + 1] = {"hidden",
                                                     "array",
                                                     "string",
                                                     "object",
                                                     "code",
                                                     "closure",
                                                     "regexp",
                                                     "number",
                                                     "native",
                                                     "synthetic",
                                                     "concatenated string",
                                                     "sliced string",
                                                     "symbol",
                                                     "bigint",
                                                     "object shape",
                                                     "wasm object",
                                                     "class",
                                                     "framework",
                                                     "handle",
                                                     "unknown"};

static const char *const edge_type_names[BY_OTHER] = {"context", "element",  "property", "internal",
                                                      "hidden",  "shortcut", "weak"};

static const char *const sayings[SAID_COUNT] = {"",       "bound function", "bound this", "bound arguments",
                                                "target", "(symbol)"};

/* Makes the table from the file's type numbers to ours. The one after the last name is for all others. */
static void translate_types(const Document *document, const char *key, const char *const *names,
                            uint8_t other, uint8_t table[UINT8_MAX + 1])
{
    memset(table, other, UINT8_MAX + 1);
    for (uint8_t type = 0; type < other; type++) {
        int position = document_position(document, key, names[type]);
        if (position >= 0 && position < UINT8_MAX)
            table[position] = type;
    }
}

static bool parse_nodes(Load *load, GError **error)
{
    const Document *document = &load->document;
    bool traced = document->arrays[ARRAY_TRACE_FUNCTIONS].count > 0;
    const WantedField fields[] = {{"type", &load->types, 1},
                                  {"name", &load->names, 4},
                                  {"id", &load->ids, 8},
                                  {"self_size", &load->sizes, 8},
                                  {"edge_count", &load->first, 4},
                                  {"detachedness", &load->detachedness, 1, .optional = true},
                                  {"native_size", &load->native_sizes, 8, .optional = true},
                                  {traced ? "trace_node_id" : NULL, &load->traces, 4, .optional = true},
                                  {0}};
    uint64_t count;
    if (!document_parse(document, ARRAY_NODES, "node_fields", fields, &count, load->task, error))
        return false;
    if (count == 0)
        return failure(error,
                       document->cut_short ? "is cut short before its first object" : "holds no objects");
    load->node_count = (Node)count;
    load->codes = pages_new_dense(Code, count + 1);
    load->codes[count] = CODE_UNKNOWN;

    uint8_t types[UINT8_MAX + 1];
    translate_types(document, "node_types", node_type_names, NODE_OTHER, types);
    for (Node node = 0; node < count; node++) {
        load->types[node] = types[load->types[node]];
        load->edges_claimed += load->first[node];
    }
    load->types[count] = NODE_OTHER;
    load->names[count] = UINT32_MAX;
    return true;
}

static bool parse_edges(Load *load, GError **error)
{
    const Document *document = &load->document;
    const WantedField fields[] = {{"type", &load->edges.kind, 1},
                                  {"name_or_index", &load->edges.label, 4},
                                  {"to_node", &load->edges.target, 4,
                                   (unsigned)json_array_size(document_list(document, "node_fields"))},
                                  {0}};
    uint64_t count;
    if (!document_parse(document, ARRAY_EDGES, "edge_fields", fields, &count, load->task, error))
        return false;
    load->edge_count = (RefId)count;
    translate_types(document, "edge_types", edge_type_names, BY_OTHER, load->edge_types);
    return true;
}

static bool place_edges(Load *load, GError **error)
{
    uint64_t claimed = 0;
    for (Node node = 0; node <= load->node_count + 1; node++) {
        uint32_t count = load->first[node];
        load->first[node] = (RefId)MIN(claimed, load->edge_count);
        claimed += count;
    }
    load->edges_claimed = claimed;
    if (claimed != load->edge_count && !load->document.cut_short)
        return failure(error, "is corrupt: its nodes claim %s edges, and it has %s",
                       figure_count(claimed).text, figure_count(load->edge_count).text);
    if (!load->document.strings.starts && !load->document.cut_short)
        return failure(error, "is corrupt: it has no strings");
    load->edge_count = load->first[load->node_count];
    return true;
}

static void describe_loss(const Load *load)
{
    Builder *builder = load->builder;
    const Document *document = &load->document;
    json_int_t nodes = json_integer_value(json_object_get(document->header, "node_count"));
    builder->facts.incomplete = true;
    if (nodes > load->node_count)
        builder_warn(builder, "Cut short: %s of its %s nodes, and all references and names, are missing.",
                     figure_count((uint64_t)nodes - load->node_count).text,
                     figure_count((uint64_t)nodes).text);
    else if (load->edges_claimed > load->edge_count)
        builder_warn(builder, "Cut short: %s of its %s edges, and all names, are missing.",
                     figure_count(load->edges_claimed - load->edge_count).text,
                     figure_count(load->edges_claimed).text);
    else
        builder_warn(builder, "Cut short: all names and texts after the first %s are missing.",
                     figure_count(document->strings.count).text);
}

bool load_number_objects(Load *load, GError **error)
{
    Object count = 0;
    load->nodes = pages_new(Node, load->node_count);
    for (Node node = 0; node < load->node_count; node++) {
        if (load->codes[node] == 0) {
            load->codes[node] = count;
            load->nodes[count++] = node;
        }
    }
    if (count == 0)
        return failure(error, load->document.cut_short ? "is cut short before its first object"
                                                       : "holds no objects");
    load->details = pages_new_dense(uint32_t, count);
    load->owners = pages_new_dense(_Atomic Object, count);
    return builder_set_count(load->builder, count, error);
}

Node node_follow(const Load *load, Node node, EdgeType type, Word word)
{
    Span span = node_edges(load, node);
    for (RefId edge = span.begin; edge < span.end; edge = next_landmark(span, edge))
        if (edge_type(load, edge) == type && edge_word(load, edge) == word)
            return edge_node(load, edge);
    return load->node_count;
}

Node node_property(const Load *load, Node node, Word word)
{
    Span span = node_edges(load, node);
    for (RefId edge = span.begin; edge < span.end; edge++)
        if (edge_type(load, edge) == BY_PROPERTY && edge_word(load, edge) == word)
            return edge_node(load, edge);
    return load->node_count;
}

const char *load_text(const Load *load, uint32_t string)
{
    strings_decode(&load->document.strings, string, LONGEST_NAME, g_string_truncate(load->scratch, 0));
    return load->scratch->str;
}

Code load_number(const Load *load, const char *text)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end || load->numbers->len >= CODE_NUMBER - 1)
        return CODE_UNKNOWN;
    if (number > -(1 << 30) && number < 1 << 30 && number == (int32_t)number)
        return code_of_integer((int32_t)number);
    g_array_append_val(load->numbers, number);
    return CODE_NUMBER | (load->numbers->len - 1);
}

enum { USED_AS_LABEL = 1, USED_AS_PROPERTY = 2 };

typedef struct {
    const Load *load;
    _Atomic uint8_t *uses; /* by label */
} Scan;

static void scan_references(void *context, Object begin, Object end, RefSink *sink)
{
    const Scan *scan = context;
    const Load *load = scan->load;
    const Edges edges = load->edges;
    uint32_t last_label = said(load, SAID_COUNT);
    for (Object object = begin; object < end; object++) {
        builder_set_shallow(load->builder, object, load->sizes[load->nodes[object]]);
        if (load->native_sizes && load->native_sizes[load->nodes[object]])
            builder_add_native(load->builder, object, load->native_sizes[load->nodes[object]]);
        Span span = object_edges(load, object);
        for (RefId edge = span.begin; edge < span.end; edge++) {
            uint8_t kind = edges.kind[edge];
            if (kind & EDGE_REF)
                sink_add(sink, edges.target[edge], 0);
            if (kind & EDGE_NAMED) {
                _Atomic uint8_t *uses = &scan->uses[MIN(edges.label[edge], last_label)];
                uint8_t use = edge_is_property(kind) ? USED_AS_PROPERTY : USED_AS_LABEL;
                if (!(atomic_load_explicit(uses, memory_order_relaxed) & use))
                    atomic_fetch_or(uses, use);
            }
        }
        sink_end_object(sink);
    }
}

static void keep_labels(const Load *load, const _Atomic uint8_t *uses)
{
    Builder *builder = load->builder;
    size_t strings = load->document.strings.count;
    NameId *labels = pages_new(NameId, strings + SAID_COUNT);
    for (uint32_t label = 0; label < strings + SAID_COUNT; label++) {
        if (uses[label])
            labels[label] =
                builder_text(builder, label < strings ? load_text(load, label) : sayings[label - strings]);
        if (uses[label] & USED_AS_PROPERTY)
            builder_field_name(builder, labels[label]);
    }
    builder_field_name(builder, builder_text(builder, "length"));
    store_put(builder->store, "snapshot.labels", labels, (strings + SAID_COUNT) * sizeof *labels);
}

static void keep_columns(Load *load)
{
    Store *store = load->builder->store;
    size_t count = load->builder->count, nodes = load->node_count, edges = load->edge_count;
    ranks_put(store, load->edges.kind, edges);
    store_put(store, "snapshot.nodes", g_steal_pointer(&load->nodes), count * sizeof(Node));
    store_put(store, "snapshot.details", g_steal_pointer(&load->details), count * sizeof(uint32_t));
    store_put(store, "snapshot.ids", g_steal_pointer(&load->ids), nodes * sizeof(uint64_t));
    store_put(store, "snapshot.first", g_steal_pointer(&load->first), (nodes + 1) * sizeof(RefId));
    store_put(store, "snapshot.kind", g_steal_pointer(&load->edges.kind), edges);
    store_put(store, "snapshot.label", g_steal_pointer(&load->edges.label), edges * sizeof(uint32_t));
    store_put(store, "snapshot.target", g_steal_pointer(&load->edges.target), edges * sizeof(Code));
    store_put(store, "snapshot.strings", g_steal_pointer(&load->document.string_starts),
              load->document.strings.count * sizeof(uint64_t));
    store_put_copy(store, "snapshot.split-bytes", &(uint8_t){load->document.strings.split_bytes}, 1);
    store_put_copy(store, "snapshot.literals", load->literals->data, load->literals->len * sizeof(Keyed));
    store_put_copy(store, "snapshot.numbers", load->numbers->data, load->numbers->len * sizeof(double));
    store_put_copy(store, "snapshot.hashes", load->hashes->data, load->hashes->len * sizeof(Keyed));
}

static bool run_steps(Load *load, Bytes file, MendFunction *mend, DialectFunction *read, GError **error)
{
    Document *document = &load->document;
    if (!document_scan(document, file, load->task, error) ||
        !limits_allow_counts(document_count(document, ARRAY_NODES, "node_fields"),
                             document_count(document, ARRAY_EDGES, "edge_fields"), error))
        return false;
    task_begin(load->task, "Parsing",
               document->arrays[ARRAY_NODES].text.size + document->arrays[ARRAY_EDGES].text.size);
    if (!parse_nodes(load, error) || !parse_edges(load, error))
        return false;
    load->words = pages_new_dense(_Atomic Word, document->strings.count);
    if (mend)
        mend(load);
    if (!place_edges(load, error))
        return false;
    if (document->cut_short)
        describe_loss(load);
    if (!document->string_starts)
        document->string_starts = pages_new(uint64_t, 0);
    if (!read(load, error) || !task_check(load->task, error))
        return false;
    g_clear_pointer(&load->names, pages_free);
    g_clear_pointer(&load->codes, pages_free);
    pages_free((void *)g_steal_pointer(&load->owners));

    auto_pages _Atomic uint8_t *uses = pages_new(_Atomic uint8_t, said(load, SAID_COUNT) + 1);
    if (!builder_scan(load->builder, load->edge_count, scan_references, &(Scan){load, uses}, load->task,
                      error))
        return false;
    keep_columns(load); /* first, to be written meanwhile */
    keep_labels(load, uses);
    return true;
}

bool load_snapshot(Builder *builder, Bytes file, MendFunction *mend, DialectFunction *read, Task *task,
                   GError **error)
{
    g_autoptr(GArray) literals = g_array_new(false, true, sizeof(Keyed));
    g_autoptr(GArray) hashes = g_array_new(false, true, sizeof(Keyed));
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    g_autoptr(GString) scratch = g_string_new(NULL);
    Load load = {.builder = builder,
                 .task = task,
                 .literals = literals,
                 .hashes = hashes,
                 .numbers = numbers,
                 .scratch = scratch};
    bool loaded = run_steps(&load, file, mend, read, error);
    document_clear(&load.document);
    void *columns[] = {load.types,        load.names,      load.ids,           load.sizes,
                       load.native_sizes, load.traces,     load.detachedness,  load.first,
                       load.codes,        load.edges.kind, load.edges.label,   load.edges.target,
                       load.nodes,        load.details,    (void *)load.words, (void *)load.owners};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        pages_free(columns[i]);
    return loaded;
}
