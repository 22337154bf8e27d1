/* What the reader knows of the classes of the JDK and of Android. Subclasses inherit all of it. Lists of
 * names are separated by spaces, and cover the releases from JDK 5 and Android 4 on. */
#include "formats/hprof/load.h"

#include "formats/java_names.h"

#define UTIL "java.util."
#define CONCURRENT "java.util.concurrent."
#define ANDROID_UTIL(name) "android.util." name " android.support.v4.util." name " androidx.collection." name

/* A row applies if the class declares the first part that it names. The first such row counts. */
typedef struct {
    const char *classes;
    Role role;
    Form form;
    const char *parts[PART_COUNT];
    uint32_t traits;
} Structure;

/* clang-format off */
static const Structure structures[] = {
    {"java.lang.String", ROLE_STRING, FORM_NONE,
     {[PART_VALUE] = "value", [PART_START] = "offset", [PART_END] = "count", [PART_FLAG] = "coder"}},
    {"java.lang.Boolean java.lang.Byte java.lang.Short java.lang.Integer java.lang.Long java.lang.Float "
     "java.lang.Double", ROLE_INSTANCE, FORM_NONE, {[PART_VALUE] = "value"}, TRAIT_BOX},
    {"java.lang.ref.Reference", ROLE_INSTANCE, FORM_NONE, {[PART_KEY] = "referent"}},

    {UTIL "ArrayList " UTIL "Vector " UTIL "PriorityQueue " CONCURRENT "PriorityBlockingQueue "
     CONCURRENT "CopyOnWriteArrayList " UTIL "ImmutableCollections$ListN", ROLE_ARRAY, FORM_ARRAY,
     {"elementData array queue elements", "size elementCount"}},
    {UTIL "ImmutableCollections$List12 " UTIL "Collections$SingletonList", ROLE_ARRAY, FORM_INLINE,
     {[PART_VALUE] = "e0 element", "e1"}},
    {UTIL "ArrayDeque", ROLE_ARRAY, FORM_ARRAY, {"elements", [PART_START] = "head", [PART_END] = "tail"}},
    {CONCURRENT "ArrayBlockingQueue", ROLE_ARRAY, FORM_ARRAY, {"items", "count", [PART_START] = "takeIndex"}},
    {UTIL "LinkedList " CONCURRENT "LinkedBlockingDeque", ROLE_ARRAY, FORM_CHAIN, {"first", "size count"}},
    {UTIL "LinkedList", ROLE_ARRAY, FORM_RING, {"header voidLink", "size"}},
    {CONCURRENT "ConcurrentLinkedQueue " CONCURRENT "LinkedBlockingQueue", ROLE_ARRAY, FORM_CHAIN, {"head"},
     TRAIT_GAPS},

    {UTIL "HashMap " UTIL "Hashtable", ROLE_MAP, FORM_HASH,
     {"table", "size count", [PART_NULL_KEY] = "entryForNullKey"}},
    {UTIL "WeakHashMap java.lang.ThreadLocal$ThreadLocalMap", ROLE_MAP, FORM_HASH,
     {"table elementData", "size elementCount"}},
    {UTIL "LinkedHashMap", ROLE_MAP, FORM_CHAIN, {"head"}},
    {UTIL "LinkedHashMap", ROLE_MAP, FORM_RING, {"header"}},
    {UTIL "TreeMap", ROLE_MAP, FORM_TREE, {"root", "size"}},
    {UTIL "Properties", ROLE_MAP, FORM_WRAPPER, {"map"}},
    {UTIL "IdentityHashMap " UTIL "ImmutableCollections$MapN", ROLE_MAP, FORM_PAIRS, {"table elementData"},
     TRAIT_GAPS},
    {UTIL "ImmutableCollections$Map1 " UTIL "Collections$SingletonMap", ROLE_MAP, FORM_INLINE,
     {[PART_KEY] = "k0 k", "v0 v"}},
    {UTIL "EnumMap", ROLE_MAP, FORM_PARALLEL, {"vals values", [PART_KEY] = "keyUniverse keys"}, TRAIT_GAPS},
    {CONCURRENT "ConcurrentHashMap", ROLE_MAP, FORM_HASH, {"table segments"}, TRAIT_GAPS},
    {CONCURRENT "ConcurrentSkipListMap", ROLE_MAP, FORM_CHAIN, {"head"}, TRAIT_GAPS},
    {"android.util.ArrayMap " ANDROID_UTIL("SimpleArrayMap"), ROLE_MAP, FORM_PAIRS,
     {"mArray array", "mSize size"}},
    {"android.util.SparseArray " ANDROID_UTIL("LongSparseArray") " " ANDROID_UTIL("SparseArrayCompat"),
     ROLE_MAP, FORM_PARALLEL, {"mValues values", "mSize size", "mKeys keys", [PART_FLAG] = "mGarbage garbage"}},

    {UTIL "HashSet " UTIL "TreeSet " CONCURRENT "CopyOnWriteArraySet " CONCURRENT "ConcurrentSkipListSet "
     UTIL "Collections$SetFromMap", ROLE_SET, FORM_WRAPPER, {"map backingMap m al"}},
    {UTIL "ImmutableCollections$SetN", ROLE_SET, FORM_ARRAY, {"elements"}, TRAIT_GAPS},
    {UTIL "ImmutableCollections$Set12 " UTIL "Collections$SingletonSet", ROLE_SET, FORM_INLINE,
     {[PART_VALUE] = "e0 element", "e1"}},
    {ANDROID_UTIL("ArraySet"), ROLE_SET, FORM_ARRAY, {"mArray array", "mSize _size"}},

    {UTIL "HashMap$Node " UTIL "HashMap$Entry " UTIL "HashMap$HashMapEntry " UTIL "Hashtable$Entry "
     UTIL "Hashtable$HashtableEntry " UTIL "TreeMap$Entry " UTIL "TreeMap$Node " UTIL "TreeMap$TreeMapEntry "
     CONCURRENT "ConcurrentHashMap$Node " CONCURRENT "ConcurrentHashMap$HashEntry "
     CONCURRENT "ConcurrentSkipListMap$Node", ROLE_STORAGE, FORM_NODE,
     {[PART_KEY] = "key", "value val", "next", [PART_LEFT] = "left", "right"}},
    {UTIL "LinkedHashMap$Entry " UTIL "LinkedHashMap$LinkedEntry " UTIL "LinkedHashMap$LinkedHashMapEntry",
     ROLE_STORAGE, FORM_NODE, {[PART_AFTER] = "after nxt"}},
    {UTIL "WeakHashMap$Entry java.lang.ThreadLocal$ThreadLocalMap$Entry " UTIL "LinkedList$Node "
     UTIL "LinkedList$Entry " UTIL "LinkedList$Link " CONCURRENT "ConcurrentLinkedQueue$Node "
     CONCURRENT "LinkedBlockingQueue$Node " CONCURRENT "LinkedBlockingDeque$Node", ROLE_STORAGE, FORM_NODE,
     {[PART_VALUE] = "value item element data", "next"}},
    /* Nodes that only lead to others. */
    {CONCURRENT "ConcurrentHashMap$Segment " CONCURRENT "ConcurrentHashMap$TreeBin "
     CONCURRENT "ConcurrentSkipListMap$Index", ROLE_STORAGE, FORM_NODE, {"table first node"}},
};
/* clang-format on */

