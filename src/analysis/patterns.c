#include "analysis/patterns.h"

static const LeakPattern
    other_leak = {"held by another leak", "Fix the leak that holds it, and this one goes too.",
                  "Whether it would have outlived its holder; cut the holder to find out."},
    promise = {"promise that never settles",
               "Resolve or reject the promise when its owner goes, or wait on it through a callback that "
               "does not capture the owner.",
               "Whether the promise was about to settle."},
    bound = {"bound function",
             "Keep the result of bind() in a field and unregister that same function; each bind() makes a "
             "new one.",
             "Where the function was bound."},
    listener =
        {"listener or timer held by native code",
         "Call off() with the same function that was given to on(), or clearInterval or clearTimeout with "
         "the timer's id, when the object is destroyed.",
         "Which API holds the callback: a listener and a timer look alike. The closure's source line tells."},
    napi_ref = {"napi_ref", "Have the native code call napi_delete_reference, or make the reference weak.",
                "Which native code made the reference; that takes a native handle trace."},
    native_handle = {"native handle", "Have the native code release its global reference, or make it weak.",
                     "Which native code made the reference."},
    handle_scope =
        {"handle scope", "Open and close a handle scope in the native callback that handles the object.",
         "Whether the scope was about to close: an object in the middle of being torn down looks the same."},
    stack_frame =
        {"stack frame", "End the loop or the blocking call whose variable holds the object.",
         "Whether the call was about to return: an object in the middle of being torn down looks the same."},
    storage = {"AppStorage or singleton",
               "Delete the key, or unregister from the singleton, when the object is destroyed.",
               "Which statement stored it."},
    module_collection = {"module-level collection",
                         "Remove the entry when the object is destroyed, or bound the collection.",
                         "The variable's name, where the runtime keeps those outside the heap, and which "
                         "statement added the entry."},
    static_field = {"static field",
                    "Clear the field, or remove the entry from its collection, when the object is destroyed.",
                    "Which statement stored it."},
    callback = {"callback stored on a longer-lived object",
                "Clear the field, or remove the callback from its list, when the object that it captures is "
                "destroyed.",
                "Which statement stored the callback; the closure's source line is usually beside it."},
    other = {"other collection or field",
             "Clear the field, or remove the entry, when the object is destroyed.",
             "Which statement stored it."};

/* What the blamed steps pass through. */
typedef struct {
    bool reaction, bound, closure, container, storage;
} Traits;

static const char *name_of(const Heap *heap, Object object)
{
    return heap_name(heap, heap_class_of(heap, object)->name);
}

static Traits find_traits(const Heap *heap, const GArray *route, Blame blame)
{
    static const char *const stores[] = {"AppStorage", "LocalStorage", "AppStorageV2Impl",
                                         "PersistentStorage", NULL};
    Traits traits = {0};
    for (size_t i = blame.first; i <= blame.leak; i++) {
        const Step *step = &g_array_index(route, Step, i);
        Role role = heap_role(heap, step->hop.owner);
        LinkKind kind = heap_link(heap, &step->hop).kind;
        bool own_instance =
            role == ROLE_CLASS && i < blame.leak &&
            heap_class_of(heap, step->target)->name == heap_class_of(heap, step->hop.owner)->name;
        traits.reaction |= kind == LINK_REACTION;
        traits.bound |= role == ROLE_BOUND;
        traits.closure |= role == ROLE_FUNCTION;
        traits.container |= kind >= LINK_ELEMENT && kind <= LINK_ENTRY;
        traits.storage |= own_instance || g_strv_contains(stores, name_of(heap, step->hop.owner));
    }
    return traits;
}

static const LeakPattern *pattern_of_root(const Heap *heap, const Step *step)
{
    const Root *root = heap_root(heap, step->hop.last);
    if (root->sort == ROOT_LOCAL || root->sort == ROOT_FRAME)
        return root->sort == ROOT_LOCAL ? &handle_scope : &stack_frame;
    if (root->sort != ROOT_NATIVE)
        return NULL;
    if (heap_role(heap, step->target) == ROLE_FUNCTION)
        return &listener;
    return g_str_equal(heap_name(heap, root->kind), "global handle") ? &napi_ref : &native_handle;
}

const LeakPattern *pattern_of_route(const Paths *paths, const GArray *route, Blame blame)
{
    const Heap *heap = paths->graph->heap;
    if (blame.leak + 1 < route->len)
        return &other_leak;
    Traits traits = find_traits(heap, route, blame);
    if (traits.reaction || traits.bound || traits.storage)
        return traits.reaction ? &promise : traits.bound ? &bound : &storage;
    const Step *first = &g_array_index(route, Step, blame.first);
    const LeakPattern *rooted = first->hop.holder == heap->count ? pattern_of_root(heap, first) : NULL;
    if (rooted)
        return rooted;
    Role holder = heap_role(heap, first->hop.owner), held = heap_role(heap, first->target);
    LinkKind kind = heap_link(heap, &first->hop).kind;
    if ((holder == ROLE_CLASS || holder == ROLE_GLOBAL) && kind == LINK_PROPERTY)
        return &static_field;
    bool top_level = kind == LINK_SCOPE || ((holder == ROLE_MODULE || holder == ROLE_PROTOTYPE) &&
                                            held != ROLE_INSTANCE && held != ROLE_PROXY);
    if (top_level && traits.container)
        return &module_collection;
    return traits.closure ? &callback : holder == ROLE_MODULE && held == ROLE_INSTANCE ? &storage : &other;
}

Object pattern_site(const Paths *paths, const GArray *route, Blame blame)
{
    const Heap *heap = paths->graph->heap;
    Object site = NO_OBJECT;
    for (size_t i = blame.leak + 1; i-- > blame.first;) {
        Object owner = g_array_index(route, Step, i).hop.owner;
        if (heap_role(heap, owner) == ROLE_BOUND)
            owner = heap_outline(heap, owner).target;
        const Class *class = heap_class_of(heap, owner);
        if (class->origin == ORIGIN_APP && class->file && class->role == ROLE_FUNCTION)
            return owner;
        if (class->origin == ORIGIN_APP && class->file && site == NO_OBJECT)
            site = owner;
    }
    return site == NO_OBJECT ? g_array_index(route, Step, blame.leak).target : site;
}
