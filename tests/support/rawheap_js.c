#include "support/rawheap_js.h"

/* Words of a JS object, a function, a module and a scope. */
enum { HASH = 1, OUTER_PROPERTIES = 2, ELEMENTS = 3, FIRST_FIELD = 4, PROTO_OR_CLASS = 7 };
enum { EXPORT_ENTRIES = 6, EXPORTS = 9, RECORD_NAME = 19, MODULE_WORDS = 21 };
enum { FIRST_SLOT = 2, FIRST_VARIABLE = FIRST_SLOT + 3 };

enum { IS_PROTOTYPE = 1 << 11, DICTIONARY_ELEMENTS = 1 << 17, DICTIONARY_PROPERTIES = 1 << 18 };
enum { PLAIN_ATTRIBUTES = 7, INLINE = 1 << 4 };

/* An object to be made. */
typedef struct {
    const char *type;
    Word prototype;
    uint64_t flags;
    const Word *fields; /* the type's own, after the elements */
    size_t field_count;
    const Property *properties;
    size_t count;
    Word dictionary, elements; /* 0 for none */
} Recipe;

/* A hidden class, shared by all recipes with the same digest. */
typedef struct {
    uint64_t digest;
    HiddenClass class;
    size_t first_inline, inline_count, count;
    Word keys[];
} Form;

Word js_double(double real)
{
    Word bits;
    memcpy(&bits, &real, sizeof bits);
    return bits + (UINT64_C(1) << 48);
}

Word js_string(Js *js, uint32_t length)
{
    return rawheap_add_string(js->writer, length);
}

Word js_key(Js *js, const char *text)
{
    const Word *known = g_hash_table_lookup(js->keys, text);
    if (known)
        return *known;
    Word key = js_string(js, (uint32_t)strlen(text));
    rawheap_name(js->writer, key, rawheap_text(js->writer, text));
    g_hash_table_insert(js->keys, g_strdup(text), g_memdup2(&key, sizeof key));
    return key;
}

static Word record(Js *js, const char *type, const Word *words, size_t count)
{
    return rawheap_add(js->writer, rawheap_vm_class(js->writer, type), words, count);
}

/* An array type whose slots the caller adds next. */
static Word start_slots(Js *js, const char *type, size_t count)
{
    return record(js, type, WORDS(count));
}

static void fill(Js *js, Word word, size_t count)
{
    while (count-- > 0)
        rawheap_extend(js->writer, &word, 1);
}

static Word slots(Js *js, const Word *words, size_t count)
{
    Word array = start_slots(js, "TAGGED_ARRAY", count);
    rawheap_extend(js->writer, words, count);
    return array;
}

static uint64_t mix(uint64_t digest, uint64_t number)
{
    digest = (digest ^ number) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 29;
}

static const Form *form_for(Js *js, const Recipe *recipe)
{
    size_t inline_count = MIN(recipe->count, js->most_inline);
    uint64_t digest = mix(mix(mix(g_str_hash(recipe->type), recipe->prototype), recipe->flags), inline_count);
    for (size_t i = 0; i < recipe->count; i++)
        digest =
            mix(mix(digest, g_str_hash(recipe->properties[i].name)), recipe->properties[i].representation);
    Form *form = g_hash_table_lookup(js->forms, &digest);
    if (form)
        return form;

    form = g_malloc(sizeof(Form) + recipe->count * sizeof(Word));
    *form = (Form){digest, {0}, FIRST_FIELD + recipe->field_count, inline_count, recipe->count};
    for (size_t i = 0; i < form->count; i++)
        form->keys[i] = js_key(js, recipe->properties[i].name);
    Word layout = form->count ? start_slots(js, "TAGGED_ARRAY", 2 * form->count) : js->empty;
    for (size_t i = 0; i < form->count; i++) {
        unsigned place = i < inline_count ? INLINE | recipe->properties[i].representation << 5 : 0;
        rawheap_extend(js->writer, WORDS(form->keys[i], js_integer(PLAIN_ATTRIBUTES | place)));
    }
    uint64_t counts = form->count | form->first_inline << 10 | (form->first_inline + inline_count) << 15;
    form->class = rawheap_hidden_class(js->writer, recipe->type, recipe->flags | counts << 32,
                                       recipe->prototype, layout);
    g_hash_table_insert(js->forms, &form->digest, form);
    g_hash_table_insert(js->forms_by_address, &form->class.address, form);
    return form;
}

