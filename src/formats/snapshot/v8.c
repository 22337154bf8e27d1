/* V8's .heapsnapshot and .heaptimeline, from Node, Chrome and ArkWeb; and our own exports, which have V8's
 * layout. */
#include "formats/snapshot/v8.h"

#include "base/text.h"
#include "formats/formats.h"
#include "formats/snapshot/exported.h"
#include "formats/snapshot/inspect.h"

enum { LONGEST_CONSTANT = sizeof "undefined" - 1 };

static Code code_of_text(const Load *load, const char *text)
{
    static const char *const constants[] = {"hole", "", "null", "undefined", "false", "true"};
    for (Code i = 0; i < G_N_ELEMENTS(constants); i++)
        if (g_str_equal(text, constants[i]))
            return CODE_ABSENT + i;
    return load_number(load, text);
}

/* What a node of the VM's is to the program, or 0 if it is no primitive. */
static Code code_of_literal(const Load *load, Node node)
{
    if (load->types[node] == NODE_NUMBER) {
        Node value = node_follow(load, node, BY_INTERNAL, V8_VALUE);
        return value < load->node_count ? code_of_text(load, node_name(load, value)) : CODE_UNKNOWN;
    }
    if (node_is_named(load, node, "system / Hole"))
        return CODE_ABSENT;
    /* Older releases name all of them alike, and the first string that each holds is its own name. */
    if (node_is_named(load, node, "system / Oddball"))
        node = node_follow(load, node, BY_HIDDEN, WORD_NUMBER);
    else if (strings_raw(&load->document.strings, load->names[node], LONGEST_CONSTANT + 1).size >
             LONGEST_CONSTANT)
        return 0;
    Code code = code_of_text(load, node_name(load, node));
    return code != CODE_UNKNOWN && code < CODE_NUMBER ? code : 0;
}

/* Finds the strings' texts and the primitives. Returns whether small integers have nodes. */
static bool read_values(const Load *load)
{
    bool integers = false;
    for (Object object = 0; object < load->builder->count; object++) {
        Node node = load->nodes[object];
        NodeType type = load->types[node];
        if (type == NODE_STRING && load->names[node] < load->document.strings.count)
            load->details[object] = load->names[node] + 1;
        Code code = type == NODE_NUMBER || type == NODE_HIDDEN || type == NODE_NATIVE
                        ? code_of_literal(load, node)
                        : 0;
        /* A number whose value is not given is best shown as the object that it is. */
        if (code && code != CODE_UNKNOWN)
            keyed_append(load->literals, object, code);
        integers |= code >= CODE_INTEGER;
    }
    return integers;
}

typedef struct {
    V8 *v8;
    Load values; /* a copy, to have a scratch text of its own */
    bool integers;
    GError *error;
} Study;

/* These run side by side, the longest first. Only that one uses the builder. */
enum { STUDY_CLASSES, STUDY_PAGE_OBJECTS, STUDY_VALUES, STUDY_SIZES, STUDY_PARTS };

static void study_part(void *context, size_t part, size_t end)
{
    (void)end;
    Study *study = context;
    V8 *v8 = study->v8;
    if (part == STUDY_CLASSES) {
        v8_spread_detachedness(v8);
        v8_find_shapes(v8);
        v8_name_objects(v8, &study->error);
    } else if (part == STUDY_PAGE_OBJECTS) {
        v8_find_page_objects(v8);
    } else if (part == STUDY_VALUES) {
        g_autoptr(GString) scratch = g_string_new(NULL);
        study->values.scratch = scratch;
        study->integers = read_values(&study->values);
    } else {
        v8_move_sizes(v8);
    }
}

static void describe(const V8 *v8, bool integers)
{
    const Load *load = v8->load;
    Builder *builder = load->builder;
    builder->facts.format = builder_text(builder, load->traces ? "V8 heaptimeline" : "V8 heapsnapshot");
    builder->facts.has |= HAS_OBJECTS | HAS_LASTING_IDS |
                          (load->document.strings.count ? HAS_FIELD_NAMES | HAS_VALUES | HAS_TEXT : 0);
    json_int_t extra = json_integer_value(json_object_get(load->document.header, "extra_native_bytes"));
    if (extra > 0)
        builder_note(builder, "Native, of no object", "%s", figure_size((uint64_t)extra).text);
    if (v8->moved_sizes)
        builder_note(builder, "Shallow sizes",
                     "include the backing stores that an object owns, as in DevTools");
    if (!integers)
        builder_limit(
            builder,
            "The snapshot was taken without numeric values: numbers are left out of objects and containers.");
    builder_limit(builder, "V8 keeps the first 1,024 characters of a string, and nothing of a sliced one.");
}

static bool read_v8(Load *load, GError **error)
{
    json_int_t root = json_integer_value(json_object_get(load->document.header, "root_index")) /
                      (json_int_t)json_array_size(document_list(&load->document, "node_fields"));
    if (root < 0 || root >= load->node_count)
        return failure(error, "is corrupt: its root is not among its nodes");
    load->codes[root] = CODE_ABSENT;
    if (!load_number_objects(load, error))
        return false;
    size_t slots = (size_t)load->node_count + 1;
    auto_pages Bitset *page_owned = bitset_new(slots);
    auto_pages Bitset *shared = bitset_new(slots);
    auto_pages Node *prototypes = pages_new(Node, slots);
    auto_pages uint32_t *shapes = pages_new(uint32_t, slots);
    g_autoptr(GPtrArray) shape_names = g_ptr_array_new_with_free_func(g_free);
    V8 v8 = {load, (Node)root, page_owned, shared, NULL, prototypes, shapes, shape_names};
    Study study = {&v8, *load};
    task_begin(load->task, "Reading types", 0);
    task_each(load->task, STUDY_PARTS, study_part, &study);
    auto_pages uint64_t *spare_sizes = v8.moved_sizes; /* whichever column the load does not end up with */
    if (study.error) {
        g_propagate_error(error, study.error);
        return false;
    }
    if (!task_check(load->task, error) || !v8_read_traces(load, error))
        return false;
    describe(&v8, study.integers);
    v8_rewrite_edges(&v8);
    if (v8.moved_sizes) {
        spare_sizes = load->sizes;
        load->sizes = v8.moved_sizes;
    }
    return true;
}

static bool recognise(Bytes start)
{
    Dialect dialect = document_dialect(start);
    return dialect == DIALECT_V8 || dialect == DIALECT_EXPORTED;
}

static bool load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    (void)options;
    return load_snapshot(builder, file, NULL,
                         document_dialect(file) == DIALECT_EXPORTED ? exported_read : read_v8, task, error);
}

/* An embedder's nodes have even ids, which need not last. */
static uint64_t identity(const Heap *heap, Object object)
{
    uint64_t id = snapshot_id(heap, object);
    return id % 2 ? id : 0;
}

static void find_detached_dom(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches)
{
    (void)name;
    for (Object object = 0; object < heap->count; object++) {
        uint32_t tag = heap_class_of(heap, object)->tag;
        if (tag & TAG_DOM)
            bitset_add(subjects, object);
        if (tag & TAG_DOM && tag & TAG_DETACHED)
            bitset_add(matches, object);
    }
}

const Reader v8_reader = {.name = "v8",
                          .recognise = recognise,
                          .load = load,
                          .identity = identity,
                          .predicates = (const char *const[]){"detached-dom", NULL},
                          .predicate = find_detached_dom,
                          SNAPSHOT_READER_FUNCTIONS};
