#include "formats/rawheap/types.h"

enum { OPAQUE = 1, POOR = 2, ARRAY = 4, DEEPEST = 16 };

typedef struct {
    const char *pattern;
    Kind kind;
    Role role;
    unsigned traits;
    const char *name; /* NULL to derive it from the type's */
} Rule;

/* The first that matches holds. */
static const Rule rules[] = {
    {"*_STRING", KIND_STRING, ROLE_STRING, OPAQUE, "string"},
    {"SYMBOL", KIND_SYMBOL, ROLE_INSTANCE, 0, "symbol"},
    {"BIGINT", KIND_OTHER, ROLE_INSTANCE, OPAQUE, "bigint"},
    {"HCLASS", KIND_SHAPE, ROLE_VM, POOR, "(hidden class)"},
    {"METHOD", KIND_METHOD, ROLE_VM, 0, NULL},
    {"TAGGED_ARRAY", KIND_SLOTS, ROLE_STORAGE, ARRAY, "(slots)"},
    {"COW_TAGGED_ARRAY", KIND_SLOTS, ROLE_STORAGE, 0, "(shared slots)"},
    {"*MUTANT_TAGGED_ARRAY", KIND_OTHER, ROLE_STORAGE, OPAQUE, "(number slots)"},
    {"TAGGED_DICTIONARY", KIND_DICTIONARY, ROLE_STORAGE, 0, "(dictionary)"},
    {"WEAK_LINKED_HASH_MAP", KIND_WEAK_TABLE, ROLE_STORAGE, 0, "(weak table)"},
    {"PROPERTY_BOX", KIND_BOX, ROLE_STORAGE, 0, NULL},
    {"ACCESSOR_DATA", KIND_OTHER, ROLE_STORAGE, 0, "(accessor)"},
    {"INTERNAL_ACCESSOR", KIND_NATIVE_ACCESSOR, ROLE_VM, OPAQUE, NULL},
    {"LINKED_NODE", KIND_NODE, ROLE_STORAGE, 0, NULL},
    {"RB_TREENODE", KIND_NODE, ROLE_STORAGE, 0, "(tree node)"},
    {"PROMISE_REACTIONS", KIND_REACTION, ROLE_STORAGE, 0, NULL},
    {"PROMISE_CAPABILITY", KIND_OTHER, ROLE_STORAGE, 0, NULL},
    {"LEXICAL_ENV", KIND_SCOPE, ROLE_SCOPE, 0, "scope"},
    {"SFUNCTION_ENV", KIND_SCOPE, ROLE_SCOPE, 0, "scope"},
    {"GLOBAL_ENV", KIND_GLOBAL_SCOPE, ROLE_VM, 0, "(global environment)"},
    {"SOURCE_TEXT_MODULE_RECORD", KIND_MODULE, ROLE_MODULE, 0, "(unnamed)"},
    {"JS_NATIVE_POINTER", KIND_NATIVE_POINTER, ROLE_VM, OPAQUE, "(native pointer)"},
    {"BYTE_ARRAY", KIND_OTHER, ROLE_VM, OPAQUE, NULL},
    {"MACHINE_CODE_OBJECT", KIND_OTHER, ROLE_VM, OPAQUE, NULL},
    {"AOT_LITERAL_INFO", KIND_OTHER, ROLE_VM, ARRAY | POOR, NULL},
    {"VTABLE", KIND_OTHER, ROLE_VM, ARRAY | POOR, NULL},
    {"FUNC_SLOT", KIND_OTHER, ROLE_VM, ARRAY | POOR, NULL},
    {"*PROFILE_TYPE_INFO*", KIND_OTHER, ROLE_VM, POOR, "(inline cache)"},
    {"IC_INFO", KIND_OTHER, ROLE_VM, POOR, "(inline cache)"},
    {"*_HANDLER", KIND_OTHER, ROLE_VM, POOR, "(inline cache)"},
    {"TRACK_INFO", KIND_OTHER, ROLE_VM, POOR, NULL},
    {"ENUM_CACHE", KIND_OTHER, ROLE_VM, POOR, NULL},
    {"CONSTANT_POOL", KIND_OTHER, ROLE_VM, POOR, NULL},
    {"JS_PROXY", KIND_PROXY, ROLE_PROXY, 0, NULL},
    {"JS_OBJECT", KIND_OBJECT, ROLE_PLAIN, 0, NULL},
    {"JS_WRAPPED_NAPI_OBJECT", KIND_OBJECT, ROLE_PLAIN, 0, "Object"},
    {"JS_GLOBAL_OBJECT", KIND_GLOBAL, ROLE_GLOBAL, 0, "globalThis"},
    {"JS_FUNCTION", KIND_FUNCTION, ROLE_FUNCTION, 0, "native function"},
    {"JS_API_FUNCTION", KIND_FUNCTION, ROLE_FUNCTION, 0, "native function"},
    {"JS_SHARED_FUNCTION", KIND_FUNCTION, ROLE_FUNCTION, 0, "native function"},
    {"JS_BOUND_FUNCTION", KIND_BOUND, ROLE_BOUND, 0, "bound function"},
    {"JS_*_FUNCTION", KIND_OTHER_FUNCTION, ROLE_FUNCTION, 0, NULL},
    {"JS_ARRAY", KIND_ARRAY, ROLE_ARRAY, 0, NULL},
    {"JS_SHARED_ARRAY", KIND_ARRAY, ROLE_ARRAY, 0, NULL},
    {"JS_MAP", KIND_MAP, ROLE_MAP, 0, NULL},
    {"JS_WEAK_MAP", KIND_MAP, ROLE_MAP, 0, NULL},
    {"JS_SHARED_MAP", KIND_MAP, ROLE_MAP, 0, NULL},
    {"JS_SET", KIND_SET, ROLE_SET, 0, NULL},
    {"JS_WEAK_SET", KIND_SET, ROLE_SET, 0, NULL},
    {"JS_SHARED_SET", KIND_SET, ROLE_SET, 0, NULL},
    {"JS_PROMISE", KIND_PROMISE, ROLE_PROMISE, 0, NULL},
    {"JS_WEAK_REF", KIND_WEAK_REF, ROLE_INSTANCE, 0, NULL},
    {"JS_XREF_OBJECT", KIND_CROSS_REFERENCE, ROLE_INSTANCE, 0, "static runtime object"},
    {"JS_GENERATOR_CONTEXT", KIND_OTHER, ROLE_VM, 0, "(generator context)"},
    {"JS_API_HASH_MAP", KIND_HASH_TABLE, ROLE_MAP, 0, NULL},
    {"JS_API_HASH_SET", KIND_HASH_TABLE, ROLE_SET, 0, NULL},
    {"JS_*_ITERATOR", KIND_OBJECT, ROLE_INSTANCE, 0, NULL},
    {"JS_API_*_MAP", KIND_OBJECT, ROLE_MAP, 0, NULL},
    {"JS_API_*_SET", KIND_OBJECT, ROLE_SET, 0, NULL},
    {"JS_API_*", KIND_OBJECT, ROLE_ARRAY, 0, NULL},
    {"JS_*", KIND_OBJECT, ROLE_INSTANCE, 0, NULL},
    {"*", KIND_OTHER, ROLE_VM, 0, NULL},
};

