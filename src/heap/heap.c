#include "heap/heap.h"

#include <inttypes.h>
#include <pthread.h>

enum { LONG_LIST = 512 };

struct SortedRefs {
    pthread_mutex_t lock;
    GHashTable *by_holder; /* Object to Keyed[]: target and RefId, by target */
};

static bool bind_objects(Heap *heap)
{
    const Store *store = heap->store;
    size_t slots, refs;
    heap->class_ids = store_items(store, "class", sizeof(ClassId), &slots);
    heap->shallow = store_exactly(store, "shallow", sizeof(uint32_t), slots);
    heap->count = (Object)slots - 1;
    heap->refs.first = store_exactly(store, "refs.first", sizeof(RefId), slots + 1);
    heap->refs.items = store_items(store, "refs", sizeof(Ref), &refs);
    heap->refs.last_object = heap->count;
    heap->refs.total = (RefId)refs;
    return slots > 0 && slots <= MOST_OBJECTS + 1 && heap->shallow && heap->refs.first && refs <= MOST_REFS;
}

static bool bind_tables(Heap *heap)
{
    const Store *store = heap->store;
    heap->oversized.items = store_items(store, "oversized", sizeof(SparseSize), &heap->oversized.count);
    heap->native.items = store_items(store, "native", sizeof(SparseSize), &heap->native.count);
    heap->classes = store_items(store, "classes", sizeof(Class), &heap->class_count);
    heap->merged = store_exactly(store, "classes.merged", sizeof(ClassId), heap->class_count);
    heap->roots = store_items(store, "roots", sizeof(Root), &heap->root_count);
    heap->partners = store_items(store, "partners", sizeof(Keyed), &heap->partner_count);
    heap->partners_before =
        store_exactly(store, "partners.before", sizeof(uint32_t), heap->refs.total / PARTNER_BLOCK + 1);
    heap->field_names = store_items(store, "field-names", sizeof(NameId), &heap->field_name_count);
    heap->dumps = store_items(store, "dumps", sizeof(NameId), &heap->dump_count);
    heap->notes = store_items(store, "notes", sizeof(Note), &heap->note_count);
    heap->calls = store_items(store, "calls", sizeof(Call), &heap->call_count);
    heap->names = store_items(store, "names", 1, &heap->name_bytes);
    const Facts *facts = store_exactly(store, "facts", sizeof(Facts), 1);
    if (facts)
        heap->facts = *facts;
    return facts && heap->merged && heap->partners_before && heap->class_count > 0 && heap->name_bytes > 0 &&
           heap->names[heap->name_bytes - 1] == '\0';
}

Heap *heap_attach(const Reader *reader, Bytes file, const Store *store)
{
    g_autoptr(Heap) heap = g_new(Heap, 1);
    *heap =
        (Heap){.reader = reader, .file = file, .store = store, .sorted_refs = g_new(struct SortedRefs, 1)};
    pthread_mutex_init(&heap->sorted_refs->lock, NULL);
    heap->sorted_refs->by_holder = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (bind_objects(heap) && bind_tables(heap))
        heap->reader_state = reader->attach(heap);
    return heap->reader_state ? g_steal_pointer(&heap) : NULL;
}

void heap_free(Heap *heap)
{
    if (!heap)
        return;
    if (heap->reader_state)
        heap->reader->detach(heap->reader_state);
    g_hash_table_unref(heap->sorted_refs->by_holder);
    pthread_mutex_destroy(&heap->sorted_refs->lock);
    g_free(heap->sorted_refs);
    g_free(heap);
}

static int compare_sparse(const void *object, const void *item)
{
    return ORDER(*(const Object *)object, ((const SparseSize *)item)->object);
}

uint64_t sparse_size(SparseSizes sizes, Object object)
{
    const SparseSize *found =
        sizes.count ? bsearch(&object, sizes.items, sizes.count, sizeof(SparseSize), compare_sparse) : NULL;
    return found ? found->bytes : 0;
}