static void add_values(Js *js, const Property *properties, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        rawheap_extend(js->writer, &properties[i].value, 1);
}

static Word make(Js *js, Recipe recipe)
{
    const Form *form = form_for(js, &recipe);
    Word outer = recipe.dictionary ? recipe.dictionary : js->empty;
    if (form->count > form->inline_count) {
        outer = start_slots(js, "TAGGED_ARRAY", form->count - form->inline_count);
        add_values(js, recipe.properties, form->inline_count, form->count);
    }
    Word object = rawheap_add(js->writer, form->class,
                              WORDS(js_integer(0), outer, recipe.elements ? recipe.elements : js->empty));
    rawheap_extend(js->writer, recipe.fields, recipe.field_count);
    add_values(js, recipe.properties, 0, form->inline_count);
    return object;
}

void js_set(Js *js, Word object, const char *name, Word value)
{
    const Form *form =
        g_hash_table_lookup(js->forms_by_address, &(Word){rawheap_peek(js->writer, object, 0)});
    Word key = js_key(js, name);
    size_t property = 0;
    while (property < form->count && form->keys[property] != key)
        property++;
    g_assert(property < form->count);
    if (property < form->inline_count)
        rawheap_poke(js->writer, object, form->first_inline + property, value);
    else
        rawheap_poke(js->writer, rawheap_peek(js->writer, object, OUTER_PROPERTIES),
                     FIRST_SLOT + property - form->inline_count, value);
}

static Word make_prototype(Js *js, Word above)
{
    return make(js, (Recipe){"JS_OBJECT", above, IS_PROTOTYPE,
                             .properties = PROPERTIES({"constructor", JS_UNDEFINED})});
}

