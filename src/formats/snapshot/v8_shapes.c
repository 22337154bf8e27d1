/* Groups plain objects by their properties, as DevTools does: the lists of properties that many objects have
 * become classes, and an object joins the longest list that it has in full. */
#include "formats/snapshot/lineage.h"
#include "formats/snapshot/v8.h"

enum { LONGEST_SHAPE = 120, RAREST_IN = 1000 };

/* The plain objects that have the same properties in the same order. */
typedef struct {
    uint64_t hash;
    Node example;
    uint32_t count, number;
} Layout;

typedef struct {
    char *name;
    GArray *properties; /* strings */
    uint64_t signature; /* one bit for each property */
    uint32_t count;
} Shape;

static uint64_t bit_of(uint32_t string)
{
    return UINT64_C(1) << (string * UINT32_C(0x9e3779b1) >> 26);
}

/* `plain_name` is the string "Object" once that has been met, and UINT32_MAX until then. */
static bool is_plain_object(const Load *load, Node node, uint32_t *plain_name)
{
    if (*plain_name != UINT32_MAX)
        return load->names[node] == *plain_name;
    if (!node_is_named(load, node, "Object"))
        return false;
    *plain_name = load->names[node];
    return true;
}

/* Also notes the prototypes, since it reads the same edges. A hash is 0 for what is not a plain object. */
static uint64_t hash_properties(const V8 *v8, Node node, uint32_t *plain_name)
{
    const Load *load = v8->load;
    bool plain = is_plain_object(load, node, plain_name);
    Span span = node_edges(load, node);
    uint64_t hash = 1;
    v8->prototypes[node] = load->node_count;
    for (RefId edge = span.begin; edge < span.end; edge = plain ? edge + 1 : next_landmark(span, edge)) {
        if (edge_type(load, edge) != BY_PROPERTY)
            continue;
        if (string_word(load, load->edges.label[edge]) == WORD_PROTO)
            v8->prototypes[node] = edge_node(load, edge);
        else
            hash = ((hash ^ hash >> 29) + load->edges.label[edge]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return plain ? hash | 1 : 0;
}

/* Leaves in `shapes` the number of each plain object's layout, from 1. Returns how many plain objects there
 * are. */
static size_t find_layouts(const V8 *v8, GPtrArray *layouts)
{
    const Load *load = v8->load;
    g_autoptr(GHashTable) by_hash = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree RecentClass *recent = g_new0(RecentClass, RECENT_CLASSES);
    uint32_t plain_name = UINT32_MAX;
    size_t count = 0;
    for (Node node = 0; node < load->node_count; node++) {
        uint64_t hash = load->types[node] == NODE_OBJECT ? hash_properties(v8, node, &plain_name) : 0;
        if (!hash)
            continue;
        RecentClass *known = recent_class(recent, hash, 0);
        if (!known->filled) {
            Layout *layout = g_hash_table_lookup(by_hash, &hash);
            if (!layout) {
                layout = g_memdup2(&(Layout){hash, node, 0, layouts->len + 1}, sizeof *layout);
                g_ptr_array_add(layouts, layout);
                g_hash_table_add(by_hash, layout);
            }
            known->class = layout->number;
            known->filled = true;
        }
        v8->shapes[node] = known->class;
        ((Layout *)layouts->pdata[known->class - 1])->count++;
        count++;
    }
    return count;
}

static bool is_own_property(const Load *load, RefId edge)
{
    return edge_type(load, edge) == BY_PROPERTY && string_word(load, load->edges.label[edge]) != WORD_PROTO;
}

static void append_name(GString *out, const char *name)
{
    json_auto_t *string = strpbrk(name, ",'\"{}") ? json_string(name) : NULL;
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append(out, quoted ? quoted : name);
    free(quoted);
}

static Shape *propose(const Load *load, Node node)
{
    Shape shape = {.properties = g_array_new(false, false, sizeof(uint32_t))};
    GString *name = g_string_new("{");
    Span span = node_edges(load, node);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        if (!is_own_property(load, edge))
            continue;
        size_t before = name->len, separator = shape.properties->len ? 2 : 0;
        append_name(g_string_append_len(name, ", ", (gssize)separator),
                    load_text(load, load->edges.label[edge]));
        if (separator && name->len > LONGEST_SHAPE &&
            g_utf8_strlen(name->str, (gssize)name->len) > LONGEST_SHAPE + 2) {
            g_string_truncate(name, before);
            break;
        }
        g_array_append_val(shape.properties, load->edges.label[edge]);
        shape.signature |= bit_of(load->edges.label[edge]);
    }
    shape.name = g_string_free(g_string_append_c(name, '}'), false);
    return g_memdup2(&shape, sizeof shape);
}

static void shape_free(void *item)
{
    Shape *shape = item;
    g_free(shape->name);
    g_array_unref(shape->properties);
    g_free(shape);
}

/* The best first: the longer, then the commoner. */
static int compare_shapes(const void *left, const void *right)
{
    const Shape *a = *(Shape *const *)left, *b = *(Shape *const *)right;
    return a->properties->len != b->properties->len ? ORDER(b->properties->len, a->properties->len)
                                                    : ORDER(b->count, a->count);
}

static GPtrArray *choose_shapes(const Load *load, const GPtrArray *layouts, size_t plain_objects,
                                GPtrArray *proposals)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < layouts->len && !task_cancelled(load->task); i++) {
        const Layout *layout = layouts->pdata[i];
        Shape *proposal = propose(load, layout->example);
        Shape *shape = g_hash_table_lookup(by_name, proposal->name);
        if (shape) {
            shape_free(proposal);
        } else {
            shape = proposal;
            g_ptr_array_add(proposals, shape);
            g_hash_table_insert(by_name, shape->name, shape);
        }
        shape->count += layout->count;
    }
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; i < proposals->len; i++) {
        Shape *shape = proposals->pdata[i];
        if (shape->properties->len && shape->count >= 2 &&
            (uint64_t)shape->count * RAREST_IN >= plain_objects)
            g_ptr_array_add(chosen, shape);
    }
    g_ptr_array_sort(chosen, compare_shapes);
    return chosen;
}

