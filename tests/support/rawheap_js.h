/* JavaScript values, laid out as the Ark runtime lays them out, on top of rawheap_writer.h. */
#ifndef HEAPTUI_TESTS_RAWHEAP_JS_H
#define HEAPTUI_TESTS_RAWHEAP_JS_H

#include "support/rawheap_writer.h"

typedef struct {
    RawheapWriter *writer;
    size_t most_inline; /* later properties of an instance lie outside it; may be changed at any time */
    Word empty, constants, global_scope, object_prototype, function_prototype;
    GHashTable *forms, *forms_by_address, *keys, *builtins;
} Js;

Js *js_new(void);
void js_free(Js *js);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Js, js_free)

/* Compiled code keeps some inline properties untagged: the value is then the number's own bits. */
typedef enum { JS_TAGGED, JS_RAW_INTEGER, JS_RAW_DOUBLE } Representation;

typedef struct {
    const char *name;
    Word value;
    Representation representation;
} Property;

/* Properties as two arguments: PROPERTIES({"id", js_integer(1)}, {"alive", JS_TRUE}). */
#define PROPERTIES(...) \
    (const Property[]){__VA_ARGS__}, sizeof((const Property[]){__VA_ARGS__}) / sizeof(Property)
#define NO_PROPERTIES NULL, 0

static inline Word js_integer(int64_t integer)
{
    return UINT64_C(0xffff) << 48 | (uint32_t)integer;
}

static inline Word js_boolean(bool boolean)
{
    return boolean ? JS_TRUE : JS_FALSE;
}

Word js_double(double real);

/* A string without text, and the one string that has this text because it is a key. */
Word js_string(Js *js, uint32_t length);
Word js_key(Js *js, const char *text);

/* Where functions and classes are defined. */
typedef struct {
    const char *path;
    Word module; /* undefined for the framework */
    Word scope;  /* holds the variables that are not exported */
} JsFile;

/* A module of the app, which the VM holds. `path` is like "pages/Index", and must outlive the result. */
JsFile js_module(Js *js, const char *path, size_t variables);
void js_exports(Js *js, JsFile file, const Property *exports, size_t count);
JsFile js_framework(Js *js, const char *path);

Word js_scope(Js *js, Word parent, const Word *variables, size_t count);
void js_set_variable(Js *js, Word scope, size_t variable, Word value);

/* What the closures of one function share. */
typedef struct {
    Word method, module;
    uint32_t text;
} JsCode;

/* Here and for a class, line 0 stands for code without debug information. */
JsCode js_code(Js *js, JsFile file, const char *name, unsigned line);
Word js_closure(Js *js, JsCode code, Word scope);
Word js_bound(Js *js, Word function, Word this);

typedef struct {
    Word constructor, prototype;
    uint32_t text;
} JsClass;

/* `super` may be NULL. */
JsClass js_class(Js *js, JsFile file, const char *name, unsigned line, const JsClass *super,
                 const Property *statics, size_t count);

/* Object, Array, Map and so on. */
JsClass js_builtin(Js *js, const char *name);

/* With no class, an object literal. */
Word js_object(Js *js, const JsClass *class, const Property *properties, size_t count);
Word js_dictionary_object(Js *js, const JsClass *class, const Property *properties, size_t count);

/* The global object, which the VM holds. */
Word js_global(Js *js, const Property *properties, size_t count);

/* Changes a property that the object already has. Not for dictionaries. */
void js_set(Js *js, Word object, const char *name, Word value);

/* Before js_set_native, if both are used. */
void js_set_hash(Js *js, Word object, uint32_t hash);

/* Hangs native memory on the object, as napi_wrap can. */
void js_set_native(Js *js, Word object, uint32_t bytes);
Word js_array_buffer(Js *js, uint32_t bytes);

Word js_array(Js *js, const Word *items, size_t count);

/* An instance of a class that extends Array. */
Word js_array_of(Js *js, const JsClass *class, const Word *items, size_t count);

/* These take keys and values in turn. A hole as a key is a deleted entry. */
Word js_sparse_array(Js *js, const Word *pairs, size_t count);
Word js_map(Js *js, const Word *pairs, size_t count);
Word js_weak_map(Js *js, const Word *pairs, size_t count);

Word js_set_of(Js *js, const Word *members, size_t count);

/* The HashMap of @ohos.util, with all its entries in one bucket. */
Word js_hash_map(Js *js, const Word *pairs, size_t count);

/* An object of a built-in type such as "JS_XREF_OBJECT", with these fields after its elements. */
Word js_builtin_object(Js *js, const char *name, const char *type, const Word *fields, size_t count);

Word js_weak_ref(Js *js, Word target);
Word js_proxy(Js *js, Word target);
Word js_accessor(Js *js, Word getter);

/* A promise that never settles, with one function waiting on it. */
Word js_promise(Js *js, Word handler);

#endif
