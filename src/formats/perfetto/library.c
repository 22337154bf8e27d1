#include "formats/perfetto/library.h"

#include "formats/java_names.h"

static const struct {
    const char *classes;
    Role role;
    Arrangement arrangement;
} structures[] = {
    {"java.lang.String", ROLE_STRING},
    {"java.util.ArrayList java.util.Vector java.util.concurrent.CopyOnWriteArrayList", ROLE_ARRAY, BY_INDEX},
    {"java.util.ArrayDeque java.util.PriorityQueue java.util.LinkedList "
     "java.util.concurrent.ArrayBlockingQueue java.util.concurrent.ConcurrentLinkedQueue "
     "java.util.concurrent.LinkedBlockingQueue java.util.concurrent.LinkedBlockingDeque",
     ROLE_ARRAY},
    {"java.util.HashMap java.util.Hashtable java.util.WeakHashMap java.util.TreeMap "
     "java.util.concurrent.ConcurrentHashMap java.lang.ThreadLocal$ThreadLocalMap android.util.SparseArray "
     "android.util.LongSparseArray androidx.collection.SparseArrayCompat "
     "androidx.collection.LongSparseArray",
     ROLE_MAP},
    {"android.util.ArrayMap androidx.collection.SimpleArrayMap android.support.v4.util.SimpleArrayMap "
     "java.util.IdentityHashMap",
     ROLE_MAP, IN_PAIRS},
    {"java.util.HashSet java.util.TreeSet java.util.Collections$SetFromMap "
     "java.util.concurrent.CopyOnWriteArraySet android.util.ArraySet androidx.collection.ArraySet",
     ROLE_SET},
    {"java.util.HashMap$Node java.util.HashMap$HashMapEntry java.util.Hashtable$HashtableEntry "
     "java.util.WeakHashMap$Entry java.util.TreeMap$Node java.util.TreeMap$TreeMapEntry "
     "java.util.LinkedList$Node java.util.LinkedList$Link java.lang.ThreadLocal$ThreadLocalMap$Entry "
     "java.util.concurrent.ConcurrentHashMap$Node java.util.concurrent.ConcurrentHashMap$HashEntry "
     "java.util.concurrent.ConcurrentHashMap$Segment java.util.concurrent.ConcurrentLinkedQueue$Node "
     "java.util.concurrent.LinkedBlockingQueue$Node java.util.concurrent.LinkedBlockingDeque$Node",
     ROLE_STORAGE},
};

static const char *const collection_prefixes[] = {
    "java.util.",           "java.lang.ThreadLocal$",   "android.util.",
    "androidx.collection.", "android.support.v4.util.", NULL};

/* Among the fields that collections and their nodes declare. */
static const char store_fields[] = "array elementData elements items queue table segments entryForNullKey "
                                   "mArray mValues map backingMap m al first head root voidLink";
static const char *const collection_fields[] = {
    [FIELD_STORE] = store_fields,
    [FIELD_NEXT] = "next left right",
    [FIELD_KEY] = "key",
    [FIELD_VALUE] = "value val item data",
};

/* Fields that belong to the collector or the VM. */
static const struct {
    const char *fields;
    FieldRow row;
} runtime_fields[] = {
    {"java.lang.ref.Reference.referent", {.kind = LINK_TARGET, .use = FIELD_REFERENT}},
    {"java.lang.Class.superClass", {.kind = LINK_INTERNAL, .use = FIELD_SUPERCLASS}},
    {"sun.misc.Cleaner.thunk", {.kind = LINK_PROPERTY, .use = FIELD_CLEANER_THUNK}},
    {"libcore.util.NativeAllocationRegistry$CleanerThunk.this$0",
     {.kind = LINK_VARIABLE, .use = FIELD_THUNK_REGISTRY}},
    {"sun.misc.Cleaner.next", {.kind = LINK_INTERNAL, .use = FIELD_CLEANER_NEXT, .poor = true}},
    {"sun.misc.Cleaner.prev java.lang.ref.Reference.pendingNext java.lang.ref.Reference.queueNext "
     "java.lang.ref.FinalizerReference.next java.lang.ref.FinalizerReference.prev "
     "java.lang.ref.FinalizerReference.zombie",
     {.kind = LINK_INTERNAL, .poor = true}},
};

static bool has_any_prefix(const char *name, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

void library_describe_class(const char *name, Class *class)
{
    class->origin = java_origin(name);
    if (java_is_lambda(name))
        class->role = ROLE_FUNCTION;
    if (class->origin == ORIGIN_APP)
        return;
    class->lasting |= java_is_lasting(name);
    for (size_t i = 0; i < G_N_ELEMENTS(structures); i++) {
        if (java_listed(structures[i].classes, name)) {
            class->role = structures[i].role;
            class->tag = structures[i].arrangement;
        }
    }
}

static FieldUse use_in_collection(const char *name)
{
    FieldUse use = FIELD_STORE;
    while (use < FIELD_BOOKKEEPING && !java_listed(collection_fields[use], name))
        use++;
    return use;
}

FieldRow library_describe_field(const char *class, const char *name)
{
    g_autofree char *qualified = g_strconcat(class, ".", name, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(runtime_fields); i++)
        if (java_listed(runtime_fields[i].fields, qualified))
            return runtime_fields[i].row;
    /* Beside its statics, a class object has the VM's own fields, such as its loader. */
    if (g_str_equal(class, "java.lang.Class") || g_str_has_prefix(name, "shadow$_"))
        return (FieldRow){.kind = LINK_INTERNAL};
    return (FieldRow){.kind = java_is_captured(class, name) ? LINK_VARIABLE : LINK_PROPERTY,
                      .use = has_any_prefix(class, collection_prefixes) ? use_in_collection(name)
                                                                        : FIELD_ORDINARY};
}