Js *js_new(void)
{
    Js *js = g_new(Js, 1);
    *js = (Js){.writer = rawheap_writer_new(),
               .most_inline = 12,
               .forms = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
               .forms_by_address = g_hash_table_new(g_int64_hash, g_int64_equal),
               .keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
               .builtins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    js->empty = slots(js, NULL, 0);
    js->constants = start_slots(js, "CONSTANT_POOL", 0);
    js->object_prototype = make_prototype(js, JS_NULL);
    js->function_prototype = make_prototype(js, js->object_prototype);
    js->global_scope = start_slots(js, "GLOBAL_ENV", 2);
    rawheap_extend(js->writer, WORDS(js->object_prototype, js->function_prototype));
    rawheap_root(js->writer, js->global_scope, IN_VM);
    rawheap_root(js->writer, js->empty, IN_VM);
    js_builtin(js, "Object");
    js_builtin(js, "Function");
    return js;
}

void js_free(Js *js)
{
    rawheap_writer_free(js->writer);
    g_hash_table_unref(js->forms_by_address);
    g_hash_table_unref(js->forms);
    g_hash_table_unref(js->keys);
    g_hash_table_unref(js->builtins);
    g_free(js);
}

static Word start_scope(Js *js, Word parent, size_t variables)
{
    Word scope = start_slots(js, "LEXICAL_ENV", FIRST_VARIABLE - FIRST_SLOT + variables);
    rawheap_extend(js->writer, WORDS(js->global_scope, parent, JS_HOLE));
    return scope;
}

Word js_scope(Js *js, Word parent, const Word *variables, size_t count)
{
    Word scope = start_scope(js, parent, count);
    rawheap_extend(js->writer, variables, count);
    return scope;
}

void js_set_variable(Js *js, Word scope, size_t variable, Word value)
{
    rawheap_poke(js->writer, scope, FIRST_VARIABLE + variable, value);
}

JsFile js_module(Js *js, const char *path, size_t variables)
{
    g_autofree char *name = g_strdup_printf("&entry/src/main/ets/%s&", path);
    JsFile file = {.path = path, .module = record(js, "SOURCE_TEXT_MODULE_RECORD", NULL, 0)};
    fill(js, JS_UNDEFINED, MODULE_WORDS - 1);
    rawheap_poke(js->writer, file.module, RECORD_NAME, rawheap_native_text(js->writer, name));
    rawheap_root(js->writer, file.module, IN_VM);
    file.scope = variables ? start_scope(js, js->global_scope, variables) : js->global_scope;
    fill(js, JS_UNDEFINED, variables);
    return file;
}

void js_exports(Js *js, JsFile file, const Property *exports, size_t count)
{
    g_autofree Word *entries = g_new(Word, count);
    for (size_t i = 0; i < count; i++) {
        Word name = js_key(js, exports[i].name);
        entries[i] = record(js, "LOCAL_EXPORTENTRY_RECORD", WORDS(name, name, i));
    }
    rawheap_poke(js->writer, file.module, EXPORT_ENTRIES, slots(js, entries, count));
    rawheap_poke(js->writer, file.module, EXPORTS, start_slots(js, "TAGGED_ARRAY", count));
    add_values(js, exports, 0, count);
}

JsFile js_framework(Js *js, const char *path)
{
    return (JsFile){path, JS_UNDEFINED, js->global_scope};
}

static JsCode named_code(Js *js, Word module, Word constants, const char *text)
{
    return (JsCode){record(js, "METHOD", WORDS(constants, 0, 0, 0, 0, 0, 0)), module,
                    rawheap_text(js->writer, text)};
}

JsCode js_code(Js *js, JsFile file, const char *name, unsigned line)
{
    g_autofree char *text =
        file.module == JS_UNDEFINED
            ? g_strdup_printf("_GLOBAL %s#%s(line:%u)", file.path, name, line)
            : g_strdup_printf("com.example.shop/entry@1.0.0/src/main/ets/%s.ts#%s(line:%u)[entry]", file.path,
                              name, line);
    return named_code(js, file.module, js->constants, line ? text : name);
}

static Word make_function(Js *js, JsCode code, Word scope, Word above, const Property *statics, size_t count)
{
    Word function = make(js, (Recipe){"JS_FUNCTION", above, 0,
                                      WORDS(code.method, 0, 0, JS_HOLE, scope, JS_UNDEFINED, JS_UNDEFINED,
                                            JS_UNDEFINED, JS_UNDEFINED, code.module),
                                      statics, count});
    rawheap_name(js->writer, function, code.text);
    return function;
}

Word js_closure(Js *js, JsCode code, Word scope)
{
    return make_function(js, code, scope, js->function_prototype, NO_PROPERTIES);
}

Word js_bound(Js *js, Word function, Word this)
{
    return make(js, (Recipe){"JS_BOUND_FUNCTION", js->function_prototype, 0,
                             WORDS(JS_UNDEFINED, 0, 0, function, this, js->empty)});
}

static void join(Js *js, const JsClass *class)
{
    rawheap_poke(js->writer, class->constructor, PROTO_OR_CLASS, class->prototype);
    js_set(js, class->prototype, "constructor", class->constructor);
}

JsClass js_class(Js *js, JsFile file, const char *name, unsigned line, const JsClass *super,
                 const Property *statics, size_t count)
{
    JsCode code = js_code(js, file, name, line);
    JsClass class = {.text = line ? code.text : rawheap_text(js->writer, "JSObject")};
    class.constructor = make_function(js, code, file.scope,
                                      super ? super->constructor : js->function_prototype, statics, count);
    class.prototype = make_prototype(js, super ? super->prototype : js->object_prototype);
    rawheap_name(js->writer, class.prototype, class.text);
    join(js, &class);
    return class;
}

JsClass js_builtin(Js *js, const char *name)
{
    const JsClass *known = g_hash_table_lookup(js->builtins, name);
    if (known)
        return *known;
    /* The runtime gives native functions each other's names. */
    JsClass class = {
        js_closure(js, named_code(js, JS_UNDEFINED, JS_UNDEFINED, "SharedObject"), js->global_scope)};
    class.prototype = g_str_equal(name, "Object")     ? js->object_prototype
                      : g_str_equal(name, "Function") ? js->function_prototype
                                                      : make_prototype(js, js->object_prototype);
    join(js, &class);
    rawheap_root(js->writer, class.constructor, IN_VM);
    g_hash_table_insert(js->builtins, g_strdup(name), g_memdup2(&class, sizeof class));
    return class;
}

static Word make_instance(Js *js, const JsClass *class, Recipe recipe)
{
    recipe.prototype = class ? class->prototype : js->object_prototype;
    Word object = make(js, recipe);
    if (class && class->text)
        rawheap_name(js->writer, object, class->text);
    return object;
}

Word js_object(Js *js, const JsClass *class, const Property *properties, size_t count)
{
    return make_instance(js, class, (Recipe){"JS_OBJECT", .properties = properties, count});
}

/* Entries are stored last first, with a free one between them: only their attributes give their order. */
static Word dictionary(Js *js, const Word *pairs, size_t count)
{
    Word table = start_slots(js, "TAGGED_DICTIONARY", 4 + 3 * count);
    rawheap_extend(js->writer, WORDS(js_integer(count / 2), js_integer(0), js_integer(count), js_integer(0)));
    for (size_t entry = count / 2; entry-- > 0;)
        rawheap_extend(js->writer, WORDS(pairs[2 * entry], pairs[2 * entry + 1],
                                         js_integer(PLAIN_ATTRIBUTES | entry << 9), JS_UNDEFINED,
                                         JS_UNDEFINED, JS_UNDEFINED));
    return table;
}

static Recipe in_dictionary(Js *js, const char *type, const Property *properties, size_t count)
{
    g_autofree Word *pairs = g_new(Word, 2 * count);
    bool boxed = g_str_equal(type, "JS_GLOBAL_OBJECT");
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = js_key(js, properties[i].name);
        pairs[2 * i + 1] = boxed ? record(js, "PROPERTY_BOX", &properties[i].value, 1) : properties[i].value;
    }
    return (Recipe){type, .flags = DICTIONARY_PROPERTIES, .dictionary = dictionary(js, pairs, 2 * count)};
}

