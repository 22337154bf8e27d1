/* What the dialects share while an index is built. load_snapshot parses the file into columns, lets the
 * dialect turn nodes into objects and rewrite the edges as edges.h says, and keeps the result. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_LOAD_H
#define HEAPTUI_FORMATS_SNAPSHOT_LOAD_H

#include "formats/snapshot/document.h"
#include "formats/snapshot/edges.h"
#include "formats/snapshot/words.h"
#include "heap/builder.h"

/* A position among the file's nodes. The one after the last has no name and no edges, and stands for any that
 * the file lacks. */
typedef uint32_t Node;

/* The file's own type numbers are translated to these. */
typedef enum {
    NODE_HIDDEN,
    NODE_ARRAY,
    NODE_STRING,
    NODE_OBJECT,
    NODE_CODE,
    NODE_CLOSURE,
    NODE_REGEXP,
    NODE_NUMBER,
    NODE_NATIVE,
    NODE_SYNTHETIC,
    NODE_CONCATENATED,
    NODE_SLICED,
    NODE_SYMBOL,
    NODE_BIGINT,
    NODE_SHAPE,
    NODE_WASM,
    NODE_CLASS,
    NODE_FRAMEWORK,
    NODE_HANDLE,
    NODE_OTHER,
} NodeType;

extern const char *const node_type_names[NODE_OTHER + 1];

/* Labels that are not among the file's strings. They are numbered after them. */
typedef enum {
    SAID_NOTHING,
    SAID_BOUND_TARGET,
    SAID_BOUND_THIS,
    SAID_BOUND_ARGUMENTS,
    SAID_TARGET,
    SAID_SYMBOL,
    SAID_COUNT
} Said;

typedef struct {
    Builder *builder;
    Task *task;
    Document document;

    /* By node. Those that the file may lack are NULL then. */
    Node node_count;
    uint8_t *types;
    uint32_t *names;
    uint64_t *ids, *sizes;
    uint64_t *native_sizes;
    uint32_t *traces;
    uint8_t *detachedness;
    RefId *first; /* of its edges */
    Code *codes;  /* for the dialect to fill in */

    /* Until the dialect rewrites it, an edge has the file's own type and label, and a node as its target. */
    Edges edges;
    RefId edge_count;
    uint64_t edges_claimed; /* by the nodes */
    uint8_t edge_types[UINT8_MAX + 1];

    /* By object. */
    Node *nodes;
    uint32_t *details; /* plus one: of a string the index of its text, of a container its length; else 0 */

    GArray *literals;       /* Keyed by ascending object: the Code of the primitive that it is shown as */
    GArray *hashes;         /* Keyed by ascending object: its identity hash */
    GArray *numbers;        /* of doubles, for CODE_NUMBER */
    _Atomic Word *words;    /* by string: 0 until it is asked for */
    _Atomic Object *owners; /* by object, for storage_claim: the owner of this storage plus one */
    GString *scratch;
} Load;

/* Mends the counts of edges, which stand in first[node], if it can. May be NULL. */
typedef void MendFunction(Load *load);
typedef bool DialectFunction(Load *load, GError **error);

bool load_snapshot(Builder *builder, Bytes file, MendFunction *mend, DialectFunction *read, Task *task,
                   GError **error);

/* Fills in `nodes` and makes room for `details`. A node is an object if its code is 0, which is then
 * replaced. */
bool load_number_objects(Load *load, GError **error);

/* Defines a RangeFunction that calls `function` for each object. */
#define LOAD_RANGE_FUNCTION(name, type, function)             \
    static void name(void *context, size_t begin, size_t end) \
    {                                                         \
        for (size_t object = begin; object < end; object++)   \
            function((type *)context, (Object)object);        \
    }

enum { LOAD_GRAIN = 1 << 13 };

/* The rest reads the edges as the file has them, from any thread. */
static inline Span node_edges(const Load *load, Node node)
{
    return (Span){load->first[node], load->first[node + 1]};
}

static inline Span object_edges(const Load *load, Object object)
{
    return node_edges(load, load->nodes[object]);
}

static inline EdgeType edge_type(const Load *load, RefId edge)
{
    return load->edge_types[load->edges.kind[edge]];
}

static inline Node edge_node(const Load *load, RefId edge)
{
    return MIN(load->edges.target[edge], load->node_count);
}

static inline uint32_t said(const Load *load, Said what)
{
    return (uint32_t)load->document.strings.count + what;
}

static inline Word string_word(const Load *load, uint32_t string)
{
    if (string >= load->document.strings.count)
        return WORD_OTHER;
    Word word = atomic_load_explicit(&load->words[string], memory_order_relaxed);
    if (G_UNLIKELY(!word)) {
        word = word_of_string(&load->document.strings, string);
        atomic_store_explicit(&load->words[string], word, memory_order_relaxed);
    }
    return word;
}

/* An index counts as a name that is a number. */
static inline Word edge_word(const Load *load, RefId edge)
{
    EdgeType type = edge_type(load, edge);
    uint32_t label = load->edges.label[edge];
    return type == BY_ELEMENT || type == BY_HIDDEN ? WORD_NUMBER | label : string_word(load, label);
}

static inline bool node_name_starts(const Load *load, Node node, const char *prefix)
{
    return bytes_match(strings_raw(&load->document.strings, load->names[node], strlen(prefix)), 0, prefix);
}

static inline bool node_is_named(const Load *load, Node node, const char *name)
{
    Bytes raw = strings_raw(&load->document.strings, load->names[node], strlen(name) + 1);
    return bytes_are(raw, name);
}

/* The target of the first edge of this type and name, or the node after the last. A long list is searched
 * only near its ends, where all writers put the edges that a reader looks for. */
Node node_follow(const Load *load, Node node, EdgeType type, Word word);

/* The target of one of the node's own properties. Searches all of its edges. */
Node node_property(const Load *load, Node node, Word word);

/* Rewrites an edge. It is a reference, with these marks, if it leads to an object. */
static inline void edge_rewrite(const Load *load, RefId edge, unsigned kind, uint32_t label, Ref marks)
{
    Code code = load->codes[edge_node(load, edge)];
    bool object = code_is_object(code);
    load->edges.kind[edge] = (uint8_t)(object                ? kind | EDGE_REF
                                       : code == CODE_ABSENT ? kind & ~EDGE_SHOWN
                                                             : kind);
    load->edges.label[edge] = label;
    load->edges.target[edge] = object ? code | marks : code;
}

/* These two are for one thread only. The text is valid until the next call of either. */
const char *load_text(const Load *load, uint32_t string);

static inline const char *node_name(const Load *load, Node node)
{
    return load_text(load, load->names[node]);
}

static inline void keyed_append(GArray *list, Object object, uint32_t item)
{
    g_array_set_size(list, list->len + 1);
    g_array_index(list, Keyed, list->len - 1).key = object;
    g_array_index(list, Keyed, list->len - 1).item = item;
}

/* The Code of a decimal number, or CODE_UNKNOWN. One thread only. */
Code load_number(const Load *load, const char *text);

#endif
