/* Names objects. An instance, its prototype and its constructor all have one name in the file, and a subclass
 * of a built-in has none, so an object is named by its prototype's constructor where it can be. */
#include "formats/ark_names.h"
#include "formats/snapshot/ark.h"
#include "formats/snapshot/lineage.h"

typedef struct {
    const Ark *ark;
    const Load *load;
    Builder *builder;
    Lineage lineage;
    GHashTable *parsed;       /* string to Class */
    GHashTable *constructors; /* prototype to function */
    GHashTable *module_files; /* module to a function of its own */
    Bitset *prototypes;       /* by node: of a constructor */
    Bitset *inherited;        /* by node: the prototype of some hidden class */
    Bitset *classes;          /* by node: constructors */
} Naming;

static Node follow(const Naming *naming, Node node, Word word)
{
    return node_follow(naming->load, node, BY_PROPERTY, word);
}

static bool is_object(const Naming *naming, Node node)
{
    return code_is_object(naming->load->codes[node]);
}

static Node prototype_in_shape(const Naming *naming, Node shape)
{
    return follow(naming, shape, naming->ark->runtime ? WORD_PROTO : ARK_SHAPE_PROTO);
}

/* A static class stands in for the prototype of its instances. */
static Node prototype_of(void *context, Node node)
{
    const Naming *naming = context;
    if (naming->load->types[node] == NODE_CLASS)
        return node_follow(naming->load, node, BY_INTERNAL, ARK_SUPERCLASS);
    Node shape = follow(naming, node, ARK_SHAPE);
    return naming->load->types[shape] == NODE_CLASS ? shape : prototype_in_shape(naming, shape);
}

static Class *parse_name(const Naming *naming, Node node)
{
    const char *text = node_name(naming->load, node);
    if (!*text)
        return NULL;
    Class class = ark_parse_name(naming->builder, text, strlen(text));
    if (ark_type(naming->ark, node)->is_static)
        class.origin =
            g_str_has_prefix(text, "std.") || g_str_has_prefix(text, "escompat.") ? ORIGIN_VM : ORIGIN_APP;
    return g_memdup2(&class, sizeof class);
}

/* The node's own name, if it can be trusted. Native functions share names at random, and have no module. */
static const Class *own_name(const Naming *naming, Node node)
{
    const ArkType *type = ark_type(naming->ark, node);
    if (!type->named)
        return NULL;
    void *key = GUINT_TO_POINTER(naming->load->names[node]), *name;
    if (!g_hash_table_lookup_extended(naming->parsed, key, NULL, &name))
        g_hash_table_insert(naming->parsed, key, name = parse_name(naming, node));
    bool trusted = !name || ((Class *)name)->file || type->type.role != ROLE_FUNCTION ||
                   ark_kind(naming->ark, follow(naming, node, ARK_MODULE)) == KIND_MODULE;
    return trusted ? name : NULL;
}

static void note_function(const Naming *naming, Node function)
{
    Node prototype = follow(naming, function, ARK_PROTO_OR_SHAPE);
    if (ark_kind(naming->ark, prototype) == KIND_SHAPE)
        prototype = prototype_in_shape(naming, prototype);
    if (!is_object(naming, prototype))
        return;
    /* A generator has a prototype too, but that has no constructor. */
    if (!bitset_has(naming->prototypes, prototype) && naming->ark->named_properties &&
        ark_kind(naming->ark, prototype) == KIND_OBJECT && !ark_type(naming->ark, prototype)->named &&
        !is_object(naming, follow(naming, prototype, WORD_CONSTRUCTOR)))
        return;
    bitset_add(naming->classes, function);
    const Class *name = own_name(naming, function);
    if (bitset_claim(naming->prototypes, prototype) || name)
        g_hash_table_insert(naming->constructors, GUINT_TO_POINTER(prototype), GUINT_TO_POINTER(function));
    void *module = GUINT_TO_POINTER(follow(naming, function, ARK_MODULE));
    if (name && !g_hash_table_contains(naming->module_files, module))
        g_hash_table_insert(naming->module_files, module, GUINT_TO_POINTER(function));
}

static void find_prototypes(const Naming *naming)
{
    for (Node node = 0; node < naming->load->node_count; node++) {
        Kind kind = ark_kind(naming->ark, node);
        if (kind == KIND_FUNCTION)
            note_function(naming, node);
        else if (kind == KIND_SHAPE)
            bitset_add(naming->inherited, prototype_in_shape(naming, node));
    }
}

/* The root is node 0, so no function is. */
static const Class *name_of_listed(const Naming *naming, GHashTable *functions, Node key)
{
    Node function = GPOINTER_TO_UINT(g_hash_table_lookup(functions, GUINT_TO_POINTER(key)));
    return function ? own_name(naming, function) : NULL;
}

static const Class *prototype_name(const Naming *naming, Node prototype)
{
    const Class *name = name_of_listed(naming, naming->constructors, prototype);
    return name || ark_type(naming->ark, prototype)->type.role == ROLE_FUNCTION ? name
                                                                                : own_name(naming, prototype);
}

