/* The words that every layer uses for a heap, whatever runtime it came from. */
#ifndef HEAPTUI_HEAP_MODEL_H
#define HEAPTUI_HEAP_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Objects are numbered densely from 0. One more, numbered `count`, is the made-up root that holds the GC
 * roots. */
typedef uint32_t Object;
typedef uint32_t ClassId;
typedef uint32_t NameId; /* an offset into the heap's names; 0 is the empty name */
typedef uint32_t RefId;  /* a position among all references, which lie in the order of their holders */

#define NO_OBJECT UINT32_MAX
#define NO_CLASS UINT32_MAX
#define NO_REF UINT32_MAX

enum { OBJECT_BITS = 28, MOST_OBJECTS = (1 << OBJECT_BITS) - 2 };
#define MOST_REFS (UINT32_MAX - 1)

/* A reference: the object at its other end, and marks. With no marks it keeps its target alive, counts for
 * dominators and may lie on a path. */
typedef uint32_t Ref;

#define REF_NO_DOMINATOR (UINT32_C(1) << 28)
/* Lies on no path and, unless joint, keeps nothing alive. */
#define REF_NO_PATH (UINT32_C(1) << 29)
/* Explains little, like a stack slot or an inline cache: paths through it come last. */
#define REF_POOR (UINT32_C(1) << 30)
/* One half of a weak-table entry: keeps its target alive only while its partner lives too. */
#define REF_JOINT (UINT32_C(1) << 31)

#define REF_WEAK (REF_NO_DOMINATOR | REF_NO_PATH)
/* A reference that the user pretends is gone. */
#define REF_CUT (REF_WEAK | REF_POOR)
#define REF_MARKS (~((UINT32_C(1) << OBJECT_BITS) - 1))

static inline bool ref_keeps_alive(Ref ref)
{
    return (ref & (REF_NO_PATH | REF_JOINT)) != REF_NO_PATH;
}

static inline bool ref_is_cut(Ref ref)
{
    return (ref & REF_MARKS) == REF_CUT;
}

/* What the objects of a class are to the program. This is all that analyses know of a runtime. */
typedef enum {
    ROLE_INSTANCE,
    ROLE_PLAIN, /* an object literal: shown by its first keys */
    ROLE_CLASS, /* a constructor or class object: holds the statics */
    ROLE_PROTOTYPE,
    ROLE_FUNCTION,
    ROLE_BOUND, /* a function bound to its `this` */
    ROLE_SCOPE, /* captured variables */
    ROLE_MODULE,
    ROLE_GLOBAL, /* the global object, or another holder of top-level variables */
    ROLE_PROXY,
    ROLE_PROMISE,
    ROLE_STRING,
    ROLE_ARRAY,
    ROLE_MAP,
    ROLE_SET,
    ROLE_STORAGE,    /* the inside of a container: folded into the nearest holder that is not storage */
    ROLE_VM,         /* any other part of the runtime */
    ROLE_ROOT_GROUP, /* made up by the dump's writer to hold roots: not counted as an object */
    ROLE_COUNT
} Role;

typedef enum { ORIGIN_APP, ORIGIN_FRAMEWORK, ORIGIN_VM } Origin;

/* Objects that are named and counted together. Each function is a class of its own, as is each module, and a
 * class's constructor and prototype are apart from its instances. */
typedef struct {
    NameId name;      /* bare: PriceTag, java.lang.String */
    NameId file;      /* as the dump has it, without package or version */
    NameId package;   /* module, package or library */
    NameId unit;      /* the file's key in source maps, where the runtime has one */
    uint32_t line;    /* from 1; 0 if unknown */
    ClassId super;    /* of instances: the class of the superclass's instances; else NO_CLASS */
    uint32_t tag;     /* the reader's own; keeps otherwise equal classes apart */
    uint8_t role;     /* a Role */
    uint8_t origin;   /* an Origin */
    uint16_t lasting; /* its objects are always rightly alive, like a thread or a class loader */
} Class;

/* The roles that show in a class's title; all others are one. */
static inline Role titled_role(const Class *class)
{
    Role role = class->role;
    return role == ROLE_CLASS || role == ROLE_PROTOTYPE || role == ROLE_FUNCTION || role == ROLE_MODULE
               ? role
               : ROLE_INSTANCE;
}