Word js_dictionary_object(Js *js, const JsClass *class, const Property *properties, size_t count)
{
    return make_instance(js, class, in_dictionary(js, "JS_OBJECT", properties, count));
}

Word js_global(Js *js, const Property *properties, size_t count)
{
    Word global = make_instance(js, NULL, in_dictionary(js, "JS_GLOBAL_OBJECT", properties, count));
    rawheap_root(js->writer, global, IN_VM);
    return global;
}

void js_set_hash(Js *js, Word object, uint32_t hash)
{
    rawheap_poke(js->writer, object, HASH, js_integer(hash));
}

static Word native_pointer(Js *js, uint32_t bytes)
{
    return record(js, "JS_NATIVE_POINTER", WORDS(0x1000, 0, 0, bytes));
}

void js_set_native(Js *js, Word object, uint32_t bytes)
{
    /* The array's ExtraLength counts its pointers, and the hash follows them. */
    Word pointer = native_pointer(js, bytes), hash = rawheap_peek(js->writer, object, HASH);
    rawheap_poke(js->writer, object, HASH,
                 record(js, "TAGGED_ARRAY", WORDS(2 | UINT64_C(1) << 32, pointer, hash)));
}

Word js_builtin_object(Js *js, const char *name, const char *type, const Word *fields, size_t count)
{
    return make(js, (Recipe){type, js_builtin(js, name).prototype, 0, fields, count});
}

Word js_array_buffer(Js *js, uint32_t bytes)
{
    return js_builtin_object(js, "ArrayBuffer", "JS_ARRAY_BUFFER", WORDS(native_pointer(js, bytes), bytes));
}