/* JS_WEAK_REF is a WeakRef to the program; PENDING_JOB is the VM's (pending job). */
static char *display_name(const char *type)
{
    if (!g_str_has_prefix(type, "JS_")) {
        g_autofree char *lower = g_strdelimit(g_ascii_strdown(type, -1), "_", ' ');
        return g_strdup_printf("(%s)", lower);
    }
    GString *name = g_string_new(NULL);
    for (const char *at = type + strlen(g_str_has_prefix(type, "JS_API_") ? "JS_API_" : "JS_"); *at; at++)
        if (*at != '_')
            g_string_append_c(name, at[-1] == '_' ? *at : g_ascii_tolower(*at));
    return g_string_free(name, false);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static uint32_t offset_of(const json_t *object, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(object, key)) & 0xffff;
}

/* A type with its ancestors' fields. */
typedef struct {
    const char *fields[NAMED_WORDS];
    uint32_t length;
    bool array;
} Flattened;

static Flattened flatten(GHashTable *listed, const char *name)
{
    Flattened flat = {0};
    const json_t *chain[DEEPEST];
    size_t depth = 0;
    while (name && depth < DEEPEST && (chain[depth] = g_hash_table_lookup(listed, name))) {
        flat.array |= g_str_equal(name, "TAGGED_ARRAY");
        const char *parent = json_string_value(json_array_get(json_object_get(chain[depth++], "parents"), 0));
        name = g_str_equal(name, "JS_BOUND_FUNCTION") ? "JS_FUNCTION_BASE" : parent;
    }
    while (depth-- > 0) {
        size_t index;
        const json_t *field;
        json_array_foreach(json_object_get(chain[depth], "offsets"), index, field) {
            uint32_t offset = flat.length + offset_of(field, "offset");
            if (offset % 8 == 0 && offset / 8 < NAMED_WORDS)
                flat.fields[offset / 8] = text_of(field, "name");
        }
        flat.length += offset_of(chain[depth], "end_offset");
    }
    return flat;
}

static uint8_t word_of(GHashTable *listed, const char *type, const char *field)
{
    Flattened flat = flatten(listed, type);
    for (size_t word = 0; word < NAMED_WORDS; word++)
        if (g_strcmp0(flat.fields[word], field) == 0)
            return (uint8_t)word;
    return 0;
}