/* The position of the layout's shape plus one, or 0. `marks` has an entry for each string. */
static uint32_t best_shape(const Load *load, const Layout *layout, const GPtrArray *chosen, uint32_t *marks)
{
    size_t last = load->document.strings.count;
    uint64_t signature = 0;
    Span span = node_edges(load, layout->example);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        if (is_own_property(load, edge)) {
            marks[MIN(load->edges.label[edge], last)] = layout->number;
            signature |= bit_of(load->edges.label[edge]);
        }
    }
    for (uint32_t i = 0; i < chosen->len; i++) {
        const Shape *shape = chosen->pdata[i];
        bool fits = !(shape->signature & ~signature);
        for (size_t k = 0; fits && k < shape->properties->len; k++)
            fits = marks[MIN(g_array_index(shape->properties, uint32_t, k), last)] == layout->number;
        if (fits)
            return i + 1;
    }
    return 0;
}

void v8_find_shapes(V8 *v8)
{
    const Load *load = v8->load;
    g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) proposals = g_ptr_array_new_with_free_func(shape_free);
    size_t plain_objects = find_layouts(v8, layouts);
    g_autoptr(GPtrArray) chosen = choose_shapes(load, layouts, plain_objects, proposals);
    g_ptr_array_add(v8->shape_names, NULL);
    for (size_t i = 0; i < chosen->len; i++)
        g_ptr_array_add(v8->shape_names, g_strdup(((Shape *)chosen->pdata[i])->name));
    auto_pages uint32_t *marks = pages_new(uint32_t, load->document.strings.count + 1);
    g_autofree uint32_t *shapes = g_new0(uint32_t, layouts->len + 1);
    for (size_t i = 0; i < layouts->len && !task_cancelled(load->task); i++)
        shapes[i + 1] = best_shape(load, layouts->pdata[i], chosen, marks);
    for (Node node = 0; node < load->node_count; node++)
        v8->shapes[node] = shapes[v8->shapes[node]];
}
