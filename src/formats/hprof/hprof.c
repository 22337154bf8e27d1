/* HPROF heap dumps from the JVM and from Android. */
#include "formats/formats.h"
#include "formats/hprof/android.h"
#include "formats/hprof/inspect.h"

static void *attach(const Heap *heap)
{
    const Store *store = heap->store;
    const Dialect *dialect = store_exactly(store, "hprof.dialect", sizeof(Dialect), 1);
    Java java = {
        .file = heap->file,
        .count = heap->count,
        .addresses = address_map_attach(store),
        .low_offsets = store_exactly(store, "hprof.low-offsets", sizeof(uint32_t), heap->count),
        .waypoints = waypoints_attach(store),
        .class_ids = heap->class_ids,
        .classes = heap->classes,
        .class_count = heap->class_count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    java.high_offsets.items =
        store_items(store, "hprof.high-offsets", sizeof(Keyed), &java.high_offsets.count);
    java.heaps.items = store_items(store, "hprof.heaps", sizeof(Keyed), &java.heaps.count);
    java.layouts = store_items(store, "hprof.layouts", sizeof(Layout), &java.layout_count);
    java.slots = store_items(store, "hprof.slots", sizeof(Slot), &java.slot_count);
    java.names = store_items(store, "hprof.names", 1, &java.name_bytes);
    if (!dialect || (dialect->id_size != 4 && dialect->id_size != 8) || (java.count && !java.low_offsets) ||
        !java.layout_count || !java.slot_count || !java.name_bytes || java.names[java.name_bytes - 1] != '\0')
        return NULL;
    java.dialect = *dialect;
    java.walks = walk_cache_new(java.file.size / dialect->id_size);
    java.qualified_names = g_string_chunk_new(256);
    return g_memdup2(&java, sizeof java);
}

static void detach(void *state)
{
    Java *java = state;
    walk_cache_free(java->walks);
    g_string_chunk_free(java->qualified_names);
    g_free(java);
}

static uint64_t id(const Heap *heap, Object object)
{
    return java_id(heap->reader_state, object);
}

static bool text(const Heap *heap, Object object, size_t limit, GString *out)
{
    return heap_role(heap, object) == ROLE_STRING && java_text(heap->reader_state, object, limit, out);
}

static const char *space(const Heap *heap, Object object)
{
    return android_space(heap->reader_state, object);
}

const Reader hprof_reader = {
    .name = "hprof",
    .hexadecimal_ids = true,
    .recognise = framing_recognise,
    .claims = framing_claims,
    .load = hprof_load,
    .attach = attach,
    .detach = detach,
    .id = id,
    .link = hprof_link,
    .fields = hprof_fields,
    .read_property = hprof_read_property,
    .outline = hprof_outline,
    .text = text,
    .space = space,
    .predicates = android_predicates,
    .predicate = android_predicate,
};
