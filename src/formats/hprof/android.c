#include "formats/hprof/android.h"

#include "base/text.h"
#include "formats/hprof/containers.h"

#define FOREACH_WITH(object, java, traits)                                          \
    for (Object object = java_next_with(java, 0, traits); (object) < (java)->count; \
         (object) = java_next_with(java, (object) + 1, traits))

static Object follow(const Java *java, Object object, const char *field)
{
    return as_object(java_field(java, object, field));
}

static bool is_null(const Java *java, Object object, const char *field)
{
    return java_field(java, object, field).kind == VALUE_NULL;
}

static bool unwraps_to_destroyed_activity(const Java *java, Object context)
{
    enum { MOST_WRAPPERS = 256 }; /* they can form a loop */
    for (unsigned i = 0; i < MOST_WRAPPERS; i++) {
        if (java_is(java, context, TRAIT_ACTIVITY))
            return is_true(java_field(java, context, "mDestroyed"));
        if (!java_is(java, context, TRAIT_CONTEXT_WRAPPER))
            break;
        context = follow(java, context, "mBase");
    }
    return false;
}

static bool has_dead_context(const Java *java, Object object)
{
    return unwraps_to_destroyed_activity(java, follow(java, object, "mContext"));
}

static bool was_detached(const Java *java, Object view)
{
    return is_null(java, view, "mAttachInfo") &&
           as_integer(java_field(java, view, "mWindowAttachCount"), 0) > 0;
}

/* Only the top of a tree of views is reported; the rest go with it. */
static bool is_dead_view(const Java *java, Object view)
{
    Object parent = follow(java, view, "mParent");
    if (java_is(java, parent, TRAIT_VIEW))
        return false;
    bool tops_window = parent != NO_OBJECT || java_is(java, view, TRAIT_DECOR_VIEW);
    return has_dead_context(java, view) || (tops_window && was_detached(java, view));
}

static bool is_dead_view_root(const Java *java, Object root)
{
    return is_null(java, root, "mView") || has_dead_context(java, root);
}

/* A service lives while its ActivityThread lists it. Without that list there is no telling. */
static void find_unlisted_services(const Java *java, Bitset *subjects, Bitset *matches)
{
    auto_pages Bitset *listed = bitset_new(java->count);
    bool has_list = false;
    FOREACH_WITH(thread, java, TRAIT_ACTIVITY_THREAD)
    {
        Container services;
        if (!container_open(&services, java, follow(java, thread, "mServices")))
            continue;
        Entries entries = entries_open(&services);
        for (size_t i = 0; i < entries.count; i++)
            bitset_add(listed, MIN(as_object(entries_at(&entries, i).value), java->count));
        entries_close(&entries);
        has_list = true;
    }
    if (!has_list)
        return;
    FOREACH_WITH(service, java, TRAIT_SERVICE)
    {
        bitset_add(subjects, service);
        if (!bitset_has(listed, service))
            bitset_add(matches, service);
    }
}

/* The watchers count as subjects, so a dump in which all that they watched has gone is clean. */
static void find_watched(const Java *java, Bitset *subjects, Bitset *matches)
{
    FOREACH_WITH(watcher, java, TRAIT_WATCHER)
    {
        Object referent = follow(java, watcher, "referent");
        bitset_add(subjects, watcher);
        if (referent != NO_OBJECT && as_integer(java_field(java, watcher, "retainedUptimeMillis"), 0) != -1) {
            bitset_add(subjects, referent);
            bitset_add(matches, referent);
        }
    }
}

/* Calls `function` for each run of objects that lie in one heap. */
static void for_runs_in(const Java *java, uint32_t heap, RangeFunction *function, void *context)
{
    for (size_t i = 0; i < java->heaps.count; i++) {
        uint64_t end = i + 1 < java->heaps.count ? java->heaps.items[i + 1].key : java->count;
        if (java->heaps.items[i].item == heap)
            function(context, java->heaps.items[i].key, MIN(end, java->count));
    }
}

static void add_range(void *set, size_t begin, size_t end)
{
    for (size_t object = begin; object < end; object++)
        bitset_add(set, object);
}

const char *const android_predicates[] = {
    "dead-view",   "dead-view-root", "dead-context", "unlisted-service", "watched", "app-heap",
    "zygote-heap", "image-heap",     NULL,
};

