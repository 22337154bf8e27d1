/* Finds the runtime's type behind each node. Releases call a type `js_map`, `Map` or `JSMap`, so names are
 * compared by their letters alone, with those of the rawheap reader's tables. */
#include "formats/snapshot/ark.h"

/* The first of Ark.types. */
enum {
    UNKNOWN,
    STRING,
    NAMED_OBJECT,
    NAMED_FUNCTION,
    STATIC_OBJECT,
    STATIC_CLASS,
    STATIC_ARRAY,
    FIXED_TYPES
};

/* Names that are not the type's own, less the prefixes that plain_letters drops. */
static const char *const aliases[][2] = {
    {"hiddenclass", "hclass"},
    {"dict", "taggeddictionary"},
    {"cowarray", "cowtaggedarray"},
    {"sourcetextmodule", "sourcetextmodulerecord"},
    {"profiletypeinfocell", "profiletypeinfocell0"},
    {"protochangedetails", "prototypeinfo"},
    {"promisereaction", "promisereactions"},
    {"primitive", "primitiveref"},
    {"machinecode", "machinecodeobject"},
    {"storeaothandler", "storetshandler"},
    {"outofmemoryerror", "oomerror"},
    {"asyncfunctionobject", "asyncfuncobject"},
    {"forininterator", "foriniterator"},
    {"arkinternalarray", "taggedarray"},
};

typedef struct {
    Ark *ark;
    GHashTable *by_letters; /* to a position in Ark.types */
    size_t releases_left;
    uint16_t *by_string; /* plus one; 0 until it is known */
} Catalogue;