typedef enum {
    ROOT_VM,     /* the runtime's own tables */
    ROOT_NATIVE, /* a persistent handle of native code */
    ROOT_LOCAL,  /* a handle in an open native scope */
    ROOT_FRAME,  /* a stack frame */
} RootSort;

/* Why an object is a root. There is one for each reference out of the made-up root. */
typedef struct {
    NameId kind;   /* "global handle", "JNI local" */
    NameId detail; /* such as a thread and a frame; may be empty */
    uint32_t sort; /* a RootSort */
} Root;

/* What a dump can tell. Views ask for these; none of them tests the format. */
typedef enum {
    HAS_OBJECTS = 1 << 0,
    HAS_FIELD_NAMES = 1 << 1,
    HAS_VALUES = 1 << 2,      /* booleans and numbers in fields */
    HAS_TEXT = 1 << 3,        /* the contents of strings in general */
    HAS_LASTING_IDS = 1 << 4, /* identities may go back to an earlier dump of the process */
    HAS_CALLS = 1 << 5,       /* allocation samples by call stack */
} Feature;

typedef enum {
    VALUE_ABSENT,  /* no such property */
    VALUE_UNKNOWN, /* there is one, but the dump does not hold it */
    VALUE_NULL,
    VALUE_UNDEFINED,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_OBJECT, /* strings too */
} ValueKind;

typedef struct {
    ValueKind kind;
    bool weak; /* of an object */
    union {
        bool boolean;
        int64_t integer;
        double real;
        Object object;
    };
} Value;

static inline Value value_object(Object object)
{
    return object == NO_OBJECT ? (Value){.kind = VALUE_UNKNOWN}
                               : (Value){.kind = VALUE_OBJECT, .object = object};
}

static inline Value value_integer(int64_t integer)
{
    return (Value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline Value value_real(double real)
{
    return (Value){.kind = VALUE_REAL, .real = real};
}

static inline Value value_boolean(bool boolean)
{
    return (Value){.kind = VALUE_BOOLEAN, .boolean = boolean};
}

/* How one object holds another. The app's code can clear the first five kinds. */
typedef enum {
    LINK_PROPERTY,  /* a field or a static: `name`, or without one the slot's `index` */
    LINK_ELEMENT,   /* of an array or list: `index`, or NO_INDEX */
    LINK_MEMBER,    /* of a set, or a key of a map */
    LINK_ENTRY,     /* the value of a map's entry: `key` */
    LINK_REACTION,  /* a callback that waits on a promise */
    LINK_EXPORT,    /* of a module: `name` if known */
    LINK_VARIABLE,  /* captured by a scope: `name`, or without one `index` */
    LINK_SCOPE,     /* from a function to its scope, or from a scope to the one around it */
    LINK_TARGET,    /* what a proxy, a bound function or a weak reference stands for: `name` */
    LINK_PROTOTYPE, /* from an object to its prototype or its class */
    LINK_INTERNAL,  /* the runtime's own: `name`, `index` or both */
    LINK_ROOT,      /* out of the made-up root: `name` is the kind */
    LINK_KEYED,     /* from a weak table's key to the value that it keeps alive: `key` is the table */
} LinkKind;

#define NO_INDEX (-1)

typedef struct {
    LinkKind kind;
    const char *name; /* NULL if none; lives as long as the heap */
    int64_t index;
    Value key;
} Link;

static inline Link link_named(LinkKind kind, const char *name)
{
    return (Link){.kind = kind, .name = name, .index = NO_INDEX};
}

static inline Link link_indexed(LinkKind kind, int64_t index)
{
    return (Link){.kind = kind, .index = index};
}

static inline Link link_entry(Value key)
{
    return (Link){.kind = LINK_ENTRY, .index = NO_INDEX, .key = key};
}

typedef struct {
    Link link;
    Value value;
} Field;

/* A reference as people see it: from `owner`, through any storage, to a target. Without storage in between,
 * `holder` is the owner and `last` is `first`. */
typedef struct {
    Object owner, holder;
    RefId first; /* out of the owner */
    RefId last;  /* out of the holder, to the target */
} Hop;

/* One frame of the tree of sampled call stacks, with the samples that end there. Callers come first. */
typedef struct {
    uint32_t caller; /* NO_CALLER for an outermost frame */
    NameId name;
    uint64_t bytes, count;
} Call;

#define NO_CALLER UINT32_MAX

#endif
