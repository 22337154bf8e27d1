/* Names objects as DevTools' Summary view does, except that each function and each prototype is a class
 * apart. */
#include "formats/snapshot/lineage.h"
#include "formats/snapshot/v8.h"

typedef struct {
    const V8 *v8;
    const Load *load;
    Builder *builder;
    Lineage lineage;

    /* By location. */
    uint32_t *located, *scripts, *lines, *columns, *script_nodes;
    uint32_t *location_of; /* by node, plus one */

    GHashTable *files;        /* script id to name */
    GHashTable *constructors; /* prototype to function */
    Bitset *special;          /* by node: prototypes and constructors */
} Naming;

static const struct {
    const char *name;
    Role role;
} built_ins[] = {{"Object", ROLE_PLAIN},   {"Array", ROLE_ARRAY}, {"Map", ROLE_MAP},
                 {"WeakMap", ROLE_MAP},    {"Set", ROLE_SET},     {"WeakSet", ROLE_SET},
                 {"Promise", ROLE_PROMISE}};

static const char *const storage_names[] = {"system / PropertyArray",     "system / PropertyCell",
                                            "system / AccessorPair",      "system / PromiseReaction",
                                            "system / PromiseCapability", NULL};

static Class class_named(const Naming *naming, const char *name, Role role)
{
    return (Class){builder_text(naming->builder, name), .super = NO_CLASS, .role = role, .origin = ORIGIN_VM};
}

static void note_script(const Naming *naming, uint32_t location, Node node)
{
    const Load *load = naming->load;
    void *id = GUINT_TO_POINTER(naming->scripts[location]);
    if ((!naming->script_nodes && load->types[node] != NODE_CLOSURE) ||
        g_hash_table_contains(naming->files, id))
        return;
    Node script = naming->script_nodes ? MIN(naming->script_nodes[location], load->node_count)
                                       : node_follow(load, node_follow(load, node, BY_INTERNAL, V8_SHARED),
                                                     BY_INTERNAL, V8_SCRIPT);
    const char *name = node_name(load, script);
    if (g_str_has_prefix(name, "system / Script / "))
        name += strlen("system / Script / ");
    if (script < load->node_count && script != naming->v8->root && !g_str_has_prefix(name, "system / "))
        g_hash_table_insert(naming->files, id, GUINT_TO_POINTER(builder_text(naming->builder, name)));
}

static bool read_locations(Naming *naming, GError **error)
{
    const Load *load = naming->load;
    unsigned width = (unsigned)json_array_size(document_list(&load->document, "node_fields"));
    const WantedField fields[] = {{"object_index", &naming->located, 4, width},
                                  {"script_id", &naming->scripts, 4},
                                  {"line", &naming->lines, 4},
                                  {"column", &naming->columns, 4},
                                  {"script_object_index", &naming->script_nodes, 4, width, .optional = true},
                                  {0}};
    uint64_t count = 0;
    if (load->document.arrays[ARRAY_LOCATIONS].count &&
        !document_parse(&load->document, ARRAY_LOCATIONS, "location_fields", fields, &count, load->task,
                        error))
        return false;
    for (uint32_t location = 0; location < MIN(count, UINT32_MAX - 1); location++) {
        Node node = MIN(naming->located[location], load->node_count);
        naming->location_of[node] = location + 1;
        if (location == 0 || naming->scripts[location] != naming->scripts[location - 1] ||
            load->types[node] != load->types[MIN(naming->located[location - 1], load->node_count)])
            note_script(naming, location, node);
    }
    return true;
}

static Class locate(const Naming *naming, Node node, Class class)
{
    if (!naming->scripts || !naming->location_of[node])
        return class;
    uint32_t location = naming->location_of[node] - 1, script = naming->scripts[location];
    class.file = class.unit = GPOINTER_TO_UINT(g_hash_table_lookup(naming->files, GUINT_TO_POINTER(script)));
    class.line = naming->lines[location] + 1;
    class.tag = (naming->columns[location] + (class.file ? 0 : script << 16)) % TAG_DETACHED;
    const char *file = builder_name_text(naming->builder, class.file);
    class.origin = g_str_has_prefix(file, "node:") || g_str_has_prefix(file, "extensions::")
                       ? ORIGIN_FRAMEWORK
                       : ORIGIN_APP;
    return class;
}

static void find_prototypes(const Naming *naming)
{
    const Load *load = naming->load;
    auto_pages Bitset *seen = bitset_new(load->node_count);
    for (Node node = 0; node < load->node_count; node++) {
        if (load->types[node] != NODE_CLOSURE)
            continue;
        Node prototype = node_follow(load, node, BY_PROPERTY, V8_PROTOTYPE);
        if (load->types[prototype] != NODE_OBJECT || !bitset_claim(seen, prototype))
            continue;
        Node constructor = node_property(load, prototype, WORD_CONSTRUCTOR);
        bool nameless = node_is_named(load, constructor, "") && !naming->location_of[constructor];
        if (load->types[constructor] == NODE_CLOSURE && !nameless &&
            node_follow(load, constructor, BY_PROPERTY, V8_PROTOTYPE) == prototype) {
            g_hash_table_insert(naming->constructors, GUINT_TO_POINTER(prototype),
                                GUINT_TO_POINTER(constructor));
            bitset_add(naming->special, prototype);
            bitset_add(naming->special, constructor);
        }
    }
}

