/* Names objects. The name section calls an instance, its prototype and its constructor the same, and misses
 * subclasses of built-ins altogether, so an object is named by its prototype's constructor where it can be.
 */
#include "formats/ark_names.h"
#include "formats/rawheap/names.h"

enum { LONGEST_CHAIN = 64, GRAIN = 1 << 16, RECENT_BITS = 10, PROTOTYPE_BIT = 11, MOST_BUILT_INS = 1 << 14 };

typedef struct {
    Load *load;
    Builder *builder;
    const Raw *raw;
    Names names;
    Object *constructors;     /* by prototype, for those among `prototypes` */
    ClassId *lineages;        /* by prototype, for those `with_lineage`: the class of its instances */
    GHashTable *module_files; /* module to a function of its own */
    GHashTable *native_names; /* function to NameId */
    Bitset *prototypes, *has_prototype, *with_lineage;
    Bitset *leaders; /* objects that are classed on their own; each other follows an earlier one */
} Naming;

static bool look_up(GHashTable *table, uint32_t key, uint32_t *value)
{
    void *found;
    if (!g_hash_table_lookup_extended(table, GUINT_TO_POINTER(key), NULL, &found))
        return false;
    *value = GPOINTER_TO_UINT(found);
    return true;
}

static void remember(GHashTable *table, uint32_t key, uint32_t value)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(key), GUINT_TO_POINTER(value));
}

static const Class *own_name(Naming *naming, Object object)
{
    return names_class(&naming->names, object);
}

static void find_prototypes(Naming *naming)
{
    const Raw *raw = naming->raw;
    BITSET_FOREACH(function, naming->load->singular, raw->count) {
        if (raw_type(raw, function)->kind != KIND_FUNCTION)
            continue;
        Object prototype = raw_prototype_property(raw, function);
        if (prototype != NO_OBJECT) {
            bitset_add(naming->has_prototype, function);
            if (bitset_claim(naming->prototypes, prototype) || own_name(naming, function))
                naming->constructors[prototype] = function;
        }
        Object module = raw_follow(raw, function, raw->types->word.module);
        if (own_name(naming, function) &&
            !g_hash_table_contains(naming->module_files, GUINT_TO_POINTER(module)))
            remember(naming->module_files, module, function);
    }
}

/* A native function's own name is not to be trusted, so it is called by the first property that holds it in
 * the global object, in a built-in constructor or in its prototype. */
static void name_native_functions(Naming *naming)
{
    const Raw *raw = naming->raw;
    Bitset *singular = naming->load->singular;
    BITSET_FOREACH(holder, singular, raw->count) {
        const Type *type = raw_type(raw, holder);
        bool built_in = type->role != ROLE_FUNCTION || bitset_has(naming->has_prototype, holder);
        if (!type->js_object || !built_in || own_name(naming, holder))
            continue;
        Properties properties = properties_of(raw, holder);
        for (size_t i = 0; i < MIN(properties.count, MOST_BUILT_INS); i++) {
            Bytes key = names_text(&naming->names, property_key(&properties, i));
            Value value = key.size ? property_value(&properties, i) : (Value){0};
            if (value.kind != VALUE_OBJECT || raw_type(raw, value.object)->kind != KIND_FUNCTION ||
                own_name(naming, value.object) || bytes_are(key, "constructor") ||
                g_hash_table_contains(naming->native_names, GUINT_TO_POINTER(value.object)))
                continue;
            remember(naming->native_names, value.object,
                     builder_name(naming->builder, (const char *)key.data, key.size));
            bitset_add(singular, value.object);
        }
    }
}

static const Class *prototype_name(Naming *naming, Object prototype)
{
    const Class *name =
        bitset_has(naming->prototypes, prototype) ? own_name(naming, naming->constructors[prototype]) : NULL;
    return name || raw_type(naming->raw, prototype)->role == ROLE_FUNCTION ? name
                                                                           : own_name(naming, prototype);
}

/* The class of objects with this prototype, or NO_CLASS if no prototype up the chain has a name. */
static ClassId lineage(Naming *naming, Object prototype)
{
    Object chain[LONGEST_CHAIN];
    size_t length = 0;
    for (; prototype != NO_OBJECT && length < LONGEST_CHAIN && !bitset_has(naming->with_lineage, prototype);
         prototype = raw_prototype_of(naming->raw, prototype))
        chain[length++] = prototype;
    ClassId class = prototype != NO_OBJECT && length < LONGEST_CHAIN ? naming->lineages[prototype] : NO_CLASS;
    while (length-- > 0) {
        class = ark_derive_class(naming->builder, prototype_name(naming, chain[length]), class);
        bitset_add(naming->with_lineage, chain[length]);
        naming->lineages[chain[length]] = class;
    }
    return class;
}

static Class name_module(Naming *naming, Object module, Class class)
{
    const Raw *raw = naming->raw;
    Body body = raw_body(raw, module);
    Object function;
    uint8_t word = raw->types->word.record_name;
    Bytes text = word ? names_native_text(&naming->names, body_word(&body, word)) : (Bytes){0};
    if (text.size)
        return ark_parse_module(naming->builder, (const char *)text.data, text.size);
    if (!look_up(naming->module_files, module, &function))
        return class;
    NameId file = own_name(naming, function)->file;
    return file ? ark_module_of_file(naming->builder, file) : class;
}

/* A prototype whose constructor is gone counts if it has a name that its own prototype does not give it. */
static bool is_prototype(Naming *naming, Object object, const Class *name)
{
    const Raw *raw = naming->raw;
    if (bitset_has(naming->prototypes, object))
        return true;
    return name && raw_shape_bits(raw, raw_shape(raw, object)) >> PROTOTYPE_BIT & 1 &&
           lineage(naming, object) != lineage(naming, raw_prototype_of(raw, object));
}