static Type describe(GHashTable *listed, const char *name, Builder *builder)
{
    const Rule *rule = rules;
    while (!g_pattern_match_simple(rule->pattern, name))
        rule++;
    Flattened flat = flatten(listed, name);
    Type type = {.kind = rule->kind,
                 .role = rule->role,
                 .array = flat.array || (rule->traits & ARRAY),
                 .opaque = (rule->traits & OPAQUE) != 0,
                 .poor = (rule->traits & POOR) != 0,
                 .words = (uint16_t)((flat.length + 7) / 8)};
    /* The metadata does not name a Sendable array's length, which lies where any array's does. */
    if (type.role == ROLE_ARRAY)
        type.length = word_of(listed, type.kind == KIND_ARRAY ? "JS_ARRAY" : name, "Length");
    if (builder) {
        g_autofree char *derived = display_name(name);
        type.name = builder_text(builder, rule->name ? rule->name : derived);
        for (size_t word = 0; word < NAMED_WORDS && !type.array; word++)
            type.fields[word] = flat.fields[word] ? builder_text(builder, flat.fields[word]) : 0;
    }
    return type;
}

static Words find_words(GHashTable *listed)
{
    const char *module = "SOURCE_TEXT_MODULE_RECORD";
    return (Words){
        .bit_field = word_of(listed, "HCLASS", "BitField"),
        .proto = word_of(listed, "HCLASS", "Proto"),
        .layout = word_of(listed, "HCLASS", "Layout"),
        .hash = word_of(listed, "JS_OBJECT", "HashField"),
        .properties = word_of(listed, "JS_OBJECT", "Properties"),
        .elements = word_of(listed, "JS_OBJECT", "Elements"),
        .method = word_of(listed, "JS_FUNCTION", "Method"),
        .proto_or_shape = word_of(listed, "JS_FUNCTION", "ProtoOrHClass"),
        .scope = word_of(listed, "JS_FUNCTION", "LexicalEnv"),
        .module = word_of(listed, "JS_FUNCTION", "Module"),
        .constant_pool = word_of(listed, "METHOD", "ConstantPool"),
        .bound_target = word_of(listed, "JS_BOUND_FUNCTION", "BoundTarget"),
        .bound_this = word_of(listed, "JS_BOUND_FUNCTION", "BoundThis"),
        .bound_arguments = word_of(listed, "JS_BOUND_FUNCTION", "BoundArguments"),
        .table = word_of(listed, "JS_MAP", "LinkedMap"),
        .proxy_target = word_of(listed, "JS_PROXY", "Target"),
        .proxy_handler = word_of(listed, "JS_PROXY", "Handler"),
        .weak_target = word_of(listed, "JS_WEAK_REF", "WeakObject"),
        .hash_table = word_of(listed, "JS_API_HASH_MAP", "Table"),
        .node_key = word_of(listed, "LINKED_NODE", "Key"),
        .node_value = word_of(listed, "LINKED_NODE", "Value"),
        .handler = word_of(listed, "PROMISE_REACTIONS", "Handler"),
        .on_fulfil = word_of(listed, "JS_PROMISE", "PromiseFulfillReactions"),
        .on_reject = word_of(listed, "JS_PROMISE", "PromiseRejectReactions"),
        .binding_size = word_of(listed, "JS_NATIVE_POINTER", "BindingSize"),
        .exports = word_of(listed, module, "NameDictionary"),
        .export_entries = word_of(listed, module, "LocalExportEntries"),
        .record_name = word_of(listed, module, "EcmaModuleRecordName"),
    };
}

bool types_from_metadata(Types *types, const json_t *metadata, Builder *builder, GError **error)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    size_t number;
    json_t *item;
    json_array_foreach(json_object_get(metadata, "type_list"), number, item)
        g_hash_table_insert(listed, (void *)text_of(item, "name"), item);
    memset(types, 0, sizeof *types);
    types->word = find_words(listed);
    types->parent_slot = flatten(listed, "GLOBAL_ENV").array ? 1 : 0;

    const json_t *range = json_object_get(json_object_get(metadata, "type_layout"), "Type_range");
    const char *name, *last = range ? text_of(range, "js_object_last") : "JS_GLOBAL_OBJECT";
    bool js_object = false;
    number = 0;
    json_object_foreach(json_object_get(metadata, "type_enum"), name, item) {
        /* The last number stays free, for objects of unknown type. */
        if (number == TYPE_COUNT - 1)
            break;
        if (g_str_equal(name, "LINE_STRING"))
            types->flat_string = (uint32_t)number;
        js_object |= g_str_equal(name, "JS_OBJECT");
        types->of[number] = describe(listed, name, builder);
        types->of[number++].js_object = js_object;
        js_object &= !g_str_equal(name, last);
    }
    for (size_t unknown = number; unknown < TYPE_COUNT; unknown++)
        types->of[unknown] =
            (Type){.role = ROLE_VM, .name = builder ? builder_text(builder, "(unknown)") : 0};
    if (number == 0 || !types->word.bit_field || !types->word.properties)
        return failure(error, "the metadata does not describe the Ark runtime's types");
    return true;
}