static Class name_function(const Naming *naming, Node node, Role role)
{
    const char *name = node_name(naming->load, node);
    return locate(naming, node, class_named(naming, *name ? name : "anonymous", role));
}

/* The role of a built-in container, which its subclasses inherit. */
static Class with_ancestry(const Naming *naming, Class class, ClassId super)
{
    class.super = super;
    for (size_t i = 0; i < G_N_ELEMENTS(built_ins) && !class.line; i++)
        if (g_str_equal(builder_name_text(naming->builder, class.name), built_ins[i].name))
            class.role = built_ins[i].role;
    Role inherited = super == NO_CLASS ? ROLE_PLAIN : builder_class_at(naming->builder, super)->role;
    if (class.role == ROLE_INSTANCE && inherited != ROLE_PLAIN)
        class.role = inherited;
    return class;
}

static Node prototype_of(void *context, Node node)
{
    const Naming *naming = context;
    return naming->load->types[node] == NODE_OBJECT
               ? naming->v8->prototypes[node]
               : node_follow(naming->load, node, BY_PROPERTY, WORD_PROTO);
}

static ClassId derive(void *context, Node prototype, ClassId above)
{
    const Naming *naming = context;
    void *constructor;
    if (!g_hash_table_lookup_extended(naming->constructors, GUINT_TO_POINTER(prototype), NULL, &constructor))
        return above;
    return builder_class(
        naming->builder,
        with_ancestry(naming, name_function(naming, GPOINTER_TO_UINT(constructor), ROLE_INSTANCE), above));
}

static Class name_object(Naming *naming, Node node)
{
    const Load *load = naming->load;
    void *constructor;
    if (g_hash_table_lookup_extended(naming->constructors, GUINT_TO_POINTER(node), NULL, &constructor))
        return name_function(naming, GPOINTER_TO_UINT(constructor), ROLE_PROTOTYPE);
    /* Newer releases add the id of the scope, which would make a class of each. */
    if (node_name_starts(load, node, "system / Context"))
        return class_named(naming, "system / Context", ROLE_SCOPE);
    ClassId above = lineage_class(&naming->lineage, prototype_of(naming, node));
    const char *name = node_name(load, node);
    Class class = locate(naming, node, class_named(naming, *name ? name : "(object)", ROLE_INSTANCE));
    if (node_follow(load, node, BY_INTERNAL, V8_GLOBAL_PROXY) < load->node_count) {
        class.role = ROLE_GLOBAL;
        return class;
    }
    /* The nearest prototype is usually that of the object's own class. */
    if (above != NO_CLASS && builder_class_at(naming->builder, above)->name == class.name)
        above = builder_class_at(naming->builder, above)->super;
    class = with_ancestry(naming, class, above);
    const char *shape = naming->v8->shape_names->pdata[naming->v8->shapes[node]];
    if (class.role != ROLE_PLAIN && !shape)
        return class;
    Class plain = class_named(naming, "Object", ROLE_PLAIN);
    if (shape) {
        plain.super = builder_class(naming->builder, plain);
        plain.name = builder_text(naming->builder, shape);
    }
    return plain;
}

static Class name_native(const Naming *naming, Node node)
{
    const char *name = node_name(naming->load, node);
    uint8_t state = naming->load->detachedness[node];
    if (g_str_has_prefix(name, "Detached ")) {
        name += strlen("Detached ");
        state = STATE_DETACHED;
    }
    bool element = name[0] == '<', detached = state >= STATE_DETACHED;
    size_t length = element && strchr(name, ' ') ? strcspn(name, " ") : strlen(name);
    g_autofree char *label =
        g_strdup_printf("%s%.*s%s", detached ? "Detached " : "", (int)length, name, name[length] ? ">" : "");
    bool internal = g_str_has_prefix(name, "system / ") || g_str_has_prefix(name, "blink::") ||
                    g_str_has_prefix(name, "cppgc::") || g_str_equal(name, "InternalNode");
    /* Node marks its own live objects as detached. */
    bool dom = element || g_str_has_prefix(name, "HTML") || g_str_has_prefix(name, "SVG") ||
               (state == STATE_DETACHED && !internal && !g_str_has_prefix(name, "Node / "));
    Class class = class_named(naming, *label ? label : "(native)", internal ? ROLE_VM : ROLE_INSTANCE);
    class.origin = internal ? ORIGIN_VM : ORIGIN_FRAMEWORK;
    class.tag = !dom ? 0 : detached ? TAG_DOM | TAG_DETACHED : TAG_DOM;
    return class;
}

