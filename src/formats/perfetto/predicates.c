/* Tests for filters and leak rules, under the names that they have in HPROF dumps. */
#include "formats/perfetto/inspect.h"

/* The class of this name and its subclasses, which come after it. */
static Bitset *find_subclasses(const Heap *heap, const char *name)
{
    Bitset *classes = bitset_new(heap->class_count);
    for (ClassId id = 0; id < heap->class_count; id++) {
        const Class *class = heap_class(heap, id);
        if (g_str_equal(heap_name(heap, class->name), name) ||
            (class->super < id && bitset_has(classes, class->super)))
            bitset_add(classes, id);
    }
    return classes;
}

/* What the first ActivityThread lists as running, or NULL if the dump does not show it. */
static Bitset *find_running_services(const Heap *heap)
{
    auto_pages Bitset *threads = find_subclasses(heap, "android.app.ActivityThread");
    for (Object object = 0; object < heap->count; object++) {
        Value map = bitset_has(threads, heap_class_id(heap, object))
                        ? heap_property(heap, object, "mServices")
                        : (Value){.kind = VALUE_ABSENT};
        if (map.kind != VALUE_OBJECT || !is_collection(heap, map.object))
            continue;
        Bitset *running = bitset_new(heap->count);
        g_autoptr(GArray) contents = contents_list(heap, map.object);
        for (size_t i = 0; i < contents->len; i++) {
            Value service = slot_value(columns_of(heap), g_array_index(contents, Place, i).slot);
            if (service.kind == VALUE_OBJECT)
                bitset_add(running, service.object);
        }
        return running;
    }
    return NULL;
}

/* References alone show that a Service was destroyed. With packets lost, they prove nothing. */
static void find_unlisted_services(const Heap *heap, Bitset *subjects, Bitset *matches)
{
    auto_pages Bitset *running = heap->facts.incomplete ? NULL : find_running_services(heap);
    auto_pages Bitset *services = find_subclasses(heap, "android.app.Service");
    for (Object object = 0; running && object < heap->count; object++) {
        if (!bitset_has(services, heap_class_id(heap, object)))
            continue;
        bitset_add(subjects, object);
        if (!bitset_has(running, object))
            bitset_add(matches, object);
    }
}

/* The test of a heap stands at its HeapType, which leaves the place of HEAP_UNKNOWN for the other. */
const char *const perfetto_predicates[] = {"unlisted-service", [HEAP_APP] = "app-heap",
                                           [HEAP_ZYGOTE] = "zygote-heap", [HEAP_BOOT_IMAGE] = "image-heap",
                                           NULL};

void perfetto_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches)
{
    HeapType wanted = HEAP_BOOT_IMAGE;
    while (wanted != HEAP_UNKNOWN && !g_str_equal(name, perfetto_predicates[wanted]))
        wanted--;
    if (wanted == HEAP_UNKNOWN) {
        find_unlisted_services(heap, subjects, matches);
        return;
    }
    for (Object object = 0; object < heap->count; object++) {
        if (columns_of(heap)->heap_types[object] != HEAP_UNKNOWN)
            bitset_add(subjects, object);
        if (columns_of(heap)->heap_types[object] == wanted)
            bitset_add(matches, object);
    }
}
