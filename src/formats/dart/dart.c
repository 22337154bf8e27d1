/* Heap snapshots of the Dart VM, and so of Flutter apps. */
#include "formats/dart/inspect.h"
#include "formats/dart/load.h"
#include "formats/formats.h"

static bool recognise(Bytes start)
{
    return bytes_match(start, 0, DART_MAGIC);
}

static void *attach(const Heap *heap)
{
    const Store *store = heap->store;
    Dart dart = {.file = heap->file,
                 .count = heap->count,
                 .offsets = store_exactly(store, "dart.offsets", sizeof(uint64_t), heap->count),
                 .waypoints = waypoints_attach(store)};
    dart.layouts = store_items(store, "dart.layouts", sizeof(Layout), &dart.layout_count);
    dart.slots = store_items(store, "dart.slots", sizeof(Slot), &dart.slot_count);
    dart.hashes = store_items(store, "dart.hashes", sizeof(uint32_t), &dart.hash_count);
    dart.record_names = store_items(store, "dart.record-names", sizeof(Keyed), &dart.record_name_count);
    return dart.offsets && dart.layout_count ? g_memdup2(&dart, sizeof dart) : NULL;
}

static uint64_t id(const Heap *heap, Object object)
{
    (void)heap;
    return (uint64_t)object + FIRST_ID;
}

static bool text(const Heap *heap, Object object, size_t limit, GString *out)
{
    Record record = dart_record(heap->reader_state, object);
    if (record.tag != DATA_LATIN1 && record.tag != DATA_UTF16)
        return false;
    dart_append_text(&record, limit, out);
    return true;
}

/* Hashes collide among millions of objects, so the class counts too. */
static uint64_t identity(const Heap *heap, Object object)
{
    const Dart *dart = heap->reader_state;
    uint32_t hash = object < dart->hash_count ? dart->hashes[object] : 0;
    return hash ? (uint64_t)dart_record(dart, object).layout->key << 32 | hash : 0;
}

const Reader dart_reader = {
    .name = "dart",
    .recognise = recognise,
    .claims = dart_claims,
    .load = dart_load,
    .attach = attach,
    .detach = g_free,
    .id = id,
    .link = dart_link,
    .fields = dart_fields,
    .read_property = dart_read_property,
    .outline = dart_outline,
    .text = text,
    .identity = identity,
    .predicates = dart_predicates,
    .predicate = dart_predicate,
};