/* A test is of one object with a trait, or of the whole dump, or of a heap. */
typedef struct {
    Trait trait;
    bool (*passes)(const Java *java, Object object);
    void (*search)(const Java *java, Bitset *subjects, Bitset *matches);
    uint32_t heap;
} Test;

/* In the order of the names. */
static const Test tests[] = {
    {TRAIT_VIEW, is_dead_view},
    {TRAIT_VIEW_ROOT, is_dead_view_root},
    {TRAIT_CONTEXT_WRAPPER, unwraps_to_destroyed_activity},
    {.search = find_unlisted_services},
    {.search = find_watched},
    {.heap = HEAP_APP},
    {.heap = HEAP_ZYGOTE},
    {.heap = HEAP_IMAGE},
};
G_STATIC_ASSERT(G_N_ELEMENTS(tests) + 1 == G_N_ELEMENTS(android_predicates));

static void test_each(const Java *java, const Test *test, Bitset *subjects, Bitset *matches)
{
    FOREACH_WITH(object, java, test->trait)
    {
        bitset_add(subjects, object);
        if (test->passes(java, object))
            bitset_add(matches, object);
    }
}

void android_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches)
{
    const Java *java = heap->reader_state;
    size_t i = 0;
    while (i < G_N_ELEMENTS(tests) && !g_str_equal(android_predicates[i], name))
        i++;
    if (i == G_N_ELEMENTS(tests))
        return;
    if (tests[i].passes) {
        test_each(java, &tests[i], subjects, matches);
    } else if (tests[i].search) {
        tests[i].search(java, subjects, matches);
    } else if (java->heaps.count > 0) {
        add_range(subjects, 0, java->count);
        for_runs_in(java, tests[i].heap, add_range, matches);
    }
}

static const char *heap_title(uint32_t heap)
{
    return heap == HEAP_APP ? "App heap" : heap == HEAP_ZYGOTE ? "Zygote heap" : "Image heap";
}

const char *android_space(const Java *java, Object object)
{
    uint32_t heap = runs_value(java->heaps, object);
    return heap == HEAP_ZYGOTE || heap == HEAP_IMAGE ? heap_title(heap) : NULL;
}

typedef struct {
    const uint32_t *shallow;
    uint64_t objects, bytes;
} Census;

static void count_range(void *context, size_t begin, size_t end)
{
    Census *census = context;
    census->objects += end - begin;
    for (size_t object = begin; object < end; object++)
        census->bytes += census->shallow[object];
}

static void note_heaps(Load *load)
{
    static const uint32_t heaps[] = {HEAP_APP, HEAP_ZYGOTE, HEAP_IMAGE};
    for (size_t i = 0; i < G_N_ELEMENTS(heaps); i++) {
        Census census = {load->builder->shallow};
        for_runs_in(&load->java, heaps[i], count_range, &census);
        if (census.objects)
            builder_note(load->builder, heap_title(heaps[i]), "%s object%s, %s",
                         figure_count(census.objects).text, plural(census.objects),
                         figure_size(census.bytes).text);
    }
}

/* A cleaner that has run is its own successor. The lowest bit of a registry's size is a flag. */
static void add_native_sizes(Load *load)
{
    const Java *java = &load->java;
    FOREACH_WITH(cleaner, java, TRAIT_CLEANER)
    {
        Object thunk = follow(java, cleaner, "thunk");
        if (!java_is(java, thunk, TRAIT_CLEANER_THUNK) || follow(java, cleaner, "next") == cleaner)
            continue;
        int64_t size = as_integer(java_field(java, follow(java, thunk, "this$0"), "size"), 0);
        builder_add_native(load->builder, follow(java, cleaner, "referent"),
                           (uint64_t)MAX(size, 0) & ~UINT64_C(1));
    }
}

static bool is_in_use(const Java *java, Object object)
{
    if (java_is(java, object, TRAIT_VIEW))
        return follow(java, object, "mAttachInfo") != NO_OBJECT && !has_dead_context(java, object);
    Value destroyed = java_field(java, object, "mDestroyed");
    return destroyed.kind == VALUE_BOOLEAN && !destroyed.boolean;
}

void android_finish_load(Load *load)
{
    const Java *java = &load->java;
    note_heaps(load);
    add_native_sizes(load);
    FOREACH_WITH(object, java, TRAIT_ACTIVITY | TRAIT_VIEW)
    {
        if (is_in_use(java, object))
            load_mark_lasting(load, object);
    }
}