static ClassId derive(void *context, Node prototype, ClassId above)
{
    const Naming *naming = context;
    return ark_derive_class(naming->builder, prototype_name(naming, prototype), above);
}

static Class name_module(const Naming *naming, Node module, Class unnamed)
{
    const Load *load = naming->load;
    Node record_node = follow(naming, module, ARK_RECORD_NAME);
    const char *record = node_name(load, record_node);
    if (*record && load->types[record_node] != NODE_NUMBER)
        return ark_parse_module(naming->builder, record, strlen(record));
    const Class *function = name_of_listed(naming, naming->module_files, module);
    return function && function->file ? ark_module_of_file(naming->builder, function->file) : unnamed;
}

static Class with_role(const Class *name, Class otherwise, Role role)
{
    Class class = name ? *name : otherwise;
    class.role = role;
    return class;
}

/* A native function is called by its `name` property. 0 if the file lacks the text. */
static NameId native_name(const Naming *naming, Node function)
{
    Node string = follow(naming, function, WORD_NAME);
    return ark_kind(naming->ark, string) == KIND_STRING
               ? builder_text(naming->builder, node_name(naming->load, string))
               : 0;
}

static Class name_object(Naming *naming, Node node, Class class)
{
    Role role = class.role;
    const Class *name = own_name(naming, node);
    Node function = role == ROLE_FUNCTION
                        ? node
                        : GPOINTER_TO_UINT(g_hash_table_lookup(naming->constructors, GUINT_TO_POINTER(node)));
    NameId native = function && !name ? native_name(naming, function) : 0;
    class.name = native ? native : class.name;
    if (role == ROLE_FUNCTION)
        return with_role(name, class,
                         (name || native) && bitset_has(naming->classes, node) ? ROLE_CLASS : ROLE_FUNCTION);
    ClassId inherited =
        role == ROLE_GLOBAL ? NO_CLASS : lineage_class(&naming->lineage, prototype_of(naming, node));
    if (bitset_has(naming->prototypes, node) ||
        (name && bitset_has(naming->inherited, node) && lineage_class(&naming->lineage, node) != inherited))
        return with_role(prototype_name(naming, node), class, ROLE_PROTOTYPE);
    if (inherited != NO_CLASS)
        name = builder_class_at(naming->builder, inherited);
    return with_role(name, class, name && role == ROLE_PLAIN ? ROLE_INSTANCE : role);
}

static ClassId classify(Naming *naming, Node node)
{
    const ArkType *type = ark_type(naming->ark, node);
    Class class = {.name = type->type.name, .super = NO_CLASS, .role = type->type.role, .origin = ORIGIN_VM};
    if (type->type.kind == KIND_MODULE)
        class = name_module(naming, node, class);
    else if (type->type.js_object || (type->is_static && class.role == ROLE_INSTANCE))
        class = name_object(naming, node, class);
    else
        class = with_role(own_name(naming, node), class, class.role);
    return builder_class(naming->builder, class);
}

static void classify_all(Naming *naming)
{
    const Load *load = naming->load;
    g_autofree RecentClass *recent = g_new0(RecentClass, RECENT_CLASSES);
    for (Object object = 0; object < load->builder->count; object++) {
        Node node = load->nodes[object];
        const ArkType *type = ark_type(naming->ark, node);
        if (type->type.kind == KIND_MODULE || bitset_has(naming->prototypes, node) ||
            bitset_has(naming->inherited, node) || bitset_has(naming->classes, node)) {
            load->builder->class_ids[object] = classify(naming, node);
            continue;
        }
        /* Every writer puts the hidden class first. */
        Span span = node_edges(load, node);
        uint64_t shape = type->type.js_object && span.begin < span.end ? edge_node(load, span.begin) : 0;
        RecentClass *known = recent_class(recent, shape << 32 | naming->ark->type_of[node],
                                          type->named ? load->names[node] : 0);
        if (!known->filled) {
            known->class = classify(naming, node);
            /* Native functions that share a node's name have names of their own. */
            known->filled = type->type.role != ROLE_FUNCTION || own_name(naming, node);
        }
        load->builder->class_ids[object] = known->class;
    }
}

void ark_name_objects(const Ark *ark)
{
    const Load *load = ark->load;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) parsed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) constructors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) module_files = g_hash_table_new(NULL, NULL);
    auto_pages Bitset *prototypes = bitset_new(load->node_count + 1);
    auto_pages Bitset *inherited = bitset_new(load->node_count + 1);
    auto_pages Bitset *classes = bitset_new(load->node_count + 1);
    Naming naming = {.ark = ark,
                     .load = load,
                     .builder = load->builder,
                     .lineage = {load, &naming, prototype_of, derive, known},
                     .parsed = parsed,
                     .constructors = constructors,
                     .module_files = module_files,
                     .prototypes = prototypes,
                     .inherited = inherited,
                     .classes = classes};
    find_prototypes(&naming);
    classify_all(&naming);
}
