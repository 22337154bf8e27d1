/* Names objects. The name section calls an instance, its prototype and its constructor the same, and misses
 * subclasses of built-ins altogether, so an object is named by its prototype's constructor where it can be.
 */
#include "formats/rawheap/load.h"

#include "formats/ark_names.h"

enum { LONGEST_CHAIN = 64, RECENT = 4096, PROTOTYPE_BIT = 11 };

/* An entry of the name section. Entry 0 stands for no name. */
typedef struct {
    Bytes text;
    Class parsed;
    bool is_parsed;
} Name;

typedef struct {
    Load *load;
    Builder *builder;
    const Raw *raw;
    GArray *names;
    uint32_t *name_of;        /* by object */
    GHashTable *stray_names;  /* addresses of no object, among them modules' names, to entries */
    GHashTable *constructors; /* prototype to function */
    GHashTable *lineages;     /* prototype to the class of its instances */
    GHashTable *module_files; /* module to a function of its own */
    Bitset *prototypes;
} Naming;

static bool look_up(GHashTable *table, uint64_t key, uint32_t *value)
{
    void *found;
    if (!g_hash_table_lookup_extended(table, GSIZE_TO_POINTER(key), NULL, &found))
        return false;
    *value = GPOINTER_TO_UINT(found);
    return true;
}

static void remember(GHashTable *table, uint64_t key, uint32_t value)
{
    g_hash_table_insert(table, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(value));
}

static void read_names(Naming *naming)
{
    const Raw *raw = naming->raw;
    unsigned width = naming->load->container.address_width;
    g_autoptr(GArray) texts = g_array_new(false, true, sizeof(Keyed));
    uint32_t count;
    Cursor cursor = container_names(naming->load->container.names, &count);
    g_array_set_size(naming->names, count + 1);
    for (uint32_t number = 1; number <= count; number++) {
        NameEntry entry = container_next_name(&cursor, width);
        g_array_index(naming->names, Name, number).text = entry.text;
        for (size_t at = 0; at < entry.addresses.size; at += width) {
            uint64_t address = raw_address_at(raw, entry.addresses, at);
            Object object = raw_find(raw, address);
            if (object == NO_OBJECT) {
                remember(naming->stray_names, address, number);
            } else if (raw_type(raw, object)->kind == KIND_STRING) {
                NameId text = builder_name(naming->builder, (const char *)entry.text.data, entry.text.size);
                g_array_set_size(texts, texts->len + 1);
                g_array_index(texts, Keyed, texts->len - 1).key = object;
                g_array_index(texts, Keyed, texts->len - 1).item = builder_field_name(naming->builder, text);
            } else {
                naming->name_of[object] = number;
            }
        }
    }
    sort_keyed((Keyed *)(void *)texts->data, texts->len);
    store_put_copy(naming->builder->store, "rawheap.texts", texts->data, texts->len * sizeof(Keyed));
    naming->builder->facts.has |= texts->len && raw->dialect.version == 1 ? HAS_FIELD_NAMES : 0;
}

/* The object's own name, if it can be trusted. Native functions share names at random, and have no module. */
static const Class *own_name(Naming *naming, Object object)
{
    const Raw *raw = naming->raw;
    Name *name = &g_array_index(naming->names, Name, naming->name_of[object]);
    if (name->text.size == 0 ||
        (name->text.size == strlen("JSObject") && bytes_match(name->text, 0, "JSObject")))
        return NULL;
    if (!name->is_parsed)
        name->parsed = ark_parse_name(naming->builder, (const char *)name->text.data, name->text.size);
    name->is_parsed = true;
    if (name->parsed.file || raw_type(raw, object)->role != ROLE_FUNCTION)
        return &name->parsed;
    return raw_type(raw, raw_follow(raw, object, raw->types->word.module))->kind == KIND_MODULE
               ? &name->parsed
               : NULL;
}

static Object prototype_of(const Raw *raw, Object object)
{
    return raw_follow(raw, raw_shape(raw, object), raw->types->word.proto);
}

static void find_prototypes(Naming *naming)
{
    const Raw *raw = naming->raw;
    const Words *word = &raw->types->word;
    BITSET_FOREACH(function, naming->load->constructors, raw->count) {
        Object prototype = raw_follow(raw, function, word->proto_or_shape);
        if (raw_type(raw, prototype)->kind == KIND_SHAPE)
            prototype = raw_follow(raw, prototype, word->proto);
        if (prototype == NO_OBJECT) {
            bitset_remove(naming->load->constructors, function);
        } else if (bitset_claim(naming->prototypes, prototype) || own_name(naming, function)) {
            remember(naming->constructors, prototype, function);
        }
        Object module = raw_follow(raw, function, word->module);
        if (own_name(naming, function) &&
            !g_hash_table_contains(naming->module_files, GUINT_TO_POINTER(module)))
            remember(naming->module_files, module, function);
    }
}

static const Class *prototype_name(Naming *naming, Object prototype)
{
    Object constructor;
    const Class *name =
        look_up(naming->constructors, prototype, &constructor) ? own_name(naming, constructor) : NULL;
    return name || raw_type(naming->raw, prototype)->role == ROLE_FUNCTION ? name
                                                                           : own_name(naming, prototype);
}