/* Newer releases give the VM's own objects the type `native`, where older ones give them `hidden`. */
static Class name_system_object(const Naming *naming, Node node)
{
    Class class = naming->load->types[node] == NODE_NATIVE ? name_native(naming, node)
                                                           : class_named(naming, "(system)", ROLE_VM);
    const char *name = node_name(naming->load, node);
    if (g_str_equal(name, "system / JSProxy"))
        return class_named(naming, "Proxy", ROLE_PROXY);
    /* Blink's containers are templates. */
    if (g_strv_contains(storage_names, name) ||
        (g_str_has_prefix(name, "blink::") && strchr(name, '<') && strstr(name, "Heap")))
        class.role = ROLE_STORAGE;
    else if (g_strv_contains((const char *const[]){"true", "false", "null", "undefined", NULL}, name))
        class.role = ROLE_VM;
    return class;
}

static Class name_closure(const Naming *naming, Node node)
{
    if (node_is_named(naming->load, node, "native_bind"))
        return class_named(naming, "bound function", ROLE_BOUND);
    return name_function(naming, node, bitset_has(naming->special, node) ? ROLE_CLASS : ROLE_FUNCTION);
}

static Class classify(Naming *naming, Node node)
{
    const Load *load = naming->load;
    NodeType type = load->types[node];
    g_autofree char *typed = g_strdup_printf("(%s)", node_type_names[type]);
    switch (type) {
    case NODE_OBJECT:
        return name_object(naming, node);
    case NODE_CLOSURE: {
        Class class = name_closure(naming, node);
        class.super = builder_class(naming->builder, class_named(naming, "Function", ROLE_FUNCTION));
        return class;
    }
    case NODE_HIDDEN:
    case NODE_NATIVE:
        return name_system_object(naming, node);
    case NODE_CODE:
        return class_named(naming, "(compiled code)", ROLE_VM);
    case NODE_REGEXP:
        return class_named(naming, "RegExp", ROLE_INSTANCE);
    case NODE_SYNTHETIC: {
        const char *name = node_name(load, node);
        /* An embedder's objects can be synthetic too, and those have sizes. */
        return class_named(naming, *name ? name : typed, load->sizes[node] ? ROLE_VM : ROLE_ROOT_GROUP);
    }
    case NODE_STRING:
    case NODE_CONCATENATED:
    case NODE_SLICED:
        return class_named(naming, typed, ROLE_STRING);
    case NODE_ARRAY:
        return class_named(naming, typed, ROLE_STORAGE);
    default:
        return class_named(naming, typed,
                           type == NODE_SYMBOL || type == NODE_BIGINT ? ROLE_INSTANCE : ROLE_VM);
    }
}

static uint64_t hash_location(const Naming *naming, Node node)
{
    if (!naming->scripts || !naming->location_of[node])
        return 0;
    uint32_t location = naming->location_of[node] - 1;
    uint64_t hash = naming->scripts[location] * UINT64_C(0x9e3779b97f4a7c15) ^ naming->lines[location];
    return hash * UINT64_C(0xc2b2ae3d27d4eb4f) + naming->columns[location];
}

static RecentClass *like_objects(const Naming *naming, RecentClass *recent, Node node)
{
    const Load *load = naming->load;
    NodeType type = load->types[node];
    if (type != NODE_OBJECT && type != NODE_CLOSURE) {
        bool named = type == NODE_HIDDEN || type == NODE_NATIVE;
        return recent_class(
            recent, (named ? (uint64_t)load->names[node] << 32 : 0) | load->detachedness[node] << 8 | type,
            UINT64_MAX);
    }
    uint64_t prototype = type == NODE_OBJECT ? naming->v8->prototypes[node] : UINT32_MAX;
    return recent_class(recent, (uint64_t)load->names[node] << 32 | prototype,
                        hash_location(naming, node) + ((uint64_t)naming->v8->shapes[node] << 40));
}

static void classify_all(Naming *naming)
{
    const Load *load = naming->load;
    g_autofree RecentClass *recent = g_new0(RecentClass, RECENT_CLASSES);
    for (Object object = 0; object < load->builder->count; object++) {
        Node node = load->nodes[object];
        bool alone = bitset_has(naming->special, node) || load->types[node] == NODE_SYNTHETIC;
        RecentClass *known = alone ? &(RecentClass){0} : like_objects(naming, recent, node);
        if (!known->filled) {
            known->class = builder_class(load->builder, classify(naming, node));
            known->filled = true;
        }
        load->builder->class_ids[object] = known->class;
    }
}

bool v8_name_objects(const V8 *v8, GError **error)
{
    const Load *load = v8->load;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) constructors = g_hash_table_new(NULL, NULL);
    auto_pages uint32_t *location_of = pages_new(uint32_t, load->node_count + 1);
    auto_pages Bitset *special = bitset_new(load->node_count + 1);
    Naming naming = {v8,
                     load,
                     load->builder,
                     {load, &naming, prototype_of, derive, known},
                     .location_of = location_of,
                     .files = files,
                     .constructors = constructors,
                     .special = special};
    bool located = read_locations(&naming, error);
    if (located) {
        find_prototypes(&naming);
        classify_all(&naming);
    }
    uint32_t *columns[] = {naming.located, naming.scripts, naming.lines, naming.columns, naming.script_nodes};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        pages_free(columns[i]);
    return located;
}
