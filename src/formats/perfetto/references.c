/* Perfetto numbers objects as the file first mentions them, and its tree of shortest paths breaks ties by
 * those numbers. References, and roots of one class, are added in that order, so that the same search finds
 * the same tree. */
#include "formats/perfetto/heap_graph.h"

typedef struct {
    const Columns *columns;
    uint32_t *mention; /* of each object */
    RefId *range_refs; /* the first reference of each range of the scan */
    uint32_t *ref_slots;
} Ordering;

/* Returns the number of references. */
static RefId number_by_mention(Ordering *ordering)
{
    const Columns columns = *ordering->columns;
    auto_pages Bitset *mentioned = bitset_new(columns.count);
    uint32_t *mention = ordering->mention, next = 0;
    RefId refs = 0;
    for (Object object = 0; object < columns.count; object++) {
        if (object % SCAN_GRAIN == 0)
            ordering->range_refs[object / SCAN_GRAIN] = refs;
        if (bitset_claim(mentioned, object))
            mention[object] = next++;
        for (uint32_t at = columns.first_slot[object]; at < columns.first_slot[object + 1]; at++) {
            Object target = slot_object(columns.slots[at], columns.count);
            refs += target != NO_OBJECT;
            if (target != NO_OBJECT && bitset_claim(mentioned, target))
                mention[target] = next++;
        }
    }
    return refs;
}

enum { FEW_SLOTS = 24, LOOK_AHEAD = 64 };

static void sort_slots(Keyed *slots, size_t count)
{
    if (count > FEW_SLOTS) {
        sort_keyed(slots, count);
        return;
    }
    for (size_t sorted = 1; sorted < count; sorted++) {
        Keyed slot = slots[sorted];
        size_t at = sorted;
        for (; at > 0 && slots[at - 1].key > slot.key; at--)
            slots[at] = slots[at - 1];
        slots[at] = slot;
    }
}

static void scan_references(void *context, Object begin, Object end, RefSink *sink)
{
    const Ordering *ordering = context;
    const Columns columns = *ordering->columns;
    uint32_t *ref_slots = ordering->ref_slots + ordering->range_refs[begin / SCAN_GRAIN];
    size_t room = FEW_SLOTS;
    g_autofree Keyed *sorted = g_new(Keyed, room);
    for (Object object = begin; object < end; object++) {
        size_t count = 0;
        for (uint32_t at = columns.first_slot[object]; at < columns.first_slot[object + 1]; at++) {
            Object ahead = slot_object(columns.slots[MIN(at + (size_t)LOOK_AHEAD, columns.slot_count - 1)],
                                       columns.count);
            __builtin_prefetch(&ordering->mention[MIN(ahead, columns.count)]);
            Object target = slot_object(columns.slots[at], columns.count);
            if (target == NO_OBJECT)
                continue;
            if (count == room)
                sorted = g_renew(Keyed, sorted, room *= 2);
            sorted[count++] = (Keyed){ordering->mention[target], at};
        }
        sort_slots(sorted, count);
        for (size_t i = 0; i < count; i++) {
            *ref_slots++ = sorted[i].item;
            sink_add(sink, columns.slots[sorted[i].item].target, 0);
        }
        sink_end_object(sink);
    }
}

bool references_add(const HeapGraph *graph, GError **error)
{
    Object count = graph->columns.count;
    auto_pages uint32_t *mention = pages_new(uint32_t, count);
    g_autofree RefId *range_refs = g_new(RefId, count / SCAN_GRAIN + 1);
    Ordering ordering = {&graph->columns, mention, range_refs};
    RefId refs = number_by_mention(&ordering);
    roots_add(graph, mention);
    ordering.ref_slots = pages_new(uint32_t, refs);
    bool scanned = builder_scan(graph->builder, refs, scan_references, &ordering, graph->load->task, error);
    store_put(graph->builder->store, "perfetto.ref-slots", ordering.ref_slots, refs * sizeof(uint32_t));
    return scanned;
}