/* The class of objects with this prototype, or NO_CLASS if no prototype up the chain has a name. */
static ClassId lineage(Naming *naming, Object prototype)
{
    Object chain[LONGEST_CHAIN];
    size_t length = 0;
    ClassId class = NO_CLASS;
    for (; prototype != NO_OBJECT && length < LONGEST_CHAIN && !look_up(naming->lineages, prototype, &class);
         prototype = prototype_of(naming->raw, prototype))
        chain[length++] = prototype;
    while (length-- > 0) {
        const Class *name = prototype_name(naming, chain[length]);
        const Class *above = class == NO_CLASS ? NULL : builder_class_at(naming->builder, class);
        bool same = name && above && name->name == above->name && name->file == above->file;
        if (name && !same && !(above && ark_is_observed_wrapper(naming->builder, name))) {
            Class derived = *name;
            derived.role = ROLE_INSTANCE;
            derived.super = class;
            class = builder_class(naming->builder, derived);
        }
        remember(naming->lineages, chain[length], class);
    }
    return class;
}

static Class name_module(Naming *naming, Object module, Class class)
{
    const Raw *raw = naming->raw;
    Body body = raw_body(raw, module);
    uint32_t number;
    Object function;
    uint8_t word = raw->types->word.record_name;
    if (word && look_up(naming->stray_names, body_word(&body, word), &number)) {
        Bytes text = g_array_index(naming->names, Name, number).text;
        if (text.size)
            return ark_parse_module(naming->builder, (const char *)text.data, text.size);
    }
    if (!look_up(naming->module_files, module, &function))
        return class;
    g_autofree char *file = g_strdup(builder_name_text(naming->builder, own_name(naming, function)->file));
    const char *extension =
        g_str_has_suffix(file, ".ts") || g_str_has_suffix(file, ".js") ? strrchr(file, '.') : NULL;
    return *file ? ark_parse_module(naming->builder, file,
                                    extension ? (size_t)(extension - file) : strlen(file))
                 : class;
}

static Class name_js_object(Naming *naming, Object object, Class class)
{
    const Raw *raw = naming->raw;
    Role role = class.role;
    const Class *name = own_name(naming, object);
    if (role == ROLE_FUNCTION) {
        class = name ? *name : class;
        class.role = name && bitset_has(naming->load->constructors, object) ? ROLE_CLASS : ROLE_FUNCTION;
        return class;
    }
    if (bitset_has(naming->prototypes, object) ||
        (name && raw_shape_bits(raw, raw_shape(raw, object)) >> PROTOTYPE_BIT & 1 &&
         lineage(naming, object) != lineage(naming, prototype_of(raw, object)))) {
        name = prototype_name(naming, object);
        class = name ? *name : class;
        class.role = ROLE_PROTOTYPE;
        return class;
    }
    ClassId inherited = role == ROLE_GLOBAL ? NO_CLASS : lineage(naming, prototype_of(raw, object));
    if (inherited != NO_CLASS)
        class = *builder_class_at(naming->builder, inherited);
    else if (name)
        class = *name;
    else
        return class;
    class.role = role == ROLE_PLAIN ? ROLE_INSTANCE : role;
    return class;
}

static ClassId classify(Naming *naming, Object object)
{
    const Type *type = raw_type(naming->raw, object);
    Class class = {.name = type->name, .super = NO_CLASS, .role = type->role, .origin = ORIGIN_VM};
    if (type->kind == KIND_MODULE) {
        class = name_module(naming, object, class);
    } else if (type->js_object) {
        class = name_js_object(naming, object, class);
    } else if (type->kind == KIND_UNKNOWN && own_name(naming, object)) {
        class = *own_name(naming, object);
        class.role = ROLE_INSTANCE;
    }
    return builder_class(naming->builder, class);
}

/* Nearly every object is classed like an earlier one with the same hidden class and name. */
static void classify_all(Naming *naming)
{
    const Raw copy = *naming->raw, *raw = &copy;
    Builder *builder = naming->builder;
    g_autofree Keyed *recent = g_new0(Keyed, RECENT);
    for (Object object = 0; object < raw->count; object++) {
        Kind kind = raw_type(raw, object)->kind;
        uint64_t shape = raw->shapes[object] == NO_OBJECT ? MOST_OBJECTS : raw->shapes[object];
        uint64_t key = (uint64_t)(naming->name_of[object] + 1) << 36 | shape << 8 | raw->type_numbers[object];
        Keyed *known = &recent[key * UINT64_C(0x9e3779b97f4a7c15) >> 52];
        if (kind == KIND_MODULE || bitset_has(naming->prototypes, object) ||
            bitset_has(naming->load->constructors, object)) {
            builder->class_ids[object] = classify(naming, object);
            continue;
        }
        if (known->key != key)
            *known = (Keyed){key, classify(naming, object)};
        builder->class_ids[object] = known->item;
        if (kind == KIND_STRING && raw->dialect.string_lengths)
            builder_set_shallow(builder, object, ((uint64_t)builder->shallow[object] + 16 + 7) / 8 * 8);
    }
}

void load_classes(Load *load)
{
    auto_pages uint32_t *name_of = pages_new(uint32_t, load->raw.count);
    auto_pages Bitset *prototypes = bitset_new(load->raw.count);
    g_autoptr(GArray) names = g_array_new(false, true, sizeof(Name));
    g_autoptr(GHashTable) stray_names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) constructors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lineages = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) module_files = g_hash_table_new(NULL, NULL);
    Naming naming = {load,        load->builder, &load->raw, names,        name_of,
                     stray_names, constructors,  lineages,   module_files, prototypes};
    read_names(&naming);
    find_prototypes(&naming);
    classify_all(&naming);
}
