#include "support/snapshot_writer.h"

#include <inttypes.h>

static const char *const node_types[] = {"hidden",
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
                                         "framework",
                                         "handle",
                                         NULL};
static const char *const edge_types[] = {"context", "element",  "property", "internal",
                                         "hidden",  "shortcut", "weak",     NULL};

enum { NODE_FIELDS = 6 };

typedef struct {
    unsigned type, name, edge_count;
    uint64_t id, size, last;
    GString *edges;
} WrittenNode;

struct SnapshotWriter {
    bool ark;
    GArray *nodes;
    GHashTable *indexes; /* of the strings, plus one */
    GString *strings, *locations;
};

static unsigned position_of(const char *const *names, const char *name)
{
    unsigned position = 0;
    while (names[position] && !g_str_equal(names[position], name))
        position++;
    return position;
}

static unsigned string_index(SnapshotWriter *writer, const char *text)
{
    if (!g_hash_table_contains(writer->indexes, text)) {
        g_hash_table_insert(writer->indexes, g_strdup(text),
                            GUINT_TO_POINTER(g_hash_table_size(writer->indexes) + 1));
        g_string_append_printf(writer->strings, ",\n\"%s\"", text);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(writer->indexes, text));
}

static WrittenNode *node_at(const SnapshotWriter *writer, unsigned node)
{
    return &g_array_index(writer->nodes, WrittenNode, node);
}

SnapshotWriter *snapshot_writer_new(bool ark)
{
    SnapshotWriter *writer = g_new(SnapshotWriter, 1);
    *writer = (SnapshotWriter){ark, g_array_new(false, false, sizeof(WrittenNode)),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_string_new("\"<dummy>\""), g_string_new(NULL)};
    snapshot_node(writer, "synthetic", ark ? "SyntheticRoot" : "", 0);
    return writer;
}

unsigned snapshot_node(SnapshotWriter *writer, const char *type, const char *name, uint64_t size)
{
    WrittenNode node = {position_of(node_types, type),
                        string_index(writer, name),
                        0,
                        snapshot_node_id(writer->nodes->len),
                        size,
                        0,
                        g_string_new(NULL)};
    g_array_append_val(writer->nodes, node);
    return writer->nodes->len - 1;
}

unsigned snapshot_made_up(SnapshotWriter *writer, const char *type, const char *name)
{
    unsigned node = snapshot_node(writer, type, name, 0);
    node_at(writer, node)->id = 0;
    return node;
}

void snapshot_set_last_field(SnapshotWriter *writer, unsigned node, uint64_t value)
{
    node_at(writer, node)->last = value;
}

void snapshot_locate(SnapshotWriter *writer, unsigned node, unsigned line)
{
    g_string_append_printf(writer->locations, "%s%u,1,%u,0", writer->locations->len ? "," : "",
                           node * NODE_FIELDS, line - 1);
}

void snapshot_slot(SnapshotWriter *writer, unsigned from, const char *type, unsigned index, unsigned to)
{
    g_string_append_printf(node_at(writer, from)->edges, ",%u,%u,%u\n", position_of(edge_types, type), index,
                           to * NODE_FIELDS);
    node_at(writer, from)->edge_count++;
}

void snapshot_edge(SnapshotWriter *writer, unsigned from, const char *type, const char *name, unsigned to)
{
    snapshot_slot(writer, from, type, string_index(writer, name), to);
}

GString *snapshot_writer_finish(SnapshotWriter *writer)
{
    g_autoptr(GString) nodes = g_string_new(NULL);
    g_autoptr(GString) edges = g_string_new(NULL);
    unsigned edge_count = 0;
    for (unsigned i = 0; i < writer->nodes->len; i++) {
        const WrittenNode *node = node_at(writer, i);
        g_string_append_printf(nodes, ",%u,%u,%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64 "\n", node->type,
                               node->name, node->id, node->size, node->edge_count, node->last);
        g_string_append(edges, node->edges->str);
        g_string_free(node->edges, true);
        edge_count += node->edge_count;
    }
    g_autofree char *node_names = g_strjoinv("\",\"", (char **)node_types);
    g_autofree char *edge_names = g_strjoinv("\",\"", (char **)edge_types);
    GString *file = g_string_new(NULL);
    g_string_printf(file,
                    "{\"snapshot\":{\"meta\":{"
                    "\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"%s\"],"
                    "\"node_types\":[[\"%s\"]],"
                    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],"
                    "\"edge_types\":[[\"%s\"]],"
                    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]},"
                    "\"node_count\":%u,\"edge_count\":%u},\n"
                    "\"nodes\":[%s],\n\"edges\":[%s],\n\"locations\":[%s],\n\"strings\":[%s]}",
                    writer->ark ? "native_size" : "detachedness", node_names, edge_names, writer->nodes->len,
                    edge_count, nodes->str + 1, edges->str + (edges->len > 0), writer->locations->str,
                    writer->strings->str);
    g_array_unref(writer->nodes);
    g_hash_table_unref(writer->indexes);
    g_string_free(writer->strings, true);
    g_string_free(writer->locations, true);
    g_free(writer);
    return file;
}