static Class name_js_object(Naming *naming, Object object, Class class)
{
    const Raw *raw = naming->raw;
    Role role = class.role;
    const Class *name = own_name(naming, object);
    if (role == ROLE_FUNCTION) {
        class = name ? *name : class;
        bool named = name || look_up(naming->native_names, object, &class.name);
        class.role = named && bitset_has(naming->has_prototype, object) ? ROLE_CLASS : ROLE_FUNCTION;
        return class;
    }
    if (is_prototype(naming, object, name)) {
        name = prototype_name(naming, object);
        class = name ? *name : class;
        if (!name && bitset_has(naming->prototypes, object))
            look_up(naming->native_names, naming->constructors[object], &class.name);
        class.role = ROLE_PROTOTYPE;
        return class;
    }
    ClassId inherited = role == ROLE_GLOBAL ? NO_CLASS : lineage(naming, raw_prototype_of(raw, object));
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
    } else if (type->kind == KIND_UNKNOWN && own_name(naming, object) && own_name(naming, object)->file) {
        class = *own_name(naming, object);
        class.role = ROLE_INSTANCE;
    }
    return builder_class(naming->builder, class);
}

/* Nearly every object is classed like an earlier one with the same hidden class and name. Until the classes
 * are known, each such object has that one's number in place of a class. */
static void find_leaders(void *context, size_t begin, size_t end)
{
    const Naming *naming = context;
    const Raw copy = *naming->raw, *raw = &copy;
    const uint32_t *entries = naming->names.entry_of;
    ClassId *leader_of = naming->builder->class_ids;
    Keyed recent[1 << RECENT_BITS] = {0};
    for (Object object = (Object)begin; object < end; object++) {
        uint64_t shape = MIN(raw->shapes[object], MOST_OBJECTS);
        uint64_t key = (uint64_t)(entries[object] + 1) << 36 | shape << 8 | raw->type_numbers[object];
        Keyed *known = &recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
        bool has_text = (entries[object] != 0) & (raw_type(raw, object)->kind == KIND_STRING);
        if (has_text || bitset_has(naming->load->singular, object)) {
            bitset_add(naming->leaders, object);
        } else if (known->key != key) {
            bitset_add(naming->leaders, object);
            *known = (Keyed){key, object};
        }
        leader_of[object] = known->item;
    }
}

static void classify_leaders(Naming *naming)
{
    const Raw *raw = naming->raw;
    Builder *builder = naming->builder;
    g_autoptr(GArray) texts = g_array_new(false, true, sizeof(Keyed));
    BITSET_FOREACH(object, naming->leaders, raw->count) {
        builder->class_ids[object] = classify(naming, object);
        if (raw_type(raw, object)->kind != KIND_STRING || !naming->names.entry_of[object])
            continue;
        Bytes text = names_text(&naming->names, object);
        g_array_set_size(texts, texts->len + 1);
        Keyed *item = &g_array_index(texts, Keyed, texts->len - 1);
        item->key = object;
        item->item = builder_field_name(builder, builder_name(builder, (const char *)text.data, text.size));
    }
    store_put_copy(builder->store, "rawheap.texts", texts->data, texts->len * sizeof(Keyed));
    builder->facts.has |= texts->len && raw->dialect.version == 1 ? HAS_FIELD_NAMES : 0;
}

/* Also turns the lengths of strings into sizes. */
static void follow_leaders(void *context, size_t begin, size_t end)
{
    const Naming *naming = context;
    const Raw copy = *naming->raw, *raw = &copy;
    Builder *builder = naming->builder;
    for (Object object = (Object)begin; object < end; object++) {
        if (!bitset_has(naming->leaders, object))
            builder->class_ids[object] = builder->class_ids[builder->class_ids[object]];
        if (raw->dialect.string_lengths && raw_type(raw, object)->kind == KIND_STRING)
            builder_set_shallow(builder, object, ark_string_size(builder->shallow[object]));
    }
}

void load_classes(Load *load)
{
    Object count = load->raw.count;
    auto_pages Bitset *prototypes = bitset_new(count);
    auto_pages Bitset *has_prototype = bitset_new(count);
    auto_pages Bitset *leaders = bitset_new(count);
    auto_pages Bitset *with_lineage = bitset_new(count);
    auto_pages Object *constructors = pages_new(Object, count);
    auto_pages ClassId *lineages = pages_new(ClassId, count);
    g_autoptr(GHashTable) module_files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) native_names = g_hash_table_new(NULL, NULL);
    Naming naming = {.load = load,
                     .builder = load->builder,
                     .raw = &load->raw,
                     .names = names_read(load),
                     .constructors = constructors,
                     .lineages = lineages,
                     .module_files = module_files,
                     .native_names = native_names,
                     .prototypes = prototypes,
                     .has_prototype = has_prototype,
                     .with_lineage = with_lineage,
                     .leaders = leaders};
    find_prototypes(&naming);
    for (size_t i = 0; i < bitset_words(count); i++)
        load->singular[i] |= prototypes[i];
    if (load->raw.dialect.version == 1)
        name_native_functions(&naming);
    task_begin(load->task, "Naming objects", 2 * (uint64_t)count);
    task_for(load->task, count, GRAIN, find_leaders, &naming);
    classify_leaders(&naming);
    task_for(load->task, count, GRAIN, follow_leaders, &naming);
    names_clear(&naming.names);
}
