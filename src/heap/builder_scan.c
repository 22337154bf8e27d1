/* Gathers the references. Threads scan ranges into buffers of their own, then claim their places in the order
 * of the ranges, so the column is the same for any number of threads and is written once. */
#include "heap/builder.h"

#include "base/text.h"

typedef struct {
    Builder *builder;
    ScanFunction *function;
    void *context;

    RefId *first;
    Ref *items;
    uint64_t room;
    const EntryHalf *halves; /* by holder */
    size_t half_count;
    Keyed *partners; /* one for each half */

    pthread_cond_t turn;
    Object next_object; /* with the builder's lock */
    uint64_t next_ref;
    _Atomic uint64_t weak;
} Scan;

void sink_grow(RefSink *sink)
{
    sink->room = MAX(sink->room * 2, SCAN_GRAIN * 6);
    sink->items = g_renew(Ref, sink->items, sink->room);
}

static size_t first_half_from(const Scan *scan, Object holder)
{
    size_t low = 0, high = scan->half_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (scan->halves[middle].holder < holder)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t claim(Scan *scan, Object begin, Object end, uint64_t refs)
{
    pthread_mutex_lock(&scan->builder->lock);
    while (scan->next_object != begin)
        pthread_cond_wait(&scan->turn, &scan->builder->lock);
    uint64_t start = scan->next_ref;
    scan->next_ref += refs;
    scan->next_object = end;
    pthread_cond_broadcast(&scan->turn);
    pthread_mutex_unlock(&scan->builder->lock);
    return start;
}

static void scan_range(void *context, size_t begin, size_t end)
{
    Scan *scan = context;
    RefId ends[SCAN_GRAIN];
    RefSink sink = {.ends = ends};
    sink_grow(&sink);
    scan->function(scan->context, (Object)begin, (Object)end, &sink);
    g_assert(sink.ends == ends + (end - begin));
    g_autofree Ref *items = sink.items;

    size_t half = first_half_from(scan, (Object)begin), last_half = first_half_from(scan, (Object)end);
    uint64_t refs = sink.count + last_half - half, start = claim(scan, (Object)begin, (Object)end, refs);
    if (start + refs > scan->room)
        return;

    /* `shift` takes a position in the buffer to one in the column; each half of an entry adds one. */
    RefId shift = (RefId)start, copied = 0;
    for (size_t object = begin; object < end; object++) {
        RefId own_end = ends[object - begin];
        for (; half < last_half && scan->halves[half].holder == object; half++, shift++) {
            memcpy(scan->items + copied + shift, items + copied, (own_end - copied) * sizeof(Ref));
            copied = own_end;
            scan->items[own_end + shift] = scan->halves[half].ref;
            scan->partners[half].key = own_end + shift;
            scan->partners[half].item = scan->halves[half].partner;
        }
        scan->first[object + 1] = own_end + shift;
    }
    memcpy(scan->items + copied + shift, items + copied, (sink.count - copied) * sizeof(Ref));

    uint32_t weak = 0;
    for (size_t i = 0; i < sink.count; i++)
        weak += !ref_keeps_alive(items[i]);
    scan->weak += weak;
}

/* By holder, then by all else, since threads add them in any order. */
static EntryHalf *sort_halves(const GArray *entries)
{
    const EntryHalf *halves = (const EntryHalf *)(const void *)entries->data;
    auto_pages Keyed *keys = pages_new(Keyed, entries->len);
    for (uint32_t i = 0; i < entries->len; i++)
        keys[i] = (Keyed){halves[i].partner, i};
    sort_keyed(keys, entries->len);
    for (uint32_t i = 0; i < entries->len; i++)
        keys[i].key = (uint64_t)halves[keys[i].item].holder << 32 | halves[keys[i].item].ref;
    sort_keyed(keys, entries->len);
    EntryHalf *sorted = pages_new(EntryHalf, entries->len);
    for (uint32_t i = 0; i < entries->len; i++)
        sorted[i] = halves[keys[i].item];
    return sorted;
}

static void put_partners(Store *store, Keyed *partners, size_t count, uint64_t refs)
{
    size_t blocks = refs / PARTNER_BLOCK + 1;
    uint32_t *before = pages_new(uint32_t, blocks);
    for (size_t block = 0, passed = 0; block < blocks; block++) {
        while (passed < count && partners[passed].key < block * PARTNER_BLOCK)
            passed++;
        before[block] = (uint32_t)passed;
    }
    store_put(store, "partners", partners, count * sizeof(Keyed));
    store_put(store, "partners.before", before, blocks * sizeof *before);
}

static void append_roots(Scan *scan)
{
    Builder *builder = scan->builder;
    Root *roots = pages_new(Root, builder->roots->len);
    for (size_t i = 0; i < builder->roots->len; i++) {
        const PendingRoot *pending = &g_array_index(builder->roots, PendingRoot, i);
        roots[i] = pending->root;
        scan->items[scan->next_ref++] = pending->object | pending->marks;
    }
    scan->first[builder->count + 1] = (RefId)scan->next_ref;
    store_put(builder->store, "roots", roots, builder->roots->len * sizeof(Root));
}

bool builder_scan(Builder *builder, uint64_t most_refs, ScanFunction *function, void *context, Task *task,
                  GError **error)
{
    auto_pages EntryHalf *halves = sort_halves(builder->entries);
    size_t half_count = builder->entries->len, slots = (size_t)builder->count + 2;
    uint64_t room = MIN(most_refs + half_count, MOST_REFS - builder->roots->len);
    auto_pages RefId *first = pages_new(RefId, slots);
    auto_pages Ref *items = pages_new(Ref, room + builder->roots->len);
    auto_pages Keyed *partners = pages_new(Keyed, half_count);
    Scan scan = {.builder = builder,
                 .function = function,
                 .context = context,
                 .first = first,
                 .items = items,
                 .room = room,
                 .halves = halves,
                 .half_count = half_count,
                 .partners = partners,
                 .turn = PTHREAD_COND_INITIALIZER};
    task_begin(task, "Reading references", builder->count);
    task_for(task, builder->count, SCAN_GRAIN, scan_range, &scan);
    if (!task_check(task, error))
        return false;
    if (scan.next_ref > room)
        return failure(error, "has %s references, past the limit of %s", figure_count(scan.next_ref).text,
                       figure_count(room).text);

    builder->facts.references = scan.next_ref - half_count / 2;
    builder->facts.weak_references = scan.weak;
    append_roots(&scan);
    items = pages_resize(items, scan.next_ref, sizeof(Ref));
    builder->refs = (Adjacency){first, items, builder->count, (RefId)scan.next_ref};
    store_flush(builder->store); /* what the reader stored is written by now, and little used hereafter */
    store_put(builder->store, "refs.first", g_steal_pointer(&first), slots * sizeof(RefId));
    store_put(builder->store, "refs", g_steal_pointer(&items), scan.next_ref * sizeof(Ref));
    put_partners(builder->store, g_steal_pointer(&partners), half_count, scan.next_ref);
    return true;
}