static const struct {
    const char *classes;
    uint32_t traits;
} kinds[] = {
    {"java.lang.Thread", TRAIT_THREAD},
    {"android.app.Activity", TRAIT_ACTIVITY},
    {"android.app.ActivityThread", TRAIT_ACTIVITY_THREAD},
    {"android.app.Service", TRAIT_SERVICE},
    {"android.content.ContextWrapper", TRAIT_CONTEXT_WRAPPER},
    {"android.view.View", TRAIT_VIEW},
    {"android.view.ViewRootImpl", TRAIT_VIEW_ROOT},
    {"com.android.internal.policy.DecorView com.android.internal.policy.PhoneWindow$DecorView "
     "com.android.internal.policy.impl.PhoneWindow$DecorView",
     TRAIT_DECOR_VIEW},
    {"leakcanary.KeyedWeakReference com.squareup.leakcanary.KeyedWeakReference", TRAIT_WATCHER},
    {"sun.misc.Cleaner", TRAIT_CLEANER},
    {"libcore.util.NativeAllocationRegistry$CleanerThunk", TRAIT_CLEANER_THUNK},
};

/* Fields that belong to the collector. */
static const struct {
    const char *classes, *fields;
    Ref marks;
    LinkKind link;
} collectors[] = {
    {"java.lang.ref.Reference", "referent", REF_WEAK, LINK_TARGET},
    {"java.lang.ref.Reference", "discovered next pendingNext queueNext", REF_POOR, LINK_INTERNAL},
    {"java.lang.ref.Finalizer java.lang.ref.FinalizerReference sun.misc.Cleaner jdk.internal.ref.Cleaner "
     "jdk.internal.ref.PhantomCleanable",
     "prev next element zombie", REF_POOR, LINK_INTERNAL},
};

/* A class's own slots. */
typedef struct {
    Slot *slots;
    SlotId first, end;
    const char *names;
} Own;

/* The slot with the earliest of the names, or 0. */
static SlotId own_slot(Own own, const char *names)
{
    SlotId best = 0;
    unsigned best_position = UINT_MAX;
    for (SlotId slot = own.first; slot < own.end; slot++) {
        unsigned position = java_listed(names, own.names + own.slots[slot].name);
        if (position && position < best_position) {
            best = slot;
            best_position = position;
        }
    }
    return best;
}

static bool apply_structure(const Structure *structure, Layout *layout, Own own)
{
    size_t first = 0;
    while (!structure->parts[first])
        first++;
    SlotId leading = own_slot(own, structure->parts[first]);
    if (!leading)
        return false;
    for (size_t part = first; part < PART_COUNT; part++)
        if (structure->parts[part])
            layout->parts[part] = own_slot(own, structure->parts[part]);
    layout->role = structure->role;
    layout->form = structure->form;
    layout->traits |= structure->traits;
    own.slots[leading].storage = first == PART_STORE;
    if (structure->form != FORM_NONE && structure->form != FORM_NODE)
        for (SlotId slot = layout->fields; slot && !own.slots[slot].hidden; slot = own.slots[slot].next)
            own.slots[slot].hidden = true;
    return true;
}

void known_class_apply(const char *class, Layout *layout, Slot *slots, SlotId first_own, const char *names)
{
    Own own = {slots, first_own, layout->fields + 1, names};
    if (java_is_lasting(class))
        layout->traits |= TRAIT_LASTING;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (java_listed(kinds[i].classes, class))
            layout->traits |= kinds[i].traits;
    for (size_t i = 0; i < G_N_ELEMENTS(structures); i++)
        if (java_listed(structures[i].classes, class) && apply_structure(&structures[i], layout, own))
            break;
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        if (!java_listed(collectors[i].classes, class))
            continue;
        for (SlotId slot = own.first; slot < own.end; slot++) {
            if (java_listed(collectors[i].fields, names + slots[slot].name)) {
                slots[slot].marks = collectors[i].marks;
                slots[slot].link = collectors[i].link;
            }
        }
    }
}
