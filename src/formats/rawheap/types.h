/* What the runtime's type numbers mean and where their fields lie, from a release's metadata with its known
 * mistakes corrected. Plain data, kept in the index. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_TYPES_H
#define HEAPTUI_FORMATS_RAWHEAP_TYPES_H

#include "heap/builder.h"

#include <jansson.h>

/* The types that are read in a way of their own. */
typedef enum {
    KIND_UNKNOWN,
    KIND_OTHER,
    KIND_STRING,
    KIND_SYMBOL,
    KIND_SHAPE, /* a hidden class */
    KIND_METHOD,
    KIND_SLOTS,
    KIND_DICTIONARY,
    KIND_WEAK_TABLE,
    KIND_SCOPE,
    KIND_GLOBAL_SCOPE,
    KIND_BOX,
    KIND_NATIVE_ACCESSOR,
    KIND_NODE, /* of a HashMap or a HashSet */
    KIND_REACTION,
    KIND_MODULE,
    KIND_NATIVE_POINTER,
    KIND_PROXY,
    KIND_OBJECT,
    KIND_GLOBAL,
    KIND_FUNCTION, /* one that can be a class */
    KIND_OTHER_FUNCTION,
    KIND_BOUND,
    KIND_ARRAY,
    KIND_MAP,
    KIND_SET,
    KIND_HASH_TABLE, /* a HashMap or a HashSet */
    KIND_PROMISE,
    KIND_WEAK_REF,
    KIND_CROSS_REFERENCE, /* stands for an object of the static runtime */
} Kind;

enum { TYPE_COUNT = 256, NAMED_WORDS = 24 };

typedef struct {
    uint8_t kind, role;
    uint8_t js_object; /* has properties and elements */
    uint8_t array;     /* a length and then slots */
    uint8_t opaque;    /* holds no references but that to its hidden class */
    uint8_t poor;      /* a cache of the VM's: what it holds explains little */
    uint8_t length;    /* the word that counts a list's elements, or 0 */
    uint16_t words;    /* before any inline properties */
    NameId name;
    NameId fields[NAMED_WORDS];
} Type;

/* The word in which a field lies; 0 if this release lacks it. */
typedef struct {
    uint8_t bit_field, proto, layout;                  /* hidden class */
    uint8_t hash, properties, elements;                /* any JS object */
    uint8_t method, proto_or_shape, scope, module;     /* function */
    uint8_t constant_pool;                             /* method */
    uint8_t bound_target, bound_this, bound_arguments; /* bound function */
    uint8_t table, hash_table;                         /* Map or Set; HashMap or HashSet */
    uint8_t node_key, node_value;                      /* the links to other nodes follow */
    uint8_t proxy_target, proxy_handler, weak_target;  /* proxy; WeakRef */
    uint8_t on_fulfil, on_reject, handler;             /* promise; reaction */
    uint8_t binding_size;                              /* native pointer */
    uint8_t exports, export_entries, record_name;      /* module */
} Words;

typedef struct {
    Type of[TYPE_COUNT];
    Words word;
    uint32_t parent_slot; /* of a scope; scope information and then the variables follow it */
    uint32_t flat_string; /* its type number */
} Types;

/* With no builder, names are left out. */
bool types_from_metadata(Types *types, const json_t *metadata, Builder *builder, GError **error);

/* The releases whose metadata is built in, oldest first; NULL-ended. */
extern const char *const releases[];
json_t *release_metadata(size_t release);

#endif