Object heap_holder_from(const Heap *heap, RefId ref, Object near)
{
    enum { SOON = 8 };
    bool close =
        near + SOON <= heap->count && heap->refs.first[near] <= ref && ref < heap->refs.first[near + SOON];
    Object low = close ? near : 0, high = close ? near + SOON : heap->count;
    while (low < high) {
        Object middle = low + (high - low + 1) / 2;
        if (heap->refs.first[middle] <= ref)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static uint64_t target_then_ref(Object target, RefId ref)
{
    return (uint64_t)target << 32 | ref;
}

static const Keyed *sorted_refs(const Heap *heap, Object holder, Span span)
{
    struct SortedRefs *memory = heap->sorted_refs;
    pthread_mutex_lock(&memory->lock);
    Keyed *sorted = g_hash_table_lookup(memory->by_holder, GUINT_TO_POINTER(holder));
    if (!sorted) {
        sorted = g_new(Keyed, span.end - span.begin);
        for (RefId ref = span.begin; ref < span.end; ref++)
            sorted[ref - span.begin] = (Keyed){target_then_ref(heap_target(heap, ref), 0), ref};
        sort_keyed(sorted, span.end - span.begin);
        for (RefId i = 0; i < span.end - span.begin; i++)
            sorted[i].key |= sorted[i].item;
        g_hash_table_insert(memory->by_holder, GUINT_TO_POINTER(holder), sorted);
    }
    pthread_mutex_unlock(&memory->lock);
    return sorted;
}

/* Sorting a list costs as much as some hundreds of scans, so it waits until the scans have added up to that.
 */
static bool deserves_sorting(const Heap *heap, Object holder)
{
    enum { SCANS = 200 };
    struct SortedRefs *memory = heap->sorted_refs;
    void *key = GUINT_TO_POINTER(holder | REF_JOINT);
    pthread_mutex_lock(&memory->lock);
    unsigned *scans = g_hash_table_lookup(memory->by_holder, key);
    if (!scans)
        g_hash_table_insert(memory->by_holder, key, scans = g_new0(unsigned, 1));
    bool deserves = *scans == SCANS || ++*scans == SCANS;
    pthread_mutex_unlock(&memory->lock);
    return deserves;
}

RefId heap_find_ref(const Heap *heap, Object holder, Object target, RefId from)
{
    Span span = adjacency_span(&heap->refs, holder);
    from = MAX(from, span.begin);
    if (span.end - span.begin >= LONG_LIST && deserves_sorting(heap, holder)) {
        const Keyed *sorted = sorted_refs(heap, holder, span);
        size_t at = keyed_lower_bound(sorted, span.end - span.begin, target_then_ref(target, from));
        return at < span.end - span.begin && sorted[at].key >> 32 == target ? sorted[at].item : NO_REF;
    }
    for (RefId ref = from; ref < span.end; ref++)
        if ((heap->refs.items[ref] & ~REF_MARKS) == target)
            return ref;
    return NO_REF;
}

Object heap_partner(const Heap *heap, RefId ref)
{
    size_t first =
        MIN(heap->partners_before[MIN(ref, heap->refs.total) / PARTNER_BLOCK], heap->partner_count);
    size_t at = first + keyed_lower_bound(heap->partners + first,
                                          MIN(heap->partner_count - first, ref % PARTNER_BLOCK + 1), ref);
    return at < heap->partner_count ? MIN(heap->partners[at].item, heap->count) : heap->count;
}

const Root *heap_root(const Heap *heap, RefId ref)
{
    static const Root unknown = {0};
    uint32_t ordinal = heap_ordinal(heap, heap->count, ref);
    return ordinal < heap->root_count ? &heap->roots[ordinal] : &unknown;
}

bool heap_knows_field(const Heap *heap, const char *name)
{
    for (size_t i = 0; i < heap->field_name_count; i++)
        if (g_str_equal(heap_name(heap, heap->field_names[i]), name))
            return true;
    return false;
}

uint64_t heap_id(const Heap *heap, Object object)
{
    return object < heap->count ? heap->reader->id(heap, object) : 0;
}

Link heap_link(const Heap *heap, const Hop *hop)
{
    if (hop->holder >= heap->count)
        return link_named(LINK_ROOT, heap_name(heap, heap_root(heap, hop->last)->kind));
    if (hop->last >= heap->refs.total || hop->first >= heap->refs.total || hop->owner >= heap->count)
        return link_named(LINK_INTERNAL, NULL);
    Ref last = heap->refs.items[hop->last];
    if (last & REF_JOINT) {
        Link link = link_named(last & REF_NO_PATH ? LINK_KEYED : LINK_ENTRY, NULL);
        link.key = value_object(heap_partner(heap, hop->last));
        return link;
    }
    if (heap->refs.items[hop->first] & REF_JOINT)
        return link_named(LINK_ENTRY, NULL);
    return heap->reader->link(heap, hop);
}

Outline heap_outline(const Heap *heap, Object object)
{
    Outline outline = {NO_INDEX, NO_OBJECT};
    if (object < heap->count && heap->reader->outline)
        heap->reader->outline(heap, object, &outline);
    return outline;
}

bool heap_text(const Heap *heap, Object object, size_t limit, GString *out)
{
    return object < heap->count && heap->reader->text && heap->reader->text(heap, object, limit, out);
}

const char *heap_space(const Heap *heap, Object object)
{
    return object < heap->count && heap->reader->space ? heap->reader->space(heap, object) : NULL;
}

Value heap_property(const Heap *heap, Object object, const char *name)
{
    Value value = {.kind = VALUE_ABSENT};
    if (object < heap->count)
        heap->reader->read_property(heap, name, &object, 1, &value);
    return value;
}

size_t heap_fields(const Heap *heap, Object object, bool raw, size_t first, size_t count, Field *fields)
{
    FieldWindow window = {.first = first, .end = first + count, .fields = fields};
    if (object < heap->count)
        heap->reader->fields(heap, object, raw, &window);
    return window.count;
}

void heap_append_id(const Heap *heap, Object object, GString *out)
{
    g_string_append_printf(out, heap->reader->hexadecimal_ids ? "0x%" PRIx64 : "%" PRIu64,
                           heap_id(heap, object));
}

typedef struct {
    const Heap *heap;
    uint64_t id;
    _Atomic Object found;
} IdSearch;

static void search_ids(void *context, size_t begin, size_t end)
{
    IdSearch *search = context;
    const Heap *heap = search->heap;
    if (begin > search->found)
        return;
    for (Object object = (Object)begin; object < end; object++) {
        if (heap->reader->id(heap, object) == search->id) {
            Object seen = search->found;
            while (object < seen && !atomic_compare_exchange_weak(&search->found, &seen, object))
                continue;
            return;
        }
    }
}

Object heap_find_id(const Heap *heap, uint64_t id, Task *task)
{
    IdSearch search = {heap, id, NO_OBJECT};
    task_for(task, heap->count, 1 << 16, search_ids, &search);
    return search.found;
}