static char *plain_letters(const char *name)
{
    GString *letters = g_string_new(NULL);
    for (; *name && !strchr("[(-", *name); name++)
        if (g_ascii_isalnum(*name))
            g_string_append_c(letters, g_ascii_tolower(*name));
    static const char *const prefixes[] = {"arkinternal", "jsapi", "js"};
    bool whole = g_str_equal(letters->str, "arkinternalarray") || g_str_equal(letters->str, "jsapifunction");
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && !whole; i++)
        if (g_str_has_prefix(letters->str, prefixes[i]))
            g_string_erase(letters, 0, (gssize)strlen(prefixes[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_equal(letters->str, aliases[i][0]))
            g_string_assign(letters, aliases[i][1]);
    return g_string_free(letters, false);
}

static uint16_t add_type(Ark *ark, ArkType type)
{
    if (ark->types->len == UINT16_MAX - 1)
        return UNKNOWN;
    g_array_append_val(ark->types, type);
    return (uint16_t)(ark->types->len - 1);
}

/* Adds the types of the newest release that is not yet in the catalogue. */
static void add_release(Catalogue *catalogue)
{
    json_auto_t *metadata = release_metadata(--catalogue->releases_left);
    g_autofree Types *types = g_new(Types, 1);
    types_from_metadata(types, metadata, catalogue->ark->load->builder, NULL);
    const char *name;
    const json_t *item;
    size_t number = 0;
    json_object_foreach(json_object_get(metadata, "type_enum"), name, item) {
        g_autofree char *letters = plain_letters(name);
        if (number < TYPE_COUNT && !g_hash_table_contains(catalogue->by_letters, letters))
            g_hash_table_insert(catalogue->by_letters, g_steal_pointer(&letters),
                                GUINT_TO_POINTER(add_type(catalogue->ark, (ArkType){types->of[number]})));
        number++;
    }
}

static uint16_t look_up(Catalogue *catalogue, const char *name)
{
    g_autofree char *letters = plain_letters(name);
    g_autofree char *record = g_strconcat(letters, "record", NULL);
    for (;; add_release(catalogue)) {
        void *found = g_hash_table_lookup(catalogue->by_letters, letters);
        found = found ? found : g_hash_table_lookup(catalogue->by_letters, record);
        if (found || catalogue->releases_left == 0)
            return (uint16_t)GPOINTER_TO_UINT(found);
    }
}

static const Type *type_at(const Catalogue *catalogue, uint16_t position)
{
    return &g_array_index(catalogue->ark->types, ArkType, position).type;
}

/* What the name alone says. */
static uint16_t type_of_name(Catalogue *catalogue, uint32_t string)
{
    const Load *load = catalogue->ark->load;
    if (string >= load->document.strings.count)
        return UNKNOWN;
    if (!catalogue->by_string[string]) {
        const char *name = load_text(load, string);
        catalogue->by_string[string] =
            1 + (g_str_has_suffix(name, "[]")                    ? STATIC_ARRAY
                 : strpbrk(name, "#/") || strstr(name, "(line:") ? NAMED_OBJECT
                                                                 : look_up(catalogue, name));
    }
    return catalogue->by_string[string] - 1;
}

/* The type `framework` replaces that of whatever has _GLOBAL in its name, and only the edges tell which it
 * was. */
static NodeType type_behind_framework(const Load *load, Node node)
{
    Span span = node_edges(load, node);
    if (span.end - span.begin <= 1)
        return NODE_STRING;
    /* Where a function has its method, an object can have a property of that name, but not one that holds a
     * Method. */
    for (RefId edge = span.begin; edge < span.end; edge = next_landmark(span, edge))
        if (edge_word(load, edge) == ARK_METHOD && load->types[edge_node(load, edge)] == NODE_NATIVE)
            return NODE_CLOSURE;
    return NODE_OBJECT;
}

static bool has_static_class(const Load *load, Node node)
{
    Span span = node_edges(load, node);
    return span.begin < span.end && load->types[edge_node(load, span.begin)] == NODE_CLASS &&
           edge_word(load, span.begin) == ARK_SHAPE;
}

static uint16_t type_of_node(Catalogue *catalogue, Node node, bool hybrid)
{
    const Load *load = catalogue->ark->load;
    NodeType type =
        load->types[node] == NODE_FRAMEWORK ? type_behind_framework(load, node) : load->types[node];
    if (type == NODE_STRING || type == NODE_CONCATENATED)
        return STRING;
    if (type == NODE_CLASS)
        return STATIC_CLASS;
    if (hybrid && type == NODE_OBJECT && has_static_class(load, node))
        return STATIC_OBJECT;
    uint16_t named = type_of_name(catalogue, load->names[node]);
    if (type == NODE_CLOSURE)
        return type_at(catalogue, named)->role == ROLE_FUNCTION ? named : NAMED_FUNCTION;
    return type == NODE_OBJECT && !type_at(catalogue, named)->js_object ? NAMED_OBJECT : named;
}

static void add_fixed_types(Catalogue *catalogue)
{
    Ark *ark = catalogue->ark;
    g_array_set_size(ark->types, FIXED_TYPES);
    ArkType fixed[FIXED_TYPES] = {
        [UNKNOWN] = {{.role = ROLE_VM, .name = builder_text(ark->load->builder, "(unknown)")}, .named = true},
        [STATIC_OBJECT] = {{KIND_OBJECT, ROLE_INSTANCE}, true, true},
        [STATIC_CLASS] = {{KIND_OBJECT, ROLE_CLASS}, true, true},
        [STATIC_ARRAY] = {{KIND_OBJECT, ROLE_ARRAY}, true, true},
    };
    fixed[STRING] = (ArkType){*type_at(catalogue, look_up(catalogue, "LINE_STRING"))};
    fixed[NAMED_OBJECT] = (ArkType){*type_at(catalogue, look_up(catalogue, "JS_OBJECT")), .named = true};
    fixed[NAMED_FUNCTION] = (ArkType){*type_at(catalogue, look_up(catalogue, "JS_FUNCTION")), .named = true};
    memcpy(ark->types->data, fixed, sizeof fixed);
}

void ark_find_types(Ark *ark)
{
    const Load *load = ark->load;
    g_autoptr(GHashTable) by_letters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    auto_pages uint16_t *by_string = pages_new(uint16_t, load->document.strings.count);
    Catalogue catalogue = {ark, by_letters, g_strv_length((char **)releases), by_string};
    add_fixed_types(&catalogue);
    bool hybrid = memchr(load->types, NODE_CLASS, load->node_count) != NULL;
    for (Object object = 0; object < load->builder->count; object++)
        ark->type_of[load->nodes[object]] = type_of_node(&catalogue, load->nodes[object], hybrid);
}