Word js_array_of(Js *js, const JsClass *class, const Word *items, size_t count)
{
    return make(js, (Recipe){"JS_ARRAY", class->prototype, 0, WORDS(count, JS_UNDEFINED),
                             .elements = count ? slots(js, items, count) : 0});
}

Word js_array(Js *js, const Word *items, size_t count)
{
    JsClass array = js_builtin(js, "Array");
    return js_array_of(js, &array, items, count);
}

Word js_sparse_array(Js *js, const Word *pairs, size_t count)
{
    Word prototype = js_builtin(js, "Array").prototype, length = (uint32_t)pairs[count - 2] + 1;
    return make(js, (Recipe){"JS_ARRAY", prototype, DICTIONARY_ELEMENTS, WORDS(length, JS_UNDEFINED),
                             .elements = dictionary(js, pairs, count)});
}

/* The table of a Map or a Set, whose entries are `width` words and a link. One entry is left free. */
static Word linked_table(Js *js, const Word *words, size_t count, size_t width, bool weak)
{
    size_t used = count / width, capacity = used + 1, deleted = 0;
    for (size_t i = 0; i < count; i += width)
        deleted += words[i] == JS_HOLE;
    Word table = start_slots(js, weak ? "WEAK_LINKED_HASH_MAP" : "TAGGED_ARRAY", 4 + capacity * (width + 2));
    rawheap_extend(js->writer,
                   WORDS(js_integer(used - deleted), js_integer(deleted), js_integer(capacity), JS_HOLE));
    fill(js, JS_HOLE, capacity);
    for (size_t i = 0; i < count; i += width) {
        fill(js, words[i] | (weak && words[i] % 8 == 0), 1);
        rawheap_extend(js->writer, &words[i + 1], width - 1);
        fill(js, JS_HOLE, 1);
    }
    fill(js, JS_HOLE, width + 1);
    return table;
}

Word js_map(Js *js, const Word *pairs, size_t count)
{
    return js_builtin_object(js, "Map", "JS_MAP", WORDS(linked_table(js, pairs, count, 2, false)));
}

Word js_weak_map(Js *js, const Word *pairs, size_t count)
{
    return js_builtin_object(js, "WeakMap", "JS_WEAK_MAP", WORDS(linked_table(js, pairs, count, 2, true)));
}

Word js_set_of(Js *js, const Word *members, size_t count)
{
    return js_builtin_object(js, "Set", "JS_SET", WORDS(linked_table(js, members, count, 1, false)));
}

Word js_hash_map(Js *js, const Word *pairs, size_t count)
{
    Word node = JS_HOLE;
    for (size_t i = count; i > 0; i -= 2)
        node = record(js, "LINKED_NODE", WORDS(js_integer(0), pairs[i - 2], pairs[i - 1], node));
    Word table = slots(js, WORDS(JS_HOLE, node));
    return js_builtin_object(js, "HashMap", "JS_API_HASH_MAP", WORDS(table, count / 2));
}

Word js_weak_ref(Js *js, Word target)
{
    return js_builtin_object(js, "WeakRef", "JS_WEAK_REF", WORDS(target | 1));
}

Word js_proxy(Js *js, Word target)
{
    Word handler = js_object(js, NULL, NO_PROPERTIES);
    return record(js, "JS_PROXY", WORDS(js_integer(0), target, handler, JS_UNDEFINED, JS_UNDEFINED, 0));
}

Word js_accessor(Js *js, Word getter)
{
    return record(js, "ACCESSOR_DATA", WORDS(getter, JS_UNDEFINED));
}

Word js_promise(Js *js, Word handler)
{
    Word reaction = record(js, "PROMISE_REACTIONS", WORDS(JS_UNDEFINED, handler, 0));
    Word queue = slots(js, WORDS(reaction, JS_HOLE, js_integer(2), js_integer(0), js_integer(1)));
    return js_builtin_object(js, "Promise", "JS_PROMISE", WORDS(JS_UNDEFINED, queue, js->empty, 0));
}
